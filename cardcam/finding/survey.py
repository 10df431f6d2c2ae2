"""Run the proposers that need no gallery, and tell which of their proposals are plainly objects."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from cardcam.finding.cards import card_proposals, spills
from cardcam.finding.finder import STRIDE, Marks, marks_in
from cardcam.finding.proposal import Proposal
from cardcam.finding.shapes import shape_proposals, stands_out
from cardcam.imaging.arrays import Points
from cardcam.imaging.geometry import area, from_unit_square, mapped, overlap, quad_around, shared_area
from cardcam.imaging.pyramid import Pyramid

SCALES = (176, 400)  # sides of the finder's copies: for what fills the frame, and for what is a twentieth as wide
CROWD, SMALL_SIDE = 12, 60  # so many corners with sides this short, in the finest copy, call for a closer look
CLOSER = 1.7
LARGE = 30  # pixels of the coarsest copy: the side of a square as large as a card that is surely seen there
HINT, SURE_SPOT = 0.5, 0.9  # the finder's scores of a corner, and of a card
MOST_ENLARGED = 1.2
ROUGH_FILL = 0.87  # a shape that fills this much of a quadrilateral may be a card that the finder missed
PLAIN_CARD = 0.5  # strengths of a proposal
SURE_CARD = 0.7
PLAIN_SHAPE = 0.45
SPILL_COST = 0.3
SPREADS = (0.4, 0.82)  # a blurred card's area, over that of its light
SAME_OBJECT = 0.5  # share of the smaller of two outlines that lies in the other


@dataclass(frozen=True, eq=False)
class Survey:
    cards: list[Proposal]
    shapes: list[Proposal]
    marks: list[Marks]
    """Coarsest first."""
    blurred: Sequence[Proposal] = ()
    """Cards on a plain background, outlined at half their light. Under heavy blur, that beats the finder."""

    @cached_property
    def objects(self) -> list[Proposal]:
        """What is there whatever the gallery holds, each thing once."""
        shapes = [each for each in self.shapes if each.strength > PLAIN_SHAPE]
        cards = [each for each in self.cards if each.strength > PLAIN_CARD]
        doubts = SPILL_COST * spills(self.marks[-1], cards) - [each.strength for each in cards]
        cards = [cards[place] for place in np.argsort(doubts)]
        larger = np.array([[0.15], [0.6]]) * [card.area for card in cards]
        cards = _each_once(
            cards,
            lambda card: any(
                _is_panel_of(card, cards[i]) for i in np.flatnonzero((larger[0] < card.area) & (card.area < larger[1]))
            ),
        )
        return _each_once([card for card in cards if not _is_part_of_thing(card, cards, self.shapes)] + shapes)


def glance(pyramid: Pyramid) -> Survey:
    """Only the large cards, for a tenth of a survey's time."""
    marks = marks_in(pyramid, SCALES[0])
    strong = max(int(np.count_nonzero(marks.scores > HINT)), 3)
    large = (LARGE * marks.cell.mean() / STRIDE) ** 2
    return Survey(
        [card for card in card_proposals([marks], 0.8 * PLAIN_CARD, 2 * strong) if card.area > large], [], [marks]
    )


def shows_more(pyramid: Pyramid, glanced: Survey, explained: Sequence[Points]) -> bool:
    """Whether a survey may find something beside these outlines."""
    marks = glanced.marks[0]
    if not explained or marks.strongest_corner(marks.beside(explained, 3)) > HINT:
        return True
    # A card that is too small to show corners here is a spot on the map of cards.
    left = marks.beside(explained)
    _, spots, boxes, _ = cv2.connectedComponentsWithStats((marks.card > 0.5).view(np.uint8))
    sure = np.unique(spots[(marks.card > SURE_SPOT) & left]).astype(np.intp)
    return bool((boxes[sure, cv2.CC_STAT_AREA] < (LARGE / STRIDE) ** 2).any()) or stands_out(pyramid, left)


def survey(pyramid: Pyramid, scales: tuple[int, ...] = SCALES, glanced: Survey | None = None) -> Survey:
    native = (pyramid.size[0] * pyramid.size[1]) ** 0.5
    marks = [glanced.marks[0] if glanced else marks_in(pyramid, scales[0])]
    marks += [marks_in(pyramid, side) for side in scales[1:] if side < MOST_ENLARGED * native]
    sides = np.hypot(*marks[-1].ahead[marks[-1].scores > 0.4].T) / marks[-1].cell.mean() * STRIDE
    if np.sum(sides < SMALL_SIDE) >= CROWD and CLOSER * scales[-1] < MOST_ENLARGED * native:
        marks.append(marks_in(pyramid, CLOSER * scales[-1]))
    shapes = shape_proposals(pyramid, marks[0].hand)
    boxes = {
        shape: Proposal(corners, SURE_CARD * shape.strength * (shape.area / area(corners)) ** 3)
        for shape in shapes
        if (corners := quad_around(shape.outline)) is not None and shape.area > ROUGH_FILL * area(corners)
    }
    blurred = [box for shape, box in boxes.items() if _is_core(shape, shapes)]
    return Survey([*card_proposals(marks), *boxes.values()], shapes, marks, blurred)


def _is_core(shape: Proposal, shapes: list[Proposal]) -> bool:
    """Whether it is the tightest outline of a plain thing, which blur spreads well beyond it."""
    same = [each for each in shapes if overlap(shape.hull, each.hull) > SPREADS[0]]
    return all(each.area >= shape.area for each in same) and any(
        each.strength > PLAIN_SHAPE and shape.area < SPREADS[1] * each.area for each in same
    )


def coincide(first: Points, second: Points) -> bool:
    """Whether two convex outlines mark one object, or an object and a part of it."""
    return shared_area(first, second) > SAME_OBJECT * min(area(first), area(second))


def _each_once(proposals: list[Proposal], left_out: Callable[[Proposal], bool] = lambda _: False) -> list[Proposal]:
    kept: list[Proposal] = []
    for proposal in proposals:
        if not any(coincide(proposal.hull, other.hull) for other in kept) and not left_out(proposal):
            kept.append(proposal)
    return kept


def _is_part_of_thing(card: Proposal, cards: list[Proposal], shapes: list[Proposal]) -> bool:
    """Whether it is only the squarest part of a shape, which is not a heap of cards."""
    around = [
        each for each in shapes if coincide(card.hull, each.hull) and area(each.outline) > 0.5 * area(card.outline)
    ]
    if not around or around[0].strength < PLAIN_SHAPE:
        return False
    # Blur carries a card's light past its edge, alike on opposite sides.
    concentric = math.dist(card.outline.mean(axis=0), cv2.minAreaRect(around[0].hull)[0]) < 0.025 * math.sqrt(
        area(card.outline)
    )
    if any(overlap(card.hull, each.hull) > 0.87 for each in around if concentric or each.strength > PLAIN_SHAPE):
        return False
    alone = not any(
        other is not card and other.strength > SURE_CARD and shared_area(other.hull, around[0].hull) for other in cards
    )
    return card.strength < SURE_CARD or (alone and around[0].strength > card.strength + 0.2)


def _is_panel_of(inner: Proposal, outer: Proposal) -> bool:
    """A panel has a margin all round. A card within an outline drawn around two has none."""
    if outer.strength < 0.8 * inner.strength or not shared_area(inner.hull, outer.hull):
        return False
    return bool(np.abs(mapped(inner.outline, np.linalg.inv(from_unit_square(outer.outline))) - 0.5).max() < 0.47)
