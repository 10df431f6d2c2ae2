"""Rough quadrilaterals in level sets: whole outlines, and cards within the outline of a hand or a heap."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Integers, Picture, Points
from cardcam.vision.level_sets import LevelSet

CONVEX = 0.93  # share of its hull above which an outline is one object
MIN_SEGMENT = 7  # pixels; shorter stretches of an outline have no reliable direction
SEARCHED_PER_LEVEL = 6  # outlines that are searched for cards within them, the largest; bounds the cost of clutter
MAX_SEGMENTS = 48  # per outline, the longest
MAX_CYCLES = 64  # per outline, the best covered
CORNER_SINE = 0.6  # corners lie between 37° and 143°, which allows a steep tilt
MAX_ELONGATION = 4.5
MIN_SUPPORT = 0.55  # share of the perimeter that must be a visible edge
MIN_SIDE_SUPPORT = 0.25
MIN_STEP = 4  # codes across the edge; even a heavily blurred edge is steeper
MAX_HOLLOW = 0.25  # share of the perimeter that may run through plain background
MIN_CONTRAST = 0.1  # mean step across the edge, as a share of the level
NEXT, OPPOSITE, BEFORE = np.array([[1, 2, 3, 0], [2, 3, 0, 1], [3, 0, 1, 2]])
UNIT_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)

_STATIONS = np.linspace(0.08, 0.92, 12, dtype=np.float32)[:, None]


@dataclass(frozen=True, eq=False)
class RoughQuad:
    corners: Points
    """Clockwise."""
    dark: bool

    @cached_property
    def center(self) -> list[float]:
        return [sum(axis) / 4 for axis in self.corners.T.tolist()]

    @cached_property
    def size(self) -> float:
        return math.sqrt(cv2.contourArea(self.corners))


def rough_quads(gray: Picture, outlines: list[LevelSet], scale: float) -> list[RoughQuad]:
    """Quadrilaterals whose sides follow edges of `gray`, best first, magnified by `scale`. One card gives several."""
    proposed = []
    searched: Counter[float] = Counter()
    for outline in _distinct(outlines):
        whole, explains = _around(outline)
        proposed += [(corners, outline) for corners in whole]
        if not explains and not outline.dark and searched[outline.level] < SEARCHED_PER_LEVEL:
            searched[outline.level] += 1
            proposed += [(corners, outline) for corners in _quads_of_segments(outline)]
    if not proposed:
        return []
    corners = np.array([corners for corners, _ in proposed], np.float32)
    levels = np.array([outline.level for _, outline in proposed], np.float32)
    dark = np.array([outline.dark for _, outline in proposed])
    scores = _edge_scores(gray, corners, levels, dark)
    magnified = (corners + 0.5) * scale - 0.5
    return [RoughQuad(magnified[i], bool(dark[i])) for i in np.argsort(-scores) if scores[i] > 0]


def cross(a: Floats, b: Floats) -> Floats:
    """The 2-D cross product over the last axis: positive when b turns clockwise from a on screen."""
    return np.asarray(a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0])


def sides_of(corners: Points) -> tuple[Points, Floats, Points]:
    """Each side's vector, length and outward normal, for clockwise corners [..., 4, 2]."""
    sides = corners[..., NEXT, :] - corners
    lengths = np.maximum(np.hypot(sides[..., 0], sides[..., 1]), 1e-6)
    return sides, lengths, sides[..., ::-1] * np.array([1, -1], np.float32) / lengths[..., None]


