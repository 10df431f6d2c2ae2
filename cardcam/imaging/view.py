"""An object with its pose undone."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Light, Picture
from cardcam.imaging.light import to_gray, to_picture

SIDE = 112  # pixels of a view
HALF = SIDE // 2
MARGIN = 16  # pixels around a card, which hold the blur's spill
CARD = SIDE - 2 * MARGIN
FACE = np.s_[MARGIN:-MARGIN, MARGIN:-MARGIN]
BEYOND_EDGE = np.abs(np.arange(SIDE, dtype=np.float32) - (SIDE - 1) / 2) - CARD / 2
"""For each row or column, how far it lies outside a card; negative within."""


@dataclass(frozen=True, eq=False)
class View:
    """An object seen from straight above, on black. A card fills a square, so a quarter turn is `np.rot90`."""

    light: Light
    """SIDE × SIDE × 3. What a thumb, a neighbor or the frame's border hides is filled in plainly."""
    visible: Floats
    """SIDE × SIDE: 1 where `light` was seen, 0 where it was filled in."""
    is_card: bool
    spill: tuple[float, float]
    """How far blur carries light along x and along y, in pixels of the view."""
    to_frame: Floats
    """2 × 2: the step in the frame for a step in the view."""
    bending: Floats | None = None
    """What flattening did beyond that linear map, as a coarse grid of (x, y) steps; None if nothing."""
    table: Floats | None = None
    """The color of a light background. It was taken off by the card's `coverage`, which blur makes only a guess."""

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


def coverage(spill: tuple[float, float]) -> Floats:
    """About what a plain white card looks like in a view with this much blur."""
    across, down = (np.clip(0.5 - BEYOND_EDGE / max(2 * reach, 1), 0, 1) for reach in spill)
    return np.outer(down, across)


def in_color(gray: Floats) -> Floats:
    """Three equal channels. Multiplying by these is several times faster than broadcasting over the last axis."""
    return cv2.merge([gray, gray, gray])
