"""The forward model: a blurred template, lit to match, before a background that is read off the frame.

    expected = tint × shading × (kernel ∗ (alpha × (template + veil))) + background × (1 − kernel ∗ alpha)

Shading and background are smooth, and the tint and the veil are bounded, so none of them can draw a mark.
Pictures here are planes, [channel, y, x], with one channel or three. A layer has alpha as one more.
"""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats
from cardcam.matching.pose import grid

CELLS = 32  # a side of the copies on which light is fitted
SHADING_REACH = 3.5  # cells
CAST_REACH, MOST_CAST = 5.0, 1.2
BACKGROUND_REACH = 2.0
MOST_TINT = 1.3  # logarithm of a channel's gain over the mean; an orange lamp takes about this from blue
VEILS = (-0.35, 0.5)  # of the template's mean light: crushed blacks, and flare
PLAIN_MISFIT = 0.12  # in root light, of white; a broad patch that is off by more is something else, such as a thumb

_MIDDLE = np.s_[CELLS // 8 : -CELLS // 8 : 2, CELLS // 8 : -CELLS // 8 : 2]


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
        side = len(visible)
        seen, layer, visible = (resized(each, CELLS) for each in (seen, layer, visible))
        model, cover = layer[:-1], layer[-1]
        bare = 1 - cover
        inside = np.square(cover * cover) * visible * (1 if trust is None else trust) + 1e-6
        outside = np.square(bare * bare) * _outwardness() * visible + 1e-9

        # White shows the color of the light best, so the palest parts count most.
        pale = (inside * np.square(model.min(axis=0))).ravel() + 1e-12
        gains = (seen.reshape(len(seen), -1) @ pale + 1e-12) / (model.reshape(len(seen), -1) @ pale + 1e-12)
        level = max(float(gains.sum()) / len(gains), 1e-6)
        tint = np.clip(gains / level, np.exp(-MOST_TINT), np.exp(MOST_TINT), dtype=np.float32)[:, None, None]
        model = model * tint
        background = _smooth_ratio(seen - level * model, bare, outside, BACKGROUND_REACH)

        own, drawn = (seen - background * bare).sum(axis=0), model.sum(axis=0)
        shading = _smooth_ratio(own, drawn, inside, SHADING_REACH)
        even = cover * float(tint.sum())
        veil = _veil(own, drawn * shading, even * shading, inside)
        veil = float(np.clip(veil, *np.multiply(VEILS, np.vdot(drawn, inside) / (np.vdot(even, inside) + 1e-9))))
        shading = _smooth_ratio(own, drawn + veil * even, inside, SHADING_REACH)
        model = (model + veil * tint * cover) * shading
        gain = tint * shading
        if len(seen) > 1:  # two lamps, or a lens's own cast, tint paper unevenly
            cast = _smooth_ratio(seen - background * bare, model, pale.reshape(bare.shape), CAST_REACH)
            cast = np.clip(cast / (cast.mean(axis=0) + 1e-6), 1 / MOST_CAST, MOST_CAST)
            model, gain = model * cast, gain * cast
        background = _smooth_ratio(seen - model, bare, outside, BACKGROUND_REACH)

        expected = np.sqrt(np.clip(model + background * bare, 0, 1))
        off = _smoothed((np.sqrt(seen) - expected) * visible, 0.9)
        misfit = (off * off).sum(axis=0) / (len(off) * (PLAIN_MISFIT * max(float(expected.max()), 0.05)) ** 2)
        usual = np.sort(misfit[_MIDDLE], axis=None)
        misfit /= max(1.0, 3 * float(usual[len(usual) // 2]))
        return cls(tint.ravel(), veil, resized(gain, side), resized(background, side), 1 / (1 + misfit**2))

    def shown(self, layer: Floats) -> Floats:
        """A template's layer, sharp or blurred, in this light and before this background."""
        return np.asarray(self.gain * (layer[:-1] + self.veil * layer[-1]) + self.background * (1 - layer[-1]))


def resized(planes: Floats, side: int) -> Floats:
    """[..., y, x] at another size."""
    if planes.ndim == 3:
        return resized(planes[0], side)[None] if len(planes) == 1 else np.stack([resized(p, side) for p in planes])
    while len(planes) > side:  # halving is OpenCV's fast case
        planes = cv2.resize(planes, (len(planes) // 2,) * 2, interpolation=cv2.INTER_AREA)
    return cv2.resize(planes, (side, side)) if len(planes) < side else planes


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
    columns = np.stack([model.ravel(), even.ravel(), seen.ravel()])
    (a, b, first), (_, d, second) = ((columns[:2] * weights.ravel()) @ columns.T).tolist()
    d *= 1.0005  # a blank template has no contrast to match
    gain, offset = d * first - b * second, a * second - b * first
    return float(offset / gain) if gain > 0 else 0.0


@cache
def _outwardness() -> Floats:
    """The farther from the object, the less of its spill."""
    return np.asarray(np.abs(2 * grid(CELLS) - 1).max(axis=2) ** 12 + 0.05, np.float32)
