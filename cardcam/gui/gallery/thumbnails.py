"""Small pictures of snapshots, made off the GUI thread and only when one is about to be painted."""

from collections import OrderedDict, deque
from collections.abc import Callable

import cv2
from PySide6.QtCore import QObject, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QBrush, QGuiApplication, QImage, QPainter

from cardcam.gallery.model import Snapshot
from cardcam.gui.picture import to_qimage
from cardcam.gui.tasks import run_task
from cardcam.imaging.arrays import Picture

CORNER = 0.06  # radius, of the shorter side: about that of a playing card
KEPT = 300  # more than fit on a screen


def thumbnail(picture: Picture, room: QSize, pixel_ratio: float) -> QImage:
    """Fitted into `room`, with rounded corners, so that painting it is a plain copy."""
    size = QSize(*picture.shape[1::-1]).scaled(room * pixel_ratio, Qt.AspectRatioMode.KeepAspectRatio)
    scaled = to_qimage(cv2.resize(picture, (size.width() or 1, size.height() or 1), interpolation=cv2.INTER_AREA))
    image = QImage(scaled.size(), QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QBrush(scaled))
        corner = CORNER * min(size.width(), size.height())
        painter.drawRoundedRect(QRectF(image.rect()), corner, corner)
    image.setDevicePixelRatio(pixel_ratio)
    return image


def paint_centered(painter: QPainter, image: QImage, area: QRectF) -> None:
    size = image.deviceIndependentSize()
    painter.drawImage((area.center() - QPointF(size.width(), size.height()) / 2).toPoint(), image)


class Thumbnails(QObject):
    arrived = Signal()

    def __init__(self, parent: QObject, room: QSize, draw: Callable[[Snapshot], Picture], keep: int = KEPT) -> None:
        super().__init__(parent)
        self._pixel_ratio = max(screen.devicePixelRatio() for screen in QGuiApplication.screens())
        self._room, self._draw, self._keep = room, draw, keep
        self._kept: OrderedDict[Snapshot, QImage] = OrderedDict()
        self._wanted: deque[Snapshot] = deque()
        self._drawing: Snapshot | None = None

    def get(self, snapshot: Snapshot) -> QImage | None:
        """None until `arrived`. A snapshot that cannot be read gets a null image."""
        if snapshot in self._kept:
            self._kept.move_to_end(snapshot)
            return self._kept[snapshot]
        if snapshot != self._drawing and snapshot not in self._wanted:
            self._wanted.append(snapshot)
            self._draw_next()
        return None

    def drop_requests(self) -> None:
        """What was scrolled past need not be drawn; what is still wanted will be asked for again."""
        self._wanted.clear()

    def _draw_next(self) -> None:
        if self._drawing is None and self._wanted:
            self._drawing = snapshot = self._wanted.popleft()
            run_task(
                self,
                lambda _: thumbnail(self._draw(snapshot), self._room, self._pixel_ratio),
                lambda image: self._take(snapshot, image),
                lambda _: self._take(snapshot, QImage()),
            )

    def _take(self, snapshot: Snapshot, image: QImage) -> None:
        self._kept[snapshot], self._drawing = image, None
        if len(self._kept) > self._keep:
            self._kept.popitem(last=False)
        self._draw_next()
        self.arrived.emit()
