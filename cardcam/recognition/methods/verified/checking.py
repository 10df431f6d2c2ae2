"""Fit the best-ranked snapshots to a view, and stop when the rest cannot matter."""

from dataclasses import dataclass

import numpy as np

from cardcam.gallery.model import Snapshot
from cardcam.recognition.methods.verified.distance import LIMIT, distance
from cardcam.recognition.methods.verified.index import Ranking, template_of
from cardcam.vision.alignment import Alignment
from cardcam.vision.arrays import Integers
from cardcam.vision.burnt import BurntAlignment, is_burnt
from cardcam.vision.residual import Residual, measure
from cardcam.vision.template import Target
from cardcam.vision.view import HALF, SIDE

HOPELESS = 0.35  # ranking score; nothing below it is worth a fit
FAINT = 0.6  # nor anything below this, once a better-ranked snapshot has failed badly
MAX_FITS = 6
DOUBTFUL = 0.9 * LIMIT
SURE = 0.62 * LIMIT  # a fit this good leaves only near-identical classes in question
RIVALS_WHEN_SURE, RIVALS, RIVALS_WHEN_LOST = 0.012, 0.08, 0.2  # how far behind in the ranking a rival may be
OTHER_POSE = 0.06  # and how far behind another pose of the same snapshot
WORTH_MORE = 2.6 * LIMIT  # a first fit worse than this is not going to reach the line
CLOSE = 1.25  # ratio of distances; rivals this close get the same extra effort as the leader
FILLED_IN = 1.35  # what a burnt-out picture hides agrees with any snapshot, which flatters the fit this much
NEARLY_SHARP = 1.5  # pixels of spill; so small a kernel is found in one round
SETTLED = 0.25  # pixels; a warp step smaller than this ends the search


@dataclass(frozen=True, eq=False)
class Fit:
    snapshot: int
    alignment: Alignment
    residual: Residual
    distance: float
    spares: tuple[Alignment, ...]
    """Other poses of the same snapshot, left half fitted."""


def check(target: Target, ranking: Ranking, snapshots: tuple[Snapshot, ...], owners: Integers) -> list[Fit]:
    """The fits that were needed, nearest first. `owners` gives each snapshot's class."""
    fits = _search(target, ranking, snapshots, owners, Alignment)
    if fits and fits[0].distance > DOUBTFUL and is_burnt(target):
        fits = min(fits, _search(target, ranking, snapshots, owners, BurntAlignment), key=lambda f: f[0].distance)
    if fits and fits[0].distance < WORTH_MORE:
        close = [fit for fit in fits[:3] if fit.distance < CLOSE * fits[0].distance]
        if len(close) > 1 or fits[0].distance > DOUBTFUL:
            fits[: len(close)] = map(_try_harder, close)
    return sorted(fits, key=lambda fit: fit.distance)


def _search(
    target: Target, ranking: Ranking, snapshots: tuple[Snapshot, ...], owners: Integers, model: type[Alignment]
) -> list[Fit]:
    scores = ranking.scores.max(axis=1)
    count = min(8 * MAX_FITS, len(scores))
    order = np.argpartition(-scores, count - 1)[:count]
    fits: list[Fit] = []
    for index in order[np.argsort(-scores[order], kind="stable")].tolist():
        if scores[index] < HOPELESS or len(fits) == MAX_FITS:
            break
        if fits:
            best = fits[0]
            sure = best.distance < SURE and model is Alignment
            window = RIVALS_WHEN_SURE if sure else RIVALS if best.distance < LIMIT else RIVALS_WHEN_LOST
            if scores[index] < scores[best.snapshot] - window or (best.distance > WORTH_MORE and scores[index] < FAINT):
                break
            # More snapshots of one class must not crowd out its rivals.
            fitted = sum(owners[fit.snapshot] == owners[index] for fit in fits)
            if fitted >= MAX_FITS // 2 or (sure and owners[index] == owners[best.snapshot]):
                continue
        fits.append(_fit(target, ranking, index, snapshots[index], model))
        fits.sort(key=lambda fit: fit.distance)
    return fits


def _fit(target: Target, ranking: Ranking, index: int, snapshot: Snapshot, model: type[Alignment]) -> Fit:
    scores, template = ranking.scores[index], template_of(snapshot)
    peaks = np.flatnonzero(target.is_card | ((scores >= np.roll(scores, 1)) & (scores >= np.roll(scores, -1))))
    poses = [pose for pose in peaks[np.argsort(-scores[peaks])] if scores[pose] >= scores.max() - OTHER_POSE]
    alignments = []
    for pose in poses[:4]:
        alignment = model(target, template, float(ranking.degrees[pose]), int(ranking.blur_shapes[index, pose]))
        alignment.bend(HALF, 2.5)
        alignment.bend(HALF, 1.5)
        alignments.append(alignment)
    alignments.sort(key=lambda candidate: candidate.error)
    spares = tuple(other for other in alignments[1:] if other.error < 2 * alignments[0].error)
    return _finish(index, alignments[0], 0 if target.is_card and model is Alignment else 2, spares)


def _finish(index: int, alignment: Alignment, extra_rounds: int, spares: tuple[Alignment, ...] = ()) -> Fit:
    for _ in range(3):
        if alignment.last_step > 2 * SETTLED:
            alignment.bend(HALF, 1.5)
    nearly_sharp = alignment.target.is_card and max(alignment.target.spill) < NEARLY_SHARP
    for _ in range(extra_rounds + (not nearly_sharp)):
        alignment.deblur(5)
        alignment.bend(HALF, 1.0)
    alignment.deblur(4)
    alignment.bend(SIDE, 0.8)
    residual = measure(alignment)
    apart = distance(residual, is_card=alignment.target.is_card)
    return Fit(index, alignment, residual, apart * (FILLED_IN if isinstance(alignment, BurntAlignment) else 1), spares)


def _try_harder(fit: Fit) -> Fit:
    """More rounds, and the poses that looked nearly as good."""
    again = [_finish(fit.snapshot, alignment, 1) for alignment in (fit.alignment, *fit.spares[:1])]
    return min(again, key=lambda other: other.distance)
