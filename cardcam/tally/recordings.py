"""Tell one picture or video from another, so that each counts once."""

import os
import zlib
from functools import lru_cache
from pathlib import Path

from cardcam.sources.image_file import PICTURE_SUFFIXES
from cardcam.sources.source import Frame

_SAMPLES, _SAMPLE_BYTES = 16, 4096

Place = tuple[str, int]
"""A recording, and a frame of it."""


def place_of(frame: Frame) -> Place:
    """A scanner or a camera may save every take under one name, so a recording is known by its content too."""
    if frame.moving:
        return video_recording(frame.source), frame.index
    return f"{frame.source} {zlib.crc32(frame.picture[::16, ::16].tobytes()):08x}", frame.index


def video_recording(source: str) -> str:
    """The demo and a stream have only their names."""
    try:
        status = Path(source).stat()
        return f"{source} {_fingerprint(source, status.st_size, status.st_mtime_ns, status.st_ctime_ns)}"
    except (OSError, ValueError):
        return source


def has_photo(video: str) -> bool:
    """Whether a picture of the same name lies beside it, as phones save a Live Photo."""
    stem, _ = os.path.splitext(video)  # noqa: PTH122 - it may be a stream's name
    return any(os.path.isfile(stem + each) for suffix in PICTURE_SUFFIXES for each in (suffix, suffix.upper()))  # noqa: PTH113


@lru_cache(8)
def _fingerprint(path: str, size: int, *_times: int) -> str:
    """Samples of the content, which a copy or a backup leaves as they are."""
    crc = 0
    with Path(path).open("rb") as file:
        for number in range(_SAMPLES):
            file.seek(number * size // _SAMPLES)
            crc = zlib.crc32(file.read(_SAMPLE_BYTES), crc)
    return f"{size:x}-{crc:08x}"
