"""Image files as people save them, read into upright sRGB pictures."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, lru_cache
from importlib import import_module
from itertools import count
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from cardcam.errors import CardcamError, lacks_memory, unopenable
from cardcam.imaging.alpha import flattened, tidied
from cardcam.imaging.arrays import Picture, Pixels
from cardcam.sources.color_tags import as_srgb

MAX_PIXELS = 128_000_000  # above a 108-megapixel phone photo; a decoded picture takes about 10 bytes a pixel
PICTURE_SUFFIXES = frozenset(
    {".avif", ".bmp", ".gif", ".heic", ".heif", ".hif", ".jfif", ".jp2", ".jpe", ".jpeg", ".jpg", ".mpo"}
    | {".pbm", ".pgm", ".png", ".pnm", ".ppm", ".tif", ".tiff", ".webp"}
)
# Content decides the format, not the suffix. Pillow knows more formats, but some of those start other programs.
_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "PPM", "JPEG2000", "AVIF", "HEIF")
_PLUGINS = ("Jpeg", "Png", "WebP", "Tiff", "Bmp", "Gif", "Ppm", "Jpeg2K", "Avif")
_PAGED_FORMATS = ("TIFF", "HEIF")
_SUBFILE_TYPE, _PREVIEW_OR_MASK = 254, 0b101  # a TIFF tag, and its flags
_COLOR_BOX = re.compile(rb"colr(?:prof|rICC|nclx\0(.)\0(.))", re.DOTALL)  # in an AVIF file's header
_HEADER_BYTES = 4096
_TEST_COLORS = np.indices((6, 6, 6), np.uint8).reshape(3, 6, 36).T * np.uint8(51)

# Pillow's own limit is lower than phones need. It also warns of odd metadata, about which users can do nothing.
Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS and max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)
warnings.filterwarnings("ignore", module=r"PIL\.")


def read_picture(file: Path | str | bytes, name: str | None = None, *, page: int | None = None) -> Picture:
    """Decode an image file, given by path or content, and flatten its alpha. Errors call the file `name`."""
    with open_image(file, name, page=page) as image:
        return picture_of(image)


@contextmanager
def open_image(file: Path | str | bytes, name: str | None = None, *, page: int | None = None) -> Iterator[Image.Image]:
    """An image that is decoded whole and stands upright. `page` is one of `pages_of`; by default, the main one."""
    name = name or ("The picture" if isinstance(file, bytes) else str(file))
    with _blamed_on_memory(name), _opened_as(file, name) as stream:
        yield _decode(_undecoded(stream, name), name, page)


class PageReader:
    """Keeps one file of many pages open. Opened anew, a TIFF would be searched from its start for every page."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._open: tuple[BinaryIO, Image.Image] | None = None

    def read(self, page: int, name: str) -> Picture:
        with _blamed_on_memory(name), ExitStack() as unless_read:
            stream, image = self._open or (_opened_as(self.path, name), None)
            unless_read.enter_context(stream)  # after a failure, Pillow may stand between two pages
            self._open = None
            image = image or _undecoded(stream, name)
            picture = picture_of(_decode(image, name, page))
            self._open = stream, image
            unless_read.pop_all()
            return picture

    def close(self) -> None:
        if self._open:
            self._open[0].close()
        self._open = None


def is_picture(path: Path) -> bool:
    """By its content. It may still be damaged or too large."""
    try:
        with _opened(path) as stream:
            Image.open(stream, formats=_known_formats())
    except Exception as error:  # as in `_blamed_on_the_file`
        return isinstance(error, Image.DecompressionBombError | Image.DecompressionBombWarning)
    return True


def pages_of(file: Path | bytes) -> list[int]:
    """The pages of a scan or the pictures of a HEIF collection, less previews. Empty if the file is one picture."""
    pages: list[int] = []
    with suppress(Exception), _opened(file) as stream:  # whoever decodes the file is told what is wrong with it
        image = Image.open(stream, formats=_known_formats())
        for page in count() if image.format in _PAGED_FORMATS else ():
            pages.append(page)  # a page that cannot be reached is listed, so that it is named as damaged
            try:
                image.seek(page)
            except EOFError:
                pages.pop()
                break
            if getattr(image, "tag_v2", {}).get(_SUBFILE_TYPE, 0) & _PREVIEW_OR_MASK:
                pages.pop()
    return [] if pages == [0] else pages


def picture_of(image: Image.Image) -> Picture:
    """`pixels_in` an image, with any alpha flattened."""
    return flattened(pixels_in(image))


