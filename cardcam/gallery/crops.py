"""Snapshots in the gallery file: written as PNG or JPEG, checked when read, decoded on demand."""

import hashlib
import io
import re
import sqlite3
import struct
import zlib
from contextlib import closing, suppress
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np

from cardcam.errors import CardcamError
from cardcam.gallery.database import connect, damaged, explained
from cardcam.gallery.model import MAX_CROP_SIDE, MAX_OUTLINE_POINTS, Snapshot, digest_of
from cardcam.imaging.alpha import tidied
from cardcam.imaging.arrays import Picture, Pixels, Points

JPEG_START = b"\xff\xd8\xff"
_PNG_START = b"\x89PNG\r\n\x1a\n\0\0\0\x0dIHDR"  # the width and height follow
_WITH_ALPHA = b"\x08\x06"  # after those: eight bits each of red, green, blue and alpha
_DIGEST = re.compile("[0-9a-f]{64}")  # It names entries of the feature cache, so it must be nothing else.
_QUICK_PNG = (cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_UP)
_POINT_BYTES = 8
_NO_FILE = Path("in memory")


def is_fit_outline(outline: Points) -> bool:
    """Whether numbers from a file enclose an area. A hidden corner may lie outside the crop, but not far."""
    return bool(
        outline.shape[1:] == (2,)
        and 3 <= len(outline) <= MAX_OUTLINE_POINTS
        and np.abs(outline).max() <= 4 * MAX_CROP_SIDE
        and cv2.contourArea(outline.astype(np.float32)) >= 1
    )


def has_alpha(image: bytes) -> bool:
    """Whether an encoded crop is a PNG with an alpha channel."""
    return image.startswith(_PNG_START) and image.startswith(_WITH_ALPHA, len(_PNG_START) + struct.calcsize(">II"))


def png_of(pixels: Pixels) -> bytes:
    """Differences from the row above are quicker to code and to read than those from the left, and no larger."""
    return cv2.imencode(".png", pixels, _QUICK_PNG)[1].tobytes()


class StoredCrop:
    """A stored snapshot's `stored`. It gets the pixels from memory once they are held, and from the file until then."""

    __slots__ = ("_path", "digest", "height", "image", "outline", "solid", "width")

    def __init__(self, path: Path, digest: object, width: object, height: object, outline: object, solid: bool) -> None:
        """Takes a row of the file, which may hold anything."""
        if not (
            isinstance(digest, str)
            and isinstance(width, int)
            and isinstance(height, int)
            and isinstance(outline, bytes)
            and _DIGEST.fullmatch(digest)
            and 0 < width <= MAX_CROP_SIDE
            and 0 < height <= MAX_CROP_SIDE
            and (points := _points(outline)) is not None
        ):
            raise damaged(path)
        self._path, self.digest, self.width, self.height = path, digest, width, height
        self.outline: Points = points
        self.solid = solid
        self.image: bytes | None = None

    @classmethod
    def of(cls, snapshot: Snapshot, path: Path = _NO_FILE) -> "StoredCrop":
        """Encode a snapshot for the file at `path`. One that is encoded already keeps its bytes."""
        if isinstance(stored := snapshot.stored, StoredCrop):
            if stored._path != _NO_FILE:
                stored()  # another gallery's damage must not get into this one
            size, image = (stored.width, stored.height), stored.encoded()
        else:
            pixels = snapshot.stored()
            size, image = (pixels.shape[1], pixels.shape[0]), png_of(pixels)
        crop = cls(path, snapshot.digest, *size, snapshot.outline.tobytes(), snapshot.solid)
        crop.image = image
        return crop

    @classmethod
    def of_jpeg(cls, jpeg: bytes, like: Snapshot) -> "StoredCrop":
        """`jpeg` shows the crop of that snapshot."""
        height, width = like.load().shape[:2]
        crop = cls(_NO_FILE, _jpeg_digest(jpeg, like.outline), width, height, like.outline.tobytes(), like.solid)
        crop.image = jpeg
        return crop

    def snapshot(self) -> Snapshot:
        return Snapshot(self.digest, self.outline, self, self.solid)

    def hold(self, database: sqlite3.Connection) -> None:
        """Keep the image in memory, whatever becomes of the file."""
        self.image = self.image or self._fetch(database)
        if self.image is None:
            raise damaged(self._path)

    def encoded(self) -> bytes:
        image = self.image
        if image is None:
            # A connection of its own works on any thread, and after the gallery file is closed.
            with explained(self._path), closing(connect(self._path)) as database:
                image = self._fetch(database) or self.image
        if image is None:
            raise CardcamError(f"The gallery {self._path} was changed or replaced while in use; try again.")
        return image

    def __call__(self) -> Pixels:
        """All galleries share one feature cache, so none may pass its pixels off under another's digest."""
        image = self.encoded()
        pixels = self._from_jpeg(image) if image.startswith(JPEG_START) else self._from_png(image)
        if pixels is None:
            raise damaged(self._path)
        pixels.flags.writeable = False
        return pixels

    def _from_png(self, png: bytes) -> Pixels | None:
        if not png.startswith(_PNG_START + struct.pack(">II", self.width, self.height)):
            return None
        pixels = cv2.imdecode(
            np.frombuffer(png, np.uint8), cv2.IMREAD_UNCHANGED if has_alpha(png) else cv2.IMREAD_COLOR
        )
        if pixels is None:
            return None
        pixels = tidied(pixels)
        return pixels if digest_of(pixels, self.outline) == self.digest else None

    def _from_jpeg(self, jpeg: bytes) -> Picture | None:
        from PIL.JpegImagePlugin import JpegImageFile

        with suppress(OSError, SyntaxError, ValueError):
            image = JpegImageFile(io.BytesIO(jpeg))
            if image.size == (self.width, self.height) and _jpeg_digest(jpeg, self.outline) == self.digest:
                return cv2.cvtColor(np.asarray(image.convert("RGB")), cv2.COLOR_RGB2BGR)
        return None

    def _fetch(self, database: sqlite3.Connection) -> bytes | None:
        # By position, since version 1 has another name for the image.
        for _, crc32, _, image in database.execute("SELECT * FROM crop WHERE digest = ?", (self.digest,)).fetchall():
            if not isinstance(image, bytes) or zlib.crc32(image) != crc32:
                raise damaged(self._path)
            return image
        return None


def _jpeg_digest(jpeg: bytes, outline: Points) -> str:
    """Of the bytes, since two JPEG decoders need not give quite the same pixels."""
    return hashlib.sha256(b"JPEG %d" % len(jpeg) + jpeg + outline.tobytes()).hexdigest()


@lru_cache(64)  # a catalog's scans share one outline
def _points(outline: bytes) -> Points | None:
    if len(outline) % _POINT_BYTES:
        return None
    points = np.frombuffer(outline, "<f4").reshape(-1, 2)
    return points if is_fit_outline(points) else None
