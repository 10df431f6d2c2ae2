"""The moment paper's second experiment: matching corners (its Table 1), and registering a turned strip (Figure 7)."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from cardcam.errors import CardcamError
from cardcam.imaging.arrays import Floats, Integers, Points
from cardcam.imaging.degrade import pose_matrix, resized
from cardcam.invariants.corners import disc_mask, harris_corners, squares
from cardcam.invariants.moments import unit_mean
from cardcam.invariants.register import aligned, mapped
from cardcam.invariants.subspace import learn_subspace, straight_distance
from cardcam.progress import Progress
from cardcam.sources.image_file import read_picture
from cardcam.teaching.experiments.charts import class_scatter
from cardcam.teaching.experiments.experiment import (
    Claim,
    Findings,
    Measurement,
    Request,
    beside_the_paper,
    nearest,
    values,
)
from cardcam.teaching.experiments.figure import Figure
from cardcam.teaching.experiments.moment_spaces import SPACES
from cardcam.teaching.experiments.report import Block, Report, Section, Table
from cardcam.teaching.experiments.samples import eight_bit, sample_figure, town

CORNERS, SPACING, RADIUS = 20, 10, 7  # the last two in pixels
SAME_CORNER = 2.0  # pixels
SIDE = 256  # pixels of the generated picture; the user's own is brought to the same area
ANGLES, SCALES = range(0, 360, 30), np.linspace(0.8, 1.2, 5)
TRIALS, QUICK_TRIALS = 200, 60
STRIP_ANGLE = 20
UNITS = {"average": "%", "best": "%", "worst": "%", "displacement": "px"}
PAPER = {"ami": (58.7, 70.0, 40.0, 0.2583), "ami-lda": (87.6, 95.0, 75.0, 0.2305)}  # in the order of UNITS
_REDETECTED = 300  # corners sought in a copy, so that the reference's are among them


@dataclass(frozen=True, eq=False)
class _Copy:
    """The picture turned and scaled, and the reference's corners as they are found again in it."""

    gray: Floats
    matrix: Floats
    """3 × 3, from the reference to this copy."""
    found: Integers
    """Which of the reference's corners were found again."""
    points: Points
    """Where each corner was found, or else where it should be."""
    displacements: Floats

    @classmethod
    def of(cls, gray: Floats, corners: Points, angle: float, scale: float) -> "_Copy":
        side = round(scale * np.hypot(*gray.shape))
        shift = (side - np.array(gray.shape[::-1])) / 2
        matrix = np.vstack([pose_matrix(gray.shape, angle, scale, shift), [0, 0, 1]])
        copy = cv2.warpAffine(gray, matrix[:2], (side, side), flags=cv2.INTER_CUBIC)
        expected = mapped(corners, matrix)
        detected = np.vstack([harris_corners(copy, _REDETECTED, spacing=SAME_CORNER, border=RADIUS), [-side, -side]])
        closest = detected[nearest(expected, detected, straight_distance)]
        displacements = straight_distance(closest, expected) / scale
        found = displacements <= SAME_CORNER
        return cls(copy, matrix, np.flatnonzero(found), np.where(found[:, None], closest, expected), displacements)

    @property
    def discs(self) -> Floats:
        return _discs(self.gray, self.points)


Matcher = Callable[[Floats], Integers]
"""From discs to the reference corner that each is taken for."""


def run(request: Request, progress: Progress) -> Findings:
    rng = np.random.default_rng(request.seed)
    trials = QUICK_TRIALS if request.quick else TRIALS
    gray = _own_picture(request.own) if request.own else town(SIDE, rng)
    corners = harris_corners(gray, CORNERS, spacing=SPACING, border=2 * RADIUS)
    if len(corners) < CORNERS:
        raise CardcamError(f"{request.own} has fewer than {CORNERS} corners; choose a larger or more detailed picture.")

    progress(0, trials)
    training, matchers = _train(gray, corners)
    rates: dict[str, list[float]] = {method: [] for method in SPACES}
    displacements: dict[str, list[float]] = {method: [] for method in SPACES}
    for done in range(trials):
        progress(done, trials)
        copy = _Copy.of(gray, corners, rng.uniform(0, 360), rng.uniform(SCALES[0], SCALES[-1]))
        for method, match in matchers.items():
            right = copy.found[match(copy.discs)[copy.found] == copy.found]
            rates[method].append(100 * len(right) / max(len(copy.found), 1))
            displacements[method].extend(copy.displacements[right])

    measured = []
    for method, space in SPACES.items():
        scores = np.array(rates[method])
        figures = scores.mean(), scores.max(), scores.min(), np.mean(displacements[method] or 0)
        for statistic, value, paper in zip(UNITS, figures, PAPER.get(method, [None] * 4), strict=True):
            setting = {"statistic": statistic}
            measured.append(Measurement(method, space.invariants, setting, float(value), UNITS[statistic], paper))

    raw, learned = (SPACES[method].trained_on(training)(training)[..., :2] for method in PAPER)
    scatters = [
        class_scatter(raw, "AMI 1", "AMI 2", "The training discs of the 20 corners, by their first two AMIs"),
        class_scatter(learned, "First component", "Second component", "The same discs after LDA and PCA"),
    ]
    protocol = (
        f"The {CORNERS} strongest Harris corners of {'your picture' if request.own else 'a generated picture'}, at "
        f"least {SPACING} pixels apart, are described by discs of radius {RADIUS}. LDA learns from {len(ANGLES)} "
        f"angles × {len(SCALES)} scales, and takes the nearest mean of those copies. "
        f"Each of {trials} tests (seed {request.seed}) turns the picture to any angle "
        f"and scales it by {SCALES[0]} to {SCALES[-1]}, with bicubic interpolation. Corners are detected anew, and "
        f"those within {SAME_CORNER:g} pixels of a reference corner are scored. Displacement is the mean error in "
        "position of the rightly matched ones."
    )
    sections = [_strip(gray), Section("Protocol", [protocol, [_marked(gray, corners, "The picture and its discs")]])]
    return Findings("corners", measured, _report(measured, scatters, sections))


