"""What is left of a view's print once the expected print is taken off. It is the finest measure between twins."""

import math
from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats
from cardcam.matching.alignment import correlation

BAND = (0.8, 2.4)  # pixels; blurred twins differ in the finest detail that is left
PATCH = 7  # pixels at half the size: about a pip
EDGE = 9  # pixels; the object's own edge tells nothing
GRAY_INK = 0.1  # chroma for each step of lightness; less is no color
FLOOR = 0.003  # share that noise leaves

_OPPONENTS = np.kron(np.eye(2), [[1 / 3, 1 / 3, 1 / 3], [0, -1, 1], [1, -0.5, -0.5]]).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Residual:
    """In green, since a camera resolves it best and most inks darken it."""

    weights: Floats
    marks: Floats
    left: Floats
    sharper: float
    """The logarithm of the seen detail's energy over the expected one's. A blur may only be hiding another print."""

    @classmethod
    def of(cls, planes: Floats) -> "Residual":
        """Of an exhibit. Any tone curve, any mixing of colors and any smooth change of contrast is allowed for."""
        inside = cv2.erode((planes[6] > 0.5).view(np.uint8), np.ones((EDGE, EDGE), np.uint8), borderValue=(0,))
        weights = cv2.boxFilter(inside, cv2.CV_32F, (5, 5))
        # One tall picture is quicker to filter than five, and they touch only in their margins.
        tall = np.concatenate([planes[1], planes[4], planes[3], planes[5], planes[4] * planes[4]])
        fine, coarse = (cv2.GaussianBlur(tall, (2 * round(2.3 * softness) + 1,) * 2, softness) for softness in BAND)
        bands = (fine - coarse).reshape(5, -1) * weights.ravel()
        rows = np.concatenate([bands, _fields(len(weights)) * bands[1]])
        marks, basis, thinned = rows[0], rows[1:], rows[:, ::3].copy()
        products = (thinned[1:] @ thinned.T).astype(float)
        mixture = cv2.solve(products[:, 1:] + 1e-6 * np.eye(len(basis)), products[:, :1])[1].ravel().astype(np.float32)
        left, sharper = marks - mixture @ basis, math.log((marks @ marks + 1e-4) / (basis[0] @ basis[0] + 1e-4))
        return cls(weights, marks.reshape(weights.shape), left.reshape(weights.shape), sharper)

    @cached_property
    def strongest(self) -> float:
        """The energy of the strongest mark."""
        return _strongest(self.marks * self.marks) + 1e-6


@dataclass(frozen=True)
class Difference:
    """Between a view and its expected picture, where nothing lies in front."""

    overall: float
    """The logarithm of the share of the print that is left."""
    peak: float
    """The same in the worst patch."""
    distance: float
    """One less the correlation of their detail, in color."""
    hue: float
    """Between the colors of their inks, from 0 to 1."""
    sharper: float
    """`Residual.sharper`."""

    @classmethod
    def of(cls, planes: Floats, residual: Residual, hidden: Floats) -> "Difference":
        side = len(residual.weights)
        unhidden = cv2.resize(1 - hidden, (side, side))
        left, marks = np.square(residual.left * unhidden), residual.marks * unhidden
        overall = cv2.sumElems(left)[0] / (float(np.vdot(marks, marks)) + 1e-6)
        peak = _strongest(left) / residual.strongest

        halved = cv2.resize(planes[:6].reshape(-1, side), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        details = _OPPONENTS @ (halved - cv2.blur(halved, (9, 9))).reshape(6, -1)
        weights = (residual.weights * unhidden)[::2, ::2].ravel()
        seen, expected = details.reshape(2, 3, -1)
        # How color changes with lightness is the same for thin ink, and under blur.
        inks = [
            moments[1:] / (moments[0] + 1e-6) for each in (seen, expected) for moments in [each @ (each[0] * weights)]
        ]
        hue = math.dist(*inks) / (math.hypot(*inks[0]) + math.hypot(*inks[1]) + GRAY_INK)
        distance = max(1 - correlation(seen, expected, weights), 0)
        return cls(math.log(overall + FLOOR), math.log(peak + FLOOR), distance, hue, residual.sharper)


def _strongest(energy: Floats) -> float:
    halved = cv2.resize(energy, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return float(cv2.blur(halved, (PATCH, PATCH)).max())


@cache
def _fields(side: int) -> Floats:
    x, y = (axis.ravel() for axis in np.meshgrid(*2 * [np.linspace(-1, 1, side, dtype=np.float32)]))
    return np.stack([x, y, x * x, x * y, y * y])
