"""Find the bend that lays one window's detail on another's, by Gauss-Newton steps.

The bend is a polynomial, so every sum over the pixels is a moment, and two small matrix products give them all.
"""

from functools import cache

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats
from cardcam.matching.pose import FACE, FLAT, POWERS, ROUGH, SIDE, grid, grid_monomials

SETTLED = 0.12  # pixels; a smaller step ends the search
RIGID, FIRM, SUPPLE = 1.0, 0.04, 2e-3  # stiffness of whatever is not perspective, against the evidence for a shift
DAMPING = 1e-3
FARTHEST = 0.6  # the sum of a bend's weights; beyond it the window folds

_PIXELS = FACE * ROUGH / SIDE  # in a side of the face
_REACH = ROUGH // 8 | 1
_AXIS = np.vander(2 * grid(ROUGH)[0, :, 0] - 1, 7, increasing=True).astype(np.float32)
_AXIS_T = _AXIS.T.copy()
_PLACES = np.dstack(np.meshgrid(*2 * [np.arange(ROUGH, dtype=np.float32)]))
_ACROSS, _DOWN, _ALONG = *np.repeat(POWERS, 2, axis=0).T, np.tile([0, 1], len(POWERS))
_PULLS = np.ravel_multi_index((_ALONG, _DOWN, _ACROSS), (2, 7, 7))
_PAIRS = np.ravel_multi_index([each + each[:, None] for each in (_ALONG, _DOWN, _ACROSS)], (3, 7, 7))


def detail(root_light: Floats, softness: float) -> Floats:
    """Band-passed, and divided by its own local strength, so that shadows, glare and tone curves hardly show."""
    smooth = cv2.sepFilter2D(root_light, -1, *_bell(round(softness, 1)))
    band = smooth - cv2.blur(smooth, (_REACH, _REACH))
    energy = cv2.blur(band * band, (2 * _REACH - 1, 2 * _REACH - 1))
    return np.asarray(band / np.sqrt(energy + np.float32(0.3 * cv2.mean(energy)[0] + 1e-7)))


def correlation(first: Floats, second: Floats, weights: Floats) -> float:
    weighted = weights * first
    energy = float(np.vdot(weighted, first)) * float(np.vdot(weights * second, second))
    return float(np.vdot(weighted, second)) / float((energy + 1e-9) ** 0.5)


def aligned(
    seen: Floats, expected: Floats, weights: Floats, steps: int, stiffness: float, bend: Floats = FLAT
) -> tuple[Floats, Floats]:
    """`expected` was drawn with `bend`. Gives a better one, and `seen` as it lay on `expected` before the last step."""
    slopes = np.empty((2, ROUGH, ROUGH), np.float32)
    for axis, slope in enumerate(slopes):
        cv2.Sobel(expected, -1, 1 - axis, axis, slope, scale=_PIXELS / 8)
    weighted = slopes * weights
    moments = _AXIS_T @ (weighted[[0, 0, 1]] * slopes[[0, 1, 1]]) @ _AXIS
    evidence = float(moments[0, 0, 0] + moments[2, 0, 0]) / 2 + 1e-9
    resistance, damping = _resistance(stiffness)
    solver = cv2.invert(moments.take(_PAIRS) / evidence + damping, flags=cv2.DECOMP_CHOLESKY)[1]
    total, moved = bend.ravel(), seen
    for done in range(steps):
        if done:
            change = (bend - total.reshape(-1, 2)) * np.float32(_PIXELS)
            places = _PLACES + (grid_monomials(ROUGH) @ change).reshape(_PLACES.shape)
            moved = cv2.remap(seen, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        pull = (_AXIS_T @ (weighted * (moved - expected)) @ _AXIS).take(_PULLS)
        step = (solver @ (pull / evidence - resistance @ total)).astype(np.float32)
        if cv2.norm(total + step, cv2.NORM_L1) > 2 * FARTHEST:
            break
        total = total + step
        if cv2.norm(step, cv2.NORM_INF) * _PIXELS < SETTLED:
            break
    return total.reshape(-1, 2), moved


@cache
def _bell(softness: float) -> tuple[Floats, Floats]:
    profile = cv2.getGaussianKernel(2 * round(2.5 * softness) + 1, softness, cv2.CV_32F)
    return profile, profile


@cache
def _resistance(stiffness: float) -> tuple[Floats, Floats]:
    """To every change but a homography's; and the same with the damping of a step."""

    def along(axis: int, across: int, down: int) -> Floats:
        return np.asarray((axis == _ALONG) & (across == _ACROSS) & (down == _DOWN), float)

    leans = np.array([along(0, 2, 0) + along(1, 1, 1), along(0, 1, 1) + along(1, 0, 2)])
    resistance = stiffness * (np.diag(1.0 * (_ACROSS + _DOWN > 1)) - leans.T @ leans / 2)
    return resistance, resistance + DAMPING * np.eye(len(resistance))
