"""A card's four edges, to a fraction of a pixel.

An edge is taken at half height between background and card, in linear light: symmetric blur does not move that line.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from cardcam.vision.arrays import Floats, Picture, Points
from cardcam.vision.found import FoundObject
from cardcam.vision.light import to_light
from cardcam.vision.quads import BEFORE, NEXT, OPPOSITE, cross, sides_of

REACH = 0.32  # card widths searched on both sides of an edge: the ramp of a smear half a card long
SAMPLES = 65  # along each profile
STATIONS = 20  # profiles per side
MAX_BOW = 0.075  # of a side's length; a rounder side is not a card's
MIN_SUPPORT = 0.55  # share of the profiles that must find the fitted edge
BORDER_SUPPORT = 0.4  # what a side along the frame's border counts for
MIN_CONTRAST = 1.7  # between the two sides of the edge, in linear light
MIN_DARK_CONTRAST = 1.2  # blur washes a thin dark border out far sooner than a white one
STUB = 0.42  # share of a side; with less in view its direction is not trusted
BRIGHT_STATIONS = 9  # of two opposite sides; they set the length of a full ramp
FOOT = 0.15  # the height on the ramp at which blur is measured

_OUTWARD = np.linspace(-1, 1, SAMPLES, dtype=np.float32)
_INDEX = np.arange(SAMPLES)
_JUST_INSIDE, _JUST_OUTSIDE = np.s_[SAMPLES // 2 - 10 : SAMPLES // 2 - 2], np.s_[SAMPLES // 2 + 3 : SAMPLES // 2 + 11]
_SIDES = np.arange(4)[:, None]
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


def fit_card(gray: Picture, corners: Points, *, dark: bool = False) -> Card | None:
    """The card whose edges lie near these clockwise corners; None if there is no such card."""
    sides, lengths, normals = sides_of(corners)
    width = float(np.sort(lengths)[:2].mean())
    step = 2 * REACH * width / (SAMPLES - 1)
    on_sides = corners[:, None] + sides[:, None] * _ALONG[:, None]
    points = on_sides[:, :, None] + (normals[:, None] * (_OUTWARD * REACH * width)[:, None])[:, None]
    sampled = cv2.remap(gray, points.reshape(-1, SAMPLES, 2), None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)  # type: ignore[call-overload]
    light = to_light(sampled)
    profiles = (light[::2] + light[1::2]).reshape(4, STATIONS, SAMPLES) / 2

    place, ramp, high, low, open_side = _half_heights(-profiles if dark else profiles)
    inside, outside = np.abs(high), np.abs(low)
    offsets = (place - SAMPLES // 2) * step
    contrast = (np.maximum(inside, outside) + 1e-3) / (np.minimum(inside, outside) + 1e-3)
    seen = (contrast > (MIN_DARK_CONTRAST if dark else MIN_CONTRAST)) & (high > low)
    ramps = ramp * step

    # Where the frame ends there is no edge to find. A side that runs along it is kept as it is.
    middle = (on_sides[:, ::2] + on_sides[:, 1::2]) / 2
    room = np.minimum(middle, np.array(gray.shape[::-1]) - 1 - middle).min(axis=2)
    at_border = ((room < 2 + 0.02 * width) & ~seen).mean(axis=1) > 0.6
    seen &= room > -1
    offsets[at_border], ramps[at_border] = 0, 0

    tolerance = 0.4 + 0.008 * width + 0.1 * ramps
    # Blur rounds a corner as far as the ramps beside it reach, which would pass for a bow.
    from_corner = np.minimum(_T, 1 - _T) * lengths[:, None]
    trust = np.clip(from_corner / (1.3 * np.maximum(ramps[NEXT], ramps[BEFORE]) + 1)[:, None], 0.2, 1) ** 4
    stiffness = 0.02 + 40 * (ramps / width) ** 2
    trust *= np.where(open_side, 1, 0.25)
    curves, fits = _fit_curves(offsets, (seen | at_border[:, None]) * trust, tolerance, stiffness)
    per_side = fits.mean(axis=1)
    support = float((np.where(at_border, BORDER_SUPPORT, per_side) * lengths).sum() / lengths.sum())
    fits &= seen
    if support < MIN_SUPPORT or per_side.min() < 0.14 or at_border.sum() > 2 or not fits.any():
        return None
    fitted = sides + normals * (curves[:, 1:2] - curves[:, :1])
    for side in np.flatnonzero(per_side < STUB):
        # A stub gives a side's place but not its direction: that comes from the opposite side, or a right angle.
        direction = (
            -fitted[OPPOSITE[side]] if per_side[OPPOSITE[side]] >= STUB else fitted[BEFORE[side], ::-1] * (-1, 1)
        )
        slope = lengths[side] ** 2 * (direction @ normals[side]) / max(direction @ sides[side], 1e-6)
        start = (offsets[side] - slope * _T)[fits[side]].mean() if fits[side].any() else 0
        curves[side] = start, start + slope, 0
    if (np.abs(curves[:, 2]) > MAX_BOW * lengths + 0.1 * ramps).any():
        return None

    starts = corners + normals * curves[:, :1]
    directions = corners[NEXT] + normals * curves[:, 1:2] - starts
    sines = cross(directions, directions[BEFORE])
    if (sines > -0.3 * lengths * lengths[BEFORE]).any():
        return None
    corners = starts + directions * (cross(starts[BEFORE] - starts, directions[BEFORE]) / sines)[:, None]
    beyond = np.maximum(-corners, corners - gray.shape[::-1]).max() > 0.05 * width
    found = card_object(corners, curves[:, 2], ramps, cut_off=bool(at_border.any() or beyond), dark=dark)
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


def _half_heights(profiles: Floats) -> tuple[Floats, Floats, Floats, Floats, Floats]:
    """Where each falling profile crosses half height, each side's ramp, and the levels on both sides; in samples."""
    # A side's typical profile comes from the stations with background beyond them, not a thumb or a neighbor.
    inner, outer = profiles[..., _JUST_INSIDE].mean(axis=2), profiles[..., _JUST_OUTSIDE].mean(axis=2)
    darkest = outer.min(axis=1, keepdims=True)
    clear = outer <= darkest + 0.3 * np.maximum(inner.max(axis=1, keepdims=True) - darkest, 0)
    typical = (clear[:, None].astype(np.float32) @ profiles)[:, 0] / clear.sum(axis=1, keepdims=True, dtype=np.float32)
    everywhere = np.full(4, SAMPLES // 2)
    center, high, low = _crossing(typical, everywhere, everywhere, 0.5)
    # Only the outer half of a ramp tells its length: print disturbs the inner half.
    foot, _, _ = _crossing(typical, everywhere, everywhere, FOOT, near=center)
    ramp = np.maximum(foot - center, 0) / (1 - 2 * FOOT)
    reach = np.broadcast_to((1.3 * ramp + 6)[:, None], profiles.shape[:2])
    place, high, low = _crossing(profiles, np.broadcast_to(center[:, None], reach.shape), reach, 0.5)
    # A bowed or slanted side smears the typical profile, so the ramp is measured again, profile by profile.
    foot, _, _ = _crossing(profiles, place, reach, FOOT)
    feet = np.maximum(foot - place, 0)
    # Dark print behind a thin white border cuts a ramp short and so pushes its middle outward. The foot stays where
    # it is, and the brightest stations of this side and the opposite one show how far within it the edge lies.
    heights = np.where(clear, high - low, 0)
    paired = np.concatenate([heights, heights[OPPOSITE]], axis=1)
    brightest = np.argsort(paired, axis=1)[:, -BRIGHT_STATIONS:]
    full_height = paired[_SIDES, brightest[:, :1]]
    full_foot = np.sort(np.concatenate([feet, feet[OPPOSITE]], axis=1)[_SIDES, brightest], axis=1)[:, BRIGHT_STATIONS // 2, None]
    dimmed = np.clip(3.2 - 4 * heights / (full_height + 1e-6), 0, 1) * clear
    shortfall = dimmed * np.maximum(full_foot - feet - 0.5, 0) * 1.25
    place, feet = place - shortfall, np.sort(np.where(clear, feet + 0.8 * shortfall, SAMPLES), axis=1)
    return place, feet[np.arange(4), clear.sum(axis=1) * 2 // 5] / (1 - 2 * FOOT), high, low, clear


def _crossing(
    profiles: Floats, center: Floats, reach: Floats, height: float, near: Floats | None = None
) -> tuple[Floats, Floats, Floats]:
    """The place nearest `center` where each profile falls through `height` of its range within `reach`."""
    shape = center.shape
    profiles, center, reach = profiles.reshape(-1, SAMPLES), center.reshape(-1, 1), reach.reshape(-1, 1)
    away = (_INDEX - center).astype(np.float32)
    within = np.abs(away) <= reach
    high = profiles.max(axis=1, where=within & (away < 2), initial=-2)
    low = profiles.min(axis=1, where=within & (away > -2), initial=2)
    above = profiles - (low + height * (high - low))[:, None]
    falls = (above[:, :-1] > 0) & (above[:, 1:] <= 0)
    if near is not None:
        away = _INDEX - near[:, None]
    index = np.where(falls, np.abs(away[:, :-1] + 0.5), SAMPLES).argmin(axis=1)
    rows = np.arange(len(index))
    before, after = above[rows, index], above[rows, index + 1]
    place = index + np.clip(before / np.maximum(before - after, 1e-6), 0, 1)
    return place.reshape(shape), high.reshape(shape), low.reshape(shape)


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
