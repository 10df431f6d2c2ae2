"""Small pictures of snapshots, made off the GUI thread and only when one is about to be painted."""

import math
from collections import OrderedDict, deque
from collections.abc import Callable

import cv2
import numpy as np
from PySide6.QtCore import QObject, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QBrush, QImage, QPainter, QTransform

from cardcam.gallery.model import Snapshot
from cardcam.gui.picture import to_qimage
from cardcam.gui.tasks import run_task
from cardcam.vision.arrays import Picture

LARGEST = QSize(256, 256)  # pixels: twice the largest shown, for high-DPI screens
KEPT = 300  # more than fit on a screen
CARD_FILL = 0.95  # of the quadrilateral around it


def portrait(snapshot: Snapshot) -> Picture:
    """A card squared up, without its margin and the way up that it was held; anything else as it was taken."""
    crop, hull = snapshot.load(), cv2.convexHull(snapshot.outline)
    corners = cv2.approxPolyN(hull, 4).reshape(-1, 2) if len(hull) >= 4 else None
    if corners is None or cv2.contourArea(snapshot.outline) < CARD_FILL * cv2.contourArea(corners):
        return crop
    corners = corners if cv2.contourArea(corners, oriented=True) > 0 else corners[::-1]
    across, down = (np.roll(corners, -1, axis=0) - corners).T
    top_side = int(np.abs(np.arctan2(down, across)).argmin())
    corners = np.roll(corners, -top_side, axis=0).astype(np.float32)
    width, height = (max(1, round(math.dist(corners[side], corners[side + 1]))) for side in (0, 1))
    upright = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    return cv2.warpPerspective(crop, cv2.getPerspectiveTransform(corners, upright), (width, height))


def thumbnail(picture: Picture) -> QImage:
    return to_qimage(picture, QSize(*picture.shape[1::-1]).scaled(LARGEST, Qt.AspectRatioMode.KeepAspectRatio))


def paint_fitted(painter: QPainter, image: QImage, area: QRectF) -> None:
    """Centered in `area`, with rounded corners."""
    ratio = painter.device().devicePixelRatioF()
    keep, smooth = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
    scaled = image.scaled((area.size() * ratio).toSize(), keep, smooth)
    target = QRectF(0, 0, scaled.width() / ratio, scaled.height() / ratio)
    target.moveTopLeft((area.center() - target.center()).toPoint())
    brush = QBrush(scaled)
    brush.setTransform(QTransform(1 / ratio, 0, 0, 1 / ratio, target.left(), target.top()))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(brush)
    painter.drawRoundedRect(target, 4, 4)


class Thumbnails(QObject):
    arrived = Signal()

    def __init__(self, parent: QObject, draw: Callable[[Snapshot], Picture] = portrait) -> None:
        super().__init__(parent)
        self._draw = draw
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
            draw = self._draw
            run_task(
                self,
                lambda _: thumbnail(draw(snapshot)),
                lambda image: self._take(snapshot, image),
                lambda _: self._take(snapshot, QImage()),
            )

    def _take(self, snapshot: Snapshot, image: QImage) -> None:
        self._kept[snapshot], self._drawing = image, None
        if len(self._kept) > KEPT:
            self._kept.popitem(last=False)
        self._draw_next()
        self.arrived.emit()
