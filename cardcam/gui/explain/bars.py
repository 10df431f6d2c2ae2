"""The nearest few classes, as bars."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from cardcam.gui import theme
from cardcam.gui.explain.figure import CORNER, LEFT, RIGHT, Figure, write
from cardcam.teaching.lab.ranking import PLACES, Place


class BarsFigure(Figure):
    """Each bar is a distance from zero, so the shortest is best."""

    def __init__(self, title: str, *, caption_lines: int, square: bool = False, shares: bool = False) -> None:
        """With `shares`, the distances are shown as percentages, and the room is at least that of 100%."""
        super().__init__(title, caption_lines=caption_lines)
        self.square, self._shares = square, shares
        self._format = ".0%" if shares else ".2f"
        self.places: list[Place] = []

    def show_places(
        self, places: list[Place], caption: str, named: Callable[[str], str] = str, *, warning: bool = False
    ) -> None:
        self.places = [replace(each, name=named(each.name)) for each in places]
        self.describe(caption, warning=warning)
        listed = ", ".join(f"{each.name} at {each.distance:{self._format}}" for each in self.places)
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
        room = inner.width() - names - 2 * gap - 1.15 * metrics.horizontalAdvance("00%" if self._shares else "0.00")
        farthest = max(float(self._shares), 1e-9, *(each.distance for each in self.places))
        height = inner.height() / (len(self.places) if self._shares else PLACES)
        thickness = min(0.6 * height, 1.4 * self.line)
        for row, each in enumerate(self.places):
            left = QRectF(inner.left(), inner.top() + row * height, names, height)
            name = metrics.elidedText(each.name, Qt.TextElideMode.ElideRight, round(names))
            write(painter, left, name, colors.text, bold=each.own, flags=RIGHT)
            length = max(room * each.distance / farthest, 1)
            bar = QRectF(left.right() + gap, left.center().y() - thickness / 2, length, thickness)
            painter.fillRect(bar, QColor(colors.accent if each.own else colors.bar))
            value = QRectF(bar.right() + gap, left.top(), 0, height)
            write(painter, value, f"{each.distance:{self._format}}", colors.text, bold=each.own, flags=LEFT)
