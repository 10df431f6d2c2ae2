"""What a picture was taken of, or why it cannot be enrolled.

The subject is the whole picture (a scan or a catalog picture), its opaque part, a card or cover in a photograph, a
shape on a plain background, or a solid thing anywhere. An inner panel is never the subject: in doubt, the
larger outline is the safer one.
"""

import math
from dataclasses import dataclass, replace
from enum import Enum, auto

import cv2
import numpy as np

from cardcam.enrolling.quality import SMALLEST_WIDTH
from cardcam.enrolling.transparent import cut_out_object, cut_out_outlines
from cardcam.errors import CardcamError
from cardcam.finding.finder import Marks, marks_in
from cardcam.finding.outlines import (
    COARSE,
    each_pixel_once,
    fills_the_frame,
    proposals_in,
    refined_with,
    rough_outlines,
)
from cardcam.finding.proposal import SURE, WHOLE, Proposal
from cardcam.finding.shapes import contrast_of, stands_out
from cardcam.imaging.arrays import Mask, Picture, Points
from cardcam.imaging.found import FoundObject
from cardcam.imaging.geometry import UNIT_SQUARE, area, clockwise, filled, overlap, shared_area
from cardcam.imaging.pyramid import Pyramid
from cardcam.imaging.region import OwnershipMap
from cardcam.things.download import is_downloaded
from cardcam.things.subject import thing_in

SPECK = 0.1  # of the largest object on a sheet
CAMERA_SHAPES, ROUNDING = (4 / 3, 3 / 2, 16 / 9), 0.015
PLAIN_SCAN, LIKELY_SCAN, POSSIBLE_SCAN = 0.65, 0.3, 0.08  # scores of the whole picture
SIZABLE = 0.1  # share of a picture
WIDEST_BORDER, EVEN = 0.075, 0.012  # of a picture's width
FLAT = 3  # codes; a table has grain or shading
CRISP = 0.98  # the refiner's score; a thick tile gets less, and a better outline from the finer search
PLAIN_SHARE, ALONE = 0.04, 0.7  # shares of a picture, and of all the card that the finder sees in it
TINY = 0.01  # share of a picture; what is smaller, and has too few pixels, is a letter or a button
PAGE = 3  # cards
AT_THE_SIDE = 0.27  # of the picture, from its middle: something doubtful out there is a piece of the room
MOSTLY_IN_VIEW = 0.99  # share of an outline
PURE_WHITE = 252
SMALLEST_SIDE = 24  # pixels
SURELY_FLAT, LIKELY_SMALL, LIKELY_FLAT = 0.935, 0.9, 0.7  # scores of an outline
LARGE, CROPPED_CLOSE = 0.2, 0.5  # shares of a picture
SAME_OUTLINE = 0.7  # intersection over union
SQUARE = 0.97  # share of the upright box around it
FEW_INKS, INKED = 6, 0.85  # so many colors cover this share of a drawing


class Doubt(Enum):
    """Whether a picture may show a solid thing in place of what the flat search found."""

    NONE = auto()
    SLIGHT = auto()
    """The backbone is asked if it is there."""
    GRAVE = auto()
    """It is needed."""


@dataclass(frozen=True, eq=False)
class Guess:
    found: FoundObject | None
    doubt: Doubt = Doubt.NONE
    is_on_white: bool = False
    """Whether it is one lump on painted white, as in a shop's picture."""

    @property
    def needs_a_look(self) -> bool:
        return self.doubt is Doubt.GRAVE or (self.doubt is Doubt.SLIGHT and is_downloaded())

    def settled(self, picture: Picture) -> FoundObject | None:
        """Let the backbone look, if need be. A likely outline stays where the two agree, since it is more exact."""
        thing = thing_in(picture) if self.needs_a_look else None
        if thing and self.found and self.doubt is Doubt.SLIGHT and overlap(thing.hull, self.found.hull) > SAME_OUTLINE:
            return self.found
        return thing or self.found


def subject_of(picture: Picture, origin: str = "The picture", opaque: Mask | None = None) -> FoundObject:
    """`opaque` is given for a cut-out. Errors call the picture `origin`."""
    return required(find_subject(picture, opaque), origin)


def required(found: FoundObject | None, origin: str) -> FoundObject:
    if found is None:
        raise CardcamError(f"{origin} shows no object; show all of it, or use --whole if it fills the picture.")
    return found


def each_object(picture: Picture, origin: str = "The picture", opaque: Mask | None = None) -> list[FoundObject]:
    """Every whole object of a sheet, in rows from the top left."""
    if opaque is not None:
        objects = [FoundObject.of(outline) for outline in cut_out_outlines(opaque)]
    else:
        pyramid = Pyramid(picture)
        outlined = _objects_in(pyramid, marks_in(pyramid, COARSE), [], smallest=0)
        objects = [found for each in outlined if not (found := _found(each, pyramid)).cut_off]
    largest = max((found.area for found in objects), default=0)
    rows: list[list[FoundObject]] = []
    for found in sorted((each for each in objects if each.area > SPECK * largest), key=lambda each: each.center[1]):
        if rows and found.center[1] < rows[-1][0].outline[:, 1].max():
            rows[-1].append(found)
        else:
            rows.append([found])
    if not rows:
        raise CardcamError(f"{origin} shows no object; lay them apart, and show all of each.")
    return [found for row in rows for found in sorted(row, key=lambda each: each.center[0])]


