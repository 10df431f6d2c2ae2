"""What lay beside the tracked objects when a moving source was last searched. If it has not changed, nothing is new."""

from collections.abc import Sequence

import cv2
import numpy as np

from cardcam.imaging.arrays import Mask, Picture, Points
from cardcam.imaging.geometry import filled
from cardcam.imaging.pyramid import Pyramid

SIZE = (80, 60)
CHANGE = 12  # codes; noise is averaged away at this size


class Scenery:
    def __init__(self) -> None:
        self._picture: Picture = np.zeros((*SIZE[::-1], 3), np.uint8)
        self._unseen: Mask = np.ones(SIZE[::-1], np.uint8)

    def has_changed(self, pyramid: Pyramid, tracked: Sequence[Points]) -> bool:
        beside = _beside(pyramid, tracked)
        return bool((beside & self._unseen).any()) or (
            cv2.norm(pyramid.resized(SIZE), self._picture, cv2.NORM_INF, beside) > CHANGE
        )

    def remember(self, pyramid: Pyramid, tracked: Sequence[Points]) -> None:
        beside = _beside(pyramid, tracked)
        cv2.copyTo(pyramid.resized(SIZE), beside, self._picture)
        self._unseen &= 1 - beside


def _beside(pyramid: Pyramid, outlines: Sequence[Points]) -> Mask:
    taken = np.zeros(SIZE[::-1], np.uint8)
    for outline in outlines:
        taken |= filled(outline * SIZE / pyramid.size - 0.5, taken.shape)
    return 1 - cv2.dilate(taken, np.ones((5, 5), np.uint8))
