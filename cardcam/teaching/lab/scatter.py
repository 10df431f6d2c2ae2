"""The degraded copies that a learned method trains on, and the object among them."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from cardcam.errors import CardcamError
from cardcam.imaging.arrays import Floats, Integers
from cardcam.invariants.subspace import straight_distance
from cardcam.progress import Progress
from cardcam.recognition.learned import LearnedClassifier
from cardcam.teaching.lab.trial import Trial

LEARNED_METHODS = {"pbti-lda": "PBTIs", "ami-lda": "Affine moment invariants"}
FEWEST_CLASSES = 3  # LDA finds one axis fewer than there are classes


@dataclass(frozen=True, eq=False)
class Cloud:
    points: Floats
    """n × 2, or n × 3."""
    classes: Integers
    centers: Floats
    """One for each class."""

    @property
    def purity(self) -> float:
        """The share of copies that lie nearest to their own class's center, on these axes."""
        return float(np.mean(straight_distance(self.points[:, None], self.centers).argmin(axis=1) == self.classes))


@dataclass(frozen=True, eq=False)
class Scatter:
    trial: Trial
    clouds: tuple[Cloud, Cloud]
    """Before learning and after."""
    spots: tuple[Floats, Floats]
    """Where the object falls in each."""


def scatter(trial: Trial, progress: Progress, *, method: str, axes: int = 2) -> Scatter:
    if len(trial.match.rivals.gallery.classes) < FEWEST_CLASSES:
        raise CardcamError("A scatter needs three classes. Enroll more on the Live page, or pick a lesson.")
    classifier = trial.match.rivals.learned(method, progress)
    before, after = (classifier.locate(trial.sighting.view, learned=learned)[:axes] for learned in (False, True))
    return Scatter(trial, (_cloud(classifier, False, axes), _cloud(classifier, True, axes)), (before, after))


def seen_from(points: Floats, turn: float, tilt: float) -> Floats:
    """[..., 3] points, turned about the third axis and tilted toward the eye, as (right, down). Angles in radians."""
    right, ahead = np.array([[np.cos(turn), np.sin(turn), 0], [-np.sin(turn), np.cos(turn), 0]])
    return np.asarray(points @ np.column_stack([right, -np.sin(tilt) * ahead - (0, 0, np.cos(tilt))]))


@lru_cache(2)
def hues_apart(clouds: tuple[Cloud, Cloud], count: int) -> list[int]:
    """One of `count` hues for each class. Once all are taken, a class shares with the one farthest from it.

    Two classes are as near as they come in either plot, and the most crowded classes choose first.
    """
    planes = [cloud.centers / (np.ptp(cloud.centers, axis=0) + 1e-12) for cloud in clouds]
    apart = np.min([straight_distance(centers[:, None], centers) for centers in planes], axis=0)
    hues = np.full(len(apart), -1)
    for index in np.argsort(np.sort(apart, axis=1)[:, :count].sum(axis=1)):
        hues[index] = np.argmax([apart[index, hues == hue].min(initial=np.inf) for hue in range(count)])
    return list(hues.tolist())


@lru_cache(2)
def _cloud(classifier: LearnedClassifier, learned: bool, axes: int) -> Cloud:
    points, classes = classifier.scatter(learned=learned)
    points = points[:, :axes]
    return Cloud(points, classes, np.stack([points[classes == index].mean(axis=0) for index in np.unique(classes)]))