def whole_picture(picture: Picture) -> FoundObject:
    return FoundObject.of(UNIT_SQUARE * picture.shape[1::-1] - 0.5)


def main_object(picture: Picture, opaque: Mask | None = None, *, scan_possible: bool = True) -> FoundObject | None:
    """What a picture was taken of, as far as that can be told without the backbone."""
    return flat_guess(picture, opaque, scan_possible=scan_possible).found


def find_subject(picture: Picture, opaque: Mask | None = None, *, scan_possible: bool = True) -> FoundObject | None:
    """What a picture was taken of, flat or solid. Raises `ModelMissing` if only the backbone can tell."""
    return flat_guess(picture, opaque, scan_possible=scan_possible).settled(picture)


def flat_guess(picture: Picture, opaque: Mask | None = None, *, scan_possible: bool = True) -> Guess:
    """Without `scan_possible`, as for a camera's frame, the subject is never all of the picture."""
    pyramid, whole = Pyramid(picture), whole_picture(picture)
    if min(pyramid.size) < SMALLEST_SIDE:
        return Guess(None)
    if opaque is not None:
        return Guess(cut_out_object(opaque))
    if scan_possible and (outline := _cut_out(pyramid)) is not None:
        return Guess(FoundObject.of(outline, solid=_is_a_product(picture, outline)), is_on_white=True)
    marks = marks_in(pyramid, COARSE)
    filling = refined_with(marks, pyramid, [whole.outline])
    as_scan = max((each.score for each in filling if fills_the_frame(each, pyramid.size) and scan_possible), default=0)
    if as_scan > SURE:
        return Guess(whole)
    objects = _plain_card(pyramid, marks, as_scan) or _objects_in(pyramid, marks, filling)
    if scan_possible and _is_scan(as_scan, objects, pyramid):
        is_square = _has_shape(pyramid.size, 1)
        return Guess(whole, Doubt.GRAVE if is_square and as_scan < PLAIN_SCAN else Doubt.NONE)
    best = max(objects, key=lambda each: _prominence(each, pyramid), default=None)
    if best is None or (best.score < SURE and _off_center(best, pyramid) > AT_THE_SIDE):
        is_blank = contrast_of(pyramid) is not None and not stands_out(pyramid, np.ones((1, 1)))
        return Guess(None, Doubt.NONE if is_blank else Doubt.GRAVE)
    return Guess(_found(best, pyramid), _doubt_of(best, pyramid, scan_possible))


def _plain_card(pyramid: Pyramid, marks: Marks, as_scan: float) -> list[Proposal]:
    """The one object of the usual photograph, a sure card that is nearly alone; or else none.

    That spares the search for small objects and for shapes, none of which would be the subject.
    """
    if as_scan > POSSIBLE_SCAN:
        return []
    outlined = refined_with(marks, pyramid, rough_outlines([marks], [], OwnershipMap[Proposal](pyramid.size), weak=0))
    objects = each_pixel_once(outlined, pyramid.size)
    if len(objects) != 1 or not (card := objects[0]).is_card or fills_the_frame(card, pyramid.size):
        return []
    share = card.area / math.prod(pyramid.size)
    is_plain = card.score > CRISP and card.visible > WHOLE and share > max(PLAIN_SHARE, ALONE * marks.card.mean())
    return objects if is_plain else []


def _doubt_of(best: Proposal, pyramid: Pyramid, may_be_cropped: bool) -> Doubt:
    """The refiner takes a toy's face for a cap and a can for a card, though seldom surely."""
    share, is_shape = best.area / math.prod(pyramid.size), best.mask is None
    is_cropped = may_be_cropped and not any(_has_shape(pyramid.size, each) for each in CAMERA_SHAPES)
    is_cropped &= not (best.is_card and _has_shape(pyramid.size, 1))
    if best.score > SURELY_FLAT and (is_shape or best.is_card or share > SIZABLE):
        return Doubt.NONE
    if is_cropped and share > CROPPED_CLOSE and best.score > LIKELY_FLAT:
        return Doubt.NONE
    is_large = share > LARGE and contrast_of(pyramid) is not None
    is_likely = best.score > (LIKELY_FLAT if is_shape or is_large else LIKELY_SMALL)
    return Doubt.SLIGHT if is_likely else Doubt.GRAVE


def _has_shape(size: tuple[int, int], ratio: float) -> bool:
    return abs(max(size) / min(size) / ratio - 1) < ROUNDING


