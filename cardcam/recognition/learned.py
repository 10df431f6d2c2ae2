"""Methods that learn, from degraded copies of each snapshot, which mixtures of their invariants to trust."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from cardcam.gallery.model import Gallery
from cardcam.imaging.arrays import Floats, Integers
from cardcam.imaging.degrade import Degradation
from cardcam.imaging.view import SIDE, View
from cardcam.invariants.subspace import Subspace, learn_subspace, principal_subspace, straight_distance
from cardcam.progress import Progress
from cardcam.recognition.feature_table import FeatureTable
from cardcam.recognition.method import Classifier, Method, MethodOptions, Sighting
from cardcam.recognition.nearest import Invariants, NearestSnapshot

COPIES, MOST_COPIES = 32, 256  # per snapshot
_COPIES_PER_FEATURE = 4  # in all: with fewer, the scatter within classes is itself mostly noise
_COPY_SECONDS = 0.0015  # to degrade and describe one
# What is left after flattening, at strength 1: small errors of pose, and heavy blur.
EXPECTED_DAMAGE = Degradation(
    rotation=2.0, scale=0.03, shift=0.015 * SIDE, defocus=0.06 * SIDE, motion=0.18 * SIDE, noise=0.02, shading=0.3
)


class LearnedClassifier(NearestSnapshot):
    """The nearest snapshot after LDA. Distances are in standard deviations of the degraded copies."""

    def __init__(
        self, gallery: Gallery, raw: Invariants, damage: Degradation, progress: Progress, earlier: Classifier | None
    ) -> None:
        features = raw.describe(np.ones((SIDE, SIDE), np.float32)).size
        count = COPIES
        while count < MOST_COPIES and count * len(gallery.snapshots) < _COPIES_PER_FEATURE * features:
            count *= 2

        def turns_and_copies(sighting: Sighting) -> Floats:
            rng, gray = np.random.default_rng(0), sighting.view.gray
            gray = gray / max(float(np.percentile(gray, 99)), 1e-3)
            copies = [raw.describe(damage.copy_of(gray, rng)) for _ in range(count)]
            return np.vstack([raw.of_each_turn(gray), *copies], dtype=np.float32)

        self._recipe: str = f"{raw.recipe}, {count} copies, {damage}"
        known = earlier.table if isinstance(earlier, LearnedClassifier) and earlier._recipe == self._recipe else None
        table = FeatureTable(gallery.snapshots, self._recipe, turns_and_copies, progress, known, count * _COPY_SECONDS)
        each_turn, copies = np.split(table.rows, [raw.turns], axis=1)
        # Each snapshot is a group of its own, since two snapshots of one class may stand in different turns.
        self._subspace = subspace = learn_subspace(copies)
        self._raw = raw
        self.copies: Floats = copies
        """Snapshots × copies × invariants."""
        self._sizes = [len(entry.snapshots) for entry in gallery.classes]

        centers = subspace.project(each_turn).astype(np.float32)
        centers[:, 0] = subspace.project(copies.mean(axis=1))
        projected = replace(raw, describe=lambda gray: subspace.project(raw.describe(gray)), distance=straight_distance)
        super().__init__(gallery, projected, table, centers)

    def scatter(self, *, learned: bool = True) -> tuple[Floats, Integers]:
        """The training copies on the first three axes: n × 3 points, and the index of each one's class.

        With `learned` off, the axes are the principal components of the invariants as they are.
        """
        classes = np.repeat(np.arange(len(self._sizes)), np.multiply(self._sizes, self.copies.shape[1]))
        return self._space(self.copies, learned).reshape(-1, 3), classes

    def locate(self, view: View, *, learned: bool = True) -> Floats:
        """Where a view falls in `scatter`, (x, y, z), in the turn that brings it nearest to a snapshot."""
        each_turn = self._raw.of_each_turn(view.gray)
        turns = self._apart(self._subspace.project(each_turn)).min(axis=1).argmin()
        return self._space(each_turn[turns], learned)

    def _space(self, features: Floats, learned: bool) -> Floats:
        return (self._subspace if learned else self._unlearned).project(features)[..., :3]

    @cached_property
    def _unlearned(self) -> Subspace:
        return principal_subspace(self.copies)


def learned_method(
    summary: str, invariants_for: Callable[[MethodOptions], Invariants], options: tuple[str, ...] = ()
) -> Method:
    """The method that compares these invariants after LDA. Angles must come as cosines and sines."""

    def prepare(gallery: Gallery, chosen: MethodOptions, progress: Progress, earlier: Classifier | None) -> Classifier:
        damage = Degradation(**{kind: chosen.strength * getattr(EXPECTED_DAMAGE, kind) for kind in chosen.degradations})
        return LearnedClassifier(gallery, invariants_for(chosen), damage, progress, earlier)

    return Method(summary, prepare, (*options, "degradations", "strength"))
