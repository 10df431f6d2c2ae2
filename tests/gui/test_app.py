"""The program as a whole, in a process of its own."""

import ctypes
import os
import subprocess
import sys

import pytest

from cardcam.errors import CardcamError
from cardcam.gui import app, preflight

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")

QUIT_WHILE_OPENING_HANGS = """
import threading
from PySide6.QtWidgets import QApplication
from cardcam.gui import app, tasks
from cardcam.sources import capture

def hang(*_, **__):
    tasks.post(QApplication.instance(), QApplication.closeAllWindows)
    threading.Thread(target=threading.Event().wait, name="cardcam driver", daemon=False).start()
    threading.Event().wait()

capture.open_source = hang
raise SystemExit(app.run(None, "camera:0"))
"""


def test_quitting_does_not_wait_for_a_hanging_open():
    ended = subprocess.run([sys.executable, "-c", QUIT_WHILE_OPENING_HANGS], capture_output=True, text=True, timeout=90)
    assert ended.returncode == 0
    assert "Traceback" not in ended.stderr
    assert app.QUIT_SECONDS < 2


@linux_only
@pytest.mark.parametrize("settings", [{}, {"QT_QPA_PLATFORM": "none-such"}])
def test_without_a_display_one_sentence_says_so(settings):
    bare = {key: value for key, value in os.environ.items() if "DISPLAY" not in key and key != "QT_QPA_PLATFORM"}
    ended = subprocess.run([sys.executable, "-m", "cardcam"], env=bare | settings, capture_output=True, text=True)
    assert (ended.returncode, " ".join(ended.stderr.split())) == (2, preflight.NO_DISPLAY)


@linux_only
def test_a_missing_library_is_named(monkeypatch):
    def load(path):
        raise OSError("libxcb-icccm.so.4: cannot open shared object file: No such file or directory")

    monkeypatch.setattr(ctypes, "CDLL", load)
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setenv("DISPLAY", "unused")
    with pytest.raises(CardcamError, match=r"system library libxcb-icccm\.so\.4; install"):
        preflight.check()
