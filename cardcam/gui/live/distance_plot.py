"""The distance to each class, best first. Only the rows in view are drawn, at any gallery size."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QScrollBar, QWidget

from cardcam.gui import theme
from cardcam.gui.widgets import STRETCH, row
from cardcam.imaging.arrays import Integers
from cardcam.recognition.result import Verdict

ROW_HEIGHT = 22  # pixels
AXIS_HEIGHT = 24
NAME_WIDTHS = (40, 180)  # least and most
NAME_GAP, TICK, DOT_RADIUS = 6, 4, 4.5
BAR_HEIGHT = 0.56  # of a row
SHORTEST_BAR, AXIS_OVERHANG = 0.012, 1.03  # of the verdict's axis
MOST_TICKS = 5
MEASURED_NAMES = 200


class Row(NamedTuple):
    name: str
    distance: float
    by_pbtis: float | None
    won: bool


def ranking(verdict: Verdict, first: int, count: int) -> Integers:
    """The classes at these ranks: the answer, or else the nearest, leads, and the rest follow by distance."""
    distances = verdict.distances.copy()
    distances[verdict.nearest] = -np.inf
    last = min(first + count, len(distances)) - 1
    leading = np.flatnonzero(distances <= np.partition(distances, last)[last])  # sorting them all would cost a frame
    return leading[np.argsort(distances[leading], kind="stable")][first : last + 1]


def ticks(end: float) -> list[float]:
    """A few round numbers, above zero and below `end`."""
    power = 10.0 ** math.floor(math.log10(end / MOST_TICKS))
    step = next(each * power for each in (1, 2, 5, 10) if MOST_TICKS * each * power >= end)
    return [step * number for number in range(1, MOST_TICKS) if step * number < end]


class DistancePlot(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Distance to each class")
        self.rows: list[Row] = []
        """Those in view, from the top."""
        self._shown: tuple[Verdict, Sequence[str]] | None = None
        self._spelled: Callable[[str], str] = str
        self._name_width = NAME_WIDTHS[0]
        self._scroll = QScrollBar(Qt.Orientation.Vertical)
        self._scroll.setAccessibleName("Rank")
        self._scroll.hide()
        self._scroll.valueChanged.connect(self._fill)
        self.setLayout(row(STRETCH, self._scroll, gap=0))
        self.setMinimumHeight(AXIS_HEIGHT + 3 * ROW_HEIGHT)

    def show_verdict(self, verdict: Verdict, names: Sequence[str], spelled: Callable[[str], str] = str) -> None:
        if self._shown and verdict.distances is self._shown[0].distances and names is self._shown[1]:
            return
        if not self._shown or names is not self._shown[1]:
            sample = map(spelled, [max(names, key=len), *names[:MEASURED_NAMES]])
            longest = self.fontMetrics().horizontalAdvance(max(sample, key=len)) + 8  # others may have wider letters
            self._name_width = int(np.clip(longest + 2 * NAME_GAP, *NAME_WIDTHS))
        self._shown, self._spelled = (verdict, names), spelled
        self._fill()

    def clear(self) -> None:
        if self._shown:
            self._shown = None
            self._fill()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fill()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._scroll.event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        right = self.width() - 1 - self._scroll.width() * self._scroll.isVisible()
        area = QRectF(QPointF(self._name_width, 1), QPointF(right, self.height() - AXIS_HEIGHT))
        with QPainter(self) as painter:
            if self._shown:
                verdict = self._shown[0]
                scale = area.width() / (AXIS_OVERHANG * verdict.axis)
                self._paint_rows(painter, area, verdict, scale)
                self._paint_ticks(painter, area, verdict.axis, scale)
            painter.setPen(QColor(theme.colors().border))
            painter.drawPolyline([area.topLeft(), area.bottomLeft(), area.bottomRight()])

    @property
    def _fitting(self) -> int:
        return max((self.height() - AXIS_HEIGHT) // ROW_HEIGHT, 1)

    def _fill(self) -> None:
        self.update()
        self._scroll.setEnabled(self._shown is not None)  # hiding it would make the plot jump
        if self._shown is None:
            self.rows = []
            return
        verdict, names = self._shown
        self._scroll.setPageStep(self._fitting)
        self._scroll.setMaximum(max(len(names) - self._fitting, 0))
        self._scroll.setVisible(len(names) > self._fitting)
        self.rows = [
            Row(
                self._spelled(names[each]),
                float(verdict.distances[each]),
                None if verdict.pbti_distances is None else float(verdict.pbti_distances[each]),
                verdict.accepted and each == verdict.nearest,
            )
            for each in ranking(verdict, self._scroll.value(), self._fitting).tolist()
        ]

    def _paint_rows(self, painter: QPainter, area: QRectF, verdict: Verdict, scale: float) -> None:
        def length(distance: float) -> float:
            return scale * min(max(distance, SHORTEST_BAR * verdict.axis), verdict.axis)

        colors, height, dots = theme.colors(), area.height() / self._fitting, []
        painter.setPen(QColor(colors.text))
        for place, each in enumerate(self.rows):
            line = QRectF(area.left(), area.top() + place * height, area.width(), height)
            if each.won:
                painter.fillRect(line, QColor(colors.accent_wash))
            bar = QRectF(0, -BAR_HEIGHT * height / 2, length(each.distance), BAR_HEIGHT * height)
            start = QPointF(area.left(), line.center().y())
            painter.fillRect(bar.translated(start), QColor(colors.accent if each.won else colors.bar))
            room = QRectF(0, line.top(), area.left() - NAME_GAP, height)
            name = self.fontMetrics().elidedText(each.name, Qt.TextElideMode.ElideMiddle, int(room.width()))
            painter.drawText(room, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, name)
            if each.by_pbtis is not None:
                dots.append(start + QPointF(length(each.by_pbtis), 0))
        limit = area.left() + scale * verdict.limit
        painter.setPen(QPen(QColor(colors.warning), 1.5, Qt.PenStyle.DashLine))
        painter.drawLine(QLineF(limit, area.top(), limit, area.bottom()))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QColor(colors.panel))
        painter.setBrush(QColor(colors.text))
        for dot in dots:
            painter.drawEllipse(dot, DOT_RADIUS, DOT_RADIUS)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)

    def _paint_ticks(self, painter: QPainter, area: QRectF, axis: float, scale: float) -> None:
        colors, width = theme.colors(), area.width() / MOST_TICKS
        for tick in ticks(axis):
            x = area.left() + scale * tick
            painter.setPen(QColor(colors.border))
            painter.drawLine(QLineF(x, area.bottom(), x, area.bottom() + TICK))
            painter.setPen(QColor(colors.muted))
            room = QRectF(x - width, area.bottom() + TICK, 2 * width, AXIS_HEIGHT - TICK)
            painter.drawText(room, Qt.AlignmentFlag.AlignCenter, f"{tick:g}")
