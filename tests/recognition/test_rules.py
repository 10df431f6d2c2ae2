"""Rules that few whole scenes turn on, each put to the very case that it is there for."""

from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from cardcam.finding.proposal import Hypothesis, Proposal
from cardcam.imaging.blur import Blur
from cardcam.imaging.geometry import UNIT_SQUARE, overlap
from cardcam.imaging.pyramid import Pyramid
from cardcam.matching.contest import Matcher, _on_equal_terms
from cardcam.matching.fit import _placed
from cardcam.matching.window import Sight
from cardcam.recognition import checks
from cardcam.recognition.agenda import Agenda
from cardcam.recognition.choice import choose
from cardcam.recognition.confidence import Calibration, log_odds
from cardcam.recognition.detection import Detection
from cardcam.recognition.frame import _examined
from cardcam.recognition.proposers import dealt_on_top, neighbors, small_objects_and_shapes
from cardcam.recognition.scene import Scene
from cardcam.recognition.schedule import CROWDED_BUDGET, FRAME_BUDGET, LONG_SHOT_REST
from cardcam.recognition.track import Track
from cardcam.recognition.tracker import CROWD, Tracker
from cardcam.sources.demo import art
from cardcam.sources.demo.table import PlacedCard, render
from tests.recognition.decks import deck, knowing, labels, oval
from tests.recognition.test_strangers import series
from tests.scenes import LIGHT_TABLE, SIZE, shot

CARD = np.float32((UNIT_SQUARE - 0.5) * (200, 280) + (320, 240))


def scene_of(name="KC"):
    return Scene(Pyramid(shot(art.card(name), width=200)), deck().classifier, Tracker(), [])


def examined(scene, proposal):
    matcher = scene.matcher
    return Detection.of(proposal, SIZE, matcher.contest(proposal, matcher.ranker.shortlist(proposal)))


def tried(template, agreement, corners=CARD, **hypothesis):
    fit = SimpleNamespace(
        agreement=agreement, pose=SimpleNamespace(corners=corners), template=scene_of().matcher.template(0)
    )
    return Hypothesis(template, corners, **hypothesis), fit


def ahead(*fits, covers=()):
    matcher = scene_of().matcher
    matcher = replace(matcher, ranker=replace(matcher.ranker, sight=Sight(matcher.sight.pyramid, covers)))
    return [hypothesis.template for hypothesis, _ in matcher._ahead(fits)]


def test_of_fits_that_agree_alike_in_gray_the_one_that_ranks_nearer_in_color_leads():
    assert ahead(tried(0, 0.96, distance=0.3), tried(1, 0.95, distance=0.1))[0] == 1


def test_many_keypoints_outweigh_a_slightly_better_agreement():
    assert ahead(tried(0, 0.8, keypoints=12), tried(1, 0.75, keypoints=60))[0] == 1


def test_only_many_keypoints_keep_a_poor_fit_in_the_contest():
    assert (ahead(tried(0, 0.5, keypoints=60)), ahead(tried(0, 0.5))) == ([0], [])


def test_a_card_is_not_stretched_further_than_a_slant_could():
    assert (ahead(tried(0, 0.95, CARD * (0.5, 1))), ahead(tried(0, 0.95, CARD * (0.25, 1)))) == ([0], [])


def test_a_fit_that_slid_onto_the_card_in_front_is_not_judged():
    assert ahead(tried(0, 0.99), tried(1, 0.9, CARD + 90), covers=[CARD]) == [1]


def test_a_panel_of_a_named_card_is_no_object_even_where_that_card_seems_hidden():
    scene = scene_of()
    card = examined(scene, Proposal(CARD, 1))
    vars(card)["region"] = Proposal(np.float32(CARD * (1, 0.2) + (0, 80)), 1).region
    panel = Detection.of(Proposal(np.float32((UNIT_SQUARE - 0.5) * (110, 150) + (320, 260)), 0.9), SIZE)
    assert [each.name for each in choose([panel, card], SIZE)] == ["KC"]


