"""What the networks learn from is drawn alike on every run, and says the truth."""

import numpy as np

from models.drawing.layouts import SIZE
from models.drawing.pairs import draw_examples
from models.drawing.scenes import draw_scene


def test_scenes_are_seeded_and_the_top_object_lies_within_its_corners():
    first, again = ([draw_scene(np.random.default_rng(seed)) for seed in range(16)] for _ in range(2))
    assert all(np.array_equal(a.picture, b.picture) for a, b in zip(first, again, strict=True))
    tops = [(scene, scene.quads[-1].mean(axis=0).astype(int)) for scene in first if len(scene.quads)]
    owners = [
        int(scene.owners[y, x]) - len(scene.quads) for scene, (x, y) in tops if 0 <= x < SIZE[0] and 0 <= y < SIZE[1]
    ]
    assert len(owners) > 5
    assert np.mean(np.equal(owners, 0)) > 0.7


def test_only_twins_are_marked_as_different():
    examples = [example for seed in range(3) for example in draw_examples(np.random.default_rng(seed))]
    assert {(example.same, bool(example.maps[0].any())) for example in examples} >= {(True, False), (False, True)}
    assert not any(example.maps[0].any() for example in examples if example.same)
