"""Printings of one art: the card is named, and a printing is claimed only where the picture tells."""

from functools import cache

import cv2
import numpy as np
import pytest

from cardcam.enrolling.subject import whole_picture
from cardcam.errors import CardcamError
from cardcam.finding.proposal import Proposal
from cardcam.gallery.details import Details
from cardcam.gallery.model import Gallery, GalleryClass, take_snapshot
from cardcam.imaging.blur import Blur
from cardcam.imaging.pyramid import Pyramid
from cardcam.recognition.recognizer import Recognizer
from cardcam.recognition.sleeves import may_be_sleeved, within_sleeve
from cardcam.recognition.tracker import Tracker
from cardcam.sources.demo import art
from cardcam.sources.demo.table import PlacedCard, render
from tests.scenes import FELT, shot

RULES = ("Flying. When it lands,", "draw a card, and then", "put one back.")


@cache
def printing(seed, mark="", reworded=False):
    """A trading card: a picture above its rules, with a set's mark in a corner."""
    card = cv2.resize(art.generated_card(seed + 50), (300, 418), interpolation=cv2.INTER_AREA) // 4 + 60
    card[44:218, 24:276] = cv2.resize(art.generated_card(seed)[90:350, 30:285], (252, 174))
    card[232:372, 24:276] = (150, 190, 205)
    for line, text in enumerate(RULES[::-1] if reworded else RULES):
        cv2.putText(card, text, (32, 262 + 40 * line + 16 * reworded), 0, 0.62, (20, 20, 20), 2, cv2.LINE_AA)
    cv2.putText(card, mark, (212, 402), 0, 0.9, (255, 255, 255), 3, cv2.LINE_AA)
    return card


def gallery(fields=True, **printings):
    """Bolts, and two other cards."""
    cards = {f"{card_set}-bolt": ("Bolt", card_set, each) for card_set, each in printings.items()}
    cards |= {"old-wall": ("Wall", "old", printing(2)), "xyz-bolt": ("Bolt", "xyz", printing(3))}
    return Gallery(
        tuple(
            GalleryClass(
                label,
                (take_snapshot(card, whole_picture(card)),),
                Details({"name": name, "set": card_set} if fields else {}),
            )
            for label, (name, card_set, card) in cards.items()
        )
    )


def seen(recognizer, card, tracker=None, **pose):
    (found,) = recognizer.recognize(shot(card, FELT, **{"width": 220, "angle": 10} | pose), tracker).objects
    return found


@pytest.mark.parametrize("fields", [True, False], ids=["by the name field", "by the class's name"])
def test_printings_that_look_the_same_are_named_with_their_alternative(fields):
    found = seen(Recognizer(gallery(fields, old=printing(1), new=printing(1) + 2)), printing(1))
    assert {found.label, *found.alternatives} == {"old-bolt", "new-bolt"} and found.confidence > 0.9
    assert found.fields.get("name") == ("Bolt" if fields else None)


@pytest.mark.parametrize("other", [printing(1, "WXM"), printing(1, "o", reworded=True)], ids=["mark", "wording"])
def test_the_printing_is_chosen_where_the_picture_tells(other):
    recognizer = Recognizer(gallery(old=printing(1, "o"), new=other))
    for label, card in (("old-bolt", printing(1, "o")), ("new-bolt", other)):
        found = seen(recognizer, card)
        assert (found.label, found.alternatives) == (label, ())
        assert found.verdict.snapshot == recognizer.gallery.by_name[label].snapshots[0]


def test_a_mark_that_is_too_blurred_to_read_claims_nothing():
    found = seen(
        Recognizer(gallery(old=printing(1, "6"), new=printing(1, "8"))), printing(1, "8"), blur=Blur("defocus", 0.04)
    )
    assert {found.label, *found.alternatives} >= {"old-bolt", "new-bolt"}


def test_other_art_of_the_same_name_is_no_alternative():
    found = seen(Recognizer(gallery(old=printing(1), new=printing(1) + 2)), printing(3))
    assert (found.label, found.alternatives) == ("xyz-bolt", ())


def test_a_locked_set_settles_the_printing_and_leaves_other_cards_alone():
    cards = gallery(old=printing(1), new=printing(1) + 2)
    for card_set in ("old", "NEW"):
        recognizer = Recognizer(cards, locked_set=card_set)
        found = seen(recognizer, printing(1))
        assert (found.label, found.alternatives) == (f"{card_set.lower()}-bolt", ())
    assert seen(recognizer, printing(2)).label == "old-wall"
    with pytest.raises(CardcamError, match="No class has the set"):
        Recognizer(cards, locked_set="nwe")


def test_a_moving_card_keeps_one_printing():
    recognizer, tracker = Recognizer(gallery(old=printing(1), new=printing(1) + 2)), Tracker()
    path = [seen(recognizer, printing(1), tracker, center=(260 + 9 * step, 240), angle=step) for step in range(10)]
    assert len({(each.label, each.track) for each in path}) == 1 and path[-1].alternatives


def test_playing_cards_with_like_names_are_no_reprints():
    cards = {"Queen of hearts": art.card("QH"), "Queen of diamonds": art.card("QD")}
    deck = Gallery(
        tuple(GalleryClass(name, (take_snapshot(card, whole_picture(card)),)) for name, card in cards.items())
    )
    found = seen(Recognizer(deck), art.card("QD"))
    assert (found.label, found.verdict.printings) == ("Queen of diamonds", ())


def test_a_trading_card_is_ranked_by_its_own_place_within_a_sleeve():
    card = PlacedCard(printing(2), (320, 240), 200)
    sleeve = Proposal(np.float32(card.corners + np.array([[-9, -23], [9, -23], [9, 3], [-9, 3]])), 1)
    pyramid = Pyramid(render([card], (640, 480), background=FELT))
    matcher = Recognizer(gallery(old=printing(1))).classifier.matcher(pyramid)
    loose = matcher.ranker.shortlist(sleeve)
    assert may_be_sleeved(matcher, sleeve, loose)
    best = within_sleeve(matcher, sleeve, loose).hypotheses[0]
    assert matcher.names[best.template] == "old-wall" and np.abs(best.corners - card.corners).max() < 3
    own = Proposal(np.float32(card.corners), 1)
    assert not may_be_sleeved(matcher, own, matcher.ranker.shortlist(own))
