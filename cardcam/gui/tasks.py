"""Run a function off the GUI thread, and hear of its progress and result on the GUI thread."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial
from typing import TypeVar

import shiboken6
from PySide6.QtCore import QObject, Qt, Signal

from cardcam.errors import CardcamError
from cardcam.progress import Cancelled, Progress

T = TypeVar("T")

PROGRESS_INTERVAL = 0.05  # seconds; more reports would only flood the GUI thread
UNEXPECTED = "Something went wrong inside cardcam; the details are on standard error."


class _Mailbox(QObject):
    """Outlives every window, so that no thread ever emits through an object that is being destroyed."""

    posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def _deliver(self, call: Callable[[], None]) -> None:
        call()


_mailbox = _Mailbox()


def post(owner: QObject, call: Callable[[], object]) -> None:
    """From any thread: have the GUI thread make a call, unless `owner` is gone by then."""
    _mailbox.posted.emit(lambda: shiboken6.isValid(owner) and call())


class Task:
    """A handle on work in progress."""

    def __init__(self) -> None:
        self.running = True
        """True until the result or failure is delivered, or the task is cancelled."""

    def cancel(self) -> None:
        """No callback comes after this. The work stops the next time it reports progress."""
        self.running = False


def run_task(
    owner: QObject,
    work: Callable[[Progress], T],
    done: Callable[[T], object] | None = None,
    failed: Callable[[str], object] | None = None,
    progress: Callable[[int, int], object] | None = None,
    *,
    lane: Executor | None = None,
) -> Task:
    """Call `work` on a thread of its own, or in turn on `lane`. It must not touch widgets.

    The callbacks run on the GUI thread; `failed` gets a sentence for the user. Destroying `owner` cancels the task.
    """
    task = Task()
    reported = 0.0

    def tell(callback: Callable[..., object] | None, *values: object, last: bool) -> None:
        if task.running:
            task.running = not last
            if callback:
                callback(*values)

    def report(steps: int, total: int) -> None:
        nonlocal reported
        if not task.running or not shiboken6.isValid(owner):
            raise Cancelled
        if time.monotonic() - reported >= PROGRESS_INTERVAL:
            reported = time.monotonic()
            post(owner, partial(tell, progress, steps, total, last=False))

    def run() -> None:
        try:
            if task.running:
                post(owner, partial(tell, done, work(report), last=True))
        except Cancelled:
            task.cancel()
        except CardcamError as error:
            post(owner, partial(tell, failed, str(error), last=True))
        except Exception as error:
            post(owner, partial(tell, failed, UNEXPECTED, last=True))
            raise_on_gui_thread(error)

    if lane:
        lane.submit(run)
    else:
        threading.Thread(target=run, name="cardcam task", daemon=True).start()
    return task


def raise_on_gui_thread(error: Exception) -> None:
    """A fault in cardcam itself goes to the exception hook, which prints it and makes a test fail."""

    def again() -> None:
        raise error

    post(_mailbox, again)
