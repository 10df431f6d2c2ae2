"""Find the objects in a frame: cards by their four edges, and anything else by its outline."""

import math
from dataclasses import replace

import cv2
import numpy as np

from cardcam.imaging.arrays import Mask, Picture, Points
from cardcam.imaging.found import FoundObject, Scene
from cardcam.vision.blobs import find_blobs
from cardcam.vision.edges import CRISP, Card, card_object, fit_cards
from cardcam.vision.level_sets import level_sets
from cardcam.vision.measuring import measure_quads
from cardcam.vision.overlaps import overlap, whole_cards
from cardcam.vision.quads import rough_quads
from cardcam.vision.rows import split_row
from cardcam.vision.things import cards_or_blobs, is_beyond_doubt

MAX_OBJECTS = 64  # per frame; the largest are kept
SEARCH_PIXELS = 100_000  # objects are looked for in a copy of about this size
EDGE_PIXELS = 2_500_000  # and their edges measured in one of at most this size
STILL_THERE = 0.85  # share of each side that must show against the background for a card to be followed
BRIGHT_BACKGROUND = 110  # codes; a frame's median above this explains why nothing was found
DARK_FRAME = 30  # codes; and so does a brightest pixel below this
SPECK = 0.015  # of the frame; about a pip of a card held up close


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

    cards = _without_clutter(whole_cards(measure_quads(gray, rough_quads(small, outlines, scale))))
    beyond_doubt = [card.corners / scale for card in cards if is_beyond_doubt(card)]
    blobs = [
        FoundObject((outline + 0.5) * scale - 0.5, cut_off=cut_off)
        for outline, cut_off in find_blobs(small, outlines, beyond_doubt)
    ]
    objects = cards_or_blobs(cards, blobs, picture[::shrink, ::shrink])
    objects = [card for found in objects for card in _cards_in_row(gray, found)]
    objects.sort(key=lambda found: -found.area)
    placed = tuple(_moved(found, shrink, (left, top)) for found in objects[:MAX_OBJECTS])
    return Scene(placed, _advice(small, objects, gray.size))


def find_again(picture: Picture, scene: Scene) -> Scene | None:
    """The cards of the frame before, measured where they are now, for less than half the cost of a search.

    None unless all of them are plainly still there. Nothing new is found.
    """
    corners = [found.corners for found in scene.objects if found.corners is not None and not found.cut_off]
    if not corners or len(corners) < len(scene.objects):
        return None
    gray = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    cards = fit_cards(gray, np.array(corners), np.array([found.dark for found in scene.objects]))
    objects = []
    for card, before, found in zip(cards, corners, scene.objects, strict=True):
        if card is None or card.clear < STILL_THERE or card.found.cut_off or overlap(card.corners, before) < 0.7:
            return None
        objects.append(replace(card.found, alternatives=found.alternatives))
    return replace(scene, objects=tuple(objects))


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

    # A dark speck is a pip on a card that has no dark around it, or dirt on a light table.
    objects = [
        found for found in find_objects(picture).objects if not found.dark or found.area > 2 * SPECK * width * height
    ]
    return max(objects, key=prominence, default=None)


def object_at(picture: Picture, outline: Points) -> FoundObject:
    """The object that a snapshot's outline marks, measured afresh from its pixels."""
    marked = FoundObject(outline.astype(np.float32))
    hull = cv2.convexHull(marked.outline).reshape(-1, 2)
    if len(hull) >= 4 and marked.area > 0.93 * cv2.contourArea(hull):
        corners = cv2.approxPolyN(hull, 4).reshape(-1, 2)
        corners = corners if cv2.contourArea(corners, True) > 0 else corners[::-1]
        gray = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
        for dark in (False, True):
            card = fit_cards(gray, corners[None], np.array([dark]))[0] if len(corners) == 4 else None
            if card and overlap(cv2.convexHull(card.found.outline), hull) > 0.94:
                return card.found
    return marked


def _without_clutter(cards: list[Card]) -> list[Card]:
    """Beside a whole card, a poor quadrilateral at the frame's edge is an arm, and a poor dark one a window."""
    if not any(card.support > CRISP and not card.found.cut_off and not card.found.dark for card in cards):
        return cards
    return [card for card in cards if card.clear > 0.6 or not (card.found.cut_off or card.found.dark)]


def _search_copy(gray: Picture) -> tuple[Picture, float]:
    """A small, smooth copy, and how many of `gray`'s pixels one of its pixels spans."""
    scale = max(math.sqrt(gray.size / SEARCH_PIXELS), 1)
    rest = scale
    while rest >= 2 and min(gray.shape) >= 4:  # halving is several times faster than an arbitrary area resize
        gray, rest = cv2.resize(gray, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), rest / 2
    if min(gray.shape) < 4:
        return gray, scale / rest
    return cv2.GaussianBlur(cv2.resize(gray, None, fx=1 / rest, fy=1 / rest), (3, 3), 0.7), scale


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


def _advice(gray: Picture, objects: list[FoundObject], area: int) -> str | None:
    if len(objects) > MAX_OBJECTS:
        return f"too many objects: only the largest {MAX_OBJECTS} are judged"
    # On a white card against a white wall, all that stands out is its dark pips.
    sizable = [found for found in objects if found.area > SPECK * area and not found.cut_off]
    if not sizable and np.median(gray[::4, ::4]) > BRIGHT_BACKGROUND:
        return "background too bright: hold the object before something dark"
    if objects and all(found.cut_off for found in objects):
        return "card cut off by the edge: move it toward the middle"
    return "too dark: add light or uncover the camera" if not objects and gray.max() < DARK_FRAME else None
