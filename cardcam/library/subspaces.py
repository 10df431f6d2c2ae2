"""LDA and PCA, as Almoosa, Bae and Juang use them on moment invariants."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from cardcam.errors import CardcamError
from cardcam.imaging.arrays import Floats
from cardcam.imaging.given import as_numbers
from cardcam.invariants.subspace import Subspace, learn_subspace, principal_subspace
from cardcam.library.checks import whole_number

MOST_FEATURES = 4096  # the fit takes their cube in time


@dataclass(frozen=True, eq=False)
class Projection(Subspace):
    """New coordinates for features: `project(features)` is `(features - origin) @ axes`."""

    def project(self, features: ArrayLike) -> Floats:
        """From (n,) or (..., n) features to (axes,) or (..., axes) coordinates."""
        given = as_numbers(features, "The set of features")
        if given.shape[-1:] != self.origin.shape:
            raise CardcamError(
                f"The features have the shape {given.shape}; give {len(self.origin)} on the last axis, as in the fit."
            )
        return super().project(given)


def lda(features: ArrayLike, labels: ArrayLike, axes: int | None = None) -> Projection:
    """Linear discriminant analysis: the axes along which classes differ most, for how little each varies.

        Sb v = λ Sw v,  with VᵀSwV = I

    Sw is the scatter of the samples about their class's mean, and Sb that of those means about the overall mean.

    Parameters
    ----------
    features : (samples, n) array
        Such as the `ami` of degraded copies. Give angles as their cosines and sines.
    labels : (samples,) array
        Each sample's class: names or numbers.
    axes : int
        How many to keep, the most telling first. By default, all that tell anything: one fewer than the classes, or n.

    Returns
    -------
    Projection
        Its `project(features)` gives coordinates in which every class scatters by about 1 along each axis. Compare
        them by Euclidean distance.

    Limits
    ------
    It covers the kinds of damage that the samples show, and needs several times more samples than features.

    Examples
    --------
    >>> space = lda([[0, 0], [9, 1], [5, 0.4], [0, 3], [9, 4], [5, 3.6]], list("aaabbb"))
    >>> np.sign(space.project([[99, 9], [-99, -6]])).ravel().tolist()
    [-1.0, 1.0]
    """
    samples, names = _samples(features), np.asarray(labels)
    if names.shape != samples.shape[:1] or names.dtype.kind == "O":
        raise CardcamError(f"The labels do not fit; give a name or a number for each of the {len(samples)} samples.")
    distinct, classes = np.unique(names, return_inverse=True)
    if not 2 <= len(distinct) < len(samples):
        raise CardcamError("LDA has nothing to compare; give two classes or more, with several samples of each.")
    return _first(learn_subspace(samples, classes), axes, min(len(distinct) - 1, samples.shape[1]))


def pca(features: ArrayLike, axes: int | None = None) -> Projection:
    """Principal component analysis: the perpendicular axes along which samples spread most.

        C v = λ v,  with VᵀV = I

    Parameters
    ----------
    features : (samples, n) array
        C is their covariance.
    axes : int
        How many to keep, the widest first. By default, all n.

    Returns
    -------
    Projection
        Its `project(features)` gives the coordinates. With all axes, it changes no distance.

    Limits
    ------
    It knows no classes, so the widest spread may be mere damage. A feature in larger units counts for more.
    """
    samples = _samples(features)
    return _first(principal_subspace(samples), axes, samples.shape[1])


def _samples(features: ArrayLike) -> Floats:
    samples = as_numbers(features, "The set of features").astype(np.float64)
    if samples.ndim != 2 or len(samples) < 2 or not 1 <= samples.shape[1] <= MOST_FEATURES:
        raise CardcamError(
            f"The features have the shape {samples.shape}; give a row for each of two or more samples, with at most "
            f"{MOST_FEATURES:,} numbers in it."
        )
    return samples


def _first(subspace: Subspace, axes: int | None, usual: int) -> Projection:
    count = usual if axes is None else whole_number(axes, "axes", 1, len(subspace.origin))
    return Projection(subspace.origin, subspace.axes[:, :count])
