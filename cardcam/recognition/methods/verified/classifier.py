"""Rank, check, decide; and on a moving source, carry the evidence from frame to frame."""

from dataclasses import replace

import numpy as np

from cardcam.gallery.model import Gallery
from cardcam.imaging.arrays import Floats
from cardcam.imaging.view import HALF, SIDE
from cardcam.progress import Progress
from cardcam.recognition.method import Classifier, MethodOptions, Sighting
from cardcam.recognition.methods.verified.checking import Checker
from cardcam.recognition.methods.verified.decision import decide
from cardcam.recognition.methods.verified.distance import AXIS, LIMIT
from cardcam.recognition.methods.verified.fitting import Fit
from cardcam.recognition.methods.verified.index import Index, Ranking
from cardcam.recognition.methods.verified.memory import Memory
from cardcam.recognition.result import Evidence, Verdict
from cardcam.recognition.wisdom import plan_transforms
from cardcam.vision.kernel_fit import describe
from cardcam.vision.signature import coarse_print
from cardcam.vision.template import is_colorless, make_target


class Verifier:
    def __init__(self, gallery: Gallery, options: MethodOptions, progress: Progress, earlier: Classifier | None):
        plan_transforms((SIDE, SIDE), (2, SIDE, SIDE), (2, HALF, HALF), (3, HALF, HALF))
        counts = [len(entry.snapshots) for entry in gallery.classes]
        self._starts = np.cumsum(counts) - counts
        self._checker = Checker(gallery.snapshots, np.repeat(np.arange(len(counts)), counts))
        known = earlier._index if isinstance(earlier, Verifier) else None
        self._index: Index = Index(gallery.snapshots, progress, known)

    def judge(self, sighting: Sighting, previous: Verdict | None) -> Verdict:
        view = sighting.view
        coarse = coarse_print(view)
        memory = Memory(view, coarse, None, [], None)
        if previous and isinstance(last := previous.memory, Memory) and last.is_of(coarse):
            if last.still_holds(view, coarse):
                return replace(previous, memory=replace(last, age=last.age + 1))
            memory = last

        # A look that named nothing may be stuck, so nothing of it is built on.
        named = bool(memory.decision and memory.decision.accepted)
        ranking = self._index.rank(view, coarse, memory.ranking if named else None)
        fits: list[Fit] = []
        if ranking.best.max() > 0:
            target = make_target(view, colorless=is_colorless(sighting.picture))
            fits = self._checker.check(target, ranking, memory.fits if named else [])
        by_class = {int(self._checker.owners[fit.snapshot]): fit for fit in reversed(fits)}
        decision = decide(by_class, memory.decision) if fits else None

        verdict = Verdict(
            self._distances(ranking, decision.distances if decision else {}),
            decision.limit if decision else LIMIT,
            AXIS,
            accepted=bool(decision and decision.accepted),
            pbti_distances=self._per_class(AXIS / 2 * np.sqrt(np.maximum(2 - 2 * ranking.phase, 0))),
            memory=Memory(view, coarse, ranking, fits, decision),
        )
        if not decision:
            return verdict
        best = by_class[decision.nearest]
        return replace(
            verdict,
            snapshot=self._checker.snapshots[best.snapshot],
            turns=round(best.alignment.degrees / 90) % 4,
            blur=describe(best.alignment.kernel, view.to_frame, sighting.found.width),
            evidence=_evidence(best),
        )

    def _distances(self, ranking: Ranking, fitted: dict[int, float]) -> Floats:
        """A class that was not fitted gets a rough distance from its rank, beyond the line and the winner."""
        floor = 1.3 * max(min(fitted.values(), default=0), LIMIT)
        distances = floor + 2.2 * self._per_class(np.sqrt(np.maximum(1 - ranking.best, 0)))
        distances[list(fitted)] = list(fitted.values())
        return distances

    def _per_class(self, per_snapshot: Floats) -> Floats:
        return np.minimum.reduceat(per_snapshot, self._starts)


def _evidence(fit: Fit) -> Evidence:
    middle = np.s_[SIDE // 4 + 1 : -SIDE // 4]
    kernel = np.fft.fftshift(fit.alignment.kernel)[middle, middle]
    return Evidence(fit.residual.seen, fit.residual.expected, fit.residual.patches, kernel)
