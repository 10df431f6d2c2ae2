"""Follow an object into the next frame by its own last look, for far less than a search. It needs no template."""

from dataclasses import dataclass

import numpy as np

from cardcam.imaging.arrays import Floats, Points
from cardcam.imaging.pyramid import Pyramid
from cardcam.matching.alignment import aligned, detail
from cardcam.matching.fit import Sight, correlation
from cardcam.matching.pose import ROUGH, Pose, grid

SOFTNESS = 1.0  # pixels
NEAR = 0.85  # correlation; below it, the object is sought from farther off

_ON_OBJECT = (np.abs(grid(ROUGH) - 0.5).max(axis=2) < 0.54).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Look:
    """An object as it was when last judged."""

    root_light: Floats
    weights: Floats

    @classmethod
    def at(cls, sight: Sight, corners: Points) -> "Look":
        pose = Pose(corners)
        places = pose.places(ROUGH)
        return cls(np.sqrt(sight.planes(places, 1)[0]), _ON_OBJECT * sight.visible(pose, places))

    def found_in(self, pyramid: Pyramid, expected: Points) -> tuple[Points, float]:
        """Its corners now, and how well it correlates with this look there."""
        near = self._found(Sight(pyramid), Pose(expected), (SOFTNESS,))
        if near[1] > NEAR:
            return near
        return max(near, self._found(Sight(pyramid), Pose(expected), (3.5, SOFTNESS)), key=lambda found: found[1])

    def _found(self, sight: Sight, pose: Pose, softnesses: tuple[float, ...]) -> tuple[Points, float]:
        for softness in softnesses:
            before = detail(self.root_light, softness)

            def look(pose: Pose, softness: float = softness) -> Floats:
                return detail(np.sqrt(sight.planes(pose.places(ROUGH), 1)[0]), softness)

            pose = aligned(pose, look, before, self.weights, 5, bending=False)
        return pose.flat, correlation(before, look(pose), self.weights)
