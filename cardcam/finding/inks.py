"""Pairs of ink spots, for a covered card whose corner does not show against the card below.

Two spots that lie close, such as a letter and a sign, fix a place, a size and a direction. So the print around them can
be compared with the gallery's pairs directly. Points are complex numbers here.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Mask, Picture, Points, Spectrum
from cardcam.imaging.geometry import as_points

CARD_SIZE = 190  # pixels: pictures are scaled so that a card is at most as large as a square of this side
WIDEST_STROKE = 19  # pixels
FAINTEST = 28  # of 255, against the paper
SPOT_SIDES = (5, 60)  # pixels
NEIGHBORS = 4
SPACINGS = (0.5, 2.2)  # in the spots' mean size
MOST_SPOTS = 900

_SAMPLES = np.add.outer(np.linspace(-0.6, 1.45, 18), 1j * np.linspace(-0.42, 0.42, 9)).ravel().astype(np.complex64)
_WEIGHTS = np.outer(np.hanning(22)[2:-2], np.hanning(11)[1:-1]).ravel().astype(np.float32) ** 0.25
PRINT_SIZE = len(_SAMPLES)


@dataclass(frozen=True, eq=False)
class InkPairs:
    """Each pair comes twice, once from either spot."""

    starts: Spectrum
    steps: Spectrum
    sizes: Floats
    """Of the smaller spot."""
    prints: Floats
    """Unit vectors."""

    def relative(self, points: Points) -> Spectrum:
        """Pairs × points, with the first spot at 0 and the second at 1."""
        return np.asarray((points @ (1, 1j) - self.starts[:, None]) / self.steps[:, None])


def ink_pairs(picture: Picture, where: Mask) -> InkPairs:
    """Of the spots whose middles lie `where`, which may have any size."""
    green = cv2.GaussianBlur(cv2.extractChannel(picture, 1), (3, 3), 0.6)
    paper = cv2.morphologyEx(green, cv2.MORPH_CLOSE, np.ones((WIDEST_STROKE,) * 2, np.uint8))
    ink = 255 - cv2.divide(green, paper, scale=255)
    half = cv2.convertScaleAbs(cv2.dilate(ink, np.ones((5, 5), np.uint8)), alpha=0.5)
    _, _, boxes, middles = cv2.connectedComponentsWithStats(cv2.compare(ink, cv2.max(half, FAINTEST), cv2.CMP_GT))
    sizes, (columns, rows) = boxes[1:, 2:4].max(axis=1), (middles[1:] * where.shape[::-1] / ink.shape[::-1]).T
    kept = np.flatnonzero(
        (SPOT_SIDES[0] <= sizes) & (sizes <= SPOT_SIDES[1]) & where[rows.astype(int), columns.astype(int)]
    )
    kept = kept[np.argsort(-boxes[1:][kept, 4])[:MOST_SPOTS]]
    spots, sizes = (middles[1:][kept] @ (1, 1j)).astype(np.complex64), sizes[kept]

    spacings = np.abs(spots - spots[:, None]) / ((sizes + sizes[:, None]) / np.float32(2))
    spacings[(spacings < SPACINGS[0]) | (sizes > 3 * sizes[:, None]) | (3 * sizes < sizes[:, None])] = np.inf
    limits = np.minimum(np.sort(spacings, axis=1)[:, :NEIGHBORS].max(axis=1, initial=0), SPACINGS[1])
    first, second = np.nonzero(spacings <= np.maximum(limits, limits[:, None]))
    starts, steps = spots[first], spots[second] - spots[first]
    prints = np.empty((0, PRINT_SIZE), np.float32)
    if len(starts):
        places = as_points(starts[:, None] + steps[:, None] * _SAMPLES)
        prints = cv2.remap(cv2.GaussianBlur(ink, (5, 5), 1.1), places, None, cv2.INTER_LINEAR).astype(np.float32)
        prints = (prints - prints.mean(axis=1, keepdims=True)) * _WEIGHTS
        prints /= np.sqrt(np.einsum("ps,ps->p", prints, prints))[:, None] + 1e-6
    return InkPairs(starts, steps, np.minimum(sizes[first], sizes[second]), prints)
