"""A picture that can be sampled at any scale without aliasing."""

import math

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Mask, Picture, Points


class Pyramid:
    """Halved copies of a picture, each made when it is first needed."""

    def __init__(self, picture: Picture) -> None:
        self.picture = picture
        self.size = (picture.shape[1], picture.shape[0])
        self._levels = [picture]

    def level(self, halvings: int) -> Picture:
        while len(self._levels) <= halvings:
            last = self._levels[-1]
            even = last[: len(last) // 2 * 2, : last.shape[1] // 2 * 2]
            self._levels.append(
                cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) if even.size else last
            )
        return self._levels[halvings]

    def resized(self, size: tuple[int, int]) -> Picture:
        step = min(self.size[0] / size[0], self.size[1] / size[1])
        source = self.level(max(math.floor(math.log2(step)), 0))
        return cv2.resize(source, size, interpolation=cv2.INTER_AREA if step > 1 else cv2.INTER_LINEAR)

    def sample(self, places: Points) -> Picture:
        """The picture at a grid of places. Beyond its edge, the edge is repeated."""
        row, column = (length // 2 for length in places.shape[:2])
        here = places[row, column]
        step = max(math.sqrt(math.dist(here, places[row + 1, column]) * math.dist(here, places[row, column + 1])), 1)
        halvings = min(math.floor(math.log2(step) + 0.45), 12)
        if halvings:
            places = (places + np.float32(0.5)) * np.float32(0.5**halvings) - np.float32(0.5)
        return cv2.remap(self.level(halvings), places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    def within(self, places: Points) -> Floats:
        """1 at the places that the picture has, and 0 beyond."""
        inside: Mask = cv2.inRange(places, np.array([-1.0, -1.0]), np.array(self.size, float))
        return inside * np.float32(1 / 255)
