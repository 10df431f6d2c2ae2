"""Names of playing cards, such as "QH" and "Q♥", as they are spoken and shown."""

import re
from collections.abc import Sequence

_RANKS = {"A": "ace", "T": "10", "J": "jack", "Q": "queen", "K": "king"}
_SUITS = {"♠": "spades", "♥": "hearts", "♦": "diamonds", "♣": "clubs"}
_SYMBOLS = str.maketrans("SHDCshdc♤♡♢♧", "♠♥♦♣" * 3)
_CARD = re.compile(r"(10|[2-9ATJQK]) ?([SHDCshdc♠♥♦♣♤♡♢♧])[\ufe0e\ufe0f]?")
_FEWEST_CARDS, _LOOKED_AT = 5, 200  # names


def is_card(name: str) -> bool:
    return bool(_CARD.fullmatch(name))


def is_deck(names: Sequence[str]) -> bool:
    """Whether most of these name playing cards. A lone "AC" or "3D" may well be something else."""
    some = names[:_LOOKED_AT]
    return sum(map(is_card, some)) >= max(_FEWEST_CARDS, len(some) / 2)


def with_suit(name: str) -> str:
    """ "QH" as "Q♥", and any other name as it is."""
    card = _CARD.fullmatch(name)
    return card[1] + card[2].translate(_SYMBOLS) if card else name


def is_red(name: str) -> bool:
    """Whether it names a heart or a diamond."""
    card = _CARD.fullmatch(name)
    return bool(card and card[2].translate(_SYMBOLS) in "♥♦")


def spoken(name: str) -> str:
    """Such as "queen of hearts". Marks that a speech engine would take for commands are left out."""
    if card := _CARD.fullmatch(name):
        return f"{_RANKS.get(card[1], card[1])} of {_SUITS[card[2].translate(_SYMBOLS)]}"
    return " ".join(re.sub(r"[_<>\[\]]", " ", name).split())
