"""What was never enrolled gets no name, however small the gallery. Each test also names what was enrolled."""

import cv2
import numpy as np
import pytest

from cardcam.imaging.blur import Blur
from cardcam.recognition.tracker import Tracker
from cardcam.sources.demo import art
from cardcam.sources.demo.table import PlacedCard, render
from models.drawing import families
from models.drawing.families import Family
from tests import scenes
from tests.recognition.decks import POSE, deck, edged, knowing, labels
from tests.scenes import shot

RANKS = "23456789"


def series(number):
    """Trading cards that share a frame."""
    face = Family(families.TRADING_CARD, 5, 1.4, 0.04).face((number,))[..., :3]
    return cv2.resize(face, (360, 504), interpolation=cv2.INTER_CUBIC)


def test_cards_that_only_share_a_frame_are_unknown():
    recognizer = knowing({str(number): series(number) for number in range(4)}, scenes.LIGHT_TABLE)
    named = [labels(recognizer, shot(series(number), scenes.LIGHT_TABLE, width=190, angle=8)) for number in range(12)]
    assert named == [["0"], ["1"], ["2"], ["3"], *8 * [[]]]


@pytest.mark.parametrize("radius", [0, 0.02, 0.04, 0.06])
def test_a_seven_does_not_name_the_ranks_that_it_nearly_fits(radius):
    blur = Blur("defocus", radius) if radius else Blur("sharp")
    shown = {rank: labels(deck("7S"), shot(art.card(rank + "S"), blur=blur, **POSE)) for rank in ("6", "7", "8", "9")}
    assert shown == {"6": [], "7": ["7S"], "8": [], "9": []}


@pytest.mark.parametrize("blur", [Blur("defocus", 0.05), Blur("defocus", 0.08), Blur("motion", 0.2, 40)], ids=str)
def test_blurred_clubs_are_not_taken_for_the_enrolled_spades(blur):
    spades = deck(*(rank + "S" for rank in RANKS))
    assert [labels(spades, shot(art.card(rank + "C"), blur=blur, **POSE)) for rank in RANKS] == len(RANKS) * [[]]
    assert labels(spades, shot(art.card("5S"), blur=blur, **POSE)) == ["5S"]


def test_a_stranger_is_not_named_by_being_shown_for_long():
    spades, tracker = deck(*(rank + "S" for rank in RANKS)), Tracker()
    for step in range(12):
        picture = shot(
            art.card("6C"), blur=Blur("defocus", 0.08), width=150, angle=2 * step, center=(300 + 4 * step, 240)
        )
        assert [seen.label for seen in spades.recognize(picture, tracker).objects] == [None]


def test_confidence_falls_as_blur_erases_what_sets_a_class_apart():
    sharp, blurred = (
        deck("6S").recognize(shot(art.card("6S"), blur=blur, **POSE)).objects[0].confidence
        for blur in (Blur("sharp"), Blur("defocus", 0.12))
    )
    assert 1 - blurred > 3 * (1 - sharp)
    assert sharp > 0.95


@pytest.mark.parametrize("length", [1, 1.4])
def test_a_floor_of_tiles_with_a_red_diamond_has_no_aces(length):
    height = round(110 * length)
    tile = cv2.rectangle(np.full((height, 110, 3), 238, np.uint8), (0, 0), (110, height), (70, 70, 70), 5)
    cv2.fillPoly(tile, [np.array([(0, -20), (15, 0), (0, 20), (-15, 0)]) + np.array([55, height // 2])], (40, 35, 200))
    floor = scenes.noisy(np.tile(tile, (5, 6, 1))[:480, :640], 2)
    assert labels(deck("AD", "AH", "2D"), floor) == []
    assert labels(deck("AD", "AH", "2D"), shot(art.card("AD"), **POSE)) == ["AD"]


def test_courts_that_differ_in_their_index_alone_are_told_apart():
    jack = art.card("JH")
    queen, corner = jack.copy(), np.s_[: len(jack) // 7, : jack.shape[1] // 7]
    queen[corner] = queen[::-1, ::-1][corner] = art.card("QH")[corner]
    recognizer = knowing({"JH": jack})
    assert [labels(recognizer, shot(face, width=230, angle=20)) for face in (jack, queen)] == [["JH"], []]


def test_a_corner_that_a_series_shares_names_no_covered_card():
    recognizer = knowing({str(number): series(number) for number in range(4)}, scenes.LIGHT_TABLE)
    cards = [PlacedCard(edged(series(number)), (260 + 40 * i, 260 - 35 * i), 200) for i, number in enumerate((7, 8, 1))]
    assert labels(recognizer, render(cards, (640, 480), background=scenes.LIGHT_TABLE)) == ["1"]
