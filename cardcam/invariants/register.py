"""Find the homography between two pictures of one scene, after Almoosa, Bae and Juang.

Harris corners are described by the moment invariants of discs around them, and matched in a space learned from
degraded copies of the reference's discs. Three things are added to the paper: a pyramid, so that zoom and defocus
of any size find a matching level; RANSAC; and a last check that the aligned pictures really agree.
"""

import math
from dataclasses import dataclass, field

import cv2
import numpy as np

from cardcam.errors import CardcamError
from cardcam.imaging.arrays import Floats, Integers, Mask, Picture, Points
from cardcam.imaging.degrade import resized
from cardcam.invariants.corners import ami_and_hu, disc_mask, harris_corners, squares
from cardcam.invariants.moments import unit_mean
from cardcam.invariants.subspace import Subspace, learn_subspace
from cardcam.progress import Progress, unwatched

WORKING_SIDE = 1000  # pixels; larger pictures are searched at this size
SMALLEST_SIDE = 48  # pixels of the last pyramid level
DISC_RADII = (7, 11, 16)  # pixels of a level. The paper's one disc tells 20 corners apart, but not thousands.
FEWEST_MATCHES = 12  # chance alone gives up to 10
LEAST_AGREEMENT = 0.5  # share of the overlap's detail that must line up

_LEVEL_STEP = 2 ** (1 / 3)  # so that any zoom is within 12% of a whole number of levels
_LEVELS = 8
_CORNERS = 700  # on the first level; each later one has fewer
_SMOOTHING = 1.0  # pixels of a level
_TRAINING_CORNERS = 300
_COPIES = 12
_CANDIDATES = 400  # matches that RANSAC gets
_TOLERANCE = 3.0  # working pixels
_TILE = 24  # working pixels


@dataclass(frozen=True, eq=False)
class Registration:
    matrix: Floats
    """3 × 3; maps reference pixels (x, y, 1) to the moved picture."""
    reference_points: Points = field(repr=False)
    moved_points: Points = field(repr=False)
    """With `reference_points`, the matches that agree with the matrix."""
    candidates: int
    """How many matches RANSAC chose from."""
    agreement: float
    """The share of the overlap's detail that lines up, 0 to 1."""

    @property
    def residual(self) -> float:
        """The mean distance between matched corners once aligned, in pixels of the moved picture."""
        return float(np.linalg.norm(mapped(self.reference_points, self.matrix) - self.moved_points, axis=1).mean())


def register(reference: Picture, moved: Picture, progress: Progress = unwatched) -> Registration:
    """Raises CardcamError, with the reason, when there is no trustworthy answer."""
    progress(0, 4)
    first = _Corners(reference, "reference")
    progress(1, 4)
    second = _Corners(moved, "moved")
    progress(2, 4)
    subspace = first.learn()
    progress(3, 4)
    ours, theirs = _match(subspace.project(first.features), subspace.project(second.features), second.points)
    here, there = first.points[ours], second.points[theirs]

    matrix, agreeing = _consensus(here, there)
    if matrix is None or _distinct(here[agreeing], there[agreeing]) < FEWEST_MATCHES:
        raise CardcamError("Too few corners of the two pictures match; choose pictures that show the same scene.")
    agreement = _agreement(first.gray, second.gray, matrix)
    if agreement < LEAST_AGREEMENT:
        raise CardcamError(
            "Some corners match, but most of the aligned pictures do not; choose pictures of one flat or distant scene."
        )
    full = np.linalg.inv(second.to_working) @ matrix @ first.to_working
    here, there = (mapped(p[agreeing], np.linalg.inv(c.to_working)) for p, c in ((here, first), (there, second)))
    return Registration(full / full[2, 2], here, there, len(ours), agreement)


def mapped(points: Points, matrix: Floats) -> Points:
    projective = points @ matrix[:, :2].T + matrix[:, 2]
    return np.asarray(projective[:, :2] / projective[:, 2:])


def aligned(moved: Picture, matrix: Floats, shape: tuple[int, ...]) -> tuple[Picture, Mask]:
    """The moved picture in a reference of this shape, and where it covers that."""
    size, inverse = (shape[1], shape[0]), cv2.WARP_INVERSE_MAP
    covered = cv2.warpPerspective(np.ones(moved.shape[:2], np.uint8), matrix, size, flags=inverse | cv2.INTER_NEAREST)
    return cv2.warpPerspective(moved, matrix, size, flags=inverse | cv2.INTER_CUBIC), covered


