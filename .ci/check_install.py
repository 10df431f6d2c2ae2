"""Try an installed cardcam from outside the checkout: its ready galleries, video, solid things, window and reports."""

import faulthandler
import json
import subprocess
from pathlib import Path

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

import cardcam
from cardcam.gui import app, choices
from cardcam.gui.session import Session
from cardcam.sources.connection import exit_at_once
from cardcam.sources.recording import Recorder

PATIENCE = 300  # seconds; only a failing check waits this long


def check_command_line() -> None:
    with subprocess.Popen(["cardcam", "recognize", "demo", "demo", "--json"], stdout=subprocess.PIPE) as demo:
        assert any(found["label"] for line in demo.stdout for found in json.loads(line)["objects"])
    assert demo.returncode == 0
    for command in (
        "gallery export demo:pictures cards",
        "enroll my.cardcam cards",
        "evaluate my.cardcam cards --out evaluation",
        "experiment cards --quick --out experiment",
    ):
        subprocess.run(["cardcam", *command.split()], check=True, timeout=PATIENCE)
    assert list(Path("evaluation").glob("*.html"))
    assert list(Path("experiment").rglob("*.html"))


def check_video() -> None:
    recorder = Recorder(Path("clip.mp4"))
    recorder.write(cardcam.read_picture(next(Path("cards").glob("*/1.png"))))
    recorder.close()
    subprocess.run(["cardcam", "recognize", "my.cardcam", "clip.mp4"], check=True, timeout=PATIENCE)


def check_things() -> None:
    """The files that solid things need are in the wheel. The model itself is in the hub's cache from the tests."""
    if subprocess.run(["cardcam", "download"], timeout=PATIENCE).returncode:
        print("Solid things are not checked, since their model cannot be downloaded.")
        return
    recorder = Recorder(Path("thing.mp4"))
    recorder.write(np.pad(cardcam.demo_card("Alba", 160), ((120, 120), (240, 240), (0, 0)), constant_values=90))
    recorder.close()
    subprocess.run(["cardcam", "enroll", "things.cardcam", "thing.mp4"], check=True, timeout=PATIENCE)
    assert cardcam.Recognizer("things.cardcam").things
    subprocess.run(["cardcam", "recognize", "things.cardcam", "thing.mp4"], check=True, timeout=PATIENCE)


def check_window() -> None:
    """Start as `cardcam` does, and close the window once it has named a card of the demo."""
    start, named = choices.start, []

    def start_and_watch(session: Session, *arguments: object) -> None:
        def look() -> None:
            if session.result and any(seen.label for seen in session.result.objects):
                named.append(True)
                QApplication.closeAllWindows()

        start(session, *arguments)
        QTimer(session, interval=50, timeout=look).start()

    choices.start = start_and_watch
    app.exit_at_once = lambda status: exit_at_once(status or int(not named))  # on a slow computer, `run` ends there
    faulthandler.dump_traceback_later(PATIENCE, exit=True)
    assert app.run() == 0
    assert named


if __name__ == "__main__":
    assert "site-packages" in cardcam.__file__, f"{cardcam.__file__} is not an installed copy"
    check_command_line()
    check_video()
    check_things()
    check_window()
