"""Estimate the blur between a sharp picture and a blurred one, and put it into words.

Kernels here are SIDE × SIDE with their center at [0, 0], as the FFT wants them.
"""

import math

import numpy as np

from cardcam.imaging.arrays import Floats, Light
from cardcam.imaging.blur import Blur, path_kernel
from cardcam.imaging.fft import irfft2, rfft2
from cardcam.imaging.view import MARGIN, SIDE
from cardcam.vision.fields import gaussian_transfer, squared_frequencies

COUPLING = 0.3  # of the two halves of the iteration, against the data's mean power; converges in about 6 rounds
HAZE = 0.03  # of the peak; fainter values are fitted noise, and over a wide area they add up
SHARP = 0.016  # object widths; a blur with less spread than this goes unnoticed

_OFFSETS = np.fft.fftfreq(SIDE, 1 / SIDE).astype(np.float32)
# Edges tell the blur; the lowest frequencies tell only the lighting.
_EMPHASIS = squared_frequencies(SIDE) / (squared_frequencies(SIDE) + 0.36) * gaussian_transfer(1.0, SIDE)


def first_guess(spill: tuple[float, float], shape: int) -> Floats:
    """A disc (shape 0), or a smear that falls (1) or rises (2) to the right, with this spill."""
    across, down = max(spill[0], 0.2), max(spill[1], 0.2)
    if shape == 0:
        # Half a pixel more on each axis is the ellipse that pixels touch, however thin it is.
        x, y = _OFFSETS / (1.15 * across + 0.5), _OFFSETS[:, None] / (1.15 * down + 0.5)
        disc = np.clip((1 - np.hypot(x, y)) * (1.15 * math.sqrt(across * down) + 0.5), 0, 1)
        return np.asarray(disc / disc.sum())
    smear = path_kernel(np.outer(np.linspace(-1, 1, 60), (across, down if shape == 1 else -down)))
    kernel = np.zeros((SIDE, SIDE), np.float32)
    places = np.arange(len(smear)) - len(smear) // 2
    kernel[np.ix_(places, places)] = smear
    return kernel


def refine_kernel(sharp: Light, blurred: Light, kernel: Floats, reach: tuple[float, float], rounds: int) -> Floats:
    """The kernel, non-negative and within `reach` (x, y) pixels, that best takes `sharp` to `blurred`.

    Alternates an exact least-squares step in the frequency domain with a projection onto real blurs (ADMM). A
    kernel that could go negative would turn any card into any other.
    """
    allowed = np.outer(np.abs(_OFFSETS) <= reach[1], np.abs(_OFFSETS) <= reach[0]).astype(np.float32)
    source = rfft2(sharp)
    power = _EMPHASIS * (source.real**2 + source.imag**2)
    coupling = COUPLING * float(power.mean()) + 1e-9
    from_data = rfft2(blurred) * source.conj() * (_EMPHASIS / (power + coupling))
    from_guess = (coupling / (power + coupling)).astype(np.complex64)
    refined, debt = kernel, np.zeros_like(kernel)
    for _ in range(rounds):
        free = irfft2(from_data + from_guess * rfft2(refined - debt), SIDE) + debt
        refined = free * (allowed * (free > 0))
        debt = free - refined
    refined *= refined > HAZE * refined.max()
    total = float(refined.sum())
    return refined / total if total > 0.05 else kernel


def extent(kernel: Floats, *, beyond: float) -> tuple[float, float]:
    """The reach in x and y of a kernel's strong part, plus `beyond`; never more than a view's margin."""
    rows, columns = np.nonzero(kernel > 0.25 * kernel.max())
    across, down = (min(float(np.abs(_OFFSETS[axis]).max()) + beyond, MARGIN) for axis in (columns, rows))
    return across, down


def describe(kernel: Floats, to_frame: Floats, width: float) -> Blur:
    """The plain description of a view's kernel, for an object `width` frame pixels wide."""
    rows, columns = np.nonzero(kernel > 0.12 * kernel.max())
    weights = kernel[rows, columns] / kernel[rows, columns].sum()
    points = np.stack([_OFFSETS[columns], _OFFSETS[rows]], axis=1) @ to_frame.T / width
    points -= weights @ points
    variances, axes = np.linalg.eigh((points.T * weights) @ points)
    narrow, wide = np.sqrt(np.maximum(variances, 0)).tolist()
    if wide < SHARP:
        return Blur("sharp")
    angle = math.degrees(math.atan2(axes[1, 1], axes[0, 1])) % 180
    length = math.sqrt(12 * (wide**2 - narrow**2))  # a uniform line's variance is its length squared over 12
    if narrow < max(0.16 * wide, 0.7 * SHARP) and narrow < 0.6 * wide:
        return Blur("motion", length, angle)
    filled = abs(np.linalg.det(to_frame)) / width**2 / float(weights @ weights) / (4 * math.pi * wide * narrow)
    if narrow > 0.7 * wide and filled > 0.72:
        return Blur("defocus", wide + narrow)  # a disc's radius is twice its standard deviation
    return Blur("shake", math.sqrt(12) * wide, angle)
