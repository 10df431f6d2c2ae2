from dataclasses import replace

import numpy as np
import pytest

from cardcam.imaging.blur import Blur
from cardcam.reporting.annotate import NAMED_COLOR, UNKNOWN_COLOR, annotate, caption
from cardcam.reporting.lettering import lettering
from cardcam.sources.demo import art
from cardcam.sources.demo.table import PlacedCard
from tests import layouts


@pytest.mark.parametrize("letters", ["áa", "♥♦", "红桃"])
def test_any_script_is_drawn_and_not_boxed(letters):
    first, second = (lettering(f"Dáma {letter}", 24) for letter in letters)
    assert not np.array_equal(first, second)


def test_a_character_that_no_font_has_is_spelled_out():
    assert np.array_equal(lettering("\U000e0fff", 24), lettering("<E0FFF>", 24))


@pytest.mark.parametrize(
    ("label", "color"), [(None, UNKNOWN_COLOR), ("红桃" * 50, NAMED_COLOR)], ids=["unknown", "long"]
)
def test_a_copy_gets_the_outline_and_a_tag(label, color):
    card = PlacedCard(art.card("QH"), (640, 480), 200, name=label or "QH")
    picture, result = layouts.told([card])
    before = picture.copy()
    drawn = annotate(picture, replace(result, objects=(replace(result.objects[0], label=label),)))
    colored = (drawn == color).all(axis=2)
    assert colored[480, 537:543].any()
    assert colored[:335].sum() > 1000
    assert np.array_equal(picture, before)


def test_what_is_hidden_is_drawn_faintly():
    lower, upper = (PlacedCard(art.card("2H"), (x, y), 240, name="2H") for x, y in ((600, 300), (660, 420)))
    picture, result = layouts.told([lower, upper])
    change = np.abs(annotate(picture, result).astype(int) - picture)[..., 2]
    shown, hidden, over = change[200, 715:725].max(), change[350, 715:725].max(), change[350, 535:545].max()
    assert min(shown, over) > 50
    assert 10 < hidden < over / 2


def test_nothing_unknown_is_given_a_blur():
    named = layouts.told(layouts.column()[:1])[1].objects[0]
    named = replace(named, verdict=replace(named.verdict, blur=Blur("motion", 0.2)))
    assert (caption(named), caption(replace(named, label=None))) == ("AH (motion 20%)", "unknown")


def test_a_tag_larger_than_the_picture_is_shrunk():
    _, result = layouts.told([PlacedCard(art.card("QH"), (20, 20), 20, name="W" * 100)])
    assert annotate(np.zeros((40, 40, 3), np.uint8), result)[..., 0].mean() > 20
