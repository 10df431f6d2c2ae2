import numpy as np

from cardcam.enrolling.quality import Flaw, Quality
from cardcam.gallery.model import Snapshot
from cardcam.gui.enroll.run import BACK, HOLD_SECONDS, EnrollingRun, Glimpse
from cardcam.imaging.found import FoundObject

SNAPSHOT = Snapshot("digest", np.zeros((4, 2)), lambda: None)


def glimpse(x=0, *flaws, blur=0.01, seen_as=None, card=True):
    corners = np.array([[x, 0], [x + 100, 0], [x + 100, 140], [x, 140]], float)
    return Glimpse(None, FoundObject(corners, corners if card else None), Quality(blur, flaws), seen_as)


def hold(run, *glimpses):
    """Shows the same objects for long enough, and captures what the run asks for."""
    chosen = run.see(glimpses, 0) or run.see(glimpses, HOLD_SECONDS)
    if chosen:
        run.advance(SNAPSHOT, chosen)
    return chosen


def test_the_sharpest_glimpse_is_taken_once_it_has_been_still():
    run, sharpest = EnrollingRun(["a"], cards=False), glimpse(1, blur=0.005)
    assert run.see([glimpse()], 0) is None
    assert run.see([sharpest], HOLD_SECONDS / 2) is None
    assert run.held == 0.5
    assert run.see([glimpse(2)], HOLD_SECONDS) is sharpest


def test_a_card_that_keeps_moving_is_never_taken():
    run = EnrollingRun(["a"], cards=False)
    assert not any(run.see([glimpse(2 * frame)], frame / 30) for frame in range(90))


def test_flaws_hold_up_the_run_and_say_why_but_glare_does_not():
    run = EnrollingRun(["a"], cards=False)
    for flaw in (Flaw.BLURRED, Flaw.CUT_OFF, Flaw.TOO_SMALL):
        assert hold(run, glimpse(0, flaw)) is None
        assert run.hint == flaw.value
    assert hold(run, glimpse(0, Flaw.GLARE))
    assert run.current is None


def test_a_card_left_in_place_takes_one_name_even_if_it_is_not_recognized():
    run = EnrollingRun(["a", "b"], cards=False)
    assert hold(run, glimpse())
    assert hold(run, glimpse()) is None
    run.see([], 0)
    assert hold(run, glimpse())


def test_backs_earlier_cards_and_hands_take_no_name():
    run = EnrollingRun(["a", "b"], cards=True)
    assert run.current.is_back
    hold(run, glimpse())
    hold(run, glimpse(200))
    assert [name for name, _ in run.seen] == [BACK, "a"]
    assert hold(run, glimpse(0, seen_as=BACK), glimpse(400, seen_as="a"), glimpse(600, card=False)) is None
    new = glimpse(800)
    assert hold(run, glimpse(400, seen_as="a"), new) is new


def test_with_two_new_cards_in_view_neither_is_guessed_at():
    run = EnrollingRun(["a"], cards=False)
    assert hold(run, glimpse(), glimpse(200)) is None
    assert "one new object at a time" in run.hint


def test_skipping_and_going_back():
    run = EnrollingRun(["a", "b", "c"], cards=False)
    assert run.go_back() is None
    run.advance()
    hold(run, glimpse())
    assert (run.go_back().snapshot, run.current.name, run.seen) == (SNAPSHOT, "b", ())
    assert hold(run, glimpse()) is None, "what was just taken back is not taken again where it lies"
    assert (run.go_back().snapshot, run.current.name) == (None, "a")


def test_a_capture_that_was_a_back_is_ignored_from_then_on():
    run = EnrollingRun(["a"], cards=False)
    hold(run, glimpse())
    run.go_back(was_a_back=True)
    assert (run.current.name, run.seen) == ("a", ((BACK, SNAPSHOT),))


def test_a_card_dealt_onto_the_last_one_is_taken():
    run = EnrollingRun(["a", "b", "c"], cards=False)
    assert hold(run, glimpse())
    assert hold(run, glimpse(seen_as="a")) is None
    assert hold(run, glimpse())
    assert hold(run, glimpse(seen_as="b")) is None
    run.go_back()
    assert hold(run, glimpse()) is None
