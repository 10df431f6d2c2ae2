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
from cardcam.imaging.geometry import length_of, side_lengths, signed_area
from cardcam.matching import kernel as kernels
from cardcam.matching.candidate import Candidate

NAMING_CONFIDENCE = 0.8  # the one threshold


def measurements(candidate: Candidate) -> dict[str, float]:
    fit, opinion, solid = candidate.fit, candidate.opinion, float(candidate.fit.template.solid)
    misfit = math.log(1.004 - fit.agreement)
    return {
        "constant": 1.0,
        "judge": opinion.same,
        "misfit": misfit,
        "rough": math.log(1.004 - candidate.rough.agreement),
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
        "hidden": float(opinion.hidden.mean()),
        "part": float(fit.template.part),
    }


def terms(candidates: Sequence[Mapping[str, float]]) -> list[dict[str, float]]:
    """What the weights multiply, for each candidate of one contest."""
    out = []
    for m in candidates:
        others = [o for o in candidates if o is not m]
        t = {k: m[k] for k in "constant misfit residual distance color blur solid visible worst bend part spacing".split()}
        t["judge"] = float(np.clip(m["judge"], -6, 6))
        for k in ("residual", "distance", "color"):
            t["behind_" + k] = min(max([m[k] - o[k] for o in others] + [0]), 1)
        t["ahead_residual"] = min(max(min([o["residual"] - m["residual"] for o in others], default=0), 0), 0.5)
        t["rival"] = max([float(np.clip(o["judge"] + 5, 0, 5)) for o in others] + [0])
        t["twinned"] = max(0.2 - m["spacing"], 0) * (m["spacing"] > 0.02)
        t["behind_keypoints"] = min(max([o["keypoints"] - m["keypoints"] for o in others] + [0]), 1)
        t["many_keypoints"] = max(m["keypoints"] - 3, 0)
        for k in ("judge", "bend", "residual", "spacing"):
            t["solid_" + k] = m["solid"] * (t | m)[k]
        for k in ("judge", "residual", "behind_residual", "ahead_residual", "spacing", "rival"):
            t["blur_" + k] = m["blur"] * t[k]
        out.append({k: v for k, v in t.items() if not any(d in k for d in DROP)})
    return out

DROP=[]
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
