"""Follow a solid thing by optical flow. It looks different as it turns, so only its colors must stay the same."""

import math
from collections.abc import Iterable

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Picture, Points
from cardcam.imaging.geometry import filled
from cardcam.imaging.pyramid import Pyramid
from cardcam.recognition.detection import Detection
from cardcam.recognition.following import Followed

SIDE = 200  # pixels; the copy in which it is followed has as many as a square of this side
POINTS, FEWEST_POINTS = 48, 5
WINDOW, HALVINGS = (11, 11), 3
AGREEING = 1.5  # pixels of that copy
MOST_GROWTH = 1.25  # in one step
COLOR_BINS = 5
OTHER_COLORS = 0.4  # the Hellinger distance from which it has gone


def small_copy(pyramid: Pyramid) -> Picture:
    scale = min(SIDE / math.sqrt(math.prod(pyramid.size)), 1)
    return pyramid.resized((max(round(pyramid.size[0] * scale), 1), max(round(pyramid.size[1] * scale), 1)))


class ThingLook:
    """A thing as it was in the last frame. Each search moves it on."""

    def __init__(self, small: Picture, detection: Detection) -> None:
        self._scale = np.divide(small.shape[1::-1], detection.size).astype(np.float32)
        self._outline, self._corners = detection.found.outline * self._scale, detection.face * self._scale
        self._small, self._colors = small, self._colors_in(small)

    def found_in(self, pyramid: Pyramid, _: Iterable[Points]) -> Followed:
        """The flow needs no guesses."""
        return self.found_in_copy(small_copy(pyramid))

    def found_in_copy(self, small: Picture) -> Followed:
        """Its change is 0 while it is there, and else 1."""
        if small.shape != self._small.shape:
            return Followed(self._corners / self._scale, 1.0)
        if (motion := self._motion_to(small)) is not None:
            self._outline, self._corners = (
                cv2.transform(each[None], motion)[0] for each in (self._outline, self._corners)
            )
        self._small = small
        change = cv2.compareHist(self._colors, self._colors_in(small), cv2.HISTCMP_BHATTACHARYYA)
        return Followed(self._corners / self._scale, float(change > OTHER_COLORS))

    def _motion_to(self, small: Picture) -> Floats | None:
        """The shift, turn and growth on which most of its points agree."""
        before, after = (cv2.cvtColor(each, cv2.COLOR_BGR2GRAY) for each in (self._small, small))
        points = cv2.goodFeaturesToTrack(before, POINTS, 0.01, 2, mask=filled(self._outline, before.shape))
        if points is None or len(points) < FEWEST_POINTS:
            return None
        moved, is_found, _ = cv2.calcOpticalFlowPyrLK(
            before, after, points, points.copy(), winSize=WINDOW, maxLevel=HALVINGS
        )
        if is_found.sum() < FEWEST_POINTS:
            return None
        motion, agrees = cv2.estimateAffinePartial2D(
            points[is_found > 0], moved[is_found > 0], ransacReprojThreshold=AGREEING
        )
        if motion is None or agrees.sum() < len(points) / 3:
            return None
        return motion if 1 / MOST_GROWTH < math.hypot(*motion[0, :2]) < MOST_GROWTH else None

    def _colors_in(self, small: Picture) -> Floats:
        mask = filled(self._outline, small.shape[:2])
        return cv2.calcHist([small], [0, 1, 2], mask, [COLOR_BINS] * 3, [0, 256] * 3).ravel()
