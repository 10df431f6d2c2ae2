"""In full screen, a page gets the room of the window's menus, header and status line too."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QFrame, QMainWindow, QToolTip, QWidget

HINT = "Esc leaves full screen"
_CHANGES = (QEvent.Type.Show, QEvent.Type.Hide, QEvent.Type.WindowStateChange)


class BareWindow(QObject):
    def __init__(self, page: QWidget) -> None:
        super().__init__(page)
        self._page = page
        self._heights: dict[QWidget, int] = {}
        page.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in _CHANGES and isinstance(window := self._page.window(), QMainWindow):
            if watched is self._page and self._page.isVisible():
                window.installEventFilter(self)
            if self._page.isVisible() and window.isFullScreen():
                self._fold(window)
            else:
                self._unfold()
        return False

    def _fold(self, window: QMainWindow) -> None:
        """They are flattened, not hidden: a hidden menu bar would take its shortcuts with it."""
        if not self._heights:
            headers = [each for each in window.findChildren(QFrame) if each.property("role") == "header"]
            self._heights = {bar: bar.maximumHeight() for bar in (window.menuBar(), *headers, window.statusBar())}
            for bar in self._heights:
                bar.setMaximumHeight(0)
            QToolTip.showText(window.screen().geometry().center(), HINT)

    def _unfold(self) -> None:
        for bar, height in self._heights.items():
            bar.setMaximumHeight(height)
        self._heights = {}
