"""A lesson's scene: a card on the simulated table, with a small gallery of its own. The user's stays untouched."""

from functools import cache

from cardcam.gallery.model import Gallery, GalleryClass, take_snapshot
from cardcam.imaging.arrays import Picture
from cardcam.imaging.found import FoundObject
from cardcam.recognition.recognizer import Recognizer
from cardcam.sources.demo import art
from cardcam.sources.demo.table import PlacedCard, render
from cardcam.teaching.lab.trial import OBJECT_WIDTH, Subject

BIRDS = art.PICTURE_NAMES
SYMMETRIC = ("QH", "QS", "KC", "KD", "JH", "JS", "2S", "4C", "8D", "10H")
"""Ordinary cards that look the same after a half turn."""

_SIDE = 3 * OBJECT_WIDTH  # pixels of the frame


@cache
def scene(name: str, deck: tuple[str, ...]) -> Subject:
    """Another shot than the one that was enrolled: in another place, with other noise."""
    picture, found = _shoot(name, offset=3.3, seed=1)
    gallery = _enrolled(deck)
    return Subject(picture, Recognizer(gallery, "pbti").identify(picture, found), gallery)


@cache
def _enrolled(deck: tuple[str, ...]) -> Gallery:
    return Gallery(tuple(GalleryClass(name, (take_snapshot(*_shoot(name, offset=0, seed=0)),)) for name in deck))


def _shoot(name: str, *, offset: float, seed: int) -> tuple[Picture, FoundObject]:
    """The outline is the true one, so that a lesson's numbers do not depend on how well it is found."""
    card = PlacedCard(art.card(name), (_SIDE / 2 + offset, _SIDE / 2 - offset), OBJECT_WIDTH)
    return render([card], (_SIDE, _SIDE), seed=seed), FoundObject.of(card.corners, (_SIDE, _SIDE))
