"""Rank, check, decide; and on a moving source, carry the evidence from frame to frame."""

from dataclasses import dataclass, replace

import numpy as np

from cardcam.gallery.model import Gallery
from cardcam.progress import Progress
from cardcam.recognition.method import Classifier, MethodOptions, Sighting
from cardcam.recognition.methods.verified.checking import Fit, check
from cardcam.recognition.methods.verified.distance import AXIS, LIMIT, color_distance
from cardcam.recognition.methods.verified.index import Index, Ranking
from cardcam.recognition.result import Evidence, Verdict
from cardcam.recognition.wisdom import plan_transforms
from cardcam.vision.arrays import Floats
from cardcam.vision.kernel_fit import describe
from cardcam.vision.residual import resemblance, siding
from cardcam.vision.signature import Likeness, turned_prints
from cardcam.vision.template import is_colorless, make_target
from cardcam.vision.view import HALF, SIDE

MARGIN = 1.12  # the runner-up must be this many times farther away
STEADY_MARGIN = 1.03  # or this many, on average over several looks
BEATEN_TWIN = 1.5 * LIMIT  # the rejection line for a class that clearly beats its own near twin
TWINS = (0.88, 0.975)  # the resemblance at which a rival begins to count as a twin, and counts fully
HOLD = 1.25 * LIMIT  # a name already given survives a single look this poor
REFRESH = 10  # turns; a view that does not change is still checked this often
SAME_CARD, UNCHANGED = 0.93, 0.985  # likeness of the coarse print, and of the fine print, to the last look


@dataclass(frozen=True, eq=False)
class Memory:
    likeness: Likeness
    """The view at the last look."""
    pooled: dict[int, float]
    """The running mean distance of each class that was fitted."""
    looks: int
    age: int = 0
    """Turns since the last look."""


class Verifier:
    def __init__(self, gallery: Gallery, options: MethodOptions, progress: Progress, earlier: Classifier | None):
        plan_transforms((SIDE, SIDE), (2, SIDE, SIDE), (2, HALF, HALF), (3, HALF, HALF))
        self._snapshots = gallery.snapshots
        counts = [len(entry.snapshots) for entry in gallery.classes]
        self._owners = np.repeat(np.arange(len(counts)), counts)
        self._starts = np.cumsum(counts) - counts
        self._index: Index = Index(self._snapshots, progress, earlier._index if isinstance(earlier, Verifier) else None)

    def judge(self, sighting: Sighting, previous: Verdict | None) -> Verdict:
        view = sighting.view
        likeness = Likeness(view)
        memory = previous.memory if previous and isinstance(previous.memory, Memory) else None
        if memory and likeness.coarsely(memory.likeness) < SAME_CARD:
            memory = None
        if previous and memory:
            age = memory.age + 1
            # A look that was near the line is repeated soon, to gather evidence.
            settled = memory.looks > 2 or not 0.85 * LIMIT < previous.distances.min() < BEATEN_TWIN
            if settled and age < REFRESH and likeness.finely(memory.likeness) > UNCHANGED:
                return replace(previous, memory=replace(memory, age=age))

        ranking = self._index.rank(view, turned_prints(view))
        fits: list[Fit] = []
        if ranking.scores.max() > 0:
            target = make_target(view, colorless=is_colorless(sighting.picture))
            fits = check(target, ranking, self._snapshots, self._owners)
        return self._decide(sighting, ranking, fits, likeness, memory, previous if memory else None)

    def _decide(
        self,
        sighting: Sighting,
        ranking: Ranking,
        fits: list[Fit],
        likeness: Likeness,
        memory: Memory | None,
        previous: Verdict | None,
    ) -> Verdict:
        by_class: dict[int, Fit] = {}
        for fit in fits:
            by_class.setdefault(int(self._owners[fit.snapshot]), fit)
        pooled = {owner: fit.distance for owner, fit in by_class.items()}
        looks = 1
        if memory and previous and self._continues(pooled, memory):
            looks = memory.looks + 1
            share = max(1 / looks, 0.4)
            pooled = {c: share * now + (1 - share) * memory.pooled.get(c, now) for c, now in pooled.items()}

        # A class that was not fitted keeps a rough distance from its rank, behind every class that was in question.
        floor = 1.3 * max(min(pooled.values(), default=0), LIMIT)
        distances = floor + 2.2 * self._per_class(np.sqrt(np.maximum(1 - ranking.scores.max(axis=1), 0)))
        distances[list(pooled)] = list(pooled.values())
        phase_distances = self._per_class(AXIS / 2 * np.sqrt(np.maximum(2 - 2 * ranking.phase, 0)))
        verdict = Verdict(distances, LIMIT, AXIS, False, pbti_distances=phase_distances)
        remembered = Memory(likeness, pooled, looks)
        if not pooled:
            return replace(verdict, memory=remembered)

        winner, *others = sorted(pooled, key=pooled.__getitem__)
        best = by_class[winner]
        limit = max((_limit_against(best, by_class[other]) for other in others[:2]), default=LIMIT)
        held = looks > 1 and previous is not None and previous.accepted and previous.nearest == winner
        if held:
            limit = max(limit, HOLD)
        margin = STEADY_MARGIN if held or looks > 2 else MARGIN
        clear = not others or pooled[others[0]] > margin * pooled[winner]
        return replace(
            verdict,
            limit=limit,
            accepted=bool(clear and pooled[winner] < limit),
            snapshot=self._snapshots[best.snapshot],
            turns=round(best.alignment.degrees / 90) % 4,
            blur=describe(best.alignment.kernel, sighting.view.to_frame, sighting.found.width),
            evidence=_evidence(best),
            memory=remembered,
        )

    @staticmethod
    def _continues(now: dict[int, float], memory: Memory) -> bool:
        """Whether the old favorite still fits about as it did. If not, the card was swapped: forget the past."""
        if not now or not memory.pooled:
            return False
        favorite = min(memory.pooled, key=memory.pooled.__getitem__)
        fit = now.get(favorite, np.inf)
        return (
            fit < 1.15 * min(now.values())
            and fit < max(LIMIT, 1.4 * memory.pooled[favorite])
            and memory.pooled[favorite] < 1.6 * fit
        )

    def _per_class(self, per_snapshot: Floats) -> Floats:
        return np.minimum.reduceat(per_snapshot, self._starts)


def _limit_against(best: Fit, rival: Fit) -> float:
    """The line is low for fear of a twin that was never enrolled. Beating one that was answers much of that fear."""
    if not best.alignment.target.is_card or best.distance < 0.9 * LIMIT or color_distance(best.residual) > 0.9 * LIMIT:
        return LIMIT
    if color_distance(rival.residual) > LIMIT or siding(best.residual, rival.residual) < 0.25:
        return LIMIT
    return float(np.interp(resemblance(best.residual, rival.residual), TWINS, (LIMIT, BEATEN_TWIN)))


def _evidence(fit: Fit) -> Evidence:
    residual = fit.residual
    kernel = np.fft.fftshift(fit.alignment.kernel)[SIDE // 4 + 1 : -SIDE // 4, SIDE // 4 + 1 : -SIDE // 4]
    return Evidence(residual.seen, residual.expected, residual.patches, kernel)
