"""How long work reports to whoever waits for it."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
BREATH_EVERY, LONGEST_WAIT = 0.002, 0.03  # seconds

Progress = Callable[[int, int], None]
"""Called with (steps done, steps in all). It may raise `Cancelled` to stop the work."""


class Cancelled(Exception):
    """The user no longer wants the result."""


def unwatched(done: int, total: int) -> None:
    """The progress of work that nobody watches."""


_ask_window: Callable[[Callable[[], None]], None] | None = None


def set_window(ask: Callable[[Callable[[], None]], None] | None) -> None:
    """`ask` has the main thread make a call as soon as it is free. None while there is no window."""
    global _ask_window
    _ask_window = ask


def give_way() -> None:
    """Let the window finish what it is doing. It needs the GIL hundreds of times for one repaint."""
    if (ask := _ask_window) and threading.current_thread() is not threading.main_thread():
        free = threading.Event()
        ask(free.set)
        free.wait(LONGEST_WAIT)


def breathing(items: Iterable[T]) -> Iterator[T]:
    """For a long loop of short steps, which would otherwise win the GIL again and again and starve the window."""
    due = 0.0
    for item in items:
        if time.perf_counter() > due:
            give_way()
            due = time.perf_counter() + BREATH_EVERY
        yield item
