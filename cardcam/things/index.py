"""The enrolled sides of things, ready to be ranked against what is seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cardcam.imaging.arrays import Floats, Integers, Mask
from cardcam.things.appearance import Appearance
from cardcam.things.backbone import unit
from cardcam.things.comparison import Comparison

SHORTLIST, TURNED = 12, 5  # sides whose patches are compared, and those of them that are tried at further turns
CANDIDATES = 4  # classes that are then measured in full
SUMMARY_HUES, PATCH_HUES = 0.3, 0.1  # the likeness that a distance of 1 in hues costs, in each ranking
TYPICAL_PATCHES = 8  # stand for a side in the search of a frame
LIKELY_SIDES = 48  # a frame is searched for no more


@dataclass(frozen=True, eq=False)
class Match:
    """What one thing may be."""

    distances: Floats
    """To each side: one less their likeness."""
    sides: list[int]
    """The nearest side of each of the likeliest classes."""
    measurements: list[dict[str, float]]
    """For each of those."""


@dataclass(frozen=True, eq=False)
class Glance:
    """A survey beside the gallery. It costs no further pass of the backbone, and tells where one is worth while."""

    table: Floats
    """Likenesses: sides × their typical patches × the survey's rows × its columns."""

    @cached_property
    def familiarity(self) -> Floats:
        """For each patch of the survey, its likeness to the nearest of the enrolled ones."""
        return np.asarray(self.table.max(axis=(0, 1)))

    def resemblance(self, region: Mask) -> float:
        """A region's likeness, both ways, to the nearest side. A scrap of a thing has less than all of it."""
        table = self.table[..., region]
        return float((table.max(axis=1).mean(axis=1) + table.max(axis=2).mean(axis=1)).max()) / 2


class ThingIndex:
    def __init__(self, sides: Sequence[Appearance], classes: Integers) -> None:
        """`classes` has a number for each side."""
        self._sides, self._classes = sides, classes
        self._summaries = np.array([each.summaries for each in sides])
        self._hues = np.array([each.hues for each in sides])
        self._typical = np.array([_typical_patches(each) for each in sides])
        self._means = unit(self._typical.mean(axis=1))

    def glance(self, features: Floats) -> Glance:
        """At a survey's features, for the sides that some patch is nearest to, or nearly so."""
        rows = features.reshape(-1, features.shape[-1])
        rough = self._means @ rows.T
        likely = np.argsort(-(2 * rough - rough.max(axis=0)).max(axis=1))[:LIKELY_SIDES]
        table = self._typical[likely].reshape(-1, rows.shape[1]) @ rows.T
        return Glance(table.reshape(len(likely), TYPICAL_PATCHES, *features.shape[:-1]))

    def match(self, seen: Appearance) -> Match:
        """Rank all sides by their summaries, the nearest by their patches, and measure the best of those."""
        rough = (self._summaries @ seen.summaries[0]).max(axis=1)
        ranked = np.argsort(SUMMARY_HUES * np.linalg.norm(self._hues - seen.hues, axis=1) - rough)
        turns = {side: Comparison.at_each_turn(seen, self._sides[side]) for side in ranked[:SHORTLIST].tolist()}
        compared = {side: next(each) for side, each in turns.items()}

        def cost(side: int) -> float:
            return PATCH_HUES * compared[side].hue_distance - compared[side].likeness

        for side in sorted(compared, key=cost)[:TURNED]:
            compared[side] = max(compared[side], *turns[side], key=lambda each: each.likeness)
        best: dict[int, int] = {}
        for side in sorted(compared, key=cost):
            best.setdefault(int(self._classes[side]), side)
        likenesses = [each.likeness for each in compared.values()]
        distances = 1 - np.minimum(rough, min(likenesses))
        distances[list(compared)] = np.subtract(1, likenesses)
        sides = list(best.values())[:CANDIDATES]
        return Match(np.clip(distances, 0, 1), sides, [compared[side].measurements(max(likenesses)) for side in sides])


def _typical_patches(side: Appearance) -> Floats:
    """The means of a few clusters of its patches, by k-means from evenly spaced ones."""
    features = np.concatenate([each.features for each in side.aspects[::3]])
    means: Floats = features[np.linspace(0, len(features) - 1, TYPICAL_PATCHES).astype(int)]
    for _ in range(3):
        means = unit(np.eye(TYPICAL_PATCHES, dtype=np.float32)[(features @ means.T).argmax(axis=1)].T @ features)
    return means