def _own_picture(path: Path) -> Floats:
    if path.is_dir():
        raise CardcamError(f"{path} is a folder; choose one picture.")
    gray = cv2.cvtColor(read_picture(path), cv2.COLOR_BGR2GRAY)
    # Its turned copies need a square as wide as its diagonal, so a panorama is brought down further.
    factor = min(1, SIDE / np.sqrt(gray.size), 2 * SIDE / max(gray.shape))
    return np.asarray(resized(gray, factor)[0] / np.float32(255))


def _discs(gray: Floats, points: Points) -> Floats:
    return unit_mean(squares(gray, points, RADIUS) * disc_mask(RADIUS))


def _train(gray: Floats, corners: Points) -> tuple[Floats, dict[str, Matcher]]:
    """The training discs, corners × copies × y × x, and a matcher for each space."""
    training = np.stack([_Copy.of(gray, corners, angle, scale).discs for angle in ANGLES for scale in SCALES], axis=1)

    def matcher(method: str) -> Matcher:
        place = SPACES[method].trained_on(training)
        learned = SPACES[method].fit is learn_subspace
        reference = place(training).mean(axis=1) if learned else place(_discs(gray, corners))
        return lambda discs: nearest(place(discs), reference, straight_distance)

    return training, {method: matcher(method) for method in SPACES}


def _strip(gray: Floats) -> Section:
    """Register the lower third, turned, from the matches of each method."""
    heading = f"The lower third, turned {STRIP_ANGLE}°"
    top = 2 * len(gray) // 3
    corners = harris_corners(gray, CORNERS, spacing=SPACING, border=2 * RADIUS)
    lower = harris_corners(gray[top:], CORNERS // 2, spacing=SPACING, border=2 * RADIUS)
    corners = np.vstack([lower + np.array([0, top]), corners[corners[:, 1] < top]])[:CORNERS]
    if len(lower) < 3:
        return Section(heading, ["This picture's lower third has too few corners to register."])
    copy = _Copy.of(gray[top:], lower, STRIP_ANGLE, 1)
    matchers = _train(gray, corners)[1]
    figures = [_marked(copy.gray, copy.points[copy.found], "The strip, and the corners found again in it", 280)]
    for method in PAPER:
        answers = matchers[method](copy.discs)[copy.found]
        score = f"{SPACES[method].title}: {np.sum(answers == copy.found)} of {len(answers)} matched rightly"
        matrix = cv2.estimateAffinePartial2D(corners[answers], copy.points[copy.found])[0] if len(answers) > 1 else None
        difference = np.ones_like(gray)
        if matrix is not None:
            difference = np.abs(aligned(copy.gray, np.vstack([matrix, [0, 0, 1]]), gray.shape)[0] - gray)
        figures.append(sample_figure(difference, score, 280))
    text = (
        "The difference between the picture and the strip, once RANSAC has aligned it from each method's matches. A "
        "black lower third is a right registration. RANSAC needs only a few right matches, so it can succeed where "
        "the paper's fit to plain AMIs failed."
    )
    return Section(heading, [text, figures])


def _marked(gray: Floats, points: Points, caption: str, width: int = 400) -> Figure:
    large, to_large = resized(cv2.cvtColor(eight_bit(gray), cv2.COLOR_GRAY2BGR), 2)
    for x, y in mapped(points, to_large).round().astype(int).tolist():
        cv2.circle(large, (x, y), 2 * RADIUS, (0, 159, 230), 2, cv2.LINE_AA)
    return Figure.of(large, caption, width)


def _report(measured: list[Measurement], scatters: list[Figure], sections: list[Section]) -> Report:
    def row(title: str, figures: Floats | tuple[float, ...]) -> list[str]:
        return [title, *(f"{value:.1f}" for value in figures[:3]), f"{figures[3]:.3f}"]

    rows = [row(space.title, values(measured, method)) for method, space in SPACES.items()]
    rows += [row("The paper: AMIs", PAPER["ami"]), row("The paper: AMIs with LDA", PAPER["ami-lda"])]
    results: list[Block] = [Table(["Corners matched", "Average %", "Best %", "Worst %", "Displacement, px"], rows)]
    raw, scaled, learned = (values(measured, method) for method in ("ami", "ami-scaled", "ami-lda"))
    claims = beside_the_paper(
        Claim(
            "LDA raises the share of corners matched from 58.7% to 87.6%.",
            f"from {raw[0]:.1f}% to {learned[0]:.1f}%.",
            learned[0] > raw[0] + 10,
        ),
        Claim(
            "the gain comes from learning the degradations.",
            f"roots and z-scores, which learn nothing of them, already give {scaled[0]:.1f}%. Plain AMIs differ "
            "so much in size that the first one drowns the rest.",
            scaled[0] - raw[0] < (learned[0] - raw[0]) / 3,
        ),
        Claim(
            "LDA also lowers the displacement, from 0.258 to 0.231 pixels.",
            f"{raw[3]:.3f} without it and {learned[3]:.3f} with it. The corner detector sets the displacement; "
            "matching only picks among its corners.",
            learned[3] < 0.95 * raw[3],
        ),
    )
    summary = f"AMIs match {raw[0]:.1f}% of the corners as they are, and {learned[0]:.1f}% after LDA."
    return Report("Corners", summary, [Section("Results", [*results, scatters]), claims, *sections])
