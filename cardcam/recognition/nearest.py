"""What the papers' methods share: describe the gray view by a few numbers, and take the nearest snapshot."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from cardcam.gallery.model import Gallery, Snapshot
from cardcam.progress import Progress
from cardcam.recognition.feature_cache import cached_features
from cardcam.recognition.method import Classifier, Method, MethodOptions, Sighting
from cardcam.recognition.result import Verdict
from cardcam.vision.arrays import Floats, Light
from cardcam.vision.subspace import straight_distance

Distance = Callable[[Floats, Floats], Floats]

LIMIT_IN_SPACINGS = 0.75  # a stranger lies about one spacing from its nearest class, like any class from the next
AXIS_IN_SPACINGS = 2.5
_SPACING_PAIRS = 30_000  # comparisons spent on measuring the spacing: a few milliseconds at any gallery size
_FEWEST_PROBES = 5
_LEAST_SPACING = 1e-9  # for a gallery of twins, so that a plot still has an axis


@dataclass(frozen=True)
class Invariants:
    """A way to describe views."""

    recipe: str
    """Names what `describe` does, with every option that changes its answer. It keys the feature cache."""
    describe: Callable[[Light], Floats]
    """From gray views, [..., y, x], to [..., n]."""
    distance: Distance = straight_distance
    turns: int = 4
    """How many quarter turns to try: 1 for invariants that ignore rotation."""

    def of_each_turn(self, gray: Light) -> Floats:
        """Turns × n."""
        return self.describe(np.stack([np.rot90(gray, turns) for turns in range(self.turns)])).astype(np.float32)


class FeatureTable:
    """One array per snapshot, stacked. Rows come from an earlier table or from the cache where they can."""

    def __init__(
        self,
        snapshots: tuple[Snapshot, ...],
        recipe: str,
        compute: Callable[[Light], Floats],
        progress: Progress,
        earlier: "FeatureTable | None",
    ) -> None:
        row_of = dict(earlier._row_of) if earlier else {}
        blocks = [earlier.rows] if earlier else []
        if new := [snapshot for snapshot in snapshots if snapshot.digest not in row_of]:
            row_of |= {snapshot.digest: row for row, snapshot in enumerate(new, sum(map(len, blocks)))}
            blocks.append(np.stack(cached_features(new, recipe, lambda seen: compute(seen.view.gray), progress)))
        self.rows: Floats = np.concatenate(blocks)[[row_of[snapshot.digest] for snapshot in snapshots]]
        self._row_of: dict[str, int] = {snapshot.digest: row for row, snapshot in enumerate(snapshots)}


class NearestSnapshot:
    """Names the class of the nearest snapshot, unless that is about as far away as classes are from each other."""

    def __init__(self, gallery: Gallery, invariants: Invariants, table: FeatureTable, features: Floats) -> None:
        """`features` is snapshots × turns × n. `table` is kept for the next gallery to reuse."""
        self.invariants = invariants
        self.table = table
        self._snapshots = gallery.snapshots
        self._starts = np.cumsum([0] + [len(entry.snapshots) for entry in gallery.classes[:-1]])
        self._upright = np.ascontiguousarray(features[:, 0])
        self.spacing: float = max(self._typical_spacing(features), _LEAST_SPACING)

    def judge(self, sighting: Sighting, previous: Verdict | None) -> Verdict:
        apart = self._apart(self.invariants.of_each_turn(sighting.view.gray))
        turns, best = np.unravel_index(apart.argmin(), apart.shape)
        distances = self._by_class(apart)
        limit = LIMIT_IN_SPACINGS * self.spacing
        # Twins, one picture under two names, tie exactly: either name would be a guess.
        accepted = distances.min() < limit and np.count_nonzero(distances == distances.min()) == 1
        axis = AXIS_IN_SPACINGS * self.spacing
        return Verdict(distances, limit, axis, bool(accepted), self._snapshots[best], int(turns))

    def _apart(self, each_turn: Floats) -> Floats:
        """Turns × snapshots."""
        return self.invariants.distance(each_turn[:, None], self._upright)

    def _by_class(self, apart: Floats) -> Floats:
        return np.minimum.reduceat(apart.min(axis=0), self._starts)

    def _typical_spacing(self, features: Floats) -> float:
        """The median distance from a class to the nearest other, over a sample of the classes."""
        classes = len(self._starts)
        if classes == 1:
            strangers = _scrambled(Sighting.of(self._snapshots[0]).view.gray)
            return float(np.median([self._apart(self.invariants.of_each_turn(gray)).min() for gray in strangers]))
        probes = min(classes, max(_FEWEST_PROBES, _SPACING_PAIRS // len(features)))
        gaps = [
            np.delete(self._by_class(self._apart(features[self._starts[probe]])), probe).min()
            for probe in np.linspace(0, classes - 1, probes).astype(int)
        ]
        return float(np.median(gaps))


def _scrambled(gray: Light) -> list[Light]:
    """Stand-ins for other classes when there are none: the same object, with the marks on its face moved around."""
    side = len(gray)
    face = np.s_[side // 4 : -side // 4, side // 4 : -side // 4]
    strangers = [gray.copy() for _ in range(7)]
    for step, stranger in enumerate(strangers, 1):
        stranger[face] = np.roll(gray[face], (step * side // 16, 3 * step * side // 16), axis=(0, 1))
    return strangers


def nearest_method(
    summary: str, invariants_for: Callable[[MethodOptions], Invariants], options: tuple[str, ...] = ()
) -> Method:
    """The method that compares these invariants as they are."""

    def prepare(gallery: Gallery, chosen: MethodOptions, progress: Progress, earlier: Classifier | None) -> Classifier:
        invariants = invariants_for(chosen)
        known = earlier.table if isinstance(earlier, NearestSnapshot) else None
        table = FeatureTable(gallery.snapshots, invariants.recipe, invariants.of_each_turn, progress, known)
        return NearestSnapshot(gallery, invariants, table, table.rows)

    return Method(summary, prepare, options)
