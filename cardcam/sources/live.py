"""What cameras and streams share: they hang, freeze, vanish and come back."""

import time
from abc import abstractmethod
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Generic, TypeVar

import cv2
import numpy as np

from cardcam.imaging.arrays import Picture
from cardcam.sources.connection import RELEASE_SECONDS, Connection, DeviceT
from cardcam.sources.source import Frame, Source, SourceUnavailable
from cardcam.sources.video_format import check_size

OPEN_SECONDS = 15.0  # also for the first frame; some Windows cameras need 12
STALL_SECONDS = 2.5  # longer than any exposure or the gap between a slow stream's frames
FROZEN_SECONDS = 5.0  # a sensor's noise changes every frame, or after compression at least every key frame
_POLL_SECONDS = 0.1  # on Windows, Ctrl-C does not interrupt a wait
_SAMPLED_ROWS = slice(None, None, 32)

T = TypeVar("T")


class LiveSource(Source, Generic[DeviceT]):
    """Raises SourceUnavailable, within seconds, when the device cannot be opened or stalls."""

    live = True
    finite = False
    _connection: Connection[DeviceT]
    _awaited: Future[Picture | None] | None
    """The read that stalled, which may still give its frame."""

    def __init__(self) -> None:
        self._hanging: list[Connection[DeviceT]] = []
        self._last_change: Frame | None = None
        self._open()

    @abstractmethod
    def _connect(self) -> DeviceT:
        """Open the device, or raise. This runs on the connection's thread, as `_decode` does."""

    @abstractmethod
    def _decode(self, device: DeviceT, /) -> Picture | None: ...

    @abstractmethod
    def _stalled(self) -> SourceUnavailable: ...

    def read(self) -> Frame | None:
        answer = self._awaited = self._awaited or self._connection.submit(self._decode)
        self._wait_for(answer)
        self._awaited = None
        picture = self._value_of(answer)
        if picture is None:
            return None
        check_size(picture.shape[1], picture.shape[0], self.name)
        self._patience = STALL_SECONDS
        self.position += 1
        frame = Frame(picture, self.name, self.position - 1, time.perf_counter(), moving=True)
        self._watch_for_freezing(frame)
        return frame

    def reconnect(self) -> None:
        self.close()
        self._hanging = [each for each in (*self._hanging, self._connection) if each.is_alive()]
        try:
            self._open()
        except SourceUnavailable:
            if self._hanging:  # a camera that our own stalled call still holds would be reported as busy
                raise self._stalled() from None
            raise

    def close(self) -> None:
        self._connection.hang_up()
        self._connection.join(RELEASE_SECONDS)

    def _open(self) -> None:
        self._patience = OPEN_SECONDS
        self._awaited = None
        self._connection = Connection(self._connect)
        try:
            self._wait_for(self._connection.opened)
            self._value_of(self._connection.opened)
        except BaseException:
            self._connection.hang_up()
            raise

    def _wait_for(self, answer: Future[T]) -> None:
        # Counting polls instead of reading the clock keeps a suspended laptop from looking like a stall.
        polls = 0
        while not wait([answer], _POLL_SECONDS).done:
            polls += 1
            if polls * _POLL_SECONDS >= self._patience:
                raise self._stalled()

    def _value_of(self, answer: Future[T]) -> T:
        with suppress(cv2.error):  # such as a corrupt frame from a camera that is being unplugged
            return answer.result()
        raise self._stalled()

    def _watch_for_freezing(self, frame: Frame) -> None:
        earlier = self._last_change
        if self.finite or earlier is None or not _identical(earlier.picture, frame.picture):
            self._last_change, self.notice = frame, None
        elif frame.captured - earlier.captured >= FROZEN_SECONDS:
            self.notice = f"{self.name} repeats one and the same picture; check that it is not frozen or covered."


def _identical(one: Picture, other: Picture) -> bool:
    """A few rows settle it for nearly every frame."""
    return np.array_equal(one[_SAMPLED_ROWS], other[_SAMPLED_ROWS]) and np.array_equal(one, other)
