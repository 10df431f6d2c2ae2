"""Train the judge, and write judge.onnx. From the repository's root: python -m models.judge

It first draws its examples into the work folder, about 11 GB, and keeps those that are already there.
"""

from itertools import count, islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from cardcam.matching.judge import RIM
from cardcam.matching.pose import SIDE
from models import training
from models.drawing.pairs import draw_examples
from models.training import Residual, convolution

STEPS = 26_000
BATCH = 48
SHARDS, SHARD = 64, 2000  # files, and examples in each
PLANES = 7  # of an exhibit that are pictures; the rest are numbers
NUMBERS = 4


class Judge(nn.Module):
    """Gives the log odds that the two pictures show one print, and per cell the logits of "differs" and "hidden"."""

    def __init__(self) -> None:
        super().__init__()
        self.near = nn.Sequential(convolution(16, 32, 2, 2), convolution(32, 48, stride=2), Residual(48))
        self.far = nn.Sequential(convolution(48, 64, stride=2), Residual(64))
        self.whole = nn.Sequential(nn.Conv2d(2 * 64 + NUMBERS, 64, 1), nn.ReLU(), nn.Conv2d(64, 2 * 64, 1))
        self.last = nn.Sequential(Residual(64, 2), Residual(64))
        self.maps = nn.Conv2d(64, 2, 1)
        self.verdict = nn.Sequential(nn.Conv2d(2 * 64, 64, 1), nn.ReLU(), nn.Conv2d(64, 1, 1))

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        seen, expected, shown, numbers = (pictures / 255).split([3, 3, 1, NUMBERS], dim=1)
        change = seen - expected
        # Under heavy blur, twins differ by a few codes, and in shape more than in level.
        fine = change - functional.interpolate(functional.avg_pool2d(change, 8), scale_factor=8.0, mode="bilinear")
        hues = torch.cat([each[:, 2:] - each[:, 1:2] for each in (seen, expected)], dim=1)
        planes = [
            3 * seen - 1.8,
            3 * expected - 1.8,
            6 * change,
            torch.tanh(20 * fine),
            5 * hues,
            shown,
            shown * (20 * fine.mean(1, keepdim=True)).tanh(),
        ]
        with training.mixed_precision(self.training):
            features = self.far(self.near(torch.cat(planes, dim=1).contiguous(memory_format=torch.channels_last)))
            gain, offset = self.whole(torch.cat([_pooled(features), 4 * numbers[..., :1, :1] - 2], dim=1)).chunk(
                2, dim=1
            )
            features = self.last(features * 2 * gain.sigmoid() + offset)
        features = features.float()
        return self.verdict(_pooled(features)), self.maps(features)


def _pooled(features: Tensor) -> Tensor:
    return torch.cat([features.mean((2, 3), keepdim=True), features.amax((2, 3), keepdim=True)], dim=1)


def draw_shard(folder: Path, seed: int, number: int) -> Path:
    path = folder / f"pairs-{seed}-{number}.npy"
    if not path.exists():
        rng, side = np.random.default_rng([seed, number]), SIDE - 2 * RIM
        examples = list(islice((example for _ in count() for example in draw_examples(rng)), SHARD))
        fields = [
            ("planes", "u1", (side, side, PLANES)),
            ("numbers", "u1", NUMBERS),
            ("same", "f4"),
            ("maps", "u1", examples[0].maps.shape),
        ]
        rows = [(e.exhibit[:PLANES].transpose(1, 2, 0), e.exhibit[PLANES:, 0, 0], e.same, e.maps) for e in examples]
        np.save(path.with_suffix(".new.npy"), np.array(rows, fields))
        path.with_suffix(".new.npy").replace(path)
    return path


def main() -> None:
    chosen = training.options(__doc__, STEPS)
    shards = [np.load(draw_shard(chosen.work, chosen.seed, number), mmap_mode="r") for number in range(SHARDS)]
    fit_to(shards, chosen.steps, chosen.seed, chosen.work)


def fit_to(shards: list[np.ndarray], steps: int, seed: int, work: Path) -> None:
    network = Judge()

    def losses(step: int) -> Tensor:
        rng = np.random.default_rng([seed, step])
        # Neighbors in a shard are a view with its own template and with its twin's, which teaches most side by side.
        starts = zip(
            rng.integers(len(shards), size=BATCH // 2), 2 * rng.integers(SHARD // 2, size=BATCH // 2), strict=True
        )
        rows = np.concatenate([shards[shard][start : start + 2] for shard, start in starts])
        planes, numbers, same, maps = (torch.from_numpy(rows[name].copy()) for name in rows.dtype.names)
        pictures = torch.cat([planes, numbers[:, None, None].expand(*planes.shape[:3], -1)], dim=3)
        if step % 8 >= 4:
            pictures, maps = pictures.flip(2), maps.flip(3)
        pictures, maps = pictures.rot90(step, (1, 2)).contiguous().permute(0, 3, 1, 2), maps.rot90(step, (2, 3)) / 255
        odds, charts = network(pictures.float())
        verdict = functional.binary_cross_entropy_with_logits(odds.flatten(), same)
        cells = functional.binary_cross_entropy_with_logits(charts, maps, reduction="none").mean((0, 2, 3))
        return torch.stack([verdict, 4 * cells[0], 2 * cells[1]])

    training.train(network, losses, steps, work / "judge.pt", 3e-3)
    example = torch.zeros(1, PLANES + NUMBERS, *2 * [SIDE - 2 * RIM])
    training.export(network, example, training.MODELS / "judge.onnx", ["same", "maps"])


if __name__ == "__main__":
    main()
