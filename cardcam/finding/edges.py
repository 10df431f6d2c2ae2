"""Put a card's sides on its edges, to a fraction of a pixel.

The refiner's are a hundredth of a side off. A fit makes that good, but a snapshot would keep it, and twins under blur
differ by less.
"""

from functools import cache

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Points
from cardcam.imaging.geometry import from_unit_square, is_plausible, mapped
from cardcam.imaging.light import to_light
from cardcam.imaging.pyramid import Pyramid

REACH = 0.04  # of the card's size, to either side; a printed frame may lie not much farther in
RAMP_REACH = 0.25
SHARPEST_RAMP = 0.055
FOOT = 0.25  # of a ramp's height
FARTHER_IN = 0.05
NOISE, SLIGHT, ALIKE_CONTRAST = 0.02, 0.1, 0.7  # shares of a card's contrast with its ground
STEPS = 21  # across an edge
STRETCHES = 16  # along it

_ACROSS = np.linspace(-REACH, REACH, STEPS, dtype=np.float32)
_ALONG = np.linspace(0.1, 0.9, 3 * STRETCHES, dtype=np.float32)
_WIDE = np.linspace(-RAMP_REACH, RAMP_REACH, 3 * STEPS, dtype=np.float32)
_WIDE_STRIP = np.dstack(np.meshgrid(_ALONG, _WIDE))
_STRIP = np.dstack(np.meshgrid(_ALONG, _ACROSS))
_LINE = np.array([np.ones(STRETCHES), np.linspace(0.125, 0.875, STRETCHES)])


def on_edges(pyramid: Pyramid, corners: Points) -> Points:
    """A sharp side moves to the straight line along which the light changes most, a blurred one to its half height."""
    sides = [from_unit_square(np.roll(corners, -side, axis=0)) for side in range(4)]
    strips = [to_light(pyramid.sample(mapped(_STRIP, to_frame))) for to_frame in sides]
    plainest = max(strips, key=_contrast)
    ends = []
    for to_frame, strip in zip(sides, strips, strict=True):
        ramp = _half_heights(to_light(pyramid.sample(mapped(_WIDE_STRIP, to_frame))))
        start, end = ramp or _own_edge(pyramid, to_frame, strip, plainest)
        ends.append(np.array([[0, start, 1], [1, end, 1]]) @ to_frame.T)
    lines = np.cross(*np.swapaxes(ends, 0, 1))
    meetings = np.cross(np.roll(lines, 1, axis=0), lines)
    better = (meetings[:, :2] / (meetings[:, 2:] + 1e-12)).astype(np.float32)
    return better if is_plausible(better) else corners


def _half_heights(strip: Floats) -> tuple[float, float] | None:
    """The middle of the edge's ramp, which symmetric blur does not move; None if the edge is sharp."""
    rises, middles = [], []
    halves, middle = np.sort((strip @ np.ones(3, np.float32)).reshape(len(_WIDE), 2, -1)), len(_ALONG) // 4
    medians = (halves[..., middle - 1] + halves[..., middle]) / 2
    for slopes in (_gradient(len(_WIDE)) @ cv2.GaussianBlur(medians, (1, 3), 0)).T:
        peak = int(np.argmax(np.abs(slopes) * (1 - np.abs(_WIDE) / RAMP_REACH)))
        steepest = abs(slopes[peak])
        slopes = slopes / (slopes[peak] or 1)
        gaps = np.flatnonzero(slopes < 0.3)
        ramp = np.s_[gaps[gaps < peak].max(initial=-1) + 1 : gaps[gaps > peak].min(initial=len(slopes))]
        if np.ptp(_WIDE[ramp]) < SHARPEST_RAMP or slopes[peak] < 1:
            return None
        middles.append(float(np.average(_WIDE[ramp], weights=slopes[ramp])))
        rises.append((np.cumsum(slopes[ramp]) * steepest, _WIDE[ramp]))
    # Print that is smeared into the ramp moves its top, but not its foot.
    low = FOOT * min(rise[-1] for rise, _ in rises)
    feet = np.array([np.interp(low, rise, places) for rise, places in rises])
    # The halves' middles lie 0.3 and 0.7 of the way along.
    mean, lean = feet.mean() + (middles - feet).max(), 1.25 * (feet[1] - feet[0])
    return float(mean - lean), float(mean + lean)


def _own_edge(pyramid: Pyramid, to_frame: Floats, strip: Floats, plainest: Floats) -> tuple[float, float]:
    """The best line in a side's strip, unless that is a neighbor's edge, with the gap taken for a printed border.

    Such a side darkens inward to the ground that lies outside the `plainest` side, and farther in it looks like that.
    """
    contrast, from_ground = _contrast(plainest), abs(float(np.mean(strip[-1] - plainest[0])))
    if _contrast(strip) < -NOISE * contrast and from_ground < SLIGHT * contrast:
        inner = to_light(pyramid.sample(mapped(_STRIP + np.array([0, FARTHER_IN], np.float32), to_frame)))
        if _contrast(inner) / contrast > ALIKE_CONTRAST:
            start, end = _best_line(inner)
            return start + FARTHER_IN, end + FARTHER_IN
    return _best_line(strip)


def _contrast(strip: Floats) -> float:
    """How much lighter it is inside."""
    return float(np.mean(strip[-1] - strip[0]))


def _best_line(strip: Floats) -> tuple[float, float]:
    strip = cv2.GaussianBlur(cv2.resize(strip, (STRETCHES, STEPS), interpolation=cv2.INTER_AREA), (1, 3), 0)
    slopes = np.abs(_gradient(STEPS) @ strip.reshape(STEPS, -1)).reshape(strip.shape) @ np.ones(3, np.float32)
    slopes /= slopes.max(axis=0) + 0.02 * strip.mean() + 1e-6
    rows, columns, costs = _lines()
    support = cv2.remap(slopes, columns, rows, cv2.INTER_LINEAR) @ np.full(STRETCHES, 1 / STRETCHES, np.float32) - costs
    # Between samples, the edge is where its slope is centered.
    near = slopes * (np.abs(np.arange(STEPS)[:, None] - rows[support.argmax()]) < 2.6) + 1e-6
    weighted = _LINE * np.square(near.max(axis=0))
    start, lean = cv2.solve(weighted @ _LINE.T, weighted @ (_ACROSS @ near / near.sum(axis=0))[:, None].astype(float))[
        1
    ]
    return start.item(), (start + lean).item()


@cache
def _lines() -> tuple[Floats, Floats, Floats]:
    """The rows and columns that each line passes in a strip, and what it costs to be so far from the middle."""
    ends = np.dstack(np.meshgrid(*2 * [np.arange(2, STEPS - 2.5, 0.5, dtype=np.float32)])).reshape(-1, 2)
    rows = np.ascontiguousarray(ends[:, :1] + np.diff(ends) * np.linspace(0.1, 0.9, STRETCHES, dtype=np.float32))
    columns = np.broadcast_to(np.arange(STRETCHES, dtype=np.float32), rows.shape).copy()
    return rows, columns, 0.25 * np.square(ends / (STEPS - 1) * 2 - 1).sum(axis=1)


@cache
def _gradient(steps: int) -> Floats:
    """As a matrix."""
    return np.asarray(np.gradient(np.eye(steps, dtype=np.float32), axis=0))
