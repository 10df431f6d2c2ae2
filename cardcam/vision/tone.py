"""Alignment through a camera whose highlights are not linear.

Cameras roll their highlights off, and a webcam that exposes for a dark background burns white paper out altogether.
On a sharp card that costs little. Under blur it bends every ramp: the card looks larger, the blur shorter and the
print fainter than they are, by enough to make a club look like a spade.
"""

from dataclasses import replace

import numpy as np

from cardcam.imaging.arrays import Floats
from cardcam.imaging.fft import irfft2, rfft2
from cardcam.imaging.view import MARGIN, SIDE
from cardcam.vision.alignment import Alignment
from cardcam.vision.profiles import FOOT
from cardcam.vision.signature import OPPONENT
from cardcam.vision.template import Target, Template

BRIGHT, FULL_SCALE = 0.45, 0.93  # linear light of paper that reaches the shoulder, and that has lost its shading
LEAST_SPILL = 0.9  # pixels; below this the ordinary fit does as well
OVEREXPOSURE, MOST_OVEREXPOSURE = 1.5, 3.0  # times too much light: the first guess, and the bound

_LEVELS = np.linspace(0, 1, 65) ** 2


def is_burnt(target: Target) -> bool:
    return _is_blurred_card(target) and float(target.white.min()) > FULL_SCALE


def may_be_rolled_off(target: Target) -> bool:
    return _is_blurred_card(target) and float(target.white.max()) > BRIGHT


def _is_blurred_card(target: Target) -> bool:
    return target.is_card and not target.table.any() and max(target.spill) > LEAST_SPILL


def _longer_ramps(target: Target, stretch: float) -> Target:
    across, down = (min(reach * stretch, MARGIN) for reach in target.spill)
    return replace(target, spill=(across, down))


class CurvedAlignment(Alignment):
    """Undoes a tone curve in the target. The snapshot is sharp, so it is left as it is."""

    curve: Floats
    """What the camera makes of `_LEVELS`."""

    def __init__(self, target: Target, template: Template, degrees: float, blur_shape: int = 0) -> None:
        level = OPPONENT[0] @ target.white
        foot, half = self._straightened(np.array([FOOT, 0.5]), level).tolist()
        straight = replace(
            _longer_ramps(target, (0.5 - FOOT) / (half - foot)),
            color=self._straightened(target.color, target.white),
            gray=self._straightened(target.gray, level),
        )
        super().__init__(straight, template, degrees, blur_shape)
        self.shrink(*((1 - 2 * half) * reach for reach in straight.spill))

    def _straightened(self, light: Floats, white: Floats) -> Floats:
        """`light` is relative to `white`, and stays so."""
        true_light, true_white = (np.interp(shown, self.curve, _LEVELS) for shown in (light * white, white))
        return np.asarray(true_light / true_white, np.float32)


class PunchyAlignment(CurvedAlignment):
    """Deep shadows, steep midtones and a short shoulder: a phone's usual look."""

    curve = 0.45 * _LEVELS + 0.55 * np.sin(np.pi / 2 * _LEVELS ** (1 / 2.2)) ** 4.4


class RolledOffAlignment(CurvedAlignment):
    """A long shoulder, as in a camera with a high dynamic range."""

    curve = 2.1 * _LEVELS / (1 + 1.1 * _LEVELS)


class FlatAlignment(CurvedAlignment):
    curve = 4 * _LEVELS / (1 + 3 * _LEVELS)


class BurntAlignment(Alignment):
    """Where the picture is clipped it says only "at least this bright", so the model is allowed to fill it in."""

    def __init__(self, target: Target, template: Template, degrees: float, blur_shape: int = 0) -> None:
        super().__init__(_longer_ramps(target, OVEREXPOSURE), template, degrees, blur_shape)
        self.shrink(*(true - seen for true, seen in zip(self.target.spill, target.spill, strict=True)))
        self._raw = self.seen
        self._clipped = np.clip((self._raw - 0.9) / 0.07, 0, 1)
        self._fill(OVEREXPOSURE)

    def bend(self, side: int, smoothing: float) -> None:
        super().bend(side, smoothing)
        self._fill()

    def _fill(self, exposure: float | None = None) -> None:
        blank, ink = irfft2(rfft2(self.sharp_layers(SIDE)) * self.transfer, SIDE)
        contrast = 1.0
        if exposure is None:
            layers = np.array([blank, -ink]).reshape(2, -1)
            weighted = layers * (self.weight * (1 - self._clipped)).ravel()
            paper, marks = np.linalg.solve(weighted @ layers.T + 1e-3 * np.eye(2), weighted @ self._raw.ravel())
            exposure = min(max(float(paper), 1), MOST_OVEREXPOSURE)
            contrast = min(max(float(marks) / exposure, 0.7), 1.2)
        self.seen = self._raw + self._clipped * np.maximum(exposure * (blank - contrast * ink) - self._raw, 0)
