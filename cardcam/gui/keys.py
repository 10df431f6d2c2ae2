"""The keys that differ between systems. Qt itself turns Ctrl into ⌘ on a Mac, and Meta into Control."""

import sys

from PySide6.QtGui import QKeySequence

DELETE = ("Del", "Backspace")
"""Both work everywhere. A MacBook has only the second, and calls it Delete."""


def _on_mac() -> bool:
    return sys.platform == "darwin"


def full_screen() -> str:
    """On a Mac, F11 shows the desktop."""
    return "Ctrl+Meta+F" if _on_mac() else "F11"


def delete() -> str:
    return DELETE[_on_mac()]


def rename() -> str:
    """What Qt's lists start editing on."""
    return "Return" if _on_mac() else "F2"


def shown(key: str) -> str:
    """As this system's menus write it."""
    return QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText)
