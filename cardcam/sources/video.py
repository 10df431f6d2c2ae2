"""Video files."""

import time
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain
from pathlib import Path

import av

from cardcam.errors import CardcamError, unopenable
from cardcam.sources.decoder import Decoder, NoVideo
from cardcam.sources.source import Frame, Source
from cardcam.sources.video_ending import ends_in_mid_frame, is_cut_off
from cardcam.sources.video_survey import Survey, survey

_NEAR_FRAMES = 10  # so few are decoded sooner than sought
_RUN_UPS = (0, 32, 256)  # frames; where a container has no index, seeking can land after the key frame
_LONGEST_FRAME_SECONDS = 1.0
_STATE_NO_END = {"mpeg", "mpegts", "mpegvideo", "m4v", "h264"}


class Video(Source):
    """Frames come upright and at their own size. Seeking goes by time stamp, so it is exact at a varying rate too."""

    def __init__(self, path: Path) -> None:
        self.name = path.name
        self._path = path
        try:
            with path.open("rb") as file:
                self._cut_off = is_cut_off(file)
        except OSError as error:
            raise unopenable(path, error) from error
        self._damaged = False
        self._open()
        self._times: list[int] | None = [] if self._decoder.is_stamped else None
        """The time stamp of each frame that is known so far. None once they turn out to be of no use."""
        self.fps = self._decoder.fps
        self.length = self._decoder.video.frames or round(self._decoder.stated_seconds * self.fps) or None

    def read(self) -> Frame | None:
        frame = self._advance()
        if frame is None:
            self._end()
            return None
        stated = float(frame.duration * frame.time_base) if frame.duration and frame.time_base else None
        self.frame_seconds = stated and min(stated, _LONGEST_FRAME_SECONDS)
        picture, index = self._decoder.picture(frame), self.position - 1
        played = index / self._decoder.fps if self._times is None else frame.time
        return Frame(picture, str(self._path), index, time.perf_counter(), moving=True, played=played)

    def seek(self, position: int) -> None:
        if not 0 <= position - self.position <= _NEAR_FRAMES and not self._jump(position) and position < self.position:
            self._rewind()
        while self.position < position and self._advance():
            pass

    def close(self) -> None:
        self._decoder.close()

    def _open(self) -> None:
        try:
            self._decoder = Decoder.of_file(self._path)
        except NoVideo:
            raise self._unreadable() from None
        self._frames: Iterator[av.VideoFrame] = self._decoder.frames()
        self.position = 0

    def _rewind(self) -> None:
        self.close()
        self._open()

    def _advance(self) -> av.VideoFrame | None:
        self._decoder.damaged = False  # the packets that a seek lands among may lack their key frame
        frame = next(self._frames, None)
        self._damaged |= self._decoder.damaged
        if frame is None:
            return None
        times, position = self._times, self.position
        if times is None or frame.pts is None or (position and frame.pts <= times[position - 1]):
            self._times = None
        else:  # frames that could not be decoded give up their numbers
            times[position : bisect_right(times, frame.pts, position)] = [frame.pts]
        self.position += 1
        self.length = self.length and max(self.length, self.position)
        return frame

    def _jump(self, position: int) -> bool:
        """Go straight to this frame, if time stamps allow."""
        if self._times is not None and position >= len(self._times):
            known, ahead = self._times, self._survey.times
            self._times = ahead and known + ahead[bisect_right(ahead, known[-1]) if known else 0 :]
            self.length = len(self._times) if self._times else self._survey.frames
        if not self._times:
            return False
        position = min(position, len(self._times) - 1)
        wanted = self._times[position]
        for run_up in _RUN_UPS:
            with suppress(av.FFmpegError):
                self._decoder.container.seek(self._times[max(position - run_up, 0)], stream=self._decoder.video)
                frames = self._decoder.frames()
                frame = next((frame for frame in frames if frame.pts is None or frame.pts >= wanted), None)
                if frame and frame.pts == wanted:
                    self._frames, self.position = chain([frame], frames), position
                    return True
        self._rewind()
        return False

    @cached_property
    def _survey(self) -> Survey:
        """It reads the whole file, so it waits until a seek or the end needs it."""
        try:
            return survey(self._path)
        except NoVideo:
            raise CardcamError(f"{self._path} was moved or changed while it played; open it again.") from None

    def _end(self) -> None:
        if not self.position:
            raise self._unreadable()
        self.length = self.length and self.position
        if not self._cut_off and self._survey.has_hole:
            self._damaged = True
        elif self._cut_off or self._survey.ends_early or self._ends_in_mid_frame():
            self.warning = f"{self._path} is cut off after frame {self.position - 1}; copy it again to see the rest."
            return
        if self._damaged:
            self.warning = f"{self._path} is damaged, so some frames were skipped; copy it again."

    def _ends_in_mid_frame(self) -> bool:
        return self._decoder.container.format.name in _STATE_NO_END and ends_in_mid_frame(self._path)

    def _unreadable(self) -> CardcamError:
        if self._cut_off:
            return CardcamError(f"{self._path} is cut off before any frame can be read; copy or record it again.")
        return CardcamError(f"{self._path} is not a picture or video that cardcam can read; save it as JPEG or MP4.")
