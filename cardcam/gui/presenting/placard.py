"""The kiosk's panel beside the picture: the picture, name and description of the object that was shown last."""

from PySide6.QtCore import QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from cardcam.gallery.model import GalleryClass
from cardcam.gallery.own_media import decoded_picture
from cardcam.gallery.portrait import portrait
from cardcam.gui import theme
from cardcam.gui.gallery.thumbnails import thumbnail
from cardcam.gui.tasks import Task, run_task
from cardcam.imaging.arrays import Picture

LARGEST = QSize(900, 900)
SMALLEST_TEXT = 11  # pixels
_WRAPPED = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap


def paint_fitted(painter: QPainter, area: QRect, text: str, pixels: float, flags: int = _WRAPPED) -> QRect:
    """In the largest size up to `pixels` that fits. Returns where it went."""
    font = painter.font()
    for size in range(max(round(pixels), SMALLEST_TEXT), SMALLEST_TEXT - 1, -1):
        font.setPixelSize(size)
        painter.setFont(font)
        if area.contains(taken := painter.boundingRect(area, flags, text)):
            break
    painter.drawText(area, flags, text)
    return taken & area


class Placard(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("About the object")
        self.shown: GalleryClass | None = None
        self.image: QImage | None = None
        self._drawing: Task | None = None

    def show_class(self, enrolled: GalleryClass | None) -> None:
        if enrolled != self.shown:
            self.shown, self.image = enrolled, None
            if self._drawing:
                self._drawing.cancel()
            if enrolled:
                self._drawing = run_task(self, lambda _: thumbnail(_picture_of(enrolled), LARGEST, 1), self._take)
            self.setAccessibleDescription(
                f"{enrolled.title}. {enrolled.details.get('description')}" if enrolled else ""
            )
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.DARK.panel))
            if self.shown is None:
                return
            gap, text = self.height() // 30, self.shown.details.get("description")
            room = self.rect().adjusted(gap, gap, -gap, -gap)
            frame = QRect(room.topLeft(), QSize(room.width(), round(room.height() * (0.45 if text else 0.75))))
            if self.image:
                area = QRectF(frame)
                area.setSize(QSizeF(self.image.size()).scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatio))
                area.moveCenter(QRectF(frame).center())
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(area, self.image)
            painter.setPen(QColor(theme.DARK.text))
            font = self.font()
            font.setBold(True)
            painter.setFont(font)
            heading = QRect(room.left(), frame.bottom() + gap, room.width(), room.height() // 6)
            room.setTop(paint_fitted(painter, heading, self.shown.title, self.height() / 16).bottom() + gap // 2)
            painter.setFont(self.font())
            paint_fitted(painter, room, text, self.height() / 28)

    def _take(self, image: QImage) -> None:
        self.image = image
        self.update()


def _picture_of(enrolled: GalleryClass) -> Picture:
    own = enrolled.details.picture
    return decoded_picture(own) if own else portrait(enrolled.snapshots[0])
