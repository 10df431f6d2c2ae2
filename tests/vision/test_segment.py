import cv2
import numpy as np
import pytest

from cardcam.imaging.blur import Blur
from cardcam.imaging.view import FACE
from cardcam.sources.demo import art
from cardcam.sources.demo.table import PlacedCard, render
from cardcam.vision import measuring
from cardcam.vision.flatten import flatten
from cardcam.vision.segment import MAX_OBJECTS, find_objects, main_object
from tests import scenes
from tests.scenes import SIZE, shot

SIX = art.card("6S")


def corner_error(found, card):
    return np.linalg.norm(found.corners[:, None] - card.corners, axis=2).min(axis=0).max()


@pytest.mark.parametrize("blur", [Blur("sharp"), Blur("defocus", 0.08), Blur("motion", 0.25, 35)], ids=str)
@pytest.mark.parametrize("background", [scenes.BLACK, scenes.FELT], ids=["black", "felt"])
def test_symmetric_blur_does_not_move_the_corners(blur, background):
    card = PlacedCard(SIX, (300, 250), 170, 25, (20, -10), blur)
    (found,) = find_objects(render([card], SIZE, background=background)).objects
    assert corner_error(found, card) < 1 + 30 * blur.size


def test_dark_print_behind_a_thin_border_does_not_push_blurred_edges_out():
    face = np.full((350, 250, 3), 250, np.uint8)
    face[200:-12, 12:-12] = 130
    card = PlacedCard(face, (320, 240), 160, blur=Blur("motion", 0.2, 0))
    assert corner_error(main_object(render([card], SIZE)), card) < 4


@pytest.mark.parametrize("skin", [scenes.PALE, scenes.TAN, scenes.BROWN])
def test_a_hand_neither_pulls_the_edges_nor_counts_as_an_object(skin):
    picture = scenes.held(SIX, skin, angle=20)
    (found,) = find_objects(picture).objects
    assert corner_error(found, PlacedCard(SIX, scenes.MIDDLE, 170, 20)) < 2
    assert 0.03 < 1 - flatten(picture, found).visible[FACE].mean() < 0.2


def test_a_sheen_on_the_cloth_is_no_thumb():
    picture = scenes.with_glare(shot(SIX), center=(420, 150), radius=60, strength=0.25)
    assert flatten(picture, main_object(picture)).visible[FACE].mean() > 0.97


@pytest.mark.parametrize(
    ("step", "turn"), [((130, 0), 0), ((148, 0), 14), ((140, 0), 0)], ids=["flush", "corners", "gap"]
)
def test_cards_that_touch_are_found_one_by_one(step, turn):
    cards = [PlacedCard(SIX, (320 + step[0] * i, 240 + step[1] * i), 130, turn * i) for i in (-1, 0, 1)]
    found = sorted(find_objects(render(cards, SIZE)).objects, key=lambda found: found.center)
    assert [corner_error(*pair) < 5 for pair in zip(found, cards, strict=True)] == [True] * 3


def test_a_band_of_light_along_one_side_is_not_taken_for_blur():
    table = np.full((480, 640, 3), 20, np.uint8)
    table[80:125] = 115
    picture = scenes.on_background(table, SIX)
    assert max(flatten(picture, main_object(picture)).spill) < 1.5


def test_a_dark_stripe_does_not_split_a_blurred_card():
    picture = shot(art.card("Alba"), angle=32, width=200, blur=Blur("motion", 0.25, 32))
    (found,) = find_objects(picture).objects
    assert found.area == pytest.approx(200 * 280, rel=0.1)


def test_a_card_on_a_dark_mat_is_the_card_and_not_the_mat():
    table = cv2.rectangle(np.full((480, 640, 3), scenes.LIGHT_TABLE, np.uint8), (90, 60), (560, 430), (30, 30, 30), -1)
    assert main_object(scenes.on_background(table, SIX, width=140)).width == pytest.approx(140, abs=2)


@pytest.mark.parametrize("margin", [1, 3, 10])
def test_the_thinnest_margin_is_enough(margin):
    found = main_object(cv2.copyMakeBorder(art.card("QH", 200), *4 * [margin], cv2.BORDER_CONSTANT, value=(20, 20, 20)))
    assert found.corners is not None
    assert found.width == pytest.approx(200, abs=3)


def test_a_pip_is_never_enrolled_in_place_of_its_card():
    assert main_object(shot(art.card("AD"), (236, 236, 236), width=200)) is None


def test_a_region_limits_the_search_and_keeps_the_coordinates():
    picture = render([PlacedCard(SIX, (x, 240), 130) for x in (150, 480)], SIZE)
    (found,) = find_objects(picture, (330, 40, 300, 400)).objects
    assert found.center == pytest.approx((480, 240), abs=1)
    assert find_objects(picture, (700, 0, 50, 50)).objects == ()


@pytest.mark.parametrize(
    ("picture", "advice"),
    [
        (shot(art.card("5D"), (236, 236, 236)), "background too bright"),
        (shot(SIX, center=(25, 240)), "cut off"),
        (np.full((480, 640, 3), 4, np.uint8), "too dark"),
    ],
    ids=["bright", "cut", "dark"],
)
def test_advice_says_what_to_change(picture, advice):
    assert advice in find_objects(picture).advice


def test_an_empty_table_has_no_object_and_needs_no_advice():
    scene = find_objects(render([], SIZE))
    assert (scene.objects, scene.advice) == ((), None)


@pytest.mark.parametrize("shape", [(1, 1), (9, 9), (8, 40_000), (3000, 12)])
def test_pictures_of_any_shape_are_searched(shape):
    assert find_objects(np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)).objects == ()


def test_noise_and_specks_are_not_measured_as_cards(monkeypatch):
    monkeypatch.setattr(measuring, "fit_cards", lambda *_, **__: pytest.fail("measured"))
    rng = np.random.default_rng(0)
    specks = np.zeros((720, 1280, 3), np.uint8)
    for center in rng.integers(0, (1280, 720), (1000, 2)).tolist():
        cv2.circle(specks, center, 4, (255, 255, 255), -1)
    assert find_objects(specks).objects == ()
    assert find_objects(rng.integers(0, 256, specks.shape, np.uint8)).objects == ()


def test_past_the_limit_the_largest_objects_are_kept_and_the_user_is_told():
    picture = np.zeros((720, 1280, 3), np.uint8)
    for x in range(20, 1200, 100):
        for y in range(20, 680, 100):
            picture[y : y + 70, x : x + 50] = 230
    scene = find_objects(picture)
    assert len(scene.objects) == MAX_OBJECTS
    assert "too many" in scene.advice
