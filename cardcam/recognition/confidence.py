"""From a contest to probabilities. "Unknown" competes with every class.

Each candidate's log odds against "unknown" are a weighted sum of a few measurements. `models/calibrate.py` fits the
weights.
"""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from cardcam.errors import CardcamError
from cardcam.folders import MODELS
from cardcam.imaging.arrays import Floats
from cardcam.matching.candidate import Candidate
from cardcam.matching.fit import CLOSE
from cardcam.matching.kernel import BLURRED
from cardcam.recognition.measurements import measurements

NAMING_CONFIDENCE = 0.7  # the one threshold
TWIN_SPACINGS, TWIN_BLANKS = (0.2, 0.32), (0.33, 0.42)  # between these, a template comes to count as one of a family
SAME_HUE = 0.22  # cameras differ by so much
CLEAR_LEAD, MOST_LEAD = 0.3, 0.6  # logarithms
CLEAR_BLURS, CLEAR_MISFITS = (0.02, 0.04), (-3.0, -2.3)  # between these, a view ceases to count as clear
JUDGE_RANGE, JUDGE_LEAD = (-6, 9), 3  # log odds
FARTHEST_RANKED = 0.8
FEW_KEYPOINTS = 3  # logarithm
CAUTION = 8.0  # log odds
SOFTEST = 1.5  # pixels by which a snapshot may be softer than the view
ENOUGH_SEEN = 0.67  # share; the left half of a 6 is a 3


def terms(candidates: Sequence[Mapping[str, float]]) -> list[dict[str, float]]:
    """What the weights multiply, from the measurements of one contest's candidates.

    Each term but the constants is signed so that more is better, and its weight is never negative.
    """
    return [_terms(own, [other for other in candidates if other is not own]) for own in candidates]


def _terms(own: Mapping[str, float], rivals: Sequence[Mapping[str, float]]) -> dict[str, float]:
    # A rival in another ink, which the judge has refused, says nothing of how fine a lead is.
    alike = [each for each in rivals if each["color"] < own["color"] + SAME_HUE or each["judge"] > own["judge"]]

    def behind(name: str) -> float:
        return _within(max((own[name] - rival[name] for rival in alike), default=0), 0, MOST_LEAD)

    def lead(name: str) -> float:
        return _within(min((rival[name] - own[name] for rival in alike), default=0), 0, MOST_LEAD)

    solid, part, twinned = own["solid"], own["part"], _twinned(own)
    disc = own["round"] * (1 - twinned)
    unique, whole_twin = 1 - solid - disc - twinned, twinned * (1 - part)
    judge, nearness = _within(own["judge"], *JUDGE_RANGE), -min(own["ranked"], FARTHEST_RANKED)
    is_close = float(np.interp(own["misfit"], CLEAR_MISFITS, (1, 0)))
    is_clear = is_close * float(np.interp(own["blur"], CLEAR_BLURS, (1, 0)))
    return {
        "visible": math.log(own["visible"] + 0.05),
        "behind in residual": -behind("residual"),
        "behind in color": -behind("color"),
        "behind in ranking": -behind("ranked"),
        # Among twins, one small mark decides.
        "twin: constant": twinned,
        "twin: judge": twinned * judge,
        "twin: worst": -twinned * own["worst"],
        "twin: distance": -twinned * own["distance"],
        "twin: peak": -twinned * own["peak"],
        "twin: tied": -twinned * _tied(own, rivals),
        "twin: lead": whole_twin * lead("residual"),
        "twin: alone": whole_twin * (not alike),
        "twin: blank": -whole_twin * own["blank"],
        # Of a view that is sharp and fits closely, the judge should be sure.
        "clear twin: constant": whole_twin * is_clear,
        "clear twin: judge": whole_twin * is_clear * judge,
        "twin: color": -whole_twin * is_close * max(own["color"] - SAME_HUE, 0),
        "twin: spacing": whole_twin * min(own["spacing"], FARTHEST_RANKED),
        "part: constant": part,
        "part: residual": -part * own["residual"],
        # A print like no other need only be much alike, since its copies differ.
        "unique: constant": unique,
        "unique: judge": unique * judge,
        "unique: ranked": unique * nearness,
        "unique: misfit": -unique * own["misfit"],
        "unique: color": -unique * own["color"],
        # A round face is mostly of metal, and shines differently from every side.
        "round: constant": disc,
        "round: judge": disc * judge,
        "round: ranked": disc * nearness,
        "round: misfit": -disc * own["misfit"],
        # A solid thing never fits well, since it turns.
        "solid: constant": solid,
        "solid: judge": solid * judge,
        "solid: any keypoints": solid * (own["keypoints"] > 0),
        "solid: keypoints": solid * max(own["keypoints"] - FEW_KEYPOINTS, 0),
        "solid: residual": solid * min(-own["residual"], MOST_LEAD),
        "solid: misfit": -solid * own["misfit"],
    }


def _twinned(own: Mapping[str, float]) -> float:
    """From 0 to 1: whether it belongs to a family such as a deck, in which a stranger may be its twin."""
    by_spacing, by_blank = (
        np.interp(own["spacing"], TWIN_SPACINGS, (1, 0)),
        np.interp(own["blank"], TWIN_BLANKS, (0, 1)),
    )
    return max(own["part"], (1 - own["solid"]) * float(max(by_spacing, by_blank * (1 - own["round"]))))


def _tied(own: Mapping[str, float], rivals: Sequence[Mapping[str, float]]) -> float:
    """From 0 to 1: whether the finest detail fails to tell it from a twin, under a blur that may sway the judge."""
    ties = [
        1 - abs(rival["residual"] - own["residual"]) / CLEAR_LEAD
        for rival in rivals
        if rival["judge"] > own["judge"] - JUDGE_LEAD and abs(rival["color"] - own["color"]) < SAME_HUE
    ]
    return max([0, *ties]) * (own["blur"] > BLURRED)


def _within(value: float, least: float, most: float) -> float:
    return min(max(value, least), most)


@cache
def weights() -> dict[str, float]:
    path = MODELS / "confidence.json"
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise CardcamError(f"The calibration {path} is missing or damaged; install cardcam again.") from error


def log_odds(candidates: Sequence[Candidate]) -> Floats:
    return weighed([measurements(candidate) for candidate in candidates], weights())


def weighed(candidates: Sequence[Mapping[str, float]], weights: Mapping[str, float]) -> Floats:
    fitted = [sum(weights[name] * value for name, value in own.items()) for own in terms(candidates)]
    return np.array([odds - caution(own) for odds, own in zip(fitted, candidates, strict=True)])


def caution(own: Mapping[str, float]) -> float:
    """Log odds taken off for ways in which twins pass for each other that are too rare to be fitted a weight."""
    twinned, blurred_snapshot = _twinned(own), max(own["softened"] - SOFTEST, 0) / 2
    unseen = 2 * max(ENOUGH_SEEN - own["visible"], 0) * max(twinned, own["solid"])
    poor_fit = max(math.exp(own["misfit"]) - (1 - CLOSE), 0)  # among many guesses at a pose, some fit a little
    doubts = (
        own["needs color"]
        + own["unexplained"]
        + unseen
        + twinned * blurred_snapshot
        + max(twinned, own["round"]) * poor_fit
    )
    return CAUTION * doubts


def probabilities(odds: Floats) -> Floats:
    """Of each candidate. What is left belongs to "unknown"."""
    return np.asarray(np.exp(odds - np.logaddexp.reduce(odds, initial=0)))
