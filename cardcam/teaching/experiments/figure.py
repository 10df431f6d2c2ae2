"""A report's chart or picture, and its files for slides."""

import base64
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
from PIL import Image, PngImagePlugin

from cardcam.imaging.arrays import Picture
from cardcam.reporting.outputs import replaceable_paths, start_of, unwritable

_PNG_PIXELS = 200 * 200  # larger pictures are photographs, which PNG would bloat
_LONGEST_STEM = 48  # characters


@dataclass(frozen=True)
class Figure:
    encoded: bytes
    format: str
    caption: str
    width: int
    """As shown, in CSS pixels."""
    drawing: bytes | None = None
    """A chart's lines and text, as SVG."""

    @classmethod
    def of(cls, picture: Picture, caption: str, width: int = 160) -> "Figure":
        """An 8-bit picture, gray or color. It is stored at no more than twice the width shown."""
        shrink = 2 * width / picture.shape[1]
        if shrink < 1:
            size = (2 * width, max(1, round(picture.shape[0] * shrink)))
            picture = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
        kind = "png" if picture.shape[0] * picture.shape[1] <= _PNG_PIXELS else "jpeg"
        return cls(cv2.imencode(f".{kind}", picture)[1].tobytes(), kind, caption, width)

    @property
    def data_url(self) -> str:
        return _data_url(self.format, self.encoded)

    @property
    def svg_url(self) -> str:
        return _data_url("svg+xml", self.svg())

    @property
    def stem(self) -> str:
        return file_stem(self.caption)

    def png(self, comment: str = "") -> bytes:
        chunks, file = PngImagePlugin.PngInfo(), io.BytesIO()
        chunks.add_text("Comment", comment)
        Image.open(io.BytesIO(self.encoded)).save(file, "PNG", pnginfo=chunks, compress_level=3)
        return file.getvalue()

    def svg(self, comment: str = "") -> bytes:
        """A picture stays pixels inside it."""
        content = self.drawing or self._framed()
        return content.replace(b"<svg ", f"<!-- {comment} -->\n<svg ".encode(), 1) if comment else content

    def _framed(self) -> bytes:
        size = 'width="{}" height="{}"'.format(*Image.open(io.BytesIO(self.encoded)).size)
        spaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
        return f'<svg {spaces} {size}><image {size} xlink:href="{self.data_url}"/></svg>\n'.encode()


def file_stem(caption: str) -> str:
    """Its letters and digits, which are safe in any file system."""
    return "-".join(re.findall(r"[^\W_]+", caption.lower()))[:_LONGEST_STEM].rstrip("-") or "figure"


def save_figures(figures: Sequence[Figure], folder: Path) -> None:
    """Each as PNG and SVG, in place of those that an earlier run left there."""
    try:
        for path in folder.glob("*.*"):
            if _signature(path).encode() in start_of(path):
                path.unlink()
        for number, figure in enumerate(figures, 1):
            folder.mkdir(exist_ok=True)
            wanted = [folder / f"{number:02}-{figure.stem}{suffix}" for suffix in (".png", ".svg")]
            png, svg = replaceable_paths({path: _signature(path).encode() for path in wanted})
            png.write_bytes(figure.png(_signature(png)))
            svg.write_bytes(figure.svg(_signature(svg)))
    except OSError as error:
        raise unwritable(folder, error) from error


def _signature(path: Path) -> str:
    """It holds the file's name, so a copy under another name counts as the user's own."""
    return f"cardcam figure {path.name!a}"


def _data_url(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
