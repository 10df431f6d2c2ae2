"""From a contest to probabilities. "Unknown" competes with every class.

A candidate's log odds against "unknown" are a sum of evidence, in which more is always better. How much each piece
counts depends on the circumstances: among the cards of a deck one small mark decides, while a banknote need only be
much alike, since its copies differ. `models/calibrate.py` fits every weight.
"""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from cardcam.errors import CardcamError
from cardcam.folders import MODELS
from cardcam.imaging.arrays import Floats
from cardcam.matching.candidate import Candidate
from cardcam.matching.closeup import MUCH_LEFT
from cardcam.matching.contest import LIKELY
from cardcam.recognition.measurements import Measurements, measurements

NAMING_CONFIDENCE = 0.7  # the one threshold
ANOTHER_MARK = -1.5  # the judge's log odds, on a closer look
NO_TWIN = 0.55  # the distance to the nearest other class
MUCH_UNEXPLAINED = 0.25  # of an outline

# Each measurement counts within a range, given from its worst end to its best. Beyond it, no more is learned.
EVIDENCE = {
    "judge": (-7, 8),
    "closer": (-6, 5),
    "worst": (1, 0),
    "differs": (1, 0),
    "residual": (0, -5),
    "peak": (0, -5),
    "distance": (0, -4.5),
    "color": (1, 0),
    "sharper": (3, 0),
    "misfit": (0, -4.5),
    "ranked": (1, 0),
    "keypoints": (0, 5),
    "visible": (0, 1),
    "spacing": (0, 0.6),
    "unexplained": (0.5, 0),
    "cut off": (1, 0),
    "softened": (4, 0),
    "needs color": (1, 0),
    "stretch": (0.7, 0),
}
LEADS = {"judge": 5, "residual": -0.6, "color": -0.5, "ranked": -0.2, "misfit": -0.6}
"""The lead over the nearest rival is evidence too, up to this difference."""
CIRCUMSTANCES = {
    "blur": (0, 0.1),
    "blank": (0.2, 0.6),
    "spacing": (0, 0.6),
    "own spacing": (0.1, 0.3),
    "classes": (math.log(3), math.log(10)),
    "deck": (20, 52),
    "misfit": (-3, -4.5),
    "rivals": (0, 1),
    "best rival": (-8, 0),
    "looked closer": (0, 1),
    "part": (0, 1),
    "round": (0, 1),
    "solid": (0, 1),
}


@dataclass(frozen=True, eq=False)
class Calibration:
    usual: Floats
    """Per piece of evidence, its mean."""
    weights: Floats
    """Evidence × circumstances: the weight of each piece is the softplus of a row's product with the circumstances."""
    prior: Floats
    """Circumstances × circumstances: a quadratic form, for the log odds under the usual evidence."""

    def log_odds(self, evidence: Floats, circumstances: Floats) -> Floats:
        """Takes what `terms` gives."""
        weighed = np.logaddexp(0, circumstances @ self.weights.T) * (evidence - self.usual)
        return np.asarray(weighed.sum(axis=-1) + (circumstances @ self.prior * circumstances).sum(axis=-1))


def log_odds(candidates: Sequence[Candidate]) -> Floats:
    """A few findings forbid a name outright. They are too rare among the contests for their weights to be learned."""
    odds = calibration().log_odds(*terms([measurements(candidate) for candidate in candidates]))
    return np.where([_is_ruled_out(each) for each in candidates], np.minimum(odds, 0), odds)


def _is_ruled_out(candidate: Candidate) -> bool:
    """Whether only color would tell and there is none, a mark is another's, or keypoints match only a part.

    A closer look often errs, so it decides only where the mark plainly differs and a small gallery holds no twin.
    """
    opinion = candidate.opinion
    has_no_twin = candidate.kinship.spacing > NO_TWIN and candidate.kinship.classes < CIRCUMSTANCES["deck"][0]
    is_plain = opinion.difference.peak > MUCH_LEFT
    is_another = (candidate.closer or 0) < ANOTHER_MARK and has_no_twin and is_plain and opinion.same < LIKELY
    is_a_part = candidate.hypothesis.keypoints > 0 and candidate.unexplained > MUCH_UNEXPLAINED and opinion.same < 0
    return candidate.needs_color or is_another or is_a_part


def probabilities(odds: Floats) -> Floats:
    """Of each candidate. What is left belongs to "unknown"."""
    return np.asarray(np.exp(odds - np.logaddexp.reduce(odds, initial=0)))


def terms(candidates: Sequence[Measurements]) -> tuple[Floats, Floats]:
    """The evidence and the circumstances of one contest, a row for each candidate, each scaled to its range.

    The first circumstance is always 1.
    """
    evidence, circumstances = [], []
    for own in candidates:
        rivals = [each for each in candidates if each is not own]
        leads = (min(((own[name] - each[name]) / most for each in rivals), default=0) for name, most in LEADS.items())
        company = {"rivals": len(rivals), "best rival": max((each["judge"] for each in rivals), default=-math.inf)}
        evidence.append([*_scaled(own, EVIDENCE), *leads])
        circumstances.append([1, *_scaled({**own, **company, "deck": math.exp(own["classes"])}, CIRCUMSTANCES)])
    return np.clip(evidence, -1, 1), np.clip(circumstances, -1, 1)


def _scaled(own: Measurements, ranges: Mapping[str, tuple[float, float]]) -> list[float]:
    return [2 * (own[name] - start) / (end - start) - 1 for name, (start, end) in ranges.items()]


@cache
def calibration() -> Calibration:
    path = MODELS / "confidence.json"
    try:
        tables = json.loads(path.read_bytes())
        return Calibration(*(np.array(list(tables[name].values())) for name in ("usual", "weights", "prior")))
    except (OSError, ValueError, TypeError, KeyError, AttributeError) as error:
        raise CardcamError(f"The calibration {path} is missing or damaged; install cardcam again.") from error
