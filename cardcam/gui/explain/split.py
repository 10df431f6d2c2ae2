"""Two classes by two invariants, and how they fall on the line that PCA picks, and on LDA's."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from cardcam.gui import theme
from cardcam.gui.explain.dials import CLASS_COLOR
from cardcam.gui.explain.figure import CORNER, LEFT, RIGHT, Figure, pen, write
from cardcam.gui.overlays import polygon
from cardcam.imaging.arrays import Floats
from cardcam.teaching.lab.weighing import Split

MEANINGS = {"PCA": "where they spread most", "LDA": "where they part best"}
STYLES = {"PCA": Qt.PenStyle.DashLine, "LDA": Qt.PenStyle.SolidLine}
PLANE_SHARE = 0.52  # of the width, at most


class SplitFigure(Figure):
    split: Split | None = None

    def paint_figure(self, painter: QPainter, area: QRectF) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.colors().window))
        painter.drawRoundedRect(area, CORNER, CORNER)
        if (split := self.split) is None:
            return
        side, line = min(area.height(), PLANE_SHARE * area.width()), self.line
        plane = QRectF(area.left(), area.center().y() - side / 2, side, side)
        self._paint_plane(painter, plane.adjusted(line / 3, line / 3, -line / 3, -line / 3), split)
        for place, (name, direction) in enumerate(split.directions.items()):
            box = QRectF(plane.right(), plane.top() + place * side / 2, area.width() - side, side / 2)
            self._paint_strip(painter, box.adjusted(line / 2, 0, -line / 2, 0), split, name, direction)

    def _paint_plane(self, painter: QPainter, plane: QRectF, split: Split) -> None:
        colors, center = theme.colors(), np.array([plane.center().x(), plane.center().y()])
        reach = np.array([0.5, -0.5]) * plane.width()
        painter.setPen(pen(colors.bar))
        painter.drawPolyline([plane.topLeft(), plane.bottomLeft(), plane.bottomRight()])
        across, up = (f"AMI {number}" for number in split.invariants)
        top, bottom = (
            plane.adjusted(4, 0, 0, self.line - plane.height()),
            plane.adjusted(0, plane.height() - self.line, 0, 0),
        )
        write(painter, top, up, colors.muted, size=0.85, flags=LEFT)
        write(painter, bottom, across, colors.muted, size=0.85, flags=RIGHT)
        for name, direction in split.directions.items():
            painter.setPen(pen(colors.text, self.line / 14, STYLES[name]))
            painter.drawPolyline(polygon(center + np.outer((-0.6, 0.6), direction * reach)))
            x, y = (center + 0.76 * direction * reach).tolist()
            write(painter, QRectF(x, y, 0, 0), name, colors.text, size=0.85, bold=True)
        for copies, color in zip(split.copies, (colors.accent, CLASS_COLOR), strict=True):
            painter.setPen(pen(color, self.line / 3.5))
            painter.drawPoints(polygon(center + copies / np.abs(split.copies).max() * 0.9 * reach))

    def _paint_strip(self, painter: QPainter, box: QRectF, split: Split, name: str, direction: Floats) -> None:
        """Each class on a row of its own, so that neither hides the other."""
        colors, line, along = theme.colors(), self.line, split.copies @ direction
        top = box.center().y() - 1.9 * line
        heading = QRectF(box.left(), top, box.width(), line)
        write(painter, heading, f"{name}: {split.parted(direction):.0%} right", colors.text, bold=True)
        write(painter, heading.translated(0, 0.85 * line), MEANINGS[name], colors.muted, size=0.85)
        middle, y = box.center().x(), top + 2.8 * line
        painter.setPen(pen(colors.text, line / 14, STYLES[name]))
        painter.drawLine(QPointF(box.left(), y), QPointF(box.right(), y))
        painter.setPen(pen(colors.muted))
        painter.drawLine(QPointF(middle, y - 0.7 * line), QPointF(middle, y + 0.7 * line))
        for places, color, offset in zip(along, (colors.accent, CLASS_COLOR), (-0.35, 0.35), strict=True):
            xs = middle + places / (np.abs(along).max() + 1e-12) * box.width() / 2
            painter.setPen(pen(color, line / 3.5))
            painter.drawPoints([QPointF(x, y + offset * line) for x in xs.tolist()])
