"""Which parts of an object show, given the outlines of those that lie on it."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Mask, Points
from cardcam.recognition.result import RecognizedObject

FAINT = 0.3  # the opacity of a hidden stretch
PIECES = 256  # of an outline; it changes from shown to hidden at the nearest one
_GRID = 256  # cells across the points that are tested
_SHARES = np.arange(0.5, PIECES) / PIECES


def object_at(objects: Sequence[RecognizedObject], x: float, y: float) -> RecognizedObject | None:
    """The one that shows at this point. If the covers leave that open, the one of which most shows."""

    def depth(each: RecognizedObject) -> tuple[int, float, float]:
        above = sum(cv2.pointPolygonTest(cover.astype(np.float32), (x, y), False) > 0 for cover in each.covers)
        return above, -each.visible, each.found.area

    return min((each for each in objects if each.found.contains(x, y)), key=depth, default=None)


def split_outline(outline: Points, covers: Sequence[Points]) -> tuple[list[Points], list[Points]]:
    """The stretches that show, and those that are hidden, as open lines."""
    if not covers:
        return [np.concatenate([outline, outline[:1]])], []
    closed, along = _closed(outline)
    points = _at(closed, along, np.sort(np.concatenate([along, _SHARES * along[-1]])))
    hidden = is_hidden((points[:-1] + points[1:]) / 2, covers)
    cuts = [0, *(np.flatnonzero(hidden[1:] != hidden[:-1]) + 1).tolist(), len(hidden)]
    stretches: tuple[list[Points], list[Points]] = ([], [])
    for start, end in pairwise(cuts):
        straightened = cv2.approxPolyDP(points[start : end + 1].astype(np.float32), 0.2, False)  # far fewer to draw
        stretches[int(hidden[start])].append(straightened[:, 0])
    return stretches


def is_hidden(points: Points, covers: Sequence[Points]) -> Mask:
    """For each point, whether it is under a cover or flush with one's edge, as down the side of a column."""
    left, top, *sides = cv2.boundingRect(points.astype(np.float32))
    origin, scale = np.array([left, top]), (_GRID - 2) / max(sides)
    covered = np.zeros((_GRID, _GRID), np.uint8)
    for cover in covers:
        corners = [np.rint((cover - origin) * scale).astype(np.int32)]
        cv2.polylines(cv2.fillPoly(covered, corners, (1,)), corners, True, (1,), 3)
    x, y = np.rint((points - origin) * scale).astype(int).T
    return np.asarray(covered[y, x] > 0)


def spaced(outline: Points, count: int) -> Points:
    """Points at even steps around an outline."""
    closed, along = _closed(outline)
    return _at(closed, along, np.arange(0.5, count) / count * along[-1])


def _closed(outline: Points) -> tuple[Floats, Floats]:
    """Its points as complex numbers, the first again at the end; and how far along it each lies."""
    closed = np.concatenate([outline, outline[:1]]) @ (1, 1j)
    return closed, np.concatenate([[0], np.abs(closed[1:] - closed[:-1]).cumsum()])


def _at(closed: Floats, along: Floats, stops: Floats) -> Points:
    return np.interp(stops, along, closed).view(float).reshape(-1, 2)
