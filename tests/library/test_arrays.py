"""The invariants, blurs and registration as a student calls them."""

import doctest
import subprocess
import sys

import cv2
import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import cardcam
from cardcam import CardcamError
from cardcam.library import phases, subspaces, tiles

IMAGE = np.pad(np.random.default_rng(0).random((40, 30)) ** 3, ((20, 20), (25, 25)))
INVARIANTS = [cardcam.pbti, cardcam.pbi, cardcam.spei, cardcam.momi, cardcam.hu, cardcam.ami]


@pytest.mark.parametrize("kernel", [cardcam.disc_kernel(6), cardcam.line_kernel(15, 30)], ids=["defocus", "motion"])
def test_each_invariant_ignores_what_it_promises(kernel):
    blurred = cardcam.convolve(IMAGE, kernel)
    moved = 3 * np.roll(blurred, (4, -7), axis=(0, 1))
    assert np.abs(blurred - IMAGE).max() > 0.5
    assert cardcam.phase_distance(cardcam.pbti(IMAGE), cardcam.pbti(moved + 1)) < 1e-3
    assert cardcam.phase_distance(cardcam.pbi(IMAGE), cardcam.pbi(blurred)) < 1e-3
    assert cardcam.phase_distance(cardcam.pbi(IMAGE), cardcam.pbi(moved)) > 3
    assert cardcam.spei(blurred) == pytest.approx(cardcam.spei(IMAGE), rel=1e-3)
    assert cardcam.momi(moved) == pytest.approx(cardcam.momi(IMAGE), rel=1e-3)


def test_tiles_tell_an_ordinary_deck_apart_under_some_blur_shift_and_gain():
    faces = np.array([cardcam.to_light(cardcam.demo_card(name, 80)) for name in cardcam.demo_names()[5::2]])
    shots = 200 * np.roll(cardcam.convolve(faces, cardcam.line_kernel(6, 30)), 2, axis=2)
    apart = cardcam.tile_distance(cardcam.tile_pbtis(shots)[:, None], cardcam.tile_pbtis(faces))
    assert apart.argmin(axis=1).tolist() == list(range(len(faces)))
    assert cardcam.tile_distance(*cardcam.tile_pbtis([faces[0], faces[0] / 1e9])) < 1e-4


def test_shake_is_not_ignored():
    shaken = cardcam.convolve(IMAGE, cardcam.shake_kernel(20, seed=1))
    assert cardcam.phase_distance(cardcam.pbti(IMAGE), cardcam.pbti(shaken)) > 1


@pytest.mark.parametrize("count", [1, 7, 10, 18, 50])
def test_exactly_as_many_as_asked_in_the_order_of_the_frequencies(count):
    u, phase = cardcam.frequencies(count), np.angle(np.fft.fft2(IMAGE))
    expected = 2 * (2 * phase[u[:, 1], u[:, 0]] - phase[2 * u[:, 1], 2 * u[:, 0]])
    assert cardcam.phase_distance(cardcam.pbti(IMAGE, invariants=count), expected) < 1e-6
    assert [len(each(IMAGE, count)) for each in INVARIANTS[:4]] == [count] * 4


def test_hu_is_opencvs_and_amis_ignore_a_slant():
    assert cardcam.hu(IMAGE) == pytest.approx(cv2.HuMoments(cv2.moments(IMAGE)).ravel(), rel=1e-6, abs=0)
    slanted = np.stack([np.roll(line, y - 40) for y, line in enumerate(IMAGE)])
    assert cardcam.ami(slanted, roots=True) == pytest.approx(cardcam.ami(IMAGE, roots=True), rel=1e-6)
    assert cardcam.hu(slanted, roots=True)[0] > 1.2 * cardcam.hu(IMAGE, roots=True)[0]


@pytest.mark.parametrize("invariant", INVARIANTS)
def test_integers_lists_color_and_stacks_give_the_same(invariant):
    codes = (255 * IMAGE).astype(np.uint8)
    expected = invariant(codes.astype(float))
    for same in (codes, codes.tolist(), np.dstack([codes] * 3), codes[..., None]):
        assert invariant(same) == pytest.approx(expected, rel=1e-4, abs=0)
    assert invariant([codes.T, codes])[1] == pytest.approx(expected, rel=1e-6, abs=0)


