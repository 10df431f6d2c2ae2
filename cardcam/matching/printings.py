"""Compare card faces from near: whether two bear the same art, and which of its printings a view shows."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Mask, Points
from cardcam.imaging.geometry import UNIT_SQUARE, from_unit_square, mapped
from cardcam.imaging.pyramid import Pyramid

SIZE = (192, 264)  # pixels of a face; a set symbol is then about ten wide
CELL = 8  # pixels
RIM = 7  # pixels
ART = np.s_[20:58, 22:74]  # of a half-size face: what lies within the picture on every kind of trading card
PICTURE = np.s_[4:17, 2:22]  # in cells: about all of it
ART_SCALES = (0.88, 0.94, 1.0, 1.06, 1.13)  # a new frame moves and resizes the art
SOFTENINGS = (0.7, 1.1, 1.7, 2.6, 4.0)  # pixels
DARKEST = 24  # codes that are added, so that the logarithm does not magnify noise
NOISE = 0.35  # of a face's usual contrast
SLACK = 1  # pixels
SAME_COLOR = 0.35  # logarithm; scanners and lamps differ by so much
ALIKE = 0.4  # two scans of one print differ by up to so much in a cell
MOST_DRIFT = 0.2  # of the face's width; an alignment that moves a corner farther has gone astray
# A rival is ruled out by this share of the lead that a perfect view would give, if that is so many standard errors.
CLEAR_SHARE, CLEAR_ERRORS = 0.35, 1.5
LEAST_LEAD = 0.7  # about one cell that is wholly the one and not the other

_WITHIN_RIM = np.pad(np.ones((SIZE[1] - 2 * RIM, SIZE[0] - 2 * RIM), np.float32), RIM)
_HALF = np.diag([0.5, 0.5, 1])
_ECC = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 15, 1e-3)


@dataclass(frozen=True, eq=False)
class Face:
    """A card squared up, as the logarithms of its color planes. Light then only adds to them."""

    planes: Floats
    inside: Floats
    """1 where it is surely the card, and not a scan's margin or the table."""

    @classmethod
    def at(cls, pyramid: Pyramid, corners: Points) -> "Face":
        side = max(SIZE)
        to_frame = from_unit_square(corners) @ np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, side]]) / side
        colors, in_frame = pyramid.warped(to_frame, side), pyramid.cropped(to_frame, side)[..., 3]
        colors, in_frame = (cv2.resize(each, SIZE, interpolation=cv2.INTER_AREA) for each in (colors, in_frame))
        return cls(np.log(colors.astype(np.float32) + DARKEST), _WITHIN_RIM * (in_frame == 255))

    @cached_property
    def gray(self) -> Floats:
        return cv2.transform(self.planes, np.full((1, 3), 1 / 3))

    @cached_property
    def print(self) -> Floats:
        """Its brightness without the shading."""
        return np.asarray(self.gray - cv2.GaussianBlur(self.gray, (0, 0), 5))

    @cached_property
    def coarse(self) -> Floats:
        """The same at half the size, with broader marks."""
        half = cv2.pyrDown(self.gray)
        return np.asarray(cv2.GaussianBlur(half, (0, 0), 0.6) - cv2.GaussianBlur(half, (0, 0), 4))

    @cached_property
    def colors(self) -> Floats:
        """Of each cell, against the usual one."""
        cells = _cells(self.planes)
        return np.asarray(cells - np.median(cells, axis=(0, 1)))

    def art_in(self, other: "Face") -> tuple[float, Floats]:
        """Where its art fits the other's best: the correlation, and the 3 × 3 map there from its half-size pixels."""
        places = []
        for scale in ART_SCALES:
            art = cv2.resize(self.coarse[ART], None, fx=scale, fy=scale)
            _, likeness, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(other.coarse[:80], art, cv2.TM_CCOEFF_NORMED))
            places.append((likeness, scale, x - scale * ART[1].start, y - scale * ART[0].start))
        likeness, scale, left, top = max(places)
        return likeness, np.array([[scale, 0, left], [0, scale, top], [0, 0, 1]])

    def laid_on(self, other: "Face") -> "Face":
        """Scans are cut and skewed a little differently, which says nothing of the printing."""
        starts = np.eye(3), np.linalg.inv(self.art_in(other)[1])
        _, warp = max((self._aligned(other, start) for start in starts), key=lambda each: each[0])
        flags, whole = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, np.linalg.inv(_HALF) @ warp @ _HALF
        planes = cv2.warpPerspective(self.planes, whole, SIZE, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        return Face(planes, cv2.warpPerspective(self.inside, whole, SIZE, flags=flags) * other.inside)

    def _aligned(self, other: "Face", start: Floats) -> tuple[float, Floats]:
        with suppress(cv2.error):  # it does not converge on faces that are unlike
            warp: Floats = start.astype(np.float32)
            everywhere = np.ones(self.coarse.shape, np.uint8)
            for blur in (7, 1):
                likeness, warp = cv2.findTransformECC(
                    other.coarse, self.coarse, warp, cv2.MOTION_HOMOGRAPHY, _ECC, everywhere, blur
                )
            corners = UNIT_SQUARE * self.coarse.shape[::-1]
            if np.abs(mapped(corners, warp) - corners).max() < MOST_DRIFT * self.coarse.shape[1]:
                return likeness, warp
        return -1, start


def possible_printings(view: Face, printings: Sequence[Face]) -> list[int]:
    """The likeliest of these for the view, and then those that it does not rule out."""
    compared = [_Comparison.of(each, view) for each in printings]
    best = 0
    for place in range(1, len(compared)):
        best = place if compared[place].lead_over(compared[best])[0].sum() > 0 else best
    rivals = [place for place in range(len(compared)) if place != best]
    return [best, *(place for place in rivals if not compared[best].rules_out(compared[place]))]


@dataclass(frozen=True, eq=False)
class _Comparison:
    """One printing, laid on a view and softened to match."""

    print: Floats
    colors: Floats
    telling: Mask
    """The cells that can tell printings apart. Those of the picture differ only by foil and by scanner."""
    likeness: Floats
    """To the view, in each cell."""

    @classmethod
    def of(cls, printing: Face, view: Face) -> "_Comparison":
        laid, seen = printing.laid_on(view), cv2.GaussianBlur(view.print, (0, 0), SOFTENINGS[0])
        softened = (cv2.GaussianBlur(laid.print, (0, 0), softening) for softening in SOFTENINGS)
        print_ = max(softened, key=lambda each: float(np.vdot(each, seen) / (np.linalg.norm(each) + 1e-6)))
        print_, seen = _evened(print_), _evened(seen)
        telling = _cells(laid.inside) > 0.85
        telling[PICTURE] = False
        return cls(print_, laid.colors, telling, _likeness(print_, laid.colors, seen, view.colors))

    def lead_over(self, rival: "_Comparison") -> tuple[Floats, float]:
        """Each cell's vote, and their sum in a perfect view. Only the cells in which the two differ have a say."""
        apart = 1 - _likeness(self.print, self.colors, rival.print, rival.colors)
        weights = np.maximum(apart - ALIKE, 0) * (self.telling & rival.telling)
        return (self.likeness - rival.likeness) * weights, float(np.sum(apart * weights))

    def rules_out(self, rival: "_Comparison") -> bool:
        """Where glare or another language hides both, neither leads."""
        votes, possible = self.lead_over(rival)
        return bool(votes.sum() > max(LEAST_LEAD, CLEAR_SHARE * possible, CLEAR_ERRORS * float(np.linalg.norm(votes))))


def _evened(print_: Floats) -> Floats:
    """With about the same contrast everywhere, since glare takes that away. Bare paper stays bare."""
    power = cv2.GaussianBlur(print_**2, (0, 0), 2 * CELL)
    return np.asarray(print_ / np.sqrt(power + 0.3 * power.mean() + 1e-6))


def _cells(planes: Floats) -> Floats:
    return cv2.resize(planes, (SIZE[0] // CELL, SIZE[1] // CELL), interpolation=cv2.INTER_AREA)


def _likeness(print_: Floats, colors: Floats, other_print: Floats, other_colors: Floats) -> Floats:
    """In each cell: the correlation of the prints, less any plain difference in color.

    Inks are out of register and sleeves bend, so each cell takes the shift that suits its neighborhood best.
    """
    padded, steps = np.pad(print_, SLACK, "reflect"), range(2 * SLACK + 1)
    shifted = (padded[down : down + SIZE[1], across : across + SIZE[0]] for down in steps for across in steps)
    products = np.dstack([_cells(each * other_print) for each in shifted])
    best = cv2.GaussianBlur(products, (0, 0), 1.2).argmax(axis=2)
    product = np.take_along_axis(products, best[..., None], axis=2)[..., 0]
    powers = _cells(print_**2) + _cells(other_print**2)
    correlation = np.minimum((2 * product + NOISE**2) / (powers + NOISE**2), 1)
    return np.asarray(correlation - np.clip(np.abs(colors - other_colors).max(axis=2) - SAME_COLOR, 0, 1))
