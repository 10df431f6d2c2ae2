"""What the networks learn from is drawn alike on every run, and says the truth."""

import numpy as np
import pytest

pytest.importorskip("skimage", reason="the training extra is not installed")

from models.drawing.pairs import draw_examples
from models.drawing.scenes import STRIDE, draw_scene


def test_scenes_are_seeded_and_their_corners_lie_on_cards():
    first, again = ([draw_scene(np.random.default_rng(seed)) for seed in range(8)] for _ in range(2))
    assert all(np.array_equal(a.picture, b.picture) for a, b in zip(first, again, strict=True))
    inside = [(scene, c[:2] + 0.06 * (c[2:4] + c[4:6])) for scene in first for c in scene.corners]
    on_cards = [scene.maps[min(int(y // STRIDE), 63), min(int(x // STRIDE), 47), 0] > 60 for scene, (x, y) in inside]
    assert len(on_cards) > 10
    assert np.mean(on_cards) > 0.9


def test_only_twins_are_marked_as_different():
    examples = [example for seed in range(3) for example in draw_examples(np.random.default_rng(seed))]
    assert {(example.same, bool(example.maps[0].any())) for example in examples} >= {(True, False), (False, True)}
    assert not any(example.maps[0].any() for example in examples if example.same)
