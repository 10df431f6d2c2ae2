"""An object with its pose undone: a card's by its corners, any other shape's by its moments."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Light, Picture, Points
from cardcam.imaging.found import FoundObject
from cardcam.imaging.geometry import UNIT_SQUARE, filled, from_unit_square, mapped
from cardcam.imaging.light import to_gray, to_light, to_picture
from cardcam.imaging.pyramid import Pyramid

SIDE = 112  # pixels of a view
MARGIN = 16  # pixels around a card, which hold the blur's spill
CARD = SIDE - 2 * MARGIN
GYRATION = 0.21 * SIDE  # pixels: the root-mean-square radius that a free shape is scaled to
DARK = 0.2  # of the object's light; on a brighter background, its spill cannot be told from what lies there

_FROM_SAMPLES = np.array([[0.5, 0, 0.25 - MARGIN], [0, 0.5, 0.25 - MARGIN], [0, 0, CARD]]) / CARD  # 0 to 1 on a card


@dataclass(frozen=True, eq=False)
class View:
    """An object seen from straight above, on black. A card fills a square, so a quarter turn is `np.rot90`."""

    developed: Callable[[], Light]
    """Most views are never looked at, so they are made on demand."""
    to_frame: Floats
    """2 × 2: the step in the frame for a step in the view."""

    @cached_property
    def light(self) -> Light:
        """SIDE × SIDE × 3."""
        return self.developed()

    @cached_property
    def gray(self) -> Light:
        return to_gray(self.light)

    @property
    def aspect(self) -> float:
        """The object's width over its height as the camera saw it, for showing the square view undistorted."""
        across, down = np.hypot(*self.to_frame)
        return float(across / down)

    def picture(self, turns: int = 0) -> Picture:
        """For people: true proportions, full brightness, and `turns` quarter turns as `np.rot90` counts them."""
        values = np.sort(self.light[::3, ::3], axis=None)
        bright = to_picture(self.light / max(float(values[len(values) * 99 // 100]), 1e-3))
        size = (max(1, round(SIDE * self.aspect)), SIDE)
        return np.ascontiguousarray(np.rot90(cv2.resize(bright, size, interpolation=cv2.INTER_AREA), turns))


def flatten(picture: Picture | Pyramid, found: FoundObject) -> View:
    pyramid = picture if isinstance(picture, Pyramid) else Pyramid(picture)
    return _view(pyramid, found, _posed_by_moments(pyramid, found) if found.corners is None else found.corners)


def each_turn(square: Floats) -> Floats:
    """Its four quarter turns, stacked."""
    return np.stack([np.rot90(square, turns) for turns in range(4)])


def _view(pyramid: Pyramid, found: FoundObject, corners: Points) -> View:
    to_frame = from_unit_square(corners)
    outline = mapped(found.outline, cv2.invert(to_frame)[1]) * CARD + MARGIN - 0.5
    sides = corners[[1, 2, 3, 0]] - corners
    steps = np.stack([sides[0] - sides[2], sides[1] - sides[3]], axis=1) / (2 * CARD)
    return View(partial(_developed, pyramid.warped_later(to_frame @ _FROM_SAMPLES, 2 * SIDE), outline), steps)


def _developed(samples: Callable[[], Picture], outline: Points) -> Light:
    light = cv2.resize(to_light(samples()), (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    return _on_black(light, filled(outline, light.shape))


def _on_black(light: Light, inside: Floats) -> Light:
    """Keep the object, and on a dark background its spill: the light that falls off steadily from its edge."""
    away = cv2.distanceTransform(1 - inside, cv2.DIST_L2, 3)
    gray, ring = to_gray(light), (away > MARGIN - 4) & (away < MARGIN)
    if not (ring.any() and inside.any()):
        return light
    background = np.median(light[ring][::3], axis=0)
    level = float(gray[inside > 0].mean())
    if background.mean() > DARK * level:
        return np.asarray(light * inside[..., None], np.float32)
    strangers = ((away > 3) & (gray > background.mean() + level * (1.1 - away / MARGIN))).astype(np.uint8)
    kept = (inside > 0) | (cv2.dilate(strangers, np.ones((7, 7), np.uint8)) == 0) & (away < MARGIN + 2)
    return np.asarray((light - background) * kept[..., None], np.float32)


def _posed_by_moments(pyramid: Pyramid, found: FoundObject) -> Points:
    """Center on the centroid of the light, scale by its spread, and stand the long axis upright.

    Symmetric blur leaves the centroid where it is. The rotation is only a first guess: a round object has no long
    axis, and none tells which end is up.
    """
    center, radius = cv2.minEnclosingCircle(found.outline.astype(np.float32))
    step = 2.5 * max(radius, 2) / SIDE
    square = (UNIT_SQUARE - 0.5) * CARD
    gray = _view(pyramid, found, center + square * step).gray
    # The square root keeps a highlight from pulling the pose toward itself.
    moments = cv2.moments(np.sqrt(np.maximum(gray - 0.01 * gray.max(), 0)) + 1e-9)
    centroid = np.array([moments["m10"], moments["m01"]]) / moments["m00"] - (SIDE - 1) / 2
    scale = step * max(math.sqrt((moments["mu20"] + moments["mu02"]) / moments["m00"]), 4) / GYRATION
    angle = math.atan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"]) / 2 - math.pi / 2
    turn = np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])
    return np.asarray(center + step * centroid + scale * square @ turn, np.float32)
