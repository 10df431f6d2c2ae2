"""What is left of a view's print once the expected print is taken off. It is the finest measure between twins."""

import math
from functools import cache

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Picture

BAND = (1.0, 3.0)  # pixels; blurred twins differ in the finest detail that is left
INSET = 12  # pixels of an exhibit: its margin, and the object's own edge


def residual(exhibit: Picture) -> float:
    """The logarithm of the share that is left, under any tone curve and any smooth change of contrast.

    Green is used, since a camera resolves it best and most inks darken it.
    """
    seen, expected, shown = exhibit[[1, 4, 6]] / np.float32(255)
    window, fields = _fields(len(shown))
    weights = np.sqrt(window * np.minimum(2 * shown, 1))

    def band(plane: Floats) -> Floats:
        fine, coarse = (cv2.GaussianBlur(plane, (0, 0), softness) for softness in BAND)
        return np.asarray((fine - coarse) * weights).ravel()

    marks, basis = band(seen), np.vstack([fields * band(expected), band(expected * expected)])
    left = (
        marks - np.linalg.solve(basis @ basis.T + 1e-6 * np.eye(len(basis)), basis @ marks).astype(np.float32) @ basis
    )
    return math.log(float(left @ left + 1e-6) / float(marks @ marks + 1e-6) + 0.003)


@cache
def _fields(side: int) -> tuple[Floats, Floats]:
    window = cv2.blur(np.pad(np.ones((side - 2 * INSET,) * 2, np.float32), INSET), (7, 7))
    x, y = (axis.ravel() for axis in np.meshgrid(*2 * [np.linspace(-1, 1, side, dtype=np.float32)]))
    return np.maximum(window, 0), np.stack([np.ones_like(x), x, y, x * x, x * y, y * y])
