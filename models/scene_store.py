"""The drawn scenes that the finder and the refiner learn from. They are drawn once, and kept on disk."""

import pickle
from pathlib import Path

import numpy as np

from models.drawing.scenes import Scene, draw_scene

SHARDS = 60
SCENES_A_SHARD = 1000


def stored_scenes(work: Path, seed: int) -> list[Scene]:
    """All scenes, mapped into memory. Those that `work` lacks are drawn first."""
    return [scene for number in range(SHARDS) for scene in shard(work, seed, number)]


def shard(work: Path, seed: int, number: int) -> list[Scene]:
    pixels_path, truth_path = (work / f"scenes-{seed}-{number}.{suffix}" for suffix in ("npy", "pickle"))
    if not truth_path.exists():
        rng = np.random.default_rng([seed, number])
        scenes = [draw_scene(rng) for _ in range(SCENES_A_SHARD)]
        np.save(pixels_path, [np.dstack([scene.picture, scene.owners]) for scene in scenes])
        truth_path.write_bytes(pickle.dumps([(scene.quads, scene.width, scene.cornerless) for scene in scenes]))
    pixels, truths = np.asarray(np.load(pixels_path, mmap_mode="r")), pickle.loads(truth_path.read_bytes())
    return [Scene(each[..., :3], each[..., 3], *truth) for each, truth in zip(pixels, truths, strict=True)]
