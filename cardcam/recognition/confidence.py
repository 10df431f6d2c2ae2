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
from cardcam.matching.residual import residual

NAMING_CONFIDENCE = 0.7  # the one threshold


def measurements(candidate: Candidate) -> dict[str, float]:
    fit, opinion = candidate.fit, candidate.opinion
    return {
        "judge": opinion.same,
        "worst": float(opinion.differs.max()),
        "residual": residual(opinion.exhibit),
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

    plain = ("worst", "residual", "distance", "color", "blur", "visible", "spacing", "solid", "part")
    ahead = min((rival["residual"] - own["residual"] for rival in rivals), default=0)
    return {
        "constant": 1.0,
        "judge": min(max(own["judge"], -6), 6),
        **{name: own[name] for name in plain},
        "many keypoints": max(own["keypoints"] - 3, 0),
        "solid and bent": own["solid"] * own["bend"],
        "behind in distance": behind("distance"),
        "behind in color": behind("color"),
        "behind in keypoints": behind("keypoints", -1),
        "ahead in residual": min(max(ahead, 0), 0.5),
        "blurred and behind": own["blur"] * behind("residual"),
        # Where a twin is enrolled and beaten, there is less fear of one that was never enrolled.
        "blurred beside a twin": own["blur"] * max([0, *(min(rival["judge"] + 5, 5) for rival in rivals)]),
    }


@cache
def weights() -> dict[str, float]:
    path = MODELS / "confidence.json"
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise CardcamError(f"The calibration {path} is missing or damaged; install cardcam again.") from error


def log_odds(candidates: Sequence[Candidate]) -> Floats:
    each = terms([measurements(candidate) for candidate in candidates])
    return np.array([sum(weights()[name] * value for name, value in own.items()) for own in each])


def probabilities(odds: Floats) -> Floats:
    """Of each candidate. What is left belongs to "unknown"."""
    return np.asarray(np.exp(odds - np.logaddexp.reduce(odds, initial=0)))
