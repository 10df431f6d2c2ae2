"""A whole run opens no connection, and writes only where it was told to and into cardcam's own folders."""

import os
import re
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

RUN = """
import faulthandler
import cardcam
from cardcam import processes
from cardcam.cli import main

def command(line):
    try:
        main(line.split())
    except SystemExit as end:
        assert not end.code, line

faulthandler.dump_traceback_later(120, exit=True)
cardcam.write_picture("QH.png", cardcam.demo_card("QH"))
processes.WORTH_A_PROCESS, processes.MOST_WORKERS = 0, 1
command("enroll g.cardcam QH.png")
command("evaluate g.cardcam QH.png --out report")
assert cardcam.Recognizer("g.cardcam").recognize(cardcam.read_picture("QH.png")).objects[0].label == "QH"

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from cardcam.gui import app, choices

def start(session, *arguments, start=choices.start):
    start(session, *arguments)
    QTimer(session, interval=20, timeout=lambda: session.result and QApplication.closeAllWindows()).start()

choices.start = start
command("gui g.cardcam --source QH.png")
"""


@pytest.mark.skipif(not shutil.which("strace"), reason="watches the system calls with strace")
def test_the_command_line_the_workers_the_api_and_the_window_keep_to_themselves(tmp_path):
    home, work, log = tmp_path / "home", tmp_path / "work", tmp_path / "calls.log"
    home.mkdir()
    work.mkdir()
    with socket.create_server(("127.0.0.1", 0)) as proxy:  # so that a failing run reaches nobody either
        address = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        environment = dict.fromkeys(("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"), address) | {
            "HOME": str(home),
            "TMPDIR": str(home),
            "PATH": os.environ["PATH"],
            "PYTHONPATH": str(Path(__file__).parents[1]),
            "QT_QPA_PLATFORM": "offscreen",
        }
        watch = ["strace", "--follow-forks", "--seccomp-bpf", "--trace=socket", f"--output={log}"]
        subprocess.run([*watch, sys.executable, "-c", RUN], cwd=work, env=environment, check=True)
    calls = log.read_text()
    assert "exited with 0" in calls
    assert not re.findall(r"socket\(AF_INET.*", calls)
    written = {Path(*path.relative_to(home).parts[:3]) for path in home.rglob("*") if path.is_file()}
    own = (Path(".cache/cardcam"), Path(".local/share/cardcam"), Path(".cache/fontconfig"))  # the last is the system's
    assert written
    assert [path for path in written if not any(map(path.is_relative_to, own))] == []
