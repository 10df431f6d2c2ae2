"""The judge: a small network that says where a view's print differs from the expected picture's.

It is trained to pass over light, glare, foil, shadows, fingers and cameras, and to see a changed pip, digit, hue or
picture. `models/judge.py` makes it.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Picture
from cardcam.imaging.networks import probability, run_network
from cardcam.matching.fit import Fit
from cardcam.matching.lighting import MOST_TINT
from cardcam.matching.pose import SIDE
from cardcam.matching.residual import Difference, Residual
from cardcam.matching.window import everywhere
from cardcam.stopwatch import stage

RIM = 8  # pixels of a fit's margin that the judge is not shown
SHOWN = np.s_[..., RIM:-RIM, RIM:-RIM]
CELL = 8  # pixels to a cell of its maps
INPUTS = 12  # planes
WHITE = 217  # the code of the brightest part of the expected picture


@dataclass(frozen=True, eq=False)
class Opinion:
    same: float
    """The log odds that the two are one print and not twins, on drawn pairs."""
    differs: Floats
    """Per cell, the probability that the print differs there."""
    hidden: Floats
    """Per cell, the probability that something lies in front."""
    exhibit: Picture
    difference: Difference


@stage("judge")
def judged(fit: Fit) -> Opinion:
    shown = exhibit(fit)
    planes = shown * np.float32(1 / 255)
    residual = Residual.of(planes)
    same, maps = run_network("judge", pictures=inputs(planes, residual), numbers=circumstances(fit))
    differs, hidden = probability(maps)
    return Opinion(same.item(), differs, hidden, shown, Difference.of(planes, residual, hidden))


def exhibit(fit: Fit) -> Picture:
    """Seven planes: the view and the expected picture in root light, and where the object should show."""
    planes = np.empty((7, *fit.cover[SHOWN].shape), np.float32)
    seen, expected = np.sqrt(fit.seen[SHOWN], planes[:3]), np.sqrt(fit.expected[SHOWN], planes[3:6])
    if fit.visible is not everywhere(SIDE):
        seen += (expected - seen) * (1 - fit.visible[SHOWN])
    white = max(float(np.sort(expected[:, ::8, ::8], axis=None)[-5]), 0.05)
    planes[6] = fit.cover[SHOWN] * fit.visible[SHOWN] * (white * 255 / WHITE)
    return cv2.convertScaleAbs(planes.reshape(-1, planes.shape[2]), alpha=WHITE / white).reshape(planes.shape)


def circumstances(fit: Fit) -> Floats:
    """The tint that was put on the template, the blur, and whether it is solid; each from −2 to 2."""
    blue, green, red = (np.log(fit.lighting.tint) / MOST_TINT).tolist()
    numbers = [red - blue, 2 * green, min(16 * fit.kernel.spread, 4) - 2, 4 * fit.template.solid - 2]
    return np.array(numbers, np.float32)[:, None, None]


def inputs(planes: Floats, residual: Residual) -> Floats:
    """Under heavy blur, twins differ by a few codes, and in shape more than in level. So differences are enlarged."""
    side = planes.shape[2]
    given = np.empty((INPUTS, side, side), np.float32)
    given[:3] = 3 * planes[3:6] - 1.8
    change = np.subtract(planes[:3], planes[3:6], given[3:6]).reshape(-1, side)
    broad = cv2.resize(
        cv2.resize(change, None, fx=1 / CELL, fy=1 / CELL, interpolation=cv2.INTER_AREA), change.shape[::-1]
    )
    given[6:9] = (20 * (change - broad)).reshape(3, side, side)
    given[3:6] *= 6
    given[9] = (given[6] + given[7] + given[8]) * (1 / 3)
    given[10] = residual.left * (2 / residual.strongest**0.5)
    bounded = given[6:11].reshape(-1, side)  # by tanh, which OpenCV's exponential gives far sooner than NumPy does
    np.subtract(1, cv2.divide(2.0, cv2.exp(2 * bounded) + 1), bounded)
    given[9] *= planes[6]
    given[11] = planes[6]
    return given
