import configparser
import plistlib
import shlex
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from PIL import Image

from cardcam import launched
from cardcam.cli import main
from cardcam.errors import CardcamError
from cardcam.gui import app, launcher

ENTRIES = {"linux": "cardcam.desktop", "darwin": "cardcam.app", "win32": "cardcam.lnk"}


@pytest.fixture(autouse=True)
def menu(tmp_path, monkeypatch):
    """Keep away from the user's own launcher."""
    folder = tmp_path / "applications"
    monkeypatch.setattr(launcher.platformdirs, "user_applications_path", lambda: folder)
    return folder


def test_the_command_adds_one_entry_and_removes_it(menu, capsys):
    entry = ENTRIES[sys.platform]
    for arguments, status, left in (([], 0, [entry]), ([], 0, [entry]), (["--remove"], 0, []), (["--remove"], 2, [])):
        with pytest.raises(SystemExit) as ending:
            main(["launcher", *arguments])
        assert (ending.value.code, [path.name for path in menu.iterdir()]) == (status, left)
    assert str(menu / entry) in capsys.readouterr().out


def test_a_desktop_entry_starts_from_a_folder_with_any_name(monkeypatch):
    monkeypatch.setattr(sys, "executable", '/home/Zoë/my "100%" cards/.venv/bin/python')
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(launcher.add("linux"), "utf-8")
    command = entry["Desktop Entry"]["Exec"].replace("\\\\", "\\").replace("%%", "%")
    assert shlex.split(command) == [sys.executable, "-P", "-m", "cardcam.launched"]


@pytest.mark.skipif(not find_spec("desktop_app"), reason="it has no wheel for this platform")
def test_a_mac_app_says_why_it_uses_the_camera_and_has_an_icon():
    contents = launcher.add("darwin") / "Contents"
    info = plistlib.loads((contents / "Info.plist").read_bytes())
    assert info["NSCameraUsageDescription"]
    assert info["LSArchitecturePriority"][0] == "arm64"
    script = (contents / "MacOS" / info["CFBundleExecutable"]).read_text("utf-8")
    assert shlex.split(script.splitlines()[-1]) == ["exec", sys.executable, "-P", "-m", "cardcam.launched"]
    with Image.open(contents / "Resources" / info["CFBundleIconFile"]) as icon:
        assert icon.getpixel((528, 515)) == (0xD5, 0x5E, 0x00, 0xFF)  # the diamond


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows writes its shortcuts")
def test_a_start_menu_entry_opens_no_console():
    content = launcher.add().read_bytes()
    assert Path(sys.executable).with_name("pythonw.exe").is_file()
    assert b"pythonw.exe" in content
    assert "-P -m cardcam.launched".encode("utf-16-le") in content


@pytest.mark.parametrize(
    ("ending", "shown"),
    [(CardcamError("It needs libEGL."), "It needs libEGL."), (ImportError("no DLL"), "ImportError: no DLL"), (0, None)],
)
def test_what_keeps_the_window_from_opening_is_shown_without_a_terminal(monkeypatch, ending, shown):
    def run(*_, **__):
        if ending:
            raise ending
        return 0

    opened = []
    monkeypatch.setattr(app, "run", run)
    monkeypatch.setattr(sys, "stderr", None)  # as from the Start menu
    monkeypatch.setattr(launched.webbrowser, "open", opened.append)
    assert bool(launched.main()) == bool(shown)
    assert opened == [launched.log_file().as_uri()] * bool(shown)
    assert (shown or "") in launched.log_file().read_text("utf-8")
