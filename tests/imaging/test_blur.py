import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cardcam.imaging.blur import convolve, disc_kernel, line_kernel, path_kernel, shake_kernel


def covariance(kernel):
    y, x = np.indices(kernel.shape).reshape(2, -1)
    return np.cov([x, y], aweights=kernel.ravel(), ddof=0)


@given(st.builds(disc_kernel, st.floats(0, 20)) | st.builds(line_kernel, st.floats(0, 40), st.floats(0, 180)))
def test_defocus_and_motion_are_odd_sized_symmetric_and_keep_the_light(kernel):
    assert all(side % 2 for side in kernel.shape)
    assert kernel.sum() == pytest.approx(1, abs=1e-5)
    np.testing.assert_allclose(kernel, np.rot90(kernel, 2), atol=1e-6)


@given(st.floats(4, 20))
def test_a_disc_has_the_radius_asked_for(radius):
    assert 2 * np.sqrt(covariance(disc_kernel(radius))[0, 0]) == pytest.approx(radius, rel=0.03)


@given(st.floats(10, 40), st.floats(0, 180))
def test_a_line_has_the_length_and_direction_asked_for(length, angle):
    direction = np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
    spread = direction @ covariance(line_kernel(length, angle)) @ direction
    assert np.sqrt(12 * spread) == pytest.approx(length, rel=0.03)


@given(st.floats(2, 30), st.integers(0, 1000))
def test_shake_keeps_the_light_and_does_not_shift_it(extent, seed):
    kernel = shake_kernel(extent, np.random.default_rng(seed))
    assert kernel.sum() == pytest.approx(1, abs=1e-5)
    assert kernel.sum(axis=0) @ np.arange(len(kernel)) == pytest.approx(len(kernel) // 2, abs=1e-3)


def test_convolving_moves_light_along_the_path():
    point = np.zeros((9, 9), np.float32)
    point[4, 4] = 1
    assert convolve(point, path_kernel(np.array([[2.0, -1.0]])))[3, 6] == pytest.approx(1)
