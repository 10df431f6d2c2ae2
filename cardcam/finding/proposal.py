"""What a proposer gives."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from cardcam.finding.edges import on_edges
from cardcam.imaging.arrays import Points
from cardcam.imaging.geometry import area
from cardcam.imaging.pyramid import Pyramid


@dataclass(frozen=True, eq=False)
class Lead:
    """A template that may lie at these corners."""

    template: int
    corners: Points
    keypoints: int = 0
    """How many keypoints say so."""


@dataclass(frozen=True, eq=False)
class Proposal:
    """A place where an object may be."""

    outline: Points
    """Clockwise. A card's is its four corners."""
    strength: float
    """From 0 to 1: how plainly an object is there, whatever the gallery holds."""
    is_card: bool = True
    leads: tuple[Lead, ...] = ()
    """From a proposer that knows the gallery."""

    @cached_property
    def hull(self) -> Points:
        return self.outline if self.is_card else cv2.convexHull(self.outline.astype(np.float32)).reshape(-1, 2)

    def on_edges(self, pyramid: Pyramid) -> "Proposal":
        """With the exact outline, for an object that no template has been fitted to."""
        return replace(self, outline=on_edges(pyramid, self.outline)) if self.is_card else self

    @cached_property
    def area(self) -> float:
        return area(self.outline)
