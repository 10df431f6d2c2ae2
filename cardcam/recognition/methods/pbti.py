"""The published method: PBTIs of the gray view, and the nearest snapshot."""

import numpy as np

from cardcam.gallery.model import Gallery
from cardcam.progress import Progress
from cardcam.recognition.feature_cache import cached_features
from cardcam.recognition.method import Classifier, Method, MethodOptions, Sighting
from cardcam.recognition.result import Verdict
from cardcam.vision.phase import pbti, phase_distance


class NearestPbti:
    def __init__(self, gallery: Gallery, options: MethodOptions, progress: Progress, earlier: Classifier | None):
        self._snapshots = gallery.snapshots
        self._starts = np.cumsum([0] + [len(entry.snapshots) for entry in gallery.classes[:-1]])
        self._features = np.stack(cached_features(self._snapshots, "pbti", lambda s: pbti(s.view.gray), progress))

    def judge(self, sighting: Sighting, previous: Verdict | None) -> Verdict:
        turned = pbti(np.stack([np.rot90(sighting.view.gray, turns) for turns in range(4)]))
        apart = phase_distance(self._features[:, None], turned)
        best, turns = np.unravel_index(apart.argmin(), apart.shape)
        distances = np.minimum.reduceat(apart.min(axis=1), self._starts)
        return Verdict(distances, 4.0, 10.0, bool(apart.min() < 4), self._snapshots[best], int(turns))


METHOD = Method("The paper's phase blur-translation invariants", NearestPbti)