def pixels_in(image: Image.Image) -> Pixels:
    """Convert any Pillow mode and color profile. There is an alpha channel if any pixel is not opaque."""
    if image.mode.startswith("I") or image.mode == "F":
        # Pillow's own conversion clips these to white.
        levels = np.asarray(image, np.float32)
        white = 65535 if image.mode != "F" else 1 if levels.max() <= 1 else 255
        return cv2.cvtColor(cv2.convertScaleAbs(np.maximum(levels, 0), alpha=255 / white), cv2.COLOR_GRAY2BGR)
    profile = image.info.get("icc_profile")
    tags = None if profile else image.info.get("nclx_profile")
    alpha = None
    if image.has_transparency_data:
        layer = image.convert("RGBA")
        image, alpha = layer.convert("RGB"), np.asarray(layer.getchannel("A"))
    if profile and image.mode in ("RGB", "CMYK"):
        image = _to_srgb(image, profile)
    colors = cv2.cvtColor(np.asarray(image if image.mode == "RGB" else image.convert("RGB")), cv2.COLOR_RGB2BGR)
    if tags:
        colors = as_srgb(colors, tags["transfer_characteristics"], tags["color_primaries"])
    return colors if alpha is None else tidied(np.dstack([colors, alpha]))


def write_picture(path: Path | str, picture: Picture) -> None:
    """Save in the format that the suffix names. Unlike `cv2.imwrite`, this takes any path and raises OSError."""
    Path(path).write_bytes(cv2.imencode(Path(path).suffix, picture)[1].tobytes())


def _opened(file: Path | str | bytes) -> BinaryIO:
    return io.BytesIO(file) if isinstance(file, bytes) else Path(file).open("rb")


def _opened_as(file: Path | str | bytes, name: str) -> BinaryIO:
    try:
        return _opened(file)
    except OSError as error:
        raise unopenable(name, error) from error


@contextmanager
def _blamed_on_memory(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if isinstance(error, CardcamError) or not lacks_memory(error):
            raise
        raise CardcamError(f"There is too little free memory for {name}; close other programs.") from error


@contextmanager
def _blamed_on_the_file(name: str) -> Iterator[None]:
    try:
        yield
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise CardcamError(f"{name} has more than {MAX_PIXELS // 10**6} megapixels; save a smaller copy.") from error
    except UnidentifiedImageError as error:
        raise CardcamError(f"{name} is not a picture that cardcam can read; save it as JPEG or PNG.") from error
    except Exception as error:  # Pillow's decoders report broken data with half a dozen exception types.
        if lacks_memory(error):
            raise
        raise CardcamError(f"{name} is damaged or cut off; copy or save it again.") from error


def _undecoded(stream: BinaryIO, name: str) -> Image.Image:
    with _blamed_on_the_file(name):
        header = stream.read(_HEADER_BYTES)
        image = Image.open(stream, formats=_known_formats())
    # Pillow does not pass on an AVIF file's color tags, as pillow-heif does.
    if image.format == "AVIF" and (box := _COLOR_BOX.search(header)) and box[1]:
        image.info["nclx_profile"] = {"color_primaries": ord(box[1]), "transfer_characteristics": ord(box[2])}
    return image


def _decode(image: Image.Image, name: str, page: int | None) -> Image.Image:
    with _blamed_on_the_file(name):
        if page is not None and page != image.tell():
            image.info.pop("icc_profile", None)  # or a page that has none would inherit it
            image.seek(page)
        if image.width * image.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        image.load()
    try:
        ImageOps.exif_transpose(image, in_place=True)
    except Exception as error:  # Viewers show a picture whose metadata is broken, and so do we.
        if lacks_memory(error):
            raise
    return image


@cache
def _known_formats() -> tuple[str, ...]:
    import pillow_heif

    pillow_heif.register_heif_opener()
    for plugin in _PLUGINS:  # `Image.init` would load all fifty
        import_module(f"PIL.{plugin}ImagePlugin")
    return tuple(name for name in _FORMATS if name in Image.OPEN)


def _to_srgb(image: Image.Image, profile: bytes) -> Image.Image:
    """Phones save in Display P3, whose reds and greens look duller when taken for sRGB."""
    with suppress(OSError, ImageCms.PyCMSError):
        if transform := _transform(profile, image.mode):
            return transform.apply(image)
    return image


@lru_cache(8)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None for a profile that is sRGB. Its name does not tell: Android's P3 profiles have "sRGB" in theirs."""
    transform = ImageCms.buildTransform(io.BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB")
    if (
        mode == "RGB"
        and cv2.absdiff(np.asarray(transform.apply(Image.fromarray(_TEST_COLORS))), _TEST_COLORS).max() < 3
    ):
        return None
    return transform
