"""What is left of a view's print once the expected print is taken off. It is the finest measure between twins."""

import math
from functools import cache

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Picture

BAND = (1.0, 3.0)  # pixels; blurred twins differ in the finest detail that is left
PATCH = 11  # pixels: about a pip
INSET = 12  # pixels of an exhibit: its margin, and the object's own edge


def residuals(exhibit: Picture, hidden: Floats) -> tuple[float, float]:
    """The logarithms of the share that is left, overall and in the worst patch that is not `hidden`.

    Any tone curve and any smooth change of contrast is allowed for. Green is used, since a camera resolves it best and
    most inks darken it.
    """
    seen, expected, shown = exhibit[[1, 4, 6]] / np.float32(255)
    window, fields = _fields(len(shown))
    weights = np.sqrt(window * np.minimum(2 * shown, 1))

    def band(plane: Floats) -> Floats:
        fine, coarse = (cv2.GaussianBlur(plane, (0, 0), softness) for softness in BAND)
        return np.asarray((fine - coarse) * weights).ravel()

    marks, basis = band(seen), np.vstack([fields * band(expected), band(expected * expected)])
    mixture = np.linalg.solve(basis @ basis.T + 1e-6 * np.eye(len(basis)), basis @ marks)
    left, marks = (np.square(each).reshape(shown.shape) for each in (marks - mixture.astype(np.float32) @ basis, marks))
    worst = cv2.blur(left * np.square(1 - cv2.resize(hidden, shown.shape)), (PATCH, PATCH)).max()
    strongest = cv2.blur(marks, (PATCH, PATCH)).max()
    return math.log(left.sum() / (marks.sum() + 1e-6) + 0.003), math.log(worst / (strongest + 1e-8) + 0.003)


@cache
def _fields(side: int) -> tuple[Floats, Floats]:
    window = cv2.blur(np.pad(np.ones((side - 2 * INSET,) * 2, np.float32), INSET), (7, 7))
    x, y = (axis.ravel() for axis in np.meshgrid(*2 * [np.linspace(-1, 1, side, dtype=np.float32)]))
    return np.maximum(window, 0), np.stack([np.ones_like(x), x, y, x * x, x * y, y * y])
