"""One frequency: its wave, and the arithmetic that turns its phase into a PBTI."""

import math

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter

from cardcam.gui import theme
from cardcam.gui.explain.dials import CLASS_COLOR, frequency_text
from cardcam.gui.explain.exhibit import Exhibit
from cardcam.gui.explain.figure import LEFT, LINE, RIGHT, device_size, pen, write
from cardcam.gui.picture import to_qimage
from cardcam.gui.time_slicing import update_in_turn
from cardcam.teaching.lab.stages import Phases, Stages, wave_picture

STEPS = ("φ(u)", "φ(2u)", "2φ(u)", "2[2φ(u) − φ(2u)]")
WIDTH, HEIGHT = 28, 13  # ems; with more room than this, the text grows


def arithmetic(phases: Phases, frequency: tuple[int, int]) -> list[int]:
    """The `STEPS` in whole degrees. The phases are rounded first, so that a student's own sum comes out the same."""
    single, double = (round(math.degrees(phases.at(times * np.array(frequency)))) for times in (1, 2))
    return [angle % 360 for angle in (single, double, 2 * single, 2 * (2 * single - double))]


class Probe(Exhibit):
    def __init__(self) -> None:
        super().__init__("The wave and its arithmetic")
        self.columns: list[tuple[str, list[int]]] = []
        self._stages: Stages | None = None
        self._frequency = (1, 0)

    def show_frequency(self, frequency: tuple[int, int], stages: Stages, class_name: str) -> None:
        self._frequency, self._stages = frequency, stages
        self.columns = [("Now", arithmetic(stages.phases, frequency))]
        if stages.comparison:
            self.columns.append((class_name, arithmetic(stages.comparison.phases, frequency)))
        sums = (f"{step} is {angle}°" for step, angle in zip(STEPS, self.columns[0][1], strict=True))
        self.setAccessibleDescription(f"At {frequency_text(*frequency)}, {', '.join(sums)}")
        update_in_turn(self)

    def minimumSizeHint(self) -> QSize:
        return QSize(24 * self.fontInfo().pixelSize(), round(5 * LINE * self.fontInfo().pixelSize()))

    def paint(self, painter: QPainter) -> None:
        if self._stages is None:
            return
        em = max(self.fontInfo().pixelSize(), min(self.width() // WIDTH, self.height() // HEIGHT))
        u, font = np.array(self._frequency), self.font()
        font.setPixelSize(em)
        rows, columns = self._stages.view.shape[:2]
        height = min(self.height(), HEIGHT * em)
        scale = min(height / rows, max(self.width() - 19 * em, 5 * em) / columns)
        wave = QRectF(0, (self.height() - scale * rows) / 2, scale * columns, scale * rows)
        table = QRectF(wave.right() + em, (self.height() - height) / 2, self.width() - wave.right() - em, height)
        painter.setFont(font)
        picture = wave_picture(u, float(self._stages.phases.at(u)), (rows, columns))
        painter.drawImage(wave, to_qimage(picture, device_size(painter, wave.size())))
        self._paint_table(painter, table, min(5 * em, (table.width() - 9 * em) / 2))

    def _paint_table(self, painter: QPainter, table: QRectF, width: float) -> None:
        colors, height = theme.colors(), table.height() / (len(STEPS) + 1)
        lines = [QRectF(table.left(), table.top() + n * height, table.width(), height) for n in range(len(STEPS) + 1)]
        for line, text in zip(lines, (f"u = {frequency_text(*self._frequency)}", *STEPS), strict=True):
            write(painter, line, text, colors.text, bold=line is lines[0], flags=LEFT)
        painter.setPen(pen(colors.border))
        painter.drawLine(lines[-1].topLeft(), lines[-1].topRight())
        for place, (heading, angles) in enumerate(self.columns):
            right = table.right() - (len(self.columns) - 1 - place) * width
            cells = [QRectF(right - width + 6, line.top(), width - 6, height) for line in lines]
            fitted = painter.fontMetrics().elidedText(heading, Qt.TextElideMode.ElideRight, round(width) - 6)
            for cell, text in zip(cells, (fitted, *(f"{angle}°" for angle in angles)), strict=True):
                write(painter, cell, text, colors.text, bold=cell is cells[-1], flags=RIGHT)
            painter.setPen(pen((colors.accent, CLASS_COLOR)[place], 3))
            painter.drawLine(cells[0].bottomLeft(), cells[0].bottomRight())
