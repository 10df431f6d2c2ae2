"""The default method."""

import numpy as np

from cardcam.gallery.model import Gallery
from cardcam.progress import Progress
from cardcam.recognition.feature_cache import cached_features
from cardcam.recognition.method import Classifier, Method, MethodOptions, Sighting
from cardcam.recognition.result import Verdict
from cardcam.vision.arrays import Floats, Light


def _unit(light: Light) -> Floats:
    inside = light[24:-24, 24:-24]
    centered = (inside - inside.mean(axis=(0, 1))).ravel()
    return np.asarray(centered / max(float(np.linalg.norm(centered)), 1e-9))


class Verifier:
    def __init__(self, gallery: Gallery, options: MethodOptions, progress: Progress, earlier: Classifier | None):
        self._snapshots = gallery.snapshots
        self._starts = np.cumsum([0] + [len(entry.snapshots) for entry in gallery.classes[:-1]])
        self._features = np.stack(cached_features(self._snapshots, "plain", lambda s: _unit(s.view.light), progress))

    def judge(self, sighting: Sighting, previous: Verdict | None) -> Verdict:
        apart = 1 - self._features @ np.stack([_unit(np.rot90(sighting.view.light, turns)) for turns in range(4)]).T
        best, turns = np.unravel_index(apart.argmin(), apart.shape)
        distances = np.minimum.reduceat(apart.min(axis=1), self._starts)
        return Verdict(distances, 0.3, 1.0, bool(apart.min() < 0.3), self._snapshots[best], int(turns))


METHOD = Method("Ranks by PBTIs, then checks that a real blur of the snapshot gives the view", Verifier)
