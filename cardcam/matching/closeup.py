"""A closer look at the place where a card fits worst.

Twins may differ only in an index, which is some ten pixels tall on a whole face. So that place is cut from the snapshot
again, at more than twice the size, and fitted and judged by itself.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from cardcam.finding.corners import PART
from cardcam.imaging.arrays import Picture, Points
from cardcam.imaging.geometry import UNIT_SQUARE, area, from_unit_square, mapped
from cardcam.imaging.pyramid import Pyramid
from cardcam.matching.fit import Fit, fine_fit, finished, sharp_fit
from cardcam.matching.judge import CELL, RIM, Opinion, judged
from cardcam.matching.kernel import BLURRED
from cardcam.matching.pose import FACE, MARGIN, ROUGH, SIDE, grid, to_pixels
from cardcam.matching.template import Form, Template, face_corners

ORIGINAL = 3 * SIDE  # pixels a side
DOUBTFUL = (-1.0, 3.5)  # the judge's log odds for the whole
NO_DOUBT = 0.1  # where the judge has less, the part that differs most in light is taken
MUCH_LEFT = -1.0  # the logarithm of the share of the print that a fit leaves


@dataclass(frozen=True, eq=False)
class Original:
    """A snapshot's face, with its pose undone and more detail than its template."""

    picture: Picture

    @classmethod
    def of(cls, crop: Picture, outline: Points) -> "Original":
        return cls(Pyramid(crop).sample(mapped(grid(ORIGINAL), from_unit_square(face_corners(outline)))))

    def part(self, corners: Points) -> Picture:
        """What lies within these corners of the face, and a margin, at ROUGH pixels."""
        places = mapped(grid(SIDE), to_pixels(ORIGINAL) @ from_unit_square(corners))
        return cv2.resize(Pyramid(self.picture).sample(places), (ROUGH, ROUGH), interpolation=cv2.INTER_AREA)


def is_worth_a_closer_look(fit: Fit, opinion: Opinion) -> bool:
    """Whether a whole card is left in doubt, and the frame has more detail of it than the judge was shown."""
    has_detail = fit.kernel.spread < BLURRED and math.sqrt(area(fit.pose.corners)) > FACE
    is_card = fit.template.form == Form.CARD and not fit.template.part
    is_in_doubt = opinion.same < DOUBTFUL[1] or opinion.difference.overall > MUCH_LEFT
    return is_card and has_detail and is_in_doubt and opinion.same > DOUBTFUL[0]


def closer_look(fit: Fit, opinion: Opinion, original: Original, *, colorless: bool) -> float:
    """The judge's log odds for the part that it doubted most."""
    return judged(closer_fit(fit, original, _worst_part(fit, opinion), colorless=colorless)).same


def _worst_part(fit: Fit, opinion: Opinion) -> Points:
    """The part of the face around the cell that the judge doubts most, in the face's coordinates."""
    left = cv2.absdiff(opinion.exhibit[1], opinion.exhibit[4]) * opinion.exhibit[6].astype(np.float32)
    left = cv2.resize(left, opinion.differs.shape, interpolation=cv2.INTER_AREA)
    doubt = opinion.differs + NO_DOUBT * left / (left.max() + 1)
    doubt = cv2.GaussianBlur(doubt * (1 - opinion.hidden), (3, 3), 0.6)
    row, column = CELL * np.array(np.unravel_index(doubt.argmax(), doubt.shape)) + RIM + CELL // 2
    return part_around((fit.pose.sources(SIDE)[row, column] + 0.5 - MARGIN) / FACE)


def part_around(place: Points) -> Points:
    """A part as large as a corner's piece, moved in until it lies on the face."""
    start = np.clip(place - np.divide(PART, 2), 0, np.subtract(1, PART))
    return np.asarray(start + UNIT_SQUARE * PART, np.float32)


def closer_fit(whole: Fit, original: Original, part: Points, *, colorless: bool) -> Fit:
    """Fit a part of the snapshot, starting where the fit of the whole has put it."""
    template = Template.of_part(original.part(part), part, whole.template.length)
    template = template.in_gray() if colorless else template
    return fine_fit(finished(sharp_fit(whole.window.sight, template, whole.pose.to_frame(part))))
