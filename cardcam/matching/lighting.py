"""The forward model: a blurred template, lit to match, before a background that is read off the frame.

    expected = tint × shading × (kernel ∗ (alpha × (template + veil))) + background × (1 − kernel ∗ alpha)

Shading and background are smooth, and the tint and the veil are bounded, so none of them can draw a mark.
Pictures here are planes, [channel, y, x], with one channel or three. A layer has alpha as one more.
"""

import math
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats
from cardcam.matching.pose import grid
from cardcam.matching.window import resized

CELLS = 32  # a side of the copies on which light is fitted
SHADING_REACH = 3.5  # cells
CAST_REACH, MOST_CAST = 5.0, 1.2
BACKGROUND_REACH = 2.0
MOST_TINT = 1.3  # logarithm of a channel's gain over the mean; an orange lamp takes about this from blue
VEILS = (-0.35, 0.5)  # of the template's mean light: crushed blacks, and flare
PLAIN_MISFIT = 0.12  # in root light, of white; a broad patch that is off by more is something else, such as a thumb

_MIDDLE = np.s_[CELLS // 8 : -CELLS // 8 : 2, CELLS // 8 : -CELLS // 8 : 2]
_OUTWARDNESS = np.abs(2 * grid(CELLS) - 1).max(axis=2) ** 12 + np.float32(0.05)  # the farther out, the less spill
_NO_TINT = np.ones(1, np.float32)


@dataclass(frozen=True, eq=False)
class Lighting:
    tint: Floats
    veil: float
    gain: Floats
    """Tint times shading."""
    background: Floats
    trust: Floats
    """CELLS × CELLS: 1 where the model explains the broad look of the view, near 0 on what lies in front or beside."""

    @classmethod
    def fitted(cls, seen: Floats, layer: Floats, visible: Floats, trust: Floats | None) -> "Lighting":
        side, channels = seen.shape[-1], len(seen)
        seen, layer, visible = resized(seen, CELLS), resized(layer, CELLS), resized(visible, CELLS)
        model, cover = layer[:-1], layer[-1]
        bare = 1 - cover
        inside = np.square(cover * cover) * (visible if trust is None else visible * trust) + 1e-6
        outside = (np.square(bare * bare) * _OUTWARDNESS * visible + 1e-9) * bare
        exposed = _smoothed(outside * bare, BACKGROUND_REACH) + 1e-20

        def behind(drawn: Floats) -> Floats:
            return np.maximum(_smoothed(outside * (seen - drawn), BACKGROUND_REACH) / exposed, 0)

        # White shows the color of the light best, so the palest parts count most.
        pale = (inside * np.square(np.minimum.reduce(model))).ravel() + 1e-12
        gains = (seen.reshape(channels, -1) @ pale + 1e-12) / (model.reshape(channels, -1) @ pale + 1e-12)
        level = max(sum(gains.tolist()) / channels, 1e-6)
        tint = _NO_TINT if channels == 1 else _bounded(gains / level, math.exp(MOST_TINT))
        tints = tint[:, None, None]
        own = seen - behind(model * (level * tints)) * bare

        gray, drawn, even = np.add.reduce(own), np.add.reduce(model * tints), cover * sum(tint.tolist())
        shading = _smooth_ratio(gray, drawn, inside, SHADING_REACH)
        veil = _veil(gray, drawn * shading, even * shading, inside)
        usual = float(np.vdot(drawn, inside)) / (float(np.vdot(even, inside)) + 1e-9)
        veil = min(max(veil, VEILS[0] * usual), VEILS[1] * usual)
        gain = tints * _smooth_ratio(gray, drawn + veil * even, inside, SHADING_REACH)
        model = model + veil * cover
        if channels > 1:  # two lamps, or a lens's own cast, tint paper unevenly
            cast = _smooth_ratio(own, model * gain, pale.reshape(bare.shape), CAST_REACH)
            gain *= _bounded(cast / (np.add.reduce(cast) / channels + 1e-6), MOST_CAST)
        model *= gain
        background = behind(model)
        trust = _trust(seen, model + background * bare, visible)
        return cls(tint, veil, resized(gain, side), resized(background, side), trust)

    def shown(self, layer: Floats) -> Floats:
        """A template's layer, sharp or blurred, in this light and before this background."""
        shown = self.gain * self.veil - self.background
        shown *= layer[-1]
        shown += self.background
        shown += self.gain * layer[:-1]
        return np.asarray(shown)


def within_range(light: Floats) -> Floats:
    """Clipped at black and white, as a camera does."""
    flat = cv2.threshold(light.reshape(-1, light.shape[-1]), 0, 0, cv2.THRESH_TOZERO)[1]
    return cv2.threshold(flat, 1, 1, cv2.THRESH_TRUNC, flat)[1].reshape(light.shape)


def _trust(seen: Floats, expected: Floats, visible: Floats) -> Floats:
    expected = np.sqrt(within_range(expected))
    off = _smoothed((np.sqrt(seen) - expected) * visible, 0.9)
    misfit = np.add.reduce(off * off)
    usual = np.sort(misfit[_MIDDLE], axis=None)
    misfit /= max(len(off) * (PLAIN_MISFIT * max(float(expected.max()), 0.05)) ** 2, 3 * float(usual[len(usual) // 2]))
    return np.asarray(1 / (1 + misfit * misfit))


def _bounded(ratios: Floats, most: float) -> Floats:
    return np.minimum(np.maximum(ratios, 1 / most), most)


def _smooth_ratio(values: Floats, basis: Floats, weights: Floats, reach: float) -> Floats:
    """The smooth, non-negative field that best takes `basis` to `values`."""
    weighted = weights * basis
    return np.maximum(_smoothed(weighted * values, reach) / (_smoothed(weighted * basis, reach) + 1e-20), 0)


def _smoothed(planes: Floats, reach: float) -> Floats:
    matrix = _smoothing(reach)
    return np.asarray(matrix @ planes @ matrix)


@cache
def _smoothing(reach: float) -> Floats:
    """A Gaussian with long tails, so that it reaches cells far from any weight."""
    apart = np.abs(np.arange(CELLS) - np.arange(CELLS)[:, None]) / reach
    weights = np.exp(-(apart**2) / 2) + 0.003 / (1 + apart**2)
    return np.asarray(weights / weights[CELLS // 2].sum(), np.float32)


def _veil(seen: Floats, model: Floats, even: Floats, weights: Floats) -> float:
    """The light that, added all over the template, gives its print the contrast that is seen."""
    columns = np.array([model, even, seen]).reshape(3, -1)
    (a, b, first), (_, d, second) = ((columns[:2] * weights.ravel()) @ columns.T).tolist()
    d *= 1.0005  # a blank template has no contrast to match
    gain, offset = d * first - b * second, a * second - b * first
    return float(offset / gain) if gain > 0 else 0.0
