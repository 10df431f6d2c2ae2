"""The nearest few classes by one distance."""

from dataclasses import dataclass

import numpy as np

from cardcam.imaging.arrays import Floats

PLACES = 5


@dataclass(frozen=True)
class Place:
    name: str
    distance: float
    own: bool
    """Whether it is the class in question."""


def ranking(names: tuple[str, ...], distances: Floats, own: int | None) -> list[Place]:
    """Nearest first. The class `own` takes the last place if it has earned none."""
    order = np.argsort(distances, kind="stable")[:PLACES].tolist()
    if own is not None and own not in order:
        order[-1] = own
    return [Place(names[index], float(distances[index]), index == own) for index in order]
