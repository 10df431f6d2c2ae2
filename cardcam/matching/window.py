"""What a frame shows in a window. It is sampled once, and every template is laid over the same pixels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Picture, Points
from cardcam.imaging.geometry import UNIT_SQUARE, filled, mapped
from cardcam.imaging.light import to_light
from cardcam.imaging.pyramid import Pyramid
from cardcam.matching.pose import ROUGH, SIDE, to_pixels

MEAN = np.full((1, 3), 1 / 3, np.float32)  # a gray in which yellow on white still shows

_FROM_PIXELS = np.linalg.inv(to_pixels(SIDE))
_RIM = UNIT_SQUARE * (SIDE - 1)


@dataclass(frozen=True, eq=False)
class Sight:
    """A frame, less what is known to lie in front."""

    pyramid: Pyramid
    covers: Sequence[Points] = ()


@dataclass(frozen=True, eq=False)
class Window:
    sight: Sight
    to_frame: Floats
    """`Pose.window`."""

    @cached_property
    def picture(self) -> Picture:
        return self.sight.pyramid.warped(self.to_frame @ _FROM_PIXELS, SIDE)

    @cached_property
    def color(self) -> Floats:
        """Planes of linear light."""
        return to_light(planes_of(self.picture).reshape(-1, SIDE)).reshape(3, SIDE, SIDE)

    @cached_property
    def gray(self) -> Floats:
        """One plane, of ROUGH pixels."""
        return (MEAN @ resized(self.color, ROUGH).reshape(3, -1)).reshape(1, ROUGH, ROUGH)

    @cached_property
    def visible(self) -> Floats:
        """At ROUGH pixels: 1 where the frame shows, with nothing known in front."""
        rim, size = mapped(_RIM, self.to_frame @ _FROM_PIXELS), self.sight.pyramid.size
        if not self.sight.covers and rim.min() > -1 and (rim < size).all():
            return everywhere(ROUGH)
        to_window = to_pixels(ROUGH) @ cv2.invert(self.to_frame)[1]
        visible = filled(mapped(UNIT_SQUARE * size - 0.5, to_window), (ROUGH, ROUGH))
        for cover in self.sight.covers:
            visible[cv2.dilate(filled(mapped(cover, to_window), visible.shape), np.ones((3, 3), np.uint8)) > 0] = 0
        return visible.astype(np.float32)


@cache
def everywhere(side: int) -> Floats:
    return np.ones((side, side), np.float32)


def planes_of(picture: Floats) -> Floats:
    """From [y, x, channel] to [channel, y, x]."""
    planes = np.empty((picture.shape[2], *picture.shape[:2]), picture.dtype)
    cv2.split(picture, list(planes))
    return planes


def resized(planes: Floats, side: int) -> Floats:
    """[..., y, x] at a size that is a power of two times its own."""
    while planes.shape[-1] > side:  # halving is OpenCV's fast case, and mixes no plane with the next
        half = planes.shape[-1] // 2
        tall = cv2.resize(planes.reshape(-1, 2 * half), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        planes = tall.reshape(*planes.shape[:-2], half, half)
    if planes.shape[-1] == side:
        return planes
    larger = np.empty((*planes.shape[:-2], side, side), np.float32)
    for plane, target in zip(planes.reshape(-1, *planes.shape[-2:]), larger.reshape(-1, side, side), strict=True):
        cv2.resize(plane, (side, side), target)
    return larger
