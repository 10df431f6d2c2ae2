"""Compare two half-size prints by tone and color, allowing for the light and the camera but no more."""

import math
from functools import cache

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Light
from cardcam.imaging.view import HALF
from cardcam.vision.fields import pooled, spread, typical_energy
from cardcam.vision.signature import OPPONENT

SATURATION = (0.5, 1.8)  # how far cameras differ in the strength of a color
HUE = 0.35  # radians; and in its hue. Red and purple are about 1 apart
LIGHT_SHARE = 0.4  # of lightness in what a color error is measured against: cameras err far less on black than on red

_QUARTER = HALF // 2


def without_tint(seen: Light, expected: Light, weight: Floats) -> Light:
    """Divide out the color of the light, which varies slowly and shows best on bright parts."""
    planes = np.concatenate([seen, expected], axis=2).transpose(2, 0, 1)
    bright = np.minimum(np.abs(planes[3] + planes[4] + planes[5]) / 3, 1)
    sums = pooled(planes * (weight * bright * bright * bright), 4) + 0.01
    tint = np.maximum(sums[:3] / sums[3:], 0.1)
    tint /= (OPPONENT[0, :, None, None] * tint).sum(axis=0)
    return np.asarray(seen / spread(tint, HALF).transpose(1, 2, 0))


def perceived(light: Light) -> Light:
    """In linear light a dark green and a dark purple are both nearly black."""
    return np.sqrt(np.maximum(light, 0) + np.float32(0.03))


def compare_broadly(expected: Light, seen: Light, printed: Floats, spill: float) -> tuple[float, float, float]:
    """Mismatches as shares of the print's own strength: of tone, of color, and of color in the worst patch."""
    planes = np.dstack([cv2.transform(expected, OPPONENT), cv2.transform(seen, OPPONENT), np.ones_like(printed)])
    planes = cv2.resize(planes * printed[..., None], (_QUARTER, _QUARTER), interpolation=cv2.INTER_AREA)
    planes = np.ascontiguousarray(planes.transpose(2, 0, 1))
    weight = planes[6]
    near, far = (smoother @ planes @ smoother for smoother in (_smoother(1.0), _smoother(round(4 + 0.2 * spill))))
    planes = near[:6] / (near[6] + 1e-3) - far[:6] / (far[6] + 1e-3)
    known_light, seen_light = planes[0], planes[3]
    known_color, seen_color = planes[1] + 1j * planes[2], planes[4] + 1j * planes[5]

    light_energy = (known_light**2 + seen_light**2) / 2
    tone = float(np.vdot(weight, (seen_light - known_light) ** 2)) / (float(np.vdot(weight, light_energy)) + 1e-6)

    # One complex factor is a change of saturation and hue.
    weighted = known_color * weight
    change = complex(np.vdot(weighted, seen_color) + 1e-4) / (abs(np.vdot(weighted, known_color)) + 1e-4)
    hue = min(max(math.atan2(change.imag, change.real), -HUE), HUE)
    known_color *= min(max(abs(change), SATURATION[0]), SATURATION[1]) * complex(math.cos(hue), math.sin(hue))
    left = np.abs(seen_color - known_color) ** 2
    energy = LIGHT_SHARE * light_energy + (np.abs(known_color) ** 2 + np.abs(seen_color) ** 2) / 2
    left, energy = _smoother(2.0) @ (np.array([left, energy]) * weight) @ _smoother(2.0)
    typical = typical_energy(energy) + 1e-6
    inked = energy / (energy + typical)
    color = float(np.vdot(left, inked)) / (float(np.vdot(energy, inked)) + 1e-9)
    return math.sqrt(tone), math.sqrt(color), math.sqrt(float((left / (energy + 0.5 * typical)).max()))


@cache
def _smoother(sigma: float) -> Floats:
    """A symmetric matrix that blurs quarter-size planes by `sigma` half-size pixels."""
    steps = np.arange(_QUARTER)
    weights = np.exp(-2 * ((steps[:, None] - steps) / sigma) ** 2)
    return np.asarray(np.where(weights > 1e-3, weights, 0) / weights[_QUARTER // 2].sum(), np.float32)
