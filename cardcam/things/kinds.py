"""Tell from a patch's feature whether it shows a thing, a person or the ground. `models/things/kinds.py` fits this."""

from enum import IntEnum
from functools import cache

import numpy as np

from cardcam.errors import CardcamError
from cardcam.folders import MODELS
from cardcam.imaging.arrays import Floats

WEIGHTS = MODELS / "patch_kinds.npz"


class Kind(IntEnum):
    GROUND = 0
    THING = 1
    PERSON = 2
    """A hand, an arm, a face or a torso."""


def kinds_of(features: Floats) -> Floats:
    """The probability of each `Kind`, along a last axis that takes the place of the features'."""
    weights = _weights()
    odds = np.exp(features @ weights[:-1] + weights[-1])
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True))


@cache
def _weights() -> Floats:
    try:
        with np.load(WEIGHTS) as file:
            return np.asarray(file["weights"])
    except (OSError, ValueError, KeyError) as error:
        raise CardcamError(f"The weights {WEIGHTS} are missing or damaged; install cardcam again.") from error
