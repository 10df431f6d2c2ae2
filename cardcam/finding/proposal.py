"""What every proposer gives."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from cardcam.finding.edges import on_edges
from cardcam.imaging.arrays import Points
from cardcam.imaging.geometry import area
from cardcam.imaging.pyramid import Pyramid
from cardcam.imaging.region import Region

PLAIN = 0.5  # a score from which an object is there, whatever the gallery holds
SURE = 0.85  # the refiner's score from which it is a flat thing, and no part of a solid one
WHOLE = 0.8  # the share of an object that shows, if nothing but a thumb lies on it


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """A template that may lie at these corners."""

    template: int
    corners: Points
    distance: float = 0.0
    """By the ranking."""
    keypoints: int = 0
    """How many keypoints say so."""


@dataclass(frozen=True, eq=False)
class Proposal:
    """A place where an object may be."""

    outline: Points
    """Clockwise. A card's is its four corners."""
    score: float
    """From 0 to 1: how plainly an object is there, whatever the gallery holds."""
    is_card: bool = True
    hypotheses: tuple[Hypothesis, ...] = ()
    """From a proposer that knows the gallery."""
    mask: Region | None = None
    """What shows of it, once the refiner has looked."""
    is_piece: bool = False
    """Whether it is only one corner of a card. Its hypotheses then number pieces, and not templates."""

    def exact(self, pyramid: Pyramid) -> "Proposal":
        """With its sides on the edges, if it is a card that shows whole."""
        if not self.is_card or self.visible < WHOLE:
            return self
        return replace(self, outline=on_edges(pyramid, self.outline))

    @cached_property
    def hull(self) -> Points:
        return self.outline if self.is_card else cv2.convexHull(self.outline.astype(np.float32)).reshape(-1, 2)

    @cached_property
    def area(self) -> float:
        return area(self.outline)

    @cached_property
    def region(self) -> Region:
        """What shows of it, as far as is known."""
        return self.mask or Region.within(self.outline)

    @property
    def visible(self) -> float:
        return min(self.region.area / max(self.area, 1), 1)
