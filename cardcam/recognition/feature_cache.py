"""Features of snapshots, computed once."""

from collections.abc import Callable, Sequence

from cardcam.gallery.model import Snapshot
from cardcam.progress import Progress
from cardcam.recognition.method import Sighting
from cardcam.vision.arrays import Floats


def cached_features(
    snapshots: Sequence[Snapshot], recipe: str, compute: Callable[[Sighting], Floats], progress: Progress
) -> list[Floats]:
    """One array per snapshot. `recipe` names what `compute` does, with every option that changes its answer."""
    features = []
    for done, snapshot in enumerate(snapshots):
        progress(done, len(snapshots))
        features.append(compute(Sighting.of(snapshot)))
    return features