def test_a_card_that_was_outlined_with_a_side_is_looked_for_within_that_outline():
    scene = scene_of()
    with_side = Proposal(np.float32(CARD + np.array([(0, 0), (35, 0), (35, 0), (0, 0)])), 0.9)
    contest = replace(examined(scene, Proposal(CARD, 1)).contest, shortlist=scene.matcher.ranker.shortlist(with_side))
    (inner,) = checks.inset(scene, Detection.of(with_side, SIZE, contest))
    assert inner.outline.mean(axis=0) == pytest.approx((320, 240), abs=4)


def test_a_fit_to_part_of_an_outlined_card_leaves_the_rest_unexplained():
    scene = scene_of()
    whole = examined(scene, Proposal(CARD, 1)).best
    longer = Proposal(np.float32(CARD + np.array([(0, 0), (0, 0), (0, 90), (0, 90)])), 1)
    assert replace(whole, outlined=(Proposal(CARD, 1),)).unexplained == 0
    assert replace(whole, outlined=(longer,)).unexplained > 0.15


def test_the_whole_of_a_piece_is_tried_unless_another_card_lies_on_it():
    scene = scene_of()
    beside, under = (
        SimpleNamespace(name="QH", found=SimpleNamespace(outline=np.float32(CARD - (shift, 0)))) for shift in (210, 60)
    )
    scene.add(examined(scene, Proposal(CARD, 1)))
    assert (len(checks.uncovered(scene, beside)), len(checks.uncovered(scene, under))) == (1, 0)


def test_a_scan_is_named_although_no_edge_shows():
    assert labels(deck(), cv2.resize(art.card("KC")[6:-6, 6:-6], (300, 420))) == ["KC"]


