import cv2
import numpy as np
import pytest

from cardcam.enrolling.outlining import Quad, offered_box
from cardcam.imaging.found import FoundObject

SIZE = (640, 360)
BOX = Quad(np.float32([[100, 100], [200, 100], [200, 240], [100, 240]]), SIZE)


@pytest.mark.parametrize("point", [(300, 300), (180, 200), (195, 100)], ids=["crossed", "dented", "on a neighbor"])
def test_a_corner_cannot_fold_the_outline(point):
    assert BOX.with_corner(0, np.array(point)) is BOX


def test_corners_and_the_whole_stop_at_the_edge():
    assert BOX.with_corner(0, np.array([-50, -50])).corners[0].tolist() == [0, 0]
    assert BOX.shifted(np.array([900, -900])).corners[[0, 2]].tolist() == [[539, 0], [639, 140]]


def test_a_box_is_drawn_from_any_corner_but_not_by_a_click():
    assert BOX.spanning(np.array([700, 300]), np.array([400, 50])).corners[[0, 2]].tolist() == [[400, 50], [639, 300]]
    assert BOX.spanning(np.array([400, 50]), np.array([403, 52])) is BOX
    assert BOX.spanning(np.array([10, 50]), np.array([600, 64])) is BOX


def test_a_shape_without_corners_is_corrected_by_its_box():
    oval = FoundObject.of(np.float32(cv2.ellipse2Poly((300, 180), (60, 100), 0, 0, 360, 10)))
    assert oval.corners is None
    assert Quad.around(oval, SIZE).found.area == pytest.approx(120 * 200, rel=0.03)


def test_the_offered_box_lies_in_the_region_of_interest():
    assert offered_box(SIZE).center == pytest.approx((320, 180))
    assert (offered_box(SIZE, (0.5, 0.5, 0.5, 0.5)).outline > (320, 180)).all()
