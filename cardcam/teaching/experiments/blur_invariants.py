"""The invariants that the phase paper compares, and how it scores them."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from cardcam.imaging.arrays import Floats, Integers, Light
from cardcam.invariants.moments import momi
from cardcam.invariants.phase import pbi, pbti, phase_distance, spei
from cardcam.invariants.subspace import straight_distance
from cardcam.recognition.nearest import Distance
from cardcam.teaching.experiments.experiment import PAPER_COUNTS, Measurement, nearest

INVARIANTS: dict[str, tuple[Callable[[Light], Floats], Distance]] = {
    "pbti": (pbti, phase_distance),
    "pbi": (pbi, phase_distance),
    "momi": (momi, straight_distance),
    "spei": (spei, straight_distance),
}


def answers(method: str, originals: Light, shown: Light) -> dict[int, Integers]:
    """With 10 invariants and with 18: the index of the original that is nearest to each image shown."""
    describe, distance = INVARIANTS[method]
    enrolled, features = describe(originals), describe(shown)
    return {count: nearest(features[..., :count], enrolled[:, :count], distance) for count in PAPER_COUNTS}


def accuracies(methods: Iterable[str], originals: Light, shown: Light, **setting: Any) -> Iterator[Measurement]:
    """`shown` is repeats × originals × y × x."""
    for method in methods:
        for count, answer in answers(method, originals, shown).items():
            yield Measurement(method, count, setting, 100 * float(np.mean(answer == np.arange(len(originals)))))
