"""Image files as people save them, read into upright sRGB pictures."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from cardcam.errors import CardcamError, unopenable
from cardcam.imaging.arrays import Picture

MAX_PIXELS = 128_000_000  # above a 108-megapixel phone photo; a decoded picture takes about 10 bytes a pixel
PICTURE_SUFFIXES = frozenset(
    {".avif", ".bmp", ".gif", ".heic", ".heif", ".hif", ".jfif", ".jp2", ".jpe", ".jpeg", ".jpg", ".mpo"}
    | {".pbm", ".pgm", ".png", ".pnm", ".ppm", ".tif", ".tiff", ".webp"}
)
# Content decides the format, not the suffix. Pillow knows more formats, but some of those start other programs.
_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "PPM", "JPEG2000", "AVIF", "HEIF")

# Pillow's own limit is lower than phones need. It also warns of odd metadata, about which users can do nothing.
Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS and max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)
warnings.filterwarnings("ignore", module=r"PIL\.")


def read_picture(file: Path | str | bytes, name: str | None = None) -> Picture:
    """Decode an image file, given by path or content. Transparent parts turn black. Errors call the file `name`."""
    with open_image(file, name) as image:
        return picture_of(image)


@contextmanager
def open_image(file: Path | str | bytes, name: str | None = None) -> Iterator[Image.Image]:
    """An image that is decoded whole and stands upright."""
    name = name or ("The picture" if isinstance(file, bytes) else str(file))
    try:
        stream = io.BytesIO(file) if isinstance(file, bytes) else Path(file).open("rb")  # noqa: SIM115
    except OSError as error:
        raise unopenable(name, error) from error
    with stream:
        yield _decode(stream, name)


def picture_of(image: Image.Image) -> Picture:
    """Convert any Pillow mode and color profile."""
    if image.mode.startswith("I") or image.mode == "F":
        # Pillow's own conversion clips these to white.
        levels = np.asarray(image, np.float32)
        white = 65535 if image.mode != "F" else 1 if levels.max() <= 1 else 255
        return cv2.cvtColor(cv2.convertScaleAbs(np.maximum(levels, 0), alpha=255 / white), cv2.COLOR_GRAY2BGR)
    profile = image.info.get("icc_profile")
    if image.has_transparency_data:
        layer = image.convert("RGBA")
        image = Image.new("RGB", image.size)
        image.paste(layer, mask=layer)
    if profile and image.mode in ("RGB", "CMYK"):
        image = _to_srgb(image, profile)
    return cv2.cvtColor(np.asarray(image if image.mode == "RGB" else image.convert("RGB")), cv2.COLOR_RGB2BGR)


def write_picture(path: Path | str, picture: Picture) -> None:
    """Save in the format that the suffix names. Unlike `cv2.imwrite`, this takes any path and raises OSError."""
    Path(path).write_bytes(cv2.imencode(Path(path).suffix, picture)[1].tobytes())


def _decode(stream: BinaryIO, name: str) -> Image.Image:
    too_large = CardcamError(f"{name} has more than {MAX_PIXELS // 10**6} megapixels; save a smaller copy.")
    try:
        image = Image.open(stream, formats=_known_formats())
        if image.width * image.height > MAX_PIXELS:
            raise too_large
        image.load()
    except CardcamError:
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning, MemoryError) as error:
        raise too_large from error
    except UnidentifiedImageError as error:
        raise CardcamError(f"{name} is not a picture that cardcam can read; save it as JPEG or PNG.") from error
    except Exception as error:  # Pillow's decoders report broken data with half a dozen exception types.
        raise CardcamError(f"{name} is damaged or cut off; copy or save it again.") from error
    with suppress(Exception):  # Viewers show a picture whose metadata is broken, and so do we.
        ImageOps.exif_transpose(image, in_place=True)
    return image


@cache
def _known_formats() -> tuple[str, ...]:
    import pi_heif

    pi_heif.register_heif_opener()
    Image.init()
    return tuple(name for name in _FORMATS if name in Image.OPEN)


def _to_srgb(image: Image.Image, profile: bytes) -> Image.Image:
    """Phones save in Display P3, whose reds and greens look duller when taken for sRGB."""
    with suppress(OSError, ImageCms.PyCMSError):
        embedded = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if "sRGB" not in ImageCms.getProfileDescription(embedded):
            return ImageCms.profileToProfile(image, embedded, ImageCms.createProfile("sRGB"), outputMode="RGB") or image
    return image
