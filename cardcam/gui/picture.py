"""A picture fitted to its widget, with overlays."""

from collections.abc import Sequence

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QTransform
from PySide6.QtWidgets import QSizePolicy, QWidget

from cardcam.gui import theme
from cardcam.gui.overlays import Overlay, paint_overlays
from cardcam.imaging.alpha import tidied
from cardcam.imaging.arrays import Picture, Pixels
from cardcam.reporting.labels import Labeller

SMALLEST_TEXT = 13  # pixels
_NOTICE_SHARE = 0.035  # of the widget's height


def to_qimage(picture: Picture, size: QSize | None = None) -> QImage:
    """A copy in the format that Qt paints fastest, scaled to `size`. Gray pictures work too; so does any thread."""
    width, height = (max(1, size.width()), max(1, size.height())) if size else picture.shape[1::-1]
    if picture.shape[1] > 2 * width:
        # Averaging all of a 48-megapixel photo would block the window; four samples a pixel look as good.
        picture = cv2.resize(picture, (2 * width, 2 * height))
    image = QImage(width, height, QImage.Format.Format_RGB32)
    pixels = np.frombuffer(image.bits(), np.uint8).reshape(height, width, 4)
    conversion = cv2.COLOR_BGR2BGRA if picture.ndim == 3 else cv2.COLOR_GRAY2BGRA
    cv2.cvtColor(cv2.resize(picture, (width, height)), conversion, pixels)
    return image


def from_qimage(image: QImage) -> Pixels:
    """With an alpha channel, if any of it is transparent."""
    straight = image.convertToFormat(QImage.Format.Format_RGBA8888)
    pixels = np.frombuffer(straight.constBits(), np.uint8).reshape(straight.height(), straight.width(), 4)
    return tidied(cv2.cvtColor(pixels, cv2.COLOR_RGBA2BGRA))


class PictureView(QWidget):
    """Signals and overlays use the picture's own pixels, however it is scaled or mirrored."""

    clicked = Signal(float, float)

    def __init__(self, name: str, *, text_share: float = 0.033, parent: QWidget | None = None) -> None:
        """`name` is for screen readers. Labels are `text_share` of the picture's height."""
        super().__init__(parent)
        self.setAccessibleName(name)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.picture: Picture | None = None
        self.overlays: Sequence[Overlay] = ()
        self.mirrored = False
        self.placeholder = ""
        """Shown while there is no picture."""
        self._text_share = text_share
        self._labeller = Labeller()
        self._scaled: QImage | None = None

    def show_picture(self, picture: Picture | None, overlays: Sequence[Overlay] = ()) -> None:
        if picture is not self.picture:
            self.picture, self._scaled = picture, None
        self.overlays = overlays
        self.update()

    def set_mirrored(self, mirrored: bool) -> None:
        if mirrored != self.mirrored:
            self.mirrored, self._scaled = mirrored, None
            self.update()

    def picture_rect(self) -> QRectF:
        """Where the picture is drawn in the widget."""
        if self.picture is None:
            return QRectF(self.rect())
        size = QSize(*self.picture.shape[1::-1]).scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio)
        return QRectF(QPointF((self.width() - size.width()) // 2, (self.height() - size.height()) // 2), size)

    def to_screen(self) -> QTransform:
        """From the picture's pixels to the widget's."""
        area = self.picture_rect()
        scale = 1 if self.picture is None else area.width() / self.picture.shape[1]
        left, across = (area.right(), -scale) if self.mirrored else (area.left(), scale)
        return QTransform(across, 0, 0, scale, left + across / 2, area.top() + scale / 2)

    def to_picture(self, position: QPointF) -> QPointF:
        return self.to_screen().inverted()[0].map(position)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = self.to_picture(event.position())
        self.clicked.emit(point.x(), point.y())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.STAGE))
            area = self.picture_rect()
            if self.picture is None:
                font = self.font()
                font.setPixelSize(round(max(SMALLEST_TEXT, _NOTICE_SHARE * self.height())))
                painter.setFont(font)
                painter.setPen(QColor(theme.DARK.muted))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(area.adjusted(16, 0, -16, 0), flags, self.placeholder)
                return
            painter.drawImage(area.topLeft(), self._image(self.picture, area))
            self.paint_over(painter)
            text_height = max(SMALLEST_TEXT, self._text_share * area.height())
            paint_overlays(painter, self.overlays, self.to_screen(), self.size(), text_height, self._labeller)

    def paint_over(self, painter: QPainter) -> None:
        """For subclasses: draw between the picture and its overlays."""

    def _image(self, picture: Picture, area: QRectF) -> QImage:
        size = (area.size() * self.devicePixelRatioF()).toSize()
        if self._scaled is None or self._scaled.size() != size:
            image = to_qimage(picture, size)
            self._scaled = image.transformed(QTransform.fromScale(-1, 1)) if self.mirrored else image
            self._scaled.setDevicePixelRatio(self.devicePixelRatioF())
        return self._scaled
