"""The selected unknown object, large enough to read its name from."""

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from cardcam.gallery.model import Snapshot
from cardcam.gallery.portrait import portrait
from cardcam.gui.gallery.thumbnails import Thumbnails, paint_centered
from cardcam.gui.tally.lines import Lines
from cardcam.gui.turns import in_steps

SIZE = QSize(300, 230)


class Closeup(QWidget):
    def __init__(self, lines: Lines) -> None:
        super().__init__()
        self.setAccessibleName("The unknown object")
        self.setFixedHeight(SIZE.height())
        self.hide()
        self._lines = lines
        self._images = Thumbnails(self, SIZE, portrait, keep=1)
        self._images.arrived.connect(self.update)
        lines.selectionModel().currentChanged.connect(self._follow)
        lines.model().modelReset.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        """It takes room from the list, which must keep that line in view."""
        in_steps(self, lambda: self._lines.scrollTo(self._lines.currentIndex()))

    def paintEvent(self, event: QPaintEvent) -> None:
        if isinstance(shown := self._lines.current, Snapshot) and (image := self._images.get(shown)):
            with QPainter(self) as painter:
                paint_centered(painter, image, QRectF(self.rect()))

    def _follow(self) -> None:
        self.setVisible(isinstance(self._lines.current, Snapshot))
        self.update()
