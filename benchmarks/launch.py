"""Runs `cardcam gui --source demo`, and ends the process as soon as a named card is on the screen."""

import os

from benchmarks.stage import Painted, PaintWatch
from cardcam.cli import main
from cardcam.gui.main_window import MainWindow


def _show_and_watch(window: MainWindow) -> None:
    PaintWatch(window, _leave_if_named)
    window.setVisible(True)


def _leave_if_named(painted: Painted) -> None:
    if any(painted.labels):
        print("named", flush=True)
        os._exit(0)


if __name__ == "__main__":
    setattr(MainWindow, "show", _show_and_watch)  # noqa: B010 (type checkers refuse the plain assignment)
    main(["gui", "--source", "demo"])
