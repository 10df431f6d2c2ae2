"""Measure how alike two appearances are."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cardcam.imaging.arrays import Floats
from cardcam.things.appearance import SIZE, Appearance, Aspect, likeness_in
from cardcam.things.colors import pattern_likeness
from cardcam.things.prints import UNALIGNED, print_measurements

TRIED_TURNS = 3
BEST_PATCHES = 0.85  # a quantile
AKIN, FAR_BEHIND = 0.5, 0.1  # prints are compared from this likeness on, unless a rival has so much more
LEAST_COLOR_ERROR = 0.03


@dataclass(frozen=True, eq=False)
class Comparison:
    """What is seen, beside an enrolled side at the turn that suits it best."""

    seen: Appearance
    enrolled: Appearance
    aspect: Aspect
    table: Floats
    """The likeness of each patch that is seen to each of that aspect."""

    @classmethod
    def of(cls, seen: Appearance, enrolled: Appearance) -> "Comparison":
        return max(cls.at_each_turn(seen, enrolled), key=lambda each: each.likeness)

    @classmethod
    def at_each_turn(cls, seen: Appearance, enrolled: Appearance) -> Iterator["Comparison"]:
        """At the few turns whose summaries suit it, the likeliest first."""
        for turn in np.argsort(-enrolled.summaries @ seen.summaries[0])[:TRIED_TURNS]:
            aspect = enrolled.aspects[turn]
            yield cls(seen, enrolled, aspect, aspect.likenesses_to(seen.aspects[0].features))

    @cached_property
    def likeness(self) -> float:
        return likeness_in(self.table)

    @cached_property
    def hue_distance(self) -> float:
        return float(np.linalg.norm(self.seen.hues - self.enrolled.hues))

    def measurements(self, best_likeness: float = 0) -> dict[str, float]:
        """More speaks for a match in each. Less likeness can be expected of a small thing, and an unsteady one."""
        ours, theirs, table = self.seen.aspects[0], self.aspect, self.table
        ahead, back = table.argmax(axis=1), table.argmax(axis=0)
        colors = np.r_[ours.colors, ours.colors[back]], np.r_[theirs.colors[ahead], theirs.colors]
        errors = colors[0] - colors[1]
        is_akin = self.likeness > max(AKIN, best_likeness - FAR_BEHIND)
        return {
            "patches": self.likeness,
            "best patches": float(np.mean([np.quantile(table.max(axis=axis), BEST_PATCHES) for axis in (0, 1)])),
            "summary": float(ours.summary @ theirs.summary),
            "mutual": np.count_nonzero(back[ahead] == np.arange(len(ahead))) / math.sqrt(table.size),
            "hues": -self.hue_distance,
            "pattern": pattern_likeness(*colors),
            "colors": -math.log(np.linalg.norm(errors - np.median(errors, axis=0), axis=1).mean() + LEAST_COLOR_ERROR),
            **(print_measurements(self.seen.print, self.enrolled.print) if is_akin else UNALIGNED),
            "unsteadiness": 1 - self.enrolled.steadiness,
            "smallness": -math.log(min(self.seen.size, self.enrolled.size, SIZE) / SIZE),
            "in color": not (self.seen.almost_gray or self.enrolled.almost_gray),
        }
