"""Fit the best-ranked snapshots to a view, and stop when the rest cannot matter."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cardcam.gallery.model import Snapshot
from cardcam.imaging.arrays import Integers
from cardcam.recognition.methods.verified.distance import LIMIT
from cardcam.recognition.methods.verified.fitting import Fit, can_resume, fit_afresh, fit_again, try_harder
from cardcam.recognition.methods.verified.index import Ranking, template_of
from cardcam.vision.alignment import Alignment
from cardcam.vision.template import Target
from cardcam.vision.tone import (
    BurntAlignment,
    FlatAlignment,
    PunchyAlignment,
    RolledOffAlignment,
    is_burnt,
    may_be_rolled_off,
)

HOPELESS = 0.35  # ranking score; nothing below it is worth a fit
FAINT = 0.6  # nor anything below this, once a better-ranked snapshot has failed badly
MAX_FITS = 6
SURE = 0.62 * LIMIT  # a fit this good leaves only near-identical classes in question
DOUBTFUL = 0.9 * LIMIT
WORTH_MORE = 2.6 * LIMIT  # a first fit worse than this is not going to reach the line
RIVALS_WHEN_SURE, RIVALS, RIVALS_WHEN_LOST = 0.012, 0.08, 0.2  # how far behind in the ranking a rival may be
BETTER_CAMERA = 0.9  # ratio of distances that a tone curve must reach, since any freedom helps a little
CLOSE = 1.25  # ratio of distances; rivals this close get the same extra effort as the leader


@dataclass(frozen=True, eq=False)
class Checker:
    snapshots: tuple[Snapshot, ...]
    owners: Integers
    """Each snapshot's class."""

    def check(self, target: Target, ranking: Ranking, earlier: Sequence[Fit] = ()) -> list[Fit]:
        """The fits that were needed, nearest first. Those to the same object in an `earlier` frame save work."""
        # The camera stays the same from frame to frame.
        model = type(earlier[0].alignment) if earlier and may_be_rolled_off(target) else Alignment
        fits = self._search(target, ranking, model, earlier)
        if fits and fits[0].distance > (DOUBTFUL if earlier else SURE) and may_be_rolled_off(target):
            fits = self._through_another_camera(target, ranking, fits)
        if fits and fits[0].distance < WORTH_MORE:
            close = [fit for fit in fits[:3] if fit.distance < CLOSE * fits[0].distance]
            if len(close) > 1 or fits[0].distance > DOUBTFUL:
                fits[: len(close)] = map(try_harder, close)
        return sorted(fits, key=lambda fit: fit.distance)

    def _through_another_camera(self, target: Target, ranking: Ranking, fits: list[Fit]) -> list[Fit]:
        """The leaders try each tone curve. Rivals are then compared under the best one alone."""
        leader = fits[0]
        close = [fit for fit in fits[:2] if fit.distance < min(CLOSE * leader.distance, WORTH_MORE)]
        best, trials = leader, []
        for model in (Alignment, PunchyAlignment, RolledOffAlignment, FlatAlignment):
            pointless = (
                model is FlatAlignment and best.distance < DOUBTFUL and type(best.alignment) is not RolledOffAlignment
            )
            if model is not type(leader.alignment) and not pointless:
                trials += [fit_afresh(target, ranking, fit.snapshot, fit.alignment.template, model) for fit in close]
                best = min([leader, *trials], key=lambda fit: fit.distance)
        if best.distance < BETTER_CAMERA * leader.distance:
            fits = self._search(target, ranking, type(best.alignment), trials)
        if fits[0].distance > SURE and is_burnt(target) and not isinstance(leader.alignment, BurntAlignment):
            fits = min(fits, self._search(target, ranking, BurntAlignment, ()), key=lambda fits: fits[0].distance)
        return fits

    def _search(self, target: Target, ranking: Ranking, model: type[Alignment], earlier: Sequence[Fit]) -> list[Fit]:
        scores = ranking.best
        count = min(8 * MAX_FITS, len(scores))
        order = np.argpartition(-scores, count - 1)[:count]
        known = {fit.snapshot: fit for fit in earlier if type(fit.alignment) is model and can_resume(target, fit)}
        fits: list[Fit] = []
        for index in order[np.argsort(-scores[order], kind="stable")].tolist():
            if scores[index] < HOPELESS or len(fits) == MAX_FITS:
                break
            if fits:
                best = fits[0]
                sure = best.distance < SURE and model is Alignment
                window = RIVALS_WHEN_SURE if sure else RIVALS if best.distance < LIMIT else RIVALS_WHEN_LOST
                if scores[index] < max(scores[best.snapshot] - window, FAINT * (best.distance > WORTH_MORE)):
                    break
                # More snapshots of one class must not crowd out its rivals.
                owner = self.owners[index]
                fitted = sum(self.owners[fit.snapshot] == owner for fit in fits)
                if fitted >= MAX_FITS // 2 or (sure and owner == self.owners[best.snapshot]):
                    continue
            fit = fit_again(target, known[index]) if index in known else None
            if fit is None or fit.distance > max(SURE, CLOSE * known[index].distance):
                fit = fit_afresh(target, ranking, index, template_of(self.snapshots[index]), model)
            fits = sorted([*fits, fit], key=lambda fit: fit.distance)
        return fits
