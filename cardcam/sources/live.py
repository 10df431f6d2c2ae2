"""What cameras and streams share: they hang, vanish and come back."""

import time
from abc import abstractmethod
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import TypeVar

import cv2

from cardcam.imaging.arrays import Picture
from cardcam.sources.connection import RELEASE_SECONDS, Connection
from cardcam.sources.decoder import check_size
from cardcam.sources.source import Frame, Source, SourceUnavailable

OPEN_SECONDS = 15.0  # also for the first frame; some Windows cameras need 12
STALL_SECONDS = 2.5  # longer than any exposure or the gap between a slow stream's frames
_POLL_SECONDS = 0.1  # on Windows, Ctrl-C does not interrupt a wait

T = TypeVar("T")


class LiveSource(Source):
    """Raises SourceUnavailable, within seconds, when the device cannot be opened or stalls."""

    live = True
    _connection: Connection

    def __init__(self) -> None:
        self._hanging: list[Connection] = []
        self._open()

    @abstractmethod
    def _connect(self) -> cv2.VideoCapture:
        """Open the device, or raise. This runs on the connection's thread."""

    @abstractmethod
    def _stalled(self) -> SourceUnavailable: ...

    def _decode(self, decoder: cv2.VideoCapture) -> Picture | None:
        decoded, picture = decoder.read()
        return picture if decoded else None

    def read(self) -> Frame | None:
        picture = self._await(self._connection.submit(self._decode))
        if picture is None:
            return None
        check_size(picture.shape[1], picture.shape[0], self.name)
        self._patience = STALL_SECONDS
        self.position += 1
        return Frame(picture, self.name, self.position - 1, time.perf_counter(), moving=True)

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
        self._connection = Connection(self._connect)
        try:
            self._await(self._connection.opened)
        except BaseException:
            self._connection.hang_up()
            raise

    def _await(self, answer: Future[T]) -> T:
        # Counting polls instead of reading the clock keeps a suspended laptop from looking like a stall.
        polls = 0
        while not wait([answer], _POLL_SECONDS).done:
            polls += 1
            if polls * _POLL_SECONDS >= self._patience:
                raise self._stalled()
        with suppress(cv2.error):  # such as a corrupt frame from a camera that is being unplugged
            return answer.result()
        raise self._stalled()
