"""What videos, streams and cameras share: opening an OpenCV capture, quietly and within limits."""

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

# OpenCV's warnings quote stream addresses, passwords and all.
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


def open_decoder(target: Any, backend: int, name: str, parameters: tuple[int, ...] = ()) -> cv2.VideoCapture | None:
    """Open a file object, URL or camera number, which errors call `name`. None if it gives no video."""
    decoder = cv2.VideoCapture(target, backend, parameters)
    if not decoder.isOpened():
        return None
    width, height = frame_size(decoder)
    if width * height > MAX_VIDEO_PIXELS:
        decoder.release()
        raise too_large(name)
    decoder.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)  # not the default in every version
    return decoder


def too_large(name: str) -> CardcamError:
    return CardcamError(f"{name} has more than {MAX_VIDEO_PIXELS // 10**6} megapixels a frame; use 8K or less.")


def frame_size(decoder: cv2.VideoCapture) -> tuple[int, int]:
    return round(decoder.get(cv2.CAP_PROP_FRAME_WIDTH)), round(decoder.get(cv2.CAP_PROP_FRAME_HEIGHT))


def frame_rate(decoder: cv2.VideoCapture) -> float:
    fps = decoder.get(cv2.CAP_PROP_FPS)
    return fps if _PLAUSIBLE_FPS[0] <= fps <= _PLAUSIBLE_FPS[1] else USUAL_FPS
