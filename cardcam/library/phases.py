"""Blur invariants from Fourier phase, after Ojansivu and Heikkilä."""

import math

import numpy as np
from numpy.typing import ArrayLike

from cardcam.errors import CardcamError
from cardcam.imaging.arrays import Floats, Integers
from cardcam.imaging.given import as_numbers
from cardcam.invariants import phase
from cardcam.library.checks import as_gray, whole_number

MOST_INVARIANTS = 10_000
HIGHEST_SLICE = 100


def frequencies(invariants: int = 18) -> Integers:
    """The frequency of each phase invariant, as `invariants` × 2 whole numbers (u1, u2), lowest first.

    u1 counts cycles across the image and u2 down it. Zero is left out, and so is −u, which only repeats u.
    The paper's sets are the first 10, with |u|² ≤ 5, and the first 18, with |u|² ≤ 10.

    >>> frequencies(4).tolist()
    [[0, 1], [1, 0], [1, -1], [1, 1]]
    """
    count = whole_number(invariants, "invariants", 1, MOST_INVARIANTS)
    return phase.frequencies(math.isqrt(count) + 2)[:count].copy()


def pbti(image: ArrayLike, invariants: int = 18, *, k: int = 1) -> Floats:
    """Phase blur-translation invariants: angles that neither a symmetric blur nor a shift changes.

        PBTI(u) = 2 [φ(u) + φ(ku) − φ((k + 1)u)]  mod 2π

    φ is the phase of the image's discrete Fourier transform. With k = 1 this is the paper's 2 [2φ(u) − φ(2u)],
    which it prints with a plus sign by mistake. Gain and offset change nothing either.

    Parameters
    ----------
    image : (height, width) or (..., height, width) array
        Gray values, taken as they are. A last axis of 3 or 4 is blue-green-red color, and is made gray.
    invariants : int
        How many, at the lowest `frequencies`. The paper uses 10 and 18; higher ones drown in noise sooner.
    k : int
        The slice of the bispectrum.

    Returns
    -------
    (invariants,) or (..., invariants) array
        Radians, 0 to 2π. Compare them with `phase_distance`, since 0 and 2π are the same angle.

    Limits
    ------
    The blur must be unchanged by a half turn, as defocus and steady motion are and camera shake is not. It must act
    on the values given, so pass a photograph through `to_light` first. The object must stay inside the image, on a
    plain background, or else wrap around; never apply a window. Rotation and scale are not ignored. An object that
    a half turn leaves unchanged has PBTIs of zero, whatever it shows.

    Examples
    --------
    >>> image = np.pad(np.random.default_rng(0).random((32, 32)), 16)
    >>> bool(phase_distance(pbti(image), pbti(np.roll(image, 5, axis=1))) < 1e-9)
    True
    """
    gray, radius = _gray_and_radius(image, invariants)
    return phase.pbti(gray, radius, k=whole_number(k, "k", 1, HIGHEST_SLICE))[..., :invariants]


def pbi(image: ArrayLike, invariants: int = 18) -> Floats:
    """Phase blur invariants: angles that a symmetric blur does not change, since it adds 0 or π to each phase.

        PBI(u) = 2φ(u)  mod 2π

    Parameters
    ----------
    image : (height, width) or (..., height, width) array
        As for `pbti`.
    invariants : int
        How many, at the lowest `frequencies`.

    Returns
    -------
    (invariants,) or (..., invariants) array
        Radians, 0 to 2π. Compare them with `phase_distance`.

    Limits
    ------
    Any shift changes them, even the half pixel that a kernel with an even side adds. The blur must be symmetric,
    and act on the values given. Rotation and scale are not ignored.
    """
    return phase.pbi(*_gray_and_radius(image, invariants))[..., :invariants]


def spei(image: ArrayLike, invariants: int = 18) -> Floats:
    """Flusser and Suk's spectral invariants, which ignore what `pbi` ignores.

        SPEI(u) = tan φ(u)

    Parameters
    ----------
    image : (height, width) or (..., height, width) array
        As for `pbti`.
    invariants : int
        How many, at the lowest `frequencies`.

    Returns
    -------
    (invariants,) or (..., invariants) array
        Real numbers, without bound. Compare them by Euclidean distance.

    Limits
    ------
    Those of `pbi`. Besides, near φ = ±π/2 a little noise swings the tangent from +∞ to −∞, and that one value then
    rules the distance.
    """
    return phase.spei(*_gray_and_radius(image, invariants))[..., :invariants]


def phase_distance(a: ArrayLike, b: ArrayLike) -> Floats:
    """The paper's distance between two sets of PBTIs or PBIs, each angle taken the short way around the circle.

        √Σe²,  where e = min(|a − b|, 2π − |a − b|)

    Parameters
    ----------
    a, b : (n,) or (..., n) arrays
        Radians. Leading axes broadcast, so `phase_distance(a[:, None], b)` compares every a with every b.

    Returns
    -------
    float, or (...) array
        From 0 to π√n. Unrelated angles give about π√(n/3), which is 7.7 for 18.

    Limits
    ------
    Every angle counts alike, even one whose wave the blur has wiped out.

    Examples
    --------
    >>> round(float(phase_distance([0.1], [2 * np.pi - 0.1])), 6)
    0.2
    """
    first, second = (np.atleast_1d(as_numbers(each, "A set of angles")).astype(np.float64) for each in (a, b))
    pairs = zip(first.shape[::-1], second.shape[::-1], strict=False)
    if first.shape[-1] != second.shape[-1] or any(m != n and 1 not in (m, n) for m, n in pairs):
        raise CardcamError(
            f"Angles of shapes {first.shape} and {second.shape} cannot be compared; give equally many on the last "
            "axis, and other axes that broadcast."
        )
    return phase.phase_distance(first, second)[()]


def _gray_and_radius(image: ArrayLike, invariants: int) -> tuple[Floats, float]:
    gray, u = as_gray(image), frequencies(invariants)
    height, width = gray.shape[-2:]
    if min(height, width) < (needed := 2 * int(np.abs(u).max()) + 1):
        raise CardcamError(
            f"An image of {height} × {width} pixels is too small for {invariants} invariants; "
            f"give one of at least {needed} × {needed}, or ask for fewer."
        )
    return gray, math.hypot(*u[-1])
