"""Moving sources."""

import cv2
import numpy as np
import pytest

from cardcam.imaging.blur import Blur
from cardcam.recognition import frame
from cardcam.recognition.tracking import Tracker
from cardcam.sources.demo import art
from cardcam.sources.demo.table import PlacedCard, render
from tests import scenes
from tests.recognition.decks import HAND, POSE, deck, labels
from tests.scenes import SIZE, shot


def film(recognizer, tables):
    tracker = Tracker()
    return [recognizer.recognize(render(cards, SIZE, seed=step), tracker).objects for step, cards in enumerate(tables)]


def drifting(names):
    return [[PlacedCard(art.card(name), (220 + 2 * step, 240), 130, step)] for step, name in enumerate(names)]


@pytest.mark.parametrize("phase", range(3))
@pytest.mark.parametrize(("known", "after"), [(HAND, "6C"), (("6S",), None)], ids=["enrolled", "stranger"])
def test_a_card_swapped_for_its_twin_loses_its_name_by_the_third_frame(known, after, phase):
    seen = [one for (one,) in film(deck(*known), drifting(["6S"] * (3 + phase) + ["6C"] * 4))]
    assert [one.label for one in seen[: 3 + phase]] == ["6S"] * (3 + phase)
    assert [one.label for one in seen[-2:]] == [after] * 2
    assert len({one.track for one in seen}) == 1


def test_a_plainly_different_card_is_renamed_at_once():
    assert [one.label for (one,) in film(deck(), drifting(["6S", "6S", "QH"]))] == ["6S", "6S", "QH"]


def test_a_card_that_arrives_or_leaves_is_noticed_while_others_are_followed():
    staying, visiting = PlacedCard(art.card("6S"), (150, 240), 130), PlacedCard(art.card("QH"), (450, 240), 130)
    frames = film(deck(), [[staying]] + 4 * [[staying, visiting]] + [[staying]])
    assert [sorted(one.label for one in objects) for objects in frames[3:]] == [["6S", "QH"], ["6S", "QH"], ["6S"]]


def test_a_followed_card_needs_no_search_in_two_frames_of_three(monkeypatch):
    searches, survey = [], frame.survey
    monkeypatch.setattr(frame, "survey", lambda *given: searches.append(1) or survey(*given))
    frames = film(deck(), drifting(["KC"] * 9))
    assert [one.label for (one,) in frames] == ["KC"] * 9
    assert frames[-1][0].found.center == pytest.approx((236, 240), abs=1.5)
    assert len(searches) == 3


def test_a_tracker_forgets_names_when_the_gallery_changes():
    tracker, picture = Tracker(), shot(art.card("6S"))
    assert labels(deck(), picture, tracker) == ["6S"]
    assert labels(deck("QH"), picture, tracker) == []


def test_a_label_holds_steady_while_the_blur_comes_and_goes():
    tracker = Tracker()
    blurs = [Blur("motion", size, 30) for size in np.sin(np.linspace(0, np.pi, 14)) * 0.3]
    names = [labels(deck(), shot(art.card("6C"), blur=blur, **POSE), tracker) for blur in blurs]
    assert names == [["6C"]] * len(blurs)


def test_a_card_keeps_its_name_and_track_while_a_hand_passes_over_it():
    tracker, table, seen = Tracker(), shot(art.card("QH"), width=140), []
    for x in range(100, 580, 30):
        picture = cv2.line(table.copy(), (x, 150), (x + 20, 520), scenes.TAN, 70, cv2.LINE_AA)
        seen.append([(one.label, one.track) for one in deck().recognize(picture, tracker).objects if one.label])
    assert seen == [[("QH", 1)]] * len(seen)


def test_a_copy_that_is_dealt_on_top_gets_a_track_of_its_own():
    lying = PlacedCard(art.card("KC"), (250, 240), 130)
    dealt = [
        PlacedCard(art.card("KC"), (x, 240), 130, 1)
        for x in (720, 640, 560, 480, 420, 360, 300, 265, 252, 250, 250, 250)
    ]
    frames = film(deck(), [[lying]] + [[lying, card] for card in dealt])
    assert list(dict.fromkeys((one.track, one.label) for objects in frames for one in objects if one.label)) == [
        (frames[0][0].track, "KC"),
        (frames[-1][0].track, "KC"),
    ]
    assert len(frames[-1]) == 1


@pytest.mark.parametrize("stranger", art.PICTURE_NAMES[4:8])
def test_a_stranger_in_a_resting_cards_place_is_not_taken_for_something_in_front(stranger):
    tables = [[PlacedCard(art.card(name), (320, 240), 130)] for name in ["Alba"] * 3 + [stranger] * 3]
    seen = [one.label for (one,) in film(deck(*art.PICTURE_NAMES[:3]), tables)]
    assert (seen[2], seen[-1]) == ("Alba", None)
