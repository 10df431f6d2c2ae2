"""What a moment is, which mixtures of moments the sliders leave alone, and what LDA makes of two of them."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Light, Picture
from cardcam.imaging.light import to_picture
from cardcam.invariants.moments import ami_roots, central_moments, momi
from cardcam.invariants.subspace import learn_subspace, principal_subspace
from cardcam.progress import Progress
from cardcam.recognition.learned import LearnedClassifier
from cardcam.teaching.lab.trial import Trial

ORDERS = {
    (0, 0): "all the light",
    (2, 0): "the spread across",
    (0, 2): "the spread down",
    (1, 1): "the slant",
    (3, 0): "the lean to the right",
    (0, 3): "the lean downward",
}
"""What each moment mpq measures, by (p, q)."""
RIVALS = 9  # snapshots among which the second class of a split is chosen
ADDS, SUBTRACTS = (0.15, 0.55, 1.0), (1.0, 0.5, 0.1)  # blue, green and red light


def _moments(gray: Light) -> Floats:
    """Of orders 2 and 3, for lengths in view widths."""
    m = central_moments(gray, 3)
    return np.array([m[order - q, q] / len(gray) ** (order + 2) for order in (2, 3) for q in range(order + 1)])


FAMILIES: dict[str, Callable[[Light], Floats]] = {"Moments": _moments, "MOMIs": momi, "AMIs": ami_roots}


@dataclass(frozen=True, eq=False)
class Split:
    """Degraded copies of two classes, by two AMIs, and the line that each of PCA and LDA would measure them along."""

    rival: str
    invariants: tuple[int, int]
    """Which AMIs, from 1."""
    copies: Floats
    """The best class and the rival × copies × 2, in standard deviations about their common mean."""

    @property
    def directions(self) -> dict[str, Floats]:
        """Unit vectors."""
        first_axes = {"PCA": principal_subspace(self.copies).axes[:, 0], "LDA": learn_subspace(self.copies).axes[:, 0]}
        return {name: axis / np.linalg.norm(axis) for name, axis in first_axes.items()}

    def parted(self, direction: Floats) -> float:
        """The share of the copies that lie on their own class's side, along this direction."""
        along = self.copies @ direction
        return float(np.mean(np.sign(along) == np.sign(along.mean(axis=1, keepdims=True))))


@dataclass(frozen=True, eq=False)
class Weighing:
    trial: Trial
    order: tuple[int, int]
    terms: Picture
    """Each pixel's share in that moment."""
    value: float
    """The moment, for lengths in view widths."""
    changes: dict[str, float]
    """How far the sliders have moved each family, as a share of its size."""
    split: Split | None
    """None with fewer than two classes."""


def weighing(trial: Trial, progress: Progress, *, order: tuple[int, int]) -> Weighing:
    terms, changes, split = weighted(trial.gray, *order), {}, None
    for name, describe in FAMILIES.items():
        before = describe(trial.specimen.gray)
        changes[name] = float(np.linalg.norm(describe(trial.gray) - before) / (np.linalg.norm(before) + 1e-30))
    if (match := trial.specimen.match) and len((gallery := match.rivals.gallery).classes) > 1:
        owners = tuple(entry.name for entry in gallery.classes for _ in entry.snapshots)
        split = _split(match.rivals.learned("ami-lda", progress), owners, gallery.snapshots.index(match.snapshot))
    shares = terms / (np.abs(terms).max() + 1e-12)
    picture = to_picture(np.where(shares[..., None] > 0, ADDS, SUBTRACTS) * np.abs(shares)[..., None])
    size = trial.sighting.view.picture(trial.turns).shape[1::-1]
    return Weighing(trial, order, cv2.resize(picture, size), float(terms.mean()), changes, split)


def weighted(gray: Light, p: int, q: int) -> Floats:
    """xᵖyᵠ f(x, y), with x and y in view widths from the center of the light."""
    y, x = np.indices(gray.shape) / len(gray)
    x, y = (axis - (axis * gray).sum() / max(gray.sum(), 1e-6) for axis in (x, y))
    return np.asarray(x**p * y**q * gray)


@lru_cache(2)
def _split(classifier: LearnedClassifier, owners: tuple[str, ...], own: int) -> Split:
    """Of all rivals and pairs of AMIs, those that LDA gains most on. `owners` names each snapshot's class."""
    splits = []
    for other in [index for index, name in enumerate(owners) if name != owners[own]][:RIVALS]:
        copies = classifier.copies[[own, other]].astype(np.float64)
        copies = (copies - copies.mean(axis=(0, 1))) / (copies.std(axis=(0, 1)) + 1e-30)
        for a, b in itertools.combinations(range(copies.shape[-1]), 2):
            splits.append(Split(owners[other], (a + 1, b + 1), copies[..., [a, b]]))

    def gain(split: Split) -> float:
        by_pca, by_lda = map(split.parted, split.directions.values())
        # Two invariants that always agree would draw a single line of dots.
        likeness = np.square(np.prod(split.copies, axis=-1).mean())
        return float(2 * by_lda - by_pca - likeness / 4)

    return max(splits, key=gain)
