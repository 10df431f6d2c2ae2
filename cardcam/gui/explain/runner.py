"""Run the Explain page's work on one thread, one job at a time, skipping every job that a newer one replaced."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from PySide6.QtCore import QObject, Signal

from cardcam.gui.tasks import Task, run_task
from cardcam.progress import Progress
from cardcam.teaching.lab.trial import Lab

Work = Callable[[Lab, Progress], Any]


class Runner(QObject):
    """Has a thread only between `ask` and `stop`."""

    done = Signal(object)
    failed = Signal(str)
    progressed = Signal(int, int)

    def __init__(self, parent: QObject, next_work: Callable[[], Work | None]) -> None:
        """`next_work` is asked just before a job starts, so that the job is as new as it can be."""
        super().__init__(parent)
        self.last_seconds = 0.0
        self._next_work = next_work
        self._lane: tuple[ThreadPoolExecutor, Lab] | None = None
        self._task: Task | None = None
        self._asked = False
        self._started = 0.0

    @property
    def busy(self) -> bool:
        return bool(self._task and self._task.running)

    def ask(self) -> None:
        """A job in progress is finished and shown first: cancelling it would show nothing while a slider moves."""
        self._asked = self.busy
        if self.busy or (work := self._next_work()) is None:
            return
        lane, lab = self._lane = self._lane or (ThreadPoolExecutor(1, "cardcam explain"), Lab())
        self._started = time.monotonic()
        self._task = run_task(
            self,
            lambda progress: work(lab, progress),
            lambda outcome: self._finish(self.done.emit, outcome),
            lambda problem: self._finish(self.failed.emit, problem),
            self.progressed.emit,
            lane=lane,
        )

    def cancel(self) -> None:
        self._asked = False
        if self._task:
            self._task.cancel()

    def stop(self) -> None:
        self.cancel()
        if self._lane:
            self._lane[0].shutdown(wait=False)
        self._lane = None

    def _finish(self, tell: Callable[[Any], None], outcome: object) -> None:
        self.last_seconds = time.monotonic() - self._started
        tell(outcome)
        if self._asked:
            self.ask()
