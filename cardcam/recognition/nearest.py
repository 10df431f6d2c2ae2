"""What the papers' methods share: describe the gray view by a few numbers, and take the nearest snapshot."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from cardcam.gallery.model import Gallery
from cardcam.imaging.arrays import Floats, Light
from cardcam.invariants.subspace import straight_distance
from cardcam.progress import Progress
from cardcam.recognition.feature_table import FeatureTable
from cardcam.recognition.method import Classifier, Method, MethodOptions, Sighting
from cardcam.recognition.result import Verdict

Distance = Callable[[Floats, Floats], Floats]

LIMIT_IN_SPACINGS = 0.75  # a stranger lies about one spacing from its nearest class, like any class from the next
AXIS_IN_SPACINGS = 2.5
_SPACING_PAIRS = 30_000  # comparisons spent on measuring the spacing: a few milliseconds at any gallery size
_FEWEST_PROBES = 3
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


class NearestSnapshot:
    """Names the class of the nearest snapshot, unless that is about as far away as classes are from each other."""

    def __init__(self, gallery: Gallery, invariants: Invariants, table: FeatureTable, features: Floats) -> None:
        """`features` is snapshots × turns × n. `table` is kept for the next gallery to reuse."""
        self.invariants = invariants
        self.table = table
        self._snapshots = gallery.snapshots
        self._starts = np.cumsum([0] + [len(entry.snapshots) for entry in gallery.classes[:-1]])
        self._features = features
        self._upright = np.ascontiguousarray(features[:, 0])
        self._gaps: dict[int, float] = {}
        classes = len(self._starts)
        probes = np.linspace(0, classes - 1, min(classes, max(_FEWEST_PROBES, _SPACING_PAIRS // len(features))))
        self.spacing: float = max(float(np.median([self._gap(int(probe)) for probe in probes])), _LEAST_SPACING)
        """The typical distance from a class to the nearest other."""

    def judge(self, sighting: Sighting) -> Verdict:
        apart = self._apart(self.invariants.of_each_turn(sighting.view.gray))
        turns, best = np.unravel_index(apart.argmin(), apart.shape)
        distances = self._by_class(apart)
        # A class with a close neighbor, as every symmetric card has, is named only from closer still.
        limit = LIMIT_IN_SPACINGS * min(self.spacing, self._gap(int(distances.argmin())))
        axis = AXIS_IN_SPACINGS * self.spacing
        return Verdict(distances, limit, axis, bool(distances.min() < limit), self._snapshots[best], int(turns))

    def _apart(self, each_turn: Floats) -> Floats:
        """Turns × snapshots."""
        return self.invariants.distance(each_turn[:, None], self._upright)

    def _by_class(self, apart: Floats) -> Floats:
        return np.minimum.reduceat(apart.min(axis=0), self._starts)

    def _gap(self, index: int) -> float:
        """From one class to the nearest other. It is measured when first needed, since all pairs would take long."""
        if index not in self._gaps:
            if len(self._starts) > 1:
                others = np.delete(self._by_class(self._apart(self._features[self._starts[index]])), index)
            else:
                strangers = _scrambled(Sighting.of(self._snapshots[0]).view.gray)
                others = np.array([self._apart(self.invariants.of_each_turn(gray)).min() for gray in strangers])
            self._gaps[index] = float(others.min())
        return self._gaps[index]


def _scrambled(gray: Light) -> list[Light]:
    """Stand-ins for other classes when there are none: the same object, with its marks moved around or wiped off."""
    side = len(gray)
    face = np.s_[side // 4 : -side // 4, side // 4 : -side // 4]
    moves = [(step * side // 16, 3 * step * side // 16) for step in range(1, 8)]
    faces = [gray[face].mean(), *(np.roll(gray[face], move, axis=(0, 1)) for move in moves)]
    strangers = [gray.copy() for _ in faces]
    for stranger, marks in zip(strangers, faces, strict=True):
        stranger[face] = marks
    return strangers


def nearest_method(
    summary: str, invariants_for: Callable[[MethodOptions], Invariants], options: tuple[str, ...] = ()
) -> Method:
    """The method that compares these invariants as they are."""

    def prepare(gallery: Gallery, chosen: MethodOptions, progress: Progress, earlier: Classifier | None) -> Classifier:
        invariants = invariants_for(chosen)
        known = earlier.table if isinstance(earlier, NearestSnapshot) else None
        table = FeatureTable(
            gallery.snapshots, invariants.recipe, lambda seen: invariants.of_each_turn(seen.view.gray), progress, known
        )
        return NearestSnapshot(gallery, invariants, table, table.rows)

    return Method(summary, prepare, options)
