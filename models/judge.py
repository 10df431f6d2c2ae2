"""Train the judge, and write judge.onnx. From the repository's root: python -m models.judge

It first draws its examples into the work folder, about 11 GB, and keeps those that are already there.
"""

from dataclasses import astuple
from itertools import count, islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from cardcam.imaging.geometry import turned
from cardcam.matching.judge import INPUTS, RIM, inputs
from cardcam.matching.pose import SIDE
from cardcam.matching.residual import Residual as Left
from models import training
from models.drawing.pairs import draw_examples
from models.training import Residual, convolution

STEPS = 26_000
BATCH = 48
SHARDS, SHARD = 64, 2000  # files, and examples in each
NUMBERS = 4


class Judge(nn.Module):
    """Gives the log odds that the two pictures show one print, and per cell the logits of "differs" and "hidden"."""

    def __init__(self) -> None:
        super().__init__()
        self.near = nn.Sequential(convolution(INPUTS, 32, 2, 2), convolution(32, 48, stride=2), Residual(48))
        self.far = nn.Sequential(convolution(48, 64, stride=2), Residual(64))
        self.whole = nn.Sequential(nn.Conv2d(2 * 64 + NUMBERS, 64, 1), nn.ReLU(), nn.Conv2d(64, 2 * 64, 1))
        self.last = nn.Sequential(Residual(64, 2), Residual(64))
        self.maps = nn.Conv2d(64, 2, 1)
        self.verdict = nn.Sequential(nn.Conv2d(2 * 64, 64, 1), nn.ReLU(), nn.Conv2d(64, 1, 1))

    def forward(self, pictures: Tensor, numbers: Tensor) -> tuple[Tensor, Tensor]:
        with training.mixed_precision(self.training):
            features = self.far(self.near(pictures))
            gain, offset = self.whole(torch.cat([_pooled(features), numbers], dim=1)).chunk(2, dim=1)
            features = self.last(features * 2 * gain.sigmoid() + offset)
        features = features.float()
        return self.verdict(_pooled(features)), self.maps(features)


def _pooled(features: Tensor) -> Tensor:
    return torch.cat([features.mean((2, 3), keepdim=True), features.amax((2, 3), keepdim=True)], dim=1)


def draw_shard(folder: Path, seed: int, number: int) -> Path:
    path = folder / f"pairs-{seed}-{number}.npy"
    if not path.exists():
        rng = np.random.default_rng([seed, number])
        rows = [astuple(each) for each in islice((each for _ in count() for each in draw_examples(rng)), SHARD)]
        fields = [(name, np.asarray(value).dtype, np.shape(value)) for name, value in zip("abcd", rows[0], strict=True)]
        np.save(path.with_suffix(".new.npy"), np.array(rows, fields))
        path.with_suffix(".new.npy").replace(path)
    return path


def main() -> None:
    chosen = training.options(__doc__, STEPS)
    shards = [np.load(draw_shard(chosen.work, chosen.seed, number), mmap_mode="r") for number in range(SHARDS)]
    fit_to(Judge(), shards, chosen.steps, chosen.seed, chosen.work, 3e-3)


def fit_to(network: Judge, shards: list[np.ndarray], steps: int, seed: int, work: Path, rate: float) -> None:
    def losses(step: int) -> Tensor:
        rng = np.random.default_rng([seed, step])
        # Neighbors in a shard are a view with its own template and with its twin's, which teaches most side by side.
        starts = zip(
            rng.integers(len(shards), size=BATCH // 2), 2 * rng.integers(SHARD // 2, size=BATCH // 2), strict=True
        )
        rows = np.concatenate([shards[shard][start : start + 2] for shard, start in starts])
        exhibits, numbers, same, maps = (rows[name] for name in rows.dtype.names)
        exhibits, maps = (
            turned(each.transpose(2, 3, 0, 1), step % 8).transpose(2, 3, 0, 1) for each in (exhibits, maps)
        )
        given = np.array([inputs(each, Left.of(each)) for each in np.ascontiguousarray(exhibits) / np.float32(255)])
        pictures, numbers, same, maps = (
            torch.tensor(np.ascontiguousarray(each), dtype=torch.float32) for each in (given, numbers, same, maps / 255)
        )
        odds, charts = network(pictures.contiguous(memory_format=torch.channels_last), numbers)
        verdict = functional.binary_cross_entropy_with_logits(odds.flatten(), same)
        cells = functional.binary_cross_entropy_with_logits(charts, maps, reduction="none").mean((0, 2, 3))
        return torch.stack([verdict, 4 * cells[0], 2 * cells[1]])

    training.train(network, losses, steps, work / "judge.pt", rate)
    export(network)


def export(network: Judge) -> None:
    examples = {"pictures": torch.zeros(1, INPUTS, *2 * [SIDE - 2 * RIM]), "numbers": torch.zeros(1, NUMBERS, 1, 1)}
    training.export(network, examples, training.MODELS / "judge.onnx", ["same", "maps"], free=[])


if __name__ == "__main__":
    main()
