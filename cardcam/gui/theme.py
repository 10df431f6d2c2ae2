"""Colors, type and icons, in light and dark.

Meaning is carried by the Okabe-Ito colors, which color-blind viewers can tell apart, and never by color alone.
A widget picks a look from `resources/theme.qss` by its `role` property; see `widgets.py`.
"""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from cardcam.card_names import is_red
from cardcam.folders import RESOURCES
from cardcam.gui.time_slicing import in_steps

SERIES = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442")
"""For the lines and points of a plot, in this order."""

# Overlays lie on the picture, so they are the same in both themes.
NAMED = "#56B4E9"
UNKNOWN = "#E69F00"
RED_SUIT = "#B00012"  # on a label
STAGE = "#0b0d10"  # behind a picture


@dataclass(frozen=True)
class Colors:
    window: str
    panel: str
    control: str
    hover: str
    border: str
    text: str
    muted: str
    accent: str
    on_accent: str
    accent_wash: str
    warning: str
    bar: str
    """A plotted value that is not the point."""
    red_suit: str


LIGHT = Colors(
    window="#f1f3f6", panel="#ffffff", control="#ffffff", hover="#e6eaef", border="#d3d9e1", text="#1a202a",
    muted="#5c6675", accent="#0072B2", on_accent="#ffffff", accent_wash="#dcedf8", warning="#a84a00", bar="#c0c8d3",
    red_suit="#C8102E",
)  # fmt: skip
DARK = Colors(
    window="#14171c", panel="#1d2128", control="#272c35", hover="#323945", border="#353c48", text="#e9ecf1",
    muted="#9aa4b2", accent="#56B4E9", on_accent="#08131b", accent_wash="#1f3848", warning="#F0B23C", bar="#4b5565",
    red_suit="#FF7B7B",
)  # fmt: skip
CHOICES = ("system", "light", "dark")


class _Current(QObject):
    changed = Signal()
    colors = LIGHT
    sheet = ""


_current = _Current()
changed = _current.changed
"""Connect a widget's method to this if it keeps pens or brushes made from `colors()`."""


def colors() -> Colors:
    return _current.colors


def ink(name: str) -> QColor:
    """For a class's name: hearts and diamonds are red, as on the cards."""
    return QColor(colors().red_suit if is_red(name) else colors().text)


def icon(name: str) -> QIcon:
    """One of `resources/icons`. They are a gray that reads in both themes."""
    return QIcon(str(RESOURCES / "icons" / f"{name}.svg"))


def apply(choice: str = "system") -> None:
    """Switch to one of `CHOICES`."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    wanted = DARK if choice == "dark" or (choice == "system" and system_is_dark) else LIGHT
    if not _current.sheet:
        app.setStyle("Fusion")
    elif wanted == colors():
        return
    _current.colors = wanted
    app.setPalette(_palette(colors()))
    sheet = Template((RESOURCES / "theme.qss").read_text(encoding="utf-8"))
    _current.sheet = sheet.substitute(asdict(colors()), icons=(RESOURCES / "icons").as_posix())
    changed.emit()


class Themed(QObject):
    """Dresses a window that has no parent. Changing the application's own style sheet takes four times as long."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.preparations: list[Callable[[], object]] = []
        """Steps to take before a visible window is restyled."""
        changed.connect(self._dress)
        self._dress()

    def _dress(self) -> None:
        window = self.parent()
        assert isinstance(window, QWidget)
        if window.isVisible():  # restyling and repainting each take a while
            window.setUpdatesEnabled(False)
            steps = lambda: window.setStyleSheet(_current.sheet), lambda: _resume_painting(window)
            in_steps(self, *self.preparations, *steps)
        else:
            window.setStyleSheet(_current.sheet)


def _resume_painting(window: QWidget) -> None:
    window.setUpdatesEnabled(True)
    window.repaint()  # Qt takes a repaint that it dropped meanwhile for one still to come, and would ignore updates


def _palette(colors: Colors) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colors.control), QColor(colors.window))
    for color, roles in (
        (colors.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (colors.panel, (role.Base, role.ToolTipBase)),
        (colors.window, (role.AlternateBase,)),
        (colors.muted, (role.PlaceholderText,)),
        (colors.accent, (role.Highlight, role.Link, role.Accent)),
        (colors.on_accent, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(color))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colors.bar))
    return palette
