"""One array per snapshot, kept from one edit of a gallery to the next."""

from collections.abc import Sequence

import numpy as np

from cardcam.gallery.model import Snapshot
from cardcam.imaging.arrays import Floats
from cardcam.progress import Progress
from cardcam.recognition.feature_cache import USUAL_SECONDS, Compute, features_as_they_come

LARGE_GALLERY = 20_000  # snapshots; from here on, one process should not hold two indexes


class FeatureTable:
    """Arrays come from an earlier table or from the cache where they can.

    Those of one shape go straight into one matrix, so that a large gallery's are never in memory twice.
    """

    def __init__(
        self,
        snapshots: Sequence[Snapshot],
        recipe: str,
        compute: Compute,
        progress: Progress,
        earlier: "FeatureTable | None",
        seconds_each: float = USUAL_SECONDS,
    ) -> None:
        self._digests: list[str] = [snapshot.digest for snapshot in snapshots]
        self._matrix: Floats = np.empty(0)
        self._other_shapes: dict[int, Floats] = {}
        new = self._take_over(earlier) if earlier else range(len(snapshots))
        if new:
            wanted = [snapshots[place] for place in new]
            for numbers, arrays in features_as_they_come(wanted, recipe, compute, progress, seconds_each):
                self._put([new[number] for number in numbers], arrays)

    @property
    def rows(self) -> Floats:
        """Stacked, if all have one shape."""
        assert not self._other_shapes
        return self._matrix

    @property
    def arrays(self) -> list[Floats]:
        return [self._other_shapes.get(place, row) for place, row in enumerate(self._matrix)]

    def _take_over(self, earlier: "FeatureTable") -> Sequence[int]:
        """Returns the places that are still empty."""
        if self._digests == earlier._digests:
            self._matrix, self._other_shapes = earlier._matrix, earlier._other_shapes
            return ()
        known = {digest: place for place, digest in enumerate(earlier._digests)}
        sources = [known.get(digest, -1) for digest in self._digests]
        if known and sources:
            self._matrix = earlier._matrix[sources]
            self._other_shapes = {
                place: earlier._other_shapes[old] for place, old in enumerate(sources) if old in earlier._other_shapes
            }
        return [place for place, old in enumerate(sources) if old < 0]

    def _put(self, places: list[int], arrays: Floats) -> None:
        if not len(self._matrix):
            self._matrix = np.empty((len(self._digests), *arrays.shape[1:]), arrays.dtype)
        if arrays.shape[1:] == self._matrix.shape[1:]:
            self._matrix[places] = arrays
        else:
            self._other_shapes.update(zip(places, arrays, strict=True))
