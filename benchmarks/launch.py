"""Runs `cardcam gui --source demo`, and ends the process as soon as a named card is on the screen.

On the way it prints "shown" once the window is up, and whatever the status line says.
"""

import os
from typing import TYPE_CHECKING

from cardcam.cli import main
from cardcam.gui import app

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from benchmarks.stage import Painted

_application = app.application


def _watched_application() -> "QApplication":
    """Nothing is imported ahead of its time, so the launch is the user's."""
    from PySide6.QtCore import QTimer

    made = _application()
    QTimer.singleShot(0, lambda: _watch(made))
    return made


def _watch(application: "QApplication") -> None:
    from benchmarks.stage import PaintWatch
    from cardcam.gui.main_window import MainWindow

    window = next(each for each in application.topLevelWidgets() if isinstance(each, MainWindow))
    PaintWatch(window, _leave_if_named)
    print("shown", flush=True)
    window.session.updated.connect(lambda: print(window.status.message.text(), flush=True))


def _leave_if_named(painted: "Painted") -> None:
    if any(painted.labels):
        print("named", flush=True)
        os._exit(0)


if __name__ == "__main__":
    app.application = _watched_application
    main(["gui", "--source", "demo"])
