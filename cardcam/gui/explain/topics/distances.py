"""Pixel distance, MOMI, PBTI and `verified` side by side, as one slider's degradation grows."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QComboBox

from cardcam.gui import theme
from cardcam.gui.explain.dials import CLASS_COLOR
from cardcam.gui.explain.figure import CORNER, LEFT, RIGHT, Figure, PictureFigure, pen, write
from cardcam.gui.explain.topics.topic import Job, Topic, key_label, key_text, show_frame
from cardcam.gui.widgets import PADDING, STRETCH, Panel, column, label, row
from cardcam.imaging.arrays import Floats
from cardcam.teaching.lab.conditions import KNOBS, Knob
from cardcam.teaching.lab.contest import CONTENDERS, Contest, Standing, contest

TITLES = {"pixels": "Pixel distance", "momi": "MOMI (lesson 7)", "pbti": "PBTI", "verified": "verified"}
FOUND_AGAIN = "found again, and tried at each quarter turn"
AXIS_WIDTH = 2.5  # lines of text
HEADROOM = 1.3  # of the largest distance
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
FARTHEST = 2.5  # times the nearest rival's usual distance; one wild value must not flatten the rest of a plot


class SweepFigure(Figure):
    """Distance upward from zero, each on a scale of its own. Where the contender is wrong, the plot is shaded."""

    def __init__(self, contender: str) -> None:
        super().__init__(TITLES[contender], caption_lines=2)
        self.contender = contender
        self.contest: Contest | None = None
        self.keys = ("", "")
        """What the two lines are distances to."""

    def paint_figure(self, painter: QPainter, area: QRectF) -> None:
        colors, plot = theme.colors(), area.adjusted(AXIS_WIDTH * self.line, 0, 0, -self.line)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colors.window))
        painter.drawRoundedRect(plot, CORNER, CORNER)
        if self.contest is None:
            return
        sweep, now = self.contest.plotted, self.contest.now.get(self.contender)
        knob, (*curves, limits) = sweep.knob, sweep.curves(self.contender)
        inner = plot.adjusted(self.line / 2, 0, -self.line / 2, -self.line / 4)
        top = max(_axis_top(*curves), HEADROOM * float(np.nan_to_num(limits).max()))

        def at(value: float, distance: float) -> QPointF:
            across = (value - knob.low) / (knob.high - knob.low)
            return QPointF(inner.left() + across * inner.width(), inner.bottom() - distance / top * inner.height())

        axis = QRectF(plot.left(), plot.bottom(), plot.width(), self.line)
        for value, side in ((knob.low, Qt.AlignmentFlag.AlignLeft), (knob.high, Qt.AlignmentFlag.AlignRight)):
            write(
                painter, axis, f"{value}{knob.unit}", colors.muted, size=0.85, flags=side | Qt.AlignmentFlag.AlignBottom
            )
        write(
            painter,
            axis,
            knob.label,
            colors.muted,
            size=0.85,
            flags=Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom,
        )
        self._paint_distance_axis(painter, area, plot, top, lambda distance: at(knob.low, distance).y())
        painter.setClipRect(plot)
        for start, end in sweep.wrong_spans(self.contender):
            left = plot.left() if start == knob.low else at(start, 0).x()
            right = plot.right() if end == knob.high else at(end, 0).x()
            painter.fillRect(QRectF(left, plot.top(), right - left, plot.height()), _shade())

        def trace(curve: Floats) -> list[QPointF]:
            known = np.isfinite(curve)
            return list(map(at, sweep.values[known].tolist(), curve[known].tolist()))

        if limit := trace(limits):
            painter.setPen(pen(colors.muted, self.line / 12, Qt.PenStyle.DotLine))
            painter.drawPolyline(limit)
            box = QRectF(limit[0].x() + 4, limit[0].y() - self.line, 0, self.line)
            write(painter, box, "limit", colors.muted, size=0.85, flags=Qt.AlignmentFlag.AlignLeft)
        value = getattr(self.contest.trial.conditions, knob.field)
        painter.setPen(pen(colors.muted))
        painter.drawLine(at(value, -top), at(value, top))
        spots = (now.own, now.other) if now else (np.inf, np.inf)
        looks = ((colors.accent, Qt.PenStyle.SolidLine), (CLASS_COLOR, Qt.PenStyle.DashLine))
        for place, (curve, spot, (color, style)) in enumerate(zip(curves, spots, looks, strict=True)):
            key = QRectF(inner.left(), inner.top() + (0.2 + 0.85 * place) * self.line, 1.2 * self.line, self.line)
            write(painter, key.translated(1.6 * self.line, 0), self.keys[place], colors.text, size=0.85, flags=LEFT)
            painter.setPen(pen(color, self.line / 7, style))
            painter.drawLine(QPointF(key.left(), key.center().y()), QPointF(key.right(), key.center().y()))
            painter.drawPolyline(trace(curve))
            if np.isfinite(spot):
                painter.setPen(pen(color, self.line / 1.7))
                painter.drawPoint(at(value, min(spot, top)))

    def _paint_distance_axis(
        self, painter: QPainter, area: QRectF, plot: QRectF, top: float, height_of: Callable[[float], float]
    ) -> None:
        colors, (values, texts, unit) = theme.colors(), ticks(top)
        for value, text in zip(values, texts, strict=True):
            y = height_of(value)
            painter.setPen(pen(colors.border))
            painter.drawLine(QPointF(plot.left(), y), QPointF(plot.right(), y))
            box = QRectF(area.left(), y - self.line / 2, plot.left() - area.left() - self.line / 6, self.line)
            write(painter, box, text, colors.muted, size=0.85, flags=RIGHT)
        painter.save()
        painter.translate(area.left(), plot.bottom())
        painter.rotate(-90)
        write(painter, QRectF(0, 0, plot.height(), 0.85 * self.line), f"Distance{unit}", colors.muted, size=0.85)
        painter.restore()


def ticks(top: float) -> tuple[list[float], list[str], str]:
    """Round values from zero to below `top`, their labels, and the power of ten that the labels leave out."""
    power = math.floor(math.log10(top / 2.5))
    step = max(each for each in (1, 2, 5) if each * 10.0**power <= top / 2.49)
    counts = range(0, math.ceil(0.97 * top / 10.0**power), step)
    values = [count * 10.0**power for count in counts]
    if -1 <= power <= 1:
        return values, [f"{value:g}" for value in values], ""
    return values, list(map(str, counts)), f" (× 10{str(power).translate(_RAISED)})"


class DistancesTopic(Topic):
    title = "Distances"
    pace = 2.0

    def __init__(self) -> None:
        super().__init__()
        self.contest: Contest | None = None
        self.frame = PictureFigure("Frame", caption_lines=2)
        self.plots = [SweepFigure(contender) for contender in CONTENDERS]
        self.along = QComboBox()
        self.along.setAccessibleName("The slider to plot along")
        self.along.addItems([knob.label for knob in KNOBS])
        self.along.currentIndexChanged.connect(self.changed)
        self.key = key_label()
        heading = row(label("Distances along", "heading"), self.along, STRETCH, self.key)
        figures = row(self.frame, *self.plots, gap=PADDING)
        for place in range(figures.count()):
            figures.setStretch(place, 3 if place else 2)
        self.setLayout(column(Panel(column(heading, figures, margin=PADDING))))

    def plot_along(self, knob: Knob) -> None:
        self.along.setCurrentIndex(KNOBS.index(knob))

    def job(self) -> Job:
        earlier = self.contest.sweep if self.contest else None
        return partial(contest, knob=KNOBS[self.along.currentIndex()], earlier=earlier)

    def present(self, outcome: Contest) -> None:
        self.contest = outcome
        show_frame(self.frame, outcome.trial, "held still" if outcome.trial.conditions.tripod else FOUND_AGAIN)
        self.key.setText(key_text((_shade().name(QColor.NameFormat.HexArgb), "█", "wrong or no answer")))
        for plot in self.plots:
            plot.contest, plot.keys = outcome, (f"to {self.named(outcome.trial.match.name)}", "to the nearest rival")
            now = outcome.now.get(plot.contender)
            answer = self._answer(now, outcome.trial.match.accepted) if now else "object not found"
            plot.describe(answer, warning=not (now and now.right))

    def _answer(self, now: Standing, enrolled: bool) -> str:
        # For an object that is not enrolled, no name is right.
        judgment = "nearest" if not enrolled else "right" if now.right else "wrong"
        answer = "unknown" if now.refused else f"{judgment}: {self.named(now.nearest)}"
        return f"{answer}\n{now.own:#.2g}" + (f" against {now.other:#.2g}" if np.isfinite(now.other) else "")


def _shade() -> QColor:
    shade = QColor(theme.SERIES[5])
    shade.setAlphaF(0.22)
    return shade


def _axis_top(own: Floats, other: Floats) -> float:
    own, other = own[np.isfinite(own)], other[np.isfinite(other)]
    largest = max(own.max(initial=1e-12), other.max(initial=1e-12))
    return float(HEADROOM * min(largest, FARTHEST * np.median(other) + 1e-12 if other.size else largest))
