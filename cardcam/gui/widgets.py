"""Small parts that every page uses. Qt reads text as HTML or as a mnemonic unless told not to; these tell it."""

import html
from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QFont, QFontMetrics, QKeyEvent, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QStackedWidget,
    QTabBar,
    QVBoxLayout,
    QWidget,
)

from cardcam.gui import theme

GAP = 8  # pixels between neighbors
PADDING = 12  # pixels inside a panel, and around a page
SMALLEST_FITTED = 10  # pixels of text
_WRAPPED = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap

INDENT = "  "
"""Goes before the text of a button with a menu, where Qt ignores the padding."""

STRETCH = None
"""In a `row` or `column`: the space that is left over."""


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """A label whose text stays text. The roles are "title", "answer", "heading", "muted" and "warning"."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    return made


class ElidedLabel(QLabel):
    """One line of plain text that ends in an ellipsis where a label would widen its window."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)

    def minimumSizeHint(self) -> QSize:
        return QSize(1, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        shown = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), shown)


class FittedLabel(ElidedLabel):
    """Plain text in the height of one line. It shrinks, and then wraps, so that a name stays whole."""

    def fitted_font(self) -> QFont:
        font = self.font()
        for pixels in range(self.fontInfo().pixelSize(), SMALLEST_FITTED - 1, -1):
            font.setPixelSize(pixels)
            if self.rect().contains(QFontMetrics(font).boundingRect(self.rect(), _WRAPPED, self.text())):
                break
        return font

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setFont(self.fitted_font())
            if self.property("role") == "answer":
                painter.setPen(theme.ink(self.text()))
            too_wide = painter.boundingRect(self.rect(), _WRAPPED, self.text()).width() > self.width()
            painter.drawText(self.rect(), _WRAPPED | Qt.TextFlag.TextWrapAnywhere * too_wide, self.text())


def set_role(widget: QWidget, role: str) -> None:
    """Change the look of a widget that is already shown."""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def menu_text(text: str) -> str:
    """A user's text for a menu or button, which would swallow "&"."""
    return text.replace("&", "&&")


def tooltip_text(text: str) -> str:
    """A user's text for a tooltip, which would render tags."""
    return f"<qt>{html.escape(text)}</qt>"


class _Button(QPushButton):
    def event(self, event: QEvent) -> bool:
        # Whoever tabs to a button expects Space to press it, though Space is also a shortcut.
        is_space = isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Space
        if is_space and event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        return super().event(event)


def button(text: str, clicked: Callable[[], object] | None = None, role: str = "", *, icon: str = "") -> QPushButton:
    """The roles are "primary", "flat" and "menu". A flat button with an icon shows its text as a tooltip."""
    made = _Button(text, autoDefault=False)
    made.setProperty("role", role)
    made.setAccessibleName(text)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click leaves the keyboard with the picture
    if icon:
        made.setIcon(theme.icon(icon))
    if icon and role == "flat":
        made.setText("")
        made.setToolTip(text)
        made.setIconSize(QSize(18, 18))
    if clicked:
        made.clicked.connect(lambda: clicked())
    return made


def action_button(source: QAction, role: str = "", *, text: str = "", icon: str = "") -> QPushButton:
    """A button that triggers an action, follows its state and names its shortcut."""
    made = button(text or source.text(), source.trigger, role, icon=icon)
    keys = source.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    made.setToolTip(f"{source.iconText()} ({keys})" if keys else source.iconText())
    made.setEnabled(source.isEnabled())
    made.setCheckable(source.isCheckable())
    made.setChecked(source.isChecked())
    source.enabledChanged.connect(made.setEnabled)
    source.toggled.connect(made.setChecked)
    return made


def check_box(text: str, checked: bool) -> QCheckBox:
    made = QCheckBox(text)
    made.setChecked(checked)
    return made


def action(
    owner: QObject,
    text: str,
    triggered: Callable[..., object],
    shortcut: str | QKeySequence.StandardKey = "",
    *,
    checked: bool | None = None,
) -> QAction:
    """Given `checked`, it is a switch, and `triggered` is passed the new state."""
    made = QAction(text, owner, checkable=checked is not None, checked=bool(checked))
    made.setShortcut(QKeySequence(shortcut))
    made.triggered.connect(lambda: triggered() if checked is None else triggered(made.isChecked()))
    return made


def row(*parts: QWidget | QLayout | None, margin: int = 0, gap: int = GAP) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, margin, gap)


def column(*parts: QWidget | QLayout | None, margin: int = 0, gap: int = GAP) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, margin, gap)


def _filled(layout: QBoxLayout, parts: tuple[QWidget | QLayout | None, ...], margin: int, gap: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(gap)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QWidget):
            layout.addWidget(part)
        else:
            layout.addLayout(part)
    return layout


def scrolled(layout: QLayout) -> QScrollArea:
    """Scrolls up and down when there is not room for all of it."""
    content, area = QWidget(), QScrollArea(widgetResizable=True)
    content.setLayout(layout)
    area.setProperty("role", "plain")
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(content)
    return area


def tabbed(name: str, panels: dict[str, QWidget]) -> tuple[QTabBar, QWidget]:
    """A tab for each panel, and the widget that holds the tabs and the panels."""
    tabs, stack, both = QTabBar(drawBase=False), QStackedWidget(), QWidget()
    tabs.setAccessibleName(name)
    tabs.setProperty("role", "panel")
    tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    for title, panel in panels.items():
        tabs.addTab(title)
        stack.addWidget(panel)
    tabs.currentChanged.connect(stack.setCurrentIndex)
    both.setLayout(column(tabs, stack, gap=0))
    return tabs, both


class Panel(QFrame):
    """A rounded card on the window's background."""

    def __init__(self, layout: QLayout | None = None, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setProperty("role", "panel")
        if layout is not None:
            self.setLayout(layout)


class Throttle(QTimer):
    """Makes a call at most once in `interval` milliseconds, and never loses the last request."""

    def __init__(self, parent: QObject, call: Callable[[], object], interval: int) -> None:
        super().__init__(parent, singleShot=True, interval=interval)
        self.timeout.connect(call)

    def request(self) -> None:
        if not self.isActive():
            self.start()
