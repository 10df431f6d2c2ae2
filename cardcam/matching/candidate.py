"""A template that was fitted to an object, with the judge's opinion of it."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from cardcam.finding.proposal import Hypothesis, Proposal
from cardcam.imaging.arrays import Floats, Points
from cardcam.imaging.geometry import UNIT_SQUARE, as_points, from_unit_square, mapped, overlap
from cardcam.imaging.region import Region
from cardcam.matching.fit import CLOSE, EXCELLENT, Fit
from cardcam.matching.index import Kinship
from cardcam.matching.judge import CELL, RIM, SHOWN, Opinion
from cardcam.matching.pose import FACE, MARGIN, SIDE, window_around
from cardcam.matching.template import Form

SLANT_BELIEVED = 0.4
ALIKE_OUTLINES = (0.55, 0.8)  # intersections over union, for a whole card and for the card that a piece implies
BEYOND = 0.54  # sides, from a face's middle
AT_THE_EDGE = 0.04  # of a diagonal

_CELLS = (SIDE - 2 * RIM) // CELL
_CELLS_TO_WINDOW = (
    np.array([[CELL, 0, RIM + CELL / 2 - MARGIN], [0, CELL, RIM + CELL / 2 - MARGIN], [0, 0, FACE]]) / FACE
)


@dataclass(frozen=True, eq=False)
class Candidate:
    hypothesis: Hypothesis
    snapshot: int
    """Its number in the gallery. For a whole template, that is the hypothesis's own."""
    name: str
    rough: Fit
    fit: Fit
    opinion: Opinion
    closer: float | None
    """The judge's log odds for the part that it doubted most, if it looked there again."""
    kinship: Kinship
    needs_color: bool
    """Whether the picture is gray, and only color tells this class from another."""
    outlined: tuple[Proposal, ...]
    """What the refiner had found in the frame."""

    @cached_property
    def outline(self) -> Points:
        pose, template = self.fit.pose, self.fit.template
        if template.part:
            return _whole_card(mapped(template.outline, window_around(pose.corners)), pose.corners, template.length)
        return pose.corners if template.form == Form.CARD else pose.to_frame(template.outline)

    @property
    def agreement(self) -> float:
        return self.rough.agreement

    @property
    def stretch(self) -> float:
        """`Template.stretch`, of the whole card that it implies."""
        return self.fit.template.stretch(self.outline if self.fit.template.part else self.fit.pose.corners)

    @cached_property
    def is_akin(self) -> bool:
        """Whether the fit has found an object, if only the template's twin."""
        fit = self.fit
        whole_card = not (fit.template.part or fit.template.solid) and self.visible > 0.5
        # Under blur, anything agrees well. A twin in another color differs all over, but agrees very well.
        least = (CLOSE if self.opinion.differs.mean() < 0.35 else EXCELLENT) + min(fit.kernel.spread, 0.07)
        return whole_card and self.agreement > least

    @property
    def distance(self) -> float:
        """Measured again, with this template's own pose, blur and light."""
        return self.opinion.difference.distance

    @cached_property
    def visible(self) -> float:
        """The share of the object that shows."""
        return min(float(self._shown.sum()) * CELL**2 / (cv2.sumElems(self.fit.cover[SHOWN])[0] + 1e-6), 1)

    @cached_property
    def unexplained(self) -> float:
        """If the refiner outlines about the same card: how much of that shows beyond this fit, times its score.

        A 7 fits four fifths of a 9, a 3 the half of a 7 that is in the frame, and
        the frame of a series fits a corner of each of its cards.
        """
        least, to_face = ALIKE_OUTLINES[self.fit.template.part], cv2.invert(from_unit_square(self.fit.pose.corners))[1]
        shares = [
            each.score
            * each.visible
            * float(np.mean(np.abs(mapped(each.region.places, to_face) - 0.5).max(axis=1) > BEYOND))
            for each in self.outlined
            if each.is_card and self.fit.template.form == Form.CARD and overlap(each.outline, self.outline) > least
        ]
        return max(shares, default=0)

    @property
    def is_cut_off(self) -> bool:
        """Whether a loose fit of a card ends just where the frame does, so that the card probably goes on."""
        if self.fit.template.form != Form.CARD or self.fit.template.part or self.agreement > EXCELLENT:
            return False
        corners, size = self.fit.pose.corners, self.fit.window.sight.pyramid.size
        reach = AT_THE_EDGE * np.linalg.norm(corners[2] - corners[0])
        corners_per_edge = (np.abs(np.hstack([corners, corners - size])) < reach).sum(axis=0)
        return bool(np.count_nonzero(corners_per_edge > 1) == 1)  # a scan ends there on every side

    @cached_property
    def region(self) -> Region:
        """What shows of the object."""
        return Region((self._shown > 0.5).view(np.uint8), self.fit.pose.window @ _CELLS_TO_WINDOW)

    @cached_property
    def _shown(self) -> Floats:
        return np.asarray(_cells(self.fit.cover * self.fit.visible) * (1 - self.opinion.hidden))


def _whole_card(corners: Points, piece: Points, length: float) -> Points:
    """So small a piece tells nothing of perspective and little of slant, so the card is made nearly a rectangle."""
    at = corners @ (1, 1j)
    across, down = at[1] - at[0], (at[3] - at[0]) / (1j * length)
    upright = (across + 3 * down) / 4
    across, down = (upright + SLANT_BELIEVED * (side - upright) for side in (across, down))
    anchor = mapped(piece.mean(axis=0)[None], np.linalg.inv(from_unit_square(corners)))
    return as_points(piece.mean(axis=0) @ (1, 1j) + (UNIT_SQUARE - anchor) @ (across, 1j * length * down))


def _cells(plane: Floats) -> Floats:
    return cv2.resize(plane[SHOWN], (_CELLS, _CELLS), interpolation=cv2.INTER_AREA)
