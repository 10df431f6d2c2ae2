"""Cards laid in fans, columns and grids, with the result that a perfect recognizer would give."""

from dataclasses import replace

import numpy as np

from cardcam.gallery.model import Gallery, GalleryClass, take_snapshot
from cardcam.imaging.found import FoundObject
from cardcam.imaging.geometry import filled, shared_area
from cardcam.recognition.method import Sighting
from cardcam.recognition.result import RecognizedObject, Result, Verdict
from cardcam.sources.demo import art, show
from cardcam.sources.demo.table import SIZE, PlacedCard, render

RANKS = ("Ace", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine", "Ten", "Jack", "Queen", "King")
HEARTS = [name for name in art.DECK_NAMES if name.endswith("H")]


def fan(*, spelled=False):
    cards = show.fan(HEARTS, 3)
    return (
        [replace(card, name=f"{rank} of hearts") for card, rank in zip(cards, RANKS, strict=True)] if spelled else cards
    )


def column():
    return show.column(HEARTS[:6], 7)


def grid(name="One green striped oval"):
    places = [(640 + 290 * across, 360 + 215 * down) for down in (-1, 0, 1) for across in (-1, 0, 1)]
    return [PlacedCard(art.card("AH"), place, 160, 90, name=name) for place in places]


def covers_of(cards):
    """For each, the outlines of the later ones that lie on it."""
    outlines = [card.corners for card in cards]
    return [tuple(c for c in outlines[n + 1 :] if shared_area(c, own)) for n, own in enumerate(outlines)]


def told(cards, **options):
    """The picture and its result. Each card's track is its place in `cards`."""
    picture = render(cards, exact=False, **options)
    founds = [FoundObject.of(card.corners, SIZE) for card in cards]
    snapshots = {card.name: take_snapshot(picture, found) for card, found in zip(cards, founds, strict=True)}
    gallery = Gallery(tuple(GalleryClass(name, (snapshot,)) for name, snapshot in snapshots.items()))
    objects = []
    for place, (card, found, covers) in enumerate(zip(cards, founds, covers_of(cards), strict=True)):
        shown = filled(found.outline, picture.shape)
        for cover in covers:
            shown &= 1 - filled(cover, picture.shape)
        distances = np.where(np.array(gallery.names) == card.name, 0.1, 0.7)
        verdict = Verdict(distances, 0.6, 1.0, True, snapshots[card.name], 0, distances + 0.1, confidence=0.97)
        view, visible = Sighting(picture, found).view, min(np.count_nonzero(shown) / found.area, 1)
        objects.append(RecognizedObject(found, view, verdict, card.name, card.name, 0.1, place, visible, covers))
    return picture, Result(tuple(objects), gallery, "verified", 1.0)
