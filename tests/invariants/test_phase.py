import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cardcam.imaging.blur import convolve, disc_kernel, line_kernel, shake_kernel
from cardcam.invariants.phase import coefficients, frequencies, pbi, pbti, phase_distance, spei

SAME = 0.02  # radians, over all 18 invariants: float32 rounding
UNRELATED = np.pi * np.sqrt(18 / 3)  # the expected distance of 18 random angles

seeds = st.integers(0, 10_000)
symmetric_kernels = st.builds(disc_kernel, st.floats(0, 8)) | st.builds(
    line_kernel, st.floats(0, 16), st.floats(0, 180)
)


def card(seed):
    """A random picture on black, with room for the blur and the shift."""
    art = cv2.resize(np.random.default_rng(seed).random((7, 5)), (41, 55), interpolation=cv2.INTER_NEAREST)
    return np.pad(art, ((20, 21), (27, 28)))


def test_the_papers_radii_give_10_and_18_frequencies():
    assert [len(frequencies(radius)) for radius in np.sqrt([5, 10])] == [10, 18]


def test_coefficients_agree_with_numpy_at_any_frequency():
    u = np.array([[1, -2], [0, 3], [60, 5], [-7, 100]])
    np.testing.assert_allclose(coefficients(card(0), u), np.fft.fft2(card(0))[u[:, 1] % 96, u[:, 0] % 96], atol=1e-8)


@given(seeds, symmetric_kernels, st.integers(-9, 9), st.integers(-9, 9), st.floats(0.05, 20), st.integers(1, 3))
def test_pbtis_ignore_blur_shift_gain_and_offset(seed, kernel, dx, dy, gain, k):
    damaged = gain * np.roll(convolve(card(seed), kernel), (dy, dx), axis=(0, 1)) + 0.1
    assert phase_distance(pbti(damaged, k=k), pbti(card(seed), k=k)) < SAME


@given(seeds, st.floats(-5, 5), st.floats(-5, 5))
def test_pbtis_ignore_a_shift_by_part_of_a_pixel(seed, dx, dy):
    shifted = cv2.warpAffine(card(seed).astype(np.float32), np.array([[1, 0, dx], [0, 1, dy]]), (96, 96))
    assert phase_distance(pbti(shifted), pbti(card(seed))) < SAME


@given(seeds, symmetric_kernels)
def test_pbis_and_speis_ignore_blur_but_not_a_shift(seed, kernel):
    blurred = convolve(card(seed), kernel)
    assert phase_distance(pbi(blurred), pbi(card(seed))) < SAME
    assert phase_distance(2 * np.arctan(spei(blurred)), pbi(card(seed))) < SAME
    assert phase_distance(pbi(np.roll(blurred, 5, axis=1)), pbi(card(seed))) > 1


@given(seeds, symmetric_kernels)
def test_different_cards_stay_apart(seed, kernel):
    assert phase_distance(pbti(convolve(card(seed), kernel)), pbti(card(seed + 1))) > UNRELATED / 2


@given(seeds)
def test_a_half_turn_negates_pbtis_so_a_symmetric_card_has_none(seed):
    turned = np.rot90(card(seed), 2)
    assert phase_distance(pbti(turned), -pbti(card(seed))) < SAME
    assert phase_distance(pbti(card(seed) + turned), np.zeros(18)) < SAME


def test_camera_shake_is_not_symmetric_and_does_move_pbtis():
    shaken = convolve(card(0), shake_kernel(16, np.random.default_rng(0)))
    assert phase_distance(pbti(shaken), pbti(card(0))) > 10 * SAME


def test_the_distance_takes_the_short_way_around():
    assert phase_distance(np.array([0.1, 3.0]), np.array([2 * np.pi - 0.2, 3.4])) == pytest.approx(0.5)
