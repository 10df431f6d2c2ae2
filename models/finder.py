"""Train the finder, and write finder.onnx. From the repository's root: python -m models.finder"""

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from cardcam.finding.finder import SIDE_UNIT, STRIDE
from cardcam.imaging.arrays import Floats, Picture
from cardcam.imaging.geometry import area, from_unit_square, mapped
from models import training
from models.drawing.layouts import SIZE
from models.drawing.scenes import Scene
from models.drawing.stage import HAND
from models.scene_store import stored_scenes
from models.training import Residual, convolution

STEPS = 30_000
BATCH = 16
_SPREAD = 3.2  # pixels, of a corner's mark
_INSET, _DEEPEST = 0.14, 6.0  # of the shorter side, and in pixels: a mark lies inside, so touching corners stay apart
_CELLS = np.dstack(np.indices((SIZE[1] // STRIDE, SIZE[0] // STRIDE), np.float32)[::-1]) * STRIDE + (STRIDE - 1) / 2


class Finder(nn.Module):
    """A U-Net. Per 4 × 4 pixels it gives the logits of corner, card, edge and hand, then the step to the corner, the
    directions of its two sides, and their lengths. Last come the logit of a cornerless object's middle, and its
    width."""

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
        self.head = nn.Conv2d(32, 14, 1)
        self.head.bias.data[[0, 12]] = -4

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


def _example(rng: np.random.Generator, scene: Scene) -> tuple[Picture, Floats]:
    """The picture, flipped at random, and what to answer. The last two channels weigh the corners' and the middles'
    geometry."""
    picture, owners, quads = scene.picture, scene.owners, scene.quads.copy()
    for axis in np.flatnonzero(rng.random(2) < 0.5):
        picture, owners, quads = np.flip(picture, 1 - axis), np.flip(owners, 1 - axis), quads[:, ::-1]
        quads[..., axis] = SIZE[axis] - 1 - quads[..., axis]
    truth = np.zeros((*_CELLS.shape[:2], 16), np.float32)
    truth[..., 1:4] = _maps(np.ascontiguousarray(owners)) / 255
    for owner, quad in enumerate(quads, 1):
        if scene.cornerless:
            _mark_middle(truth, quad)
            continue
        for index, corner in enumerate(quad):
            inward = quad.mean(axis=0) - corner
            x, y = (corner + inward / np.hypot(*inward) * (2 + 0.06 * scene.width)).astype(int)
            in_frame = all(0 <= value < limit - 1 for value, limit in zip((*corner, x, y), SIZE * 2, strict=True))
            if in_frame and owners[y, x] == owner:
                _mark_corner(truth, corner, quad[[(index + 1) % 4, index - 1]] - corner)
    return picture, truth


def _maps(owners: Picture) -> Picture:
    """Per cell: where objects show, their edges, and hands."""
    cards, near = cv2.threshold(owners, HAND - 1, 0, cv2.THRESH_TOZERO_INV)[1], np.ones((5, 5), np.uint8)
    edges = (cv2.morphologyEx(cards, cv2.MORPH_GRADIENT, near) > 0) & (cv2.dilate(owners, near) < HAND)
    maps = cv2.merge([each.view(np.uint8) for each in (cards > 0, edges, owners == HAND)]) * 255
    return cv2.resize(maps, None, fx=1 / STRIDE, fy=1 / STRIDE, interpolation=cv2.INTER_AREA)


def _mark_corner(truth: Floats, corner: Floats, sides: Floats) -> None:
    lengths = np.hypot(*sides.T)
    middle = corner + (sides / lengths[:, None]).sum(axis=0) * min(_INSET * lengths.min(), _DEEPEST)
    column, row = np.maximum(middle // STRIDE, 0).astype(int)
    near = np.s_[max(row - 2, 0) : row + 3, max(column - 2, 0) : column + 3]
    mark = np.exp(-np.square(middle - _CELLS[near]).sum(axis=2) / (2 * _SPREAD**2))
    own, part = mark > truth[near][..., 0], truth[near]
    part[own, 0], part[own, 4:6], part[own, 14] = mark[own], (corner - _CELLS[near])[own] / STRIDE, mark[own] ** 2
    part[own, 6:12] = [*(sides / lengths[:, None]).ravel(), *np.log(lengths / SIDE_UNIT)]


def _mark_middle(truth: Floats, quad: Floats) -> None:
    width, middle = area(quad) ** 0.5, mapped(np.full((1, 2), 0.5), from_unit_square(quad))[0]
    spread = max(_SPREAD, 0.07 * width)
    mark = np.exp(-np.square(middle - _CELLS).sum(axis=2) / (2 * spread**2))
    own = mark > truth[..., 12] + 0.01
    truth[own, 12], truth[own, 13] = mark[own], np.log(width / SIDE_UNIT)
    truth[own, 15] = (mark[own] * _SPREAD / spread) ** 2


def _losses(answer: Tensor, truth: Tensor) -> Tensor:
    def peaks(channel: int) -> Tensor:
        logits, marks = answer[:, channel], truth[:, channel]
        focus = (logits.sigmoid() - marks).abs() ** 1.5 * (1 + 2 * marks)
        return (functional.binary_cross_entropy_with_logits(logits, marks, reduction="none") * focus).sum()

    at_corners, at_middles = truth[:, 14:15], truth[:, 15]
    count = at_corners.sum() + at_middles.sum() + 1
    maps = functional.binary_cross_entropy_with_logits(answer[:, 1:4], truth[:, 1:4], reduction="none").mean((0, 2, 3))
    geometry = ((answer[:, 4:12] - truth[:, 4:12]).abs() * at_corners).sum((0, 2, 3)) / count
    widths = ((answer[:, 13] - truth[:, 13]).abs() * at_middles).sum() / count
    return torch.stack(
        [
            1.6 * peaks(0) / count,
            *(maps * torch.tensor([2.5, 6, 2])),
            0.4 * geometry[:2].sum(),
            0.7 * geometry[2:].sum(),
            2.5 * peaks(12) / count,
            3 * widths,
        ]
    )


def main() -> None:
    chosen = training.options(__doc__, STEPS)
    network, scenes = Finder(), stored_scenes(chosen.work, chosen.seed)

    def losses(step: int) -> Tensor:
        rng = np.random.default_rng([chosen.seed, step])
        examples = zip(*(_example(rng, scenes[index]) for index in rng.integers(len(scenes), size=BATCH)), strict=True)
        pictures, truth = (torch.from_numpy(np.stack(part)).permute(0, 3, 1, 2) for part in examples)
        gains = rng.uniform(0.6, 1.2, (BATCH, 1, 1, 1)) * rng.uniform(0.93, 1.07, (BATCH, 3, 1, 1))
        pictures = (pictures * torch.from_numpy(gains.astype(np.float32))).clamp_(max=255)
        if step % 2:  # a transposed picture is a mirrored one, so its corners' sides change places
            pictures = pictures.transpose(2, 3).contiguous(memory_format=torch.channels_last)
            truth = truth.transpose(2, 3)[:, [0, 1, 2, 3, 5, 4, 9, 8, 7, 6, 11, 10, 12, 13, 14, 15]]
        with training.mixed_precision():
            answer = network(pictures)
        return _losses(answer.float(), truth)

    training.train(network, losses, chosen.steps, chosen.work / "finder.pt", 4e-3)
    pictures = {"pictures": torch.zeros(1, 3, *SIZE)}
    training.export(network, pictures, training.MODELS / "finder.onnx", ["maps"], free=[2, 3])


if __name__ == "__main__":
    main()
