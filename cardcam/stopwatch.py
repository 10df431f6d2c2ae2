"""A frame's time by stage. A stage that runs within another is taken off that one's time."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class Stopwatch:
    def __init__(self) -> None:
        self.milliseconds: dict[str, float] = defaultdict(float)
        self._stage, self._since = "other", time.perf_counter()

    def switch_to(self, stage: str) -> str:
        """Gives the stage that ran until now."""
        before, now = self._stage, time.perf_counter()
        self.milliseconds[before] += 1000 * (now - self._since)
        self._stage, self._since = stage, now
        return before


_running: ContextVar[Stopwatch | None] = ContextVar("stopwatch", default=None)


@contextmanager
def timing() -> Iterator[dict[str, float]]:
    """Gives this thread's milliseconds by stage, which are complete once the block ends."""
    token = _running.set(stopwatch := Stopwatch())
    try:
        yield stopwatch.milliseconds
    finally:
        stopwatch.switch_to("other")
        _running.reset(token)


@contextmanager
def stage(name: str) -> Iterator[None]:
    """Count a block's time, or as a decorator a function's, for this stage."""
    stopwatch = _running.get() or Stopwatch()
    before = stopwatch.switch_to(name)
    try:
        yield
    finally:
        stopwatch.switch_to(before)
