"""Compare two prints by their fine structure, where a club differs from a spade and lighting does not reach."""

import math

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Mask, Spectrum
from cardcam.imaging.fft import irfft2, rfft2
from cardcam.imaging.view import SIDE
from cardcam.vision.fields import gaussian_transfer, halved, local_contrast, squared_frequencies, typical_energy

SMOOTHING = 0.9  # pixels; finer detail is mostly the camera's sharpening
DETAIL = 1.4  # pixels; coarser structure is left to the comparison of tone
STOP_BAND = 0.003  # where the blur passes less power than this, only noise is left

_BAND = gaussian_transfer(SMOOTHING, SIDE) * (1 - gaussian_transfer(DETAIL, SIDE))
_TYPICAL_PRINT = _BAND**2 / (squared_frequencies(SIDE) + 0.1)


def fine_structure(images: Floats, transfer: Spectrum) -> Floats:
    """The detail of [..., SIDE, SIDE] at the frequencies that survive a blur."""
    power = transfer.real**2 + transfer.imag**2
    return irfft2(rfft2(images) * (_BAND * power / (power + STOP_BAND)), SIDE)


def sharpness(transfer: Spectrum) -> float:
    """The share of a typical print's detail that survives a blur."""
    return math.sqrt(float(np.vdot(transfer.real**2 + transfer.imag**2, _TYPICAL_PRINT)) / float(_TYPICAL_PRINT.sum()))


def compare_detail(expected: Floats, seen: Floats, printed: Floats, contrast: Floats) -> tuple[float, Floats]:
    """The mismatch as a share of the print's own strength: over all the print, and as a half-size map of patches."""
    adjustment = local_contrast(seen, expected, printed, 6, (0.5, 1.4))
    expected = expected * adjustment
    left, energy = (
        cv2.GaussianBlur(halved(printed * squares), (9, 9), 1.5)
        for squares in ((seen - expected) ** 2, (seen * seen + expected * expected) * 0.5)
    )
    typical = typical_energy(energy)
    # The quietest third of the card shows the noise. It excuses only part of a mismatch, or noise would match all.
    quiet = np.sort(left[::2, ::2][printed[2::4, 2::4] > 0.9])
    left = np.maximum(left - (float(quiet[len(quiet) // 3]) if len(quiet) else 0), 0.25 * left)
    # Glare wipes out detail, so what it leaves counts for little.
    strength = halved(contrast * adjustment)
    unglared = np.minimum(strength / min(float(strength.max()), 0.8), 1)
    unglared = unglared * unglared * unglared
    inked = energy / (energy + typical) * unglared
    overall = math.sqrt((float(np.vdot(left, inked)) + 1e-12) / (float(np.vdot(energy, inked)) + 1e-12))
    return overall, np.sqrt(left * unglared / (energy + 0.5 * typical))


def change_in_detail(before: Floats, after: Floats, printed: Floats, transfer: Spectrum) -> tuple[float, float]:
    """`compare_detail` between two views of one object, overall and in the worst patch, without any fitting."""
    gain = float(np.vdot(printed, before)) / (float(np.vdot(printed, after)) + 1e-9)
    fine, change = fine_structure(np.array([before, (after * gain - before) * printed]), transfer)
    scale = float(printed.sum()) / (float(np.vdot(printed, before)) + 1e-9)
    overall, patches = compare_detail(fine * scale, (fine + change) * scale, printed, np.ones_like(printed))
    return overall, float(patches.max())


def missing_mark(expected: Floats, seen: Floats, excused: Mask | None = None) -> float:
    """Near 1 if some strong mark of one half-size print is simply not there in the other."""
    expected, seen = (image - cv2.blur(image, (11, 11)) for image in (expected, seen))
    energy, agreement = (cv2.GaussianBlur(expected * image, (11, 11), 2) for image in (expected, seen))
    overall = max(float(agreement.sum()) / (float(energy.sum()) + 1e-9), 0.2)
    absence = (energy - np.maximum(agreement, 0) / overall) / (energy + 0.25 * typical_energy(energy))
    return float((absence if excused is None else absence * ~excused).max())
