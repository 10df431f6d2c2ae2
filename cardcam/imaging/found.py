"""What segmentation says about a frame."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from cardcam.imaging.arrays import Points

MAX_ALTERNATIVES = 4


@dataclass(frozen=True, eq=False)
class FoundObject:
    """One object in a frame. Coordinates are pixels of that frame."""

    outline: Points
    """A closed polygon, clockwise on screen."""
    corners: Points | None = None
    """The four corners of a card, clockwise, starting with a short side; None for any other shape."""
    cut_off: bool = False
    """Whether the frame's edge hides part of it."""
    dark: bool = False
    """Whether it is darker than its surroundings, like a black-bordered card on a light table."""
    bows: tuple[float, ...] = (0.0, 0.0, 0.0, 0.0)
    """How far each side of a card bulges outward at its middle, in pixels. Side i runs from corner i."""
    ramps: tuple[float, ...] = (0.0, 0.0, 0.0, 0.0)
    """How far blur carries each side's light outward, in pixels."""
    alternatives: tuple["FoundObject", ...] = ()
    """Another reading of the same pixels, for the gallery to settle: a card may be a box that looks square from
    here, and a shapeless outline may be a card with something against it."""

    @cached_property
    def center(self) -> tuple[float, float]:
        x, y = (self.outline.min(axis=0) + self.outline.max(axis=0)) / 2
        return float(x), float(y)

    @cached_property
    def area(self) -> float:
        return float(cv2.contourArea(self.outline.astype(np.float32)))

    @cached_property
    def width(self) -> float:
        """The shorter side of the tightest rectangle, in pixels: the unit of blur sizes."""
        return float(min(cv2.minAreaRect(self.outline.astype(np.float32))[1]))

    def contains(self, x: float, y: float) -> bool:
        return cv2.pointPolygonTest(self.outline.astype(np.float32), (x, y), False) >= 0


@dataclass(frozen=True, eq=False)
class Scene:
    objects: tuple[FoundObject, ...]
    """Largest first."""
    advice: str | None = None
    """What the user should change, in a few plain words, when the picture stands in the way."""
