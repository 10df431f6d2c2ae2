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

NAMING_CONFIDENCE = 0.7  # the one threshold
NO_TWINS = 0.42  # spacing
SOFTEST = 1.5  # pixels by which a snapshot may be softer than the view
WORST_PATCH = -0.9  # logarithm: two fifths of the strongest mark is left unexplained
ENOUGH_SEEN = 0.6  # share; the left half of a 6 is a 3

_NO_RIVAL = {"judge": -math.inf, "residual": math.inf}


def measurements(candidate: Candidate) -> dict[str, float]:
    fit, opinion = candidate.fit, candidate.opinion
    overall, peak = opinion.difference.overall, opinion.difference.peak
    return {
        "judge": opinion.same,
        "worst": float(opinion.differs.max()),
        "residual": overall,
        "peak": peak,
        "distance": math.log(candidate.distance + 0.01),
        "color": opinion.difference.hue,
        "keypoints": math.log1p(candidate.hypothesis.keypoints),
        "blur": math.sqrt(fit.kernel.spread),
        "bend": float(np.abs(fit.pose.bend[3:]).sum()),
        "visible": candidate.visible,
        "spacing": candidate.spacing,
        "softened": fit.softened,
        "needs color": float(candidate.needs_color),
        "solid": float(fit.template.solid),
        "part": float(fit.template.part),
        "misfit": math.log(1.01 - candidate.agreement),
        "ranked": candidate.hypothesis.distance,
    }


def terms(candidates: Sequence[Mapping[str, float]]) -> list[dict[str, float]]:
    """What the weights multiply, from the measurements of one contest's candidates.

    Each term but the constant is signed so that more is better, and its weight is never negative.
    """
    return [_terms(own, [other for other in candidates if other is not own]) for own in candidates]


def _terms(own: Mapping[str, float], rivals: Sequence[Mapping[str, float]]) -> dict[str, float]:
    def behind(name: str, sign: int = 1) -> float:
        return min(max([0, *(sign * (own[name] - rival[name]) for rival in rivals)]), 1)

    # Where a twin is enrolled and beaten, there is less fear of one that was never enrolled.
    twin = max(rivals, key=lambda rival: rival["judge"] - 2 * rival["residual"], default=_NO_RIVAL)
    lead, likeness = twin["residual"] - own["residual"], _within(twin["judge"] / 4 + 1.25, 0, 1)
    against = {
        **{name: own[name] for name in ("worst", "peak", "distance", "color", "blur", "part")},
        "solid and bent": own["solid"] * own["bend"],
        "behind in color": behind("color"),
        "behind in keypoints": behind("keypoints", -1),
        "behind in residual": _within(-lead, 0, 0.6),
        "blurred and behind": own["blur"] * _within(-lead, 0, 0.6),
    }
    return {
        "constant": 1.0,
        "judge": _within(own["judge"], -6, 9),
        "visible": own["visible"],
        "spacing": own["spacing"],
        # Flat twins share their keypoints, and there the judge sees well enough.
        "many keypoints": max(own["keypoints"] - 3, 0) * bool(own["solid"] or own["spacing"] > NO_TWINS),
        "beside a twin": likeness * own["blur"],
        "ahead of a twin": likeness * _within(lead, 0, 0.4),
    } | {name: -value for name, value in against.items()}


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
    if own["needs color"]:
        return 10.0
    if own["solid"] or own["spacing"] > NO_TWINS:
        return 0.0
    blurred_snapshot = max(own["softened"] - SOFTEST, 0)
    unseen, unexplained = max(ENOUGH_SEEN - own["visible"], 0), max(own["peak"] - WORST_PATCH, 0)
    return 4 * blurred_snapshot + (0 if own["part"] else 8 * unseen + 5 * unexplained)


def probabilities(odds: Floats) -> Floats:
    """Of each candidate. What is left belongs to "unknown"."""
    return np.asarray(np.exp(odds - np.logaddexp.reduce(odds, initial=0)))
