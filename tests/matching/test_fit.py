import cv2
import numpy as np
import pytest

from cardcam.imaging.blur import Blur
from cardcam.imaging.geometry import UNIT_SQUARE, oriented, turned
from cardcam.imaging.pyramid import Pyramid
from cardcam.matching.blur_search import softer_by
from cardcam.matching.fit import fine_fit, finished, rival_fit, rough_fit
from cardcam.matching.judge import judged
from cardcam.matching.template import Template, pixels_of
from cardcam.matching.window import Sight
from cardcam.sources.demo import art
from cardcam.sources.demo.table import PlacedCard
from tests import scenes

POSE = {"center": scenes.MIDDLE, "width": 170, "angle": 20, "tilt": (15, 5)}
CORNERS = PlacedCard(art.card("QH"), **POSE).corners.astype(np.float32)


def fitted(name, picture, corners=CORNERS):
    outline = UNIT_SQUARE * art.card(name).shape[1::-1] - 0.5
    template, start = Template.of(pixels_of(art.card(name), outline), outline), [[6, -4], [-5, 5], [4, 6], [-3, -6]]
    return finished(rough_fit(Sight(Pyramid(picture)), template, corners + np.float32(start)))


@pytest.mark.parametrize("background", [scenes.BLACK, scenes.FELT, scenes.LIGHT_TABLE])
@pytest.mark.parametrize("blur", [Blur("sharp"), Blur("motion", 0.25, 70), Blur("defocus", 0.07)], ids=str)
def test_a_rough_pose_is_put_right_on_any_table(background, blur):
    fit = fitted("QH", scenes.shot(art.card("QH"), background, blur=blur, **POSE))
    assert np.abs(fit.pose.corners - CORNERS).mean() < 2.5
    assert fit.agreement > 0.95


def test_the_judge_shows_where_a_five_differs_from_a_four():
    picture = scenes.with_shadow(scenes.shot(art.card("5S"), **POSE))
    same, twin = (judged(fine_fit(fitted(name, picture))) for name in ("5S", "4S"))
    assert same.same > 2 > -2 > twin.same
    assert twin.differs[6:8, 6:8].min() > 0.5 > max(twin.differs[6:8, 2:4].max(), same.differs.max())


def test_the_judge_takes_a_thumb_for_hidden_and_not_for_different():
    opinion = judged(fine_fit(fitted("QH", scenes.held(art.card("QH"), **POSE))))
    assert opinion.same > 1
    assert opinion.hidden[-3:].max() > 0.5 > opinion.hidden[:7].max()


@pytest.mark.parametrize("blur", [Blur("motion", 0.25, 70), Blur("defocus", 0.07)], ids=str)
def test_one_blur_explains_a_card_in_steep_perspective(blur):
    pose = POSE | {"tilt": (40, 20)}
    corners = PlacedCard(art.card("QH"), **pose).corners.astype(np.float32)
    fit = fitted("QH", scenes.shot(art.card("QH"), blur=blur, **pose), corners)
    assert (fit.kernel.free, fit.kernel.described(170).kind) == (None, blur.kind)
    assert fit.agreement > 0.98


def test_a_shake_gets_a_kernel_of_its_own_shape():
    fit = fitted("QH", scenes.shot(art.card("QH"), blur=Blur("shake", 0.2, 3), **POSE))
    assert fit.kernel.free is not None
    assert fit.agreement > 0.97


@pytest.mark.parametrize("orientation", range(8))
def test_a_rival_takes_over_a_pose_in_any_orientation(orientation):
    lead = fitted("Alba", scenes.shot(art.card("Alba"), **POSE))
    turned_face = np.ascontiguousarray(turned(art.card("Alba"), orientation))
    outline = UNIT_SQUARE * turned_face.shape[1::-1] - 0.5
    pixels = np.ascontiguousarray(turned(lead.template.pixels, orientation))
    rival = rival_fit(lead, Template.of(pixels, outline), oriented(UNIT_SQUARE, orientation))
    assert rival.agreement > 0.97
    assert rival.pose.orientation == orientation


@pytest.mark.parametrize("softness", [-1.5, 1.5])
def test_the_softer_of_two_pictures_is_told_by_its_spectrum(softness):
    sharp = np.random.default_rng(0).normal(size=(128, 128)).astype(np.float32)
    pair = np.array([cv2.GaussianBlur(sharp, (0, 0), abs(softness), borderType=cv2.BORDER_REFLECT), sharp])
    assert softer_by(pair[:: int(np.sign(softness))] * np.outer(*2 * [np.hanning(128)])) == pytest.approx(
        softness, rel=0.15
    )


def test_the_view_is_softened_to_match_a_snapshot_that_is_the_softer_picture():
    soft, outline = cv2.GaussianBlur(art.card("QH"), (0, 0), 9), UNIT_SQUARE * art.card("QH").shape[1::-1] - 0.5
    sight = Sight(Pyramid(scenes.shot(art.card("QH"), **POSE)))
    assert fine_fit(finished(rough_fit(sight, Template.of(pixels_of(soft, outline), outline), CORNERS))).softened > 1


def test_burnt_out_paper_is_lit_by_its_ramps_and_not_by_its_clipped_white():
    picture = scenes.relit(scenes.shot(art.card("6C"), blur=Blur("motion", 0.2, 20), **POSE), 2)
    fit = fitted("6C", picture)
    assert np.median(fit.lighting.gain[0, 20:-20, 20:-20]) > 1.4
