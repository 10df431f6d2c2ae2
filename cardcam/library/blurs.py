"""Blur kernels, and a way to apply them. Each has odd sides, sums to 1 and is centered, so it shifts nothing."""

import sys

import numpy as np
from numpy.typing import ArrayLike

from cardcam.errors import CardcamError
from cardcam.imaging import blur
from cardcam.imaging.arrays import Floats
from cardcam.imaging.given import as_numbers
from cardcam.library.checks import as_image, has_channels, number, whole_number

LARGEST = 1000  # pixels


def disc_kernel(radius: float) -> Floats:
    """Defocus: a disc of `radius` pixels, 0 to 1000, with a soft rim.

        h(x, y) ∝ clip(radius + ½ − √(x² + y²), 0, 1)

    Returns a square array, 2⌈radius⌉ + 1 wide, that sums to 1. A half turn leaves it unchanged, so the blur
    invariants ignore it. A real lens's disc is less even.
    """
    return blur.disc_kernel(number(radius, "radius", 0, LARGEST))


def line_kernel(length: float, angle: float = 0) -> Floats:
    """Steady motion over `length` pixels, 0 to 1000, at `angle` degrees from the x axis toward the y axis.

        h is even along (x, y) = t (cos angle, sin angle),  for |t| ≤ length / 2

    Returns a square array with an odd side that sums to 1. A half turn leaves it unchanged, so the blur invariants
    ignore it. Motion that speeds up or bends is not like that: see `shake_kernel`.
    """
    return blur.line_kernel(number(length, "length", 0, LARGEST), number(angle, "angle", -1e6, 1e6))


def shake_kernel(extent: float, seed: int = 0) -> Floats:
    """Camera shake: a smooth, random path that spans `extent` pixels, 0 to 1000. `seed` picks the path.

        x(t), y(t) ∝ Σ (aₙ / n) sin(πnt + θₙ),  for n = 1 to 4 and t from 0 to 1, with random aₙ and θₙ

    Returns a square array with an odd side that sums to 1. It is lopsided, so the blur invariants do not ignore it.
    """
    rng = np.random.default_rng(whole_number(seed, "seed", 0, sys.maxsize))
    return blur.shake_kernel(number(extent, "extent", 0, LARGEST), rng)


def convolve(image: ArrayLike, kernel: ArrayLike) -> Floats:
    """Blur an image with a kernel.

        g(x, y) = Σ h(i, j) f(x − i, y − j)

    Parameters
    ----------
    image : (height, width), (..., height, width) or (height, width, 3) array
        Values are taken as they are. A lens blurs linear light: see `to_light`.
    kernel : 2-D array with odd sides

    Returns
    -------
    float64 array of the image's shape, on the image's scale

    Limits
    ------
    The edge pixels are repeated outward, and light that leaves the image is lost. For exact invariants, pad the
    image with black by half the kernel's side.
    """
    values, weights = as_image(image), as_numbers(kernel, "The kernel").astype(np.float64)
    if weights.ndim != 2 or not all(side % 2 for side in weights.shape):
        raise CardcamError(
            f"The kernel has the shape {weights.shape}; give two odd sides, since an even one shifts the image."
        )
    planes = values.reshape(-1, *values.shape[-3 if has_channels(values) else -2 :])
    return np.stack([blur.convolve(plane, weights) for plane in planes]).reshape(values.shape)
