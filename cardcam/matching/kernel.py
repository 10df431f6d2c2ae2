"""Estimate the blur between a sharp picture and a blurred one, and put it into words.

Kernels here are as large as the pictures, with their center at [0, 0], as the FFT wants them.
"""

import math
from functools import cache

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Points, Spectrum
from cardcam.imaging.blur import Blur
from cardcam.imaging.fft import irfft2, rfft2
from cardcam.imaging.geometry import side_lengths, turned
from cardcam.matching.pose import FACE, ROUGH, SIDE

ROUNDS = 6
COUPLING = 0.3  # of the two halves of the iteration, against the data's mean power
HAZE = 0.06  # of the peak; fainter values are fitted noise, and over a wide area they add up
LONGEST = 0.52  # of the face's side: the longest smear that is tried
SHARP = 0.016  # object widths; a blur with less spread than this goes unnoticed
BAND = 22  # cycles per picture, within which simple blurs are told apart


@cache
def no_blur(side: int) -> Floats:
    kernel = np.zeros((side, side), np.float32)
    kernel[0, 0] = 1
    return kernel


def blurred(spectra: Spectrum, kernel: Floats) -> Floats:
    return irfft2(spectra * rfft2(kernel), len(kernel))


def simple(sharp: Floats, seen: Floats) -> Floats:
    """The disc or straight smear that best takes `sharp` to `seen`, whatever their contrast. Both are ROUGH."""
    kernels, transfers, squares, band = _simple_blurs()
    source, emphasis = rfft2(sharp)[band], _emphasis(ROUGH)[band]
    cross, power = emphasis * (rfft2(seen)[band] * source.conj()).real, emphasis * (source.real**2 + source.imag**2)
    return np.asarray(kernels[np.argmax(transfers @ cross / np.sqrt(squares @ power + 1e-20))])


def refined(kernel: Floats, sharp: Floats, seen: Floats) -> Floats:
    """The non-negative kernel, of any shape but not much wider than `kernel`, that best takes `sharp` to `seen`.

    Alternates an exact least-squares step in the frequency domain with a projection onto real blurs (ADMM). A
    kernel that could go negative would turn any card into any other.
    """
    side, offsets = len(kernel), _offsets(len(kernel))
    allowed = np.hypot(offsets, offsets[:, None]) <= (2.2 * spread(kernel) + 0.02) * FACE * side / SIDE
    source, emphasis = rfft2(sharp), _emphasis(side)
    power = emphasis * (source.real**2 + source.imag**2)
    coupling = COUPLING * float(power.mean()) + 1e-12
    from_data = rfft2(seen) * source.conj() * (emphasis / (power + coupling))
    from_guess = coupling / (power + coupling)
    real, excess = kernel, np.zeros_like(kernel)
    for _ in range(ROUNDS):
        free = irfft2(from_data + from_guess * rfft2(real - excess), side) + excess
        real = np.maximum(free, 0) * allowed
        excess = free - real
    real *= real > HAZE * real.max()
    total = float(real.sum())
    return real / total if total > 0.05 else kernel


def doubled(kernel: Floats) -> Floats:
    """The same blur, for pictures of twice the size."""
    spread = np.zeros((2 * len(kernel),) * 2, np.float32)
    spread[::2, ::2] = np.fft.fftshift(kernel)
    return np.fft.ifftshift(cv2.GaussianBlur(spread, (3, 3), 0))


def reoriented(kernel: Floats, orientation: int) -> Floats:
    """The same blur, in a view that is turned."""
    about_middle = np.fft.fftshift(kernel)
    about_middle[1:, 1:] = turned(about_middle[1:, 1:], orientation).copy()
    return np.fft.ifftshift(about_middle)


def gaussian(softness: float) -> Floats:
    profile = np.exp(-np.square(_offsets(SIDE) / max(softness, 0.1)) / 2)
    return np.asarray(np.outer(profile, profile) / profile.sum() ** 2)


