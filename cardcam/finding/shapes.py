"""Outline whatever differs from a plain background, in lightness or in color, either way round."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from cardcam.finding.proposal import PLAIN, Proposal
from cardcam.imaging.arrays import Floats, Integers, Mask, Picture, Points
from cardcam.imaging.geometry import area, clockwise, overlap, quad_around
from cardcam.imaging.pyramid import Pyramid

SIDE = 280  # pixels; the copy that is searched has as many as a square of this side
SAMPLES = 32  # a side of the grid to which the background is fitted
ROUGHEST = 7.0  # codes; a background that varies by more is not plain
FAINTEST = 5.0  # codes by which an object differs at least
NOISE_MARGIN = 4.5  # times the background's own variation
SMALLEST = 0.002  # of the frame
LEVELS = (0.12, 0.3, 0.68)  # of an object's contrast: past a halo, past a shadow, and half of its light on black
BUSIEST = 0.45  # share of the frame
MOST_SHAPES = 24
ROUGH_FILL = 0.87  # a shape that fills this much of a quadrilateral may be a card
SPREADS = (0.4, 0.82)  # a blurred card's area, over that of its light
GAPS = (8, 16, 32)  # pixels of the searched copy, across which parts may belong together
DENSEST_GROUP = 0.8  # share of its outline that the parts fill; cards that lie side by side fill more

_RESTRAINT = np.diag([1e-6] + 14 * [0.02]).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Contrast:
    """How far each pixel of a small copy is from the plain background, in codes."""

    codes: Floats
    noise: float


def contrast_of(pyramid: Pyramid) -> Contrast | None:
    """None if the background is not plain."""
    scale = min(SIDE / math.sqrt(pyramid.size[0] * pyramid.size[1]), 1)
    small = pyramid.resized((max(round(pyramid.size[0] * scale), 1), max(round(pyramid.size[1] * scale), 1)))
    small = cv2.GaussianBlur(small, (3, 3), 0)
    background, noise = _background(small)
    if noise > ROUGHEST:
        return None
    blue, green, red = cv2.split(cv2.absdiff(small, cv2.resize(background, small.shape[1::-1])))
    return Contrast(cv2.max(cv2.max(blue, green), red).astype(np.float32), noise)


def stands_out(pyramid: Pyramid, where: Mask) -> bool:
    """Whether anything there differs from a plain background. `where` may have any size."""
    small = pyramid.resized((2 * SAMPLES, 2 * SAMPLES))
    where = cv2.resize(where.astype(np.uint8), small.shape[:2], interpolation=cv2.INTER_NEAREST_EXACT)
    steps = cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
    if cv2.norm(steps, cv2.NORM_INF, where) < 2 * FAINTEST:
        return False
    background, noise = _background(small, (3, 6, 15))
    off = cv2.absdiff(small, cv2.resize(background, small.shape[:2]))
    return noise <= ROUGHEST and cv2.norm(off, cv2.NORM_INF, where) > 2 * max(FAINTEST, NOISE_MARGIN * noise)


def shape_proposals(pyramid: Pyramid, hand: Floats) -> list[Proposal]:
    """Largest first, and then groups of them. A shape may come at several levels; the first is best.

    `hand` is the finder's map, at any size.
    """
    contrast = contrast_of(pyramid)
    if contrast is None:
        return []
    codes, least = contrast.codes, max(FAINTEST, NOISE_MARGIN * contrast.noise)
    held = cv2.resize(hand, codes.shape[::-1]) > 0.5
    found = _shapes(codes, least, np.zeros_like(held))
    if held.any():
        free = _shapes(codes, least, cv2.dilate(held.astype(np.uint8), np.ones((5, 5), np.uint8)) > 0)
        touched = [(o, s * (1 - _share(held, o)) ** 8) for o, s in found]
        found = free + [(outline, s) for outline, s in touched if not any(np.array_equal(outline, o) for o, _ in free)]
    found += _groups(codes > least, found)
    to_frame = np.array(pyramid.size) / codes.shape[::-1]
    return [Proposal(clockwise((outline + 0.5) * to_frame - 0.5), score, False) for outline, score in found]


def blurred_cards(shapes: Sequence[Proposal]) -> list[Proposal]:
    """The quadrilaterals at half the light of those shapes whose light spreads well beyond it.

    Symmetric blur leaves that line where the edge was, however heavy it is.
    """
    cards = []
    for shape in shapes:
        same = [each for each in shapes if overlap(shape.hull, each.hull) > SPREADS[0]]
        halo = max((each.score for each in same if shape.area < SPREADS[1] * each.area), default=0)
        corners = quad_around(shape.outline)
        if (
            corners is not None
            and shape.area > ROUGH_FILL * area(corners)
            and all(each.area >= shape.area for each in same)
        ):
            cards.append(Proposal(corners, min(max(halo, shape.score), PLAIN)))
    return cards


def _background(small: Picture, counts: Sequence[int] = (3, 6, 6, 15, 15)) -> tuple[Picture, float]:
    """A smooth surface, grown from the picture's rim over all that agrees with it; and how much that varies."""
    samples = cv2.resize(small, (SAMPLES, SAMPLES), interpolation=cv2.INTER_NEAREST_EXACT)
    colors, (terms, rim) = samples.reshape(-1, 3).T.astype(np.float32, order="C"), _surface_terms()
    off = np.abs(colors - np.sort(colors[:, rim])[:, len(rim) // 2, None]).max(axis=0)
    chosen = np.zeros(len(off), bool)
    chosen[rim] = off[rim] <= np.sort(off[rim])[len(rim) * 7 // 10]
    for count in counts:
        weighted = terms[:count] * chosen
        weights = cv2.solve(weighted @ terms[:count].T + _RESTRAINT[:count, :count], weighted @ colors.T)[1]
        surface = weights.T @ terms[:count]
        off = np.abs(colors - surface).max(axis=0)
        noise = float(np.sort(off[rim])[len(rim) // 2])
        chosen = off <= 2.5 * noise + 1
    return cv2.convertScaleAbs(np.maximum(surface.T, 0).reshape(samples.shape)), noise


@cache
def _surface_terms() -> tuple[Floats, Integers]:
    x, y = (axis.ravel() for axis in np.meshgrid(*2 * [np.linspace(-1, 1, SAMPLES)]))
    terms = [x**across * y ** (degree - across) for degree in range(5) for across in range(degree + 1)]
    return np.array(terms, np.float32), np.flatnonzero(np.maximum(np.abs(x), np.abs(y)) > 0.85)


def _shapes(codes: Floats, least: float, left_out: Mask) -> list[tuple[Points, float]]:
    closing = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))
    codes = cv2.morphologyEx(codes, cv2.MORPH_CLOSE, closing) * ~left_out
    slopes = cv2.morphologyEx(codes, cv2.MORPH_GRADIENT, closing)
    shapes, regions = [], _outlines(codes > least)
    # Where much runs out of the frame, this is a room with a plain wall, and what hangs there is clutter.
    running_out = sum(cv2.contourArea(each) for each in regions if _cut_share(each, codes.shape) > 0) / codes.size
    plainness = float(np.clip((BUSIEST - running_out) / (BUSIEST / 2), 0.3, 1))
    for region in regions:
        left, top, width, height = cv2.boundingRect(region)
        box = np.s_[top : top + height, left : left + width]
        own = codes[box] * cv2.fillPoly(np.zeros((height, width), np.uint8), [region - (left, top)], (1,))
        peak = float(np.quantile(own[own > 0], 0.9))
        readings: list[tuple[float, Points]] = []
        for level in sorted({least, *(max(share * peak, least) for share in LEVELS)}):
            for outline in _outlines(own > level, SMALLEST * codes.size):
                outline += (left, top)
                x, y = outline.T
                cut = _cut_share(outline, codes.shape)
                # A true outline is steep for its height, all around; a shadow's or a lamp's is not.
                steepness = float(np.quantile(slopes[y, x], 0.3)) / (level + least)
                readings.append((float((1 - np.exp(-steepness)) * (1 - cut) ** 6 * min(peak / least / 3, 1)), outline))
        kept: list[Points] = []
        for strength, outline in sorted(readings, key=lambda each: -each[0] * cv2.contourArea(each[1]) ** 0.25):
            if all(np.abs(np.subtract(cv2.boundingRect(outline), cv2.boundingRect(o))).max() > 3 for o in kept):
                kept.append(outline)
                shapes.append((cv2.approxPolyDP(outline, 0.5, True).reshape(-1, 2), strength * plainness))
    return [(outline, strength) for outline, strength in shapes if len(outline) >= 3]


def _groups(marked: Mask, shapes: list[tuple[Points, float]]) -> list[tuple[Points, float]]:
    """The convex outline of each cluster of shapes, which may be one thing of several parts, such as a logo.

    It scores no higher than the best of the `shapes` in it, nor is it plain: only a gallery makes one thing of several.
    """
    parts = [part for part in _outlines(marked, 1) if not _cut_share(part, marked.shape)]
    if len(parts) < 2:
        return []
    away = cv2.distanceTransform(cv2.fillPoly(np.ones(marked.shape, np.uint8), parts, (0,)), cv2.DIST_L2, 3)
    clusters: dict[tuple[int, ...], None] = {}
    for gap in GAPS:
        labels = cv2.connectedComponents((away <= gap / 2).view(np.uint8))[1]
        owners = np.array([labels[part[0, 1], part[0, 0]] for part in parts])
        clusters |= dict.fromkeys(tuple(np.flatnonzero(owners == owner).tolist()) for owner in np.unique(owners))
    groups = []
    for members in ([parts[number] for number in cluster] for cluster in clusters if len(cluster) > 1):
        hull = cv2.convexHull(np.concatenate(members)).reshape(-1, 2)
        if sum(map(cv2.contourArea, members)) < DENSEST_GROUP * cv2.contourArea(hull):
            within = [
                each for shape, each in shapes if cv2.pointPolygonTest(hull, shape.mean(axis=0).tolist(), False) > 0
            ]
            groups.append((hull, min(max(within, default=0), PLAIN)))
    return groups


def _cut_share(outline: Points, shape: tuple[int, ...]) -> float:
    x, y = outline.T
    return float(np.mean((x == 0) | (y == 0) | (x == shape[1] - 1) | (y == shape[0] - 1)))


def _outlines(mask: Mask, smallest: float = 0) -> list[Points]:
    contours = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    large = [
        each.reshape(-1, 2) for each in contours if cv2.contourArea(each) > max(smallest or SMALLEST * mask.size, 30)
    ]
    return sorted(large, key=cv2.contourArea, reverse=True)[:MOST_SHAPES]


def _share(mask: Mask, outline: Points) -> float:
    return float(mask[cv2.fillPoly(np.zeros(mask.shape, np.uint8), [outline], (1,)) > 0].mean())
