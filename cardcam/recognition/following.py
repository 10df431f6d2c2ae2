"""Follow an object into the next frame by its own last look, for far less than a search. It needs no template."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cardcam.imaging.arrays import Floats, Points
from cardcam.imaging.geometry import from_unit_square, is_plausible
from cardcam.imaging.pyramid import Pyramid
from cardcam.matching.alignment import RIGID, aligned, correlation, detail
from cardcam.matching.pose import ROUGH, Pose, grid
from cardcam.matching.window import Sight, Window

SOFTNESS = 1.0  # pixels
NEAR = 0.85  # correlation; below it, the object is sought from farther off

_ON_OBJECT = (np.abs(grid(ROUGH) - 0.5).max(axis=2) < 0.54).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Look:
    """An object as it was when last judged."""

    pose: Pose
    root_light: Floats
    weights: Floats

    @classmethod
    def at(cls, sight: Sight, corners: Points) -> "Look":
        pose = Pose.at(corners)
        window = Window(sight, pose.window)
        return cls(pose, np.sqrt(window.gray[0]), _ON_OBJECT * window.visible)

    def found_in(self, pyramid: Pyramid, expected: Points) -> tuple[Points, float]:
        """Its corners now, and how well it correlates with this look there."""
        near = self._found(pyramid, expected, SOFTNESS)
        if near[1] > NEAR:
            return near
        far = self._found(pyramid, self._found(pyramid, expected, 3.5)[0], SOFTNESS)
        return max(near, far, key=lambda found: found[1])

    def _found(self, pyramid: Pyramid, corners: Points, softness: float) -> tuple[Points, float]:
        window = Window(Sight(pyramid), from_unit_square(corners) @ self.pose.to_face)
        before = self._detail if softness == SOFTNESS else detail(self.root_light, softness)
        bend, now = aligned(detail(np.sqrt(window.gray[0]), softness), before, self.weights, 6, RIGID)
        found = replace(self.pose, window=window.to_frame, bend=bend).corners
        return (found, correlation(before, now, self.weights)) if is_plausible(found) else (corners, 0.0)

    @cached_property
    def _detail(self) -> Floats:
        return detail(self.root_light, SOFTNESS)
