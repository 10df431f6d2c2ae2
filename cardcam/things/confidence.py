"""From comparisons to log odds against "unknown". `models/things/calibrate.py` fits the weights."""

import json
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from cardcam.errors import CardcamError
from cardcam.folders import MODELS
from cardcam.imaging.arrays import Floats

WEIGHTS = MODELS / "thing_confidence.json"
CLEAR_LEAD = 0.1  # in likeness; a thing with no rival has this lead
MANY_KEYPOINTS, EXACT = (15, 35), (0.7, 0.93)  # between these, a thing comes to count as printed
# Log odds. The weights are fitted in color, where hues that agree are evidence; in black and white they always agree.
WORTH_OF_COLOR = 3.5

_LOOKS = ("patches", "best patches", "summary", "mutual", "hues", "pattern", "colors", "unsteadiness", "smallness")
_USUAL_PRINT = {"detail": 0.8, "median detail": 0.85, "inks": -0.6, "patches": 0.7, "best patches": 0.8}

Measurements = Mapping[str, float]


def terms(candidates: Sequence[Measurements]) -> list[dict[str, float]]:
    """What the weights multiply, for the classes that one thing may be. More is better in each but the constants."""
    printed = printedness(candidates)
    return [
        {
            **{name: (1 - printed) * value for name, value in _by_look(own, candidates).items()},
            **{f"print: {name}": printed * value for name, value in _by_print(own, candidates).items()},
        }
        for own in candidates
    ]


def printedness(candidates: Sequence[Measurements]) -> float:
    """From 0 to 1: whether some enrolled print lies well on it. Products come in series, and then only that counts."""
    return max(
        float(np.interp(each["keypoints"], MANY_KEYPOINTS, (0, 1)) * np.interp(each["best detail"], EXACT, (0, 1)))
        for each in candidates
    )


def _by_look(own: Measurements, candidates: Sequence[Measurements]) -> dict[str, float]:
    lead = min([CLEAR_LEAD, *(own["patches"] - rival["patches"] for rival in candidates if rival is not own)])
    return {**{name: own[name] for name in _LOOKS}, "lead": max(lead, -CLEAR_LEAD), "constant": 1}


def _by_print(own: Measurements, candidates: Sequence[Measurements]) -> dict[str, float]:
    is_aligned = own["keypoints"] > 0
    best = max(each["detail"] for each in candidates)
    return {
        "aligned": is_aligned,
        **{name: is_aligned * (own[name] - usual) for name, usual in _USUAL_PRINT.items()},
        "behind": is_aligned * (own["detail"] - best),
        "constant": 1,
    }


def log_odds(candidates: Sequence[Measurements], weights: Measurements | None = None) -> Floats:
    """Each candidate's log odds against "unknown", by the shipped weights unless others are given."""
    weights = weights or _weights()
    odds = np.array([sum(weights[name] * value for name, value in own.items()) for own in terms(candidates)])
    without_color = np.array([not own["in color"] for own in candidates])
    return np.asarray(odds - WORTH_OF_COLOR * (1 - printedness(candidates)) * without_color)


@cache
def _weights() -> dict[str, float]:
    try:
        return dict(json.loads(WEIGHTS.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise CardcamError(f"The calibration {WEIGHTS} is missing or damaged; install cardcam again.") from error
