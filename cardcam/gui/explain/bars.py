"""The nearest few classes, as bars."""

from dataclasses import replace

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from cardcam.gui import theme
from cardcam.gui.explain.figure import CORNER, HIDDEN_NAME, LEFT, RIGHT, Figure, short, write
from cardcam.teaching.lab.ranking import PLACES, Place


class BarsFigure(Figure):
    """Each bar is a distance from zero, so the shortest is best."""

    def __init__(self, title: str, *, caption_lines: int, square: bool = False) -> None:
        super().__init__(title, caption_lines=caption_lines)
        self.square = square
        self.places: list[Place] = []

    def show_places(self, places: list[Place], caption: str, *, hidden: bool, warning: bool = False) -> None:
        self.places = [replace(each, name=HIDDEN_NAME if hidden else short(each.name)) for each in places]
        self.describe(caption, warning=warning)
        listed = ", ".join(f"{each.name} at {each.distance:.2f}" for each in self.places)
        self.setAccessibleDescription(f"{self.accessibleDescription()}. {listed}")

    def paint_figure(self, painter: QPainter, area: QRectF) -> None:
        colors, metrics = theme.colors(), painter.fontMetrics()
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colors.window))
        painter.drawRoundedRect(area, CORNER, CORNER)
        if not self.places:
            return
        gap = self.line / 3
        inner = area.adjusted(gap, gap, -gap, -gap)
        names = min(1.15 * max(metrics.horizontalAdvance(each.name) for each in self.places), 0.4 * inner.width())
        room = inner.width() - names - 2 * gap - 1.15 * metrics.horizontalAdvance("0.00")
        farthest, height = max(each.distance for each in self.places) + 1e-9, inner.height() / PLACES
        for row, each in enumerate(self.places):
            left = QRectF(inner.left(), inner.top() + row * height, names, height)
            name = metrics.elidedText(each.name, Qt.TextElideMode.ElideRight, round(names))
            write(painter, left, name, colors.text, bold=each.own, flags=RIGHT)
            length = max(room * each.distance / farthest, 1)
            bar = QRectF(left.right() + gap, left.top() + 0.2 * height, length, 0.6 * height)
            painter.fillRect(bar, QColor(colors.accent if each.own else colors.bar))
            value = QRectF(bar.right() + gap, left.top(), 0, height)
            write(painter, value, f"{each.distance:.2f}", colors.text, bold=each.own, flags=LEFT)
