"""A thread for each camera or stream, and how a program ends while one of them hangs."""

import atexit
import os
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, Generic, Protocol, TypeVar

RELEASE_SECONDS = 0.5  # a working device lets go within a frame or two
_DRIVER_SECONDS = 12.0  # V4L2 and FFmpeg give up by themselves within this


class Device(Protocol):
    def release(self) -> None: ...


T = TypeVar("T")
DeviceT = TypeVar("DeviceT", bound=Device)


class Connection(threading.Thread, Generic[DeviceT]):
    """Makes every call to one device, in order. A driver's calls cannot be interrupted, but waiting for them can."""

    def __init__(self, connect: Callable[[], DeviceT]) -> None:
        super().__init__(name="cardcam-device", daemon=True)
        self._connect = connect
        self._calls: SimpleQueue[tuple[Callable[[DeviceT], Any], Future[Any]] | None] = SimpleQueue()
        self.opened: Future[None] = Future()
        self.start()

    def submit(self, call: Callable[[DeviceT], T]) -> Future[T]:
        answer: Future[T] = Future()
        self._calls.put((call, answer))
        return answer

    def hang_up(self) -> None:
        self._calls.put(None)

    def run(self) -> None:
        try:
            device = self._connect()
        except Exception as error:
            self.opened.set_exception(error)
            return
        self.opened.set_result(None)
        for call, answer in iter(self._calls.get, None):
            try:
                answer.set_result(call(device))
            except Exception as error:
                answer.set_exception(error)
        device.release()


def exit_at_once(status: int) -> None:
    for stream in filter(None, (sys.stdout, sys.stderr)):  # from the Start menu, there are none
        with suppress(OSError, ValueError):
            stream.flush()
    if sys.platform == "win32":
        # There `os._exit` kills the other threads and then lets each library clean up, which may wait for their locks.
        import _winapi

        _winapi.TerminateProcess(_winapi.GetCurrentProcess(), status)
    os._exit(status)


def leave_promptly(status: int) -> None:
    """Should a device still hang when the program ends, end with this status instead of waiting for it."""

    def leave() -> None:
        if not _release_all(RELEASE_SECONDS):
            exit_at_once(status)

    atexit.register(leave)


@atexit.register
def _release_all(seconds: float = _DRIVER_SECONDS) -> bool:
    """Python aborts if a thread comes back from a driver while it shuts down, so none may be left in there."""
    connections = [thread for thread in threading.enumerate() if isinstance(thread, Connection)]
    for connection in connections:
        connection.hang_up()
    deadline = time.monotonic() + seconds
    for connection in connections:
        connection.join(deadline - time.monotonic())
    return not any(connection.is_alive() for connection in connections)
