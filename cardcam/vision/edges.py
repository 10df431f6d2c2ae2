"""A card's four curved edges, to a fraction of a pixel, whatever thumb or neighbor spoils part of them."""

from dataclasses import dataclass

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Mask, Picture, Points
from cardcam.imaging.found import FoundObject
from cardcam.imaging.light import to_light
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


def fit_cards(gray: Picture, corners: Points, dark: Mask) -> list[Card | None]:
    """For n × 4 × 2 clockwise corners, the card whose edges lie near each; None where there is no such card.

    Arrays below have a row per side, four to a card: measuring all cards at once is twice as fast.
    """
    sides, lengths, normals = sides_of(corners)
    widths = np.repeat(np.sort(lengths)[:, :2].sum(axis=1) / 2, 4)
    stations = (corners[:, :, None] + sides[:, :, None] * _ALONG[:, None]).reshape(len(widths), -1, 2)
    polarity = np.repeat(np.where(dark, -1, 1), 4).astype(np.float32)[:, None]
    edge = crossings(
        _profiles(gray, stations, normals.reshape(-1, 2) * (REACH * widths)[:, None]) * polarity[..., None]
    )
    step = 2 * REACH * widths / (SAMPLES - 1)
    offsets, ramps, inside, outside = (
        edge.offsets * step[:, None],
        edge.ramps * step,
        np.abs(edge.high),
        np.abs(edge.low),
    )
    contrast = (inside + 1e-3) / (outside + 1e-3)
    seen = np.where(polarity > 0, contrast > MIN_CONTRAST, contrast < 1 / MIN_DARK_CONTRAST)

    # Where the frame ends there is no edge to find. A side that runs along it is kept as it is.
    x, y = stations[:, ::2].transpose(2, 0, 1)
    room = np.minimum(np.minimum(x, gray.shape[1] - 1 - x), np.minimum(y, gray.shape[0] - 1 - y))
    along_border = (room < 2 + 0.02 * widths[:, None]).sum(axis=1) > 0.7 * STATIONS
    at_border = along_border & (seen.sum(axis=1) < CRISP * STATIONS)
    seen &= room > -1
    offsets[at_border], ramps[at_border] = 0, 0

    # Blur rounds a corner as far as the ramps beside it reach, which would pass for a bow.
    beside = np.maximum(ramps.reshape(-1, 4)[:, NEXT], ramps.reshape(-1, 4)[:, BEFORE])
    trust = np.clip(np.minimum(_T, 1 - _T) * (lengths / (1.3 * beside + 1)).reshape(-1, 1), 0.2, 1) ** 4
    trust *= np.where(edge.open, 1, 0.25) * (seen | at_border[:, None])
    curves, fits = _fit_curves(offsets, trust, 0.4 + 0.008 * widths + 0.1 * ramps, 0.02 + 40 * (ramps / widths) ** 2)

    shown, at_border, ramps = fits.sum(axis=1).reshape(-1, 4) / STATIONS, at_border.reshape(-1, 4), ramps.reshape(-1, 4)
    support = (np.where(at_border, BORDER_SUPPORT, shown) * lengths).sum(axis=1) / lengths.sum(axis=1)
    plausible = (support >= MIN_SUPPORT) & (shown.min(axis=1) >= 0.14) & (at_border.sum(axis=1) <= 2)
    fits &= seen
    cards: list[Card | None] = [None] * len(corners)
    for index in np.flatnonzero(plausible).tolist():
        rows = np.s_[4 * index : 4 * index + 4]
        curve, on_edge, normal = curves[rows], fits[rows], normals[index]
        if shown[index].min() < STUB:
            _straighten_stubs(curve, corners[index], offsets[rows], on_edge, shown[index])
        met = _meeting_points(corners[index] + normal * curve[:, :1], corners[index, NEXT] + normal * curve[:, 1:2])
        rounded = (np.abs(curve[:, 2]) > MAX_BOW * lengths[index] + 0.1 * ramps[index]).any()
        if met is None or rounded or not on_edge.any():
            continue
        cut_off = at_border[index].any() or np.maximum(-met, met - gray.shape[::-1]).max() > 0.05 * widths[4 * index]
        found = card_object(met, curve[:, 2], ramps[index], cut_off=bool(cut_off), dark=bool(dark[index]))
        cards[index] = Card(found, float(support[index]), *_levels(inside[rows], outside[rows], on_edge))
    return cards


def _levels(inside: Floats, outside: Floats, on_edge: Mask) -> tuple[float, float, float]:
    """A card's `inside`, `outside` and `clear`."""
    beyond = np.sort(outside[on_edge])
    level, background = float(inside[on_edge].sum()) / len(beyond), float(beyond[len(beyond) // 3])
    clear = on_edge & (np.abs(outside - background) < 0.08 * abs(level - background))
    return level, background, int(clear.sum(axis=1).min()) / STATIONS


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


def _profiles(gray: Picture, stations: Points, reaches: Points) -> Floats:
    """Linear light through each station, from one reach within to one reach beyond: sides × STATIONS × SAMPLES."""
    outward = reaches.T[:, :, None, None] * _OUTWARD
    x, y = (stations.transpose(2, 0, 1)[..., None] + outward).reshape(2, -1, SAMPLES)
    light = to_light(cv2.remap(gray, x, y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE))
    return np.asarray((light[::2] + light[1::2]).reshape(-1, STATIONS, SAMPLES) / 2)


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
    votes = (1 / (1 + misses * misses)) @ seen[..., None]
    miss = misses[np.arange(len(misses)), votes[..., 0].argmax(axis=1)]
    prior = np.eye(3) * 1e-3 + np.diag([0, 0, 1]) * stiffness[:, None, None]
    for softening in (3, 2, 1.5):
        weighted = _CURVE.T * (seen * np.maximum(1 - (miss / (2 * softening)) ** 2, 0) ** 2)[:, None]
        curves = np.linalg.solve(weighted @ _CURVE + prior, weighted @ offsets[..., None])[..., 0]
        miss = (offsets - curves @ _CURVE.T) / tolerance[:, None]
    return curves, (seen > 0) & (np.abs(miss) < 1.5)
