"""Fans, columns and heaps."""

import cv2
import numpy as np
import pytest

from cardcam.recognition.tracker import Tracker
from cardcam.sources.demo import art, show
from cardcam.sources.demo.table import PlacedCard, render
from tests.recognition.decks import deck, edged, knowing, labels
from tests.scenes import FELT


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


def test_a_tight_fan_is_named():
    names = ["4S", "6H", "QD", "5S", "KC"]
    assert labels(deck(), laid(names, FAN)) == sorted(names)


def test_a_fan_that_takes_several_frames_budgets_is_named_to_the_last_card():
    names = ["QH", "10C", "AD", "3S", "4H", "7D", "6D", "KH", "7H", "5D", "10H", "QD", "AH"]
    recognizer, tracker, picture = deck(*names), Tracker(), render(show.fan(names, 3.0))
    for frame in range(60):
        result = recognizer.recognize(np.roll(picture, 2 * frame, axis=1), tracker)
    assert {each.label for each in result.objects} >= set(names)


def test_cards_are_named_by_their_ink_where_no_edge_shows():
    names = ["4S", "6H", "5S"]
    cards = [PlacedCard(art.card(name), (330 + 50 * i, 300), 170) for i, name in enumerate(names)]
    assert labels(deck(), render(cards, (800, 600), background=FELT)) == sorted(names)


def test_a_corner_with_a_single_sign_names_its_card():
    def numbered(sign):
        face = cv2.rectangle(np.full((350, 250, 3), (170, 90, 30), np.uint8), (0, 0), (249, 349), (245,) * 3, 14)
        cv2.putText(face, sign, (14, 70), cv2.FONT_HERSHEY_SIMPLEX, 1.9, (255,) * 3, 5, cv2.LINE_AA)
        return cv2.putText(face, sign, (80, 240), cv2.FONT_HERSHEY_SIMPLEX, 5, (255,) * 3, 12, cv2.LINE_AA)

    faces = {sign: numbered(sign) for sign in "2457"}
    assert labels(knowing(faces), laid([faces["4"], faces["7"]], COLUMN)) == ["4", "7"]


def test_a_card_with_two_corners_showing_is_named_once():
    picture = laid(["6H", "KC"], [((400, 300), 0), ((400, 300), 50)])
    assert labels(deck(), picture) == ["6H", "KC"]


def test_two_copies_in_a_fan_get_two_names():
    assert labels(deck(), laid(["6H", "6H", "KC"], FAN)) == ["6H", "6H", "KC"]


def test_strangers_and_backs_in_a_column_get_no_name():
    assert labels(deck(), laid([art.card_back(), "9S", "5H", "KC"], COLUMN)) == ["KC"]


def test_a_card_that_the_frame_cuts_is_named():
    assert labels(deck(), laid(["QH"], [((20, 300), 10)])) == ["QH"]


def test_an_unknown_card_on_top_of_a_column_is_outlined():
    objects = deck().recognize(laid(["6S", "QH", art.generated_card(2)], COLUMN)).objects
    (unknown,) = (seen for seen in objects if not seen.label)
    assert unknown.found.center == pytest.approx(COLUMN[2][0], abs=8)
