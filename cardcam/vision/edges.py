"""A card's four curved edges, to a fraction of a pixel, whatever thumb or neighbor spoils part of them."""

from dataclasses import dataclass

import cv2
import numpy as np

from cardcam.vision.arrays import Floats, Mask, Picture, Points
from cardcam.vision.found import FoundObject
from cardcam.vision.light import to_light
from cardcam.vision.profiles import SAMPLES, crossings
from cardcam.vision.quads import BEFORE, NEXT, OPPOSITE, cross, sides_of

REACH = 0.32  # card widths searched on both sides of an edge: the ramp of a smear half a card long
STATIONS = 20  # profiles per side
MAX_BOW = 0.075  # of a side's length; a rounder side is not a card's
MIN_SUPPORT = 0.55  # share of the profiles that must find the fitted edge
CRISP = 0.8  # and the share that do on a card, even with a thumb on it
BORDER_SUPPORT = 0.4  # what a side along the frame's border counts for
MIN_CONTRAST = 1.7  # between the two sides of the edge, in linear light
MIN_DARK_CONTRAST = 1.2  # blur washes a thin dark border out far sooner than a white one
STUB = 0.42  # share of a side; with less in view its direction is not trusted

_OUTWARD = np.linspace(-1, 1, SAMPLES, dtype=np.float32)
_ALONG = np.linspace(0.07, 0.93, 2 * STATIONS, dtype=np.float32)  # pairs are averaged against noise
_T = _ALONG.reshape(-1, 2).mean(axis=1)
_CURVE = np.stack([1 - _T, _T, 4 * _T * (1 - _T)], axis=1)  # offset at the start, at the end, and bow
_PAIRS = np.array([(i, j) for i in range(1, STATIONS, 2) for j in range(i + 4, STATIONS, 2)])
_THROUGH_PAIRS = (_T - _T[_PAIRS[:, :1]]) / (_T[_PAIRS[:, 1:]] - _T[_PAIRS[:, :1]])
_OUTLINE_T = np.linspace(0, 1, 6, endpoint=False, dtype=np.float32)[:, None]


@dataclass(frozen=True, eq=False)
class Card:
    found: FoundObject
    support: float
    """The share of the perimeter where an edge was found."""
    inside: float
    """Linear light just within the edge."""
    outside: float
    clear: float
    """The share of its most crowded side that has only background beyond it."""

    @property
    def corners(self) -> Points:
        assert self.found.corners is not None
        return self.found.corners


