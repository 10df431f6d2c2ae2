"""The degraded copies of every class, before and after LDA, with the object moving among them."""

from collections import deque
from functools import partial

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QComboBox

from cardcam.gui import theme
from cardcam.gui.explain.figure import CORNER, Figure, PictureFigure, pen, short, write
from cardcam.gui.explain.topics.topic import Job, Topic, key_label, key_text, show_frame
from cardcam.gui.overlays import polygon
from cardcam.gui.time_slicing import update_in_turn
from cardcam.gui.widgets import PADDING, STRETCH, Panel, column, label, row
from cardcam.imaging.arrays import Floats, Points
from cardcam.teaching.lab.scatter import LEARNED_METHODS, Cloud, Scatter, hues_apart, scatter

TRAIL = 12  # earlier places of the object
OUTLIERS = 1  # percent of the copies at each end of an axis, which may fall outside the plot
MOST_DOTS = 1200  # more would only slow the painting
# One each for a lesson's ten classes. The blues are kept for the best class.
CLASS_COLORS = (
    "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#8E5FD9", "#8A8F98", "#A3B500", "#8C613C", "#E0189A", "#3DDC84",
)  # fmt: skip
MOST_TINTED = 12  # classes; with more, their tints would hide the dots


class ScatterFigure(Figure):
    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.cloud: Cloud | None = None
        self.trail: deque[Floats] = deque(maxlen=TRAIL)
        self.names: tuple[str, ...] = ()
        self.best: int | None = None
        self.hues: list[int] = []
        """A number per class that picks its color."""

    def show_cloud(self, cloud: Cloud, spot: Floats, names: tuple[str, ...], best: int | None) -> None:
        """With no `names`, the classes are not labelled."""
        if cloud is not self.cloud:
            self.trail.clear()
            self.describe(f"{cloud.purity:.0%} of the copies lie nearest their own class")
        self.cloud, self.names, self.best = cloud, names, best
        self.trail.append(spot)
        update_in_turn(self)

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

        def on_screen(points: Points) -> Points:
            return np.asarray(corner + 1.5 * line + (points - low) / (high - low + 1e-12) * (size - 3 * line))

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

    def _paint_names(self, painter: QPainter, centers: Points, order: list[int]) -> None:
        """Each name goes above its class's center, unless an earlier name is in the way."""
        taken: list[QRectF] = []
        for index in order:
            name, best = short(self.names[index]), index == self.best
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


class LearningTopic(Topic):
    title = "Learning"

    def __init__(self) -> None:
        super().__init__()
        self.frame = PictureFigure("Frame")
        self.plots = [ScatterFigure("Without learning (PCA)"), ScatterFigure("After learning (LDA, then PCA)")]
        self.method = QComboBox()
        self.method.setAccessibleName("The invariants to learn from")
        for name, text in LEARNED_METHODS.items():
            self.method.addItem(text, name)
        self.method.currentIndexChanged.connect(self.changed)
        self.key = key_label()
        heading = row(label("Learn from", "heading"), self.method, STRETCH, self.key)
        figures = row(self.frame, *self.plots, gap=PADDING)
        for place, stretch in enumerate((1, 2, 2)):
            figures.setStretch(place, stretch)
        self.setLayout(column(Panel(column(heading, figures, margin=PADDING))))

    def learn_from(self, method: str) -> None:
        self.method.setCurrentIndex(self.method.findData(method))

    def job(self) -> Job:
        return partial(scatter, method=self.method.currentData())

    def present(self, outcome: Scatter) -> None:
        show_frame(self.frame, outcome.trial)
        match, colors = outcome.trial.match, theme.colors()
        names, best = ((), None) if self.answers_hidden else (match.rivals.gallery.names, match.index)
        for plot, cloud, spot in zip(self.plots, outcome.clouds, outcome.spots, strict=True):
            plot.hues = hues_apart(outcome.clouds, len(CLASS_COLORS))
            plot.show_cloud(cloud, spot, names, best)
        copies = "degraded copies" if self.answers_hidden else f"degraded copies of {self.named(match.name)}"
        self.key.setText(key_text((colors.text, "◯", "the object"), (colors.accent, "●", copies)))
