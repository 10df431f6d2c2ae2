"""Split the GUI thread's own long jobs, so that input and the picture get a turn in between."""

from collections.abc import Callable

import shiboken6
from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

TURN = 2  # milliseconds

_unpainted: list[QWidget] = []


def in_steps(owner: QObject, *steps: Callable[[], object]) -> None:
    """Make these calls in order, each after a turn, unless `owner` is gone by then."""

    def take_first() -> None:
        steps[0]()
        in_steps(owner, *steps[1:])

    if steps:
        QTimer.singleShot(TURN, owner, take_first)


def update_in_turn(widget: QWidget) -> None:
    """Like `widget.update()`, for drawings that change together: Qt would paint them all in one go."""
    if not _unpainted:
        QTimer.singleShot(0, _update_next)
    if widget not in _unpainted:
        _unpainted.append(widget)


def _update_next() -> None:
    if shiboken6.isValid(widget := _unpainted.pop(0)):
        widget.update()
    if _unpainted:
        QTimer.singleShot(TURN, _update_next)
