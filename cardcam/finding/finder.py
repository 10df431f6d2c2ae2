"""The finder: a small network that knows what a card's corner looks like, and nothing of classes.

`models/finder.py` makes it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Mask, Points
from cardcam.imaging.geometry import filled
from cardcam.imaging.networks import run_network
from cardcam.imaging.pyramid import Pyramid

STRIDE = 4  # pixels to a cell of its maps
BLOCK = 32  # it takes pictures whose sides are multiples of this
SIDE_UNIT = 64  # pixels; it gives the logarithm of a side's length in these
FAINTEST_CORNER = 0.13
MOST_CORNERS = 400
INSIDE = 0.08  # of its sides: from a corner to a point that surely lies on its card


@dataclass(frozen=True, eq=False)
class Marks:
    """What the finder saw at one scale. Points are pixels of the frame."""

    scores: Floats
    corners: Points
    """Strongest first."""
    ahead: Points
    """The side that leaves each corner clockwise."""
    behind: Points
    card: Floats
    """Per cell, the probability that a card shows there."""
    edge: Floats
    hand: Floats
    cell: Floats
    """A cell's width and height in the frame."""

    def at(self, chart: Floats, points: Points, outside: float = 0) -> Floats:
        """One of the maps, at rows × columns of points."""
        to_cells = np.column_stack([np.diag(1 / self.cell), 0.5 / self.cell - 0.5])
        places = cv2.transform(np.asarray(points, np.float32), to_cells)
        return cv2.remap(chart, places, None, cv2.INTER_LINEAR, borderValue=(outside,))

    def strongest_corner(self, where: Mask) -> float:
        """Of the corners whose cards reach into these cells."""
        if not len(self.scores):
            return 0.0
        there = self.at(where.astype(np.float32), (self.corners + INSIDE * (self.ahead + self.behind))[None])[0]
        return float((self.scores * (there > 0.5)).max())

    def beside(self, outlines: Sequence[Points], reach: int = 5) -> Mask:
        """The cells whose square of this side is clear of these."""
        taken = np.zeros(self.card.shape, np.uint8)
        for outline in outlines:
            taken |= filled((outline + 0.5) / self.cell - 0.5, taken.shape)
        return np.asarray(cv2.dilate(taken, np.ones((reach, reach), np.uint8)) == 0)


def marks_in(pyramid: Pyramid, side: float) -> Marks:
    """Look at a copy with about as many pixels as a square of this side. Cards 20 to 170 pixels wide there are seen."""
    scale = side / math.sqrt(pyramid.size[0] * pyramid.size[1])
    width, height = (min(max(round(length * scale / BLOCK), 1), 40) * BLOCK for length in pyramid.size)
    answer = run_network("finder", pictures=pyramid.resized((width, height)).transpose(2, 0, 1))[0]
    heat, card, edge, hand = 0.5 + 0.5 * np.tanh(answer[:4] / 2)
    rows, columns = np.nonzero((heat > FAINTEST_CORNER) & (heat >= cv2.dilate(heat, np.ones((3, 3), np.uint8))))
    best = np.argsort(-heat[rows, columns])[:MOST_CORNERS]
    rows, columns = rows[best], columns[best]
    geometry, cell = answer[4:, rows, columns].T, np.array(pyramid.size) / (width, height) * STRIDE

    def sides(directions: Floats, lengths: Floats) -> Points:
        pixels = SIDE_UNIT * np.exp(np.clip(lengths, -3, 3)) / (np.hypot(*directions.T) + 1e-6)
        return np.asarray(directions * pixels[:, None] * cell / STRIDE)

    corners = (np.c_[columns, rows] + 0.5 + geometry[:, :2]) * cell - 0.5
    ahead, behind = sides(geometry[:, 2:4], geometry[:, 6]), sides(geometry[:, 4:6], geometry[:, 7])
    return Marks(heat[rows, columns], corners, ahead, behind, card, edge, hand, cell)
