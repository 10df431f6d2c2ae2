"""What only a process of its own can show."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from tests.gallery.samples import card_photo, save

posix_only = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals and terminals")
ROOT = Path(__file__).parents[2]
PATIENCE = 120  # seconds


def start(*arguments, **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.Popen([sys.executable, *arguments], cwd=ROOT, **streams)


@pytest.fixture
def running():
    # A process in the background inherits an ignored Ctrl-C, and would pass that on.
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    with start("-m", "cardcam", "recognize", "demo:pictures", "demo:pictures", "--json") as process:
        signal.signal(signal.SIGINT, earlier)
        assert json.loads(process.stdout.readline())["frame"] == 0
        yield process
        process.kill()


@posix_only
def test_ctrl_c_ends_quietly_with_whole_lines(running):
    running.send_signal(signal.SIGINT)
    assert all(json.loads(line) for line in running.stdout)
    assert (running.wait(PATIENCE), running.stderr.read().strip()) == (130, b"")


def test_a_closed_pipe_ends_quietly(running):
    running.stdout.close()
    assert running.wait(PATIENCE) == 0
    # ONNX Runtime says this under wine, which has no graphics there.
    assert running.stderr.read().removeprefix(b"Failed to create DXGI factory.\n") == b""


def test_help_loads_no_heavy_library():
    _, imports = start("-X", "importtime", "-m", "cardcam", "--help").communicate(timeout=PATIENCE)
    assert b"typer" in imports
    assert not {b"numpy", b"cv2", b"PySide6", b"PIL"} & set(imports.split())


def test_redirected_output_holds_any_name(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")  # as Windows has it
    picture = save(tmp_path / "A♠.png", card_photo(0))
    out, complaint = start("-m", "cardcam", "enroll", tmp_path / "g.cardcam", picture, "K♥.png").communicate(
        timeout=PATIENCE
    )
    assert ("A♠" in out.decode(), "K♥" in complaint.decode()) == (True, True)


@posix_only
def test_progress_goes_to_a_terminal_and_never_into_the_results(tmp_path, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    picture = save(tmp_path / "红桃.png", card_photo(0))
    screen, terminal = os.openpty()
    out, _ = start("-m", "cardcam", "enroll", tmp_path / "g.cardcam", picture, stderr=terminal).communicate(
        timeout=PATIENCE
    )
    shown = os.read(screen, 4096)
    os.close(terminal)
    os.close(screen)
    assert b"Enrolling" in shown
    assert out == "Enrolled 1 snapshot of 红桃.\n".encode()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_a_small_file_that_unpacks_to_gigabytes_is_refused_under_a_memory_cap(tmp_path):
    bomb = tmp_path / "bomb.png"
    Image.new("1", (20_000, 20_000)).save(bomb)  # 1.2 GB as a color picture
    capped = "import resource as r; r.setrlimit(r.RLIMIT_AS, (2**30,) * 2); from cardcam.cli import main; main()"
    with start("-c", capped, "enroll", str(tmp_path / "new.cardcam"), str(bomb)) as process:
        _, complaint = process.communicate(timeout=PATIENCE)
    assert process.returncode == 2
    assert b"megapixels" in complaint
    assert b"Traceback" not in complaint


@pytest.mark.parametrize("command", ["--help", "cameras", "gallery list demo", "gallery export demo out"])
def test_a_command_that_recognizes_nothing_does_not_wait_for_the_recognizers_libraries(command, tmp_path):
    arguments = [tmp_path / word if word == "out" else word for word in command.split()]
    _, imports = start("-X", "importtime", "-m", "cardcam", *arguments).communicate(timeout=PATIENCE)
    assert b"cardcam.cli" in imports
    assert b"cardcam.matching" not in imports and b"cardcam.finding" not in imports
