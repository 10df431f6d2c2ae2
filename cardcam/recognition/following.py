"""Follow an object into the next frame by its own last look, for far less than a search. It needs no template."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Picture, Points, Spectrum
from cardcam.imaging.geometry import as_points, from_unit_square, is_plausible
from cardcam.imaging.pyramid import Pyramid
from cardcam.imaging.region import Region
from cardcam.matching.alignment import RIGID, aligned, correlation, detail
from cardcam.matching.pose import ROUGH, Pose, grid, to_pixels
from cardcam.matching.window import Sight, Window

SOFTNESS, FAR_SOFTNESS = 1.0, 3.5  # pixels
NEAR = 0.12  # a change; beyond it, the object is sought elsewhere too
EDGE = 7  # pixels
OTHER_HUE = 40  # codes, root mean square, that count as a change of 1

_ON_OBJECT = (np.abs(grid(ROUGH) - 0.5).max(axis=2) < 0.54).astype(np.float32)
_HUES = np.array([[0, -1, 1], [1, -0.5, -0.5]], np.float32)


@dataclass(frozen=True, eq=False)
class Followed:
    corners: Points
    change: float
    """One less the correlation with its last look, and more if its colors differ."""


@dataclass(frozen=True, eq=False)
class Look:
    """An object as it was when last judged."""

    pose: Pose
    picture: Picture
    weights: Floats
    shape: Spectrum | None
    """Its corners about their middle, if it is so small a piece that it can tell no change of slant."""

    @classmethod
    def at(cls, pyramid: Pyramid, corners: Points, shown: Region, *, piece: bool) -> "Look":
        """Only what is `shown` of the object counts, with its edge."""
        pose = Pose.at(corners)
        window = Window(Sight(pyramid), pose.window)
        to_window = to_pixels(ROUGH) @ cv2.invert(pose.window)[1] @ shown.to_frame
        own = cv2.dilate(cv2.warpPerspective(shown.mask, to_window, (ROUGH, ROUGH)), np.ones((EDGE, EDGE), np.uint8))
        shape = (corners - corners.mean(axis=0)) @ (1, 1j) if piece else None
        return cls(pose, window.picture, _ON_OBJECT * window.visible * own, shape)

    def found_in(self, pyramid: Pyramid, guesses: Iterable[Points]) -> Followed:
        """Align the look with the frame, from one guess at its corners after another, until it is found."""
        found: list[Followed] = []
        for corners in guesses:
            found.append(self._found(pyramid, corners, SOFTNESS))
            if found[-1].change > NEAR:
                found.append(self._found(pyramid, self._found(pyramid, corners, FAR_SOFTNESS).corners, SOFTNESS))
            if found[-1].change < NEAR:
                break
        return min(found, key=lambda each: each.change)

    def _found(self, pyramid: Pyramid, corners: Points, softness: float) -> Followed:
        window = Window(Sight(pyramid), from_unit_square(corners) @ self.pose.to_face)
        before = self._detail if softness == SOFTNESS else _detail(self.picture, softness)
        bend, now = aligned(_detail(window.picture, softness), before, self.weights, 6, RIGID)
        found = replace(self.pose, window=window.to_frame, bend=bend).corners
        if self.shape is not None:
            at = found @ (1, 1j)
            found = as_points(at.mean() + self.shape * np.vdot(self.shape, at) / np.vdot(self.shape, self.shape))
        if not is_plausible(found):
            return Followed(corners, 1.0)
        hues = np.square((_hues(window.picture) - self._hues) * self.weights[8:-8:16, 8:-8:16, None]).mean()
        return Followed(found, 1 - correlation(before, now, self.weights) + min(float(hues) / OTHER_HUE**2, NEAR / 2))

    @cached_property
    def _detail(self) -> Floats:
        return _detail(self.picture, SOFTNESS)

    @cached_property
    def _hues(self) -> Floats:
        return _hues(self.picture)


def _detail(picture: Picture, softness: float) -> Floats:
    """Codes are nearly root light."""
    halved = cv2.resize(picture, (ROUGH, ROUGH), interpolation=cv2.INTER_AREA)
    return detail(cv2.cvtColor(halved, cv2.COLOR_BGR2GRAY) * np.float32(1 / 255), softness)


def _hues(picture: Picture) -> Floats:
    """Of 3 × 3 parts of the face, so broad that a slightly wrong pose does not matter."""
    return np.asarray(cv2.resize(picture[16:-16, 16:-16], (3, 3), interpolation=cv2.INTER_AREA) @ _HUES.T)
