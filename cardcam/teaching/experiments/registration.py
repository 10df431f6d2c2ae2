"""A registration as people see it: the matches, the aligned picture and the difference."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from cardcam.imaging.arrays import Picture
from cardcam.imaging.blur import convolve, disc_kernel
from cardcam.imaging.degrade import posed, resized
from cardcam.imaging.light import to_light, to_picture
from cardcam.invariants.register import Registration, aligned, mapped, register
from cardcam.progress import Progress, unwatched
from cardcam.reporting.outputs import replaceable_paths, write_signed_picture
from cardcam.sources.demo import art
from cardcam.sources.demo.table import PlacedCard, render
from cardcam.teaching.experiments.figure import Figure
from cardcam.teaching.experiments.report import Report, Section, Table

SHOWN_MATCHES = 40  # more lines would hide the pictures
_MATCHES_SIDE = 900  # pixels of each picture's longer side
_SIGNATURE = b"cardcam registration"
_GAP = 12  # pixels between the two
_LINE, _CORNER = (233, 180, 86), (0, 159, 230)  # blue and orange


@dataclass(frozen=True, eq=False)
class Registered:
    registration: Registration
    matches: Picture
    aligned: Picture
    """The moved picture, in the reference's frame and at its size."""
    difference: Picture

    @classmethod
    def of(cls, reference: Picture, moved: Picture, progress: Progress = unwatched) -> "Registered":
        found = register(reference, moved, progress)
        warped, covered = aligned(moved, found.matrix, reference.shape)
        difference = cv2.absdiff(reference, warped) * covered[..., None]
        return cls(found, _matches(reference, moved, found), warped, difference)

    @property
    def summary(self) -> str:
        found = self.registration
        return (
            f"{len(found.moved_points)} of {found.candidates} matched corners agree, to {found.residual:.1f} pixels "
            f"on average, and {found.agreement:.0%} of the detail in the overlap lines up."
        )

    @property
    def matrix_rows(self) -> list[list[str]]:
        return [[f"{value:.6g}" for value in row] for row in self.registration.matrix]

    def save(self, folder: Path) -> Path:
        """Write the three pictures and a report, and return the report's path."""
        rows = [[name, *row] for name, row in zip(("x′", "y′", "w′"), self.matrix_rows, strict=True)]
        results = [
            Figure.of(self.aligned, "The moved picture, aligned to the reference", 450),
            Figure.of(self.difference, "Their difference: black where they agree", 450),
        ]
        meaning = "It maps a reference pixel (x, y, 1) to (x′/w′, y′/w′) in the moved picture."
        sections = [
            Section("Matches", [[Figure.of(self.matches, "Some of the matches that agree", 916)]]),
            Section("Alignment", [results]),
            Section("Matrix", [Table(["", "x", "y", "1"], rows), meaning]),
        ]
        report = Report("Registration", self.summary, sections)
        pictures = {"matches": self.matches, "aligned": self.aligned, "difference": self.difference}
        signatures = {folder / f"{name}.png": _SIGNATURE for name in pictures}
        page, *paths = replaceable_paths({folder / "register.html": report.signature} | signatures)
        for path, picture in zip(paths, pictures.values(), strict=True):
            write_signed_picture(path, picture, _SIGNATURE)
        return report.save(page)


def example_pair() -> tuple[Picture, Picture]:
    """Cards on the simulated table, and the same picture turned, zoomed and defocused."""
    poses = {"Cleo": ((170, 250), -14), "QH": ((400, 220), 5), "Greta": ((630, 260), 17)}
    reference = render([PlacedCard(art.card(name), at, 200, angle) for name, (at, angle) in poses.items()], (800, 480))
    return reference, to_picture(convolve(posed(to_light(reference), 25, 1.2), disc_kernel(2.5)))


def _matches(reference: Picture, moved: Picture, found: Registration) -> Picture:
    (left, to_left), (right, to_right) = (resized(p, _MATCHES_SIDE / max(p.shape[:2])) for p in (reference, moved))
    offset = left.shape[1] + _GAP
    both = np.zeros((max(len(left), len(right)), offset + right.shape[1], 3), np.uint8)
    both[: len(left), : left.shape[1]], both[: len(right), offset:] = left, right
    ends = np.stack([mapped(found.reference_points, to_left), mapped(found.moved_points, to_right)], axis=1)
    ends[:, 1, 0] += offset
    for start, end in ends[:: -(-len(ends) // SHOWN_MATCHES)].round().astype(int).tolist():
        cv2.line(both, start, end, _LINE, 2, cv2.LINE_AA)
        for point in (start, end):
            cv2.circle(both, point, 7, _CORNER, 2, cv2.LINE_AA)
    return both
