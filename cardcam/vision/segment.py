"""Find the objects in a frame: cards by their four edges, and anything else by its outline."""

import math
from dataclasses import replace

import cv2
import numpy as np

from cardcam.vision.arrays import Mask, Picture, Points
from cardcam.vision.blobs import find_blobs
from cardcam.vision.edges import Card, card_object, fit_card
from cardcam.vision.found import MAX_ALTERNATIVES, FoundObject, Scene
from cardcam.vision.level_sets import level_sets
from cardcam.vision.quads import OPPOSITE, rough_quads, sides_of
from cardcam.vision.rows import split_row

MAX_OBJECTS = 64  # per frame; the largest are kept
SEARCH_PIXELS = 100_000  # objects are looked for in a copy of about this size
EDGE_PIXELS = 2_500_000  # and their edges measured in one of at most this size
SAME_CARD = 0.72  # intersection over union
CRISP = 0.8  # share of its perimeter that a card shows even with a thumb on it
MAT_CONTRAST = 4.0  # a card this much brighter than the quadrilateral around it lies on a mat
BORDER_SPAN = 0.78  # unless it reaches this far across: then that quadrilateral is its dark border
PROTRUSION = 0.03  # of a card's area; less than this beyond its edges is a halo
SAME_COLOR = 0.025  # in each channel's share of the codes; skin differs from paper by 0.05 or more
BRIGHT_BACKGROUND = 110  # codes; a frame's median above this explains why nothing was found
DARK_FRAME = 30  # codes; and so does a brightest pixel below this


