"""A thread for each camera or stream, and how a program ends while one of them hangs."""

from __future__ import annotations

import atexit
import os
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    import cv2

RELEASE_SECONDS = 0.5  # a working device lets go within a frame or two
_DRIVER_SECONDS = 12.0  # V4L2 and FFmpeg give up by themselves within this

T = TypeVar("T")


class Connection(threading.Thread):
    """Makes every call to one device, in order. OpenCV's calls cannot be interrupted, but waiting for them can."""

    def __init__(self, connect: Callable[[], cv2.VideoCapture]) -> None:
        super().__init__(name="cardcam-device", daemon=True)
        self._connect = connect
        self._calls: SimpleQueue[tuple[Callable[[cv2.VideoCapture], Any], Future[Any]] | None] = SimpleQueue()
        self.opened: Future[None] = Future()
        self.start()

    def submit(self, call: Callable[[cv2.VideoCapture], T]) -> Future[T]:
        answer: Future[T] = Future()
        self._calls.put((call, answer))
        return answer

    def hang_up(self) -> None:
        self._calls.put(None)

    def run(self) -> None:
        try:
            decoder = self._connect()
        except Exception as error:
            self.opened.set_exception(error)
            return
        self.opened.set_result(None)
        for call, answer in iter(self._calls.get, None):
            try:
                answer.set_result(call(decoder))
            except Exception as error:
                answer.set_exception(error)
        decoder.release()


def leave_promptly(status: int) -> None:
    """Should a device still hang when the program ends, end with this status instead of waiting for it."""

    def leave() -> None:
        if not _release_all(RELEASE_SECONDS):
            with suppress(OSError, ValueError):
                sys.stdout.flush()
            os._exit(status)

    atexit.register(leave)


@atexit.register
def _release_all(seconds: float = _DRIVER_SECONDS) -> bool:
    """Python aborts if a thread comes back from OpenCV while it shuts down, so none may be left in there."""
    connections = [thread for thread in threading.enumerate() if isinstance(thread, Connection)]
    for connection in connections:
        connection.hang_up()
    deadline = time.monotonic() + seconds
    for connection in connections:
        connection.join(deadline - time.monotonic())
    return not any(connection.is_alive() for connection in connections)
