"""Each test is one way of getting a name wrong, or of not getting one."""

from functools import cache

import cv2
import numpy as np
import pytest
from cardcam.recognition.methods.verified.classifier import Verifier
from cardcam.vision.signature import coarse_print

from cardcam.imaging.blur import Blur, disc_kernel, line_kernel
from cardcam.progress import unwatched
from cardcam.recognition.methods.verified import index
from cardcam.recognition.recognizer import Recognizer
from cardcam.recognition.tracking import Tracker
from cardcam.sources.demo import art
from cardcam.sources.demo.table import PlacedCard, render
from tests import scenes
from tests.scenes import SIZE, gallery_of, held, relit, shot

HAND = ("4S", "5S", "6S", "6C", "6H", "6D", "AS", "QH", "QD", "KC")
POSE = {"angle": 205, "tilt": (18, -12), "width": 150}
BLURS = [Blur("defocus", 0.07), Blur("motion", 0.25, 50), Blur("shake", 0.18, 3)]


def knowing(arts, background=scenes.BLACK):
    return Recognizer(gallery_of({name: shot(face, background, width=220) for name, face in arts.items()}))


@cache
def deck(*names):
    return knowing({name: art.card(name) for name in names or HAND})


def labels(recognizer, picture, tracker=None):
    return sorted(seen.label for seen in recognizer.recognize(picture, tracker).objects if seen.label)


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
    "burnt out and blurred": lambda face: relit(shot(face, blur=Blur("motion", 0.2, 20), **POSE), 1.8),
    "far away": lambda face: shot(face, width=48, angle=30),
    "steep": lambda face: shot(face, tilt=(55, 10), angle=30),
    "a phone photo": lambda face: cv2.resize(shot(face, **POSE), (4000, 3000)),
    "black and white": lambda face: cv2.cvtColor(shot(face, **POSE)[..., 1], cv2.COLOR_GRAY2BGR),
    "in a hand": lambda face: held(face, **POSE),
    "a hand in a dark sleeve": lambda face: held(face, sleeve=True, **POSE),
    "a moving hand": lambda face: scenes.blurred(held(face, **POSE), line_kernel(22, 100)),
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
    assert labels(recognizer, held(art.card("3H"), side=0, **POSE)) == []


@pytest.mark.parametrize("blur", [Blur("sharp"), Blur("motion", 0.15, 80), Blur("defocus", 0.03)], ids=str)
@pytest.mark.parametrize(("known", "shown"), [("6S", "6C"), ("6H", "6D"), ("QH", "QD"), ("5S", "4S"), ("4S", "5S")])
def test_the_twin_of_the_only_class_is_unknown(known, shown, blur):
    (seen,) = deck(known).recognize(shot(art.card(shown), blur=blur, **POSE)).objects
    assert (seen.label, seen.nearest) == (None, known)


def test_a_poor_rival_does_not_raise_the_line_for_a_twin():
    assert labels(deck("2S", "2H", "3S"), shot(art.card("2C"), blur=Blur("motion", 0.15, 10), **POSE)) == []


def test_a_blank_card_and_clutter_get_no_name():
    assert labels(deck(), shot(np.full_like(art.card("AS"), 245), blur=BLURS[0])) == []
    assert labels(deck(), scenes.room(3)) == []
    assert labels(deck(), scenes.thing(1)) == []


def test_two_classes_with_one_face_name_neither():
    assert labels(knowing({"one": art.card("KC"), "other": art.card("KC")}), shot(art.card("KC"), **POSE)) == []


def oval(color):
    return cv2.ellipse(np.full((350, 250, 3), 240, np.uint8), (125, 175), (80, 35), 0, 0, 360, color, -1, cv2.LINE_AA)


def test_classes_may_differ_in_color_alone():
    inks = {"green": (50, 85, 20), "purple": (90, 35, 70), "black": (30, 30, 30), "red": (40, 40, 200)}
    everything = knowing({name: oval(ink) for name, ink in inks.items()})
    for name, ink in inks.items():
        picture = relit(shot(oval(ink), blur=Blur("defocus", 0.04), **POSE), (0.6, 0.8, 1))
        assert labels(everything, picture) == [name]
    assert labels(knowing({"green": oval(inks["green"])}), shot(oval(inks["purple"]), **POSE)) == []


