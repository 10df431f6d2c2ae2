"""The invariants that the phase paper compares, and how it scores them."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from cardcam.experiments.experiment import PAPER_COUNTS, Measurement, nearest
from cardcam.recognition.nearest import Distance
from cardcam.vision.arrays import Floats, Integers, Light
from cardcam.vision.moments import momi
from cardcam.vision.phase import pbi, pbti, phase_distance, spei
from cardcam.vision.subspace import straight_distance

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
