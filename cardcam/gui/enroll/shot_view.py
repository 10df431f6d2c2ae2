"""A small picture of what was just captured."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from cardcam.gui.gallery.thumbnails import paint_centered, thumbnail
from cardcam.imaging.arrays import Picture


class ShotView(QWidget):
    def __init__(self, width: int, height: int) -> None:
        super().__init__()
        self.setAccessibleName("Snapshot")
        self.setFixedSize(width, height)
        self._image: QImage | None = None

    def show_picture(self, picture: Picture | None) -> None:
        self._image = None if picture is None else thumbnail(picture, self.size(), self.devicePixelRatioF())
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._image:
            with QPainter(self) as painter:
                paint_centered(painter, self._image, QRectF(self.rect()))
