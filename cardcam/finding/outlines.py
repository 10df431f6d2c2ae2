"""Outline a frame's objects with no gallery: propose, refine, and give each pixel to one of them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from cardcam.finding.cards import blob_proposals, card_proposals
from cardcam.finding.finder import STRIDE, Marks, marks_in
from cardcam.finding.proposal import PLAIN, SURE, Proposal
from cardcam.finding.refiner import refined
from cardcam.finding.shapes import shape_proposals
from cardcam.imaging.arrays import Points
from cardcam.imaging.geometry import UNIT_SQUARE, box_around, overlap, quad_around, shared_area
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
SMALL_PART = 0.12  # of a shape's area; a card of a heap is larger
LARGE, LARGE_DISC = 0.25, 0.015  # shares of the frame
FILLING = 0.89  # intersection over union with the frame
MOSTLY_FREE = 0.5  # share of what shows of an object
SIZE_BONUS = 0.15  # of a score, for each factor of e in area: of two nested outlines, the smaller is a printed panel


def proposals_in(pyramid: Pyramid, coarse: Marks) -> tuple[list[Proposal], list[Proposal]]:
    """All that the refiner outlines, however unsure, and all the shapes on a plain background."""
    shapes = shape_proposals(pyramid, coarse.hand)
    outlines = rough_outlines([coarse, *finer_marks(pyramid)], shapes, OwnershipMap[Proposal](pyramid.size))
    return refined_with(coarse, pyramid, outlines), shapes


def refined_with(marks: Marks, pyramid: Pyramid, outlines: Sequence[Points]) -> list[Proposal]:
    """Refine these outlines, and score each large one only as high as the finder, too, sees a card within it.

    To the refiner, a sheet of paper with a card on it is much like an ace, and a ball much like a cap.
    """
    proposals = refined(pyramid, outlines)
    for place, each in enumerate(proposals):
        if each.area > (LARGE if each.is_card else LARGE_DISC) * math.prod(pyramid.size):
            on_card = float(marks.at(marks.card, each.region.places[None], outside=1).mean())
            proposals[place] = replace(each, score=each.score * on_card)
    return proposals


def fills_the_frame(proposal: Proposal, size: tuple[int, int]) -> bool:
    return proposal.is_card and overlap(proposal.outline, UNIT_SQUARE * size - 0.5) > FILLING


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
    rough = card_proposals(scales) + blob_proposals(scales[0])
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
    owned, plain = OwnershipMap[Proposal](size), [each for each in proposals if each.score > PLAIN]
    for proposal in sorted(plain, key=lambda each: prominence(each, plain), reverse=True):
        if not owned.is_taken(proposal.region, MOSTLY_FREE):
            owned.claim(proposal, proposal.region)
    return owned.owners


def prominence(proposal: Proposal, others: Sequence[Proposal]) -> tuple[bool, float]:
    """Sorts the refiner's outlines above mere shapes, and each by score and size.

    So a card wins over the shape that it makes with its shadow. But a thing that plainly stands out of the background
    wins over a small or doubtful part of itself, as a mug does over its rim.
    """
    shapes = [each for each in others if each.mask is None and each.score > SURE]
    is_part = any(
        shared_area(proposal.hull, each.hull) > MOSTLY_FREE * proposal.area
        and (proposal.score < SURE or proposal.area < SMALL_PART * each.area)
        and overlap(proposal.hull, each.hull) < ALIKE
        for each in shapes
    )
    return proposal.mask is not None and not is_part, proposal.score + SIZE_BONUS * math.log(proposal.region.area + 1)
