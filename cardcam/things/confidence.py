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

Measurements = Mapping[str, float]


def terms(candidates: Sequence[Measurements]) -> list[dict[str, float]]:
    """What the weights multiply, for the classes that one thing may be."""
    return [_terms(own, [other for other in candidates if other is not own]) for own in candidates]


def _terms(own: Measurements, rivals: Sequence[Measurements]) -> dict[str, float]:
    lead = min([CLEAR_LEAD, *(own["patches"] - rival["patches"] for rival in rivals)])
    return {**own, "size": -own["size"], "lead": max(lead, -CLEAR_LEAD), "constant": 1}


def log_odds(candidates: Sequence[Measurements], weights: Measurements | None = None) -> Floats:
    """By the shipped weights, unless others are given."""
    weights = weights or _weights()
    return np.array([sum(weights[name] * value for name, value in own.items()) for own in terms(candidates)])


@cache
def _weights() -> dict[str, float]:
    try:
        return dict(json.loads(WEIGHTS.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise CardcamError(f"The calibration {WEIGHTS} is missing or damaged; install cardcam again.") from error
