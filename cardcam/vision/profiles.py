"""Where brightness profiles across a card's sides cross its edge.

An edge is taken at half height between background and card, in linear light: symmetric blur does not move that line.
Places and lengths here are in samples.
"""

from dataclasses import dataclass

import numpy as np

from cardcam.imaging.arrays import Floats, Mask

SAMPLES = 65  # along each profile, from within the card outward
FOOT = 0.15  # the height on the ramp at which blur is measured
BRIGHT_STATIONS = 9  # of two opposite sides; they set the length of a full ramp

_MIDDLE = SAMPLES // 2
_INDEX = np.arange(SAMPLES, dtype=np.float32)
_JUST_INSIDE, _JUST_OUTSIDE = np.s_[_MIDDLE - 10 : _MIDDLE - 2], np.s_[_MIDDLE + 3 : _MIDDLE + 11]


@dataclass(frozen=True, eq=False)
class Crossings:
    """Each is sides × stations, but for `ramps`."""

    offsets: Floats
    """Outward from the profile's middle."""
    high: Floats
    low: Floats
    open: Mask
    """Whether background lies beyond, rather than a thumb or a neighbor."""
    ramps: Floats
    """Per side: how far blur carries the light outward."""


def crossings(profiles: Floats) -> Crossings:
    """`profiles` is sides × stations × SAMPLES, and falls across the edge. Each card gives four sides in a row."""
    inner, outer = profiles[..., _JUST_INSIDE].sum(axis=2), profiles[..., _JUST_OUTSIDE].sum(axis=2)
    darkest = outer.min(axis=1, keepdims=True)
    is_open = outer <= darkest + 0.3 * np.maximum(inner.max(axis=1, keepdims=True) - darkest, 0)
    counts = is_open.sum(axis=1)
    typical = (is_open / counts[:, None]).astype(np.float32)[:, None] @ profiles

    # Only the outer half of a ramp tells its length: print disturbs the inner half.
    middle = np.full((len(profiles), 1), _MIDDLE, np.float32)
    center, foot, _, _ = _half_and_foot(typical, middle, middle)
    reach = 1.3 * np.maximum(foot - center, 0) / (1 - 2 * FOOT) + 6
    place, foot, high, low = _half_and_foot(profiles, center, reach)

    feet = np.maximum(foot - place, 0)
    shortfall = _shortfall(feet, (high - low) * is_open) * is_open
    feet = np.sort(np.where(is_open, feet + shortfall, SAMPLES), axis=1)
    ramps = feet[np.arange(len(feet)), counts * 2 // 5] / (1 - 2 * FOOT)
    return Crossings(place - 1.25 * shortfall - _MIDDLE, high, low, is_open, ramps)


def _shortfall(feet: Floats, heights: Floats) -> Floats:
    """How much dark print behind a thin white border cuts each ramp short, which pushes its half height outward.

    The foot stays where it is, and the brightest stations of a side and its opposite show a full ramp.
    """
    sides = np.arange(len(feet))[:, None]
    opposite = sides[:, 0] ^ 2
    paired_heights, paired_feet = (np.concatenate([values, values[opposite]], axis=1) for values in (heights, feet))
    brightest = np.argsort(paired_heights, axis=1)[:, -BRIGHT_STATIONS:]
    full_height = paired_heights[sides, brightest[:, :1]]
    full_foot = np.sort(paired_feet[sides, brightest], axis=1)[:, BRIGHT_STATIONS // 2, None]
    dimmed = np.minimum(np.maximum(3.2 - 4 * heights / (full_height + 1e-6), 0), 1)
    return np.asarray(dimmed * np.maximum(full_foot - feet - 0.5, 0))


def _half_and_foot(profiles: Floats, center: Floats, reach: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Where each profile falls through half and through FOOT of its range near `center`, and that range."""
    away = (_INDEX - center)[:, None]
    within = np.abs(away) <= reach[:, None]
    out_of_reach = np.float32(9)  # more than any light
    high = (profiles - out_of_reach * ~(within & (away < 2))).max(axis=2)
    low = (profiles + out_of_reach * ~(within & (away > -2))).min(axis=2)
    half = _fall(profiles, (high + low) / 2, center)
    return half, _fall(profiles, low + FOOT * (high - low), half), high, low


def _fall(profiles: Floats, level: Floats, near: Floats) -> Floats:
    above = profiles - level[..., None]
    falls = (above[..., :-1] > 0) & (above[..., 1:] <= 0)
    index = np.where(falls, np.abs(_INDEX[:-1] + 0.5 - near[..., None]), SAMPLES).argmin(axis=2)
    flat = index + SAMPLES * np.arange(index.size).reshape(index.shape)
    before, after = above.take(flat), above.take(flat + 1)
    return np.asarray(index + np.minimum(np.maximum(before / np.maximum(before - after, 1e-6), 0), 1), np.float32)
