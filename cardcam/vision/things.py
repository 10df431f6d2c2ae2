"""Tell a card with a hand on it from a thing with a square part."""

from dataclasses import replace

import cv2
import numpy as np

from cardcam.imaging.arrays import Picture
from cardcam.imaging.found import MAX_ALTERNATIVES, FoundObject
from cardcam.vision.edges import CRISP, Card

PROTRUSION = 0.03  # of a card's area; less than this beyond its edges is a halo
SAME_COLOR = 0.025  # in each channel's share of the codes; skin differs from paper by 0.05 or more


def cards_or_blobs(cards: list[Card], blobs: list[FoundObject], picture: Picture) -> list[FoundObject]:
    """An outline that holds a quadrilateral is a card and the hand on it, or a thing with a square part."""
    objects = {card: card.found for card in cards}
    things = []
    for blob in blobs:
        within = [card for card in cards if card in objects and _holds(blob, card.found)]
        if not within:
            if not any(card.found.contains(*blob.center) for card in cards):
                things.append(blob)
        elif blob.cut_off or (len(within) > 1 and sum(card.found.area for card in within) > 0.6 * blob.area):
            continue
        elif not any(map(_is_plainly_card, within)) or (len(within) == 1 and _goes_on(within[0].found, blob, picture)):
            things.append(replace(blob, alternatives=tuple(objects.pop(card) for card in within)[:MAX_ALTERNATIVES]))
        elif len(within) == 1:
            found = within[0].found
            objects[within[0]] = replace(found, alternatives=(*found.alternatives, blob))
    if any(not found.cut_off for found in objects.values()):  # beside a whole card, these are the arm and the room
        things = [thing for thing in things if not thing.cut_off]
    return [*objects.values(), *things]


def is_beyond_doubt(card: Card) -> bool:
    """Whether a card is so straight and stands so free that no other reading of it is worth a search."""
    return not card.found.dark and card.clear > 0.9 and max(card.found.bows) < 0.02 * card.found.width


def _holds(blob: FoundObject, card: FoundObject) -> bool:
    return blob.area > (1.1 if card.dark else 0.7) * card.area and blob.contains(*card.center)


def _is_plainly_card(card: Card) -> bool:
    return not card.found.dark and card.support > CRISP - 0.05 and card.clear > 0.35


def _goes_on(card: FoundObject, blob: FoundObject, picture: Picture) -> bool:
    """Whether the blob continues past the card in the card's own color, as a bottle does and a hand does not."""
    left, top, across, down = cv2.boundingRect(blob.outline)
    step = max(1, round(card.width / 24))
    pixels = picture[max(top, 0) : top + down : step, max(left, 0) : left + across : step]
    masks = np.zeros((2, *pixels.shape[:2]), np.uint8)
    for mask, found in zip(masks, (card, blob), strict=True):
        cv2.fillPoly(mask, [np.rint((found.outline - (max(left, 0), max(top, 0))) / step).astype(np.int32)], 1)
    reach = 2 * round(1.2 + 0.7 * max(card.ramps) / step) + 1
    face, rest = pixels[masks[0] > 0], pixels[masks[1] > cv2.dilate(masks[0], np.ones((reach, reach), np.uint8))]
    if len(rest) <= PROTRUSION * len(face) or not len(face):
        return False
    paper = face[face[:, 1] >= np.median(face[:, 1])].mean(axis=0)
    rest = rest[rest[:, 1] > 0.4 * paper[1]]
    if len(rest) <= PROTRUSION * len(face):
        return False
    color = rest.mean(axis=0)
    return bool(np.abs(color / color.sum() - paper / paper.sum()).max() < SAME_COLOR)