def _is_a_product(picture: Picture, outline: Points) -> bool:
    """Whether a lump on white is the photograph of a solid thing: not square like a scan, nor in a logo's few inks."""
    inside = filled(outline, picture.shape)
    colors = cv2.calcHist([picture], [0, 1, 2], inside, [16] * 3, [0, 256] * 3)
    is_square = area(outline) > SQUARE * np.ptp(outline, axis=0).prod()
    return not is_square and np.sort(colors, axis=None)[-FEW_INKS:].sum() < INKED * colors.sum()


def _objects_in(pyramid: Pyramid, marks: Marks, known: list[Proposal], smallest: float = TINY) -> list[Proposal]:
    """What is plainly an object, but not the whole picture, nor one of the refiner's that is too small to be meant."""
    outlined, shapes = proposals_in(pyramid, marks)
    least = min(smallest * math.prod(pyramid.size), SMALLEST_WIDTH**2)
    proposals = [each for each in (*known, *outlined) if each.area > least and not fills_the_frame(each, pyramid.size)]
    return each_pixel_once([*proposals, *shapes], pyramid.size)


def _is_scan(score: float, objects: list[Proposal], pyramid: Pyramid) -> bool:
    """Whether a picture that the networks doubt is a scan all the same, and its `objects` only parts of the print.

    They take many a book's cover for a scene. But a scan has its object's proportions, and a camera's only by chance.
    """
    size = pyramid.size
    if sum(each.is_card and each.score > SURE for each in objects) >= PAGE:
        return False
    if any(_has_shape(size, each) for each in CAMERA_SHAPES):
        return score > PLAIN_SCAN
    if any(_is_within_a_border(each, pyramid) for each in objects):
        return True
    return score > (LIKELY_SCAN if any(each.area > SIZABLE * math.prod(size) for each in objects) else POSSIBLE_SCAN)


def _is_within_a_border(proposal: Proposal, pyramid: Pyramid) -> bool:
    """Whether its margin is as narrow, even and flat as a printed border. No hand holds a camera so straight."""
    if not proposal.is_card or proposal.area < math.prod(pyramid.size) / 2:
        return False
    corners = proposal.exact(pyramid).outline
    margins = np.minimum(corners, np.subtract(pyramid.size, 1) - corners) / min(pyramid.size)
    rim = pyramid.resized((64, 64))[[0, -1], 8:-8].reshape(-1, 3)
    return bool(margins.max() < WIDEST_BORDER and np.ptp(margins) < EVEN and rim.std(axis=0).max() < FLAT)


def _found(proposal: Proposal, pyramid: Pyramid) -> FoundObject:
    """What only touches the picture's edge is not cut off."""
    found = FoundObject.of(proposal.exact(pyramid).outline, pyramid.size)
    in_view = shared_area(found.hull, UNIT_SQUARE * pyramid.size - 0.5) / area(found.hull)
    return replace(found, cut_off=False) if proposal.mask is not None and in_view > MOSTLY_IN_VIEW else found


def _prominence(proposal: Proposal, pyramid: Pyramid) -> float:
    """Plain, large and central."""
    return proposal.score * math.sqrt(proposal.region.area) * (1 - _off_center(proposal, pyramid)) ** 2


def _off_center(proposal: Proposal, pyramid: Pyramid) -> float:
    return math.hypot(*(proposal.hull.mean(axis=0) / pyramid.size - 0.5))


def _cut_out(pyramid: Pyramid) -> Points | None:
    """A shop's picture is one lump on a background that is painted pure white. The lump's white parts belong to it."""
    if pyramid.picture[[0, 0, -1, -1], [0, -1, 0, -1]].min() < PURE_WHITE:
        return None
    scale = 200 / max(pyramid.size)
    size = (max(round(pyramid.size[0] * scale), 1), max(round(pyramid.size[1] * scale), 1))
    darkest = np.pad(pyramid.resized(size).min(axis=2), 24, constant_values=255)
    ink = cv2.morphologyEx((darkest < PURE_WHITE - 12).astype(np.uint8), cv2.MORPH_OPEN, np.ones((2, 2), np.uint8))
    outline = _largest(cv2.morphologyEx(ink, cv2.MORPH_CLOSE, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (21, 21))))
    if outline is None or ink[filled(outline, ink.shape) > 0].sum() < 0.98 * ink.sum():
        return None
    hull = cv2.convexHull(outline).reshape(-1, 2)
    if np.min(np.ptp(hull, axis=0) / size) > 0.85:  # print that reaches all round is a scan's
        return None
    return np.asarray(((hull if area(outline) > 0.8 * area(hull) else outline) - 24) / scale - 0.5)


def _outlines(mask: Mask) -> list[Points]:
    contours = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return [clockwise(each.reshape(-1, 2)) for each in contours if cv2.contourArea(each) > SMALLEST_SIDE**2 / 4]


def _largest(mask: Mask) -> Points | None:
    return max(_outlines(mask), key=area, default=None)
