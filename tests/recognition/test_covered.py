"""Fans, columns and heaps."""

import cv2
import numpy as np
import pytest

from cardcam.sources.demo import art
from cardcam.sources.demo.table import PlacedCard, render
from tests.recognition.decks import deck, labels
from tests.scenes import FELT


def edged(face):
    """The renderer casts no shadows, so a hairline stands for a card's edge."""
    return cv2.rectangle(face.copy(), (0, 0), np.subtract(face.shape[1::-1], 1).tolist(), (150, 150, 150), 4)


def laid(faces, places):
    cards = [
        PlacedCard(edged(art.card(face) if isinstance(face, str) else face), at, 170, angle)
        for face, (at, angle) in zip(faces, places, strict=False)
    ]
    return render(cards, (800, 600), background=FELT)


FAN = [((400 + 230 * np.sin(np.radians(a)), 520 - 230 * np.cos(np.radians(a))), a) for a in range(-24, 40, 12)]
COLUMN = [((400 + 2 * i, 180 + 70 * i), 0) for i in range(4)]


def test_each_card_of_a_column_is_named_once():
    names = ["KC", "QH", "6S", "6D"]
    picture = laid(names, COLUMN)
    assert labels(deck(), picture) == sorted(names)
    objects = {seen.label: seen for seen in deck().recognize(picture).objects}
    assert (objects["6D"].visible > 0.9, objects["6D"].covers) == (True, ())
    assert 0.05 < objects["QH"].visible < 0.5
    assert objects["QH"].covers
    assert objects["QH"].found.center == pytest.approx(COLUMN[1][0], abs=30)


def test_most_of_a_tight_fan_is_named_and_none_of_it_wrongly():
    names = ["4S", "6H", "QD", "5S", "KC"]
    named = labels(deck(), laid(names, FAN))
    assert len(named) == len(set(named)) >= 3
    assert set(named) <= set(names)


def test_two_copies_in_a_fan_get_two_names():
    assert labels(deck(), laid(["6H", "6H", "KC"], FAN)) == ["6H", "6H", "KC"]


def test_strangers_and_backs_in_a_column_get_no_name():
    assert labels(deck(), laid([art.card_back(), "9S", "5H", "KC"], COLUMN)) == ["KC"]


def test_a_card_that_the_frame_cuts_is_named():
    assert labels(deck(), laid(["QH"], [((20, 300), 10)])) == ["QH"]
