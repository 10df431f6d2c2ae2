"""Draw each object's outline, label and estimated blur over its picture."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter, QPen, QPolygonF, QTransform

from cardcam.gui import theme
from cardcam.imaging.arrays import Points
from cardcam.recognition.result import RecognizedObject, Result

LONGEST_LABEL = 12  # in text heights; a longer name ends in an ellipsis
UNKNOWN_SIZE = 0.8  # of a name's size, so that names stand out on a crowded table
KEPT_LABELS = 128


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
    judged = bool(result.gallery.classes)
    overlays = []
    for each in result.objects:
        estimate = each.verdict.blur
        blur = "" if estimate is None or estimate.kind == "sharp" else str(estimate)
        if hidden or each.label or not judged:
            overlay = Overlay(each.found.outline, "?" if hidden else each.label or "", blur)
        elif each.found.cut_off:
            overlay = Overlay(each.found.outline, "cut off", named=False)
        else:
            overlay = Overlay(each.found.outline, "unknown", blur, named=False)
        overlays.append(replace(overlay, selected=each is selected))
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
    ratio = painter.device().devicePixelRatioF()
    taken = list(shapes)
    for overlay, shape in zip(overlays, shapes, strict=True):
        if overlay.text:
            height = round(text_height if overlay.named else UNKNOWN_SIZE * text_height)
            image = _label(overlay.text, overlay.detail, overlay.named, height, ratio)
            spot = place_label(image.deviceIndependentSize(), shape, bounds, [it for it in taken if it is not shape])
            painter.drawImage(spot.topLeft().toPoint(), image)
            taken.append(QPolygonF(spot))


def _color(named: bool) -> QColor:
    return QColor(theme.NAMED if named else theme.UNKNOWN)


def _paint_outline(painter: QPainter, overlay: Overlay, shape: QPolygonF, width: float) -> None:
    style = Qt.PenStyle.SolidLine if overlay.named else Qt.PenStyle.DashLine
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(_color(overlay.named), width * (1.7 if overlay.selected else 1.2), style))
    painter.drawPolygon(shape)
    if overlay.selected:
        painter.setPen(QPen(QColor("white"), width))
        box, arm = shape.boundingRect().adjusted(-3 * width, -3 * width, 3 * width, 3 * width), 6 * width
        for x, across in ((box.left(), arm), (box.right(), -arm)):
            for y, down in ((box.top(), arm), (box.bottom(), -arm)):
                painter.drawPolyline([QPointF(x + across, y), QPointF(x, y), QPointF(x, y + down)])


def place_label(size: QSizeF, own: QPolygonF, bounds: QRectF, taken: Sequence[QPolygonF]) -> QRectF:
    """Above its object or else below it, clear of a card's corner marks; with no room for either, in its middle."""
    box = own.boundingRect()
    middle = QRectF(QPointF(), size)
    middle.moveCenter(box.center())
    middle.moveLeft(max(bounds.left(), min(middle.left(), bounds.right() - size.width())))
    behind = own.intersected(QPolygonF(QRectF(middle.left(), box.top(), size.width(), box.height()))).boundingRect()
    for top in (behind.top() - size.height(), behind.bottom()):
        spot = QRectF(QPointF(middle.left(), top), size)
        inside = bounds.top() <= spot.top() and spot.bottom() <= bounds.bottom()
        if inside and not any(other.intersects(QPolygonF(spot)) for other in taken):
            return spot
    return middle


@lru_cache(KEPT_LABELS)
def _label(text: str, detail: str, named: bool, height: int, ratio: float) -> QImage:
    """Kept as a picture, since shaping text holds the GIL for longer than copying pixels does."""
    large, small = QFont(), QFont()
    large.setPixelSize(height)
    large.setBold(True)
    small.setPixelSize(round(0.75 * height))
    text = QFontMetricsF(large).elidedText(text, Qt.TextElideMode.ElideRight, LONGEST_LABEL * height)
    text_width = QFontMetricsF(large).horizontalAdvance(text) + height
    detail_width = QFontMetricsF(small).horizontalAdvance(detail) + height if detail else 0
    box = QRectF(0, 0, round(text_width + detail_width), round(1.6 * height))
    name_box, detail_box = box.adjusted(0, 0, -detail_width, 0), box.adjusted(text_width, 0, 0, 0)

    image = QImage((box.size() * ratio).toSize(), QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        for area, color in ((box, QColor(theme.DARK.border)), (name_box, _color(named))):
            painter.setBrush(color)
            painter.drawRoundedRect(area, height / 3, height / 3)
        for area, words, font, ink in ((name_box, text, large, theme.STAGE), (detail_box, detail, small, "white")):
            painter.setFont(font)
            painter.setPen(QColor(ink))
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter, words)
    return image
