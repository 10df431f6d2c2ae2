"""The blur in a window, and its plain description.

Kernels' weights are as large as the window, with their center at [0, 0], as the FFT wants them.
"""

import math
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Points, Spectrum
from cardcam.imaging.blur import Blur
from cardcam.imaging.fft import irfft2, rfft2
from cardcam.matching.pose import FACE, ROUGH, SIDE

SHARP = 0.016  # object widths; a blur with less spread than this goes unnoticed
BLURRED = 2 * SHARP  # from here on, it hides a card's finest print
TABLE_STEPS = 128  # per cycle, in the tables of a disc's and a smear's transfer functions


@dataclass(frozen=True, eq=False)
class Kernel:
    """A disc or a straight smear, in pixels of the frame; or else `free` weights, in pixels of the window."""

    window: Floats
    radius: float = 0.0
    smear: tuple[float, float] = (0.0, 0.0)
    free: Floats | None = None
    _transfers: dict[int, Spectrum] = field(default_factory=dict, init=False)

    @property
    def is_disc(self) -> bool:
        return self.free is None and not any(self.smear)

    @property
    def is_none(self) -> bool:
        return self.is_disc and not self.radius

    def moved_to(self, window: Floats) -> "Kernel":
        return replace(self, window=window, free=None)

    def transfer(self, side: int) -> Spectrum:
        if side not in self._transfers:
            self._transfers[side] = self._transfer(side)
        return self._transfers[side]

    def applied(self, planes: Floats) -> Floats:
        side = planes.shape[-1]
        return planes if self.is_none else irfft2(rfft2(planes) * self.transfer(side), side)

    def weights(self, side: int) -> Floats:
        return np.maximum(irfft2(self.transfer(side), side), 0)

    @cached_property
    def spread(self) -> float:
        """The root mean square radius, in sides of the face."""
        if self.free is not None:
            places, across, down = offsets(len(self.free)), self.free.sum(axis=0), self.free.sum(axis=1)
            variance = float((across + down) @ places**2 - (across @ places) ** 2 - (down @ places) ** 2)
            return math.sqrt(max(variance, 0)) * SIDE / len(self.free) / FACE
        to_window = per_pixel(self.window) * (SIDE / FACE)
        along = to_window @ self.smear
        return math.sqrt(self.radius**2 * np.vdot(to_window, to_window) / 4 + along @ along / 12)

    def described(self, width: float) -> Blur:
        """For an object of this width, in pixels."""
        if self.free is not None:
            return _described(self.free, self.window[:2, :2].T * SIDE / (FACE * len(self.free) * width))
        length, radius = math.hypot(*self.smear) / width, self.radius / width
        if length > SHARP * math.sqrt(12):  # a uniform line's variance is its length squared over 12
            return Blur("motion", length, math.degrees(math.atan2(self.smear[1], self.smear[0])) % 180)
        return Blur("defocus", radius) if radius > 2 * SHARP else Blur("sharp")

    def _transfer(self, side: int) -> Spectrum:
        if self.free is not None:
            return rfft2(self.free if len(self.free) == side else _doubled(self.free))
        waves = cycles(side) @ per_pixel(self.window).astype(np.float32)
        if self.is_disc:
            return of_disc(self.radius * cv2.magnitude(waves[..., 0], waves[..., 1]))
        return of_smear(waves @ np.array(self.smear, np.float32))


def per_pixel(window: Floats) -> Floats:
    """2 × 2: the share of the whole window that a step of one pixel in the frame is."""
    return np.asarray(cv2.invert(window[:2, :2])[1] * (FACE / SIDE))


def of_disc(cycles_per_radius: Floats) -> Floats:
    return np.asarray(_tables()[0].take((cycles_per_radius * TABLE_STEPS + 0.5).astype(np.intp), mode="clip"))


def of_smear(cycles_per_length: Floats) -> Floats:
    return np.asarray(_tables()[1].take((np.abs(cycles_per_length) * TABLE_STEPS + 0.5).astype(np.intp), mode="clip"))


@cache
def offsets(side: int) -> Floats:
    return np.fft.fftfreq(side, 1 / side).astype(np.float32)


@cache
def cycles(side: int) -> Points:
    """(u, v) of each coefficient of a half spectrum."""
    return np.dstack(np.meshgrid(np.abs(offsets(side)[: side // 2 + 1]), offsets(side)))


@cache
def _tables() -> tuple[Floats, Floats]:
    """A disc's transfer function is that of its shadow, a half circle."""
    samples = 128  # in a radius
    places = offsets(samples * TABLE_STEPS) / samples
    disc = np.fft.rfft(np.sqrt(np.maximum(1 - places**2, 0))).real
    return (disc / disc[0]).astype(np.float32), np.sinc(np.arange(len(disc)) / TABLE_STEPS).astype(np.float32)


def _doubled(weights: Floats) -> Floats:
    spread = np.zeros((2 * ROUGH,) * 2, np.float32)
    spread[::2, ::2] = np.fft.fftshift(weights)
    return np.fft.ifftshift(cv2.GaussianBlur(spread, (3, 3), 0))


def _described(kernel: Floats, to_widths: Floats) -> Blur:
    rows, columns = np.nonzero(kernel > 0.12 * kernel.max())
    weights = kernel[rows, columns] / kernel[rows, columns].sum()
    points = offsets(len(kernel))[np.c_[columns, rows]] @ to_widths
    points -= weights @ points
    variances, axes = np.linalg.eigh((points.T * weights) @ points)
    narrow, wide = np.sqrt(np.maximum(variances, 0)).tolist()
    if wide < SHARP:
        return Blur("sharp")
    angle = math.degrees(math.atan2(axes[1, 1], axes[0, 1])) % 180
    if narrow < max(0.2 * wide, 0.7 * SHARP) and narrow < 0.6 * wide:
        return Blur("motion", math.sqrt(12 * (wide**2 - narrow**2)), angle)
    filled = abs(np.linalg.det(to_widths)) / float(weights @ weights) / (4 * math.pi * wide * narrow)
    if narrow > 0.7 * wide and filled > 0.65:
        return Blur("defocus", wide + narrow)  # a disc's radius is twice its standard deviation
    return Blur("shake", math.sqrt(12) * wide, angle)