class _Corners:
    """One picture's corners, from every level of its pyramid."""

    def __init__(self, picture: Picture, role: str) -> None:
        small, self.to_working = resized(picture, min(1, WORKING_SIDE / max(picture.shape[:2])))
        self.gray = cv2.cvtColor(small, cv2.COLOR_BGR2GRAY).astype(np.float32) / 255
        self._levels: list[tuple[Floats, Points]] = []
        points = []
        for factor in _LEVEL_STEP ** -np.arange(_LEVELS):
            level, to_level = resized(self.gray, factor)
            if min(level.shape) < SMALLEST_SIDE:
                break
            corners = harris_corners(level, round(_CORNERS * factor), spacing=5, border=DISC_RADII[-1])
            if len(corners):
                self._levels.append((cv2.GaussianBlur(level, (0, 0), _SMOOTHING), corners))
                points.append(mapped(corners, np.linalg.inv(to_level)))
        if sum(map(len, points)) < FEWEST_MATCHES:
            raise CardcamError(f"The {role} picture has too few corners to register; choose one with more detail.")
        self.points = np.concatenate(points)
        self.features = np.concatenate([_describe(squares(*level, DISC_RADII[-1])) for level in self._levels])

    def learn(self) -> Subspace:
        """From copies that are turned, zoomed by up to half a level, misplaced, blurred and noisy."""
        rng = np.random.default_rng(0)
        every = math.ceil(len(self.points) / _TRAINING_CORNERS)
        copies = []
        for _ in range(_COPIES):
            angle, zoom, blur = rng.uniform(0, 360), _LEVEL_STEP ** rng.uniform(-0.5, 0.5), rng.uniform(0.1, 1.2)
            parts = []
            for level, corners in self._levels:
                misplaced = corners[::every] + rng.normal(0, 0.6, corners[::every].shape)
                damaged = cv2.GaussianBlur(level, (0, 0), blur)
                parts.append(squares(damaged, misplaced, DISC_RADII[-1], angle=angle, scale=zoom))
            patches = np.concatenate(parts)
            copies.append(_describe(patches + rng.normal(0, 0.01, patches.shape)))
        return learn_subspace(np.stack(copies, axis=1))


def _describe(patches: Floats) -> Floats:
    """The invariants of each patch's discs. Each disc is brought to one contrast, which exposure and blur change."""
    features = []
    for radius in DISC_RADII:
        inner = np.s_[DISC_RADII[-1] - radius : DISC_RADII[-1] + radius + 1]
        mask, part = disc_mask(radius), patches[:, inner, inner]
        part = part - (part * mask).sum(axis=(1, 2), keepdims=True) / mask.sum()
        contrast = np.sqrt((part * part * mask).sum(axis=(1, 2), keepdims=True) / mask.sum())
        features.append(ami_and_hu(unit_mean(mask * (1 + part / (contrast + 1e-3)))))
    return np.concatenate(features, axis=1)


def _match(ours: Floats, theirs: Floats, their_points: Points) -> tuple[Integers, Integers]:
    """The indices of the least ambiguous pairs of nearest neighbors."""
    ours, theirs = ours.astype(np.float32), theirs.astype(np.float32)
    apart = (ours**2).sum(axis=1)[:, None] + (theirs**2).sum(axis=1) - 2 * ours @ theirs.T
    nearest = apart.argmin(axis=1)
    mutual = np.flatnonzero(apart.argmin(axis=0)[nearest] == np.arange(len(ours)))
    apart, nearest = apart[mutual], nearest[mutual]
    # The same corner on the next level is no rival.
    elsewhere = np.abs(their_points[nearest, None] - their_points).max(axis=2) > 2 * _TOLERANCE
    rival = np.where(elsewhere, apart, np.inf).min(axis=1)
    clearest = np.argsort(apart.min(axis=1) / np.maximum(rival, 1e-6))[:_CANDIDATES]
    return mutual[clearest], nearest[clearest]


def _consensus(here: Points, there: Points) -> tuple[Floats | None, Mask]:
    """The homography that most matches agree with, and which those are."""
    if len(here) < FEWEST_MATCHES:
        return None, np.zeros(len(here), bool)
    matrix: Floats | None
    matrix, agreeing = cv2.findHomography(here, there, cv2.RANSAC, _TOLERANCE, maxIters=5000, confidence=0.9999)
    for _ in range(3):  # a fit to all that agree wins over more
        if matrix is None or agreeing.sum() < FEWEST_MATCHES:
            return None, np.zeros(len(here), bool)
        agreeing = np.linalg.norm(mapped(here, matrix) - there, axis=1) < _TOLERANCE
        matrix = cv2.findHomography(here[agreeing], there[agreeing])[0] if agreeing.sum() >= 4 else None
    return matrix, agreeing


def _distinct(here: Points, there: Points) -> int:
    """How many separate places the matches mark, in the picture where they mark fewer."""
    crowded = (np.abs(points[:, None] - points).max(axis=2) < 2 * _TOLERANCE for points in (here, there))
    return min(int((~np.tril(close, -1).any(axis=1)).sum()) for close in crowded)


def _agreement(first: Floats, second: Floats, matrix: Floats) -> float:
    """The share of the overlap's detailed tiles in which the aligned pictures correlate. It ignores the corners."""
    warped, covered = aligned(second, matrix, first.shape)
    covered = cv2.erode(covered, np.ones((15, 15), np.uint8)).astype(np.float32)
    a, b = (covered * (cv2.GaussianBlur(g, (0, 0), 2) - cv2.GaussianBlur(g, (0, 0), 5)) for g in (first, warped))
    aa, ab, bb = (resized(product, 1 / _TILE)[0] for product in (a * a, a * b, b * b))
    detail = np.sqrt(np.maximum(aa, bb))
    return float(detail[ab > 0.7 * np.sqrt(aa * bb)].sum() / max(detail.sum(), 1e-9))
