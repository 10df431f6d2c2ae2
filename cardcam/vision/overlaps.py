"""Choose among quadrilaterals that overlap: a card, a panel printed on it, a row of cards, or the mat below."""

from dataclasses import replace

import cv2
import numpy as np

from cardcam.imaging.arrays import Points
from cardcam.imaging.found import MAX_ALTERNATIVES
from cardcam.vision.edges import CRISP, Card
from cardcam.vision.quads import OPPOSITE, sides_of

MAT_CONTRAST = 4.0  # a card this much brighter than the quadrilateral around it lies on a mat
BORDER_SPAN = 0.78  # unless it reaches this far across: then that quadrilateral is its dark border


def _shared_area(a: Points, b: Points) -> float:
    return float(cv2.intersectConvexConvex(a, b)[0])


def overlap(a: Points, b: Points) -> float:
    shared = _shared_area(a, b)
    return shared and shared / (cv2.contourArea(a) + cv2.contourArea(b) - shared)


def _encloses(card: Card, corners: Points) -> bool:
    return _shared_area(card.corners, corners) > 0.8 * cv2.contourArea(corners)


def is_detail_of(card: Card, corners: Points, dark: bool) -> bool:
    """Whether a rough quadrilateral is not worth measuring: print on a crisp card, or a chance line across it."""
    if card.support < CRISP:
        return False
    shared = _shared_area(card.corners, corners)
    if shared > 0.8 * card.found.area:
        return False
    if shared > 0.8 * cv2.contourArea(corners):
        return dark
    return 0.35 * min(card.found.area, cv2.contourArea(corners)) < shared


def whole_cards(cards: list[Card]) -> list[Card]:
    """Of quadrilaterals that overlap, those that are cards: not a panel of one, a row of several, or their mat."""
    cards = sorted(cards, key=lambda card: -card.found.area)
    kept: list[Card] = []
    for index, card in enumerate(cards):
        parts = [other for other in cards[index + 1 :] if _encloses(card, other.corners)]
        if not _is_row(card, parts) and not _is_mat(card, parts):
            kept.append(card)
    # The better edges win, but a panel printed on a card must be much better than the card to displace it.
    inner = [any(_is_print_on(big, card) for big in kept[:index]) for index, card in enumerate(kept)]
    ranked = sorted((card for card, inside in zip(kept, inner, strict=True) if not inside), key=lambda c: -c.support)
    kept = []
    for card in ranked:
        if not any(_collide(card, other) for other in kept):
            kept.append(card)
    return [_with_alternatives(card, cards) for card in kept]


def _is_print_on(big: Card, small: Card) -> bool:
    """A card and the sheen beside it also make a large quadrilateral, with a poorer edge than the card's own."""
    if not _encloses(big, small.corners):
        return False
    sheen = small.support > big.support + 0.05 and small.found.area > big.found.area / 2
    return small.found.dark or (big.support > CRISP and not (sheen and _corners_on_edge(small, big) >= 2))


def _with_alternatives(card: Card, cards: list[Card]) -> Card:
    """A border, a sleeve or a sheen gives a second quadrilateral that the gallery may know instead."""
    rivals = [other.found for other in cards if other is not card and overlap(card.corners, other.corners) > 0.3]
    return replace(card, found=replace(card.found, alternatives=tuple(rivals[: MAX_ALTERNATIVES - 1])))


def _collide(a: Card, b: Card) -> bool:
    return _shared_area(a.corners, b.corners) > 0.35 * min(a.found.area, b.found.area)


def _is_row(card: Card, parts: list[Card]) -> bool:
    """Whether blur has merged cards that lie side by side: like ones, unlike the halves of a card with a stripe."""
    alike = [part for part in parts if part.found.dark == card.found.dark and (part.clear > 0.5 or _is_even(part))]
    flush = [part for part in alike if _corners_on_edge(part, card) >= 2]
    pair = any(_shared_area(a.corners, b.corners) < 0.1 * b.found.area for a in flush for b in flush)
    return pair and sum(part.found.area for part in alike) > 0.6 * card.found.area


def _is_even(card: Card) -> bool:
    lengths = sides_of(card.corners)[1]
    return card.support > CRISP and (lengths / lengths[OPPOSITE]).max() < 1.15


def _corners_on_edge(part: Card, whole: Card) -> int:
    depths = (cv2.pointPolygonTest(whole.corners, corner.tolist(), True) for corner in part.corners)
    return sum(depth < 0.04 * part.found.width for depth in depths)


def _lies_on(card: Card, mat: Card) -> bool:
    return card.inside > MAT_CONTRAST * mat.inside and card.outside < 2.5 * mat.inside + 0.01


def _is_mat(card: Card, parts: list[Card]) -> bool:
    lying_on = [part for part in parts if not part.found.dark and _lies_on(part, card)]
    sides, lengths, _ = sides_of(card.corners)
    spans = [(np.ptp(part.corners @ sides.T, axis=0) / lengths**2).max() for part in lying_on]
    return bool(spans) and max(spans) < BORDER_SPAN
