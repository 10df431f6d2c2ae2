"""Which object is which: the tracker is given detections, and each physical object must appear once."""

from dataclasses import replace

import numpy as np
import pytest

from cardcam.finding.proposal import Proposal
from cardcam.gallery.model import Gallery
from cardcam.imaging.pyramid import Pyramid
from cardcam.recognition.detection import Detection
from cardcam.recognition.events import EventDetector
from cardcam.recognition.recognizer import Recognizer
from cardcam.recognition.tracker import Tracker
from cardcam.sources.demo import art
from cardcam.sources.demo.table import PlacedCard, render
from cardcam.sources.source import Frame
from tests.recognition.decks import deck, edged
from tests.results import CARD, PICTURE
from tests.scenes import SIZE

ORDER = ["KH", "4S", "9C", "KH", "KH", "KH", "4S"]


def card(name, x=320, *, covered=False):
    corners = CARD + np.float32([x, 150])
    outlined = Detection.of(Proposal(corners, 1), (640, 300))
    return Detection(
        outlined.found, outlined.size, outlined.proposal, covers=(corners + 30,) * covered, verdict_name=name
    )


class Table:
    """Shows a tracker one scene after another."""

    def __init__(self, rate):
        self.rate, self.frames, self.tracker, self.names = rate, 0, Tracker(), {}

    def show(self, seconds, *cards):
        for _ in range(max(round(seconds * self.rate), 1)):
            self.frames += 1
            self.tracker.advance(self, self.frames / self.rate)
            fresh = [each.moved_to(each.face) for each in cards]
            for track in self.tracker.update(dict(zip(fresh, fresh, strict=True)), Pyramid(PICTURE)):
                self.names[track.number] = track.name

    def slide(self, name, start, end, *others):
        """At eight card widths a second."""
        for x in np.linspace(start, end, round(abs(end - start) / 800 * self.rate) + 1):
            self.show(0, card(name, x), *others)

    @property
    def objects(self):
        return [name for name in self.names.values() if name]


@pytest.fixture(params=[15, 30, 60])
def table(request):
    return Table(request.param)


def test_a_card_is_the_same_after_a_hand_has_rested_on_it(table):
    table.show(0.5, card("KH"))
    table.show(3)
    table.show(0.5, card("KH", 321))
    assert table.objects == ["KH"]


def test_a_card_that_flickers_and_wavers_is_the_same(table):
    table.show(0.5, card("KH"))
    table.show(0.15)
    table.show(0.5, card("KH", 332))
    assert table.objects == ["KH"]


def test_a_moving_card_that_is_lost_for_a_moment_is_the_same(table):
    for step in range(2 * table.rate):
        table.show(0, *[card("KH", 100 + 150 * step / table.rate)] * (not 1 <= step / table.rate < 1.3))
    assert table.objects == ["KH"]


def test_a_moving_card_that_cannot_be_read_for_a_while_is_the_same(table):
    for step in range(2 * table.rate):
        table.show(0, card(None if 0.5 < step / table.rate < 1.5 else "KH", 100 + 200 * step / table.rate))
    assert table.objects == ["KH"]


def test_a_misreading_does_not_make_a_new_card_of_the_old(table):
    for seconds, name in ((0.5, "KH"), (0, "4S"), (0.5, "KH")):
        table.show(seconds, card(name))
    assert table.objects == ["KH", "4S"]


@pytest.mark.parametrize("way_out", [0, 640])
def test_cards_shown_one_by_one(table, way_out):
    for name in ORDER:
        table.slide(name, 640, 320)
        table.show(0.4, card(name))
        table.slide(name, 320, way_out)
        table.show(0.4)
    assert table.objects == ORDER


def test_cards_dealt_exactly_onto_a_pile(table):
    top = []
    for name in ORDER:
        table.slide(name, 640, 360, *top)
        table.show(0.4, *(top := [card(name)]))
    assert table.objects == ORDER


