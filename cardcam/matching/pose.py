"""Where a template lies in a window: a homography, and a cubic bend for what is not flat.

A window is the parallelogram of the frame around an object. Blur is one convolution throughout it, as it is not in a
view whose perspective is undone. Windows and templates are squares of SIDE pixels whose middle FACE pixels hold the
object, from 0 to 1 in their coordinates. The margin holds a blur's spill.
"""

from dataclasses import dataclass, replace
from functools import cache, cached_property

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Points
from cardcam.imaging.geometry import UNIT_SQUARE, from_unit_square, mapped, oriented

SIDE = 128
MARGIN = 16
FACE = SIDE - 2 * MARGIN
ROUGH = SIDE // 2  # the size at which the fitting is done

POWERS = np.array([(across, degree - across) for degree in range(4) for across in range(degree + 1)])
FLAT = np.zeros((len(POWERS), 2), np.float32)

_FACTORS = np.array(
    [[1] * across + [2] * down + [0] * (3 - across - down) for across, down in POWERS]
).T  # of 1, x and y
_IDENTITY = np.vstack([[(0.5, 0.5), (0, 0.5), (0.5, 0)], FLAT[3:]]).astype(np.float32)
_ORIENTED = np.array([oriented(UNIT_SQUARE, orientation) for orientation in range(8)])
_SIDES_AND_ORIGIN = np.array([[-2, 2, 2, -2], [-2, -2, 2, 2], [3, 1, -1, 1]]) / 4


@dataclass(frozen=True, eq=False)
class Pose:
    window: Floats
    """3 × 3 and affine, from the window's coordinates to the frame."""
    to_face: Floats
    """3 × 3, from the window's coordinates, once they are bent, to the template's."""
    bend: Floats
    """The weights of `monomials`."""

    @classmethod
    def at(cls, corners: Points, window: Floats | None = None) -> "Pose":
        window = window_around(corners) if window is None else window
        return cls(window, cv2.getPerspectiveTransform(corners.astype(np.float32), UNIT_SQUARE) @ window, FLAT)

    @cached_property
    def corners(self) -> Points:
        return self.to_frame(UNIT_SQUARE)

    @property
    def orientation(self) -> int:
        """The one in which the window stands as the template does."""
        corners = mapped(UNIT_SQUARE, cv2.invert(self.to_face)[1])
        return int(np.abs(_ORIENTED - corners).sum(axis=(1, 2)).argmin())

    def to_frame(self, points: Points) -> Points:
        """From the template's coordinates."""
        unbent = bent = mapped(points, cv2.invert(self.to_face)[1])
        for _ in range(0 if self.bend is FLAT else 3):
            unbent = bent - monomials(np.minimum(np.maximum(unbent, -0.2), 1.2)) @ self.bend
        return mapped(unbent, self.window)

    def sources(self, side: int) -> Points:
        """For each pixel of the window at this size, its place in the template at that size."""
        return self._sources if side == ROUGH else cv2.resize(2 * self._sources + 0.5, (SIDE, SIDE))

    @cached_property
    def _sources(self) -> Points:
        bent = (grid_monomials(ROUGH) @ (_IDENTITY + self.bend)).reshape(ROUGH, ROUGH, 2)
        return cv2.perspectiveTransform(bent, to_pixels(ROUGH) @ self.to_face)

    def for_corners(self, corners: Points) -> "Pose":
        """With the same bend, for a template whose corners lie at these points of this one's face."""
        return replace(self, to_face=cv2.invert(from_unit_square(corners))[1] @ self.to_face)


def window_around(corners: Points) -> Floats:
    """The parallelogram that is nearest to these corners."""
    window = np.eye(3)
    window[:2] = (_SIDES_AND_ORIGIN @ corners).T
    return window


@cache
def to_pixels(side: int) -> Floats:
    scale, margin = FACE * side / SIDE, MARGIN * side / SIDE - 0.5
    return np.array([[scale, 0, margin], [0, scale, margin], [0, 0, 1]])


@cache
def grid(side: int) -> Points:
    """The coordinates of each pixel."""
    axis = ((np.arange(side, dtype=np.float32) + 0.5) * SIDE / side - MARGIN) / FACE
    return np.dstack(np.meshgrid(axis, axis))


@cache
def grid_monomials(side: int) -> Floats:
    return monomials(grid(side).reshape(-1, 2))


def monomials(points: Points) -> Floats:
    factors = np.ones((len(points), 3), np.float32)
    factors[:, 1:] = 2 * points - 1
    return np.asarray(np.multiply.reduce(factors.take(_FACTORS, axis=1), 1))
