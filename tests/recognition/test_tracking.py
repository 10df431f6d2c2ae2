"""Moving sources."""

import cv2
import numpy as np
import pytest

from cardcam.imaging.blur import Blur
from cardcam.recognition import frame, scene, schedule
from cardcam.recognition.tracker import Tracker
from cardcam.sources.demo import art
from cardcam.sources.demo.table import PlacedCard, render
from tests import scenes
from tests.recognition.decks import HAND, POSE, deck, edged, knowing, labels, oval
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
    assert seen[0].track == seen[2].track != seen[-1].track


def test_a_plainly_different_card_is_renamed_at_once():
    assert [one.label for (one,) in film(deck(), drifting(["6S", "6S", "QH"]))] == ["6S", "6S", "QH"]


def test_a_card_that_arrives_or_leaves_is_noticed_while_others_are_followed():
    staying, visiting = PlacedCard(art.card("6S"), (150, 240), 130), PlacedCard(art.card("QH"), (450, 240), 130)
    frames = film(deck(), [[staying]] + 4 * [[staying, visiting]] + [[staying]])
    assert [sorted(one.label for one in objects) for objects in frames[3:]] == [["6S", "QH"], ["6S", "QH"], ["6S"]]


@pytest.fixture
def searches(monkeypatch):
    """A list that grows by one with each search."""
    made, marks_in = [], scene.marks_in
    monkeypatch.setattr(scene, "marks_in", lambda *given: made.append(1) or marks_in(*given))
    return made


def test_a_moving_card_is_followed_and_not_searched_for_in_every_frame(searches):
    frames = film(deck(), drifting(["KC"] * 9))
    assert [one.label for (one,) in frames] == ["KC"] * 9
    assert frames[-1][0].found.center == pytest.approx((236, 240), abs=1.5)
    assert len(searches) <= 5


def test_a_scene_at_rest_is_neither_searched_nor_judged_again(searches, monkeypatch):
    tracker, table = Tracker(), [PlacedCard(art.card("KC"), (220, 240), 130)]
    for step in range(5):
        deck().recognize(render(table, SIZE, seed=step), tracker)
    searches.clear()
    monkeypatch.setattr(frame, "_examined", None)
    assert [labels(deck(), render(table, SIZE, seed=step), tracker) for step in range(5, 25)] == [["KC"]] * 20
    assert not searches


def test_a_swap_is_noticed_at_once_among_many_moving_cards():
    def table(step, last):
        names = ["4S", "5S", "6H", "QH", "KC", last]
        return [
            PlacedCard(art.card(name), (110 + 200 * (i % 3) + 3 * step, 130 + 220 * (i // 3)), 110, 2 * step)
            for i, name in enumerate(names)
        ]

    frames = film(deck(), [table(step, "6S" if step < 4 else "6C") for step in range(6)])
    assert ["6S" in [one.label for one in objects] for objects in frames] == [True] * 4 + [False] * 2


def test_a_swap_for_another_color_is_noticed():
    faces = {name: oval(ink) for name, ink in {"green": (50, 130, 20), "purple": (130, 35, 100)}.items()}
    tables = [[PlacedCard(faces[name], (320, 240), 130)] for name in ["green"] * 3 + ["purple"] * 3]
    assert [one.label for (one,) in film(knowing(faces), tables)][2::3] == ["green", "purple"]


def test_a_card_that_comes_out_from_under_another_is_whole_again():
    lower, upper = (PlacedCard(edged(art.card(name)), (320, y), 150) for name, y in (("6H", 170), ("KC", 240)))
    frames = film(deck(), [[lower, upper]] * 2 + [[lower]] * 7)
    first, last = ({one.label: one for one in frames[index]}["6H"] for index in (1, -1))
    assert first.visible < 0.5 < 0.9 < last.visible
    assert (last.track, len(frames[-1])) == (first.track, 1)


def test_an_object_keeps_its_track_but_not_its_name_when_the_gallery_changes():
    tracker, picture = Tracker(), shot(art.card("6S"))
    seen = [each.recognize(picture, tracker).objects for each in (deck(), deck("QH"), knowing({}), deck())]
    assert [(one.label, one.track) for (one,) in seen] == [("6S", 1), (None, 1), (None, 1), ("6S", 1)]


def test_work_that_a_frame_has_no_budget_for_is_done_in_the_next_ones(monkeypatch):
    cards = [PlacedCard(art.card(name), (70 + 125 * (i % 5), 140 + 200 * (i // 5)), 100) for i, name in enumerate(HAND)]
    examined, examine = [], frame._examined
    monkeypatch.setattr(frame, "_examined", lambda *given: examined.append(1) or examine(*given))
    tracker, picture, named, work = (
        Tracker(schedule.Schedule(budget=schedule.FRAME_BUDGET)),
        render(cards, SIZE),
        [],
        [],
    )
    for _ in range(10):
        named.append(len(labels(deck(), picture, tracker)))
        work.append(len(examined))
    assert named == sorted(named)
    assert named[0] < len(HAND) / 2
    assert named[-1] == len(HAND)
    assert max(np.diff([0, *work])) <= 2 * schedule.FRAME_BUDGET / (
        frame.FIT_COST + frame.JUDGE_COST
    )  # checks overdraw


def test_weak_looks_add_up_to_a_name_and_one_that_contradicts_drops_it(monkeypatch):
    tracker, names = Tracker(), []
    for odds in [0.5] * 6 + [-2]:
        monkeypatch.setattr("cardcam.recognition.detection.log_odds", lambda _, odds=odds: np.array([odds]))
        for track in tracker.in_view:
            track.is_due = True
        names.append(labels(deck("KC"), shot(art.card("KC")), tracker))
    assert (names[0], names[5], names[6]) == ([], ["KC"], [])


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
    assert seen == [[("QH", seen[0][0][1])]] * len(seen)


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


@pytest.mark.parametrize(("below", "above"), [("7H", "8H"), ("2S", "3S")])
def test_a_twin_that_is_suddenly_on_top_is_not_taken_for_something_in_front(below, above):
    lying = PlacedCard(art.card(below), (320, 240), 160)
    frames = film(deck(below, "KC"), [[lying]] * 3 + [[lying, PlacedCard(art.card(above), (327, 243), 160)]] * 3)
    assert [[one.label for one in frames[step]] for step in (2, -1)] == [[below], [None]]


@pytest.mark.parametrize(("first", "second"), [("AD", "3S"), ("3H", "5H"), ("8H", "10D")])
@pytest.mark.parametrize("turn", [25, 90])
def test_another_card_in_another_pose_is_not_taken_for_something_in_front(first, second, turn):
    tables = [[PlacedCard(art.card(name), (320, 240), 150, angle)] for name, angle in ((first, 0), (second, turn))]
    frames = film(deck(first, second), [tables[0]] * 3 + [tables[1]] * 3)
    assert [[one.label for one in frames[step]] for step in (2, -1)] == [[first], [second]]
