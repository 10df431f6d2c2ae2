import cv2
import numpy as np
import pytest

from cardcam.imaging.blur import line_kernel
from cardcam.imaging.geometry import UNIT_SQUARE, oriented, turned
from cardcam.imaging.pyramid import Pyramid
from cardcam.invariants.phase import pbti
from cardcam.matching import index
from cardcam.matching.index import Index, card_view, entry_of
from cardcam.matching.signature import Signature
from cardcam.sources.demo import art
from cardcam.sources.demo.table import PlacedCard
from tests import scenes

NAMES = [rank + suit for suit in "SH" for rank in ("2", "4", "5", "6", "8", "10", "J", "Q", "K")]


def view(name):
    return cv2.resize(art.card(name), (48, 48), interpolation=cv2.INTER_AREA)


@pytest.mark.parametrize("orientation", range(8))
def test_shuffling_the_coefficients_is_turning_the_view(orientation):
    shuffled = Signature.of(view("Alba")).in_each_orientation()
    direct = Signature.of(np.ascontiguousarray(turned(view("Alba"), orientation)))
    for part in ("tiles", "print", "color"):
        assert np.vdot(getattr(shuffled, part)[orientation], getattr(direct, part)).real > 0.999


@pytest.mark.parametrize("orientation", range(8))
def test_oriented_corners_give_the_turned_view(orientation):
    pyramid = Pyramid(art.card("Alba"))
    corners = UNIT_SQUARE * pyramid.size - 0.5
    expected = turned(card_view(pyramid, corners), orientation)
    assert np.abs(card_view(pyramid, oriented(corners, orientation)) - expected.astype(int)).max() <= 2


def test_tiles_see_what_a_half_turn_hides_from_the_whole_card():
    queen, king = (np.pad(view(name)[..., 1] / 255, 8) for name in ("QH", "KH"))
    assert np.median(np.cos(pbti(queen) - pbti(king))) > 0.99
    assert np.vdot(Signature.of(view("QH")).tiles, Signature.of(view("KH")).tiles).real < 0.5


def test_pbtis_of_tiles_forgive_rough_corners_better_than_the_print(monkeypatch):
    gallery = Index(np.stack([entry_of(art.card(name), UNIT_SQUARE * art.card(name).shape[1::-1]) for name in NAMES]))
    rng, signatures = np.random.default_rng(0), []
    for name in NAMES * 2:
        corners = (
            PlacedCard(art.card(name), scenes.MIDDLE, 170).corners + rng.normal(0, 8, 2) + rng.normal(0, 3, (4, 2))
        )
        picture = scenes.blurred(scenes.shot(art.card(name), scenes.LIGHT_TABLE), line_kernel(12, 40))
        signatures.append(Signature.of(card_view(Pyramid(picture), corners)))

    def firsts():
        return sum(
            NAMES[gallery.ranked(each).distances.min(axis=0).argmin()] == name
            for each, name in zip(signatures, NAMES * 2, strict=True)
        )

    with_pbtis = firsts()
    monkeypatch.setattr(index, "TILE_SHARE", 0)
    assert with_pbtis > firsts()


def test_a_sieved_gallery_ranks_its_nearest_as_a_small_one_does(monkeypatch):
    faces = [art.generated_card(seed, 120) for seed in range(24)]
    entries = np.stack([entry_of(face, UNIT_SQUARE * face.shape[1::-1] - 0.5) for face in faces])
    query, whole = Signature.of(cv2.resize(faces[7], (48, 48), interpolation=cv2.INTER_AREA)), Index(entries)
    monkeypatch.setattr(index, "SIEVED", 4)
    exact, sieved = whole.ranked(query), Index(entries).ranked(query)
    kept = ~np.isnan(sieved.tiles)
    assert (kept.sum(), sieved.distances.min(axis=0).argmin()) == (4, 7)
    assert sieved.distances[:, kept] == pytest.approx(exact.distances[:, kept], abs=1e-4)
    assert sieved.distances[:, ~kept].min() > sieved.distances.min() + 0.1
