"""The classes that an object is compared with."""

from functools import lru_cache

import numpy as np

from cardcam.gallery.model import Gallery, GalleryClass, Snapshot
from cardcam.imaging.arrays import Floats, Light
from cardcam.imaging.view import View
from cardcam.progress import Progress
from cardcam.recognition.feature_cache import cached_features
from cardcam.recognition.learned import LearnedClassifier
from cardcam.recognition.method import Sighting
from cardcam.recognition.nearest import Invariants
from cardcam.recognition.recognizer import Recognizer
from cardcam.recognition.result import Verdict

WHOLE_GALLERY = 160  # snapshots; up to here, several methods can be prepared while someone watches
NEAREST_CLASSES = 20  # stand in for a larger gallery
SNAPSHOTS_EACH = 4


class Rivals:
    """A gallery of modest size, and each method that has been made ready for it. For one thread at a time."""

    def __init__(self, gallery: Gallery) -> None:
        self.gallery = gallery
        self._starts = np.cumsum([0] + [len(entry.snapshots) for entry in gallery.classes[:-1]])
        self._recognizers: dict[str, Recognizer] = {}
        self._grays: list[Light] = []
        self._features: dict[str, Floats] = {}

    def recognizer(self, method: str, progress: Progress) -> Recognizer:
        if method not in self._recognizers:
            self._recognizers[method] = Recognizer(self.gallery, method, progress=progress)
        return self._recognizers[method]

    def learned(self, method: str, progress: Progress) -> LearnedClassifier:
        classifier = self.recognizer(method, progress).classifier
        assert isinstance(classifier, LearnedClassifier)
        return classifier

    def judge(self, method: str, sighting: Sighting, progress: Progress) -> Verdict:
        classifier = self.recognizer(method, progress).classifier
        assert classifier is not None
        return classifier.judge(sighting)

    def distances(self, invariants: Invariants, views: Light, progress: Progress) -> Floats:
        """Per class, from the nearest of these gray views to its nearest snapshot, which is never turned."""
        if not self._grays:
            self._grays = list(cached_features(self.gallery.snapshots, "gray", lambda s: s.view.gray, progress))
        if invariants.recipe not in self._features:
            # One at a time, since FFTW would keep a plan, with its buffers, for each size of gallery.
            self._features[invariants.recipe] = np.stack([invariants.describe(gray) for gray in self._grays])
        apart = invariants.distance(self._features[invariants.recipe][:, None], invariants.describe(views))
        return self.per_class(apart.min(axis=1))

    def per_class(self, distances: Floats) -> Floats:
        """From a distance per snapshot to the least of each class."""
        return np.asarray(np.minimum.reduceat(distances, self._starts))


def nearest_part(gallery: Gallery, verdict: Verdict) -> Gallery:
    """The classes that came nearest, each with its first snapshots and the one that matched."""
    classes = (gallery.classes[index] for index in np.argsort(verdict.distances)[:NEAREST_CLASSES])
    return Gallery(
        tuple(
            GalleryClass(
                entry.name,
                tuple(s for n, s in enumerate(entry.snapshots) if n < SNAPSHOTS_EACH or s == verdict.snapshot),
            )
            for entry in classes
        )
    )


def nearest_other(distances: Floats, own: int) -> int | None:
    """The nearest class but `own`; None if there is no other."""
    return next((int(index) for index in np.argsort(distances) if index != own), None)


@lru_cache(8)
def view_of(snapshot: Snapshot) -> View:
    return Sighting.of(snapshot).view
