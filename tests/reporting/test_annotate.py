from dataclasses import replace

import numpy as np
import pytest

from cardcam.gallery.model import Gallery
from cardcam.recognition.recognizer import Recognizer
from cardcam.reporting.annotate import NAMED_COLOR, UNKNOWN_COLOR, annotate
from cardcam.reporting.lettering import lettering
from tests.gallery.samples import card_photo


@pytest.mark.parametrize("letters", ["áa", "♥♦", "红桃"])
def test_any_script_is_drawn_and_not_boxed(letters):
    first, second = (lettering(f"Dáma {letter}", 24) for letter in letters)
    assert not np.array_equal(first, second)


def test_a_character_that_no_font_has_is_spelled_out():
    assert np.array_equal(lettering("\U000e0fff", 24), lettering("<E0FFF>", 24))


@pytest.mark.parametrize(
    ("label", "color"), [(None, UNKNOWN_COLOR), ("红桃" * 50, NAMED_COLOR)], ids=["unknown", "long"]
)
def test_a_copy_gets_the_outline_and_a_tag_that_fits(label, color):
    picture = card_photo(0)
    result = Recognizer(Gallery()).recognize(picture)
    drawn = annotate(picture, replace(result, objects=(replace(result.objects[0], label=label),), advice=None))
    colored = (drawn == color).all(axis=2)
    assert colored[90, 77:83].any()
    assert colored[18:30].sum() > 200
    assert np.array_equal(picture, card_photo(0))
