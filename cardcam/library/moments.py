"""Invariants from geometric moments, mpq = Σ (x − xc)^p (y − yc)^q f(x, y), about the centroid of the light."""

import itertools

from numpy.typing import ArrayLike

from cardcam.errors import CardcamError
from cardcam.imaging.arrays import Floats
from cardcam.invariants import moments
from cardcam.library.checks import as_gray, whole_number

HIGHEST_ORDER = 15
LEAST_MASS = 1e-5


def momi(image: ArrayLike, invariants: int = 18) -> Floats:
    """Flusser and Suk's moment invariants to symmetric blur, shift and gain.

        C(p, q) = mpq − (1 / m00) Σ binom(p, n) binom(q, k) C(p − n, q − k) mnk
        MOMI(p, q) = C(p, q) / (m00 (N / 2)^(p + q))

    mpq is the central moment, and N the image's longer side. The sum is over 0 < n + k < p + q, and C is zero
    where p + q is even.

    Parameters
    ----------
    image : (height, width) or (..., height, width) array
        A bright object on a background of zero. A last axis of 3 or 4 is blue-green-red color, and is made gray.
    invariants : int
        How many, in the order (3, 0), (2, 1), (1, 2), (0, 3), (5, 0), ... Orders 3 and 5 give 10; 7 makes 18.

    Returns
    -------
    (invariants,) or (..., invariants) array
        Compare them by Euclidean distance, between images of one size.

    Limits
    ------
    Far pixels weigh most, so a little noise or light in the background ruins the high orders. The object and its
    blur must stay inside the image. An object that a half turn leaves unchanged gives zeros. The papers state no
    normalization, and another gives other accuracies.
    """
    count = whole_number(invariants, "invariants", 1, len(moments.momi_indices(HIGHEST_ORDER)))
    order = next(order for order in itertools.count(3, 2) if len(moments.momi_indices(order)) >= count)
    return moments.momi(_lit(image), order)[..., :count]


def hu(image: ArrayLike, *, roots: bool = False) -> Floats:
    """Hu's seven invariants to shift, rotation and scale, as `cv2.HuMoments` gives them.

        ηpq = mpq / m00^(1 + (p + q) / 2)
        H1 = η20 + η02,  H2 = (η20 − η02)² + 4 η11²,  and five more that use order 3

    Parameters
    ----------
    image : (height, width) or (..., height, width) array
        As for `momi`.
    roots : bool
        Take the signed n-th root of each product of n moments. Without, the first drowns the rest in a distance.

    Returns
    -------
    (7,) or (..., 7) array
        The last changes its sign in a mirror.

    Limits
    ------
    Blur changes them. So does gain, which they take for a change of size: divide the image by its brightness first.
    """
    return (moments.hu_roots if roots else moments.hu)(_lit(image))


def ami(image: ArrayLike, *, roots: bool = False) -> Floats:
    """Eight affine moment invariants, of orders 2 to 4: they ignore shift, rotation, scale, stretch and slant.

        A1 = (m20 m02 − m11²) / m00⁴,  A5 = (m40 m04 − 4 m31 m13 + 3 m22²) / m00⁶,  and six more

    Parameters
    ----------
    image : (height, width) or (..., height, width) array
        As for `momi`.
    roots : bool
        Take the signed n-th root of each product of n moments. These make far better features: the plain
        invariants differ in size by many powers of ten.

    Returns
    -------
    (8,) or (..., 8) array

    Limits
    ------
    Blur, gain and perspective change them, and so does resampling an object of a few pixels. They cannot tell a
    square from a parallelogram, or an object from its mirror image.
    """
    return (moments.ami_roots if roots else moments.ami)(_lit(image))


def _lit(image: ArrayLike) -> Floats:
    gray = as_gray(image)
    if gray.sum(axis=(-2, -1)).min() < LEAST_MASS:
        raise CardcamError("The image's values add up to nothing, so it has no centroid; give a light object on black.")
    return gray