def test_classes_may_differ_in_one_small_mark():
    plain = art.card("2H")
    marked = cv2.circle(
        plain.copy(), (plain.shape[1] // 4, plain.shape[0] // 2), plain.shape[1] // 28, (20, 20, 20), -1
    )
    both = knowing({"plain": plain, "marked": marked})
    assert labels(both, shot(marked, blur=BLURS[1], **POSE)) == ["marked"]
    assert labels(both, shot(plain, blur=BLURS[1], **POSE)) == ["plain"]
    assert labels(knowing({"plain": plain}), shot(marked, **POSE)) == []
    assert labels(knowing({"marked": marked}), shot(plain, **POSE)) == []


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
    for angle in (0, 50, 100):
        picture = camera(shot(art.card(name), blur=BLURS[0], angle=angle, width=140 + angle / 3))
        assert labels(deck("2C", "2S"), picture) == [name]


@pytest.mark.parametrize("side", range(4))
def test_a_pale_thumb_and_its_nail_are_hidden_on_a_colored_card(side):
    assert labels(knowing({"7": scenes.poster(7)}), held(scenes.poster(7), scenes.PALE, side=side, **POSE)) == ["7"]


def test_cards_that_touch_keep_their_own_names():
    names = ["4S", "6H", "KC"]
    cards = [PlacedCard(art.card(name), (190 + 130 * i, 240), 130) for i, name in enumerate(names)]
    assert labels(deck(), render(cards, SIZE)) == names


def film(recognizer, names, others=()):
    tracker = Tracker()
    for step, name in enumerate(names):
        cards = [PlacedCard(art.card(name), (120 + 2 * step, 240), 130, step)]
        cards += [PlacedCard(art.card(other), (330 + 180 * i, 240), 130) for i, other in enumerate(others)]
        yield min(recognizer.recognize(render(cards, SIZE, seed=step), tracker).objects, key=lambda s: s.found.center)


@pytest.mark.parametrize("phase", range(3))
@pytest.mark.parametrize(("known", "after"), [(HAND, "6C"), (("6S",), None)], ids=["enrolled", "stranger"])
def test_a_card_swapped_for_its_twin_loses_its_name_by_the_third_frame(known, after, phase):
    seen = list(film(deck(*known), ["6S"] * (3 + phase) + ["6C"] * 4, others=("QH", "KC")))
    assert [one.label for one in seen[: 3 + phase]] == ["6S"] * (3 + phase)
    assert [one.label for one in seen[-2:]] == [after] * 2
    assert len({one.track for one in seen}) == 1


def test_a_plainly_different_card_is_renamed_at_once():
    assert [seen.label for seen in film(deck(), ["6S", "6S", "QH"])] == ["6S", "6S", "QH"]


def test_a_card_that_arrives_or_leaves_is_noticed_while_others_are_followed():
    tracker = Tracker()
    staying, visiting = PlacedCard(art.card("6S"), (150, 240), 130), PlacedCard(art.card("QH"), (450, 240), 130)
    tables = [[staying]] + 4 * [[staying, visiting]] + [[staying]]
    names = [labels(deck(), render(cards, SIZE), tracker) for cards in tables]
    assert names[3:] == [["6S", "QH"], ["6S", "QH"], ["6S"]]


def test_a_tracker_forgets_names_when_the_gallery_changes():
    tracker, picture = Tracker(), shot(art.card("6S"))
    assert labels(deck(), picture, tracker) == ["6S"]
    assert labels(deck("QH"), picture, tracker) == []


def test_evidence_is_pooled_while_a_card_stays():
    tracker = Tracker()
    sizes = [0.2, 0.2, 0.2, 0.24, 0.24, 0.24, 0.28]
    pictures = [shot(art.card("6C"), blur=Blur("motion", size, 30), **POSE) for size in sizes]
    tracked = [deck().recognize(picture, tracker).objects[0] for picture in pictures]
    assert tracked[-1].verdict.memory.decision.looks > 1
    assert tracked[-1].distance != deck().recognize(pictures[-1]).objects[0].distance


def test_a_label_holds_steady_while_the_blur_comes_and_goes():
    tracker = Tracker()
    blurs = [Blur("motion", size, 30) for size in np.sin(np.linspace(0, np.pi, 14)) * 0.3]
    names = [labels(deck(), shot(art.card("6C"), blur=blur, **POSE), tracker) for blur in blurs]
    assert names == [["6C"]] * len(blurs)


def test_the_early_result_is_checked_afterwards():
    tracker, pairs = Tracker(), []
    for name in ["6S"] + 3 * ["6C"]:
        early = []
        result = deck().recognize(shot(art.card(name)), tracker, early=early.append)
        pairs.append((early[0].objects[0].label, result.objects[0].label))
    assert pairs[0] == ("6S", "6S")
    assert ("6S", "6C") in pairs
    assert pairs[-1][1] == "6C"


@pytest.mark.parametrize("count", [1, 5, 6, 7, 12])
def test_in_a_hurry_every_card_is_still_checked_every_sixth_frame(count, monkeypatch):
    cards = [PlacedCard(art.card("KC"), (80 + 160 * (i % 4), 80 + 160 * (i // 4)), 90) for i in range(count)]
    picture, tracker, checked, judge = render(cards, SIZE), Tracker(), [], Verifier.judge

    def noting(verifier, sighting, previous):
        checked[-1].add(tuple(np.floor_divide(sighting.found.center, 160)))
        return judge(verifier, sighting, previous)

    monkeypatch.setattr(Verifier, "judge", noting)
    for _ in range(16):
        checked.append(set())
        deck("KC").recognize(picture, tracker, hurried=lambda: True)
    assert max(map(len, checked[1:])) == -(-count // 6)
    assert all(len(set.union(*checked[start : start + 6])) == count for start in range(11))


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(index, "BLOCK", 4)


@pytest.mark.parametrize("edit", [np.s_[:], np.s_[1:], np.s_[:5], np.s_[::-1], np.s_[:8:2]], ids=str)
def test_an_edited_index_ranks_like_a_new_one(edit, small_blocks):
    snapshots = deck().gallery.snapshots
    view = deck().recognize(shot(art.card("QD"), **POSE)).objects[0].view
    edited = index.Index(snapshots[edit], unwatched, index.Index(snapshots[:-1], unwatched, None))
    whole = deck().classifier._index.rank(view, coarse_print(view))
    assert edited.rank(view, coarse_print(view)).scores == pytest.approx(whole.scores[edit], abs=1e-4)


def test_a_large_gallery_ranks_only_the_leaders_again_and_still_notices_a_twin(small_blocks):
    birds = {f"bird {seed}": art.generated_card(seed) for seed in range(6)}
    recognizer = knowing({**birds, "6S": art.card("6S"), "6C": art.card("6C")})
    before, *_, after = film(recognizer, ["6S"] + 3 * ["6C"])
    assert (before.label, after.label) == ("6S", "6C")
    same = before.verdict.memory.ranking.best == after.verdict.memory.ranking.best
    assert same.tolist() == 6 * [True] + 2 * [False]
