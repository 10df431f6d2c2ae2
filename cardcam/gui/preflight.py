"""Find out why a window cannot open before Qt does, since Qt aborts and always blames the same library."""

import ctypes
import os
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType

from cardcam.errors import CardcamError

NO_DISPLAY = "There is no display to open the window on; start cardcam from a desktop, or use `cardcam recognize`."


def load_qt() -> ModuleType:
    try:
        return import_module("PySide6.QtWidgets")
    except ImportError as error:
        raise _missing_library(error) from error


def check() -> None:
    """Raise CardcamError if a system library or the display is missing."""
    qt = load_qt()
    if sys.platform != "linux":
        return
    wayland = os.environ.get("WAYLAND_DISPLAY")
    if (os.environ.get("QT_QPA_PLATFORM") or ("wayland" if wayland else "xcb")) != "xcb":
        return
    if not os.environ.get("DISPLAY"):
        raise CardcamError(NO_DISPLAY)
    plugin = Path(str(qt.__file__)).parent / "Qt" / "plugins" / "platforms" / "libqxcb.so"
    try:
        if plugin.exists():  # a distribution's own Qt keeps it elsewhere, and brings what it needs
            ctypes.CDLL(str(plugin))
    except OSError as error:
        raise _missing_library(error) from error


def _missing_library(error: Exception) -> CardcamError:
    library = str(error).partition(": ")[0]
    return CardcamError(
        f"The window needs the system library {library}; install it with your package manager "
        "(docs/troubleshooting.md lists the packages)."
    )
