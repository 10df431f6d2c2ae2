"""Undo an object's pose."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from cardcam.vision.arrays import Light, Picture
from cardcam.vision.found import FoundObject
from cardcam.vision.light import to_gray, to_light, to_picture

SIDE = 128  # pixels of a view
MARGIN = 20  # pixels around the object, which hold the blur's spill


@dataclass(frozen=True, eq=False)
class View:
    """An object seen from straight above, on black. A card fills a square, so a quarter turn is `np.rot90`."""

    light: Light
    """SIDE × SIDE × 3, with the background level taken off."""
    aspect: float
    """The object's true width over its height, for showing the square view undistorted."""

    @property
    def gray(self) -> Light:
        return to_gray(self.light)

    def picture(self, turns: int = 0) -> Picture:
        """For people: true proportions, full brightness, and `turns` quarter turns as `np.rot90` counts them."""
        bright = to_picture(self.light / max(float(np.percentile(self.light, 99)), 1e-3))
        size = (max(1, round(SIDE * self.aspect)), SIDE)
        return np.ascontiguousarray(np.rot90(cv2.resize(bright, size, interpolation=cv2.INTER_AREA), turns))


def flatten(picture: Picture, found: FoundObject) -> View:
    """The view of one object."""
    corners = found.corners
    if corners is None:
        corners = cv2.boxPoints(cv2.minAreaRect(found.outline.astype(np.float32)))
    square = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32) * (SIDE - 2 * MARGIN) + MARGIN - 0.5
    matrix = cv2.getPerspectiveTransform(corners.astype(np.float32), square * 2 + 0.5)
    large = cv2.warpPerspective(picture, matrix, (2 * SIDE, 2 * SIDE), borderMode=cv2.BORDER_REPLICATE)
    light = cv2.resize(to_light(large), (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    rim = np.concatenate([light[0], light[-1], light[:, 0], light[:, -1]])
    aspect = math.dist(corners[0], corners[1]) / max(math.dist(corners[1], corners[2]), 1)
    return View(light - np.median(rim, axis=0), aspect)
