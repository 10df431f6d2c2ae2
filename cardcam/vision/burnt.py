"""Alignment to an overexposed card.

A webcam exposes for the dark background, so white paper burns out. On a sharp card that costs nothing. Under blur it
cuts the top off every ramp: the card looks larger, the blur shorter and the print fainter than they are.
"""

from dataclasses import replace

import numpy as np

from cardcam.vision.alignment import Alignment
from cardcam.vision.fft import irfft2, rfft2
from cardcam.vision.template import Target, Template
from cardcam.vision.view import MARGIN, SIDE

FULL_SCALE = 0.93  # linear light; paper this bright has lost its shading
LEAST_SPILL = 0.9  # pixels; below this the ordinary fit does as well
FIRST_GUESS = 1.5  # times too much light
MOST = 3.0


def is_burnt(target: Target) -> bool:
    return target.is_card and float(target.white.min()) > FULL_SCALE and max(target.spill) > LEAST_SPILL


class BurntAlignment(Alignment):
    """Where the picture is clipped it says only "at least this bright", so the model is allowed to fill it in."""

    def __init__(self, target: Target, template: Template, degrees: float, blur_shape: int = 0) -> None:
        across, down = (min(reach * FIRST_GUESS, MARGIN) for reach in target.spill)
        super().__init__(replace(target, spill=(across, down)), template, degrees, blur_shape)
        self.warp[0, 0, 1], self.warp[1, 1, 0] = across - target.spill[0], down - target.spill[1]
        self._raw = self.seen
        self.clipped = np.clip((self._raw - 0.9) / 0.07, 0, 1)
        self._fill(FIRST_GUESS)

    def bend(self, side: int, smoothing: float) -> None:
        super().bend(side, smoothing)
        self._fill()

    def _fill(self, exposure: float | None = None) -> None:
        blank, ink = irfft2(rfft2(self.sharp_layers(SIDE)) * self.transfer, SIDE)
        contrast = 1.0
        if exposure is None:
            trusted = self.weight * (1 - self.clipped)
            layers = np.array([blank, -ink]).reshape(2, -1)
            weighted = layers * trusted.ravel()
            paper, marks = np.linalg.solve(weighted @ layers.T + 1e-3 * np.eye(2), weighted @ self._raw.ravel())
            exposure = min(max(float(paper), 1), MOST)
            contrast = min(max(float(marks) / exposure, 0.7), 1.2)
        self.seen = self._raw + self.clipped * np.maximum(exposure * (blank - contrast * ink) - self._raw, 0)