def test_a_gray_view_of_a_class_that_has_a_color_twin_is_known_to_need_color():
    recognizer = knowing({"green": oval((50, 130, 20)), "red": oval((40, 40, 200)), "KC": art.card("KC")})
    for face, needs_color in ((oval((40, 40, 200)), True), (art.card("KC"), False)):
        gray = cv2.cvtColor(cv2.cvtColor(shot(face, width=200), cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
        scene = Scene(Pyramid(gray), recognizer.classifier, Tracker(), [])
        assert examined(scene, Proposal(CARD, 1)).best.needs_color == needs_color


def test_a_nearly_symmetric_card_that_was_ranked_upside_down_is_turned():
    scene, template = scene_of("6S"), deck().gallery.names.index("6S")
    for corners in (CARD, CARD[[2, 3, 0, 1]]):
        (candidate,) = scene.matcher._finalists([(each := Hypothesis(template, corners), scene.matcher.rough(each))])
        assert candidate.fit.pose.corners[0] == pytest.approx(CARD[0], abs=4)


@pytest.mark.parametrize(("blur", "objects"), [(Blur("motion", 0.3, 0), 1), (Blur("sharp"), 2)], ids=str)
def test_the_two_ends_of_a_smear_are_one_card_but_two_sharp_copies_are_two(blur, objects):
    scene = Scene(Pyramid(shot(art.card("KC"), width=200, blur=blur)), deck().classifier, Tracker(), [])
    card = examined(scene, Proposal(CARD, 1))
    assert len(choose([card, card.moved_to(np.float32(card.face + np.array([85, 0])))], SIZE)) == objects


def test_a_corner_names_no_card_that_plainly_shows_whole():
    scene, corner = scene_of(), Proposal(np.float32(CARD[0] + UNIT_SQUARE * (44, 84)), 0, is_piece=True)
    assert not scene.is_explained(corner)
    scene.refine([CARD])
    assert scene.is_explained(corner)


def test_a_named_card_is_passed_over_in_the_fit_of_one_that_lies_under_it():
    scene = scene_of()
    scene.add(examined(scene, Proposal(CARD, 1)))
    under, beside = (scene.matcher_at(Proposal(np.float32(CARD - (shift, 0)), 1)) for shift in (100, 215))
    assert (len(under.sight.covers), len(beside.sight.covers)) == (1, 0)


def tracking(name):
    deck().recognize(shot(art.card(name), width=200), tracker := Tracker())
    return tracker


def test_a_named_card_that_is_due_is_also_looked_for_by_its_corners():
    tracker = tracking("KC")
    scene = Scene(Pyramid(np.zeros((*SIZE[::-1], 3), np.uint8)), deck().classifier, tracker, [])
    assert any(each.is_piece for each in Agenda(scene, tracker, [], tracker.in_view))


def test_a_look_that_contradicts_a_name_inherits_nothing_from_the_past():
    tracker, reading = tracking("KC"), examined(scene_of(), Proposal(CARD, 1))
    weak, contrary = (replace(reading, odds=np.full(len(reading.odds), odds)) for odds in (-0.5, -1.8))
    assert [tracker.with_evidence(each).name for each in (weak, contrary)] == ["KC", None]


def test_a_card_is_looked_for_about_where_the_last_one_lay():
    scene = scene_of()
    scene.vacated = [np.float32(CARD + np.array([20, 0]))]
    (proposal,) = dealt_on_top(scene)
    assert proposal.outline.mean(axis=0) == pytest.approx((320, 240), abs=3)


def test_a_trading_card_is_ranked_within_its_sleeve():
    recognizer = knowing({str(number): series(number) for number in range(3)}, LIGHT_TABLE)
    scene = Scene(Pyramid(shot(series(1), LIGHT_TABLE, width=200)), recognizer.classifier, Tracker(), [])
    sleeve = Proposal(np.float32((CARD - (320, 240)) * (1.136, 1.1) + (320, 240)), 1)
    assert _examined(scene, sleeve, None).best.hypothesis.corners == pytest.approx(CARD, abs=4)


def test_a_fit_tells_the_blur_and_so_brings_the_true_class_nearer():
    scene = Scene(
        Pyramid(shot(art.card("6C"), width=200, blur=Blur("motion", 0.35, 60))), deck().classifier, Tracker(), []
    )
    before = scene.matcher.ranker.shortlist(Proposal(CARD, 1)).distances.min()
    assert examined(scene, Proposal(CARD, 1)).contest.shortlist.distances.min() < before / 2


def test_a_card_that_is_too_blurred_for_the_refiner_is_proposed_by_its_shape(monkeypatch):
    scene = Scene(
        Pyramid(shot(art.card("6C"), width=200, blur=Blur("defocus", 0.13))), deck().classifier, Tracker(), []
    )
    monkeypatch.setattr(scene, "refine", lambda outlines: [])
    assert any(each.is_card for each in small_objects_and_shapes(scene))


def test_an_outline_that_ends_with_the_frame_is_tried_as_a_whole_card():
    card = PlacedCard(art.card("KC"), (320, 430), 200)
    scene = Scene(Pyramid(render([card], SIZE)), deck().classifier, Tracker(), [])
    too_short = examined(scene, Proposal(np.float32(np.minimum(card.corners, (640, 485))), 0.6))
    (whole,) = checks.cut_by_the_frame(scene, too_short)
    assert overlap(whole.outline, card.corners) > 0.88
    scene = scene_of()
    assert checks.cut_by_the_frame(scene, examined(scene, Proposal(CARD, 0.6))) == []


def test_the_next_card_in_a_row_is_sought_beside_the_named_ones():
    row = [PlacedCard(art.card(name), (150 + 160 * place, 240), 148) for place, name in enumerate(("KC", "QH", "6S"))]
    scene = Scene(Pyramid(render(row, SIZE)), deck().classifier, Tracker(), [])
    for card in row[:2]:
        scene.add(examined(scene, Proposal(np.float32(card.corners), 1)))
    assert [examined(scene, each).name for each in neighbors(scene)] == ["6S"]


def test_after_a_long_shot_has_failed_the_next_waits_for_some_frames():
    back = np.random.default_rng(0).integers(0, 256, (28, 20, 3), np.uint8).repeat(10, 0).repeat(10, 1)
    scene, put_off = Scene(Pyramid(shot(back, width=200)), deck().classifier, Tracker(), []), []
    for _ in range(LONG_SHOT_REST + 1):
        put_off.append(_examined(scene, Proposal(CARD, 1), None).is_put_off)
        scene.schedule.next_frame()
    assert put_off == [False, *(LONG_SHOT_REST - 1) * [True], False]


def test_a_loose_fit_that_the_judge_dislikes_is_no_candidate(monkeypatch):
    matcher, pair = scene_of().matcher, tried(0, 0.66)

    def finalists(same):
        judged = SimpleNamespace(agreement=0.66, opinion=SimpleNamespace(same=same), rough=pair[1])
        monkeypatch.setattr(Matcher, "candidates", lambda *_: [judged])
        return len(matcher._finalists([pair]))

    pair[1].kernel = SimpleNamespace(spread=0)
    monkeypatch.setattr("cardcam.matching.contest._right_way_up", lambda fit: fit)
    assert (finalists(-2), finalists(1)) == (0, 1)


def test_a_gray_view_of_a_twin_in_color_is_not_named_however_good_the_rest():
    (named,) = examined(scene_of(), Proposal(CARD, 1)).candidates
    assert log_odds([named])[0] > 3
    assert log_odds([replace(named, needs_color=True)])[0] <= 0


@pytest.mark.parametrize(("spacing", "is_named"), [(0.8, False), (0.2, True)])
def test_a_closer_look_forbids_a_name_only_where_no_twin_is_enrolled(monkeypatch, spacing, is_named):
    (own,) = examined(scene_of(), Proposal(CARD, 1)).candidates
    opinion = replace(own.opinion, same=1.5, difference=replace(own.opinion.difference, peak=-0.5))
    monkeypatch.setattr(Calibration, "log_odds", lambda *_: np.array([3.0]))
    doubted = replace(own, closer=-3.0, opinion=opinion, kinship=replace(own.kinship, spacing=spacing, classes=10))
    assert (log_odds([doubted])[0] > 0) == is_named


def test_a_rival_that_was_fitted_from_a_poor_pose_is_fitted_again_from_the_leads():
    matcher = scene_of("6C").matcher
    own, twin = (deck().gallery.names.index(name) for name in ("6C", "6S"))
    poor = Hypothesis(own, CARD + np.float32(4), distance=0.1), _placed(matcher.sight, matcher.template(own), CARD + 4)
    lead = (leader := Hypothesis(twin, CARD, distance=0.2)), matcher.rough(leader)
    (_, again), _ = _on_equal_terms([poor, lead])
    assert poor[1].agreement < lead[1].agreement < again.agreement


def test_a_doubtful_look_that_still_favors_its_name_is_the_same_object():
    named = examined(scene_of(), Proposal(CARD, 1))
    track, doubtful = Track.of(1, named, 0), named.with_odds(named.odds - named.odds.max() - 0.5)
    track.see(named, 0.1)
    assert doubtful.name is None and np.isfinite(track.cost(doubtful.moved_to(doubtful.face + 25), 0.2))


@pytest.mark.parametrize(("objects", "added"), [(CROWD - 1, FRAME_BUDGET), (CROWD, CROWDED_BUDGET)])
def test_following_a_crowd_leaves_less_of_a_frames_budget(objects, added):
    tracker, outlined = Tracker(), Detection.of(Proposal(CARD, 1), SIZE)
    tracker.advance(deck(), 0)
    tracker.in_view, tracker.schedule.budget = [Track.of(number, outlined, 0) for number in range(objects)], 0
    tracker.advance(deck(), 0.1)
    assert tracker.schedule.budget == added
