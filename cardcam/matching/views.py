"""The small square pictures that signatures are taken of."""

import math

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Picture, Points
from cardcam.imaging.geometry import UNIT_SQUARE, ellipse_of, filled, from_pixels, from_unit_square, mapped
from cardcam.imaging.pyramid import Pyramid
from cardcam.matching.pose import ROUGH, to_pixels
from cardcam.matching.signature import VIEW

SHAPE_REACH = 2.0  # root mean square radii, from a shape's middle to the side of its view
SHAPE_FLOOR, SHAPE_LEVEL, NEARLY_BLACK = 60, 110, 25  # codes; even a black shape must stand out from the black ground
ROUND_REACH = 0.8  # radii; a cap's rim looks different from every side

ON_THE_DISC = np.clip(6 * (1.1 - np.hypot(*np.meshgrid(*2 * [np.linspace(-1, 1, VIEW, dtype=np.float32)]))), 0, 1)


def card_view(pyramid: Pyramid, corners: Points) -> Picture:
    """What lies within four corners, with its perspective undone."""
    fine = pyramid.warped(from_unit_square(corners) @ from_pixels(2 * VIEW), 2 * VIEW)
    return cv2.resize(fine, (VIEW, VIEW), interpolation=cv2.INTER_AREA)


def shape_view(pyramid: Pyramid, outline: Points, angle: float) -> tuple[Picture, Points]:
    """A shape, centered and scaled by its moments, turned by `angle`, light on black. Also gives the view's corners."""
    middle, matrix = ellipse_of(outline)
    corners = _square(middle, np.eye(2) * SHAPE_REACH * np.linalg.norm(matrix) / 2, angle)
    inside = filled(mapped(outline, np.linalg.inv(from_unit_square(corners) @ from_pixels(2 * VIEW))), (2 * VIEW,) * 2)
    alpha = cv2.resize(inside.astype(np.float32), (VIEW, VIEW), interpolation=cv2.INTER_AREA)[..., None]
    view = card_view(pyramid, corners)
    level = float((view * alpha).sum() / (3 * alpha.sum() + 1e-6))
    return cv2.convertScaleAbs(alpha * (SHAPE_FLOOR + view * (SHAPE_LEVEL / (level + NEARLY_BLACK)))), corners


def round_view(pyramid: Pyramid, outline: Points, angle: float) -> tuple[Picture, Points]:
    """The print of a round face, with its slant undone, turned by `angle`. Also gives the view's corners.

    Only what lies ON_THE_DISC belongs to it.
    """
    middle, matrix = ellipse_of(outline)
    corners = _square(middle, ROUND_REACH * matrix, angle)
    return card_view(pyramid, corners), corners


def _square(middle: Points, reach: Floats, angle: float) -> Points:
    cos, sin = math.cos(angle), math.sin(angle)
    return np.asarray(middle + (2 * UNIT_SQUARE - 1) @ np.array([[cos, sin], [-sin, cos]]) @ reach, np.float32)


def in_view(plane: Floats, window: Floats, corners: Points) -> Floats:
    """A window's plane of ROUGH pixels, as `card_view` would show it."""
    matrix = to_pixels(ROUGH) @ cv2.invert(window)[1] @ from_unit_square(corners) @ from_pixels(VIEW)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(plane, matrix, (VIEW, VIEW), None, flags, cv2.BORDER_REPLICATE)
