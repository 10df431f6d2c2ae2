import cv2
import numpy as np
import pytest

from cardcam.errors import CardcamError
from cardcam.imaging.degrade import pose_matrix
from cardcam.invariants import register as registering
from cardcam.invariants.corners import harris_corners
from cardcam.invariants.register import mapped, register
from cardcam.teaching.experiments.samples import eight_bit, town

SIDE = 240
GRID = np.mgrid[40:200:5j, 40:200:5j].reshape(2, -1).T


def scene(seed):
    return cv2.cvtColor(eight_bit(town(SIDE, np.random.default_rng(seed))), cv2.COLOR_GRAY2BGR)


def test_corners_follow_a_shift_by_part_of_a_pixel():
    gray = town(SIDE, np.random.default_rng(0))
    shifted = cv2.warpAffine(gray, np.array([[1, 0, 0.4], [0, 1, -0.3]]), (SIDE, SIDE), flags=cv2.INTER_CUBIC)
    before, after = (harris_corners(each, count, spacing=5, border=10) for each, count in ((gray, 9), (shifted, 30)))
    moves = [min(after - corner, key=np.linalg.norm) for corner in before]
    np.testing.assert_allclose(np.median(moves, axis=0), [0.4, -0.3], atol=0.1)


@pytest.mark.parametrize(("angle", "zoom", "blur", "working_side"), [(130, 0.7, 0.1, 1000), (-20, 1.3, 2, 200)])
def test_a_known_homography_is_recovered_in_full_size_pixels(angle, zoom, blur, working_side, monkeypatch):
    monkeypatch.setattr(registering, "WORKING_SIDE", working_side)
    truth = np.vstack([pose_matrix((SIDE, SIDE), angle, zoom, np.array([20, 5])), [3e-4, -2e-4, 1]])
    moved = cv2.GaussianBlur(cv2.warpPerspective(scene(0), truth, (280, 250)), (0, 0), blur) // 2 + 30
    found = register(scene(0), moved)
    assert np.linalg.norm(mapped(GRID, found.matrix) - mapped(GRID, truth), axis=1).mean() < 1


def test_unrelated_pictures_are_refused():
    with pytest.raises(CardcamError, match="Too few corners"):
        register(scene(1), scene(2))


def test_a_shared_logo_does_not_make_two_pictures_one_scene():
    other = scene(2)
    other[60:170, 60:170] = scene(1)[20:130, 100:210]
    with pytest.raises(CardcamError, match="most of the aligned pictures do not"):
        register(scene(1), other)


@pytest.mark.parametrize("shape", [(200, 200, 3), (1, 1, 3), (3, 3000, 3)])
def test_a_picture_without_corners_is_named_as_the_cause(shape):
    with pytest.raises(CardcamError, match="reference picture has too few corners"):
        register(np.full(shape, 90, np.uint8), scene(0))