def test_cards_that_land_on_a_pile_unseen(table):
    for place, name in enumerate(ORDER):
        table.show(0.3)
        table.show(0.4, card(name, 320 + 6 * (place % 3)))
    assert table.objects == ORDER


def test_a_card_shown_again_in_the_same_spot_after_another_is_new(table):
    for name in ("KH", "4S", "KH"):
        table.show(0.4, card(name))
    assert table.objects == ["KH", "4S", "KH"]


def test_a_card_that_peeps_from_under_the_pile_is_not_new(table):
    table.show(0.5, card("KH"))
    table.show(6, card("4S", 350))
    table.show(0.5, card("4S", 350), card("KH", 330, covered=True))
    assert table.objects == ["KH", "4S"]


def test_a_card_is_the_same_once_the_one_on_top_is_lifted_off(table):
    table.show(0.5, card("KH"))
    table.show(6, card("4S", 330))
    table.slide("4S", 330, 640)
    table.show(0.5, card("KH"))
    assert table.objects == ["KH", "4S"]


@pytest.mark.parametrize("rate", [15, 30])
def test_each_card_of_a_filmed_pile_appears_once_and_three_copies_too(rate):
    order, pile, appeared = ["QH", "KC", "KC", "KC", "4S", "QH"], [], []
    tracker, detector, index = Tracker(), EventDetector(), 0
    for number, name in enumerate(order):
        face, (x, angle) = edged(art.card(name)), ((300, 0), (306, 3), (297, -2))[number % 3]
        for ahead in [*np.linspace(400, 0, rate // 5 + 1), *[0] * (rate // 4)]:
            top = PlacedCard(face, (x + ahead, 240), 130, angle)
            frame = Frame(render([*pile[-2:], top], SIZE), "pile.mp4", index, 0, True, index / rate)
            events = detector.update(frame, deck().recognize(frame, tracker))
            appeared += [event.label for event in events if event.kind == "appeared" and not event.again]
            index += 1
        pile.append(top)
    assert appeared == order


def test_a_card_with_a_traced_outline_can_be_ranked_once_its_name_is_forgotten():
    corners = CARD + np.float32([320, 150])
    traced = np.concatenate([np.linspace(corners[side - 1], corners[side], 6, endpoint=False) for side in range(4)])
    proposal = Detection.of(Proposal(traced, 1, is_card=False), (640, 300)).unread().proposal
    assert proposal.is_card and proposal.outline == pytest.approx(corners, abs=1)


@pytest.mark.parametrize("cover_at", [(346, 244), (300, 240)], ids=["in a fan", "buried"])
def test_a_card_that_is_renamed_while_it_is_covered_is_the_same(cover_at):
    before = deck("QH", "KC", "4S")
    renamed = (replace(each, name=each.name.replace("QH", "Queen")) for each in before.gallery.classes)
    after = Recognizer(Gallery(tuple(renamed)), earlier=before)
    below, cover = (PlacedCard(edged(art.card(name)), at, 130) for name, at in (("QH", (300, 240)), ("KC", cover_at)))
    tracker, detector, appeared, index = Tracker(), EventDetector(), [], 0
    lifted = [replace(cover, center=(cover_at[0] + away, cover_at[1])) for away in range(20, 220, 20)]
    scenes = [(before, [], 4), (before, [cover], 6), (after, [cover], 8), *((after, [each], 1) for each in lifted)]
    for recognizer, on_top, frames in scenes:
        picture = render([below, *on_top], SIZE)
        for _ in range(frames):
            frame, index = Frame(picture, "pile.mp4", index, 0, True, index / 15), index + 1
            events = detector.update(frame, recognizer.recognize(frame, tracker))
            appeared += [(event.label, event.again) for event in events if event.kind == "appeared"]
    assert [label for label, again in appeared if not again] == ["QH", "KC"]
    assert ("Queen", True) in appeared
