"""How much work a frame may take, and which proposers are due.

Work is counted, not timed, so a video gives the same answers on any computer. A unit is about a millisecond.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from cardcam.imaging.arrays import Mask, Picture, Points
from cardcam.imaging.geometry import filled
from cardcam.imaging.pyramid import Pyramid

STILL_BUDGET = 2000
FRAME_BUDGET = 18  # is added in every frame of a moving source,
MOST_SAVED = 40  # and what quiet frames leave is saved up to this, for the next that needs it
CROWDED_BUDGET = 8  # is added where following a crowd takes the rest
STILL_PATIENCE, LIVE_PATIENCE = 6, 3  # how many more of a proposer's guesses may fail than succeed
LONG_SHOT_REST = 8  # frames without one, after one has failed
THUMBNAIL = (80, 60)
CHANGE = 12  # codes; noise is averaged away at that size


@dataclass(eq=False)
class LastRun:
    """What a proposer has seen of a moving source. Where nothing has changed since, it has nothing new to find."""

    seconds: float = -math.inf
    passed_over: int = 0
    """In how many frames since then it was due, but the budget ran out."""
    in_vain: int = 0
    """How many runs in a row have named nothing."""
    picture: Picture = field(default_factory=lambda: np.zeros((*THUMBNAIL[::-1], 3), np.uint8))
    unseen: Mask = field(default_factory=lambda: np.ones(THUMBNAIL[::-1], np.uint8))

    def is_outdated(self, pyramid: Pyramid, where: Mask) -> bool:
        is_new = cv2.hasNonZero(cv2.bitwise_and(where, self.unseen))
        return is_new or cv2.norm(pyramid.resized(THUMBNAIL), self.picture, cv2.NORM_INF, where) > CHANGE

    def renew(self, pyramid: Pyramid, where: Mask) -> None:
        cv2.copyTo(pyramid.resized(THUMBNAIL), where, self.picture)
        self.unseen &= 1 - where


@dataclass(eq=False)
class Schedule:
    budget: float = MOST_SAVED
    """The work that is left. A step that is begun is finished, so this may fall below zero."""
    patience: int = LIVE_PATIENCE
    last_runs: dict[str, LastRun] = field(default_factory=lambda: defaultdict(LastRun))
    frame: int = 0
    long_shot_failed: float = -math.inf
    """The last frame in which one did."""

    @classmethod
    def for_a_still(cls) -> "Schedule":
        return cls(STILL_BUDGET, STILL_PATIENCE)

    def next_frame(self, *, is_crowded: bool = False) -> None:
        """A debt is paid off, but leaves every frame enough to check one object."""
        added = CROWDED_BUDGET if is_crowded else FRAME_BUDGET
        self.budget = min(max(self.budget + added, 1), MOST_SAVED)
        self.frame += 1

    @property
    def allows_long_shots(self) -> bool:
        """Fits of an outline that ranks far from everything. It may be blurred, but is mostly a back or a stranger."""
        return not 0 < self.frame - self.long_shot_failed < LONG_SHOT_REST


def beside(outlines: Sequence[Points], size: tuple[int, int]) -> Mask:
    """Of a thumbnail of a frame of this size: where it is clear of these outlines."""
    taken = np.zeros(THUMBNAIL[::-1], np.uint8)
    for outline in outlines:
        taken |= filled(outline * THUMBNAIL / size - 0.5, taken.shape)
    return 1 - cv2.dilate(taken, np.ones((5, 5), np.uint8))
