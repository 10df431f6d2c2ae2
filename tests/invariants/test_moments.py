import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cardcam.imaging.blur import convolve, disc_kernel, line_kernel
from cardcam.imaging.degrade import posed
from cardcam.invariants.moments import ami, ami_roots, blur_invariants, hu, hu_roots, momi, momi_indices, unit_mean

VECTOR = np.array([[1, 2, 0, 0], [0, 3, 1, 0], [4, 0, 0, 2], [0, 1, 5, 0]], float)


def blob(seed=0):
    patch = cv2.resize(np.random.default_rng(seed).random((4, 4), np.float32) ** 3, (40, 40))
    return cv2.GaussianBlur(np.pad(patch, 28), (0, 0), 1.5)


def test_amis_of_the_test_vector():
    expected = [2.4894e-3, -2.600081e-11, -4.075128e-7, 9.46473e-9, 2.992504e-5, 1.926127e-8, 3.016677e-5, 9.053217e-8]
    np.testing.assert_allclose(ami(VECTOR), expected, rtol=1e-6)


def test_blur_invariants_of_the_test_vector():
    found = dict(zip(momi_indices(7), blur_invariants(VECTOR), strict=True))
    picked = [found[3, 0], found[2, 1], found[5, 0], found[7, 0]]
    np.testing.assert_allclose(picked, [2.692521, 2.288089, -8.233362, 69.014734], rtol=1e-6)


def test_orders_five_and_seven_give_the_papers_counts():
    assert (momi(VECTOR, 5).size, momi(VECTOR, 7).size) == (10, 18)


def test_hu_agrees_with_opencv():
    np.testing.assert_allclose(hu(VECTOR), cv2.HuMoments(cv2.moments(VECTOR)).ravel(), rtol=1e-9)


@given(st.floats(0, 7), st.floats(0, 14), st.floats(0, 180), st.integers(-6, 6), st.floats(0.1, 4))
def test_momis_ignore_symmetric_blur_shift_and_gain(radius, length, angle, shift, gain):
    damaged = gain * np.roll(convolve(convolve(blob(), disc_kernel(radius)), line_kernel(length, angle)), shift, 0)
    np.testing.assert_allclose(momi(damaged), momi(blob()), atol=2e-6)


def test_amis_ignore_an_affine_map():
    sheared = cv2.warpAffine(blob(), np.array([[1.1, 0.3, -18], [-0.2, 0.8, 20]]), (96, 96), flags=cv2.INTER_CUBIC)
    np.testing.assert_allclose(ami_roots(sheared), ami_roots(blob()), rtol=0.02)
    assert not np.allclose(ami_roots(blob(1)), ami_roots(blob()), rtol=0.1)


def test_hu_ignores_rotation_and_scale():
    np.testing.assert_allclose(hu_roots(posed(blob(), 37, 1.2)), hu_roots(blob()), rtol=0.02)


@pytest.mark.parametrize("describe", [momi, ami, hu])
def test_a_stack_is_described_picture_by_picture_and_black_stays_finite(describe):
    stack = unit_mean(np.stack([blob(), blob(1), 0 * blob()]))
    np.testing.assert_allclose(describe(stack)[1], describe(stack[1]), rtol=1e-6)
    assert np.isfinite(describe(stack)).all()