def fit_card(gray: Picture, corners: Points, *, dark: bool = False) -> Card | None:
    """The card whose edges lie near these clockwise corners; None if there is no such card."""
    sides, lengths, normals = sides_of(corners)
    width = float(np.sort(lengths)[:2].mean())
    on_sides = corners[:, None] + sides[:, None] * _ALONG[:, None]
    profiles = _profiles(gray, on_sides, normals, REACH * width)
    edge = crossings(-profiles if dark else profiles)
    step = 2 * REACH * width / (SAMPLES - 1)
    offsets, ramps, inside, outside = edge.offsets * step, edge.ramps * step, np.abs(edge.high), np.abs(edge.low)
    brighter, darker, least = (outside, inside, MIN_DARK_CONTRAST) if dark else (inside, outside, MIN_CONTRAST)
    seen = brighter + 1e-3 > least * (darker + 1e-3)

    # Where the frame ends there is no edge to find. A side that runs along it is kept as it is.
    middle = (on_sides[:, ::2] + on_sides[:, 1::2]) / 2
    room = np.minimum(middle, np.array(gray.shape[::-1]) - 1 - middle).min(axis=2)
    at_border = ((room < 2 + 0.02 * width).mean(axis=1) > 0.7) & (seen.mean(axis=1) < CRISP)
    seen &= room > -1
    offsets[at_border], ramps[at_border] = 0, 0

    tolerance = 0.4 + 0.008 * width + 0.1 * ramps
    # Blur rounds a corner as far as the ramps beside it reach, which would pass for a bow.
    from_corner = np.minimum(_T, 1 - _T) * lengths[:, None]
    trust = np.clip(from_corner / (1.3 * np.maximum(ramps[NEXT], ramps[BEFORE]) + 1)[:, None], 0.2, 1) ** 4
    stiffness = 0.02 + 40 * (ramps / width) ** 2
    trust *= np.where(edge.open, 1, 0.25)
    curves, fits = _fit_curves(offsets, (seen | at_border[:, None]) * trust, tolerance, stiffness)
    per_side = fits.mean(axis=1)
    support = float((np.where(at_border, BORDER_SUPPORT, per_side) * lengths).sum() / lengths.sum())
    fits &= seen
    if support < MIN_SUPPORT or per_side.min() < 0.14 or at_border.sum() > 2 or not fits.any():
        return None
    if per_side.min() < STUB:
        _straighten_stubs(curves, corners, offsets, fits, per_side)
    met = _meeting_points(corners + normals * curves[:, :1], corners[NEXT] + normals * curves[:, 1:2])
    if met is None or (np.abs(curves[:, 2]) > MAX_BOW * lengths + 0.1 * ramps).any():
        return None

    beyond = np.maximum(-met, met - gray.shape[::-1]).max() > 0.05 * width
    found = card_object(met, curves[:, 2], ramps, cut_off=bool(at_border.any() or beyond), dark=dark)
    level, background = float(inside[fits].mean()), np.sort(outside[fits])[fits.sum() // 3]
    clear = fits & (np.abs(outside - background) < 0.08 * abs(level - background))
    return Card(found, support, level, float(background), float(clear.mean(axis=1).min()))


def card_object(corners: Points, bows: Floats, ramps: Floats, *, cut_off: bool, dark: bool) -> FoundObject:
    """A card with its curved outline, starting at its upper short side."""
    sides, lengths, normals = sides_of(corners)
    first = int(lengths[0] + lengths[2] > lengths[1] + lengths[3])
    if normals[first] @ (0.2, 1) > 0:
        first += 2
    order = (np.arange(4) + first) % 4
    bulges = (normals * bows[:, None])[:, None] * (4 * _OUTLINE_T * (1 - _OUTLINE_T))
    outline = (corners[:, None] + sides[:, None] * _OUTLINE_T + bulges)[order].reshape(-1, 2)
    return FoundObject(
        outline.astype(np.float32),
        corners[order].astype(np.float32),
        cut_off,
        dark,
        tuple(bows[order].tolist()),
        tuple(ramps[order].tolist()),
    )


def _profiles(gray: Picture, stations: Points, normals: Points, reach: float) -> Floats:
    """Linear light along each station's outward normal, sides × STATIONS × SAMPLES."""
    outward = normals.T[:, :, None, None] * (_OUTWARD * reach)
    x, y = (stations.transpose(2, 0, 1)[..., None] + outward).reshape(2, -1, SAMPLES)
    light = to_light(cv2.remap(gray, x, y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE))
    return np.asarray((light[::2] + light[1::2]).reshape(4, STATIONS, SAMPLES) / 2)


def _straighten_stubs(curves: Floats, corners: Points, offsets: Floats, fits: Mask, shown: Floats) -> None:
    """A stub gives a side's place but not its direction: that comes from the opposite side, or a right angle."""
    sides, lengths, normals = sides_of(corners)
    fitted = sides + normals * (curves[:, 1:2] - curves[:, :1])
    for side in np.flatnonzero(shown < STUB):
        opposite = OPPOSITE[side]
        direction = -fitted[opposite] if shown[opposite] >= STUB else fitted[BEFORE[side], ::-1] * (-1, 1)
        slope = lengths[side] ** 2 * (direction @ normals[side]) / max(direction @ sides[side], 1e-6)
        start = (offsets[side] - slope * _T)[fits[side]].mean() if fits[side].any() else 0
        curves[side] = start, start + slope, 0


def _meeting_points(starts: Points, ends: Points) -> Points | None:
    """The corners where four lines meet; None if two of them are nearly parallel."""
    directions = ends - starts
    lengths = np.hypot(*directions.T)
    sines = cross(directions, directions[BEFORE])
    if (sines > -0.3 * lengths * lengths[BEFORE]).any():
        return None
    return np.asarray(starts + directions * (cross(starts[BEFORE] - starts, directions[BEFORE]) / sines)[:, None])


def _fit_curves(offsets: Floats, seen: Floats, tolerance: Floats, stiffness: Floats) -> tuple[Floats, Floats]:
    """A parabola per side, and which stations lie on it. A thumb or a neighbor may spoil most of a side."""
    first, second = offsets[:, _PAIRS[:, :1]], offsets[:, _PAIRS[:, 1:]]
    misses = (offsets[:, None] - first - (second - first) * _THROUGH_PAIRS) / tolerance[:, None, None]
    votes = (seen[:, None] / (1 + misses**2)).sum(axis=2)
    miss = misses[np.arange(4), votes.argmax(axis=1)]
    prior = np.eye(3) * 1e-3 + np.diag([0, 0, 1]) * stiffness[:, None, None]
    for softening in (3, 2, 1.5):
        weighted = _CURVE.T * (seen * np.maximum(1 - (miss / (2 * softening)) ** 2, 0) ** 2)[:, None]
        curves = np.linalg.solve(weighted @ _CURVE + prior, weighted @ offsets[..., None])[..., 0]
        miss = (offsets - curves @ _CURVE.T) / tolerance[:, None]
    return curves, (seen > 0) & (np.abs(miss) < 1.5)
