"""Write frames to a video file, which replays as a source."""

import threading
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain
from pathlib import Path
from queue import Full, Queue

import av
import cv2
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc, VideoReformatter

from cardcam.errors import CardcamError, reason
from cardcam.imaging.arrays import Picture
from cardcam.sources.video_format import USUAL_FPS

SUFFIX = ".mp4"

# Each quarter second is on disk as a fragment that plays by itself, so a kill costs only the last one. Closing turns
# the file into an ordinary MP4, which more editors take.
_CONTAINER = {"movflags": "hybrid_fragmented", "frag_duration": "250000", "flush_packets": "1"}
# Without `zerolatency` the encoder would hold over a second of frames in memory.
_ENCODER = {"preset": "superfast", "tune": "zerolatency", "crf": "20", "g": "30"}
_TICK = Fraction(1, 1000)  # seconds
_BT709 = 1  # players disagree about the colors of a video that does not name them
_BACKLOG = 16  # pictures; if encoding falls further behind, pictures are dropped and the one before stays on show
_MAX_GAP_SECONDS = 1.0  # a longer pause or outage is cut short


class Recorder:
    """Encodes H.264 on a thread of its own, so `write` never blocks. The first picture sets the size."""

    def __init__(self, path: Path, fps: float = USUAL_FPS) -> None:
        if path.suffix.lower() != SUFFIX:
            raise CardcamError(f"Video cannot be saved as {path.name}; end the name with {SUFFIX}.")
        try:
            path.write_bytes(b"")
        except OSError as error:
            raise CardcamError(f"{path} cannot be written ({reason(error)}); choose another folder.") from error
        self.path = path
        self.frames = 0
        """How many have been encoded so far."""
        self._fps = fps
        self._failure: Exception | None = None
        self._queue: Queue[tuple[Picture, float | None] | None] = Queue(_BACKLOG)
        self._thread = threading.Thread(target=self._run, name="cardcam-recorder", daemon=True)
        self._thread.start()

    def write(self, picture: Picture, captured: float | None = None) -> None:
        """Add a picture, which nobody may change afterwards.

        Given `Frame.captured`, the video keeps real time. Without it, pictures follow at the recorder's rate, and this
        waits for the encoder instead of dropping any.
        """
        with suppress(Full):
            self._queue.put((picture, captured), block=captured is None)

    def close(self) -> None:
        """Finish the file, which can take a moment. Raises if it does not hold what was written."""
        if self._thread.is_alive():
            self._queue.put(None)
            self._thread.join()
        if self._failure:
            sentence = f"{self.path} could not be written in full; free some disk space and record again."
            raise CardcamError(sentence) from self._failure
        if not self.frames:
            self.path.unlink(missing_ok=True)
            raise CardcamError("No frame arrived, so nothing was recorded; start a source first.")

    def _run(self) -> None:
        pictures = self._timed_pictures()
        try:
            self._encode(pictures)
        except (av.FFmpegError, MemoryError) as error:
            self._failure = error
        finally:
            for _ in pictures:  # nobody may be left waiting for room in the queue
                pass

    def _timed_pictures(self) -> Iterator[tuple[Picture, int]]:
        seconds, earlier, last_tick = -1 / self._fps, None, -1
        for picture, captured in iter(self._queue.get, None):
            gap = 1 / self._fps if captured is None or earlier is None else captured - earlier
            seconds, earlier = seconds + min(max(gap, 0), _MAX_GAP_SECONDS), captured
            last_tick = max(round(seconds / _TICK), last_tick + 1)
            yield picture, last_tick

    def _encode(self, pictures: Iterator[tuple[Picture, int]]) -> None:
        first = next(pictures, None)
        if first is None:
            return
        height, width = (side + side % 2 for side in first[0].shape[:2])
        converter = VideoReformatter()
        with av.open(f"file:{self.path}", "w", format="mp4", container_options=_CONTAINER) as file:
            video = file.add_stream("libx264", round(self._fps), _ENCODER)
            assert isinstance(video, av.VideoStream)
            encoder = video.codec_context
            encoder.width, encoder.height, encoder.pix_fmt, encoder.time_base = width, height, "yuv420p", _TICK
            encoder.colorspace, encoder.color_range = _BT709, ColorRange.MPEG
            encoder.color_primaries, encoder.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
            for picture, tick in chain([first], pictures):
                frame = av.VideoFrame.from_ndarray(_fitted(picture, (width, height)), format="bgr24")
                frame = converter.reformat(
                    frame, format="yuv420p", dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG
                )
                frame.pts, frame.time_base = tick, _TICK
                file.mux(video.encode(frame))
                self.frames += 1
            file.mux(video.encode(None))


def _fitted(picture: Picture, size: tuple[int, int]) -> Picture:
    """Scaled to fit, with its proportions kept, and padded with black."""
    scale = min(size[0] / picture.shape[1], size[1] / picture.shape[0])
    if min(size[0] - picture.shape[1], size[1] - picture.shape[0]) not in (0, 1):
        picture = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    spare_x, spare_y = size[0] - picture.shape[1], size[1] - picture.shape[0]
    top, left = spare_y // 2, spare_x // 2
    return cv2.copyMakeBorder(picture, top, spare_y - top, left, spare_x - left, cv2.BORDER_CONSTANT)
