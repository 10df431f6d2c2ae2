"""A picture of the low frequencies, in which one can be chosen and the radius dragged."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter

from cardcam.gui import theme
from cardcam.gui.explain.figure import RIGHT, PictureFigure, device_size, pen, write
from cardcam.gui.explain.picking import Picker
from cardcam.gui.picture import to_qimage
from cardcam.imaging.arrays import Mask, Picture
from cardcam.teaching.lab.stages import REACH

CELLS = 2 * REACH + 1
RING_GAP = 0.3  # cells between the outermost frequencies' centers and the ring, so that they lie inside it
GRIP = 0.9  # cells from the ring's knob within which it can be dragged


class SpectrumFigure(PictureFigure, Picker):
    """A square marks the frequency u that is chosen, and a small circle 2u."""

    radius_dragged = Signal(float)
    axis_room = (1.6, 0.7)

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.setMouseTracking(True)
        self.radius = 0.0
        self._dragging = False
        self.marked: Mask = np.zeros((CELLS, CELLS), bool)
        """Cells that get a dot."""

    def position_of(self, u1: float, u2: float) -> QPointF:
        area = self.area()
        return area.center() + QPointF(u1, u2) * (area.width() / CELLS)

    def paint_figure(self, painter: QPainter, area: QRectF) -> None:
        """u₁ runs to the right and u₂ down, as x and y do."""
        color, (beside, below) = theme.colors().muted, (lines * self.line for lines in self.axis_room)
        for u, text in ((-REACH, f"−{REACH}"), (0, "0"), (REACH, f"{REACH}"), (REACH / 2, "")):
            at = self.position_of(u, u)
            write(painter, QRectF(at.x(), area.bottom() + 2, 0, below), text or "u₁ →", color, size=0.8)
            left = QRectF(area.left() - beside, at.y(), beside - 3, 0)
            write(painter, left, text or "u₂ ↓", color, size=0.8, flags=RIGHT)
        super().paint_figure(painter, area)

    def paint_picture(self, painter: QPainter, area: QRectF, picture: Picture) -> None:
        # A cell is a frequency, so it is enlarged here: a viewer of a saved file would smooth it.
        painter.drawImage(area, to_qimage(picture).scaled(device_size(painter, area.size())))
        cell, ring = area.width() / CELLS, self.radius + RING_GAP
        dots = [area.center() + QPointF(u1, u2) * cell for u2, u1 in (np.argwhere(self.marked) - REACH).tolist()]
        for color, width in (("black", 0.45), (theme.SERIES[6], 0.3)):
            painter.setPen(pen(color, width * cell))
            painter.drawPoints(dots)

        # A dark line under a bright one shows on every color of the map.
        u1, u2 = self.frequency
        for color, width in (("black", 0.42), (theme.NAMED, 0.24)):
            painter.setPen(pen(color, width * cell))
            painter.drawEllipse(area.center(), ring * cell, ring * cell)
        painter.setPen(pen("black", 0.12 * cell))
        painter.setBrush(QColor(theme.NAMED))
        painter.drawEllipse(self.position_of(-ring, 0), 0.6 * cell, 0.6 * cell)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for color, width in (("black", 0.3), ("white", 0.15)):
            painter.setPen(pen(color, width * cell))
            painter.drawRect(QRectF(self.position_of(u1 - 0.55, u2 - 0.55), QSizeF(1.1, 1.1) * cell))
            painter.drawEllipse(self.position_of(2 * u1, 2 * u2), 0.4 * cell, 0.4 * cell)

    def frequency_at(self, position: QPointF) -> tuple[int, int] | None:
        u = self._cycles(position).toPoint()
        return (u.x(), u.y()) if 0 < max(abs(u.x()), abs(u.y())) <= REACH and not self._on_knob(position) else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._dragging = self._on_knob(event.position())
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._dragging and event.buttons() & Qt.MouseButton.LeftButton:
            u = self._cycles(event.position())
            self.radius_dragged.emit(math.hypot(u.x(), u.y()) - RING_GAP)
        else:
            on_knob = self._on_knob(event.position())
            self.setCursor(Qt.CursorShape.SizeHorCursor if on_knob else Qt.CursorShape.PointingHandCursor)

    def _cycles(self, position: QPointF) -> QPointF:
        area = self.area()
        return (position - area.center()) * (CELLS / area.width())

    def _on_knob(self, position: QPointF) -> bool:
        u = self._cycles(position)
        return math.hypot(u.x() + self.radius + RING_GAP, u.y()) < GRIP
