"""Try an installed cardcam from outside the checkout: its ready galleries, its window and its reports."""

import json
import subprocess
import time
from pathlib import Path

import cardcam
from cardcam.gui import app, choices
from cardcam.gui.main_window import MainWindow
from cardcam.gui.session import Session

PATIENCE = 120  # seconds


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


def check_window() -> None:
    qt = app.application()
    session = Session()
    window = MainWindow(session)
    choices.start(session, None, None)
    window.show()
    deadline = time.monotonic() + PATIENCE
    while not (session.result and any(seen.label for seen in session.result.objects)):
        assert time.monotonic() < deadline, "the window recognized nothing in the demo"
        qt.processEvents()
        time.sleep(0.01)
    window.close()


if __name__ == "__main__":
    assert "site-packages" in cardcam.__file__, f"{cardcam.__file__} is not an installed copy"
    check_command_line()
    check_window()
