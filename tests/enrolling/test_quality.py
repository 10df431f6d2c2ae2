from dataclasses import replace

import cv2
import numpy as np
import pytest

from cardcam.enrolling.quality import Flaw, assess, edge_width
from cardcam.imaging.blur import convolve, disc_kernel, line_kernel
from cardcam.imaging.found import FoundObject
from cardcam.imaging.light import to_picture


def card(width=160, kernel=None, paper=0.7, table=0.02):
    light = np.full((400, 400, 3), table, np.float32)
    left, top, height = 200 - width // 2, 200 - width * 7 // 10, width * 7 // 5
    light[top : top + height, left : left + width] = paper
    cv2.circle(light, (200, 200), width // 5, (0.05, 0.05, 0.4), -1)
    if kernel is not None:
        light = convolve(light, kernel)
    light += np.random.default_rng(0).normal(0, 0.01, light.shape).astype(np.float32)
    corners = np.array([[0, 0], [width, 0], [width, height], [0, height]]) + np.array([left, top]) - 0.5
    return to_picture(light), FoundObject(corners, corners)


@pytest.mark.parametrize("angle", [0, 90])
@pytest.mark.parametrize("length", [0.08, 0.2])
def test_motion_gives_an_edge_as_wide_as_its_length(length, angle):
    assert edge_width(*card(kernel=line_kernel(length * 160, angle))) == pytest.approx(length, rel=0.2)


@pytest.mark.parametrize(("paper", "table"), [(0.7, 0.02), (0.05, 0.6)])
def test_defocus_gives_an_edge_half_again_its_radius(paper, table):
    assert edge_width(*card(kernel=disc_kernel(12), paper=paper, table=table)) == pytest.approx(0.118, rel=0.2)


def test_each_flaw_is_reported_alone():
    picture, found = card()
    assert assess(picture, found).flaws == ()
    assert assess(picture, replace(found, cut_off=True)).flaws == (Flaw.CUT_OFF,)
    assert assess(*card(width=40)).flaws == (Flaw.TOO_SMALL,)
    assert assess(*card(kernel=disc_kernel(8))).flaws == (Flaw.BLURRED,)
    assert assess(cv2.circle(picture, (190, 160), 35, (255, 255, 255), -1), found).flaws == (Flaw.GLARE,)


def test_a_ball_s_shading_is_not_blur():
    from_middle = np.hypot(*(np.mgrid[:400, :400] - 200)) / 100
    ball = np.where(from_middle < 1, 0.8 - 0.65 * from_middle**4, 0.02).astype(np.float32)[..., None].repeat(3, axis=2)
    found = FoundObject(cv2.ellipse2Poly((200, 200), (100, 100), 0, 0, 350, 10).astype(float))
    assert assess(to_picture(ball), found).flaws == ()
    assert assess(to_picture(convolve(ball, disc_kernel(12))), found).flaws == (Flaw.BLURRED,)
