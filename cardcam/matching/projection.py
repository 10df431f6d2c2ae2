"""The axes that `models/projection.py` found by linear discriminant analysis (LDA).

They are those along which drawn objects differ most, for how little blur, light and a rough outline change each.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from cardcam.errors import CardcamError
from cardcam.folders import MODELS
from cardcam.imaging.arrays import Floats

DIMENSIONS, PBTI_DIMENSIONS = 192, 64  # of the whole signature's projection, and of the gray tiles' alone
WHOLE, PBTIS = np.s_[:DIMENSIONS], np.s_[DIMENSIONS:]
NEIGHBORS = (np.arange(DIMENSIONS + PBTI_DIMENSIONS) + np.c_[[-1, 0, 1]]) % (DIMENSIONS + PBTI_DIMENSIONS)


@dataclass(frozen=True, eq=False)
class Projection:
    mean: Floats
    axes: Floats
    turns: Floats
    """8 × 3 × axes: in each orientation, what an axis takes from its NEIGHBORS.

    The LDA was fitted on every orientation, so turning a view only flips an axis, or mixes it with the next.
    """

    def __call__(self, signatures: Floats, orientations: int = 1) -> Floats:
        """Views × orientations × axes. Each row is two unit vectors side by side: its WHOLE, and its PBTIS."""
        upright = (signatures - self.mean) @ self.axes
        for part in (upright[:, WHOLE], upright[:, PBTIS]):
            part /= np.sqrt(np.einsum("va,va->v", part, part))[:, None] + 1e-9
        return np.asarray(np.einsum("ona,vna->voa", self.turns[:orientations], upright.take(NEIGHBORS, axis=1)))


@cache
def projection() -> Projection:
    path = MODELS / "projection.npz"
    try:
        with np.load(path) as file:
            return Projection(*(file[name].astype(np.float32) for name in ("mean", "axes", "turns")))
    except (OSError, ValueError, KeyError) as error:
        raise CardcamError(f"The projection {path} is missing or damaged; install cardcam again.") from error
