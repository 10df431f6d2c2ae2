"""Draw each object's outline, label and estimated blur over its picture."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen, QPolygonF, QTransform

from cardcam.gui import theme
from cardcam.recognition.result import RecognizedObject, Result
from cardcam.vision.arrays import Points

LONGEST_LABEL = 12  # in text heights; a longer name ends in an ellipsis


@dataclass(frozen=True, eq=False)
class Overlay:
    outline: Points
    text: str = ""
    detail: str = ""
    """Smaller, after the text."""
    named: bool = True
    """Solid and blue, or else dashed and orange."""
    selected: bool = False


def overlays_of(result: Result, selected: RecognizedObject | None = None, *, hidden: bool = False) -> list[Overlay]:
    """With `hidden`, a question mark stands for each answer. With no classes to compare, outlines stand alone."""
    overlays = []
    for each in result.objects:
        text = "?" if hidden else each.label or ("unknown" if result.gallery.classes else "")
        blur = str(each.verdict.blur) if each.verdict.blur else ""
        overlays.append(
            Overlay(each.found.outline, text, blur, text != "unknown" or bool(each.label), each is selected)
        )
    return overlays


def polygon(points: Points) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in points.tolist()])


def paint_overlays(
    painter: QPainter, overlays: Sequence[Overlay], to_screen: QTransform, bounds: QRectF, text_height: float
) -> None:
    """`to_screen` maps picture pixels to the painter's. Labels are `text_height` pixels high and stay in `bounds`."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    shapes = [to_screen.map(polygon(overlay.outline)) for overlay in overlays]
    for overlay, shape in zip(overlays, shapes, strict=True):
        _paint_outline(painter, overlay, shape, text_height / 8)
    taken: list[QRectF] = []
    for overlay, shape in zip(overlays, shapes, strict=True):
        if overlay.text:
            _paint_label(painter, overlay, text_height, _placer(shape.boundingRect(), bounds, taken))


def _color(overlay: Overlay) -> QColor:
    return QColor(theme.NAMED if overlay.named else theme.UNKNOWN)


def _paint_outline(painter: QPainter, overlay: Overlay, shape: QPolygonF, width: float) -> None:
    style = Qt.PenStyle.SolidLine if overlay.named else Qt.PenStyle.DashLine
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(_color(overlay), width * (1.7 if overlay.selected else 1), style, j=Qt.PenJoinStyle.RoundJoin))
    painter.drawPolygon(shape)
    if overlay.selected:
        painter.setPen(QPen(QColor("white"), width))
        box, arm = shape.boundingRect().adjusted(-3 * width, -3 * width, 3 * width, 3 * width), 6 * width
        for x, across in ((box.left(), arm), (box.right(), -arm)):
            for y, down in ((box.top(), arm), (box.bottom(), -arm)):
                painter.drawPolyline([QPointF(x + across, y), QPointF(x, y), QPointF(x, y + down)])


def _placer(around: QRectF, bounds: QRectF, taken: list[QRectF]) -> Callable[[float, float], QRectF]:
    """Places a label above its object, or else below or on it, clear of the labels placed before."""

    def place(width: float, height: float) -> QRectF:
        left = max(bounds.left(), min(around.center().x() - width / 2, bounds.right() - width))
        tops = (around.top() - 1.3 * height, around.bottom() + 0.3 * height, around.center().y() - height / 2)
        spots = [QRectF(left, top, width, height) for top in tops]
        free = (spot for spot in spots if bounds.contains(spot) and not any(map(spot.intersects, taken)))
        taken.append(next(free, spots[-1]))
        return taken[-1]

    return place


def _paint_label(painter: QPainter, overlay: Overlay, height: float, place: Callable[[float, float], QRectF]) -> None:
    large, small = QFont(painter.font()), QFont(painter.font())
    large.setPixelSize(round(height))
    large.setBold(True)
    small.setPixelSize(round(0.72 * height))
    small.setBold(False)
    text = QFontMetricsF(large).elidedText(overlay.text, Qt.TextElideMode.ElideRight, LONGEST_LABEL * height)
    text_width = QFontMetricsF(large).horizontalAdvance(text) + height
    detail_width = QFontMetricsF(small).horizontalAdvance(overlay.detail) + height if overlay.detail else 0
    box = place(text_width + detail_width, 1.6 * height)
    name_box, detail_box = box.adjusted(0, 0, -detail_width, 0), box.adjusted(text_width, 0, 0, 0)

    painter.setPen(Qt.PenStyle.NoPen)
    for area, color in ((box, QColor(20, 24, 30, 225)), (name_box, _color(overlay))):
        painter.setBrush(color)
        painter.drawRoundedRect(area, height / 3, height / 3)
    for area, words, font, ink in ((name_box, text, large, theme.STAGE), (detail_box, overlay.detail, small, "white")):
        painter.setFont(font)
        painter.setPen(QColor(ink))
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter, words)
