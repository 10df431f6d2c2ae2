"""Run the proposers that need no gallery, and tell which of their proposals are plainly objects."""

from dataclasses import dataclass

from cardcam.finding.cards import card_proposals
from cardcam.finding.finder import Marks, marks_in
from cardcam.finding.proposal import Proposal
from cardcam.finding.shapes import shape_proposals
from cardcam.imaging.arrays import Points
from cardcam.imaging.geometry import area, corners_of, overlap, shared_area
from cardcam.imaging.pyramid import Pyramid

SCALES = (176, 400)  # sides of the finder's copies: for what fills the frame, and for what is a twentieth as wide
MOST_ENLARGED = 1.2
ROUGH_FILL = 0.9  # a shape that fills this much of a quadrilateral may be a card that the finder missed
PLAIN_CARD = 0.5  # strengths of a proposal
SURE_CARD = 0.7
PLAIN_SHAPE = 0.45
SAME_OBJECT = 0.5  # share of the smaller of two outlines that lies in the other


@dataclass(frozen=True, eq=False)
class Survey:
    cards: list[Proposal]
    shapes: list[Proposal]
    marks: list[Marks]
    """Coarsest first."""

    def objects(self) -> list[Proposal]:
        """What is there whatever the gallery holds, each thing once."""
        shapes = _each_once([each for each in self.shapes if each.strength > PLAIN_SHAPE])
        cards = sorted((each for each in self.cards if each.strength > PLAIN_CARD), key=lambda each: -each.strength)
        cards = [card for card in cards if not any(_is_panel_of(card, other) for other in cards)]
        sure = [card for card in cards if card.strength > SURE_CARD or not any(_is_part_of(card, s) for s in shapes)]
        return _each_once(sure + shapes)


def survey(pyramid: Pyramid, scales: tuple[int, ...] = SCALES) -> Survey:
    native = (pyramid.size[0] * pyramid.size[1]) ** 0.5
    marks = [marks_in(pyramid, side) for side in scales if side == scales[0] or side < MOST_ENLARGED * native]
    shapes = shape_proposals(pyramid, marks[0].hand)
    boxy = [(corners_of(shape.outline, ROUGH_FILL), shape.strength) for shape in shapes]
    boxes = [Proposal(corners, PLAIN_CARD * strength) for corners, strength in boxy if corners is not None]
    return Survey(card_proposals(marks) + boxes, shapes, marks)


def coincide(first: Points, second: Points) -> bool:
    """Whether two convex outlines mark one object, or an object and a part of it."""
    return shared_area(first, second) > SAME_OBJECT * min(area(first), area(second))


def _each_once(proposals: list[Proposal]) -> list[Proposal]:
    kept: list[Proposal] = []
    for proposal in proposals:
        if not any(coincide(proposal.hull, other.hull) for other in kept):
            kept.append(proposal)
    return kept


def _is_part_of(card: Proposal, shape: Proposal) -> bool:
    """Whether the card is only the squarest part of a thing."""
    return (
        coincide(card.hull, shape.hull)
        and area(shape.outline) > 0.5 * area(card.outline)
        and overlap(card.hull, shape.hull) < 0.87
    )


def _is_panel_of(inner: Proposal, outer: Proposal) -> bool:
    size = area(inner.outline)
    within = shared_area(inner.hull, outer.hull) > 0.95 * size and 0.15 < size / area(outer.outline) < 0.6
    return within and outer.strength > 0.8 * inner.strength
