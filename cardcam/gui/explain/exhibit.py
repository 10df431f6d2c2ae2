"""A drawing of the Explain page that can be enlarged, copied and saved."""

import html
import re

from PySide6.QtCore import QBuffer, QPoint, QRect, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QComboBox, QLabel, QSizePolicy, QSlider, QWidget

from cardcam.gui import theme
from cardcam.gui.figure_menu import Exportable

SLIDE_PIXELS = 1920  # of a PNG's longer side
SVG_SCALE = 2  # for the pictures inside it
COMMON_FONTS = "Helvetica, Arial, sans-serif"
MARGIN = 8  # pixels of the screen


class Exhibit(QWidget):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setAccessibleName(title)
        self.title = title

    def extent(self) -> QRect:
        """The part that is drawn on."""
        return self.rect()

    def paint(self, painter: QPainter) -> None:
        """On the screen, or into a file."""
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.paint(painter)


def exportable(widget: QWidget, title: str) -> Exportable:
    """It is drawn again at the file's size, so lines and text stay sharp."""
    return Exportable(title, lambda: _png(widget), lambda: _svg(widget, title))


def _png(widget: QWidget) -> bytes:
    size = _page(widget).size()
    scale = max(SLIDE_PIXELS / max(size.width(), size.height()), 1)
    image, memory = QImage(size * scale, QImage.Format.Format_RGB32), QBuffer()
    image.fill(QColor(theme.colors().panel))
    with QPainter(image) as painter:
        _draw(painter, widget, scale)
    image.save(memory, "PNG", 80)  # type: ignore[call-overload]  # the stubs ask for bytes, which Qt refuses
    return bytes(memory.data().data())


def _svg(widget: QWidget, title: str) -> bytes:
    size, memory = _page(widget).size() * SVG_SCALE, QBuffer()
    generator = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the default has no clipping
    generator.setOutputDevice(memory)
    generator.setSize(size)
    generator.setViewBox(QRect(QPoint(), size))
    generator.setResolution(widget.logicalDpiY())
    generator.setTitle(title)
    with QPainter(generator) as painter:
        painter.fillRect(generator.viewBox(), QColor(theme.colors().panel))
        _draw(painter, widget, SVG_SCALE)
    # Qt writes the name that it asked for, such as "Sans Serif", which no browser knows.
    fonts = f' font-family="{html.escape(repr(widget.fontInfo().family()))}, {COMMON_FONTS}"'
    return re.sub(rb'\sfont-family="[^"]*"', lambda _: fonts.encode(), bytes(memory.data().data()))


def _page(widget: QWidget) -> QRect:
    extent = widget.extent() if isinstance(widget, Exhibit) else widget.rect()
    return extent.adjusted(-MARGIN, -MARGIN, MARGIN, MARGIN)


def _draw(painter: QPainter, widget: QWidget, scale: float) -> None:
    """Part by part, since `QWidget.render` puts an SVG's clipping in the wrong place."""
    painter.scale(scale, scale)
    painter.translate(-_page(widget).topLeft())
    for part in (widget, *widget.findChildren(QWidget)):
        if part.isVisibleTo(widget) and isinstance(part, Exhibit | QLabel | QComboBox | QSlider):
            painter.save()
            painter.translate(part.mapTo(widget, QPoint()))
            if isinstance(part, Exhibit):
                painter.setFont(part.font())
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                part.paint(painter)
            else:
                painter.drawImage(part.rect(), _image_of(part, scale))
            painter.restore()


def _image_of(control: QWidget, scale: float) -> QImage:
    image = QImage(control.size() * scale, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(scale)
    image.fill(Qt.GlobalColor.transparent)
    control.render(image, renderFlags=QWidget.RenderFlag.DrawChildren)
    return image
