"""Each test is one way of getting a name wrong, or of not getting one."""

import threading

import cv2
import numpy as np
import pytest

from cardcam.enrolling.subject import whole_picture
from cardcam.finding import keypoints
from cardcam.gallery.model import Gallery, GalleryClass, take_snapshot
from cardcam.imaging.blur import Blur, disc_kernel, line_kernel
from cardcam.matching.template import Form
from cardcam.recognition.recognizer import Recognizer
from cardcam.recognition.tracker import Tracker
from cardcam.sources.demo import art
from cardcam.sources.demo.table import PlacedCard, render
from tests import scenes
from tests.recognition.decks import HAND, POSE, deck, knowing, labels, oval, seen_as
from tests.scenes import SIZE, gallery_of, held, relit, shot

BLURS = [Blur("defocus", 0.07), Blur("motion", 0.25, 50), Blur("shake", 0.18, 3)]


@pytest.mark.parametrize("blur", [Blur("sharp"), *BLURS], ids=str)
@pytest.mark.parametrize("name", ["6C", "6D", "QH"])
def test_symmetric_cards_and_their_twins_are_named_through_blur(name, blur):
    assert labels(deck(), shot(art.card(name), blur=blur, **POSE)) == [name]


@pytest.mark.parametrize("length", [0.1, 0.15, 0.2])
@pytest.mark.parametrize("direction", [0, 90])
@pytest.mark.parametrize("name", ["6H", "QD"])
def test_a_card_that_moves_along_its_own_side_is_named(name, direction, length):
    (seen,) = deck().recognize(shot(art.card(name), blur=Blur("motion", length, direction), width=220)).objects
    assert seen.label == name
    assert seen.verdict.blur.size == pytest.approx(length, rel=0.2)


@pytest.mark.parametrize(("name", "blur"), [("3S", Blur("motion", 0.33, 90)), ("Jonas", Blur("motion", 0.25, 0))])
def test_a_card_that_its_own_smeared_print_cuts_in_two_is_named_once(name, blur):
    picture, tracker = render([PlacedCard(art.card(name), blur=blur)]), Tracker()
    for _ in range(4):
        assert [seen.label for seen in deck(name).recognize(picture, tracker).objects] == [name]


@pytest.mark.parametrize("blur", [Blur("sharp"), *BLURS[:2]], ids=str)
def test_the_blur_is_estimated(blur):
    (seen,) = deck().recognize(shot(art.card("KC"), blur=blur, angle=70)).objects
    assert seen.verdict.blur.kind == blur.kind
    assert seen.verdict.blur.size == pytest.approx(blur.size, rel=0.2)
    if blur.kind == "motion":
        assert seen.verdict.blur.angle == pytest.approx(blur.angle, abs=5)


@pytest.mark.parametrize("quarter", range(4))
def test_the_turn_stands_the_view_like_the_snapshot(quarter):
    upright, turned = (deck().recognize(shot(art.card("AS"), angle=a)).objects[0] for a in (0, 90 * quarter + 20))
    a, b = (np.rot90(seen.view.gray, seen.verdict.turns)[20:-20, 20:-20].ravel() for seen in (upright, turned))
    assert np.corrcoef(a, b)[0, 1] > 0.97


