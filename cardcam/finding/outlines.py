"""Outline a frame's objects with no gallery: propose, refine, and give each pixel to one of them."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from cardcam.finding.cards import card_proposals
from cardcam.finding.finder import STRIDE, Marks, marks_in
from cardcam.finding.proposal import PLAIN, Proposal
from cardcam.finding.refiner import refined
from cardcam.finding.shapes import shape_proposals
from cardcam.imaging.arrays import Points
from cardcam.imaging.geometry import box_around, overlap, quad_around
from cardcam.imaging.pyramid import Pyramid
from cardcam.imaging.region import OwnershipMap

COARSE, FINE, FINEST = (
    176,
    400,
    680,
)  # sides of the finder's copies; at FINE it sees what is a twentieth of a frame wide
MOST_ENLARGED = 1.2  # times the frame's own side
CROWD, SMALL_SIDE = 12, 60  # so many corners with sides this short, in pixels of the fine copy, call for the finest
STRONG_MARK = 0.4
ALIKE = 0.8  # intersection over union of rough outlines that the refiner would take to one place
WEAK_OUTLINES = 10  # are refined, beside those that are strong
MOST_OUTLINES = 96
MOSTLY_FREE = 0.5  # share of what shows of an object
SIZE_BONUS = 0.15  # of a score, for each factor of e in area: of two nested outlines, the smaller is a printed panel


def objects_in(pyramid: Pyramid, known: Sequence[Proposal] = ()) -> list[Proposal]:
    """What is plainly an object, whatever the gallery holds. Some may be `known` already."""
    outlined, shapes = proposals_in(pyramid)
    return each_pixel_once([*known, *outlined, *shapes], pyramid.size)


def proposals_in(pyramid: Pyramid) -> tuple[list[Proposal], list[Proposal]]:
    """All that the refiner outlines, however unsure, and all the shapes on a plain background."""
    scales = [marks_in(pyramid, COARSE), *finer_marks(pyramid)]
    shapes = shape_proposals(pyramid, scales[0].hand)
    return refined(pyramid, rough_outlines(scales, shapes, OwnershipMap[Proposal](pyramid.size))), shapes


def finer_marks(pyramid: Pyramid) -> list[Marks]:
    """The finder's marks for small objects, at as many scales as the frame's size and its crowd call for."""
    largest = MOST_ENLARGED * math.sqrt(pyramid.size[0] * pyramid.size[1])
    if largest < (COARSE + FINE) / 2:
        return []
    marks = marks_in(pyramid, min(FINE, largest))
    sides = np.hypot(*marks.ahead[marks.scores > STRONG_MARK].T) / marks.cell.mean() * STRIDE
    crowded = np.count_nonzero(sides < SMALL_SIDE) >= CROWD
    return [marks, marks_in(pyramid, FINEST)] if crowded and largest > FINEST else [marks]


def rough_outlines(
    scales: Sequence[Marks], shapes: Sequence[Proposal], taken: OwnershipMap[Any], weak: int = WEAK_OUTLINES
) -> list[Points]:
    """The quadrilaterals that are worth refining: every strong one and a few `weak` ones, if they are not taken."""
    rough = card_proposals(scales)
    rough += [Proposal(*each) for marks in scales for each in zip(marks.round_boxes, marks.round_scores, strict=True)]
    for shape in shapes:
        corners = quad_around(shape.outline)
        rough.append(Proposal(box_around(shape.outline) if corners is None else corners, shape.score))
    kept: list[Points] = []
    for proposal in sorted(rough, key=lambda each: -each.score):
        if len(kept) == MOST_OUTLINES or (proposal.score < PLAIN and not weak):
            break
        is_free = not (taken.owners and taken.is_taken(proposal.region, 1 - ALIKE))
        if is_free and all(overlap(proposal.outline, other) < ALIKE for other in kept):
            kept.append(proposal.outline)
            weak -= proposal.score < PLAIN
    return kept


def each_pixel_once(proposals: Iterable[Proposal], size: tuple[int, int]) -> list[Proposal]:
    """Of the plain proposals, those that show something which no more prominent one does."""
    owned = OwnershipMap[Proposal](size)
    for proposal in sorted((each for each in proposals if each.score > PLAIN), key=prominence, reverse=True):
        if not owned.is_taken(proposal.region, MOSTLY_FREE):
            owned.claim(proposal, proposal.region)
    return owned.owners


def prominence(proposal: Proposal) -> tuple[bool, float]:
    """Sorts what the refiner vouches for above mere shapes, and then by score and size."""
    return proposal.mask is not None, proposal.score + SIZE_BONUS * math.log(proposal.region.area + 1)
