"""An object's place in a frame."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Points
from cardcam.imaging.geometry import area, clockwise, corners_of, mapped, upright


@dataclass(frozen=True, eq=False)
class FoundObject:
    """One object in a frame. Coordinates are pixels of that frame."""

    outline: Points
    """A closed polygon around the whole object, hidden parts too, clockwise on screen."""
    corners: Points | None = None
    """The four corners of a card, clockwise, starting with its upper short side; None for any other shape."""
    cut_off: bool = False
    """Whether the frame's edge hides part of it."""
    solid: bool = False
    """Whether it is a solid thing, which the backbone names from any side. It then has no corners."""

    @classmethod
    def of(cls, outline: Points, size: tuple[int, int] | None = None, *, solid: bool = False) -> "FoundObject":
        """A quadrilateral is a card, unless it is `solid`. With the frame's `size`, it may be cut off."""
        outline, corners = clockwise(outline), None if solid else corners_of(outline)
        reach = 1.5 if corners is None else 0.025 * area(outline) ** 0.5  # a cut can pass for a corner
        cut_off = size is not None and bool(outline.min() < reach or (outline > np.array(size) - 1 - reach).any())
        return cls(outline, corners, cut_off, solid)

    def moved(self, homography: Floats) -> "FoundObject":
        corners = None if self.corners is None else upright(mapped(self.corners, homography))
        return replace(self, outline=mapped(self.outline, homography), corners=corners)

    @cached_property
    def center(self) -> tuple[float, float]:
        x, y = (self.outline.min(axis=0) + self.outline.max(axis=0)) / 2
        return float(x), float(y)

    @cached_property
    def area(self) -> float:
        return area(self.outline)

    @cached_property
    def hull(self) -> Points:
        return cv2.convexHull(self.outline.astype(np.float32)).reshape(-1, 2)

    @cached_property
    def width(self) -> float:
        """The shorter side of the tightest rectangle, in pixels: the unit of blur sizes."""
        return float(min(cv2.minAreaRect(self.outline.astype(np.float32))[1]))

    def is_near(self, point: Sequence[float], area: float = 0) -> bool:
        """A quick test: whether it may reach that point, or a like object of that area around it."""
        return math.dist(self.center, point) < 0.95 * (math.sqrt(self.area) + math.sqrt(area))

    def contains(self, x: float, y: float) -> bool:
        return cv2.pointPolygonTest(self.outline.astype(np.float32), (x, y), False) >= 0


def apart(before: FoundObject, after: FoundObject, shift: Points | float = 0.0) -> float:
    """How far `after` lies from `before` once that is shifted, in object widths. Between cards, a turn counts too."""
    if before.corners is None or after.corners is None:
        return math.dist(np.add(before.center, shift), after.center) / max(before.width, 1)
    distances = np.linalg.norm((before.corners + shift)[:, None] - after.corners, axis=2)
    return float(distances.min(axis=1).max()) / max(before.width, 1)