CONDITIONS = {
    "wood": lambda face: scenes.on_background(scenes.wood(), face, **POSE),
    "felt and blur": lambda face: shot(face, scenes.FELT, blur=BLURS[1], **POSE),
    "shadow": lambda face: scenes.with_shadow(shot(face, **POSE)),
    "glare": lambda face: scenes.with_glare(shot(face, **POSE)),
    "bowed": lambda face: scenes.bowed(shot(face, **POSE)),
    "another camera": lambda face: scenes.harsh_camera(shot(face, **POSE)),
    "candlelight": lambda face: scenes.noisy(relit(shot(face, **POSE), (0.04, 0.08, 0.13)), 5),
    "burnt out and blurred": lambda face: relit(shot(face, blur=Blur("motion", 0.2, 20), **POSE), 1.6),
    "far away": lambda face: shot(face, width=48, angle=30),
    "steep": lambda face: shot(face, tilt=(55, 10), angle=30),
    "a phone photo": lambda face: cv2.resize(shot(face, **POSE), (4000, 3000)),
    "black and white": lambda face: cv2.cvtColor(shot(face, **POSE)[..., 1], cv2.COLOR_GRAY2BGR),
    "in a hand": lambda face: held(face, **POSE),
    "a hand in a dark sleeve": lambda face: held(face, sleeve=True, **POSE),
    "a moving hand": lambda face: scenes.blurred(held(face, **POSE), line_kernel(22, 100)),
    "a white table": lambda face: scenes.on_white(face, **POSE),
    "clutter": lambda face: scenes.on_background(scenes.clutter(), face, **POSE),
    "clutter and blur": lambda face: scenes.blurred(
        scenes.on_background(scenes.clutter(1), face, **POSE), line_kernel(20, 30)
    ),
    "foil": lambda face: shot(scenes.with_foil(face), **POSE),
    "a mirror": lambda face: shot(face, **POSE)[:, ::-1],
    "a shirt in a bright room": lambda face: held(face, scenes.PALE, scenes.room(), width=140, angle=15),
}


@pytest.mark.parametrize("condition", CONDITIONS)
def test_a_card_keeps_its_name(condition):
    assert labels(deck(), CONDITIONS[condition](art.card("6C"))) == ["6C"]


def test_a_thumb_in_the_snapshot_is_not_part_of_the_card():
    recognizer = Recognizer(gallery_of({name: held(art.card(name), width=200) for name in ("4S", "5S", "4C")}))
    for name in ("4S", "5S", "4C"):
        assert labels(recognizer, held(art.card(name), scenes.BROWN, side=1, **POSE)) == [name]


def test_two_thumbs_do_not_hide_enough_to_make_an_ace_of_a_three():
    recognizer = Recognizer(gallery_of({"AH": held(art.card("AH"), width=200)}))
    assert seen_as(recognizer, held(art.card("3H"), side=0, **POSE)) == [None]
    assert labels(recognizer, held(art.card("AH"), side=0, **POSE)) == ["AH"]


@pytest.mark.parametrize("blur", [Blur("sharp"), Blur("motion", 0.15, 80), Blur("defocus", 0.03)], ids=str)
@pytest.mark.parametrize(("known", "shown"), [("6S", "6C"), ("6H", "6D"), ("QH", "QD"), ("5S", "4S"), ("4S", "5S")])
def test_the_twin_of_the_only_class_is_unknown(known, shown, blur):
    (seen,) = deck(known).recognize(shot(art.card(shown), blur=blur, **POSE)).objects
    assert (seen.label, seen.nearest) == (None, known)
    assert labels(deck(known), shot(art.card(known), blur=blur, **POSE)) == [known]


def test_a_poor_rival_does_not_raise_the_line_for_a_twin():
    twin, own = (shot(art.card(name), blur=Blur("motion", 0.15, 10), **POSE) for name in ("2C", "2S"))
    assert [seen_as(deck("2S", "2H", "3S"), each) for each in (twin, own)] == [[None], ["2S"]]


def test_a_blank_card_and_clutter_get_no_name():
    assert seen_as(deck(), shot(np.full_like(art.card("AS"), 245), blur=BLURS[0])) == [None]
    assert labels(deck(), scenes.room(3)) == []
    assert seen_as(deck(), scenes.thing(1)) == [None]


def test_two_classes_with_one_face_name_neither():
    assert seen_as(knowing({"one": art.card("KC"), "other": art.card("KC")}), shot(art.card("KC"), **POSE)) == [None]


def test_classes_may_differ_in_color_alone():
    inks = {"green": (50, 85, 20), "purple": (90, 35, 70), "black": (30, 30, 30), "red": (40, 40, 200)}
    everything = knowing({name: oval(ink) for name, ink in inks.items()})
    for name, ink in inks.items():
        picture = relit(shot(oval(ink), blur=Blur("defocus", 0.04), **POSE), (0.6, 0.8, 1))
        assert labels(everything, picture) == [name]
    assert seen_as(knowing({"green": oval(inks["green"])}), shot(oval(inks["purple"]), **POSE)) == [None]


