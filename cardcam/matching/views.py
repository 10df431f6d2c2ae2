"""The small square pictures that signatures are taken of."""

import math

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Picture, Points
from cardcam.imaging.geometry import UNIT_SQUARE, filled, from_pixels, from_unit_square, mapped
from cardcam.imaging.pyramid import Pyramid
from cardcam.matching.pose import ROUGH, to_pixels
from cardcam.matching.signature import VIEW

SHAPE_REACH = 2.0  # root mean square radii, from a shape's middle to the side of its view
SHAPE_FLOOR, SHAPE_LEVEL, NEARLY_BLACK = 60, 110, 25  # codes; even a black shape must stand out from the black ground


def card_view(pyramid: Pyramid, corners: Points) -> Picture:
    """What lies within four corners, with its perspective undone."""
    fine = pyramid.warped(from_unit_square(corners) @ from_pixels(2 * VIEW), 2 * VIEW)
    return cv2.resize(fine, (VIEW, VIEW), interpolation=cv2.INTER_AREA)


def shape_view(pyramid: Pyramid, outline: Points, angle: float) -> tuple[Picture, Points]:
    """A shape, centered and scaled by its moments, turned by `angle`, light on black. Also gives the view's corners."""
    moments = cv2.moments(outline.astype(np.float32))
    size = moments["m00"] or 1.0
    middle = np.array([moments["m10"], moments["m01"]]) / size
    reach = SHAPE_REACH * math.sqrt(max((moments["mu20"] + moments["mu02"]) / size, 1))
    cos, sin = reach * math.cos(angle), reach * math.sin(angle)
    corners = (middle + (2 * UNIT_SQUARE - 1) @ np.array([[cos, sin], [-sin, cos]])).astype(np.float32)
    inside = filled(mapped(outline, np.linalg.inv(from_unit_square(corners) @ from_pixels(2 * VIEW))), (2 * VIEW,) * 2)
    alpha = cv2.resize(inside.astype(np.float32), (VIEW, VIEW), interpolation=cv2.INTER_AREA)[..., None]
    view = card_view(pyramid, corners)
    level = float((view * alpha).sum() / (3 * alpha.sum() + 1e-6))
    return cv2.convertScaleAbs(alpha * (SHAPE_FLOOR + view * (SHAPE_LEVEL / (level + NEARLY_BLACK)))), corners


def in_view(plane: Floats, window: Floats, corners: Points) -> Floats:
    """A window's plane of ROUGH pixels, as `card_view` would show it."""
    matrix = to_pixels(ROUGH) @ cv2.invert(window)[1] @ from_unit_square(corners) @ from_pixels(VIEW)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(plane, matrix, (VIEW, VIEW), None, flags, cv2.BORDER_REPLICATE)
