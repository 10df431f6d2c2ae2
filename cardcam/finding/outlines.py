"""Outline a frame's objects with no gallery: propose, refine, and give each pixel to one of them."""

import heapq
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
from cardcam.imaging.geometry import UNIT_SQUARE, area, box_around, corners_of, overlap, quad_around, shared_area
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
SAME = 0.99  # and of the very same outline
WEAK_OUTLINES = 10  # are refined, beside those that are strong
MOST_OUTLINES = 96
SURE_CARD, DOUBTFUL = 0.9, 0.3  # the finder's probability, and the refiner's score
SHOWS_EDGES = 0.75  # the finder's probability that is enough for an outline with edges in view
CERTAIN = 0.93  # the refiner's score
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
    """Refine these outlines, and correct their scores by how surely the finder sees a card within each.

    To the refiner, a sheet of paper with a card on it is much like an ace, and a ball much like a cap. And where it
    doubts only its corners, there is an object all the same.
    """
    proposals = []
    for each in refined(pyramid, outlines):
        score, on_card = each.score, float(marks.at(marks.card, each.region.places[None], outside=1).mean())
        if each.area > (LARGE if each.is_card else LARGE_DISC) * math.prod(pyramid.size):
            score *= on_card if fills_the_frame(each, pyramid.size) else min(on_card / SHOWS_EDGES, 1)
        if each.is_card and on_card > SURE_CARD and score > DOUBTFUL:
            score = max(score, PLAIN + score / 100)
        proposals.append(replace(each, score=score))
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
    scales: Sequence[Marks],
    shapes: Sequence[Proposal],
    taken: OwnershipMap[Any],
    weak: int = WEAK_OUTLINES,
    tried: Sequence[Points] = (),
) -> list[Points]:
    """The quadrilaterals that are worth refining: every strong one and a few `weak` ones, if they are not taken.

    Those that have been `tried` count, but are left out.
    """
    rough = blob_proposals(scales[0])
    rough += [Proposal(*each) for marks in scales for each in zip(marks.round_boxes, marks.round_scores, strict=True)]
    for shape in shapes:
        corners = quad_around(shape.outline)
        rough.append(Proposal(box_around(shape.outline) if corners is None else corners, shape.score))
    kept: list[Points] = []
    rough.sort(key=lambda each: -each.score)
    for proposal in heapq.merge(card_proposals(scales, taken=taken), rough, key=lambda each: -each.score):
        if len(kept) == MOST_OUTLINES or (proposal.score < PLAIN and not weak):
            break
        is_new = all(overlap(proposal.outline, other) < ALIKE for other in kept)
        if is_new and not (taken.owners and taken.is_taken(proposal.region, 1 - ALIKE)):
            kept.append(proposal.outline)
            weak -= proposal.score < PLAIN
    return [each for each in kept if all(overlap(each, other) < SAME for other in tried)]


def each_pixel_once(proposals: Iterable[Proposal], size: tuple[int, int]) -> list[Proposal]:
    """Of the plain proposals, those that show something which no more prominent one does."""
    owned, plain = OwnershipMap[Proposal](size), [each for each in proposals if each.score > PLAIN]
    for proposal in sorted(plain, key=lambda each: prominence(each, plain), reverse=True):
        if not owned.is_taken(proposal.region, MOSTLY_FREE):
            owned.claim(proposal, proposal.region)
    return owned.owners


def prominence(proposal: Proposal, others: Sequence[Proposal]) -> tuple[bool, float]:
    """Sorts the refiner's outlines above mere shapes, and each by score and size.

    So a card wins over the shape that it makes with its shadow, and over its own panels.
    """
    is_ground = proposal.score < CERTAIN and _holds_several(
        proposal, [each for each in others if each.is_card or proposal.score < SURE]
    )
    is_object = proposal.mask is not None and not (is_ground or _is_part(proposal, others))
    return is_object, proposal.score + SIZE_BONUS * math.log(proposal.region.area + 1)


def _is_part(proposal: Proposal, others: Sequence[Proposal]) -> bool:
    """Whether it is a part of one thing that stands out of the background more plainly, as its label is of a jar."""
    if proposal.score > CERTAIN:
        return False
    for shape in (
        each for each in others if each.mask is None and not each.is_card and each.score > proposal.score * ALIKE
    ):
        if min(shared_area(proposal.hull, shape.hull), area(shape.hull)) > MOSTLY_FREE * proposal.area:
            is_that_card = (
                proposal.is_card
                and overlap(proposal.outline, shape.hull) > ALIKE
                and corners_of(shape.outline) is not None
            )
            if not (is_that_card or _holds_several(shape, others)) and (
                shape.score > proposal.score or proposal.score < SURE
            ):
                return True
    return False


def _holds_several(outer: Proposal, others: Sequence[Proposal]) -> bool:
    """Whether several sure objects lie within it, as on a mat or in a heap."""
    sure = (each for each in others if each.score > SURE and each.mask and each.area < outer.area / 2)
    return sum(shared_area(each.hull, outer.hull) > ALIKE * each.area for each in sure) > 1
