"""Learn, from degraded copies, the space in which classes lie farthest apart.

N. I. Almoosa, S. H. Bae and B.-H. Juang, "Toward Robust Moment Invariants for Image Registration".
"""

from dataclasses import dataclass

import numpy as np

from cardcam.imaging.arrays import Floats, Integers

_VARIANCE_FLOOR = 1e-10  # of the widest direction's variance; below it lies rounding error


@dataclass(frozen=True, eq=False)
class Subspace:
    """New coordinates for features, the most telling axis first."""

    origin: Floats
    axes: Floats
    """Features × axes."""

    def project(self, features: Floats) -> Floats:
        """[..., features] to [..., axes]. Keeping only the first two or three is the paper's reduction by PCA."""
        return np.asarray((features - self.origin) @ self.axes)


def learn_subspace(copies: Floats, classes: Integers | None = None) -> Subspace:
    """Linear discriminant analysis of classes × copies × features, or of copies × features with each one's class.

    It solves Sb v = λ Sw v with VᵀSwV = I, in two steps: make copies scatter by 1 in every direction, then take
    the principal components of the class means. The paper prints the inverse problem, and Sb about zero instead of
    about the overall mean.
    """
    count = copies.shape[-1]
    origin = copies.reshape(-1, count).mean(axis=0, dtype=np.float64)
    spread = copies.reshape(-1, count).std(axis=0, dtype=np.float64)
    spread[spread == 0] = 1
    standard = (copies - origin) / spread
    if classes is None:
        means = standard.mean(axis=1)
        within = (standard - means[:, None]).reshape(-1, count)
    else:  # a mean for each copy, so that a class counts as often as it occurs
        means = np.stack([np.bincount(classes, each)[classes] for each in standard.T], axis=1)
        means /= np.bincount(classes)[classes, None]
        within = standard - means

    variances, directions = np.linalg.eigh(within.T @ within / len(within))
    # Too few copies leave some directions with no scatter by chance, and those must not count as certain.
    floor = variances.mean() if len(within) < 2 * count else _VARIANCE_FLOOR * variances[-1]
    rounding = directions / np.sqrt(np.maximum(variances, floor or 1))
    axes = rounding @ principal_subspace(means @ rounding).axes
    return Subspace(origin, _signed(axes) / spread[:, None])


def principal_subspace(features: Floats) -> Subspace:
    """Principal component analysis of [..., features]: the directions of most variance first, none rescaled."""
    points = features.reshape(-1, features.shape[-1])
    origin = points.mean(axis=0, dtype=np.float64)
    centered = points - origin
    return Subspace(origin, _signed(np.linalg.eigh(centered.T @ centered)[1][:, ::-1]))


def _signed(axes: Floats) -> Floats:
    """An eigenvector's sign is arbitrary. Fixing it keeps a plot from flipping over when a class is added."""
    return np.asarray(axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(axes.shape[1])]))


def on_circle(angles: Floats) -> Floats:
    """[..., n] angles as [..., 2n] cosines and sines, so that 359° lies next to 1°."""
    return np.concatenate([np.cos(angles), np.sin(angles)], axis=-1)


def straight_distance(a: Floats, b: Floats) -> Floats:
    """The Euclidean distance over the last axis."""
    apart = a - b
    return np.asarray(np.sqrt(np.einsum("...i,...i", apart, apart)))
