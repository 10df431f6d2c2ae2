"""Put a card's sides on its edges, to a fraction of a pixel.

The refiner's are a hundredth of a side off. A fit makes that good, but a snapshot would keep it, and twins under blur
differ by less.
"""

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Points
from cardcam.imaging.geometry import UNIT_SQUARE, from_unit_square, is_plausible, mapped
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


def on_edges(pyramid: Pyramid, corners: Points) -> Points:
    """A sharp side moves to the straight line along which the light changes most, a blurred one to its half height."""
    sides = [from_unit_square(np.roll(corners, -side, axis=0)) for side in range(4)]
    strips = [to_light(pyramid.sample(mapped(_STRIP, to_frame))) for to_frame in sides]
    plainest = max(strips, key=_contrast)
    lines = []
    for to_frame, strip in zip(sides, strips, strict=True):
        ramp = _half_heights(to_light(pyramid.sample(mapped(_WIDE_STRIP, to_frame))))
        start, end = ramp or _own_edge(pyramid, to_frame, strip, plainest)
        ends = mapped(UNIT_SQUARE[:2] + np.array([[0, start], [0, end]]), to_frame)
        lines.append(np.cross(*np.c_[ends, (1, 1)]))
    meetings = np.cross(np.roll(lines, 1, axis=0), lines)
    better = (meetings[:, :2] / (meetings[:, 2:] + 1e-12)).astype(np.float32)
    return better if is_plausible(better) else corners


def _half_heights(strip: Floats) -> tuple[float, float] | None:
    """The middle of the edge's ramp, which symmetric blur does not move; None if the edge is sharp."""
    rises, middles = [], []
    for half in np.split(strip.sum(axis=2), 2, axis=1):
        profile = cv2.GaussianBlur(np.median(half, axis=1), (1, 3), 0).ravel()
        slopes = np.gradient(profile)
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
    # Between samples, the edge is where its slope is centered.
    near = slopes * (np.abs(np.arange(STEPS)[:, None] - rows[support.argmax()]) < 2.6) + 1e-6
    lean, start = np.polyfit(
        np.linspace(0.125, 0.875, STRETCHES), _ACROSS @ near / near.sum(axis=0), 1, w=near.max(axis=0)
    )
    return float(start), float(start + lean)
