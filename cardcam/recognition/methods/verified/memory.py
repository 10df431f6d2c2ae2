"""What the last look at a tracked object saw, and whether another is needed."""

from dataclasses import dataclass

import numpy as np

from cardcam.imaging.arrays import Floats
from cardcam.imaging.view import View
from cardcam.recognition.methods.verified.decision import BEATEN_TWIN, Decision
from cardcam.recognition.methods.verified.distance import LIMIT, detail_distance
from cardcam.recognition.methods.verified.fitting import Fit
from cardcam.recognition.methods.verified.index import Ranking
from cardcam.vision.detail import change_in_detail
from cardcam.vision.template import PRINTED

SAME_CARD, SAME_LOOK = 0.93, 0.98  # correlations of coarse prints
# A twin differs by about the limit or more, so a view that has changed much less still shows the same card.
UNCHANGED, UNCHANGED_UNKNOWN = 0.6 * LIMIT, 0.9 * LIMIT
PATIENCE = 10  # turns that an object may sit out while it does not change


@dataclass(frozen=True, eq=False)
class Memory:
    view: View
    coarse: Floats
    ranking: Ranking | None
    fits: list[Fit]
    decision: Decision | None
    age: int = 0
    """Turns since that look."""

    def is_of(self, coarse: Floats) -> bool:
        """Whether this coarse print may be the same object in the same pose."""
        return self._correlation(coarse) > SAME_CARD

    def still_holds(self, view: View, coarse: Floats) -> bool:
        if self.age >= PATIENCE or self._correlation(coarse) < SAME_LOOK:
            return False
        if not (decision := self.decision):
            return True
        if not decision.accepted and decision.looks < 3 and decision.distances[decision.nearest] < BEATEN_TWIN:
            return False  # near the line: gather evidence
        best = self.fits[0]
        printed = view.visible * self.view.visible * (PRINTED if view.is_card else 1)
        change = change_in_detail(self.view.gray, view.gray, printed, best.alignment.transfer)
        return detail_distance(*change, best.residual) < (UNCHANGED if decision.accepted else UNCHANGED_UNKNOWN)

    def _correlation(self, coarse: Floats) -> float:
        return float(np.vdot(coarse, self.coarse) / (np.linalg.norm(coarse) * np.linalg.norm(self.coarse) + 1e-9))
