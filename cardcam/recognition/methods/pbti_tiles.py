"""PBTIs of nine overlapping tiles, and nothing else: no color, no learning, and no estimate of the blur."""

import numpy as np

from cardcam.imaging.arrays import Floats, Light, Spectrum
from cardcam.imaging.view import MARGIN
from cardcam.matching.signature import tile_pbtis
from cardcam.recognition.nearest import Invariants, nearest_method

FACE = np.s_[..., MARGIN:-MARGIN, MARGIN:-MARGIN]  # of a gray view


def of_faces(faces: Light) -> Spectrum:
    """From [..., y, x] to [..., tiles, frequencies]."""
    each = np.array([tile_pbtis(face) for face in faces.reshape(-1, *faces.shape[-2:])])
    return each.reshape(*faces.shape[:-2], *each.shape[1:])


def distance(a: Floats | Spectrum, b: Floats | Spectrum) -> Floats:
    """One less the correlation of unit vectors, over the last axis."""
    return np.asarray(np.maximum(1 - np.vecdot(a, b).real, 0))


INVARIANTS = Invariants(
    "pbtis of tiles", lambda gray: of_faces(gray[FACE]).reshape(*gray.shape[:-2], -1).view(np.float32), distance
)
METHOD = nearest_method("PBTIs of nine tiles, which tell even symmetric cards apart", lambda _: INVARIANTS)
