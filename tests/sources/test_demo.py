from dataclasses import replace
from itertools import combinations

import cv2
import numpy as np
import pytest

from cardcam.gallery.store import GalleryFile
from cardcam.imaging.blur import Blur
from cardcam.imaging.light import to_light
from cardcam.sources.demo import art, show
from cardcam.sources.demo.source import DEMO_FRAMES, DEMO_SPECS, READY_GALLERIES, Demo
from cardcam.sources.demo.table import SIZE, PlacedCard, render
from cardcam.sources.opening import open_source
from models.build import card_snapshot

BLURS = [Blur("defocus", 0.01), Blur("defocus", 0.1), Blur("motion", 0.25, 30), Blur("motion", 0.1, 120)]


def difference(a, b):
    return cv2.absdiff(a, b).mean()


def shot(blur, **options):
    card = PlacedCard(art.card("QH"), (200, 200), 160, 20, (15, -20), blur)
    return render([card], (400, 400), noise=0, **options)


def test_all_cards_differ_even_when_tiny():
    cards = [*art.deck(63).values(), *art.picture_cards(63).values(), art.card_back(63)]
    cards += [art.generated_card(seed, 63) for seed in range(60)]
    assert len(cards) == 52 + 10 + 1 + 60
    assert min(difference(a, b) for a, b in combinations(cards, 2)) > 1


@pytest.mark.parametrize("suit", "SHDC")
def test_number_cards_have_their_number_of_pips_in_their_color(suit):
    for rank in range(2, 11):
        middle = art.card(f"{rank}{suit}")[:, 55:-55]
        ink = middle[..., 0] < 128
        assert cv2.connectedComponents(ink.astype(np.uint8))[0] - 1 == rank
        assert (middle[ink, 2].mean() > 150) == (suit in "HD")


def test_a_half_turn_changes_picture_cards_but_not_courts():
    def change(name):
        return difference(art.card(name), cv2.flip(art.card(name), -1))

    assert max(change(rank + suit) for rank in "JQK" for suit in "SHDC") < 2
    assert min(map(change, art.PICTURE_NAMES)) > 20


def test_a_card_is_the_same_drawing_at_any_size():
    printed = cv2.resize(art.card("KS", 756), (252, 352), interpolation=cv2.INTER_AREA)
    assert difference(printed, art.card("KS", 252)) < 5
    assert np.array_equal(art.generated_card(9999), art.generated_card(9999))


def test_a_card_is_rendered_at_its_corners():
    card = PlacedCard(np.full((88, 63, 3), 255, np.uint8), (150, 210), 160, 35, (25, 10))
    seen = render([card], (400, 400), noise=0)[..., 0] > 170
    marked = cv2.fillPoly(np.zeros((400, 400), np.uint8), [np.rint(card.corners).astype(np.int32)], 1) > 0
    assert (seen & marked).sum() / (seen | marked).sum() > 0.98


@pytest.mark.parametrize("blur", [*BLURS, Blur("shake", 0.2, 3)], ids=str)
def test_blur_spreads_light_without_changing_its_amount(blur):
    sharp, blurred = shot(Blur("sharp")), shot(blur)
    assert to_light(blurred).sum() == pytest.approx(to_light(sharp).sum(), rel=0.003)
    assert cv2.Laplacian(blurred, cv2.CV_32F).std() < cv2.Laplacian(sharp, cv2.CV_32F).std() / 2


@pytest.mark.parametrize("blur", [*BLURS, Blur("sharp")], ids=str)
def test_the_live_shortcuts_stay_close_to_the_exact_picture(blur):
    assert np.abs(to_light(shot(blur, exact=False)) - to_light(shot(blur))).mean() < 0.004


def test_noise_has_the_asked_strength_and_differs_by_seed():
    clean, first, second = (render([], (200, 200), noise=n, seed=s).astype(float) for n, s in [(0, 0), (3, 0), (3, 1)])
    assert (first - clean).std() == pytest.approx(3, rel=0.05)
    assert (first - second).std() == pytest.approx(3 * 2**0.5, rel=0.05)


