import numpy as np
import pytest

from cardcam.imaging.blur import Blur
from cardcam.imaging.geometry import UNIT_SQUARE
from cardcam.imaging.pyramid import Pyramid
from cardcam.matching.fit import fine_fit, finished, rough_fit
from cardcam.matching.judge import judged
from cardcam.matching.template import Template, pixels_of
from cardcam.matching.window import Sight
from cardcam.sources.demo import art
from cardcam.sources.demo.table import PlacedCard
from tests import scenes

POSE = {"center": scenes.MIDDLE, "width": 170, "angle": 20, "tilt": (15, 5)}
CORNERS = PlacedCard(art.card("QH"), **POSE).corners.astype(np.float32)


def fitted(name, picture, covers=()):
    outline = UNIT_SQUARE * art.card(name).shape[1::-1] - 0.5
    template, start = Template.of(pixels_of(art.card(name), outline), outline), [[6, -4], [-5, 5], [4, 6], [-3, -6]]
    return finished(rough_fit(Sight(Pyramid(picture), covers), template, CORNERS + np.float32(start)))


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
