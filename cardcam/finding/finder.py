"""The finder: a small network that knows a card's corner and a round thing's middle, and nothing of classes.

`models/finder.py` makes it.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Integers, Mask, Points
from cardcam.imaging.geometry import UNIT_SQUARE
from cardcam.imaging.networks import probability, run_network
from cardcam.imaging.pyramid import Pyramid

STRIDE = 4  # pixels to a cell of its maps
BLOCK = 32  # it takes pictures whose sides are multiples of this
SIDE_UNIT = 64  # pixels; it gives the logarithm of a side's length in these
FAINTEST_MARK = 0.13
MOST_MARKS = 400  # of each kind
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
    round_scores: Floats
    round_boxes: Points
    """n × 4 × 2: a square around each object that has no corners, strongest first."""

    def at(self, chart: Floats, points: Points, outside: float = 0) -> Floats:
        """One of the maps, at rows × columns of points."""
        width, height = self.cell.tolist()
        to_cells = np.array([[1 / width, 0, 0.5 / width - 0.5], [0, 1 / height, 0.5 / height - 0.5]])
        places = cv2.transform(np.asarray(points, np.float32), to_cells)
        return cv2.remap(chart, places, None, cv2.INTER_LINEAR, borderValue=(outside,))

    def strongest_mark(self, where: Mask) -> float:
        """Of the corners and middles whose objects reach into these cells."""
        places = np.vstack([self.corners + INSIDE * (self.ahead + self.behind), self.round_boxes.mean(axis=1)])
        if not len(places):
            return 0.0
        there = self.at(where.astype(np.float32), places[None])[0] > 0.5
        return float((np.concatenate([self.scores, self.round_scores]) * there).max())


def marks_in(pyramid: Pyramid, side: float) -> Marks:
    """Look at a copy with about as many pixels as a square of this side. Cards 20 to 170 pixels wide there are seen."""
    scale = side / math.sqrt(pyramid.size[0] * pyramid.size[1])
    width, height = (min(max(round(length * scale / BLOCK), 1), 40) * BLOCK for length in pyramid.size)
    answer = run_network("finder", pictures=pyramid.resized((width, height)).transpose(2, 0, 1))[0]
    heat, card, edge, hand, middles = probability(answer[[0, 1, 2, 3, 12]])
    rows, columns = _peaks(heat)
    geometry, cell = answer[4:12, rows, columns].T, np.array(pyramid.size) / (width, height) * STRIDE

    def sides(directions: Floats, lengths: Floats) -> Points:
        pixels = SIDE_UNIT * np.exp(np.clip(lengths, -3, 3)) / (np.hypot(*directions.T) + 1e-6)
        return np.asarray(directions * pixels[:, None] * cell / STRIDE)

    corners = (np.c_[columns, rows] + 0.5 + geometry[:, :2]) * cell - 0.5
    ahead, behind = sides(geometry[:, 2:4], geometry[:, 6]), sides(geometry[:, 4:6], geometry[:, 7])
    at = _peaks(middles)
    widths = SIDE_UNIT / STRIDE * np.exp(np.clip(answer[13][at], -3, 3))
    boxes = (np.c_[at[::-1]][:, None] + 0.5 + (UNIT_SQUARE - 0.5) * widths[:, None, None]) * cell - 0.5
    return Marks(
        heat[rows, columns], corners, ahead, behind, card, edge, hand, cell, middles[at], boxes.astype(np.float32)
    )


def _peaks(heat: Floats) -> tuple[Integers, Integers]:
    """The rows and columns of a map's local maxima, highest first."""
    rows, columns = np.nonzero((heat > FAINTEST_MARK) & (heat >= cv2.dilate(heat, np.ones((3, 3), np.uint8))))
    best = np.argsort(-heat[rows, columns])[:MOST_MARKS]
    return rows[best], columns[best]
