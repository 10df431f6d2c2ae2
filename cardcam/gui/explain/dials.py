"""The PBTIs as dials: one needle for the object, and one for the best class."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter

from cardcam.gui import theme
from cardcam.gui.explain.figure import LEFT, LINE, pen, write
from cardcam.gui.explain.picking import Picker
from cardcam.gui.time_slicing import update_in_turn
from cardcam.imaging.arrays import Floats, Integers

CLASS_COLOR = theme.SERIES[1]
READING = "0° is up, and angles run clockwise"
SMALLEST_LABELLED = 2.3  # lines of text; a smaller dial has no room for its frequency


def frequency_text(u1: int, u2: int) -> str:
    return f"({u1}, {u2})".replace("-", "−")


class Dials(Picker):
    """Zero is at twelve o'clock. The arrow keys choose one frequency after another."""

    def __init__(self) -> None:
        super().__init__("PBTI dials")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.frequencies: list[tuple[int, int]] = []
        self.angles: Floats = np.empty(0)
        self.class_angles: Floats | None = None
        self.class_name = ""

    def show_angles(self, frequencies: Integers, angles: Floats, class_angles: Floats | None, name: str) -> None:
        self.frequencies = [(u1, u2) for u1, u2 in frequencies.tolist()]
        self.angles, self.class_angles, self.class_name = angles, class_angles, name
        update_in_turn(self)

    def minimumSizeHint(self) -> QSize:
        return QSize(200, 75)

    def cells(self) -> list[QRectF]:
        """The grid that makes the dials largest."""
        count, room = len(self.frequencies), self.height() - self._line

        def diameter(rows: int) -> float:
            size = QSizeF(self.width() / math.ceil(count / rows), room / rows)
            return min(size.width(), size.height() - self._label_height(size))

        rows = max(range(1, count + 1), key=diameter, default=1)
        columns = max(1, math.ceil(count / rows))
        width, height = self.width() / columns, room / rows
        return [QRectF(n % columns * width, n // columns * height, width, height) for n in range(count)]

    def paint(self, painter: QPainter) -> None:
        for index, cell in enumerate(self.cells()):
            self._paint_dial(painter, index, cell)
        self._paint_legend(painter)

    def frequency_at(self, position: QPointF) -> tuple[int, int] | None:
        dials = zip(self.frequencies, self.cells(), strict=True)
        return next((frequency for frequency, cell in dials if cell.contains(position)), None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()))
        if step and self.frequencies:
            index = self.frequencies.index(self.frequency) + step if self.frequency in self.frequencies else 0
            self.picked.emit(*self.frequencies[index % len(self.frequencies)])
        else:
            super().keyPressEvent(event)

    @property
    def _line(self) -> float:
        return LINE * self.fontInfo().pixelSize()

    def _paint_legend(self, painter: QPainter) -> None:
        colors, line = theme.colors(), self._line
        needles = [(colors.accent, line / 7, "the object")]
        needles += [(CLASS_COLOR, line / 2.5, f"{self.class_name}'s snapshot")] * (self.class_angles is not None)
        texts = [*(text for *_, text in needles), READING]
        widths = [painter.fontMetrics().horizontalAdvance(text) for text in texts]
        size = min(0.85, (self.width() - 2.2 * line * len(needles)) / sum(widths))
        left, y = (self.width() - size * sum(widths) - 2.2 * line * len(needles)) / 2, self.height() - line / 2
        for (color, width, text), advance in zip(needles, widths, strict=False):
            painter.setPen(pen(color, width))
            painter.drawLine(QPointF(left + line / 4, y), QPointF(left + line, y))
            write(painter, QRectF(left + 1.4 * line, y, 0, 0), text, colors.muted, size=size, flags=LEFT)
            left += 2.2 * line + size * advance
        write(painter, QRectF(left, y, 0, 0), READING, colors.muted, size=size, flags=LEFT)

    def _label_height(self, cell: QSizeF) -> float:
        line = self._line
        return 0.85 * line if min(cell.width(), cell.height()) >= SMALLEST_LABELLED * line else 0

    def _paint_dial(self, painter: QPainter, index: int, cell: QRectF) -> None:
        colors, frequency = theme.colors(), self.frequencies[index]
        label = self._label_height(cell.size())
        radius = 0.45 * min(cell.width(), cell.height() - label)
        center = cell.center() - QPointF(0, label / 2)
        # The object's PBTI at −u is minus that at u, so only one of the two has a dial.
        chosen = self.frequency in (frequency, (-frequency[0], -frequency[1]))
        painter.setPen(pen(colors.text if chosen else colors.bar, 3 if chosen and self.hasFocus() else 1.5))
        painter.setBrush(QColor(colors.accent_wash if chosen else colors.window))
        painter.drawEllipse(center, radius, radius)
        painter.drawLine(center - QPointF(0, radius), center - QPointF(0, 0.8 * radius))
        # An edge in the face's color keeps the thin needle distinct on the wide one.
        needles = (
            (self.class_angles, CLASS_COLOR, 0.66, 0.42),
            (self.angles, colors.window, 0.8, 0.23),
            (self.angles, colors.accent, 0.8, 0.15),
        )
        for angles, color, length, width in needles:
            if angles is not None:
                tip = QPointF(math.sin(angles[index]), -math.cos(angles[index])) * radius * length
                painter.setPen(pen(color, width * radius))
                painter.drawLine(center, center + tip)
        if label:
            box = QRectF(cell.left(), center.y() + radius + 1, cell.width(), label)
            write(painter, box, frequency_text(*frequency), colors.text if chosen else colors.muted, size=0.8)
