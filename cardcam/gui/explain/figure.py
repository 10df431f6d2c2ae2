"""A drawing with a title above it and a caption below, as in a textbook."""

from PySide6.QtCore import QPointF, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPainterPath, QPen, QTransform
from PySide6.QtWidgets import QWidget

from cardcam.gui import theme
from cardcam.gui.explain.exhibit import Exhibit
from cardcam.gui.overlays import polygon
from cardcam.gui.picture import to_qimage
from cardcam.gui.time_slicing import update_in_turn
from cardcam.imaging.arrays import Picture, Points

CENTER = Qt.AlignmentFlag.AlignCenter
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
HIDDEN_NAME = "?"
LINE = 1.35  # font heights from one line of text to the next
CORNER = 5  # pixels
NARROWEST_CAPTION = 14  # lines
LONGEST_NAME = 14  # characters of a class's name that a caption has room for


def short(name: str) -> str:
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…"


def pen(color: str, width: float = 1, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    return QPen(QColor(color), width, style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


def write(
    painter: QPainter,
    box: QRectF,
    text: str,
    color: str,
    *,
    size: float = 1,
    bold: bool = False,
    flags: int = CENTER,
) -> None:
    """Plain text, `size` times as large as the painter's font."""
    usual, font = painter.font(), QFont(painter.font())
    font.setPixelSize(max(1, round(size * painter.fontInfo().pixelSize())))
    font.setBold(bold)
    painter.setFont(font)
    painter.setPen(QColor(color))
    painter.drawText(box, flags | Qt.TextFlag.TextDontClip, text)
    painter.setFont(usual)


def device_size(painter: QPainter, size: QSizeF) -> QSize:
    """How many real pixels that takes: more on a fine display, and in a saved file."""
    return (size * painter.deviceTransform().m11()).toSize()


def paint_fitted(painter: QPainter, area: QRectF, picture: Picture) -> QTransform:
    """In the middle of the area. Returns the map from the picture's pixels to where they are."""
    size = QSizeF(*picture.shape[1::-1]).scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatio)
    target = QRectF(QPointF(), size)
    target.moveCenter(area.center())
    painter.drawImage(target, to_qimage(picture, device_size(painter, size)))
    scale = size.width() / picture.shape[1]
    return QTransform(scale, 0, 0, scale, target.left() + scale / 2, target.top() + scale / 2)


class Figure(Exhibit):
    """Subclasses draw in `paint_figure`."""

    square = False
    axis_room = (0.0, 0.0)
    """Lines of text that are kept free beside the drawing, and below it."""

    def __init__(self, title: str, *, caption_lines: int = 1) -> None:
        super().__init__(title)
        self.caption, self.warning = "", False
        self.hint = ""
        """What to do with it. It stands in for the caption on the screen, but not in a saved figure."""
        self._caption_lines = caption_lines

    def describe(self, caption: str, *, title: str | None = None, warning: bool = False) -> None:
        self.title, self.caption, self.warning = title or self.title, caption, warning
        self.setAccessibleDescription(f"{self.title}. {caption}")
        update_in_turn(self)

    @property
    def line(self) -> float:
        """The height of a line of text, in pixels: the unit of every drawing."""
        return LINE * self.fontInfo().pixelSize()

    def minimumSizeHint(self) -> QSize:
        return QSize(60, round(self.text_height()) + 50)

    def extent(self) -> QRect:
        area = self.area()
        spare = max((self._text_width() - area.width()) / 2, self.axis_room[0] * self.line)
        return area.adjusted(-spare, -1.25 * self.line, spare, self.text_height() - 1.25 * self.line).toAlignedRect()

    def area(self) -> QRectF:
        size = QSizeF(self.width() - 2 * self.axis_room[0] * self.line, self.height() - self.text_height())
        if self.square:
            size = QSizeF(1, 1).scaled(size, Qt.AspectRatioMode.KeepAspectRatio)
        top = (self.height() - self.text_height() - size.height()) / 2 + 1.25 * self.line
        return QRectF(QRectF(QPointF((self.width() - size.width()) / 2, top), size).toRect())

    def paint(self, painter: QPainter) -> None:
        area, colors, line, width = self.area(), theme.colors(), self.line, self._text_width()
        write(painter, QRectF(0, area.top() - 1.25 * line, self.width(), line), self.title, colors.text, bold=True)
        below = area.bottom() + (0.2 + self.axis_room[1]) * line
        write(
            painter,
            QRectF((self.width() - width) / 2, below, width, self._caption_lines * line),
            self.hint if self.hint and isinstance(painter.device(), QWidget) else self.caption,
            colors.warning if self.warning else colors.muted,
            size=0.93,
            bold=self.warning,
            flags=Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap,
        )
        self.paint_figure(painter, area)

    def paint_figure(self, painter: QPainter, area: QRectF) -> None:
        raise NotImplementedError

    def text_height(self) -> float:
        return (1.45 + self.axis_room[1] + self._caption_lines) * self.line

    def _text_width(self) -> float:
        """A caption stays under its drawing, unless that is very narrow."""
        return min(max(self.area().width(), NARROWEST_CAPTION * self.line), self.width())


class PictureFigure(Figure):
    """A picture on a dark square. With none, a question mark."""

    square = True

    def __init__(self, title: str, *, caption_lines: int = 1) -> None:
        super().__init__(title, caption_lines=caption_lines)
        self.picture: Picture | None = None
        self._outline: Points | None = None

    def show_picture(self, picture: Picture | None, outline: Points | None = None) -> None:
        self.picture, self._outline = picture, outline
        update_in_turn(self)

    def paint_figure(self, painter: QPainter, area: QRectF) -> None:
        rounded = QPainterPath()
        rounded.addRoundedRect(area, CORNER, CORNER)
        painter.fillPath(rounded, QColor("black"))
        if self.picture is None:
            write(painter, area, HIDDEN_NAME, theme.DARK.muted, size=4, bold=True)
            return
        painter.setClipPath(rounded)
        self.paint_picture(painter, area, self.picture)

    def paint_picture(self, painter: QPainter, area: QRectF, picture: Picture) -> None:
        to_screen = paint_fitted(painter, area, picture)
        if self._outline is not None:
            painter.setPen(pen(theme.NAMED, self.line / 10))
            painter.drawPolygon(to_screen.map(polygon(self._outline)))