def test_convolve_takes_color_and_stacks():
    kernel = cardcam.line_kernel(5)
    expected = cardcam.convolve(IMAGE, kernel)
    assert np.allclose(cardcam.convolve(np.dstack([0 * IMAGE, IMAGE, IMAGE]), kernel)[..., 1], expected)
    assert np.allclose(cardcam.convolve([0 * IMAGE, IMAGE], kernel)[1], expected)


@pytest.mark.parametrize("kernel", [cardcam.disc_kernel, cardcam.line_kernel, cardcam.shake_kernel])
def test_a_kernel_of_no_size_changes_nothing(kernel):
    assert kernel(0).tolist() == [[1]]


def test_lda_and_pca_are_scikit_learns_for_classes_of_any_size():
    rng = np.random.default_rng(0)
    labels = rng.permutation(np.repeat(list("abcd"), (9, 20, 40, 70)))
    centers = rng.normal(0, 2, (4, 6))[np.unique(labels, return_inverse=True)[1]]
    features = (centers + rng.normal(size=centers.shape)) @ rng.normal(size=(6, 6))
    for ours, theirs in (
        (cardcam.lda(features, labels), LinearDiscriminantAnalysis().fit_transform(features, labels)),
        (cardcam.pca(features, 2), PCA(2).fit_transform(features)),
    ):
        assert np.abs(ours.project(features)) == pytest.approx(np.abs(theirs), rel=0.02)


def test_register_takes_gray_floats_in_any_unit():
    scene = cv2.GaussianBlur(np.random.default_rng(0).normal(0, 900, (150, 150)), (0, 0), 2)
    found = cardcam.register(scene[:130, :130], scene[12:, 7:])
    assert found.matrix @ (60, 60, 1) == pytest.approx((53, 48, 1), abs=0.5)
    assert len(repr(found)) < 400


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: cardcam.pbti(None), "is None"),
        (lambda: cardcam.pbti("card.png"), "read_picture"),
        (lambda: cardcam.pbti(IMAGE[0]), "shape"),
        (lambda: cardcam.pbti([IMAGE, IMAGE[1:]]), "different sizes"),
        (lambda: cardcam.pbti(IMAGE * np.nan), "NaN"),
        (lambda: cardcam.pbti(IMAGE * 1j), "complex"),
        (lambda: cardcam.pbti(IMAGE[:6, :6]), "7 × 7"),
        (lambda: cardcam.pbti(IMAGE, 0), "invariants"),
        (lambda: cardcam.pbti(IMAGE, k=0), "`k`"),
        (lambda: cardcam.momi(IMAGE, 2.5), "whole number"),
        (lambda: cardcam.ami(0 * IMAGE), "centroid"),
        (lambda: cardcam.phase_distance(np.zeros(18), np.zeros(10)), "equally many"),
        (lambda: cardcam.phase_distance(np.zeros((2, 18)), np.zeros((3, 18))), "broadcast"),
        (lambda: cardcam.disc_kernel(-1), "radius"),
        (lambda: cardcam.convolve(IMAGE, np.ones((2, 3))), "odd"),
        (lambda: cardcam.register(0 * IMAGE, IMAGE), "too few corners"),
        (lambda: cardcam.tile_pbtis(IMAGE[:9]), "16 × 16"),
        (lambda: cardcam.tile_distance(IMAGE, IMAGE), "answers of tile_pbtis"),
        (lambda: cardcam.lda(IMAGE, [1, 2]), "each of the 80"),
        (lambda: cardcam.lda(IMAGE, ["one"] * 80), "two classes"),
        (lambda: cardcam.pca(IMAGE[0]), "a row for each"),
        (lambda: cardcam.pca(IMAGE, axes=81), "`axes`"),
        (lambda: cardcam.pca(IMAGE).project([1, 2]), "80 on the last"),
        (lambda: cardcam.demo_card("1X"), "no card"),
    ],
)
def test_a_mistake_is_named(call, cause):
    with pytest.raises(CardcamError, match=cause):
        call()


@pytest.mark.parametrize("module", [phases, subspaces, tiles])
def test_the_docstrings_examples_run(module):
    failed, attempted = doctest.testmod(module)
    assert attempted and not failed


def test_no_public_name_imports_qt():
    program = "import sys; from cardcam import *; print(pbti(demo_card('QH', 32)).shape, 'PySide6' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["(18,)", "False"]
