"""Draw each object's outline, label and estimated blur over its picture."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from cardcam.card_names import is_card, is_red
from cardcam.gui import theme
from cardcam.imaging.arrays import Points
from cardcam.recognition.result import RecognizedObject, Result
from cardcam.reporting.labels import Inlay, Label, Labeller, inlays, lines_of, noted_blur, text_scale
from cardcam.reporting.visibility import FAINT, split_outline

SMALLEST_LABEL = 11  # pixels of text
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
    covers: Sequence[Points] = ()
    """Under these, the outline is faint."""
    track: int = 0
    visible: float = 1.0
    outlined: bool = True
    """With neither outline nor text, it only keeps labels off its object."""


def overlays_of(result: Result, selected: RecognizedObject | None = None, *, hidden: bool = False) -> list[Overlay]:
    """With `hidden`, a question mark stands for each answer. With no classes to compare, outlines stand alone."""
    judged = bool(result.gallery.classes)
    overlays = []
    for each in result.objects:
        named = hidden or each.label is not None or not judged
        title = result.gallery.title_of(each.label or "")
        text = "?" if hidden else title if named else "cut off" if each.found.cut_off else "unknown"
        blur = noted_blur(each)
        overlays.append(
            Overlay(each.found.outline, text, blur, named, each is selected, each.covers, each.track, each.visible)
        )
    return overlays


def polygon(points: Points) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in points.tolist()])


def paint_overlays(
    painter: QPainter,
    overlays: Sequence[Overlay],
    to_screen: QTransform,
    bounds: QSize,
    text_height: float,
    labeller: Labeller,
) -> None:
    """`to_screen` scales and shifts picture pixels to the painter's. Text is up to `text_height` pixels high."""

    def on_screen(points: Points) -> Points:
        return np.asarray(points * (to_screen.m11(), to_screen.m22()) + (to_screen.dx(), to_screen.dy()))

    size, ratio, width = (bounds.width(), bounds.height()), painter.device().devicePixelRatioF(), text_height / 8
    outlines = [on_screen(each.outline) for each in overlays]
    text_height *= text_scale([each.text + each.detail for each in overlays], outlines, text_height, size)
    inlaid = inlays([each.text for each in overlays], outlines, [each.visible for each in overlays], text_height)
    images = [_label_of(each, inlay, text_height, ratio) for each, inlay in zip(overlays, inlaid, strict=True)]
    labels = [
        Label(outline, [on_screen(cover) for cover in each.covers], _size(image), each.track, inlay is not None)
        for each, outline, image, inlay in zip(overlays, outlines, images, inlaid, strict=True)
    ]
    places = labeller.place(labels, size)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for overlay, label, place in sorted(zip(overlays, labels, places, strict=True), key=lambda each: each[0].selected):
        if overlay.outlined:
            _paint_outline(painter, overlay, label, width)
        if place.leader is not None:
            _paint_leader(painter, place.leader, _color(overlay.named), width)
    for image, place in zip(images, places, strict=True):
        painter.drawImage(QPointF(place.left, place.top).toPoint(), image)


def _color(named: bool) -> QColor:
    return QColor(theme.NAMED if named else theme.UNKNOWN)


def _size(image: QImage) -> tuple[float, float]:
    size = image.deviceIndependentSize()
    return size.width(), size.height()


def _paint_outline(painter: QPainter, overlay: Overlay, label: Label, width: float) -> None:
    shown, hidden = split_outline(label.outline, label.covers)
    style = Qt.PenStyle.SolidLine if overlay.named else Qt.PenStyle.DashLine
    solid, faint = _color(overlay.named), _color(overlay.named)
    faint.setAlphaF(2 * FAINT if overlay.selected else FAINT)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for stretches, color, weight in ((hidden, faint, 0.6), (shown, solid, 1.2)):
        painter.setPen(QPen(color, width * weight * (1.6 if overlay.selected else 1), style))
        for stretch in stretches:
            painter.drawPolyline(polygon(stretch))
    if overlay.selected and label.covers:  # marks at its corners would frame its neighbors too
        showing = _path(label.outline)
        for cover in label.covers:
            showing -= _path(cover)
        solid.setAlphaF(FAINT)
        painter.fillPath(showing, solid)
    elif overlay.selected:
        points, arm = label.outline, 6 * width
        (left, top), (right, bottom) = points.min(axis=0) - 3 * width, points.max(axis=0) + 3 * width
        for ink, weight in ((theme.STAGE, 1.9), ("white", 1)):  # white alone is lost on a bright table
            painter.setPen(QPen(QColor(ink), weight * width))
            for x, across in ((left, arm), (right, -arm)):
                for y, down in ((top, arm), (bottom, -arm)):
                    painter.drawPolyline([QPointF(x + across, y), QPointF(x, y), QPointF(x, y + down)])


def _path(outline: Points) -> QPainterPath:
    path = QPainterPath()
    path.addPolygon(polygon(outline))
    return path


def _paint_leader(painter: QPainter, leader: Points, color: QColor, width: float) -> None:
    line = polygon(leader)
    painter.setPen(QPen(color, 0.8 * width))
    painter.drawPolyline(line)
    painter.setPen(QPen(QColor(theme.STAGE), width / 2))
    painter.setBrush(color)
    painter.drawEllipse(line.first(), 2 * width, 2 * width)


def _label_of(overlay: Overlay, inlay: Inlay | None, text_height: float, ratio: float) -> QImage:
    if inlay:
        # The room changes with every move of the object, and mostly the label needs less.
        image = _label(inlay.lines, "", overlay.named, inlay.height, ratio)
        fits = _size(image)[0] <= inlay.width
        return image if fits else _label(inlay.lines, "", overlay.named, inlay.height, ratio, inlay.width)
    height = max(round(text_height if overlay.named else UNKNOWN_SIZE * text_height), SMALLEST_LABEL)
    return (
        _label(tuple(lines_of(overlay.text)), overlay.detail, overlay.named, height, ratio)
        if overlay.text
        else QImage()
    )


@lru_cache(KEPT_LABELS)
def _label(
    lines: tuple[str, ...], detail: str, named: bool, height: int, ratio: float, widest: float = math.inf
) -> QImage:
    """Kept as a picture, since shaping text holds the GIL for longer than copying pixels does."""
    large, small = QFont(), QFont()
    large.setPixelSize(height)
    large.setBold(True)
    small.setPixelSize(round(0.75 * height))
    if (needed := max(map(QFontMetricsF(large).horizontalAdvance, lines))) > (room := widest - 0.7 * height):
        large.setStretch(int(100 * room / needed))
    metrics = QFontMetricsF(large)
    text, text_width = "\n".join(lines), max(map(metrics.horizontalAdvance, lines)) + 0.7 * height
    detail_width = QFontMetricsF(small).horizontalAdvance(detail) + height if detail else 0
    box = QRectF(0, 0, round(text_width + detail_width), round(1.6 * height + (len(lines) - 1) * metrics.lineSpacing()))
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
        if named and is_card(text):  # red is hard to read on the outline's blue
            painter.setBrush(QColor("white"))
            painter.drawRoundedRect(name_box.adjusted(*2 * [height / 10], *2 * [-height / 10]), height / 4, height / 4)
        name_ink = theme.RED_SUIT if named and is_red(text) else theme.STAGE
        for area, words, font, ink in ((name_box, text, large, name_ink), (detail_box, detail, small, "white")):
            painter.setFont(font)
            painter.setPen(QColor(ink))
            painter.drawText(area, Qt.AlignmentFlag.AlignCenter, words)
    return image
