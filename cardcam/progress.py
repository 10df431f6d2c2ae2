"""How long work reports to whoever waits for it."""

import math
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


class _Manners(threading.local):
    next_breath = math.inf  # only background threads ever wait


_manners = _Manners()
_ask_window: Callable[[Callable[[], None]], None] | None = None


def set_window(ask: Callable[[Callable[[], None]], None] | None) -> None:
    """`ask` has the GUI thread make a call as soon as it is free. None while there is no window."""
    global _ask_window
    _ask_window = ask


def work_in_background() -> None:
    """From now on, this thread gives way to the window."""
    _manners.next_breath = 0.0
    give_way()


def give_way() -> None:
    """Call it every few milliseconds of long work. The window needs the GIL hundreds of times for one repaint."""
    if _ask_window and time.perf_counter() > _manners.next_breath:
        wait_for_window()
        _manners.next_breath = time.perf_counter() + BREATH_EVERY


def wait_for_window() -> None:
    """Until the GUI thread is free, but not for long."""
    if ask := _ask_window:
        free = threading.Event()
        ask(free.set)
        free.wait(LONGEST_WAIT)


def breathing(items: Iterable[T]) -> Iterator[T]:
    """For a long loop, which would otherwise win the GIL again and again and starve the window."""
    for item in items:
        give_way()
        yield item
