"""An outline that the user corrects by its four corners. It stays convex, and in the picture."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Points
from cardcam.imaging.found import FoundObject
from cardcam.imaging.geometry import UNIT_SQUARE, area, box_around, side_lengths, signed_area

Window = tuple[int, int, int, int]
"""Left, top, width and height of a part of a picture."""

Region = tuple[float, float, float, float]
"""The same as shares of the picture, so that it holds at any resolution."""

SHORTEST_SIDE = 12  # pixels
THINNEST = 0.05  # area, over the square of the longest side
OFFERED_SHAPE = np.array([0.43, 0.6])  # of the picture's shorter side: a playing card's proportions
SURROUNDINGS = 0.25  # of an outline's extent, on every side: room to drag a corner outward


@dataclass(frozen=True, eq=False)
class Quad:
    """A change that would fold it, or leave a sliver, gives the same Quad back."""

    corners: Points
    """Clockwise."""
    size: tuple[int, int]
    """The picture's width and height."""

    @classmethod
    def around(cls, found: FoundObject, size: tuple[int, int]) -> "Quad":
        """A card's corners, or the tightest box around any other shape."""
        return cls(box_around(found.outline) if found.corners is None else found.corners, size)

    @property
    def found(self) -> FoundObject:
        return FoundObject.of(self.corners, self.size)

    def with_corner(self, index: int, point: Floats) -> "Quad":
        corners = self.corners.copy()
        corners[index] = self._inside(point)
        return self._changed(corners)

    def shifted(self, by: Floats) -> "Quad":
        """It stops at the picture's edge. What is already past that goes no farther."""
        least, most = -self.corners.min(axis=0), np.subtract(self.size, 1) - self.corners.max(axis=0)
        return self._changed(self.corners + np.clip(by, np.minimum(least, 0), np.maximum(most, 0)))

    def spanning(self, first: Floats, second: Floats) -> "Quad":
        """The upright box between two points."""
        low, high = np.sort(self._inside(np.array([first, second])), axis=0)
        return self._changed(low + UNIT_SQUARE * (high - low))

    def window(self) -> Window:
        """The part of the picture to show while it is corrected."""
        low, high = self.corners.min(axis=0), self.corners.max(axis=0)
        reach = (0.5 + SURROUNDINGS) * float((high - low).max())
        (left, top), (right, bottom) = self._inside((low + high) / 2 + [[-reach], [reach]]).astype(int).tolist()
        return left, top, right - left + 1, bottom - top + 1

    def _inside(self, points: Floats) -> Floats:
        return np.asarray(np.clip(points, 0, np.subtract(self.size, 1)))

    def _changed(self, corners: Points) -> "Quad":
        corners = corners.astype(np.float32)
        sides, shown = side_lengths(corners), self._inside(corners)
        sound = cv2.isContourConvex(corners) and signed_area(corners) > THINNEST * sides.max() ** 2
        large = sides.min() >= SHORTEST_SIDE and area(shown) >= SHORTEST_SIDE**2
        return replace(self, corners=corners) if sound and large and (corners != self.corners).any() else self


def window_of(region: Region | None, size: tuple[int, int]) -> Window:
    """A region in the pixels of a picture of this size; for None, all of it."""
    (left, top, across, down), (width, height) = region or (0, 0, 1, 1), size
    return int(left * width), int(top * height), max(int(across * width), 1), max(int(down * height), 1)


def offered_box(size: tuple[int, int], region: Region | None = None) -> FoundObject:
    """Where nothing was found: a box in the middle of the picture, or of a region given in shares of it."""
    corner, extent = np.reshape(region or (0, 0, 1, 1), (2, 2)) * size
    sides = np.maximum(OFFERED_SHAPE * extent.min(), min(SHORTEST_SIDE, *size))
    return FoundObject.of(corner + extent / 2 + (UNIT_SQUARE - 0.5) * sides, size)
