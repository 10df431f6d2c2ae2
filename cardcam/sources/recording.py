"""Write frames to a video file, which replays as a source."""

import math
import threading
import time
from contextlib import suppress
from pathlib import Path
from queue import Full, Queue

import cv2
import numpy as np

from cardcam.errors import CardcamError, reason
from cardcam.imaging.arrays import Picture
from cardcam.sources.decoder import USUAL_FPS
from cardcam.sources.video import Video

CODECS = {".mp4": "mp4v", ".avi": "MJPG"}
"""By suffix. An MP4 is smaller, but an AVI stays readable if the computer stops in mid-recording."""

_BACKLOG = 16  # pictures; if encoding falls further behind, pictures are dropped and the one before fills in
_MAX_GAP_SECONDS = 1.0  # a longer pause or outage is cut short
_CATCH_UP_SECONDS = 0.5  # after that, closing writes the waiting pictures once each, however far apart they were


class Recorder:
    """Encodes on a thread of its own, so `write` never blocks. The first picture sets the size."""

    def __init__(self, path: Path, fps: float = USUAL_FPS) -> None:
        if path.suffix.lower() not in CODECS:
            raise CardcamError(f"Video cannot be saved as {path.name}; end the name with {' or '.join(CODECS)}.")
        try:
            str(path.absolute()).encode()  # OpenCV crashes on a name that is not text
            path.write_bytes(b"")
        except UnicodeError as error:
            raise CardcamError("The name of that file or its folder is not valid text; choose another.") from error
        except OSError as error:
            raise CardcamError(f"{path} cannot be written ({reason(error)}); choose another folder.") from error
        self.path = path
        self.frames = 0
        """How many the file holds so far."""
        self._fps = fps
        self._deadline = math.inf
        self._queue: Queue[tuple[Picture, float | None] | None] = Queue(_BACKLOG)
        self._thread = threading.Thread(target=self._encode, name="cardcam-recorder", daemon=True)
        self._thread.start()

    def write(self, picture: Picture, captured: float | None = None) -> None:
        """Add a picture, which nobody may change afterwards.

        Given `Frame.captured`, the video keeps real time by repeating or skipping pictures. Without it, every picture
        is one frame, and this waits for the encoder instead of dropping any.
        """
        with suppress(Full):
            self._queue.put((picture, captured), block=captured is None)

    def close(self) -> None:
        """Finish the file, which can take a moment. Raises if it does not hold what was written."""
        self._deadline = time.monotonic() + _CATCH_UP_SECONDS
        if self._thread.is_alive():
            self._queue.put(None)
            self._thread.join()
        if not self.frames:
            self.path.unlink(missing_ok=True)
            raise CardcamError("No frame arrived, so nothing was recorded; start a source first.")
        # OpenCV's writer reports no failures, so read the last frame back.
        with suppress(CardcamError), Video(self.path) as video:
            video.seek(self.frames - 1)
            if video.length == self.frames and video.read():
                return
        raise CardcamError(f"{self.path} could not be written in full; free some disk space and record again.")

    def _encode(self) -> None:
        writer, shown, due = None, np.empty(0, np.uint8), 0.0
        for picture, captured in iter(self._queue.get, None):
            if writer is None:
                size = (picture.shape[1] + picture.shape[1] % 2, picture.shape[0] + picture.shape[0] % 2)
                codec = cv2.VideoWriter.fourcc(*CODECS[self.path.suffix.lower()])
                writer = cv2.VideoWriter(str(self.path.absolute()), cv2.CAP_FFMPEG, codec, self._fps, size)
                due = captured or 0.0
            late = 0  # whole frames; less than one is jitter
            if captured is not None:
                due = max(due, captured - _MAX_GAP_SECONDS)
                late = int((captured - due) * self._fps)
            if late < 0:
                continue
            earlier, shown = shown, _fitted(picture, size)
            for frame in [earlier] * late + [shown]:
                if frame is shown or time.monotonic() < self._deadline:
                    writer.write(frame)
                    self.frames += 1
            due += (late + 1) / self._fps
        if writer:
            writer.release()


def _fitted(picture: Picture, size: tuple[int, int]) -> Picture:
    """Scaled to fit, with its proportions kept, and padded with black."""
    scale = min(size[0] / picture.shape[1], size[1] / picture.shape[0])
    if min(size[0] - picture.shape[1], size[1] - picture.shape[0]) not in (0, 1):
        picture = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    spare_x, spare_y = size[0] - picture.shape[1], size[1] - picture.shape[0]
    top, left = spare_y // 2, spare_x // 2
    return cv2.copyMakeBorder(picture, top, spare_y - top, left, spare_x - left, cv2.BORDER_CONSTANT)
