"""The judge: a small network that says where a view's print differs from the expected picture's.

It is trained to pass over light, glare, foil, shadows, fingers and cameras, and to see a changed pip, digit, hue or
picture. `models/judge.py` makes it.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cardcam.imaging.arrays import Floats, Picture
from cardcam.imaging.networks import run_network
from cardcam.matching import kernel as kernels
from cardcam.matching.fit import Fit
from cardcam.matching.lighting import MOST_TINT

RIM = 8  # pixels of a fit's margin that the judge is not shown
SHOWN = np.s_[..., RIM:-RIM, RIM:-RIM]
CELL = 8  # pixels to a cell of its maps


@dataclass(frozen=True, eq=False)
class Opinion:
    same: float
    """The log odds that the two are one print and not twins, on drawn pairs."""
    differs: Floats
    """Per cell, the probability that the print differs there."""
    hidden: Floats
    """Per cell, the probability that something lies in front."""
    exhibit: Picture


def judged(fits: Sequence[Fit]) -> list[Opinion]:
    exhibits = np.stack([exhibit(fit) for fit in fits])
    same, maps = run_network("judge", exhibits)
    rows = zip(same.ravel().tolist(), 0.5 + 0.5 * np.tanh(maps / 2), exhibits, strict=True)
    return [Opinion(odds, differs, hidden, shown) for odds, (differs, hidden), shown in rows]


def exhibit(fit: Fit) -> Picture:
    """What the judge is shown, in 8-bit planes.

    They are the view and the expected picture in root light, where the object should show, and then four numbers:
    the tint that was put on the template, the blur, and whether it is solid.
    """
    seen, expected, shown = np.sqrt(fit.seen[SHOWN]), np.sqrt(fit.expected[SHOWN]), (fit.cover * fit.visible)[SHOWN]
    seen = expected + (seen - expected) * fit.visible[SHOWN]
    white = max(float(np.sort(expected[:, ::4, ::4], axis=None)[-20]), 0.05)
    blue, green, red = np.log(fit.lighting.tint) / MOST_TINT
    numbers = [0.5 + (red - blue) / 4, 0.5 + green / 2, 4 * kernels.spread(fit.kernel), fit.template.solid]
    planes = np.empty((7 + len(numbers), *shown.shape), np.float32)
    planes[:3], planes[3:6], planes[6], planes[7:] = (
        seen * (0.85 / white),
        expected * (0.85 / white),
        shown,
        np.array(numbers)[:, None, None],
    )
    return np.asarray(np.clip(255 * planes + 0.5, 0, 255), np.uint8)
