"""One array per snapshot, kept from one edit of a gallery to the next."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from cardcam.gallery.model import Snapshot
from cardcam.imaging.arrays import Floats
from cardcam.progress import Progress
from cardcam.recognition.feature_cache import cached_features
from cardcam.recognition.method import Sighting


class FeatureTable:
    """Arrays come from an earlier table or from the cache where they can."""

    def __init__(
        self,
        snapshots: Sequence[Snapshot],
        recipe: str,
        compute: Callable[[Sighting], Floats],
        progress: Progress,
        earlier: "FeatureTable | None",
    ) -> None:
        known: dict[str, Floats] = dict(zip(earlier._digests, earlier.arrays, strict=True)) if earlier else {}
        if new := [snapshot for snapshot in snapshots if snapshot.digest not in known]:
            known |= zip((each.digest for each in new), cached_features(new, recipe, compute, progress), strict=True)
        self._digests: list[str] = [snapshot.digest for snapshot in snapshots]
        self.arrays: list[Floats] = [known[digest] for digest in self._digests]

    @cached_property
    def rows(self) -> Floats:
        """Stacked, if all have one shape."""
        return np.stack(self.arrays)
