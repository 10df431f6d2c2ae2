"""A picture that can be sampled at any scale without aliasing."""

import math
from collections.abc import Callable
from functools import cache, lru_cache, partial

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Mask, Picture, Points
from cardcam.imaging.geometry import UNIT_SQUARE, mapped


class Pyramid:
    """Halved copies of a picture, each made when it is first needed."""

    def __init__(self, picture: Picture) -> None:
        self.picture = picture
        self.size = (picture.shape[1], picture.shape[0])
        self._levels = [picture]
        self._resized: dict[tuple[int, int], Picture] = {}

    def level(self, halvings: int) -> Picture:
        while len(self._levels) <= halvings:
            last = self._levels[-1]
            even = last[: len(last) // 2 * 2, : last.shape[1] // 2 * 2]
            self._levels.append(
                cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) if even.size else last
            )
        return self._levels[halvings]

    def resized(self, size: tuple[int, int]) -> Picture:
        """Every caller gets the same copy."""
        if size not in self._resized:
            step = min(self.size[0] / size[0], self.size[1] / size[1])
            self._resized[size] = cv2.resize(self.level(max(math.floor(math.log2(step) + 0.15), 0)), size)
        return self._resized[size]

    def sample(self, places: Points) -> Picture:
        """The picture at a grid of places. Beyond its edge, the edge is repeated."""
        row, column = (length // 2 for length in places.shape[:2])
        here = places[row, column]
        halvings = _halvings(math.dist(here, places[row + 1, column]) * math.dist(here, places[row, column + 1]))
        if halvings:
            places = (places + np.float32(0.5)) * np.float32(0.5**halvings) - np.float32(0.5)
        return cv2.remap(self.level(halvings), places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    def warped(self, to_picture: Floats, side: int) -> Picture:
        """The same for a square whose pixels a 3 × 3 matrix takes to their places."""
        return _warped(*self._level_for(to_picture, side), side)

    def cropped(self, to_picture: Floats, side: int) -> Picture:
        """Like `warped`, but black beyond the picture's edge, and with a fourth channel that is 255 within it."""
        level, matrix = self._level_for(to_picture, side)
        flags, shape = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, (side, side)
        colors = cv2.warpPerspective(level, matrix, shape, flags=flags)
        crop, reach = cv2.cvtColor(colors, cv2.COLOR_BGR2BGRA), _reach(matrix, side)
        if reach.min() < 0 or (reach.max(axis=0) + 1 > level.shape[1::-1]).any():
            cv2.insertChannel(cv2.warpPerspective(_white(level.shape[:2]), matrix, shape, flags=flags), crop, 3)
        return crop

    def warped_later(self, to_picture: Floats, side: int) -> Callable[[], Picture]:
        """It keeps a copy of just the pixels that it will need."""
        level, matrix = self._level_for(to_picture, side)
        reach, last = _reach(matrix, side), np.subtract(level.shape[1::-1], 1)
        (left, top), (right, bottom) = np.clip([reach.min(axis=0) - 1, reach.max(axis=0) + 2], 0, last).astype(int)
        shift = np.array([[1, 0, -left], [0, 1, -top], [0, 0, 1]])
        return partial(_warped, level[top : bottom + 1, left : right + 1].copy(), shift @ matrix, side)

    def _level_for(self, to_picture: Floats, side: int) -> tuple[Picture, Floats]:
        (a, b, x), (c, d, y), (e, f, w) = to_picture.tolist()
        x, y, w = x + (a + b) * side / 2, y + (c + d) * side / 2, w + (e + f) * side / 2  # of the middle
        halvings = _halvings(
            abs((a * w - e * x) * (d * w - f * y) - (b * w - f * x) * (c * w - e * y)) / (w**4 + 1e-12)
        )
        return self.level(halvings), _to_level(halvings) @ to_picture

    def within(self, places: Points) -> Mask:
        """255 at the places that the picture has, and 0 beyond."""
        return cv2.inRange(places, np.array([-1.0, -1.0]), np.array(self.size, float))


def _warped(picture: Picture, matrix: Floats, side: int) -> Picture:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(picture, matrix, (side, side), None, flags, cv2.BORDER_REPLICATE)


@cache
def _to_level(halvings: int) -> Floats:
    scale = 0.5**halvings
    return np.array([[scale, 0, scale / 2 - 0.5], [0, scale, scale / 2 - 0.5], [0, 0, 1]])


def _reach(matrix: Floats, side: int) -> Points:
    return mapped(UNIT_SQUARE * side, matrix)


@lru_cache(16)
def _white(shape: tuple[int, int]) -> Picture:
    return np.full(shape, 255, np.uint8)


def _halvings(pixels_per_sample: float) -> int:
    return min(math.floor(math.log2(max(pixels_per_sample, 1)) / 2 + 0.3), 12)
