"""A small, seeded part of the drawn benchmark. Many of its stills are past reading, so the floors are low."""

from collections import Counter

import numpy as np
import pytest

from models.benchmark import SEED, scored
from models.drawing import families, tokens
from models.drawing.families import Family
from models.drawing.trials import Trial

KINDS = (families.PLAYING_CARD, families.NUMBER_CARD, families.TRADING_CARD, tokens.KINDS[1])


@pytest.fixture(scope="module")
def scores():
    rngs = [np.random.default_rng([SEED, number]) for number in range(len(KINDS))]
    return scored((Trial(rng, Family.of(rng, kind)) for rng, kind in zip(rngs, KINDS, strict=True)), views=8)


def total(scores, wanted):
    return sum((counts for key, counts in scores.items() if wanted(*key)), Counter())


def test_stills_are_named_and_strangers_are_not(scores):
    stills = total(scores, lambda gallery, kind: kind != "clip")
    assert stills["right"] >= 0.55 * stills["wanted"] > 40
    assert stills["wrong"] <= 0.05 * stills["shown"]


def test_on_clips_a_name_follows_its_card(scores):
    clips = total(scores, lambda gallery, kind: kind == "clip")
    assert clips["right"] >= 0.9 * clips["wanted"] > 100
    assert clips["wrong"] <= 0.01 * clips["shown"]
