"""The spaces in which the moment paper's experiments compare pictures."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from cardcam.imaging.arrays import Floats
from cardcam.invariants.corners import ami_and_hu
from cardcam.invariants.moments import ami, ami_roots
from cardcam.invariants.subspace import Subspace, learn_subspace


def _unchanged(copies: Floats) -> Subspace:
    return Subspace(np.zeros(copies.shape[-1]), np.eye(copies.shape[-1]))


def _z_scores(copies: Floats) -> Subspace:
    return Subspace(copies.mean(axis=(0, 1)), np.diag(1 / np.maximum(copies.std(axis=(0, 1)), 1e-30)))


@dataclass(frozen=True)
class Space:
    title: str
    invariants: int
    describe: Callable[[Floats], Floats]
    fit: Callable[[Floats], Subspace]

    def trained_on(self, copies: Floats) -> Callable[[Floats], Floats]:
        """From pictures, classes × copies × y × x, learn to place any picture in this space."""
        subspace = self.fit(self.describe(copies))
        return lambda pictures: subspace.project(self.describe(pictures))


SPACES = {
    "ami": Space("AMIs as they are", 8, ami, _unchanged),
    "ami-scaled": Space("AMIs, roots and z-scores", 8, ami_roots, _z_scores),
    "ami-lda": Space("AMIs, roots and LDA", 8, ami_roots, learn_subspace),
    "ami-hu-lda": Space("AMIs and Hu, roots and LDA", 15, ami_and_hu, learn_subspace),
}
