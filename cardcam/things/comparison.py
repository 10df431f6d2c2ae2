"""Measure how alike two appearances are."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cardcam.imaging.arrays import Floats
from cardcam.things.appearance import SIZE, Appearance, Aspect, likeness_in
from cardcam.things.colors import pattern_likeness
from cardcam.things.prints import UNALIGNED, print_measurements

TRIED_TURNS = 3
BEST_PATCHES = 0.85  # a quantile
AKIN = 0.5  # the likeness from which prints are compared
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
        features, by_summary = seen.aspects[0].features, enrolled.summaries @ seen.summaries[0]
        aspects = [enrolled.aspects[turn] for turn in np.argsort(-by_summary)[:TRIED_TURNS]]
        tried = (cls(seen, enrolled, each, features @ each.features.T) for each in aspects)
        return max(tried, key=lambda each: each.likeness)

    @cached_property
    def likeness(self) -> float:
        return likeness_in(self.table)

    @cached_property
    def hue_distance(self) -> float:
        return float(np.linalg.norm(self.seen.hues - self.enrolled.hues))

    def measurements(self) -> dict[str, float]:
        """More speaks for a match in each. Less likeness can be expected of a small thing, and an unsteady one."""
        ours, theirs, table = self.seen.aspects[0], self.aspect, self.table
        ahead, back = table.argmax(axis=1), table.argmax(axis=0)
        colors = np.r_[ours.colors, ours.colors[back]], np.r_[theirs.colors[ahead], theirs.colors]
        errors = colors[0] - colors[1]
        return {
            "patches": self.likeness,
            "best patches": float(np.mean([np.quantile(table.max(axis=axis), BEST_PATCHES) for axis in (0, 1)])),
            "summary": float(ours.summary @ theirs.summary),
            "mutual": np.count_nonzero(back[ahead] == np.arange(len(ahead))) / math.sqrt(table.size),
            "hues": -self.hue_distance,
            "pattern": pattern_likeness(*colors),
            "colors": -math.log(np.linalg.norm(errors - np.median(errors, axis=0), axis=1).mean() + LEAST_COLOR_ERROR),
            **(print_measurements(self.seen.print, self.enrolled.print) if self.likeness > AKIN else UNALIGNED),
            "unsteadiness": 1 - self.enrolled.steadiness,
            "smallness": -math.log(min(self.seen.size, self.enrolled.size, SIZE) / SIZE),
        }