def find_objects(picture: Picture, region: tuple[int, int, int, int] | None = None) -> Scene:
    """Every object that stands out from its own surroundings, within `region` (left, top, width, height) if given."""
    left, top = 0, 0
    if region:
        left, top = max(region[0], 0), max(region[1], 0)
        picture = picture[top : max(region[1] + region[3], 0), left : max(region[0] + region[2], 0)]
    if min(picture.shape[:2]) < 8:
        return Scene(())
    gray = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    shrink = math.ceil(math.sqrt(gray.size / EDGE_PIXELS))
    if shrink > 1:
        gray = cv2.resize(gray, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
    small, scale = _search_copy(gray)
    outlines = level_sets(small)

    cards: list[Card] = []
    tried: dict[bool, list[Points]] = {False: [], True: []}
    refused: list[Points] = []
    for quad in rough_quads(small, outlines):
        corners = (quad.corners + 0.5) * scale - 0.5
        if len(cards) + len(refused) >= 2 * MAX_OBJECTS:
            break
        if _repeats(corners, tried[quad.dark], SAME_CARD) or _repeats(corners, refused, 0.9):
            continue
        if any(_is_detail_of(card, corners, quad.dark) for card in cards):
            continue
        if card := fit_card(gray, corners, dark=quad.dark):
            if not _repeats(_corners(card), tried[quad.dark], SAME_CARD):
                cards.append(card)
            tried[quad.dark] += [corners, _corners(card)]
        else:
            refused.append(corners)
    blobs = [
        FoundObject((outline + 0.5) * scale - 0.5, cut_off=cut_off) for outline, cut_off in find_blobs(small, outlines)
    ]
    objects = _cards_or_blobs(_whole_cards(cards), blobs, picture[::shrink, ::shrink])
    objects = [card for found in objects for card in _cards_in_row(gray, found)]
    objects.sort(key=lambda found: -found.area)
    placed = tuple(_moved(found, shrink, (left, top)) for found in objects[:MAX_OBJECTS])
    return Scene(placed, _advice(small, objects))


def foreground(picture: Picture) -> Mask:
    """The pixels of the objects, 0 or 255, at the picture's size."""
    mask = np.zeros(picture.shape[:2], np.uint8)
    for found in find_objects(picture).objects:
        cv2.fillPoly(mask, [np.rint(found.outline).astype(np.int32)], 255)
    return mask


def main_object(picture: Picture) -> FoundObject | None:
    """The object that a picture was taken of: large, central and whole."""
    height, width = picture.shape[:2]

    def prominence(found: FoundObject) -> float:
        off_center = math.hypot(found.center[0] / width - 0.5, found.center[1] / height - 0.5)
        return found.area * math.exp(-8 * off_center**2) * (0.3 if found.cut_off else 1)

    return max(find_objects(picture).objects, key=prominence, default=None)


def object_at(picture: Picture, outline: Points) -> FoundObject:
    """The object that a snapshot's outline marks, measured afresh from its pixels."""
    marked = FoundObject(outline.astype(np.float32))
    hull = cv2.convexHull(marked.outline).reshape(-1, 2)
    if len(hull) >= 4 and marked.area > 0.93 * cv2.contourArea(hull):
        corners = cv2.approxPolyN(hull, 4).reshape(-1, 2)
        corners = corners if cv2.contourArea(corners, True) > 0 else corners[::-1]
        gray = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        for dark in (False, True):
            card = fit_card(gray, corners, dark=dark) if len(corners) == 4 else None
            if card and _overlap(cv2.convexHull(card.found.outline), hull) > 0.94:
                return card.found
    return marked


def _search_copy(gray: Picture) -> tuple[Picture, float]:
    """A small, smooth copy, and how many of `gray`'s pixels one of its pixels spans."""
    scale = max(math.sqrt(gray.size / SEARCH_PIXELS), 1)
    rest = scale
    while rest >= 2 and min(gray.shape) >= 4:  # halving is several times faster than an arbitrary area resize
        gray, rest = cv2.resize(gray, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), rest / 2
    if min(gray.shape) < 4:
        return gray, scale / rest
    return cv2.GaussianBlur(cv2.resize(gray, None, fx=1 / rest, fy=1 / rest), (3, 3), 0.7), scale


def _corners(card: Card) -> Points:
    assert card.found.corners is not None
    return card.found.corners


def _shared_area(a: Points, b: Points) -> float:
    return float(cv2.intersectConvexConvex(a, b)[0])


def _overlap(a: Points, b: Points) -> float:
    shared = _shared_area(a, b)
    return shared and shared / (cv2.contourArea(a) + cv2.contourArea(b) - shared)


def _repeats(corners: Points, others: list[Points], least_overlap: float) -> bool:
    return any(_overlap(corners, other) > least_overlap for other in others)


def _encloses(card: Card, corners: Points) -> bool:
    return _shared_area(_corners(card), corners) > 0.8 * cv2.contourArea(corners)


def _is_detail_of(card: Card, corners: Points, dark: bool) -> bool:
    """Whether a rough quadrilateral is not worth measuring: print on a crisp card, or a chance line across it."""
    if card.support < CRISP:
        return False
    shared = _shared_area(_corners(card), corners)
    if shared > 0.8 * card.found.area:
        return False
    if shared > 0.8 * cv2.contourArea(corners):
        return dark
    return 0.35 * min(card.found.area, cv2.contourArea(corners)) < shared


def _whole_cards(cards: list[Card]) -> list[Card]:
    """Of quadrilaterals that overlap, those that are cards: not a panel of one, a row of several, or their mat."""
    cards = sorted(cards, key=lambda card: -card.found.area)
    kept: list[Card] = []
    for index, card in enumerate(cards):
        parts = [other for other in cards[index + 1 :] if _encloses(card, _corners(other))]
        if not _is_row(card, parts) and not _is_mat(card, parts):
            kept.append(card)
    # The better edges win, but a panel printed on a card must be much better than the card to displace it.
    inner = [
        any(_encloses(big, _corners(card)) and big.support > CRISP for big in kept[:i]) for i, card in enumerate(kept)
    ]
    ranked = sorted((card for card, inside in zip(kept, inner, strict=True) if not inside), key=lambda c: -c.support)
    kept = []
    for card in ranked:
        if not any(_collide(card, other) for other in kept):
            kept.append(card)
    return [_with_alternatives(card, cards) for card in kept]


def _with_alternatives(card: Card, cards: list[Card]) -> Card:
    """A border, a sleeve or a sheen gives a second quadrilateral that the gallery may know instead."""
    rivals = [other.found for other in cards if other is not card and _overlap(_corners(card), _corners(other)) > 0.3]
    return replace(card, found=replace(card.found, alternatives=tuple(rivals[: MAX_ALTERNATIVES - 1])))


def _collide(a: Card, b: Card) -> bool:
    return _shared_area(_corners(a), _corners(b)) > 0.35 * min(a.found.area, b.found.area)


def _is_row(card: Card, parts: list[Card]) -> bool:
    """Whether blur has merged cards that lie side by side: like ones, unlike the halves of a card with a stripe."""
    alike = [part for part in parts if part.found.dark == card.found.dark and (part.clear > 0.5 or _is_even(part))]
    flush = [part for part in alike if _corners_on_edge(part, card) >= 2]
    pair = any(
        _shared_area(_corners(a), _corners(b)) < 0.1 * b.found.area
        for a in flush
        for b in flush
    )
    return pair and sum(part.found.area for part in alike) > 0.6 * card.found.area


def _is_even(card: Card) -> bool:
    lengths = sides_of(_corners(card))[1]
    return card.support > CRISP and (lengths / lengths[OPPOSITE]).max() < 1.15


def _corners_on_edge(part: Card, whole: Card) -> int:
    depths = (cv2.pointPolygonTest(_corners(whole), corner.tolist(), True) for corner in _corners(part))
    return sum(depth < 0.04 * part.found.width for depth in depths)


def _lies_on(card: Card, mat: Card) -> bool:
    return card.inside > MAT_CONTRAST * mat.inside and card.outside < 2.5 * mat.inside + 0.01


def _is_mat(card: Card, parts: list[Card]) -> bool:
    lying_on = [part for part in parts if not part.found.dark and _lies_on(part, card)]
    sides, lengths, _ = sides_of(_corners(card))
    spans = [(np.ptp(_corners(part) @ sides.T, axis=0) / lengths**2).max() for part in lying_on]
    return bool(spans) and max(spans) < BORDER_SPAN


def _cards_or_blobs(cards: list[Card], blobs: list[FoundObject], picture: Picture) -> list[FoundObject]:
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
    return [*objects.values(), *things]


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


def _cards_in_row(gray: Picture, found: FoundObject) -> list[FoundObject]:
    if found.corners is None or found.dark or not (parts := split_row(gray, found.corners)):
        return [found]
    ramps = np.roll(found.ramps, -1)
    return [card_object(part, np.zeros(4), ramps, cut_off=found.cut_off, dark=False) for part in parts]


def _moved(found: FoundObject, scale: int, origin: tuple[int, int]) -> FoundObject:
    shift = np.array(origin, np.float32) + (scale - 1) / 2
    return replace(
        found,
        outline=found.outline * scale + shift,
        corners=None if found.corners is None else found.corners * scale + shift,
        bows=tuple(bow * scale for bow in found.bows),
        ramps=tuple(ramp * scale for ramp in found.ramps),
        alternatives=tuple(_moved(other, scale, origin) for other in found.alternatives),
    )


def _advice(gray: Picture, objects: list[FoundObject]) -> str | None:
    if len(objects) > MAX_OBJECTS:
        return f"too many objects: only the largest {MAX_OBJECTS} are judged"
    if objects:
        return "card cut off by the edge: move it toward the middle" if all(o.cut_off for o in objects) else None
    if np.median(gray[::4, ::4]) > BRIGHT_BACKGROUND:
        return "background too bright: hold the object before something dark"
    return "too dark: add light or uncover the camera" if gray.max() < DARK_FRAME else None
