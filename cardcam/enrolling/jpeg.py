"""A JPEG scan stays a JPEG in the gallery: as PNG it would take seven times the room, and show no more."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress

import cv2
import numpy as np
from PIL import Image, JpegImagePlugin

from cardcam.errors import CardcamError
from cardcam.gallery.crops import JPEG_START
from cardcam.gallery.database import MAX_VALUE_BYTES
from cardcam.imaging.arrays import Picture
from cardcam.sources.image_file import read_picture

_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd8\xff]")  # the rest have no length, or are part of the coded pixels
_END, _SCAN, _COMMENT = 0xD9, 0xDA, 0xFE
_APPLICATIONS = range(0xE0, 0xF0)
_COLOR_CODING = (b"\xff\xe0\x00\x10JFIF\0", b"\xff\xee\x00\x0eAdobe")  # at these lengths they hold nothing else


def as_jpeg(content: bytes, crop: Picture) -> bytes | None:
    """The crop of a whole file, with no metadata. None if the file is no JPEG.

    Those are the file's own bytes, unless it was scaled, turned or converted; then it is coded as finely as it was.
    """
    if not content.startswith(JPEG_START):
        return None
    original = JpegImagePlugin.JpegImageFile(io.BytesIO(content))
    if original.size == crop.shape[1::-1] and original.mode in ("RGB", "L"):
        bare = b"".join(_without_metadata(content))
        with suppress(CardcamError):
            if len(bare) < MAX_VALUE_BYTES / 2 and (bare == content or np.array_equal(read_picture(bare), crop)):
                return bare
    coded, tables = io.BytesIO(), list(original.quantization.values())
    image = Image.fromarray(cv2.cvtColor(crop, cv2.COLOR_BGR2RGB))
    image.save(coded, "JPEG", qtables=tables, subsampling=JpegImagePlugin.get_sampling(original))
    return coded.getvalue()


def _without_metadata(content: bytes) -> Iterator[bytes]:
    """It also leaves out what follows the picture's end, where phones put other pictures and video."""
    yield content[:2]
    marker = _MARKER.search(content, 2)
    while marker and (kind := marker[0][1]) != _END:
        start = marker.start()
        end = start + 2 + int.from_bytes(content[start + 2 : start + 4])
        marker = _MARKER.search(content, end)
        if kind == _SCAN:
            yield content[start : marker.start() if marker else None]
        elif content.startswith(_COLOR_CODING, start) or not (kind == _COMMENT or kind in _APPLICATIONS):
            yield content[start:end]
    yield bytes((0xFF, _END))
