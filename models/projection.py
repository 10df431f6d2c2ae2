"""Fit the signature's projections by LDA, on drawn objects, and write projection.npz. From the repository's root:

python -m models.projection
"""

from collections.abc import Iterator

import cv2
import numpy as np
import scipy.linalg
from numpy.random import Generator

from cardcam.finding.corners import part_of_face
from cardcam.folders import MODELS
from cardcam.imaging.arrays import Floats, Picture
from cardcam.imaging.geometry import UNIT_SQUARE, filled, from_unit_square, mapped
from cardcam.imaging.pyramid import Pyramid
from cardcam.matching.projection import DIMENSIONS, NEIGHBORS, PBTI_DIMENSIONS, PBTIS, WHOLE
from cardcam.matching.signature import GRAY_TILES, SIZE, VIEW, in_each_orientation, signature_of
from cardcam.matching.views import ON_THE_DISC, card_view, round_view
from models.drawing import camera, families, shots, tokens
from models.drawing.families import Family

FAMILIES = 1200
MEMBERS, SHOTS, VIEWS_EACH = 2, 5, 3  # twins of a family, pictures of each, and outlines on each picture
RIDGE = 0.5  # of the mean variance within an object
TWIN_WEIGHT = 2.0  # of what sets twins apart, beside what sets any two objects apart
TOKENS, PIECES = 0.15, 0.1  # shares of the families


def drawn_signatures(seed: int = 0) -> Floats:
    """Families × members × views × SIZE."""
    return np.array([_family(np.random.default_rng([seed, number])) for number in range(FAMILIES)])


def _family(rng: Generator) -> list[list[Floats]]:
    family = Family.any(rng, tokens.KINDS if rng.random() < TOKENS else families.KINDS)
    piece = family.kind in families.KINDS and rng.random() < PIECES
    traits = family.member(rng)
    faces = [family.face(traits), *(family.face(family.twin(rng, traits)) for _ in range(MEMBERS - 1))]
    return [[each for _ in range(SHOTS) for each in _signatures(rng, family, face, piece)] for face in faces]


def _signatures(rng: Generator, family: Family, face: Picture, piece: bool) -> Iterator[Floats]:
    """Of one degraded picture, under outlines that are off as the refiner's are."""
    copy = shots.another_copy(
        rng,
        camera.glossy(rng, face) if family.kind in tokens.KINDS else face,
        family.kind.traits[-1] == families.ENDLESS,
    )
    part = part_of_face(0) if piece else None
    shot = shots.shown(rng, copy, min(family.length, 3), face, part, loose=False, solid=family.kind.cornerless)
    pyramid = Pyramid(shot.picture)
    to_picture = from_unit_square(shot.corners)
    for _ in range(VIEWS_EACH):
        error = rng.normal(0, (0.02 if piece else 0.04) * rng.random(), (4, 2))
        if family.kind.cornerless:
            rim = cv2.convexHull(cv2.findNonZero(face[..., 3])).reshape(-1, 2) / families.SIZE
            outline = mapped(rim, to_picture @ from_unit_square(UNIT_SQUARE + error))
            yield signature_of(round_view(pyramid, outline, rng.uniform(-0.13, 0.13))[0], ON_THE_DISC)
        else:
            corners = mapped((UNIT_SQUARE if part is None else part) + error, to_picture)
            covers = [mapped(cover, np.linalg.inv(from_unit_square(corners))) * VIEW for cover in shot.covers]
            yield signature_of(card_view(pyramid, corners), *(np.float32(1 - filled(c, (VIEW, VIEW))) for c in covers))


def scatters(signatures: Floats) -> tuple[Floats, Floats, Floats]:
    """The mean, the scatter within objects, and that between them; each over all eight orientations."""
    shuffles = in_each_orientation(np.arange(1, SIZE + 1, dtype=np.float32))
    places, signs = np.abs(shuffles).astype(int) - 1, np.sign(shuffles)

    def scatter(deviations: Floats) -> Floats:
        rows = deviations.reshape(-1, SIZE)
        own = rows.T @ rows / len(rows)
        return sum(own[place][:, place] * np.outer(sign, sign) for place, sign in zip(places, signs, strict=True)) / 8

    centers = signatures.mean(axis=2)
    mean = in_each_orientation(centers.mean(axis=(0, 1))).mean(axis=0)
    between = scatter(centers - mean) + TWIN_WEIGHT * scatter(centers - centers.mean(axis=1, keepdims=True))
    return mean, scatter(signatures - centers[:, :, None]), between


def discriminants(within: Floats, between: Floats, numbers: slice, count: int) -> Floats:
    """SIZE × count: the axes among these `numbers` along which objects differ most, for how little each varies."""
    within, between = np.float64(within[numbers, numbers]), np.float64(between[numbers, numbers])
    within += RIDGE * np.trace(within) / len(within) * np.eye(len(within))
    axes = np.zeros((SIZE, count), np.float16)
    axes[numbers] = scipy.linalg.eigh(between, within, subset_by_index=(len(within) - count, len(within) - 1))[1]
    return axes


def turns_of(axes: Floats) -> Floats:
    """`Projection.turns`."""
    axes = axes.astype(np.float32)
    turned, turns = in_each_orientation(np.ascontiguousarray(axes.T)), np.zeros((8, *NEIGHBORS.shape), np.float32)
    for orientation in range(8):
        # Turning the axes undoes the same turn of a view, so their matrix is read transposed.
        parts = (np.linalg.lstsq(axes[:, part], turned[part, orientation].T)[0] for part in (WHOLE, PBTIS))
        turns[orientation] = scipy.linalg.block_diag(*parts)[NEIGHBORS[1], NEIGHBORS]
    return turns


def main() -> None:
    cv2.setNumThreads(1)
    mean, within, between = scatters(drawn_signatures())
    axes = discriminants(within, between, np.s_[:SIZE], DIMENSIONS)
    pbti_axes = discriminants(within, between, GRAY_TILES, PBTI_DIMENSIONS)
    axes = np.hstack([axes, pbti_axes])
    np.savez(MODELS / "projection.npz", mean=mean, axes=axes, turns=turns_of(axes))


if __name__ == "__main__":
    main()
