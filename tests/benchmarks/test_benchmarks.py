import math
from importlib import import_module

import pytest

from benchmarks import material
from benchmarks.__main__ import ROWS
from benchmarks.figures import Figure
from benchmarks.peers import BLURRED_COPIES, NearestView, Sift, correlation, perceptual_hash
from cardcam.enrolling.subject import main_object
from cardcam.gallery.model import Gallery
from cardcam.sources.demo import art

NAMES = ("QH", "KS", "7C")


@pytest.mark.parametrize("row", ROWS)
def test_every_row_names_a_function(row):
    assert callable(getattr(import_module(f"benchmarks.{ROWS[row]}"), row.replace("-", "_")))


def test_the_peers_name_sharp_cards_so_that_beating_them_means_something():
    gallery = Gallery(tuple(entry for entry in material.deck_gallery().classes if entry.name in NAMES))
    peers = [Sift(gallery), NearestView(gallery, correlation, BLURRED_COPIES), NearestView(gallery, perceptual_hash)]
    for name, picture in material.frames((name, art.card(name)) for name in NAMES):
        assert [peer(picture, main_object(picture)) for peer in peers] == [name] * 3


@pytest.mark.parametrize(("value", "met"), [(50, "yes"), (50.1, "**no**"), (math.inf, "**no**"), (math.nan, "**no**")])
def test_a_figure_meets_its_target_only_within_it(value, met):
    assert Figure("Delay", value, "ms", at_most=50).cells()[2:] == ["≤ 50 ms", met]
