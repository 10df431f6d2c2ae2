"""Snapshots in the gallery file: written as PNG, checked when read, decoded on demand."""

import re
import sqlite3
import struct
import zlib
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

from cardcam.errors import CardcamError
from cardcam.gallery.database import connect, damaged, explained
from cardcam.gallery.model import MAX_CROP_SIDE, MAX_OUTLINE_POINTS, Snapshot
from cardcam.imaging.arrays import Picture, Points

_PNG_START = b"\x89PNG\r\n\x1a\n\0\0\0\x0dIHDR"  # the width and height follow
_DIGEST = re.compile("[0-9a-f]{64}")  # It names entries of the feature cache, so it must be nothing else.
_POINT_BYTES = 8


def is_fit_outline(outline: Points) -> bool:
    """Whether numbers from a file enclose an area. A hidden corner may lie outside the crop, but not far."""
    return bool(
        outline.shape[1:] == (2,)
        and 3 <= len(outline) <= MAX_OUTLINE_POINTS
        and np.abs(outline).max() <= 4 * MAX_CROP_SIDE
        and cv2.contourArea(outline.astype(np.float32)) >= 1
    )


class StoredCrop:
    """Where a stored snapshot gets its pixels: from memory once they are held, and from the file until then."""

    __slots__ = ("__weakref__", "_path", "digest", "height", "outline", "png", "width")

    def __init__(self, path: Path, digest: object, width: object, height: object, outline: object) -> None:
        """Takes a row of the file, which may hold anything."""
        if not (
            isinstance(digest, str)
            and isinstance(width, int)
            and isinstance(height, int)
            and isinstance(outline, bytes)
            and _DIGEST.fullmatch(digest)
            and 0 < min(width, height) <= max(width, height) <= MAX_CROP_SIDE
            and len(outline) % _POINT_BYTES == 0
        ):
            raise damaged(path)
        self._path, self.digest, self.width, self.height = path, digest, width, height
        self.outline = np.frombuffer(outline, "<f4").reshape(-1, 2)
        self.png: bytes | None = None
        if not is_fit_outline(self.outline):
            raise damaged(path)

    @classmethod
    def of(cls, path: Path, snapshot: Snapshot) -> "StoredCrop":
        """Encode a snapshot for the file at `path`."""
        pixels = snapshot.load()
        crop = cls(path, snapshot.digest, pixels.shape[1], pixels.shape[0], snapshot.outline.tobytes())
        crop.png = cv2.imencode(".png", pixels)[1].tobytes()
        return crop

    def snapshot(self) -> Snapshot:
        return Snapshot(self.digest, self.outline, self.load)

    def hold(self, database: sqlite3.Connection) -> None:
        """Keep the PNG in memory, whatever becomes of the file."""
        self.png = self.png or self._fetch(database)
        if self.png is None:
            raise damaged(self._path)

    def load(self) -> Picture:
        png = self.png
        if png is None:
            # A connection of its own works on any thread, and after the gallery file is closed.
            with explained(self._path), closing(connect(self._path)) as database:
                png = self._fetch(database) or self.png
        if png is None:
            raise CardcamError(f"The gallery {self._path} was changed or replaced while in use; try again.")
        if not png.startswith(_PNG_START + struct.pack(">II", self.width, self.height)):
            raise damaged(self._path)
        pixels = cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR)
        # All galleries share one feature cache, so none may pass its pixels off under another's digest.
        if pixels is None or (decoded := Snapshot.of(pixels, self.outline)).digest != self.digest:
            raise damaged(self._path)
        return decoded.load()

    def _fetch(self, database: sqlite3.Connection) -> bytes | None:
        for crc32, png in database.execute("SELECT crc32, png FROM crop WHERE digest = ?", (self.digest,)).fetchall():
            if not isinstance(png, bytes) or zlib.crc32(png) != crc32:
                raise damaged(self._path)
            return png
        return None
