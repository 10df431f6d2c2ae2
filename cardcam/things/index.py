"""The enrolled sides of things, ready to be ranked against what is seen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cardcam.imaging.arrays import Floats, Integers
from cardcam.things.appearance import Appearance
from cardcam.things.backbone import unit
from cardcam.things.comparison import Comparison

SHORTLIST, CANDIDATES = 12, 4  # sides whose patches are compared, and classes that are then measured in full
SUMMARY_HUES, PATCH_HUES = 0.3, 0.1  # the likeness that a distance of 1 in hues costs, in each ranking
TYPICAL_PATCHES = 8  # stand for a side in the search of a frame


@dataclass(frozen=True, eq=False)
class Match:
    """What one thing may be."""

    distances: Floats
    """To each side: one less their likeness."""
    sides: list[int]
    """The nearest side of each of the likeliest classes."""
    measurements: list[dict[str, float]]
    """For each of those."""


class ThingIndex:
    def __init__(self, sides: Sequence[Appearance], classes: Integers) -> None:
        """`classes` has a number for each side."""
        self._sides, self._classes = sides, classes
        self._summaries = np.array([each.summaries for each in sides])
        self._hues = np.array([each.hues for each in sides])
        self._typical = np.concatenate([_typical_patches(each) for each in sides])

    def familiarity(self, features: Floats) -> Floats:
        """For each of a frame's patches, its likeness to the nearest of the enrolled ones."""
        rows = features.reshape(-1, features.shape[-1])
        return np.asarray((rows @ self._typical.T).max(axis=1).reshape(features.shape[:-1]))

    def match(self, seen: Appearance) -> Match:
        """Rank all sides by their summaries, the nearest by their patches, and measure the best of those."""
        rough = (self._summaries @ seen.summaries[0]).max(axis=1)
        ranked = np.argsort(SUMMARY_HUES * np.linalg.norm(self._hues - seen.hues, axis=1) - rough)
        compared = {side: Comparison.of(seen, self._sides[side]) for side in ranked[:SHORTLIST].tolist()}
        best: dict[int, int] = {}
        for side in sorted(compared, key=lambda at: PATCH_HUES * compared[at].hue_distance - compared[at].likeness):
            best.setdefault(int(self._classes[side]), side)
        likenesses = [each.likeness for each in compared.values()]
        distances = 1 - np.minimum(rough, min(likenesses))
        distances[list(compared)] = np.subtract(1, likenesses)
        sides = list(best.values())[:CANDIDATES]
        return Match(np.clip(distances, 0, 1), sides, [compared[side].measurements() for side in sides])


def _typical_patches(side: Appearance) -> Floats:
    """The means of a few clusters of its patches, by k-means from evenly spaced ones."""
    features = np.concatenate([each.features for each in side.aspects[::3]])
    means: Floats = features[np.linspace(0, len(features) - 1, TYPICAL_PATCHES).astype(int)]
    for _ in range(3):
        means = unit(np.eye(TYPICAL_PATCHES, dtype=np.float32)[(features @ means.T).argmax(axis=1)].T @ features)
    return means
