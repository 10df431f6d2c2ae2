"""A run on drawn frames, with true outlines and made-up time stamps."""

from functools import cache

import cv2
import numpy as np
import pytest

from cardcam.enrolling.faces import Likeness
from cardcam.enrolling.hands_free import BACK, EnrollingRun
from cardcam.enrolling.lookout import Lookout
from cardcam.enrolling.quality import Flaw
from cardcam.imaging.blur import Blur
from cardcam.imaging.found import FoundObject
from cardcam.sources.demo import art
from cardcam.sources.demo.table import PlacedCard, render

SIZE = (480, 300)
PILE = ["6H", "7H", "7D", "2S", "2C", "QH"]


@cache
def card(name, x=150, **pose):
    return PlacedCard(art.card_back() if name == "back" else art.card(name), (x, 150), 130, name=name, **pose)


@cache
def picture_of(cards, finger):
    picture = render(cards, SIZE)
    if finger:
        cv2.ellipse(picture, (round(cards[-1].center[0]) - 65, 150), (40, 16), 0, 0, 360, (90, 120, 180), -1)
    return picture


class Dealer:
    """Shows cards to a run, which gets a result every `interval` seconds."""

    def __init__(self, names, *, cards=False, interval=0.1):
        self.run = EnrollingRun(names, cards=cards)
        self.interval, self.now, self._next_result = interval, 0.0, 0.0
        self.stored = []
        """(name given, top card)"""
        self.show(seconds=0.2)

    def show(self, *cards, seconds=0.65, finger=False):
        self.now += seconds
        while self._next_result < self.now:
            found = {track: FoundObject(*2 * [np.float32(each.corners)]) for track, each in enumerate(cards)}
            if step := self.run.see(picture_of(cards, finger), found, self._next_result):
                self.stored.append((step.name, cards[-1].name))
            self._next_result += self.interval

    def stall(self, seconds):
        self.now += seconds
        self._next_result = self.now


@pytest.fixture
def recognizing(monkeypatch):
    """`recognizing(choose)` has the run's recognizer answer with `choose(snapshots)`."""
    return lambda choose: monkeypatch.setattr(Lookout, "match", lambda self, glimpse, snapshots: choose(snapshots))


@pytest.fixture
def nothing_recognized(recognizing):
    recognizing(lambda snapshots: None)


def rightly(*names):
    return [(name, name) for name in names]


@pytest.mark.parametrize("interval", [0.033, 0.15, 0.28])
@pytest.mark.parametrize("scatter", [0, 4])
def test_a_card_a_second_is_dealt_onto_a_pile(nothing_recognized, interval, scatter):
    dealer = Dealer(PILE, interval=interval)
    for place, name in enumerate(PILE):
        for x in (330, 270, 210):
            dealer.show(card(name, x, blur=Blur("motion", 0.15)), seconds=0.35 / 3)
        dealer.show(card(name, 150 + scatter * (place % 3)))
    assert dealer.stored == rightly(*PILE)


def test_a_card_needs_to_be_seen_only_twice_and_is_recognized_only_once(recognizing):
    asked = []
    recognizing(asked.append)
    dealer = Dealer(PILE, interval=0.5)
    for name in PILE:
        dealer.show(card(name), seconds=1)
    assert (dealer.stored, len(asked)) == (rightly(*PILE), len(PILE) - 1)


def test_a_court_card_dealt_exactly_onto_a_ten_is_not_taken_for_a_hand(nothing_recognized, monkeypatch):
    monkeypatch.setattr("cardcam.enrolling.hands_free.likeness", lambda *faces: Likeness.COVERED)
    dealer = Dealer(["10H", "JH"])
    dealer.show(card("10H"))
    dealer.show(card("10H"), finger=True)
    dealer.show(card("JH"))
    assert dealer.stored == rightly("10H", "JH")


def test_the_cards_below_are_no_rivals(nothing_recognized):
    dealer, pile = Dealer(PILE), [card(name, 150 + 5 * place) for place, name in enumerate(PILE[:3])]
    for height in (1, 2, 3):
        dealer.show(*pile[:height])
    assert dealer.stored == rightly(*PILE[:3])


MISSES = {
    "unseen": lambda dealer: dealer.stall(1),
    "too brief": lambda dealer: dealer.show(card("7H"), seconds=0.25),
    "blurred": lambda dealer: dealer.show(card("7H", blur=Blur("defocus", 0.06))),
    "with a rival": lambda dealer: dealer.show(card("7H"), card("QH", 340)),
}


