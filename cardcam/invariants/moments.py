"""Invariants built from geometric moments: Flusser and Suk's, to blur and to affine maps, and Hu's.

Every function takes gray linear light, [..., y, x], and gives [..., n]. The moment mpq weighs the picture by xᵖyᵠ,
so high orders are ruled by the pixels farthest from the center, background noise included.
"""

from functools import cache
from math import comb

import numpy as np

from cardcam.imaging.arrays import Floats, Light

PAPER_ORDER = 7  # 18 MOMIs; order 5 gives the paper's other set, of 10
AMI_DEGREES = (2, 4, 3, 5, 2, 3, 3, 4)  # how many moments each term of an invariant multiplies
HU_DEGREES = (1, 2, 2, 2, 4, 3, 4)
_NO_LIGHT = 1e-6  # stands in for m00 of a black picture, which has no centroid


def central_moments(image: Light, order: int) -> Floats:
    """mpq about the intensity centroid, indexed [p, q, ...], for p and q up to `order`.

    xᵖyᵠ is separable, so all of them together take two matrix products.
    """
    height, width = image.shape[-2:]
    columns = (np.ones(height, image.dtype) @ image).astype(np.float64)
    mass = np.maximum(columns.sum(axis=-1), _NO_LIGHT)

    def powers(profile: Floats) -> Floats:
        """Of each position's offset from the centroid, in units of the side, so that float32 cannot overflow."""
        position = np.arange(profile.shape[-1]) / profile.shape[-1]
        offset = position - np.clip(profile @ position / mass, 0, 1)[..., None]
        return np.vander(offset.ravel(), order + 1, increasing=True).reshape(*offset.shape, order + 1)

    by_row = (image @ powers(columns).astype(image.dtype)).astype(np.float64)
    exponents = np.arange(order + 1.0)
    moments = by_row.mT @ powers(by_row[..., 0]) * np.outer(width**exponents, height**exponents)
    moments[..., 0, 0] = mass
    return np.asarray(np.moveaxis(moments, (-2, -1), (0, 1)))


def momi_indices(order: int) -> list[tuple[int, int]]:
    """The (p, q) of each MOMI. Even orders are not invariant, and order 1 is zero about the centroid."""
    return [(total - q, q) for total in range(3, order + 1, 2) for q in range(total + 1)]


def blur_invariants(image: Light, order: int = PAPER_ORDER) -> Floats:
    """Flusser and Suk's C(p, q): each odd moment, less what a symmetric blur mixes into it from lower orders."""
    m = central_moments(image, order)

    @cache
    def invariant(p: int, q: int) -> Floats:
        lower = [(n, k) for n in range(p + 1) for k in range(q + 1) if 0 < n + k < p + q and (n + k) % 2 == 0]
        mixed_in = sum(comb(p, n) * comb(q, k) * invariant(p - n, q - k) * m[n, k] for n, k in lower)
        return np.asarray(m[p, q] - mixed_in / m[0, 0])

    return np.stack([invariant(p, q) for p, q in momi_indices(order)], axis=-1)


def momi(image: Light, order: int = PAPER_ORDER) -> Floats:
    """Moment invariants to symmetric blur, shift and gain: C(p, q) / (m00 (N/2)^(p+q)), where N is the image's side.

    The papers give no normalization, and another one gives other accuracies.
    """
    mass = np.maximum(image.sum(axis=(-2, -1)), _NO_LIGHT)
    reach = (max(image.shape[-2:]) / 2) ** np.sum(momi_indices(order), axis=1)
    return np.asarray(blur_invariants(image, order) / (mass[..., None] * reach))


def ami(image: Light) -> Floats:
    """The eight affine moment invariants up to order 4. They change with gain: see `unit_mean`."""
    moments = central_moments(image, 4)
    m = moments[0, 0]
    a, b, c = (moments[2 - q, q] for q in range(3))
    d, e, f, g = (moments[3 - q, q] for q in range(4))
    h, i, j, k, l = (moments[4 - q, q] for q in range(5))  # noqa: E741
    # fmt: off
    invariants = [
        (a*c - b*b) / m**4,
        (d*d*g*g - 6*d*e*f*g + 4*d*f**3 + 4*e**3*g - 3*e*e*f*f) / m**10,
        (a*(e*g - f*f) - b*(d*g - e*f) + c*(d*f - e*e)) / m**7,
        (a**3*g*g - 6*a*a*b*f*g - 6*a*a*c*e*g + 9*a*a*c*f*f + 12*a*b*b*e*g + 6*a*b*c*d*g - 18*a*b*c*e*f
         - 8*b**3*d*g - 6*a*c*c*d*f + 9*a*c*c*e*e + 12*b*b*c*d*f - 6*b*c*c*d*e + c**3*d*d) / m**11,
        (h*l - 4*i*k + 3*j*j) / m**6,
        (h*j*l + 2*i*j*k - h*k*k - l*i*i - j**3) / m**9,
        (a*a*l - 4*a*b*k + 2*a*c*j + 4*b*b*j - 4*b*c*i + c*c*h) / m**7,
        (a*a*(j*l - k*k) + 2*a*b*(j*k - i*l) + a*c*(h*l - 2*i*k + j*j) + 4*b*b*(i*k - j*j) + 2*b*c*(i*j - h*k)
         + c*c*(h*j - i*i)) / m**10,
    ]
    # fmt: on
    return np.stack(invariants, axis=-1)


def hu(image: Light) -> Floats:
    """Hu's seven invariants to shift, rotation and scale, as OpenCV defines them. They change with gain.

    A turn by θ multiplies each complex moment below by a power of e^(iθ); the products cancel those powers.
    """
    m = central_moments(image, 3)
    stretch = (m[2, 0] - m[0, 2] + 2j * m[1, 1]) / m[0, 0] ** 2
    skew = (m[3, 0] + m[1, 2] + 1j * (m[2, 1] + m[0, 3])) / m[0, 0] ** 2.5
    trefoil = (m[3, 0] - 3 * m[1, 2] + 1j * (3 * m[2, 1] - m[0, 3])) / m[0, 0] ** 2.5
    spread = (m[2, 0] + m[0, 2]) / m[0, 0] ** 2
    twist = trefoil * skew.conj() ** 3
    lean = stretch * skew.conj() ** 2
    invariants = [spread, abs(stretch) ** 2, abs(trefoil) ** 2, abs(skew) ** 2, twist.real, lean.real, twist.imag]
    return np.stack(invariants, axis=-1)


def signed_roots(invariants: Floats, degrees: tuple[int, ...]) -> Floats:
    """Bring invariants that span many orders of magnitude back to the scale of a single moment."""
    return np.asarray(np.sign(invariants) * np.abs(invariants) ** (1 / np.array(degrees)))


def ami_roots(image: Light) -> Floats:
    return signed_roots(ami(image), AMI_DEGREES)


def hu_roots(image: Light) -> Floats:
    return signed_roots(hu(image), HU_DEGREES)


def unit_mean(image: Light) -> Light:
    """Divide out the gain, which AMIs and Hu's invariants would take for a change of size."""
    return np.asarray(image / np.maximum(image.mean(axis=(-2, -1), keepdims=True), _NO_LIGHT))
