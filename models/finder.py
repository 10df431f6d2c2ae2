"""Train the finder, and write finder.onnx. From the repository's root: python -m models.finder"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from cardcam.imaging.arrays import Floats
from models import training
from models.drawing.scenes import SIZE, STRIDE, Scene, draw_scene
from models.training import Residual, convolution

STEPS = 19_600
BATCH = 16
FRESH = 3  # scenes drawn per step; the rest of a batch are earlier ones, turned and recolored
KEPT = 12_000
SIDE_UNIT = 64  # pixels; the network gives the logarithm of a side's length in these
_SPREAD = 3.2  # pixels, of a corner's mark
_INSET = (
    0.14,
    6.0,
)  # of the shorter side, and in pixels at most: a mark lies inside, so that touching corners stay apart


class Finder(nn.Module):
    """A U-Net. Per 4 × 4 pixels it gives the logits of corner, card, edge and hand, then the step to the corner, the
    directions of its two sides, and their lengths."""

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            [
                convolution(3, 32, 6, STRIDE),
                nn.Sequential(convolution(32, 48, stride=2), Residual(48)),
                nn.Sequential(convolution(48, 64, stride=2), Residual(64), Residual(64)),
                nn.Sequential(convolution(64, 96, stride=2), Residual(96), Residual(96, 2), Residual(96)),
            ]
        )
        self.narrow = nn.ModuleList([convolution(96, 64, 1), convolution(64, 48, 1), convolution(48, 32, 1)])
        self.up = nn.ModuleList([nn.Sequential(Residual(64), Residual(64)), Residual(48), convolution(32, 32)])
        self.head = nn.Conv2d(32, 12, 1)
        self.head.bias.data[0] = -4

    def forward(self, pictures: Tensor) -> Tensor:
        """`pictures` hold codes from 0 to 255."""
        features = (pictures - pictures.mean((2, 3), keepdim=True) * 0.7) / (
            pictures.mean((1, 2, 3), keepdim=True) * 0.3 + 25
        )
        skipped = []
        for stage in self.down:
            features = stage(features)
            skipped.append(features)
        for narrow, stage, skip in zip(self.narrow, self.up, skipped[-2::-1], strict=True):
            features = stage(skip + functional.interpolate(narrow(features), scale_factor=2.0))
        return self.head(features)


def _example(rng: np.random.Generator, scene: Scene) -> tuple[Floats, Floats]:
    """The picture, flipped at random, and what to answer; the last channel weighs the geometry."""
    picture, maps, corners = scene.picture, scene.maps, scene.corners.copy()
    for axis in np.flatnonzero(rng.random(2) < 0.5):
        picture, maps = np.flip(picture, 1 - axis), np.flip(maps, 1 - axis)
        corners[:, axis::2] *= -1
        corners[:, axis] += SIZE[axis] - 1
        corners = corners[:, [0, 1, 4, 5, 2, 3]]
    truth = np.zeros((*maps.shape[:2], 13), np.float32)
    truth[..., 1:4] = maps / 255
    cells = np.dstack(np.indices(maps.shape[:2], np.float32)[::-1]) * STRIDE + (STRIDE - 1) / 2
    for corner in corners:
        sides = corner[2:].reshape(2, 2)
        lengths = np.hypot(*sides.T)
        middle = corner[:2] + (sides / lengths[:, None]).sum(axis=0) * min(_INSET[0] * lengths.min(), _INSET[1])
        column, row = np.maximum(middle // STRIDE, 0).astype(int)
        near = np.s_[max(row - 2, 0) : row + 3, max(column - 2, 0) : column + 3]
        steps = corner[:2] - cells[near]
        mark = np.exp(-np.square(middle - cells[near]).sum(axis=2) / (2 * _SPREAD**2))
        own, part = mark > truth[near][..., 0], truth[near]
        part[own, 0], part[own, 4:6], part[own, 12] = mark[own], steps[own] / STRIDE, mark[own] ** 2
        part[own, 6:12] = [*(sides / lengths[:, None]).ravel(), *np.log(lengths / SIDE_UNIT)]
    return picture, truth


def main() -> None:
    chosen = training.options(__doc__, STEPS)
    network, scenes = Finder(), list[Scene]()

    def losses(step: int) -> Tensor:
        rng = np.random.default_rng([chosen.seed, step])
        scenes.extend(draw_scene(rng) for _ in range(FRESH if scenes else 20 * BATCH))
        del scenes[:-KEPT]
        batch = [*scenes[-FRESH:], *(scenes[index] for index in rng.integers(len(scenes), size=BATCH - FRESH))]
        examples = zip(*(_example(rng, scene) for scene in batch), strict=True)
        pictures, truth = (torch.from_numpy(np.stack(part)).permute(0, 3, 1, 2) for part in examples)
        gains = rng.uniform(0.6, 1.2, (BATCH, 1, 1, 1)) * rng.uniform(0.93, 1.07, (BATCH, 3, 1, 1))
        pictures = (pictures * torch.from_numpy(gains.astype(np.float32))).clamp_(max=255)
        if step % 2:  # a transposed picture is a mirrored one, so its corners' sides change places
            pictures = pictures.transpose(2, 3).contiguous(memory_format=torch.channels_last)
            truth = truth.transpose(2, 3)[:, [0, 1, 2, 3, 5, 4, 9, 8, 7, 6, 11, 10, 12]]
        with training.mixed_precision():
            answer = network(pictures)
        answer = answer.float()
        errors = functional.binary_cross_entropy_with_logits(answer[:, :4], truth[:, :4], reduction="none")
        marks, weights = truth[:, 0], truth[:, 12:]
        focus = (answer[:, 0].sigmoid() - marks).abs() ** 1.5 * (1 + 2 * marks)
        geometry = ((answer[:, 4:] - truth[:, 4:12]).abs() * weights).sum((0, 2, 3)) / (weights.sum() + 1)
        maps = errors[:, 1:].mean((0, 2, 3)) * torch.tensor([2.5, 6, 2])
        corners = (errors[:, 0] * focus).sum() / (weights.sum() + 1) * 1.6
        return torch.stack(
            [corners, *maps, geometry[:2].sum() * 0.4, geometry[2:6].sum() * 0.7, geometry[6:].sum() * 0.7]
        )

    training.train(network, losses, chosen.steps, chosen.work / "finder.pt", 4e-3)
    training.export(
        network, {"pictures": torch.zeros(1, 3, *SIZE)}, training.MODELS / "finder.onnx", ["maps"], any_size=True
    )


if __name__ == "__main__":
    main()
