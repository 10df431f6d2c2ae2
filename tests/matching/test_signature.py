from dataclasses import replace

import cv2
import numpy as np
import pytest

from cardcam.imaging.blur import line_kernel
from cardcam.imaging.geometry import UNIT_SQUARE, oriented, turned
from cardcam.imaging.pyramid import Pyramid
from cardcam.invariants.phase import pbti
from cardcam.matching import index
from cardcam.matching.byte_vectors import ByteVectors
from cardcam.matching.index import Index, entry_of
from cardcam.matching.kernel import Kernel
from cardcam.matching.pose import window_around
from cardcam.matching.projection import WHOLE, projection
from cardcam.matching.signature import GRAY_TILES, TILES, in_each_orientation, signature_of, signatures_of
from cardcam.matching.views import card_view
from cardcam.sources.demo import art
from cardcam.sources.demo.table import PlacedCard
from tests import scenes

NAMES = [rank + suit for suit in "SH" for rank in ("2", "4", "5", "6", "8", "10", "J", "Q", "K")]


def view(name):
    return cv2.resize(art.card(name), (48, 48), interpolation=cv2.INTER_AREA)


@pytest.mark.parametrize("orientation", range(8))
def test_shuffling_the_coefficients_is_turning_the_view(orientation):
    direct = signature_of(np.ascontiguousarray(turned(view("Alba"), orientation)))
    assert in_each_orientation(signature_of(view("Alba")))[orientation] == pytest.approx(direct, abs=2e-3)


@pytest.mark.parametrize("orientation", range(8))
def test_oriented_corners_give_the_turned_view(orientation):
    pyramid = Pyramid(art.card("Alba"))
    corners = UNIT_SQUARE * pyramid.size - 0.5
    expected = turned(card_view(pyramid, corners), orientation)
    assert np.abs(card_view(pyramid, oriented(corners, orientation)) - expected.astype(int)).max() <= 2


def test_tiles_see_what_a_half_turn_hides_from_the_whole_card():
    queen, king = (np.pad(view(name)[..., 1] / 255, 8) for name in ("QH", "KH"))
    assert np.median(np.cos(pbti(queen) - pbti(king))) > 0.99
    assert signature_of(view("QH"))[GRAY_TILES] @ signature_of(view("KH"))[GRAY_TILES] < 0.5


def gallery():
    return Index(np.stack([entry_of(art.card(name), UNIT_SQUARE * art.card(name).shape[1::-1]) for name in NAMES]))


def smeared(name, length):
    picture = scenes.blurred(scenes.shot(art.card(name), scenes.LIGHT_TABLE), line_kernel(length, 40))
    return Pyramid(picture), np.float32(PlacedCard(art.card(name), scenes.MIDDLE, 170).corners)


def test_pbtis_put_the_true_card_first_more_often_under_blur_and_rough_corners(monkeypatch):
    rng, signatures = np.random.default_rng(0), []
    for name in NAMES:
        pyramid, corners = smeared(name, 12)
        for _ in range(4):
            rough = corners + rng.normal(0, 8, 2) + rng.normal(0, 3, (4, 2))
            signatures.append((name, signature_of(card_view(pyramid, rough))))

    def firsts():
        ranked = gallery().ranked
        return sum(NAMES[ranked(each[None]).distances[0].min(axis=0).argmin()] == name for name, each in signatures)

    with_pbtis, without = firsts(), replace(projection(), axes=projection().axes.copy())
    without.axes[TILES] = 0
    monkeypatch.setattr(index, "projection", lambda: without)
    assert with_pbtis > firsts()


def test_a_known_blur_brings_the_true_card_nearer():
    pyramid, corners = smeared("8S", 45)
    signature, angle = signature_of(card_view(pyramid, corners)), np.radians(40)
    kernel = Kernel(window_around(corners), smear=(45 * np.cos(angle), 45 * np.sin(angle)))
    plain, knowing = (gallery().ranked(signature[None], each).distances[0].min(axis=0) for each in (None, kernel))
    assert knowing.argmin() == NAMES.index("8S")
    assert knowing.min() < plain[NAMES.index("8S")]


def test_a_stack_of_views_gives_each_its_own_signature():
    views, visible = np.array([view("QH"), view("Alba")]), np.ones((2, 48, 48), np.float32)
    visible[1, 20:, 10:] = 0
    alone = [signature_of(views[0]), signature_of(views[1], visible[1])]
    assert signatures_of(views, visible) == pytest.approx(np.array(alone), abs=1e-4)


def test_turning_the_projection_is_projecting_the_turned_signature():
    signature = signature_of(view("Alba"))
    direct = projection()(in_each_orientation(signature))[:, 0]
    assert projection()(signature[None], 8)[0] == pytest.approx(direct, abs=3e-3)


def test_products_in_bytes_are_nearly_exact():
    rows = projection()(np.array([signature_of(view(name)) for name in NAMES]))[:, 0, WHOLE]
    assert ByteVectors(rows).products(rows) == pytest.approx(rows @ rows.T, abs=0.01)
