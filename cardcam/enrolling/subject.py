"""What a picture was taken of, or why it cannot be enrolled.

The subject is the whole picture (a scan or a catalog picture), its opaque part, a card or cover in a photograph, or a
shape on a plain background. An inner panel is never the subject: in doubt, the larger outline is the safer one.
"""

import math
from dataclasses import replace

import cv2
import numpy as np

from cardcam.enrolling.transparent import cut_out_object, cut_out_outlines
from cardcam.errors import CardcamError
from cardcam.finding.edges import on_edges
from cardcam.finding.proposal import Proposal
from cardcam.finding.shapes import contrast_of
from cardcam.finding.survey import SURE_CARD, Survey, survey
from cardcam.imaging.arrays import Mask, Picture, Points
from cardcam.imaging.found import FoundObject
from cardcam.imaging.geometry import UNIT_SQUARE, area, clockwise, filled, from_unit_square, mapped
from cardcam.imaging.pyramid import Pyramid

SCALES = (160, 320)  # a subject is mostly large
WIDEST_BORDER = 0.075  # of a card's width; a black border looks like a thin strip of dark table, but is even
PRINT_AT_RIM = (
    0.35,
    0.7,
)  # the finder's mean probability of a card at the picture's edge, around a small or large outline
SHEET_SCALES = (176, 400, 700)
SPECK = 0.1  # of the largest object on a sheet
CAMERA_SHAPES = (4 / 3, 16 / 9)  # a scan has its object's proportions, and these only by chance
SQUARE_ON = 0.02  # of an object's size: no hand holds a camera as straight as a scanner is
AT_THE_SIDE = 0.27  # of the picture, from its middle: something doubtful out there is a piece of the room
CROPPED = 0.6  # an object that takes this share of a picture was cropped to a thin margin on purpose
PURE_WHITE = 252
LEAST_DETAIL = 4.0  # codes
TINTED = 12  # codes between channels
SMALLEST_SIDE = 24  # pixels

_ALONG = np.linspace(0.2, 0.8, 12)


def subject_of(picture: Picture, origin: str = "The picture", opaque: Mask | None = None) -> FoundObject:
    """`opaque` is given for a cut-out. Errors call the picture `origin`."""
    found = main_object(picture, opaque)
    if found is None:
        raise CardcamError(f"{origin} shows no object; show all of it, or use --whole if it fills the picture.")
    return found


def each_object(picture: Picture, origin: str = "The picture", opaque: Mask | None = None) -> list[FoundObject]:
    """Every whole object of a sheet, in rows from the top left."""
    pyramid = Pyramid(picture)
    if opaque is not None:
        outlines = cut_out_outlines(opaque)
    else:
        outlines = [each.on_edges(pyramid).outline for each in survey(pyramid, SHEET_SCALES).objects]
    objects = [
        found
        for outline in outlines
        if not (found := FoundObject.of(outline, None if opaque is not None else pyramid.size)).cut_off
    ]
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
    """What a picture was taken of. Without `scan_possible`, as for a camera's frame, that is never all of it."""
    pyramid = Pyramid(picture)
    if min(pyramid.size) < SMALLEST_SIDE:
        return None
    if opaque is not None:
        return cut_out_object(opaque)
    if (outline := _cut_out(pyramid)) is not None:
        return FoundObject.of(outline)
    seen = survey(pyramid, SCALES)
    best = max(seen.objects, key=lambda proposal: _prominence(proposal, pyramid), default=None)
    shape = max(pyramid.size) / min(pyramid.size)
    from_camera = not scan_possible or any(abs(shape - each) < 0.004 for each in CAMERA_SHAPES)
    if not from_camera and _is_scan(pyramid, seen, best):
        return whole_picture(picture) if pyramid.resized((24, 24)).std(axis=(0, 1)).max() > LEAST_DETAIL else None
    if best is None or (best.strength < SURE_CARD and _off_center(best, pyramid) > AT_THE_SIDE):
        return None
    found = FoundObject.of(best.on_edges(pyramid).outline, pyramid.size)
    return replace(found, cut_off=False) if found.area > CROPPED * picture[..., 0].size and not from_camera else found


def _prominence(proposal: Proposal, pyramid: Pyramid) -> float:
    """Plain, large and central."""
    return float(proposal.strength * math.sqrt(area(proposal.outline)) * (1 - _off_center(proposal, pyramid)) ** 2)


def _off_center(proposal: Proposal, pyramid: Pyramid) -> float:
    return math.hypot(*(proposal.hull.mean(axis=0) / pyramid.size - 0.5))


def _is_scan(pyramid: Pyramid, seen: Survey, best: Proposal | None) -> bool:
    """Whether the best outline is only a part of the print, in a picture that no camera took as it is."""
    if best is None:
        return True
    size, chart = np.array(pyramid.size), seen.marks[0].card
    share, off_center = area(best.outline) / size.prod(), _off_center(best, pyramid)
    print_at_rim = np.concatenate([chart[0], chart[-1], chart[:, 0], chart[:, -1]]).mean()
    if print_at_rim > PRINT_AT_RIM[int(share > 0.4)] and not (best.is_card and best.strength > SURE_CARD):
        return True
    if not best.is_card:
        return not _stands_alone(pyramid, best)
    corners = on_edges(pyramid, best.outline)
    skew = float(np.abs(corners - np.roll(corners, 1, axis=0)).min(axis=1).max() / math.sqrt(area(corners)))
    margins = np.minimum(corners, size - 1 - corners) / size.min()
    if skew < SQUARE_ON and np.median(margins) < WIDEST_BORDER and np.ptp(np.sort(margins, axis=None)[:6]) < SQUARE_ON:
        return not _is_paper_on_a_table(pyramid, corners)
    if _stands_alone(pyramid, best):
        return False
    # Whoever crops a photograph leaves its subject large and in the middle, and seldom quite straight.
    cropped_to_it = share > 0.25 and off_center < 0.1 and (skew > SQUARE_ON / 2 or best.strength > SURE_CARD)
    return not (cropped_to_it or (best.strength > SURE_CARD and skew > 3 * SQUARE_ON and share > 0.02))


def _is_paper_on_a_table(pyramid: Pyramid, corners: Points) -> bool:
    """Whether it has a white margin of its own, and what is around it is darker, but not a printer's black."""
    ring = np.array(
        [[(at, depth), (at, 1 - depth), (depth, at), (1 - depth, at)] for depth in (0.02, -0.015) for at in _ALONG]
    )
    places = mapped(ring.reshape(2, -1, 2), from_unit_square(corners))
    inner, outer = cv2.remap(pyramid.picture, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    paper, around = np.quantile(inner, 0.2, axis=0), np.median(outer, axis=0)
    return bool(np.ptp(paper) < 0.2 * paper.max() and around.max() < 0.7 * paper.min() and np.ptp(around) > TINTED)


def _stands_alone(pyramid: Pyramid, proposal: Proposal) -> bool:
    """Whether it lies on a plain background, with next to nothing else."""
    contrast = contrast_of(pyramid)
    if contrast is None:
        return False
    inside = filled(proposal.hull * contrast.codes.shape[::-1] / pyramid.size, contrast.codes.shape)
    own, rest = contrast.codes[inside > 0], contrast.codes[cv2.dilate(inside, np.ones((7, 7), np.uint8)) == 0]
    return bool(np.sum(rest > np.quantile(own, 0.75) / 2) < 0.15 * own.size)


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
