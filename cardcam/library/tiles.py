"""PBTIs of tiles, which the method `pbti-tiles` decides by, and which the default method's ranking starts from."""

import numpy as np
from numpy.typing import ArrayLike

from cardcam.errors import CardcamError
from cardcam.imaging.arrays import Floats, Spectrum
from cardcam.invariants.phase import frequencies
from cardcam.library.checks import as_gray
from cardcam.matching.signature import TILE_RADIUS
from cardcam.recognition.methods import pbti_tiles

SHAPE = (9, len(frequencies(TILE_RADIUS)))
SMALLEST = 16  # pixels a side


def tile_pbtis(face: ArrayLike) -> Spectrum:
    """The PBTIs of 3 × 3 overlapping tiles. They tell apart even cards that a half turn leaves unchanged.

        w(u) exp(i PBTI(u)),  for each tile and each of the lowest 40 `frequencies`

    The face is squeezed to 48 × 48 pixels and its shading divided out. Each tile of 28 × 28 loses its mean and fades
    toward its edges. The weight w grows with the strength of the waves at u and 2u, since weak ones have no sure phase.

    Parameters
    ----------
    face : (height, width) or (..., height, width) array
        The object alone, upright and edge to edge, in linear light: see `to_light`. Color is made gray.

    Returns
    -------
    (9, 40) or (..., 9, 40) complex array
        Tiles run row by row. `np.angle` gives the PBTIs and `np.abs` their weights, whose squares add up to 1.
        Compare them with `tile_distance`.

    Limits
    ------
    Blur and shift carry light across a tile's border, so both are ignored only while they are small: a few percent of
    the width. Rotation is not ignored.

    Examples
    --------
    >>> import cardcam
    >>> queen, jack = (cardcam.to_light(cardcam.demo_card(name, 100)) for name in ("QH", "JH"))
    >>> blurred = cardcam.convolve(queen, cardcam.line_kernel(8))
    >>> int(tile_distance(tile_pbtis(blurred), tile_pbtis([jack, queen])).argmin())
    1
    """
    gray = as_gray(face)
    if min(gray.shape[-2:]) < SMALLEST:
        raise CardcamError(f"The face is too small for tiles; give one of at least {SMALLEST} × {SMALLEST} pixels.")
    return pbti_tiles.of_faces(gray / np.maximum(gray.max(axis=(-2, -1), keepdims=True), 1e-300))


def tile_distance(a: ArrayLike, b: ArrayLike) -> Floats:
    """The distance between two answers of `tile_pbtis`: 0 for the same, and about 1 for the unrelated.

        1 − Σ wa wb cos(PBTIa − PBTIb)

    Leading axes broadcast, so `tile_distance(a[:, None], b)` compares every a with every b.
    """
    first, second = np.asarray(a), np.asarray(b)
    pairs = zip(first.shape[::-1], second.shape[::-1], strict=False)
    are_answers = all(each.shape[-2:] == SHAPE and each.dtype.kind == "c" for each in (first, second))
    if not are_answers or any(m != n and 1 not in (m, n) for m, n in pairs):
        raise CardcamError("These cannot be compared; give two answers of tile_pbtis, whose leading axes broadcast.")
    return pbti_tiles.distance(*(each.reshape(*each.shape[:-2], -1) for each in (first, second)))[()]
