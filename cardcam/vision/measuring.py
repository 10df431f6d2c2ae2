"""From many rough quadrilaterals to a few measured cards, at a bounded cost."""

import math

import numpy as np

from cardcam.imaging.arrays import Picture
from cardcam.vision.edges import Card, fit_cards
from cardcam.vision.overlaps import is_detail_of, overlap
from cardcam.vision.quads import RoughQuad

SAME_CARD = 0.72  # intersection over union
MAX_CARDS = 128
MAX_REFUSED = 12  # rough quadrilaterals that prove false, beyond one per card; bounds the cost of clutter


def measure_quads(gray: Picture, waiting: list[RoughQuad]) -> list[Card]:
    """The cards near these rough quadrilaterals, each measured once."""
    cards: list[Card] = []
    measured: list[RoughQuad] = []
    refused: list[RoughQuad] = []
    while waiting and len(cards) < MAX_CARDS and len(refused) < MAX_REFUSED + len(cards):
        # Quadrilaterals that overlap wait for the next round, since the best of them usually settles the others.
        batch, later = _apart(waiting)
        fitted = fit_cards(gray, np.array([quad.corners for quad in batch]), np.array([quad.dark for quad in batch]))
        for quad, card in zip(batch, fitted, strict=True):
            if card is None:
                refused.append(quad)
                continue
            exact = RoughQuad(card.corners, quad.dark)
            if not _repeats(exact, measured, SAME_CARD):
                cards.append(card)
            measured += [quad, exact]
        waiting = [
            quad
            for quad in later
            if not _repeats(quad, measured, SAME_CARD)
            and not _repeats(quad, refused, 0.9)
            and not any(is_detail_of(card, quad.corners, quad.dark) for card in cards)
        ]
    return cards


def _apart(quads: list[RoughQuad]) -> tuple[list[RoughQuad], list[RoughQuad]]:
    """The best quadrilaterals that keep clear of each other's middles, and the rest."""
    batch: list[RoughQuad] = []
    later: list[RoughQuad] = []
    for quad in quads:
        crowded = len(batch) >= MAX_CARDS or any(
            math.dist(quad.center, other.center) < 0.55 * max(quad.size, other.size) for other in batch
        )
        (later if crowded else batch).append(quad)
    return batch, later


def _repeats(quad: RoughQuad, others: list[RoughQuad], least_overlap: float) -> bool:
    return any(
        other.dark == quad.dark
        and math.dist(quad.center, other.center) < 0.3 * quad.size
        and overlap(quad.corners, other.corners) > least_overlap
        for other in others
    )
