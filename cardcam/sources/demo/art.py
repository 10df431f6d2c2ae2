"""The demo's cards, drawn at any size. Each picture is the whole rectangle; the table rounds the corners.

Every `width` is in pixels. A card is `CARD_MM`, 63 × 88 mm, so 744 pixels print at 300 dpi.
"""

from functools import lru_cache

from cardcam.imaging.arrays import Picture
from cardcam.sources.demo import birds, courts, suits
from cardcam.sources.demo.pen import CARD_MM, Pen

__all__ = ["CARD_MM", "CORNER_MM", "DECK_NAMES", "PICTURE_NAMES", "card", "card_back", "deck", "generated_card",
           "picture_cards"]  # fmt: skip

WIDTH = 315  # 5 pixels a millimeter: more than the demo's camera resolves
CORNER_MM = 3.2  # the radius of a card's corners
DECK_NAMES = tuple(rank + suit for suit in suits.SUITS for rank in suits.RANKS)
PICTURE_NAMES = tuple(birds.FLOCK)


@lru_cache(12)  # what the show or an experiment has on the table at once; a whole deck would hold 22 MB
def card(name: str, width: int = WIDTH) -> Picture:
    """One of `DECK_NAMES` ("AS", "10H", "QC") or `PICTURE_NAMES`."""
    pen = Pen.on_blank_card(width)
    if name in birds.FLOCK:
        birds.draw_scene(pen, birds.FLOCK[name])
        return pen.picture()
    rank, suit = name[:-1], name[-1]
    if rank in ("J", "Q", "K"):
        courts.draw_court(pen, rank, suit)
    elif rank == "A":
        suits.draw_ace(pen, suit)
    else:
        suits.draw_pips(pen, rank, suit)
    suits.draw_indices(pen, rank, suit)
    return pen.picture()


def deck(width: int = WIDTH) -> dict[str, Picture]:
    """An ordinary deck of 52."""
    return {name: card(name, width) for name in DECK_NAMES}


def picture_cards(width: int = WIDTH) -> dict[str, Picture]:
    """Ten asymmetric cards with very similar figures, like those in the PBTI paper."""
    return {name: card(name, width) for name in PICTURE_NAMES}


def card_back(width: int = WIDTH) -> Picture:
    pen = Pen.on_blank_card(width)
    suits.draw_back(pen)
    return pen.picture()


def generated_card(seed: int, width: int = WIDTH) -> Picture:
    """A different picture card for every seed from 0 up."""
    pen = Pen.on_blank_card(width)
    birds.draw_scene(pen, birds.random_scene(seed))
    return pen.picture()
