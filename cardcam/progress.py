"""How long work reports to whoever waits for it."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Called with (steps done, steps in all). It may raise `Cancelled` to stop the work."""


class Cancelled(Exception):
    """The user no longer wants the result."""


def unwatched(done: int, total: int) -> None:
    """The progress of work that nobody watches."""
