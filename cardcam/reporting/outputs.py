"""Output never replaces a file unless an earlier run wrote it for the same purpose.

Such a file is known by a signature near its start: a table's header, a report's title, a comment in a picture.
"""

import itertools
from collections.abc import Mapping
from pathlib import Path

import cv2
from PIL import Image, PngImagePlugin

from cardcam.errors import CardcamError, reason
from cardcam.imaging.arrays import Picture

_START_BYTES = 2048
_JPEG_QUALITY = 95


def start_of(path: Path) -> bytes:
    """Empty if it cannot be read."""
    try:
        with path.open("rb") as file:
            return file.read(_START_BYTES)
    except OSError:
        return b""


def is_replaceable(path: Path, signature: bytes) -> bool:
    """Whether writing there would lose nothing but an earlier run's output."""
    try:
        return not (path.is_file() and path.stat().st_size) or signature in start_of(path)
    except OSError as error:
        raise unwritable(path, error) from error


def replaceable_paths(signatures: Mapping[Path, bytes]) -> list[Path]:
    """Where to write files that belong together: at these paths or, if one is taken, all with the same number."""
    for number in itertools.count(1):
        paths = [path.with_stem(f"{path.stem} ({number})") if number > 1 else path for path in signatures]
        if all(map(is_replaceable, paths, signatures.values())):
            break
    return paths


def write_signed_picture(path: Path, picture: Picture, signature: bytes) -> None:
    """As JPEG or PNG, by the suffix."""
    image = Image.fromarray(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB) if picture.ndim == 3 else picture)
    chunks = PngImagePlugin.PngInfo()
    chunks.add_text("Comment", signature)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        image.save(path, comment=signature, quality=_JPEG_QUALITY, pnginfo=chunks, compress_level=1)
    except OSError as error:
        raise unwritable(path, error) from error


def unwritable(path: Path, error: OSError) -> CardcamError:
    return CardcamError(f"Cannot write {path} ({reason(error)}); choose another folder.")
