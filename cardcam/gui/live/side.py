"""The place beside the picture. It shows the answer, unless a guest, such as the naming of an object, has it."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from cardcam.gui.widgets import Panel, column

SMALLEST_WIDTH = 330  # pixels


class Guest(QWidget):
    finished = Signal()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.finished.emit()


class SidePanel(Panel):
    changed = Signal()
    """The guest came or went, or the panel itself did."""
    wanted = Signal()
    """A guest has come, so the page should be shown."""

    def __init__(self) -> None:
        super().__init__()
        self.setMinimumWidth(SMALLEST_WIDTH)
        self.guest: Guest | None = None
        self._resident: QWidget | None = None
        self.setLayout(parts := column())
        self._parts = parts

    def set_resident(self, resident: QWidget) -> None:
        self._resident = resident
        self._parts.addWidget(resident)

    def host(self, guest: Guest | None) -> None:
        if self.guest:
            self.guest.finished.disconnect(self._dismiss)
            self.guest.hide()
            self.guest.deleteLater()
        self.guest = guest
        if self._resident:
            self._resident.setVisible(guest is None)
        if guest:
            guest.finished.connect(self._dismiss)
            self._parts.addWidget(guest)
            guest.show()
            self.wanted.emit()
        self.changed.emit()

    def showEvent(self, event: QShowEvent) -> None:
        self.changed.emit()

    def hideEvent(self, event: QHideEvent) -> None:
        self.changed.emit()

    def _dismiss(self) -> None:
        self.host(None)
