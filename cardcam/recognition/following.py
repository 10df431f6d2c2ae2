"""Follow an object into the next frame by its own last look, for far less than a search. It needs no template."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Picture, Points, Spectrum
from cardcam.imaging.geometry import as_points, filled, from_unit_square, is_plausible, mapped
from cardcam.imaging.pyramid import Pyramid
from cardcam.matching.alignment import RIGID, aligned, correlation, detail
from cardcam.matching.pose import ROUGH, Pose, grid
from cardcam.matching.window import Sight, Window

SOFTNESS, FAR_SOFTNESS = 1.0, 3.5  # pixels
NEAR = 0.12  # a change; beyond it, the object is sought elsewhere too
OTHER_HUE = 40  # codes, root mean square, that count as a change of 1
REACHING_IN = 12  # codes

_CELLS = 16
_OUTWARD = np.abs(grid(_CELLS) - 0.5).max(axis=2)
_AROUND, _WITHIN = _OUTWARD > 0.6, _OUTWARD < 0.42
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
    def at(cls, sight: Sight, corners: Points, *, piece: bool) -> "Look":
        pose = Pose.at(corners)
        window = Window(sight, pose.window)
        return cls(
            pose,
            window.picture,
            _ON_OBJECT * window.visible,
            (corners - corners.mean(axis=0)) @ (1, 1j) if piece else None,
        )

    def found_in(self, pyramid: Pyramid, guesses: Iterable[Points]) -> Followed:
        found: list[Followed] = []
        for corners in guesses:
            found.append(self._found(pyramid, corners, SOFTNESS))
            if found[-1].change > NEAR:
                found.append(self._found(pyramid, self._found(pyramid, corners, FAR_SOFTNESS).corners, SOFTNESS))
            if found[-1].change < NEAR:
                break
        return min(found, key=lambda each: each.change)

    def uncovered_share(self, pyramid: Pyramid, corners: Points, others: Sequence[Points] = ()) -> float:
        """How much of its print still lies there untouched, if something has reached in from the side; or else 0.

        Another card in its place may share some of its print, but changes nothing beyond its very edge.
        One that lies elsewhere is among the `others`, and what shows there is its print.
        """
        picture = Window(Sight(pyramid), from_unit_square(corners) @ self.pose.to_face).picture
        around = np.array([_cells(each)[_AROUND] for each in (picture, self.picture)], np.float32)
        odd_now, odd_before = np.abs(around - np.median(around[1], axis=0)).max(axis=2)
        if np.count_nonzero(odd_now > odd_before + REACHING_IN) < 3:  # what has left covers nothing
            return 0.0
        now, before = (_cells(each * each) for each in (_detail(picture, SOFTNESS) - self._detail, self._detail))
        printed = before * _cells(self.weights) * _WITHIN
        untouched, (first, last) = now < 0.3 * before, grid(_CELLS)[[0, -1], [0, -1]]
        for other in others:
            in_cells = (mapped(other, np.linalg.inv(from_unit_square(corners))) - first) / (last - first) * (_CELLS - 1)
            untouched &= filled(in_cells, untouched.shape) == 0
        return float(printed[untouched].sum() / (printed.sum() + 1e-6))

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


def _cells(plane: Floats) -> Floats:
    return cv2.resize(plane, (_CELLS, _CELLS), interpolation=cv2.INTER_AREA)


def _hues(picture: Picture) -> Floats:
    """Of 3 × 3 parts of the face, so broad that a slightly wrong pose does not matter."""
    return np.asarray(cv2.resize(picture[16:-16, 16:-16], (3, 3), interpolation=cv2.INTER_AREA) @ _HUES.T)