def test_classes_may_differ_in_one_small_mark():
    plain = art.card("2H")
    marked = cv2.circle(
        plain.copy(), (plain.shape[1] // 4, plain.shape[0] // 2), plain.shape[1] // 28, (20, 20, 20), -1
    )
    both = knowing({"plain": plain, "marked": marked})
    assert labels(both, shot(marked, blur=BLURS[1], **POSE)) == ["marked"]
    assert labels(both, shot(plain, blur=BLURS[1], **POSE)) == ["plain"]
    assert seen_as(knowing({"plain": plain}), shot(marked, **POSE)) == [None]
    assert seen_as(knowing({"marked": marked}), shot(plain, **POSE)) == [None]


@pytest.mark.parametrize("size", [(250, 350), (300, 300), (200, 400)], ids=str)
def test_cards_need_be_neither_white_nor_of_one_shape(size):
    posters = {str(seed): scenes.poster(seed, size) for seed in (8, 9, 14)}
    recognizer = knowing(posters)
    for name, poster in posters.items():
        assert labels(recognizer, shot(poster, **POSE)) == [name]


def test_dark_bordered_cards_work_on_a_light_table():
    cards = {str(seed): scenes.bordered(art.generated_card(seed)) for seed in range(3)}
    recognizer = knowing(cards, scenes.LIGHT_TABLE)
    for name, face in cards.items():
        assert labels(recognizer, shot(face, scenes.LIGHT_TABLE, **POSE)) == [name]
        assert labels(recognizer, shot(face, scenes.LIGHT_TABLE, blur=Blur("defocus", 0.04), **POSE)) == [name]


@pytest.mark.parametrize("round_token", [False, True])
def test_things_share_a_gallery_with_cards(round_token):
    things = {f"thing {seed}": scenes.thing(seed, round_token=round_token) for seed in range(3)}
    recognizer = Recognizer(gallery_of({**things, "KC": shot(art.card("KC"))}))
    moved = scenes.thing(1, angle=130, scale=0.8, center=(250, 260), round_token=round_token)
    assert labels(recognizer, moved) == labels(recognizer, scenes.blurred(moved, disc_kernel(8))) == ["thing 1"]
    assert labels(recognizer, scenes.thing(7, round_token=round_token)) == []
    assert labels(recognizer, shot(art.card("KC"), **POSE)) == ["KC"]


def test_round_cards_are_told_apart_by_their_print():
    recognizer = Recognizer(gallery_of({name: scenes.round_card(art.card(name)) for name in ("AD", "6H", "4S")}))
    for name, expected in {"AD": ["AD"], "6H": ["6H"], "6D": [], "5S": []}.items():
        assert labels(recognizer, scenes.round_card(art.card(name), angle=70, width=260)) == expected


@pytest.mark.parametrize("camera", [scenes.harsh_camera, scenes.soft_highlights])
@pytest.mark.parametrize("name", ["2C", "2S"])
def test_a_tone_curve_does_not_swap_a_defocused_club_and_spade(camera, name):
    assert labels(deck("2C", "2S"), camera(shot(art.card(name), blur=Blur("defocus", 0.03), width=170))) == [name]
    for angle in (0, 50, 100):
        picture = camera(shot(art.card(name), blur=BLURS[0], angle=angle, width=140 + angle / 3))
        (seen,) = deck("2C", "2S").recognize(picture).objects
        assert seen.label in (name, None)
        assert seen.found.width == pytest.approx(140 + angle / 3, rel=0.1)


@pytest.mark.parametrize("side", range(4))
def test_a_pale_thumb_and_its_nail_are_hidden_on_a_colored_card(side):
    assert labels(knowing({"7": scenes.poster(7)}), held(scenes.poster(7), scenes.PALE, side=side, **POSE)) == ["7"]


def test_cards_that_touch_keep_their_own_names():
    names = ["4S", "6H", "KC"]
    cards = [PlacedCard(art.card(name), (190 + 130 * i, 240), 130) for i, name in enumerate(names)]
    assert labels(deck(), render(cards, SIZE)) == names


def test_a_scan_names_the_card_in_a_hand():
    recognizer = Recognizer(gallery_of({name: art.card(name) for name in ("6S", "6C", "QH")}))
    assert [labels(recognizer, held(art.card(name), background=scenes.room(), **POSE)) for name in ("6C", "QH")] == [
        ["6C"],
        ["QH"],
    ]


def test_a_gray_picture_does_not_choose_between_colors():
    inks = {"green": (50, 130, 20), "purple": (130, 35, 100), "red": (40, 40, 200)}
    recognizer = knowing({name: oval(ink) for name, ink in inks.items()} | {"KC": art.card("KC")})
    for face, expected in [*((oval(ink), None) for ink in inks.values()), (art.card("KC"), "KC")]:
        gray = cv2.cvtColor(cv2.cvtColor(shot(face, **POSE), cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
        assert [seen.label for seen in recognizer.recognize(gray).objects] == [expected]


def test_a_blurred_snapshot_never_gives_a_wrong_name():
    names = ("5S", "6S", "7S", "6C")
    recognizer = Recognizer(gallery_of({name: shot(art.card(name), blur=Blur("defocus", 0.09)) for name in names}))
    for name in names:
        (seen,) = recognizer.recognize(shot(art.card(name), **POSE)).objects
        assert seen.label in (name, None)
        (seen,) = recognizer.recognize(shot(art.card(name), blur=Blur("defocus", 0.09), angle=20)).objects
        assert seen.nearest == name


def test_a_cover_that_the_frame_cuts_is_named_by_its_keypoints():
    covers = {str(seed): scenes.cover(seed) for seed in range(3)}
    classes = (GalleryClass(name, (take_snapshot(each, whole_picture(each)),)) for name, each in covers.items())
    recognizer = Recognizer(Gallery(tuple(classes)))
    assert labels(recognizer, shot(covers["1"], width=560, angle=8)) == ["1"]


def test_a_cameras_frames_do_not_wait_for_the_keypoints_tree(monkeypatch):
    covers = {str(seed): scenes.cover(seed) for seed in range(3)}
    classes = (GalleryClass(name, (take_snapshot(each, whole_picture(each)),)) for name, each in covers.items())
    recognizer, tracker = Recognizer(Gallery(tuple(classes))), Tracker(live=True)
    picture, may_build, build = shot(covers["1"], width=560, angle=8), threading.Event(), keypoints._search_tree
    monkeypatch.setattr(keypoints, "_search_tree", lambda tables: may_build.wait(60) and build(tables))

    def names():
        return {each.label for _ in range(30) for each in recognizer.recognize(picture, tracker).objects}

    assert "1" not in names()
    may_build.set()
    recognizer.classifier.keypoints._known.result()
    assert "1" in names()


def test_an_unknown_card_is_outlined_with_no_blur_figure_and_little_confidence():
    (seen,) = deck().recognize(shot(art.generated_card(3), blur=BLURS[1], **POSE)).objects
    assert (seen.label, seen.verdict.blur) == (None, None)
    assert seen.confidence < 0.2
    assert 0.85 < seen.found.width / POSE["width"] < 1 + BLURS[1].size  # the outline may take in the smear


def test_every_distance_is_measured_whatever_else_is_enrolled():
    picture = shot(art.card("QH"), **POSE)
    few, many = (each.recognize(picture).objects[0].verdict for each in (deck("QH", "4S", "AS"), deck()))
    assert few.distances[1:] == pytest.approx(many.distances[[HAND.index("4S"), HAND.index("AS")]], abs=0.02)
    assert few.distances[0] < 0.1 < 0.4 < few.distances[1:].min()
    assert few.confidence > 0.9


def test_a_page_of_cards_is_named_card_by_card():
    cards = [
        PlacedCard(art.card(name), (115 + 102 * (i % 5), 170 + 142 * (i // 5)), 100) for i, name in enumerate(HAND)
    ]
    assert labels(deck(), render(cards, SIZE)) == sorted(HAND)


def test_a_region_limits_the_search_and_keeps_the_coordinates():
    picture = render([PlacedCard(art.card("KC"), (150, 240), 130), PlacedCard(art.card("QH"), (470, 250), 130)], SIZE)
    (seen,) = deck().recognize(picture, region=(320, 100, 320, 300)).objects
    assert seen.label == "QH"
    assert seen.found.center == pytest.approx((470, 250), abs=2)


@pytest.mark.parametrize("level", [0, 20, 128, 255])
@pytest.mark.parametrize("noise", [0, 3, 60])
def test_an_empty_frame_has_no_object(level, noise):
    result = deck().recognize(scenes.noisy(np.full((360, 640, 3), level, np.uint8), noise))
    assert result.objects == ()
    assert (result.advice == "too dark: add light") == (level <= 20 and noise < 60) or noise == 60


@pytest.mark.parametrize("shape", [(1, 1), (16, 16), (17, 3000), (3000, 20)], ids=str)
def test_pictures_of_any_shape_are_searched(shape):
    assert deck().recognize(scenes.noisy(np.full((*shape, 3), 90, np.uint8), 3)).objects == ()


def test_past_the_limit_the_user_is_told(monkeypatch):
    for module in ("choice", "recognizer"):
        monkeypatch.setattr(f"cardcam.recognition.{module}.MAX_OBJECTS", 2)
    result = deck().recognize(render([PlacedCard(art.card("KC"), (130 + 190 * i, 240), 120) for i in range(3)], SIZE))
    assert (len(result.objects), result.advice) == (2, "too many objects: only 2 are shown")


@pytest.mark.parametrize("direction", [30, 75, 120])
def test_a_card_is_named_through_a_smear_of_two_fifths_of_its_width(direction):
    assert labels(deck(), shot(art.card("5S"), blur=Blur("motion", 0.4, direction), angle=25, width=190)) == ["5S"]


def test_a_small_card_beside_a_large_one_is_not_overlooked():
    cards = [PlacedCard(art.card("KC"), (400, 360), 300), PlacedCard(art.card("QH"), (950, 300), 70, 20)]
    assert labels(deck(), render(cards, (1280, 720))) == ["KC", "QH"]


def test_an_unknown_thing_beside_a_named_card_is_outlined():
    picture = np.maximum(shot(art.card("KC"), center=(140, 240)), scenes.thing(1, center=(450, 240), scale=0.7))
    assert [seen.label for seen in deck().recognize(picture).objects if seen.found.center[0] > 320] == [None]


def test_a_two_is_not_laid_over_half_of_a_four():
    (seen,) = deck("AS", "2S", "3S").recognize(shot(art.card("4S"), width=220)).objects
    assert seen.label is None
    assert seen.found.center == pytest.approx(scenes.MIDDLE, abs=3)


def test_the_evidence_stands_as_the_snapshot_does():
    recognizer = deck("Alba")
    upright, *others = (
        recognizer.recognize(picture).objects[0].verdict.evidence.seen[20:-20, 20:-20].ravel()
        for picture in (shot(art.card("Alba")), shot(art.card("Alba"), angle=100), shot(art.card("Alba"))[:, ::-1])
    )
    assert min(np.corrcoef(upright, other)[0, 1] for other in others) > 0.8


def test_a_blank_thing_with_four_corners_is_told_by_its_outline():
    slabs = {"phone": np.full((400, 200, 3), 25, np.uint8), "wallet": np.full((300, 240, 3), 25, np.uint8)}
    recognizer = knowing(slabs, scenes.LIGHT_TABLE)
    assert recognizer.classifier.index.forms.tolist() == [Form.SOLID] * 2
    assert labels(recognizer, shot(slabs["phone"], scenes.LIGHT_TABLE, width=130, angle=40)) == ["phone"]


def test_what_only_shows_behind_a_card_is_no_object():
    ground = cv2.circle(np.full((480, 640, 3), 170, np.uint8), (320, 120), 70, (30, 30, 30), -1)
    picture = scenes.on_background(ground, art.card("KC"), width=220, center=(320, 270))
    assert len(Recognizer(Gallery(())).recognize(picture).objects) == 1
