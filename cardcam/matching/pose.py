"""Where a template lies in a frame: a homography, and a cubic bend for what is not flat.

A template is a square of SIDE pixels whose middle FACE pixels hold the object. The margin holds a blur's spill.
"""

from dataclasses import dataclass, field
from functools import cache

import numpy as np

from cardcam.imaging.arrays import Floats, Points
from cardcam.imaging.geometry import UNIT_SQUARE, from_unit_square, mapped

SIDE = 128
MARGIN = 16
FACE = SIDE - 2 * MARGIN
ROUGH = SIDE // 2  # the size at which most of the fitting is done

POWERS = [(across, degree - across) for degree in range(4) for across in range(degree + 1)]


@dataclass(frozen=True, eq=False)
class Pose:
    flat: Points
    """The corners, before bending."""
    bend: Floats = field(default_factory=lambda: np.zeros((len(POWERS), 2), np.float32))
    """The weights of `monomials`, in sides of the face."""

    @property
    def corners(self) -> Points:
        return self.to_frame(UNIT_SQUARE)

    def to_frame(self, points: Points) -> Points:
        """From the face's coordinates, 0 to 1."""
        return mapped(points + monomials(points) @ self.bend, from_unit_square(self.flat))

    def places(self, side: int) -> Points:
        """Where each pixel of a template of this size lies in the frame."""
        bent = grid(side) + (grid_monomials(side) @ self.bend).reshape(side, side, 2)
        return mapped(bent, from_unit_square(self.flat))


@cache
def grid(side: int) -> Points:
    """A template's pixels in the face's coordinates."""
    axis = ((np.arange(side, dtype=np.float32) + 0.5) * SIDE / side - MARGIN) / FACE
    return np.dstack(np.meshgrid(axis, axis))


@cache
def grid_monomials(side: int) -> Floats:
    return monomials(grid(side).reshape(-1, 2))


def monomials(points: Points) -> Floats:
    x, y = (2 * points - 1).T
    return np.stack([x**across * y**down for across, down in POWERS], axis=1, dtype=np.float32)