def test_every_card_appears_in_the_show_and_none_twice_at_once():
    seen, kinds = set(), set()
    for seconds in np.arange(0, 3 * show.ROUND_SECONDS, 0.23):
        cards = show.cards_at(seconds, art.DECK_NAMES)
        assert len({card.name for card in cards}) == len(cards), seconds
        assert all(10 < y < SIZE[1] - 10 for card in cards for y in card.corners[:, 1]), seconds
        seen |= {card.name for card in cards}
        kinds |= {card.blur.kind for card in cards}
    assert (seen, kinds) == (set(art.DECK_NAMES), {"sharp", "defocus", "motion"})


@pytest.mark.parametrize("act", [act for act in show.ACTS if act.cards > 1], ids=lambda act: act.scene.__name__)
def test_cards_touch_only_in_the_fan_and_the_column(act):
    touching = False
    for seconds in np.arange(0, act.seconds, 0.11):
        cards = act.scene(art.DECK_NAMES[: act.cards], seconds)
        grown = [(card.center + 1.18 * (card.corners - card.center)).astype(np.float32) for card in cards]
        touching |= any(cv2.intersectConvexConvex(a, b)[0] > 0 for a, b in combinations(grown, 2))
    assert touching == (act.scene in (show.fan, show.column))


def during(scene, seconds):
    """The demo's frame and cards, so long into that scene."""
    acts = [act.scene for act in show.ACTS]
    demo = Demo()
    demo.position = round(demo.fps * (sum(act.seconds for act in show.ACTS[: acts.index(scene)]) + seconds))
    frame = demo.read()
    return frame.picture, demo.truth(frame.index)


def face_in(picture, card):
    rows, columns = card.art.shape[:2]
    edges = np.float32([[0, 0], [columns, 0], [columns, rows], [0, rows]]) - 0.5
    return cv2.warpPerspective(picture, cv2.getPerspectiveTransform(np.float32(card.corners), edges), (columns, rows))


@pytest.mark.parametrize(("scene", "count"), [(show.fan, 7), (show.column, 6)])
def test_each_card_of_the_fan_and_the_column_shows_its_index_and_its_edge(scene, count):
    picture, cards = during(scene, 5.5)
    assert len(cards) == count
    for card in cards:
        index = np.s_[12:100, 6:50, 0]
        assert np.corrcoef(face_in(picture, card)[index].ravel(), card.art[index].ravel())[0, 1] > 0.9
    top = cards[-1]
    on_edge, inside = (face_in(picture, each)[:3, 20:40].mean() for each in (replace(top, width=top.width + 3), top))
    assert on_edge < inside - 10


def test_a_hand_holds_a_card_over_a_bright_busy_table():
    picture, [card] = during(show.in_hand, 1)
    assert np.median(picture) > 150
    assert cv2.Canny(picture[:, :400], 40, 100).mean() > 10
    covered = cv2.absdiff(face_in(picture, card), card.art).max(axis=2)[12:-12, 12:-12] > 80
    thumb = cv2.erode(covered.astype(np.uint8), np.ones((9, 9), np.uint8))
    assert 0.02 < thumb.mean() < 0.15
    assert not thumb[: len(thumb) // 2].any()


def test_the_demo_ends_unless_it_is_endless():
    for endless, frames in ((False, 1), (True, 2)):
        with open_source("demo:pictures", endless=endless) as demo:
            demo.position = DEMO_FRAMES - 1
            assert sum(demo.read() is not None for _ in range(2)) == frames


def test_the_demo_holds_given_cards_until_it_is_released():
    demo = Demo()
    held = [PlacedCard(art.card_back(), (200, 300), name="back")]
    demo.hold(held)
    frame = demo.read()
    assert demo.truth(frame.index) == held
    assert frame.picture[:, :400].max() > 200 > frame.picture[:, 400:].max()
    demo.hold(None)
    assert len(demo.truth(demo.read().index)) == 3


@pytest.mark.parametrize("spec", DEMO_SPECS)
def test_the_ready_galleries_match_the_art(spec):
    with GalleryFile(READY_GALLERIES[spec]) as file:
        assert set(file.gallery.names) == set(DEMO_SPECS[spec])
        for entry in file.gallery.classes:
            stale = difference(entry.snapshots[0].load(), card_snapshot(art.card(entry.name)).load()) > 1
            assert not stale, f"{entry.name} has changed; run python -m models.build"
