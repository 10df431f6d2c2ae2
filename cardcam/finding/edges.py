"""Put a card's rough sides on its edges."""

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Points
from cardcam.imaging.geometry import UNIT_SQUARE, from_unit_square, is_plausible, mapped
from cardcam.imaging.light import to_light
from cardcam.imaging.pyramid import Pyramid

REACH = 0.04  # of the card's size, to either side; a printed frame may lie not much farther in
STEPS = 21  # across an edge
STRETCHES = 16  # along it

_ACROSS = np.linspace(-REACH, REACH, STEPS, dtype=np.float32)
_ALONG = np.linspace(0.1, 0.9, 3 * STRETCHES, dtype=np.float32)
_STRIP = np.dstack(np.meshgrid(_ALONG, _ACROSS))


def on_edges(pyramid: Pyramid, corners: Points) -> Points:
    """Each side moves to the straight line along which the light changes most. With no such line, it stays."""
    lines = []
    for side in range(4):
        to_frame = from_unit_square(np.roll(corners, -side, axis=0))
        start, end = _best_line(to_light(pyramid.sample(mapped(_STRIP, to_frame))))
        ends = mapped(UNIT_SQUARE[:2] + np.array([[0, start], [0, end]]), to_frame)
        lines.append(np.cross(*np.c_[ends, (1, 1)]))
    meetings = np.cross(np.roll(lines, 1, axis=0), lines)
    better = (meetings[:, :2] / (meetings[:, 2:] + 1e-12)).astype(np.float32)
    return better if is_plausible(better) else corners


def _best_line(strip: Floats) -> tuple[float, float]:
    strip = cv2.GaussianBlur(cv2.resize(strip, (STRETCHES, STEPS), interpolation=cv2.INTER_AREA), (1, 3), 0)
    slopes = np.abs(np.gradient(strip, axis=0)).sum(axis=2)
    slopes /= slopes.max(axis=0) + 0.02 * strip.mean() + 1e-6
    starts, ends = (
        each.reshape(-1, 1) for each in np.meshgrid(*2 * [np.arange(2, STEPS - 2.5, 0.5, dtype=np.float32)])
    )
    rows = starts + (ends - starts) * np.linspace(0.1, 0.9, STRETCHES, dtype=np.float32)
    columns = np.broadcast_to(np.arange(STRETCHES, dtype=np.float32), rows.shape).copy()
    offsets = (np.c_[starts, ends] / (STEPS - 1) * 2 - 1) * REACH
    support = cv2.remap(slopes, columns, rows, cv2.INTER_LINEAR).mean(axis=1) - 0.25 * np.square(offsets / REACH).sum(
        axis=1
    )
    start, end = offsets[support.argmax()]
    return float(start), float(end)
