"""What counts as video. Unlike the modules that decode it, this one loads without FFmpeg."""

from cardcam.errors import CardcamError

MAX_VIDEO_PIXELS = 36_000_000  # a frame; 8K video has 33 to 35 million
VIDEO_SUFFIXES = frozenset(
    {".3gp", ".avi", ".flv", ".m2ts", ".m4v", ".mjpeg", ".mjpg", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts"}
    | {".ogv", ".ts", ".webm", ".wmv"}
)
USUAL_FPS = 30.0


def check_size(width: int, height: int, name: str) -> None:
    if width * height > MAX_VIDEO_PIXELS:
        raise CardcamError(f"{name} has more than {MAX_VIDEO_PIXELS // 10**6} megapixels a frame; use 8K or less.")