def spread(kernel: Floats) -> float:
    """The root mean square radius, in sides of the face."""
    offsets, across, down = _offsets(len(kernel)), kernel.sum(axis=0), kernel.sum(axis=1)
    variance = float((across + down) @ offsets**2 - (across @ offsets) ** 2 - (down @ offsets) ** 2)
    return math.sqrt(max(variance, 0)) * SIDE / len(kernel) / FACE


def describe(kernel: Floats, corners: Points) -> Blur:
    """The plain description of the kernel of an object with these corners."""
    sides, lengths = corners[[1, 2, 3, 0]] - corners, side_lengths(corners)
    width = min(lengths[0] + lengths[2], lengths[1] + lengths[3]) / 2
    to_widths = np.stack([sides[0] - sides[2], sides[1] - sides[3]]) * SIDE / (2 * FACE * len(kernel) * width)
    rows, columns = np.nonzero(kernel > 0.12 * kernel.max())
    weights = kernel[rows, columns] / kernel[rows, columns].sum()
    points = _offsets(len(kernel))[np.c_[columns, rows]] @ to_widths
    points -= weights @ points
    variances, axes = np.linalg.eigh((points.T * weights) @ points)
    narrow, wide = np.sqrt(np.maximum(variances, 0)).tolist()
    if wide < SHARP:
        return Blur("sharp")
    angle = math.degrees(math.atan2(axes[1, 1], axes[0, 1])) % 180
    length = math.sqrt(12 * (wide**2 - narrow**2))  # a uniform line's variance is its length squared over 12
    if narrow < max(0.2 * wide, 0.7 * SHARP) and narrow < 0.6 * wide:
        return Blur("motion", length, angle)
    filled = abs(np.linalg.det(to_widths)) / float(weights @ weights) / (4 * math.pi * wide * narrow)
    if narrow > 0.7 * wide and filled > 0.65:
        return Blur("defocus", wide + narrow)  # a disc's radius is twice its standard deviation
    return Blur("shake", math.sqrt(12) * wide, angle)


@cache
def _offsets(side: int) -> Floats:
    return np.fft.fftfreq(side, 1 / side).astype(np.float32)


@cache
def _simple_blurs() -> tuple[Floats, Floats, Floats, Floats]:
    """Kernels, their transfer functions within the band, the squares of those, and the band.

    A template is squeezed to a square, so a round disc becomes an ellipse.
    """
    x, y = np.meshgrid(_offsets(ROUGH), _offsets(ROUGH))
    longest = LONGEST * FACE * ROUGH / SIDE
    kernels = [no_blur(ROUGH)]
    for radius in np.geomspace(0.8, longest / 3, 13).tolist():
        for squeeze in (0.55, 0.7, 0.85, 1):
            kernels.append(np.clip((1 - np.hypot(x, y / squeeze) / radius) * radius * squeeze + 0.5, 0, 1))
            kernels.append(kernels[-1].T)
    for length in np.geomspace(2, longest, 15).tolist():
        for angle in np.linspace(0, np.pi, 2 * round(3 + 0.6 * length), endpoint=False).tolist():
            along, across = x * math.cos(angle) + y * math.sin(angle), y * math.cos(angle) - x * math.sin(angle)
            kernels.append(np.clip(length / 2 + 0.5 - np.abs(along), 0, 1) * np.clip(1.1 - np.abs(across), 0, 1))
    stack = np.stack([kernel / kernel.sum() for kernel in kernels])
    band = np.hypot(x, y)[:, : ROUGH // 2 + 1] <= BAND
    transfers = np.stack([rfft2(kernel).real[band] for kernel in stack])
    return stack, transfers, transfers**2, band


@cache
def _emphasis(side: int) -> Floats:
    """Edges tell the blur. The lowest frequencies tell only the lighting, and the highest only noise."""
    cycles = _offsets(side)[: side // 2 + 1] ** 2 + _offsets(side)[:, None] ** 2
    return np.asarray(cycles / (cycles + 10**2) * np.exp(-cycles / (0.3 * side) ** 2), np.float32)