@pytest.mark.parametrize("miss", MISSES.values(), ids=MISSES)
def test_a_run_that_may_have_missed_a_card_stops_until_it_is_told_to_go_on(nothing_recognized, miss):
    dealer = Dealer(PILE, interval=0.06)
    dealer.show(card("6H"))
    miss(dealer)
    dealer.show(card("7D"))
    dealer.show(card("2S"))
    assert (dealer.stored, dealer.run.stopped, dealer.run.current.name) == (rightly("6H"), True, "7H")
    dealer.show(card("7H"))
    dealer.run.resume()
    dealer.show(card("7H"))
    dealer.show(card("7D"))
    assert dealer.stored == rightly("6H", "7H", "7D")


@pytest.mark.parametrize("piled", [True, False])
def test_nothing_in_view_is_a_missed_card_only_on_a_pile(nothing_recognized, piled):
    dealer = Dealer(PILE)
    dealer.show(card("6H"))
    dealer.show(seconds=0 if piled else 1)
    dealer.show(card("7H"))
    dealer.show(seconds=1)
    dealer.show(card("7D"))
    assert (dealer.stored, dealer.run.stopped) == (rightly(*PILE[: 2 if piled else 3]), piled)


def test_a_card_that_is_taken_for_its_twin_shifts_no_names(recognizing):
    dealer = Dealer(PILE)
    dealer.show(card("6H"))
    recognizing(lambda snapshots: snapshots[0])
    dealer.show(card("7H"))
    recognizing(lambda snapshots: None)
    dealer.show(card("7D"))
    assert (dealer.stored, dealer.run.stopped) == (rightly("6H"), True)


def test_a_stall_a_finger_a_jolt_or_a_slow_landing_is_no_card(nothing_recognized):
    dealer = Dealer(PILE, interval=0.06)
    dealer.show(card("6H"))
    dealer.stall(2)
    dealer.show(card("6H"))
    dealer.show(card("6H"), finger=True)
    dealer.show(card("6H", 170))
    dealer.show(card("7H", 200), seconds=0.2)
    dealer.show(card("7H"), finger=True)
    dealer.show(card("7H"))
    dealer.show(card("7D"))
    assert dealer.stored == rightly(*PILE[:3])


def test_backs_and_earlier_cards_take_no_name_in_any_pose():
    dealer = Dealer(["QH", "3S"], cards=True)
    dealer.show(card("back"))
    dealer.show(card("QH"))
    dealer.show(card("back", 300, angle=20))
    assert BACK in dealer.run.hint
    dealer.show(card("QH", 340, angle=170, tilt=(15, 10)))
    assert "That is QH" in dealer.run.hint
    dealer.show(card("QH", 340, angle=170, tilt=(15, 10)), card("3S"))
    assert dealer.stored == [(BACK, "back"), *rightly("QH", "3S")]


def test_a_run_for_cards_passes_over_other_shapes():
    run, shown = EnrollingRun(["a"], cards=True), card("QH")
    assert not any(run.see(picture_of((shown,), False), {1: FoundObject(shown.corners)}, now / 10) for now in range(9))


def test_nothing_moving_blurred_or_in_company_is_captured_and_the_hint_says_why():
    dealer = Dealer(["a"])
    for x in range(150, 200, 5):
        dealer.show(card("QH", x), seconds=0.1)
    assert dealer.run.hint == "Hold it still…"
    dealer.show(card("QH", blur=Blur("defocus", 0.06)))
    assert dealer.run.hint == Flaw.BLURRED.value
    dealer.show(card("QH"), card("3S", 340))
    assert "one new object at a time" in dealer.run.hint
    assert dealer.stored == []


def test_skipping_and_going_back(nothing_recognized):
    dealer = Dealer(["a", "b", "c"])
    assert dealer.run.go_back() is None
    dealer.run.skip()
    dealer.show(card("QH"))
    assert (dealer.run.go_back().name, dealer.run.current.name) == ("b", "b")
    dealer.show(card("QH"))
    assert dealer.stored == [("b", "QH")], "what was just taken back is not taken again where it lies"
    assert (dealer.run.go_back().capture, dealer.run.current.name) == (None, "a")


def test_a_capture_that_was_a_back_is_ignored_from_then_on():
    dealer = Dealer(["QH"])
    dealer.show(card("back"))
    dealer.run.go_back(was_a_back=True)
    dealer.show(card("back", 300, angle=20))
    dealer.show(card("QH"))
    assert dealer.stored == [("QH", "back"), ("QH", "QH")]
