"""The steps that fit one snapshot to one view, coarse to fine."""

import math
from dataclasses import dataclass

import numpy as np

from cardcam.imaging.view import HALF, SIDE
from cardcam.progress import breathing, give_way
from cardcam.recognition.methods.verified.distance import distance
from cardcam.recognition.methods.verified.index import Ranking
from cardcam.vision.alignment import Alignment
from cardcam.vision.residual import Residual, measure
from cardcam.vision.template import Target, Template
from cardcam.vision.tone import BurntAlignment

OTHER_POSE = 0.06  # how far behind in the ranking another pose of the snapshot may be and still be tried
NEARLY_SHARP = 1.5  # pixels of spill; so small a kernel is found in one round
SETTLED = 0.5  # pixels; a warp step smaller than this ends the coarse search
SAME_BLUR = 0.7  # pixels of spill
FILLED_IN = 1.35  # what a burnt-out picture hides agrees with any snapshot, which flatters the fit this much


@dataclass(frozen=True, eq=False)
class Fit:
    snapshot: int
    alignment: Alignment
    residual: Residual
    distance: float
    spare: Alignment | None
    """Another pose of the same snapshot that looked nearly as good, left half fitted."""


def fit_afresh(target: Target, ranking: Ranking, snapshot: int, template: Template, model: type[Alignment]) -> Fit:
    scores = ranking.scores[snapshot]
    peaks = np.flatnonzero(target.is_card | ((scores >= np.roll(scores, 1)) & (scores >= np.roll(scores, -1))))
    poses = [pose for pose in peaks[np.argsort(-scores[peaks])] if scores[pose] >= scores.max() - OTHER_POSE]
    alignments = []
    for pose in breathing(poses[:4]):
        alignment = model(target, template, float(ranking.degrees[pose]), int(ranking.blur_shapes[snapshot, pose]))
        alignment.bend(HALF, 2.5)
        alignment.bend(HALF, 1.5)
        alignments.append(alignment)
    best, *others = sorted(alignments, key=lambda candidate: candidate.error)
    spare = others[0] if others and others[0].error < 2 * best.error else None
    # Only an ordinary card's edges give a good first guess at the blur.
    rounds = 3 if not target.is_card or model is BurntAlignment else int(max(target.spill) >= NEARLY_SHARP)
    return _finish(snapshot, best, rounds, spare)


def can_resume(target: Target, earlier: Fit) -> bool:
    """Once the blur has changed, the edges tell it better than the old kernel does."""
    return math.dist(target.spill, earlier.alignment.target.spill) < SAME_BLUR


def fit_again(target: Target, earlier: Fit) -> Fit:
    """The same snapshot in the same pose, a few frames on: about two thirds the work of a fresh fit."""
    alignment = type(earlier.alignment)(target, earlier.alignment.template, earlier.alignment.degrees)
    alignment.resume(earlier.alignment)
    alignment.bend(HALF, 1.2)
    alignment.deblur(5)
    return _measured(earlier.snapshot, alignment, None)


def try_harder(fit: Fit) -> Fit:
    again = [_finish(fit.snapshot, alignment, 2, None) for alignment in (fit.alignment, fit.spare) if alignment]
    return min(again, key=lambda other: other.distance)


def _finish(snapshot: int, alignment: Alignment, rounds: int, spare: Alignment | None) -> Fit:
    for _ in range(3):
        if alignment.last_step > SETTLED:
            alignment.bend(HALF, 1.5)
    for _ in range(rounds):
        alignment.deblur(5)
        alignment.bend(HALF, 1.0)
    alignment.deblur(4)
    alignment.bend(SIDE, 0.8)
    return _measured(snapshot, alignment, spare)


def _measured(snapshot: int, alignment: Alignment, spare: Alignment | None) -> Fit:
    give_way()
    residual = measure(alignment)
    apart = distance(residual, is_card=alignment.target.is_card)
    return Fit(
        snapshot, alignment, residual, apart * (FILLED_IN if isinstance(alignment, BurntAlignment) else 1), spare
    )
