"""What videos, streams and cameras share: opening an OpenCV capture, quietly and within limits."""

import os
from typing import Any

import cv2

from cardcam.errors import CardcamError

MAX_VIDEO_PIXELS = 36_000_000  # a frame; 8K video has 33 to 35 million
VIDEO_SUFFIXES = frozenset(
    {".3gp", ".avi", ".flv", ".m2ts", ".m4v", ".mjpeg", ".mjpg", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts"}
    | {".ogv", ".ts", ".webm", ".wmv"}
)
USUAL_FPS = 30.0
_PLAUSIBLE_FPS = (0.1, 1000.0)
_SILENT = 0

# OpenCV's warnings quote stream addresses, passwords and all. The switch has moved between versions.
getattr(cv2.utils, "logging", cv2).setLogLevel(_SILENT)
# Otherwise OpenCV opens one video at a time, and a stream that hangs holds up every other source.
os.environ.setdefault("OPENCV_FFMPEG_IS_THREAD_SAFE", "1")


def open_decoder(target: Any, backend: int, name: str, parameters: tuple[int, ...] = ()) -> cv2.VideoCapture | None:
    """Open a file object, URL or camera number, which errors call `name`. None if it gives no video."""
    decoder = cv2.VideoCapture(target, backend, parameters)
    if not decoder.isOpened():
        return None
    try:
        check_size(*frame_size(decoder), name)
    except CardcamError:
        decoder.release()
        raise
    decoder.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)  # not the default in every version
    return decoder


def check_size(width: int, height: int, name: str) -> None:
    if width * height > MAX_VIDEO_PIXELS:
        raise CardcamError(f"{name} has more than {MAX_VIDEO_PIXELS // 10**6} megapixels a frame; use 8K or less.")


def frame_size(decoder: cv2.VideoCapture) -> tuple[int, int]:
    return round(decoder.get(cv2.CAP_PROP_FRAME_WIDTH)), round(decoder.get(cv2.CAP_PROP_FRAME_HEIGHT))


def frame_rate(decoder: cv2.VideoCapture) -> float:
    fps = decoder.get(cv2.CAP_PROP_FPS)
    return fps if _PLAUSIBLE_FPS[0] <= fps <= _PLAUSIBLE_FPS[1] else USUAL_FPS
