"""The distance to each class, best first. Only the rows in view are drawn, at any gallery size."""

from collections.abc import Callable, Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QScrollBar, QWidget

from cardcam.gui import theme
from cardcam.gui.widgets import row
from cardcam.imaging.arrays import Floats, Integers
from cardcam.recognition.result import Verdict

ROW_HEIGHT = 22  # pixels
AXIS_HEIGHT = 24
NAME_WIDTHS = (40, 180)  # least and most
MEASURED_NAMES = 200


def ranking(verdict: Verdict, first: int, count: int) -> Integers:
    """The classes at these ranks: the answer, or else the nearest, leads, and the rest follow by distance."""
    distances = verdict.distances.copy()
    distances[verdict.nearest] = -np.inf
    last = min(first + count, len(distances)) - 1
    leading = np.flatnonzero(distances <= np.partition(distances, last)[last])  # sorting them all would cost a frame
    return leading[np.argsort(distances[leading], kind="stable")][first : last + 1]


class DistancePlot(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[str] = []
        """The names in view, from the top."""
        self._shown: tuple[Verdict, Sequence[str]] | None = None
        self._spelled: Callable[[str], str] = str
        self._range: tuple[float, int] | None = None
        # Not a PlotWidget: building its hidden settings form would stall the picture.
        self._plot = plot = pg.GraphicsLayoutWidget()
        self._view = pg.ViewBox(enableMenu=False, invertY=True)
        self._names, self._scale = (pg.AxisItem(side, linkView=self._view) for side in ("left", "bottom"))
        plot.ci.setContentsMargins(1, 1, 1, 1)
        plot.ci.setSpacing(0)
        for item, place in ((self._names, (0, 0)), (self._view, (0, 1)), (self._scale, (1, 1))):
            plot.addItem(item, *place)
        plot.setAccessibleName("Distance to each class")
        plot.setEnabled(False)  # it takes no input, and so passes the wheel on
        self._names.setStyle(tickLength=0, hideOverlappingLabels=False)
        self._names.setWidth(NAME_WIDTHS[0])
        self._scale.setStyle(maxTickLevel=0, tickLength=4)
        self._scale.setHeight(AXIS_HEIGHT)
        self.winner = pg.LinearRegionItem((-0.5, 0.5), "horizontal", pen=pg.mkPen(None), movable=False)
        self.bars = pg.BarGraphItem(x0=0, y=[], width=[], height=0.56, pen=pg.mkPen(None))
        self.pbti_marks = pg.ScatterPlotItem(symbol="o", size=9)
        self.limit = pg.InfiniteLine()
        for item in (self.winner, self.bars, self.limit, self.pbti_marks):
            self._view.addItem(item)
        self._scroll = QScrollBar(Qt.Orientation.Vertical)
        self._scroll.setAccessibleName("Rank")
        self._scroll.hide()
        self._scroll.valueChanged.connect(self._draw)
        self.setLayout(row(plot, self._scroll, gap=0))
        self.setMinimumHeight(AXIS_HEIGHT + 3 * ROW_HEIGHT)
        theme.changed.connect(self._dress)
        self._dress()

    def show_verdict(self, verdict: Verdict, names: Sequence[str], spelled: Callable[[str], str] = str) -> None:
        if self._shown and verdict.distances is self._shown[0].distances and names is self._shown[1]:
            return
        if not self._shown or names is not self._shown[1]:
            sample = map(spelled, [max(names, key=len), *names[:MEASURED_NAMES]])
            longest = self.fontMetrics().horizontalAdvance(max(sample, key=len)) + 8  # others may have wider letters
            if (width := float(np.clip(longest + 12, *NAME_WIDTHS))) != self._names.fixedWidth:
                self._names.setWidth(width)
                self._plot.ci.layout.activate()  # left for later, it would have the plot painted twice
        self._shown, self._spelled = (verdict, names), spelled
        self._draw()

    def clear(self) -> None:
        if self._shown:
            self._shown = None
            self._draw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._draw()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._scroll.event(event)

    def _dress(self) -> None:
        colors = theme.colors()
        for axis, text in ((self._names, colors.text), (self._scale, colors.muted)):
            axis.setPen(colors.border)
            axis.setTextPen(text)
        self._plot.setBackground(colors.panel)
        self.limit.setPen(pg.mkPen(colors.warning, width=1.5, style=Qt.PenStyle.DashLine))
        self.winner.setBrush(colors.accent_wash)
        self._brushes = [pg.mkBrush(color) for color in (colors.accent, colors.bar)]
        self.pbti_marks.setPen(colors.panel)
        self.pbti_marks.setBrush(colors.text)
        self._draw()

    def _draw(self) -> None:
        self.limit.setVisible(self._shown is not None)
        self.pbti_marks.setVisible(self._shown is not None and self._shown[0].pbti_distances is not None)
        self.bars.setVisible(self._shown is not None)
        self.winner.setVisible(self._shown is not None and self._shown[0].accepted and self._scroll.value() == 0)
        if self._shown is None:
            self._scroll.setEnabled(False)  # hiding it would lay the plot out anew
            self._name_rows([])
            return
        verdict, names = self._shown
        fitting = max((self.height() - AXIS_HEIGHT) // ROW_HEIGHT, 1)
        self._scroll.setEnabled(True)
        self._scroll.setPageStep(fitting)
        self._scroll.setMaximum(max(len(names) - fitting, 0))
        self._scroll.setVisible(len(names) > fitting)
        if self._range != (verdict.axis, fitting):
            self._range = verdict.axis, fitting
            self._view.setRange(xRange=(0, 1.03 * verdict.axis), yRange=(-0.5, fitting - 0.5), padding=0)

        classes = ranking(verdict, self._scroll.value(), fitting)
        places, (winning, measured) = np.arange(len(classes)), self._brushes
        won = verdict.accepted and self._scroll.value() == 0
        lengths = self._on_axis(verdict.distances[classes], verdict.axis)
        brushes = [measured] * len(classes)
        brushes[0] = winning if won else brushes[0]
        self.bars.setOpts(y=places, width=lengths, brushes=brushes)
        self.limit.setValue(verdict.limit)
        if verdict.pbti_distances is not None:
            self.pbti_marks.setData(x=self._on_axis(verdict.pbti_distances[classes], verdict.axis), y=places)
        self._name_rows([self._spelled(names[index]) for index in classes])

    @staticmethod
    def _on_axis(distances: Floats, axis: float) -> Floats:
        return np.asarray(np.clip(distances, 0.012 * axis, axis))

    def _name_rows(self, names: list[str]) -> None:
        if names != self.rows or not names:
            self.rows = names
            room, middle = int(self._names.fixedWidth) - 8, Qt.TextElideMode.ElideMiddle
            shown = (self.fontMetrics().elidedText(name, middle, room) for name in names)
            self._names.setTicks([list(enumerate(shown))])
