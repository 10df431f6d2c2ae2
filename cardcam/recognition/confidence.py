"""From a contest to probabilities. "Unknown" competes with every class.

Each candidate's log odds against "unknown" are a weighted sum of a few measurements. `models/calibrate.py` fits the
weights.
"""

import math
from collections.abc import Sequence

import numpy as np

from cardcam.imaging.arrays import Floats
from cardcam.imaging.geometry import length_of, side_lengths, signed_area
from cardcam.matching import kernel as kernels
from cardcam.matching.candidate import Candidate

NAMING_CONFIDENCE = 0.8  # the one threshold


def measurements(candidate: Candidate) -> dict[str, float]:
    fit, opinion, solid = candidate.fit, candidate.opinion, float(candidate.fit.template.solid)
    misfit = math.log(1.01 - fit.agreement)
    return {
        "constant": 1.0,
        "judge": opinion.same,
        "misfit": misfit,
        "rough": math.log(1.01 - candidate.rough.agreement),
        "distance": math.log(candidate.distance + 0.01),
        "ranked": candidate.hypothesis.distance,
        "color": math.log(candidate.color_distance + 0.005),
        "blur": math.sqrt(kernels.spread(fit.kernel)),
        "keypoints": math.log1p(candidate.hypothesis.keypoints),
        "solid": solid,
        "mirrored": float(signed_area(fit.pose.flat) < 0),
        "visible": candidate.visible,
        "differs": float(opinion.differs.mean()),
        "worst": float(opinion.differs.max()),
        "bend": float(np.abs(fit.pose.bend[3:]).sum()),
        "stretch": abs(math.log(length_of(fit.pose.corners) / fit.template.length)),
        "keystone": float(
            np.abs(np.log(side_lengths(fit.pose.corners)[:2] / side_lengths(fit.pose.corners)[2:])).sum()
        ),
        "busy": float((np.abs(fit.details[1]) * fit.inside).sum() / (fit.inside.sum() + 1e-6)),
        "pixels": 0.5 * math.log(abs(signed_area(fit.pose.flat)) + 1),
        "part": float(fit.template.part),
    }


def log_odds(candidates: Sequence[Candidate]) -> Floats:
    return np.array(
        [m["judge"] + 0.5 * m["keypoints"] - 30 * max(m["misfit"] + 0.6, 0) for m in map(measurements, candidates)]
    )


def probabilities(odds: Floats) -> Floats:
    """Of each candidate. What is left belongs to "unknown"."""
    return np.asarray(np.exp(odds - np.logaddexp.reduce(odds, initial=0)))
