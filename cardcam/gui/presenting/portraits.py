"""The sharp snapshot beside each object that it matched, so that a room can check a blurred card."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QTransform
from PySide6.QtWidgets import QWidget

from cardcam.gallery.portrait import portrait
from cardcam.gui.gallery.thumbnails import CORNER, Thumbnails
from cardcam.gui.overlays import polygon
from cardcam.recognition.result import RecognizedObject

MOST = 3  # named objects; more leave no room
LARGEST = QSize(640, 640)
GAP = 0.1  # of the snapshot's height
SHRINKS = (0.9, 0.7, 0.5)  # of the object's length


class Portraits:
    def __init__(self, view: QWidget) -> None:
        self.shown: list[QRectF] = []
        self._images = Thumbnails(view, LARGEST, portrait, 4 * MOST)
        self._images.arrived.connect(view.update)
        self._sides: dict[int, int] = {}

    def paint(
        self, painter: QPainter, objects: Sequence[RecognizedObject], to_screen: QTransform, room: QRectF
    ) -> None:
        boxes = [to_screen.map(polygon(each.found.outline)).boundingRect() for each in objects]
        named = [(each, box) for each, box in zip(objects, boxes, strict=True) if each.label]
        sides, self._sides, self.shown = self._sides, {}, []
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        for each, box in named if len(named) <= MOST else ():
            image = self._images.get(each.verdict.snapshot) if each.verdict.snapshot else None
            side = sides.get(each.track, 1 if box.center().x() > room.center().x() else -1)
            if image and (place := place_beside(box, QSizeF(image.size()), boxes + self.shown, room, side)):
                area, self._sides[each.track] = place
                self.shown.append(area)
                painter.drawImage(area, image)
                # A frame tells it from a second card on the table.
                rim, corner = area.height() / 50, CORNER * min(area.width(), area.height())
                painter.setPen(QPen(QColor("white"), rim / 2, Qt.PenStyle.DotLine))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRoundedRect(area.adjusted(-rim, -rim, rim, rim), corner + rim, corner + rim)


def place_beside(
    card: QRectF, shape: QSizeF, taken: Sequence[QRectF], room: QRectF, usual: int
) -> tuple[QRectF, int] | None:
    """Nearly as large as the card, and clear of what is `taken`. The side, 1 or −1, is the `usual` if it can be."""
    for shrink in SHRINKS:
        length = shrink * min(max(card.height(), card.width()), room.height())
        size = shape.scaled(length, length, Qt.AspectRatioMode.KeepAspectRatio)
        for side in (usual, -usual):
            area = QRectF(card.topLeft(), size)
            area.moveCenter(card.center())
            area.translate(side * ((card.width() + size.width()) / 2 + GAP * size.height()), 0)
            area.moveTop(min(max(area.top(), room.top()), room.bottom() - area.height()))
            if room.contains(area) and not any(area.intersects(other) for other in taken):
                return area, side
    return None
