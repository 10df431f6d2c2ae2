"""Choosing a frequency by a click. Hovering would change it on the pointer's way to a slider."""

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent

from cardcam.gui.explain.exhibit import Exhibit


class Picker(Exhibit):
    picked = Signal(int, int)

    frequency = (1, 0)
    _before = frequency

    def frequency_at(self, position: QPointF) -> tuple[int, int] | None:
        raise NotImplementedError

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._before = self.frequency
        if event.button() == Qt.MouseButton.LeftButton and (frequency := self.frequency_at(event.position())):
            self.picked.emit(*frequency)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """It enlarges the figure, so its first click was no choice."""
        self.picked.emit(*self._before)
        event.ignore()
