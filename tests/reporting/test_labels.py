from dataclasses import replace
from itertools import combinations, pairwise

import cv2
import numpy as np
import pytest

from cardcam.imaging.geometry import UNIT_SQUARE, shared_area
from cardcam.reporting.labels import LONGEST_LINE, Label, Labeller, inlays, lines_of, text_scale
from cardcam.reporting.lettering import lettering
from cardcam.sources.demo import art
from cardcam.sources.demo.table import SIZE, PlacedCard
from tests import layouts

FRAME = UNIT_SQUARE * SIZE


def labels_of(cards, size):
    return [
        Label(card.corners, covers, size, key)
        for key, (card, covers) in enumerate(zip(cards, layouts.covers_of(cards), strict=True))
    ]


def placed(cards, size, labeller=None):
    places = (labeller or Labeller()).place(labels_of(cards, size), SIZE)
    return places, [UNIT_SQUARE * size + (place.left, place.top) for place in places]


def depth(outline, point):
    return cv2.pointPolygonTest(np.float32(outline), point.tolist(), True)


@pytest.mark.parametrize(
    ("cards", "size"),
    [(layouts.fan, (64, 40)), (layouts.fan, (210, 34)), (layouts.column, (210, 40)), (layouts.grid, (270, 32))],
    ids=["fan", "fan with long names", "column", "grid"],
)
def test_labels_cover_neither_each_other_nor_any_card(cards, size):
    cards = cards()
    _, boxes = placed(cards, size)
    assert len(boxes) == len(cards) > 5
    assert all(shared_area(box, FRAME) == pytest.approx(size[0] * size[1], rel=0.001) for box in boxes)
    assert not any(shared_area(first, second) for first, second in combinations(boxes, 2))
    assert not any(shared_area(box, card.corners) > 1 for box in boxes for card in cards)


@pytest.mark.parametrize("cards", [layouts.fan, layouts.column])
def test_a_line_ties_each_label_to_what_shows_of_its_card(cards):
    cards = cards()
    for card, covers, place, box in zip(cards, layouts.covers_of(cards), *placed(cards, (210, 34)), strict=True):
        start, end = place.leader
        assert abs(depth(card.corners, start)) < 0.5
        assert all(depth(cover, start) < 0 for cover in covers)
        assert depth(box, end) > -0.5


def test_a_column_has_each_label_level_with_its_own_strip():
    cards = layouts.column()
    _, boxes = placed(cards, (64, 40))
    for box, (card, over) in zip(boxes, pairwise(cards), strict=False):
        assert card.corners[0, 1] < box[:, 1].mean() < over.corners[0, 1]


@pytest.mark.parametrize("y", [360, 110, 610])
@pytest.mark.parametrize("degrees", range(0, 180, 30))
def test_a_lone_label_stays_in_view_and_off_its_card(y, degrees):
    card = PlacedCard(art.card("AH"), (60, y), 120, degrees)
    [place], [box] = placed([card], (160, 24))
    assert shared_area(box, FRAME) == pytest.approx(160 * 24, rel=0.001)
    assert not shared_area(box, card.corners)
    assert place.leader is None


def test_with_no_free_room_a_label_lies_on_its_own_card():
    cards = [PlacedCard(art.card("AH"), (160 + 320 * x, 120 + 240 * y), 224, 90) for x in range(4) for y in range(3)]
    for card, box in zip(cards, placed(cards, (120, 30))[1], strict=True):
        assert shared_area(box, card.corners) == pytest.approx(120 * 30, rel=0.001)


@pytest.mark.parametrize("name", ["QH", "Lightning Bolt", "lea-80-lightning-bolt", "Acro_Bike_Celestialstorm_1710"])
def test_on_a_page_of_forty_cards_each_label_lies_on_its_own(name):
    cards = [PlacedCard(art.card("AH"), (290 + 100 * x, 80 + 138 * y), 94, 2) for x in range(8) for y in range(5)]
    (inlay,) = set(inlays([name] * 40, [card.corners for card in cards], [1] * 40, 26))
    assert "".join(inlay.lines).replace(" ", "") == name.replace(" ", "")
    size = max(lettering(line, inlay.height).shape[1] for line in inlay.lines), 1.4 * inlay.height * len(inlay.lines)
    labels = [Label(card.corners, (), size, inlaid=True) for card in cards]
    for card, place in zip(cards, Labeller().place(labels, SIZE), strict=True):
        box = UNIT_SQUARE * size + (place.left, place.top)
        assert place.leader is None and shared_area(box, card.corners) > 0.95 * size[0] * size[1]


def test_a_word_is_condensed_before_it_is_broken():
    (inlay,) = set(inlays(["Juggernaut"] * 9, [UNIT_SQUARE * (52, 72)] * 9, [1] * 9, 15))
    assert (inlay.lines, inlay.width) == (("Juggernaut",), 52)


@pytest.mark.parametrize(("pitch", "inlaid"), [(110, True), (200, False)])
def test_six_cards_are_a_crowd_only_side_by_side(pitch, inlaid):
    outlines = [UNIT_SQUARE * (100, 140) + (pitch * x, 1.4 * pitch * y) for x in range(3) for y in range(2)]
    assert [each is not None for each in inlays(["Garbodor"] * 6, outlines, [1] * 6, 26)] == [inlaid] * 6


def test_a_fan_is_no_crowd():
    assert inlays(["QH"] * 13, [card.corners for card in layouts.fan()], [0.3] * 12 + [1], 26) == [None] * 13


def test_labels_keep_their_places_on_a_trembling_fan():
    def hops(labeller):
        chance = np.random.default_rng(0)
        still = layouts.fan()
        fans = [[replace(card, center=card.center + chance.normal(0, 1.5, 2)) for card in still] for _ in range(5)]
        boxes = np.array([placed(cards, (64, 40), labeller)[1] for cards in fans])
        return int((np.abs(np.diff(boxes, axis=0)).max(axis=(2, 3)) > 14).sum())

    assert hops(Labeller()) < hops(None) / 2


def test_labels_go_along_with_a_fan_until_one_of_its_cards_moves_by_itself():
    labeller, fan = Labeller(), layouts.fan()
    _, before = placed(fan, (64, 40), labeller)
    moved = [replace(card, center=np.add(card.center, (23, 7))) for card in fan]
    assert np.allclose(placed(moved, (64, 40), labeller)[1], np.add(before, (23, 7)), atol=1e-3)
    moved[6] = replace(moved[6], center=np.add(moved[6].center, (-40, -70)))
    _, boxes = placed(moved, (64, 40), labeller)
    assert not any(shared_area(box, card.corners) for box in boxes for card in moved)


@pytest.mark.parametrize(
    "name", ["Queen of hearts", "The Tragical History of the Life and Death of Doctor Faustus", "W" * 100]
)
def test_a_name_is_broken_into_lines_but_never_cut(name):
    lines = lines_of(name)
    assert "".join(lines).replace(" ", "") == name.replace(" ", "")
    assert max(map(len, lines)) <= LONGEST_LINE


def test_text_shrinks_only_where_it_would_crowd():
    grid, fan = ([card.corners for card in cards] for cards in (layouts.grid(), layouts.fan()))
    assert text_scale(["QH"] * 9, grid, 26, SIZE) == text_scale(["QH"] * 13, fan, 26, SIZE) == 1
    assert text_scale(["One green striped oval"] * 2, grid[:2], 26, SIZE) < 1
    assert text_scale(["Queen of hearts"] * 13, fan, 26, SIZE) < 1
