"""How long work reports to whoever waits for it."""

import time
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
BREATH_EVERY, BREATH = 0.002, 0.001  # seconds

Progress = Callable[[int, int], None]
"""Called with (steps done, steps in all). It may raise `Cancelled` to stop the work."""


class Cancelled(Exception):
    """The user no longer wants the result."""


def unwatched(done: int, total: int) -> None:
    """The progress of work that nobody watches."""


def breathing(items: Iterable[T]) -> Iterator[T]:
    """For a long loop of short steps, which would otherwise win the GIL again and again and starve the window."""
    due = time.perf_counter() + BREATH_EVERY
    for item in items:
        if time.perf_counter() > due:
            time.sleep(BREATH)
            due = time.perf_counter() + BREATH_EVERY
        yield item
