"""Put cardcam in the Start menu, in Applications, or in a Linux desktop's menu, for this user."""

import plistlib
import re
import shlex
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from types import ModuleType

import platformdirs
from PIL import Image
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from cardcam.errors import CardcamError, reason
from cardcam.folders import RESOURCES, data_folder

_NAME = "cardcam"
_ICON = RESOURCES / "icons" / "cardcam.svg"
_ICON_PIXELS = 1024
_ARGUMENTS = ("-P", "-m", "cardcam.launched")  # -P keeps files in the starting folder from posing as libraries
_BUNDLE_ID = "local.cardcam"
_CAMERA_USE = "cardcam names the objects that you show it. No picture leaves this computer."


def entry_path(system: str = sys.platform) -> Path:
    suffix = {"win32": ".lnk", "darwin": ".app"}.get(system, ".desktop")
    return platformdirs.user_applications_path() / f"{_NAME}{suffix}"


def add(system: str = sys.platform) -> Path:
    """The entry starts this very installation, and takes the place of an earlier one."""
    path = entry_path(system)
    with _explained(path):
        {"win32": _add_shortcut, "darwin": _add_bundle}.get(system, _add_desktop_entry)(path)
    return path


def remove(system: str = sys.platform) -> Path:
    path = entry_path(system)
    if not path.exists():
        raise CardcamError(f"There is no {path}; `cardcam launcher` adds it.")
    with _explained(path):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    return path


def _library(part: str) -> ModuleType:
    """Linux does without it: it has no wheel for arm64, and its entry fails in a folder with a space in its name."""
    return import_module(f"desktop_app.{part}")


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CardcamError(f"{path} cannot be changed ({reason(error)}); check its folder's permissions.") from error


def _add_shortcut(path: Path) -> None:
    windows, without_console = _library("windows"), Path(sys.executable).with_name("pythonw.exe")
    windows.create_shortcut(path, without_console, _ARGUMENTS, Path.home(), f"{_icon_as('.ico')},0", _NAME)
    if "WindowsApps" in sys.base_prefix:  # Python from the Microsoft Store writes to a private copy of that folder
        windows.unredirect_appdata(path)


def _add_bundle(path: Path) -> None:
    _library("macos").create_app_bundle(path, sys.executable, _NAME, _NAME, _BUNDLE_ID, _icon_as(".icns"))
    script = f'#!/bin/sh\ncd "$HOME"\nexec {shlex.join([sys.executable, *_ARGUMENTS])}\n'
    (path / "Contents" / "MacOS" / _NAME).write_text(script, "utf-8")  # the library's own passes no arguments
    keys = {
        "NSCameraUsageDescription": _CAMERA_USE,  # macOS ends an app that turns a camera on without having said why
        "LSArchitecturePriority": ["arm64", "x86_64"],  # and starts a script under Rosetta unless told this
    }
    info = path / "Contents" / "Info.plist"
    info.write_bytes(plistlib.dumps(plistlib.loads(info.read_bytes()) | keys))


def _add_desktop_entry(path: Path) -> None:
    quoted = re.sub(r'["`$\\]', r"\\\g<0>", sys.executable).replace("%", "%%")
    keys = {"Type": "Application", "Name": _NAME, "Exec": f'"{quoted}" {" ".join(_ARGUMENTS)}', "Icon": str(_ICON)}
    lines = [f"{key}={value}".replace("\\", "\\\\") for key, value in keys.items()]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(["[Desktop Entry]", *lines, "Categories=Education;", ""]), "utf-8", "surrogateescape")


def _icon_as(suffix: str) -> Path:
    drawn = QImage(_ICON_PIXELS, _ICON_PIXELS, QImage.Format.Format_RGBA8888)
    drawn.fill(0)
    with QPainter(drawn) as painter:
        QSvgRenderer(str(_ICON)).render(painter)
    path = data_folder() / f"{_NAME}{suffix}"
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.frombytes("RGBA", (_ICON_PIXELS, _ICON_PIXELS), bytes(drawn.constBits())).save(path)
    return path
