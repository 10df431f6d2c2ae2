"""Degraded copies as clouds of dots, on two axes or in a box of three that can be turned."""

import itertools
from collections import deque
from collections.abc import Callable

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter

from cardcam.gui import theme
from cardcam.gui.explain.figure import CORNER, Figure, pen, write
from cardcam.gui.overlays import polygon
from cardcam.gui.time_slicing import update_in_turn
from cardcam.imaging.arrays import Floats, Points
from cardcam.teaching.lab.scatter import Cloud, seen_from

TRAIL = 12  # earlier places of the object
OUTLIERS = 1  # percent of the copies at each end of an axis, which may fall outside the plot
MOST_DOTS = 1200  # more would only slow the painting
# One each for a lesson's ten classes. The blues are kept for the best class.
CLASS_COLORS = (
    "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#8E5FD9", "#8A8F98", "#A3B500", "#8C613C", "#E0189A", "#3DDC84",
)  # fmt: skip
BOX = 0.64  # of the plot, for a side of the box, whose diagonal must fit
FIRST_VIEWPOINT = (0.5, 0.45)  # radians of turn and tilt
DRAG = 0.008  # radians a pixel
MOST_TINTED = 12  # classes; with more, their tints would hide the dots


class ScatterFigure(Figure):
    turned = Signal(float, float)

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.cloud: Cloud | None = None
        self.trail: deque[Floats] = deque(maxlen=TRAIL)
        self.names: tuple[str, ...] = ()
        self.best: int | None = None
        self.hues: list[int] = []
        """A number per class that picks its color."""
        self.viewpoint = FIRST_VIEWPOINT
        self._grip = QPointF()

    def show_cloud(self, cloud: Cloud, spot: Floats, names: tuple[str, ...], best: int | None) -> None:
        """With no `names`, the classes are not labelled."""
        if cloud is not self.cloud:
            self.trail.clear()
            self.describe(f"{cloud.purity:.0%} of the copies lie nearest their own class")
        self.cloud, self.names, self.best = cloud, names, best
        self.trail.append(spot)
        update_in_turn(self)

    def look_from(self, turn: float, tilt: float) -> None:
        self.viewpoint = turn, tilt
        update_in_turn(self)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grip = event.position()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        event.ignore()  # the tab enlarges it

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        (turn, tilt), moved = self.viewpoint, (event.position() - self._grip) * DRAG
        self._grip = event.position()
        self.turned.emit(turn - moved.x(), float(np.clip(tilt + moved.y(), 0, np.pi / 2)))

    def paint_figure(self, painter: QPainter, area: QRectF) -> None:
        colors, line = theme.colors(), self.line
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colors.window))
        painter.drawRoundedRect(area, CORNER, CORNER)
        if (cloud := self.cloud) is None:
            return
        painter.setClipRect(area)
        low, high = np.percentile(cloud.points, (OUTLIERS, 100 - OUTLIERS), axis=0)
        corner, size = np.array([area.left(), area.top()]), np.array([area.width(), area.height()])
        solid = len(low) == 3

        def from_box(points: Floats) -> Points:
            """Each axis runs from −½ to ½."""
            flat = BOX * seen_from(points, *self.viewpoint) if solid else points
            return np.asarray(corner + size / 2 + flat * (size - (1.5 if solid else 3) * line))

        def on_screen(points: Floats) -> Points:
            return from_box((points - low) / (high - low + 1e-12) - 0.5)

        if solid:
            self._paint_box(painter, from_box)
        every = 1 + len(cloud.points) // MOST_DOTS
        dots, classes = on_screen(cloud.points[::every]), cloud.classes[::every]
        order = sorted(range(len(cloud.centers)), key=lambda index: index == self.best)
        for index in order:
            color = colors.accent if index == self.best else CLASS_COLORS[self.hues[index]]
            tinted = index == self.best or len(order) <= MOST_TINTED
            _paint_copies(painter, dots[classes == index], color, line / 4.5, tinted)
        if self.names:
            self._paint_names(painter, on_screen(cloud.centers), order[::-1])

        # An object far from every class stays in sight, at the edge.
        trail = polygon(np.clip(on_screen(np.array(self.trail)), corner + line / 2, corner + size - line / 2))
        painter.setPen(pen(colors.muted, line / 14))
        painter.drawPolyline(trail)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for color, width in ((colors.panel, line / 3), (colors.text, line / 6)):
            painter.setPen(pen(color, width))
            painter.drawEllipse(trail.last(), line / 2, line / 2)

    def _paint_box(self, painter: QPainter, from_box: Callable[[Floats], Points]) -> None:
        colors, corners = theme.colors(), np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
        painter.setPen(pen(colors.bar))
        for start, end in itertools.combinations(corners, 2):
            if np.count_nonzero(start != end) == 1:
                painter.drawPolyline(polygon(from_box(np.array([start, end]))))
        for number, middle in enumerate(((0, -0.6, -0.56), (0.6, 0, -0.56), (-0.5, -0.5, 0.6)), 1):
            x, y = from_box(np.array(middle)).tolist()
            write(painter, QRectF(x, y, 0, 0), f"axis {number}", colors.muted, size=0.85)

    def _paint_names(self, painter: QPainter, centers: Points, order: list[int]) -> None:
        """Each name goes above its class's center, unless an earlier name is in the way."""
        taken: list[QRectF] = []
        for index in order:
            name, best = self.names[index], index == self.best
            box = QRectF(0, 0, painter.fontMetrics().horizontalAdvance(name) + 6, 0.85 * self.line)
            box.moveCenter(QPointF(*centers[index].tolist()) - QPointF(0, self.line))
            if not any(map(box.intersects, taken)):
                taken.append(box)
                backing = QColor(theme.colors().window)
                backing.setAlphaF(0.75)
                painter.fillRect(box, backing)
                write(painter, box, name, theme.colors().text, size=1 if best else 0.85, bold=best)


def _paint_copies(painter: QPainter, dots: Points, color: str, size: float, tinted: bool) -> None:
    """A tint over the ground that a class covers shows overlap better than dots do, and does not rest on hue."""
    if tinted:
        tint = QColor(color)
        tint.setAlphaF(0.13)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(tint)
        painter.drawPolygon(polygon(cv2.convexHull(dots.astype(np.float32)).reshape(-1, 2)))
    painter.setPen(pen(color, size))
    painter.drawPoints(polygon(dots))