def _distinct(outlines: list[LevelSet]) -> list[LevelSet]:
    """A sharp card has the same outline at many levels; every other one of them is enough."""
    skipped: set[tuple[int, ...]] = set()
    distinct = []
    for outline in outlines:
        place = (outline.dark, *(value // 3 for value in cv2.boundingRect(outline.contour)))
        if place not in skipped:
            distinct.append(outline)
        skipped ^= {place}
    return distinct


def _around(outline: LevelSet) -> tuple[list[Points], bool]:
    """The quadrilateral around an outline, if it is compact enough for one, and whether that is all there is to it."""
    hull = cv2.convexHull(outline.contour)
    solidity = outline.area / cv2.contourArea(hull)
    if solidity < 0.6 or len(hull := cv2.approxPolyDP(hull, 0.7, True)) < 4:
        return [], False
    corners = cv2.approxPolyN(hull.astype(np.float32), 4).reshape(-1, 2)
    if len(corners) != 4:
        return [], False
    area = cv2.contourArea(corners, True)
    return [corners if area > 0 else corners[::-1]], solidity > CONVEX and outline.area > 0.9 * abs(area)


def _quads_of_segments(outline: LevelSet) -> Points:
    """Quadrilaterals made of four straight stretches of an outline, extended until they meet."""
    tolerance = 1 + math.sqrt(outline.area) / 150
    starts = cv2.approxPolyDP(outline.contour, tolerance, True).reshape(-1, 2).astype(np.float32)
    vectors = np.concatenate([starts[1:], starts[:1]]) - starts
    lengths = np.hypot(vectors[:, 0], vectors[:, 1])
    long = np.flatnonzero(lengths >= MIN_SEGMENT * tolerance)
    if len(long) < 4:
        return np.empty((0, 4, 2))
    long = long[np.argsort(-lengths[long])[:MAX_SEGMENTS]]
    starts, lengths = starts[long], lengths[long]
    directions = vectors[long] / lengths[:, None]

    # Line i meets line j `ahead` of i's start, and `behind` j's start.
    sines = cross(directions[:, None], directions)
    offsets = (starts - starts[:, None]) / np.maximum(sines, CORNER_SINE)[..., None]
    ahead, behind = cross(offsets, directions), cross(directions[:, None], offsets)
    gap, longer = ahead - lengths[:, None], np.maximum(lengths, lengths[:, None])
    turns = (sines > CORNER_SINE) & (np.minimum(gap, behind) > -2 - 0.1 * longer) & (gap + behind < 2.2 * longer)

    a, b = np.nonzero(np.triu(turns))  # each cycle once, starting at its longest stretch
    pair, c = np.nonzero(turns[b] & (np.arange(len(long)) > a[:, None]))
    a, b = a[pair], b[pair]
    triple, d = np.nonzero(turns[c] & turns.T[a] & (np.arange(len(long)) > a[:, None]))
    cycles = np.stack([a[triple], b[triple], c[triple], d], axis=1)
    if not len(cycles):
        return np.empty((0, 4, 2))
    reach = ahead[cycles, cycles[:, NEXT]]
    covered = lengths[cycles].sum(axis=1) / (reach + behind[cycles, cycles[:, NEXT]]).sum(axis=1)
    best = np.argsort(-covered)[: min(MAX_CYCLES, np.count_nonzero(covered > 0.45))]
    return np.asarray(starts[cycles[best]] + directions[cycles[best]] * reach[best, :, None])


def _edge_scores(gray: Picture, corners: Points, levels: Floats, dark: Integers) -> Floats:
    """How well each quadrilateral follows its level; 0 for one that does not."""
    sides, lengths, normals = sides_of(corners)
    width = lengths.min(axis=1)
    on_sides = corners[:, :, None] + sides[:, :, None] * _STATIONS
    across = (normals * (1.3 + 0.03 * width)[:, None, None])[:, :, None]
    points = np.stack([on_sides - across, on_sides + across], axis=1).reshape(len(corners), -1, 2)
    # Beyond the frame is black, so that a card which fills the picture still has edges.
    sampled = cv2.remap(gray, points.astype(np.float32), None, cv2.INTER_LINEAR)
    above = sampled.reshape(-1, 2, 4, len(_STATIONS)) - levels[:, None, None, None]
    above[dark] *= -1
    inside, outside = above[:, 0], above[:, 1]
    edge = (inside > 0) & (outside < 0) & (inside - outside > MIN_STEP)
    buried = (inside > 0).mean(axis=2) > 0.9  # against a neighbor, only a stub of a side shows
    per_side = edge.mean(axis=2)
    beyond = (
        (points[:, 4 * len(_STATIONS) :] < 0) | (points[:, 4 * len(_STATIONS) :] >= np.subtract(gray.shape[::-1], 1))
    ).any(axis=2)
    on_border = beyond.reshape(edge.shape).mean(axis=2) > 0.7
    support = (per_side * np.where(on_border, 0.6, 1) * lengths).sum(axis=1) / lengths.sum(axis=1)
    steepness = ((inside - outside) * edge).mean(axis=(1, 2))
    contrast = steepness / levels
    plausible = (
        (support > MIN_SUPPORT)
        & (per_side >= np.where(on_border, 0.65, np.where(buried, 0.08, MIN_SIDE_SUPPORT))).all(axis=1)
        & (((inside < 0) & (outside < 0)).mean(axis=(1, 2)) < MAX_HOLLOW)
        & (contrast > MIN_CONTRAST)
        & (lengths.max(axis=1) < MAX_ELONGATION * width)
        & ((lengths / lengths[:, OPPOSITE]).max(axis=1) < 1.7)
    )
    return np.asarray(plausible * support**3 * steepness)
