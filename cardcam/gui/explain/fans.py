"""Tiles, each with its PBTIs as a fan of needles."""

import math

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QPainter

from cardcam.gui import theme
from cardcam.gui.explain.figure import PictureFigure, paint_fitted, pen
from cardcam.imaging.arrays import Picture, Spectrum
from cardcam.teaching.lab.insides import Tiles

GAP = 0.012  # of the figure's side, around each tile
VEIL = QColor(0, 0, 0, 110)  # lets needles show on white paper


class FansFigure(PictureFigure):
    """Zero is at twelve o'clock, as on the dials. A needle's length is its weight."""

    def __init__(self, title: str, color: str = theme.NAMED, *, caption_lines: int) -> None:
        super().__init__(title, caption_lines=caption_lines)
        self.tiles: Tiles | None = None
        self._color = color

    def show_tiles(self, tiles: Tiles | None) -> None:
        self.tiles = tiles
        self.show_picture(tiles.pictures[0] if tiles else None)

    def paint_picture(self, painter: QPainter, area: QRectF, picture: Picture) -> None:
        assert self.tiles
        across = math.isqrt(len(self.tiles.pictures))
        side, gap = area.width() / across, GAP * area.width()
        for index, (tile, pbtis) in enumerate(zip(self.tiles.pictures, self.tiles.pbtis, strict=True)):
            cell = QRectF(area.topLeft() + QPointF(index % across, index // across) * side, QSizeF(side, side))
            cell = cell.adjusted(gap, gap, -gap, -gap)
            paint_fitted(painter, cell, tile)
            painter.fillRect(cell, VEIL)
            self._paint_fan(painter, cell, pbtis, area.width() / 170)

    def _paint_fan(self, painter: QPainter, cell: QRectF, pbtis: Spectrum, width: float) -> None:
        tips = np.column_stack([pbtis.imag, -pbtis.real]) * 0.47 * cell.width()
        needles = [QLineF(cell.center(), cell.center() + QPointF(x, y)) for x, y in tips.tolist()]
        for color, times in (("black", 2), (self._color, 1)):
            painter.setPen(pen(color, times * width))
            painter.drawLines(needles)
