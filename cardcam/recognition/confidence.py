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
from cardcam.matching import kernel as kernels
from cardcam.matching.candidate import Candidate
from cardcam.matching.residual import residuals

NAMING_CONFIDENCE = 0.7  # the one threshold
NO_TWINS = 0.42  # spacing
SOFTEST = 1.5  # pixels by which a snapshot may be softer than the view
ENOUGH_SEEN = 0.6  # share; the left half of a 6 is a 3

_NO_RIVAL = {"judge": -math.inf, "residual": math.inf, "peak": math.inf}


def measurements(candidate: Candidate) -> dict[str, float]:
    fit, opinion = candidate.fit, candidate.opinion
    overall, peak = residuals(opinion.exhibit, opinion.hidden)
    return {
        "judge": opinion.same,
        "worst": float(opinion.differs.max()),
        "residual": overall,
        "peak": peak,
        "distance": math.log(candidate.distance + 0.01),
        "color": math.log(candidate.color_distance + 0.005),
        "keypoints": math.log1p(candidate.hypothesis.keypoints),
        "blur": math.sqrt(kernels.spread(fit.kernel)),
        "bend": float(np.abs(fit.pose.bend[3:]).sum()),
        "visible": candidate.visible,
        "spacing": candidate.spacing,
        "solid": float(fit.template.solid),
        "part": float(fit.template.part),
    }


def terms(candidates: Sequence[Mapping[str, float]]) -> list[dict[str, float]]:
    """What the weights multiply, from the measurements of one contest's candidates."""
    return [_terms(own, [other for other in candidates if other is not own]) for own in candidates]


def _terms(own: Mapping[str, float], rivals: Sequence[Mapping[str, float]]) -> dict[str, float]:
    def behind(name: str, sign: int = 1) -> float:
        return min(max([0, *(sign * (own[name] - rival[name]) for rival in rivals)]), 1)

    # Where a twin is enrolled and beaten, there is less fear of one that was never enrolled.
    twin = max(rivals, key=lambda rival: rival["judge"] - 2 * rival["residual"], default=_NO_RIVAL)
    plain = ("worst", "residual", "peak", "distance", "color", "blur", "visible", "spacing", "solid", "part")
    return {
        "constant": 1.0,
        "judge": _within(own["judge"], -6, 9),
        **{name: own[name] for name in plain},
        "many keypoints": max(own["keypoints"] - 3, 0),
        "solid and bent": own["solid"] * own["bend"],
        "behind in color": behind("color"),
        "behind in keypoints": behind("keypoints", -1),
        "beside a twin": _within(twin["judge"] + 4, 0, 5),
        "lead by the judge": _within(own["judge"] - twin["judge"], -4, 4),
        "lead in residual": _within(twin["residual"] - own["residual"], -0.6, 0.6),
        "lead in peak": _within(twin["peak"] - own["peak"], -1, 1),
    }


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
    each = terms([measurements(candidate) for candidate in candidates])
    fitted = [sum(weights()[name] * value for name, value in own.items()) for own in each]
    return np.array(fitted) - [_caution(candidate) for candidate in candidates]


def _caution(candidate: Candidate) -> float:
    """Twins also pass for each other in two ways that are too rare among the pictures to be fitted a weight."""
    template = candidate.fit.template
    if template.solid or candidate.spacing > NO_TWINS:
        return 0.0
    blurred_snapshot = max(candidate.fit.softened - SOFTEST, 0)
    unseen = 0 if template.part else max(ENOUGH_SEEN - candidate.visible, 0)
    return 4 * blurred_snapshot + 8 * unseen


def probabilities(odds: Floats) -> Floats:
    """Of each candidate. What is left belongs to "unknown"."""
    return np.asarray(np.exp(odds - np.logaddexp.reduce(odds, initial=0)))
