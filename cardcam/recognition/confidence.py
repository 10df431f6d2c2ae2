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
from cardcam.matching.kernel import SHARP

NAMING_CONFIDENCE = 0.7  # the one threshold
TWIN_SPACINGS, TWIN_BLANKS = (0.2, 0.32), (0.33, 0.42)  # between these, a template comes to count as one of a family
SAME_HUE = 0.22  # cameras differ by so much
WASHED_HUE = 0.6  # a video's compression takes most of the color out of a piece's thin strokes
CLEAR_LEAD = 0.3  # logarithm
SOFTEST = 1.5  # pixels by which a snapshot may be softer than the view
WORST_PATCH = -0.9  # logarithm: two fifths of the strongest mark is left unexplained
ENOUGH_SEEN = 0.67  # share; the left half of a 6 is a 3


def measurements(candidate: Candidate) -> dict[str, float]:
    fit, opinion, difference = candidate.fit, candidate.opinion, candidate.opinion.difference
    return {
        "judge": opinion.same,
        "worst": float(opinion.differs.max()),
        "residual": difference.overall,
        "peak": difference.peak,
        "distance": math.log(difference.distance + 0.01),
        "color": difference.hue,
        "misfit": math.log(1.01 - candidate.agreement),
        "ranked": candidate.hypothesis.distance,
        "keypoints": math.log1p(candidate.hypothesis.keypoints),
        "blur": math.sqrt(fit.kernel.spread),
        "visible": candidate.visible,
        "spacing": candidate.kinship.spacing,
        "blank": candidate.kinship.blank,
        "unexplained": candidate.unexplained,
        "softened": fit.softened,
        "needs color": float(candidate.needs_color),
        "solid": float(fit.template.solid),
        "part": float(fit.template.part),
    }


def terms(candidates: Sequence[Mapping[str, float]]) -> list[dict[str, float]]:
    """What the weights multiply, from the measurements of one contest's candidates.

    Each term but the constant is signed so that more is better, and its weight is never negative.
    """
    return [_terms(own, [other for other in candidates if other is not own]) for own in candidates]


def _terms(own: Mapping[str, float], rivals: Sequence[Mapping[str, float]]) -> dict[str, float]:
    def behind(name: str, sign: int = 1) -> float:
        return _within(max((sign * (own[name] - rival[name]) for rival in rivals), default=0), 0, 0.6)

    solid, part, twinned = own["solid"], own["part"], _twinned(own)
    unique, judge, keypoints = 1 - solid - twinned, _within(own["judge"], -6, 9), max(own["keypoints"] - 3, 0)
    return {
        "constant": 1.0,
        "visible": math.log(own["visible"] + 0.05),
        "whole: unexplained": -(1 - part) * (1 - solid) * own["unexplained"],
        "part: unexplained": -part * own["unexplained"],
        "behind in residual": -behind("residual"),
        "behind in color": -behind("color"),
        # Among twins, one small mark decides.
        "twin: judge": twinned * judge,
        "twin: worst": -twinned * own["worst"],
        "twin: distance": -twinned * own["distance"],
        "twin: peak": -twinned * (own["peak"] + 2),
        "part": -part,
        "part: residual": -part * (own["residual"] + 2.5),
        # A print like no other need only be much alike, since its copies differ.
        "unique: judge": unique * judge,
        "unique: keypoints": unique * keypoints,
        "unique: ranked": unique * (0.8 - min(own["ranked"], 0.6)),
        "unique: misfit": unique * (-1.5 - own["misfit"]),
        # A solid thing never fits well, since it turns.
        "solid: judge": solid * judge,
        "solid: any keypoints": solid * (own["keypoints"] > 0),
        "solid: keypoints": solid * keypoints,
        "solid: residual": solid * min(-own["residual"], 0.4),
        "solid: misfit": solid * (-0.5 - own["misfit"]),
    }


def _twinned(own: Mapping[str, float]) -> float:
    """From 0 to 1: whether it belongs to a family such as a deck, in which a stranger may be its twin."""
    signs = np.interp(own["spacing"], TWIN_SPACINGS, (1, 0)), np.interp(own["blank"], TWIN_BLANKS, (0, 1))
    return max(own["part"], (1 - own["solid"]) * float(max(signs)))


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
    return np.array([odds - caution(own, candidates) for odds, own in zip(fitted, candidates, strict=True)])


def caution(own: Mapping[str, float], candidates: Sequence[Mapping[str, float]]) -> float:
    """Log odds taken off for ways in which twins pass for each other that are too rare to be fitted a weight."""
    if own["needs color"]:
        return 10.0
    blurred_snapshot = max(own["softened"] - SOFTEST, 0)
    other_hue = max(own["color"] - (WASHED_HUE if own["part"] else SAME_HUE), 0)
    unseen, unexplained = max(ENOUGH_SEEN - own["visible"], 0), max(own["peak"] - WORST_PATCH, 0)
    # Under blur a tone curve can sway the judge, so the finest detail must tell twins apart as well.
    ties = [
        1 - abs(rival["residual"] - own["residual"]) / CLEAR_LEAD
        for rival in candidates
        if rival is not own and rival["judge"] > own["judge"] - 3 and abs(rival["color"] - own["color"]) < SAME_HUE
    ]
    tied = max([0, *ties]) * (own["blur"] ** 2 > 2 * SHARP)
    return _twinned(own) * (4 * blurred_snapshot + 8 * unseen + 5 * unexplained + 5 * other_hue + 5 * tied)


def probabilities(odds: Floats) -> Floats:
    """Of each candidate. What is left belongs to "unknown"."""
    return np.asarray(np.exp(odds - np.logaddexp.reduce(odds, initial=0)))
