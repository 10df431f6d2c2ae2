"""Parts of a frame, and a map of who owns each."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Generic, TypeVar

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Integers, Mask, Points
from cardcam.imaging.geometry import UNIT_SQUARE, area, box_around, filled, from_pixels, from_unit_square, mapped

CELLS = 16  # a side of the mask of an outline
MAP_SIDE = 256  # a map has as many cells as a square of this side
SURROUNDED = 0.85  # share of a claim

Owner = TypeVar("Owner")


@dataclass(frozen=True, eq=False)
class Region:
    """The pixels of a frame that a small mask covers, once it is laid there."""

    mask: Mask
    to_frame: Floats
    """3 × 3, from the mask's pixels."""

    @classmethod
    def within(cls, outline: Points) -> "Region":
        to_frame = from_unit_square(outline if len(outline) == 4 else box_around(outline)) @ from_pixels(CELLS)
        return cls(filled(mapped(outline, cv2.invert(to_frame)[1]), (CELLS, CELLS)), to_frame)

    @cached_property
    def places(self) -> Points:
        """The middles of its cells, in the frame."""
        cells = cv2.findNonZero(self.mask)
        return np.empty((0, 2), np.float32) if cells is None else mapped(cells.reshape(-1, 2), self.to_frame)

    @cached_property
    def area(self) -> float:
        """In pixels of the frame."""
        return area(mapped(self.extent, self.to_frame)) * len(self.places) / self.mask.size

    @property
    def extent(self) -> Points:
        """The mask's corners, in its own pixels."""
        return np.asarray(UNIT_SQUARE * self.mask.shape[::-1] - 0.5)

    def moved(self, homography: Floats) -> "Region":
        return replace(self, to_frame=homography @ self.to_frame)

    def holds(self, places: Points) -> Mask:
        """For each of these points of the frame, whether it lies in the region."""
        if not len(places):
            return np.zeros(0, bool)
        cells = mapped(places, cv2.invert(self.to_frame)[1])
        return np.asarray(cv2.remap(self.mask, cells[None], None, cv2.INTER_NEAREST).ravel() > 0)


class OwnershipMap(Generic[Owner]):
    """Who owns each pixel of a frame. The first to claim one keeps it."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.owners: list[Owner] = []
        self._areas: list[float] = []
        scale = MAP_SIDE / math.sqrt(size[0] * size[1])
        self._cells = np.zeros([max(round(side * scale), 1) for side in size[::-1]], np.int16)
        across, down = np.divide(self._cells.shape[::-1], size)
        self._to_cells = np.array([[across, 0, across / 2 - 0.5], [0, down, down / 2 - 0.5], [0, 0, 1]])

    def claim(self, owner: Owner, region: Region) -> None:
        """Give it whatever of the region is still free."""
        self.owners.append(owner)
        self._areas.append(region.area)
        to_cells = self._to_cells @ region.to_frame
        reach = mapped(region.extent, to_cells)
        left, top, width, height = cv2.boundingRect(np.minimum(np.maximum(reach, 0), 2**15))
        if (cells := self._cells[top : top + height + 1, left : left + width + 1]).size:
            to_box = np.array([[1, 0, -left], [0, 1, -top], [0, 0, 1]]) @ to_cells
            wanted = cv2.warpPerspective(region.mask, to_box, cells.shape[::-1], flags=cv2.INTER_NEAREST)
            cells[(wanted > 0) & (cells == 0)] = len(self.owners)

    def is_taken(self, region: Region, least_free: float) -> bool:
        """Whether less than this share of the region is free, or it is drawn around another's claim."""
        numbers = self._numbers_at(region.places)
        free, *owned = np.bincount(numbers, minlength=1).tolist()
        cell = region.area / max(len(region.places), 1)
        surrounds = any(count * cell > SURROUNDED * size for count, size in zip(owned, self._areas, strict=False))
        return free <= least_free * len(numbers) or surrounds

    def shares(self, places: Points) -> dict[Owner, float]:
        """The share that each owns of these points, as far as they lie in the frame."""
        numbers = self._numbers_at(places)
        counts = np.bincount(numbers, minlength=1)[1:]
        return {self.owners[place]: counts[place] / len(numbers) for place in np.flatnonzero(counts).tolist()}

    def holds(self, places: Points) -> Mask:
        """For rows × columns of points, whether each is owned."""
        return np.asarray(self._cells_at(places) > 0)

    def _numbers_at(self, places: Points) -> Integers:
        numbers = self._cells_at(places[None])[0] if len(places) else np.empty(0, int)
        return np.asarray(numbers[numbers >= 0])

    def _cells_at(self, places: Points) -> Integers:
        """−1 beyond the frame."""
        cells = cv2.transform(np.asarray(places, np.float32), self._to_cells[:2])
        return cv2.remap(self._cells, cells, None, cv2.INTER_NEAREST, borderValue=(-1,))
