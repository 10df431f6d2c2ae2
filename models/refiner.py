"""Train the refiner, and write refiner.onnx. From the repository's root: python -m models.refiner"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from cardcam.finding.cards import card_proposals
from cardcam.finding.finder import marks_in
from cardcam.finding.refiner import CELLS, CROP_TO_FACE, FACE, SIDE, crop_around, proportions
from cardcam.imaging.arrays import Floats, Picture, Points
from cardcam.imaging.geometry import UNIT_SQUARE, from_unit_square, is_plausible, mapped, overlap
from cardcam.imaging.pyramid import Pyramid
from models import training
from models.drawing.layouts import FRAME, SIZE
from models.drawing.paint import log_uniform, turn
from models.drawing.scenes import Scene
from models.scene_store import stored_scenes
from models.training import Residual, convolution

STEPS = 48_000
SCENES, CROPS_EACH = 18, 2  # in a batch
REPEATS = 12  # more crops in a batch, around the network's own last answers
NEAR = 0.4  # intersection over union from which a rough outline is to be moved onto an object
LOOSE, TIGHT = 0.72, 0.9  # the same, between which the score of an answer goes from 0 to 1

_CIRCLE = np.c_[np.cos(np.arange(16) * np.pi / 8), np.sin(np.arange(16) * np.pi / 8)] / 2 + 0.5


class Refiner(nn.Module):
    """Per crop it gives the logits of "my corners are an object's" and "it is cornerless", the corners in the rough
    outline's coordinates, and the logits of a mask of what shows."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(convolution(4, 24, 6, 4), Residual(24), convolution(24, 48, stride=2))
        self.proportions = nn.Linear(1, 48)
        self.middle = Residual(48)
        self.coarse = nn.Sequential(convolution(48, 64, stride=2), Residual(64), Residual(64))
        self.whole = nn.Sequential(
            convolution(64, 96, stride=2), nn.Flatten(), nn.Linear(96 * 9, 192), nn.ReLU(), nn.Linear(192, 10 + 48)
        )
        self.narrow = convolution(64, 48, 1)
        self.merge = convolution(48, 32)
        self.detail = nn.Sequential(
            convolution(32, 12, 1), nn.Flatten(), nn.Linear(12 * 144, 96), nn.ReLU(), nn.Linear(96, 10)
        )
        self.mask = nn.Sequential(nn.Conv2d(32, 4, 1), nn.PixelShuffle(2))
        self.register_buffer("square", torch.from_numpy(UNIT_SQUARE))

    def forward(self, crops: Tensor, proportions: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """`crops` hold codes from 0 to 255."""
        colors, framed = crops[:, :3], crops[:, 3:] / 255
        mean = colors.mean((2, 3), keepdim=True) / (framed.mean((2, 3), keepdim=True) + 0.01)
        colors = (colors - 0.7 * mean * framed) / (0.3 * mean.mean(1, keepdim=True) + 12)
        middle = self.middle(self.fine(torch.cat([colors, framed], 1)) + self.proportions(proportions)[..., None, None])
        coarse = self.coarse(middle)
        whole = self.whole(coarse)
        context = functional.interpolate(self.narrow(coarse), scale_factor=2.0) + whole[:, 10:, None, None]
        merged = self.merge(middle + context)
        answer = whole[:, :10].float() + self.detail(merged).float()
        return answer[:, :2], self.square + 0.1 * answer[:, 2:].reshape(-1, 4, 2), self.mask(merged)[:, 0].float()


@dataclass(frozen=True)
class Example:
    scene: int
    rough: Points
    """In the scene. It runs anticlockwise for a mirrored crop."""
    crop: Picture
    proportions: float
    corners: Points
    """The nearest object's, in the rough outline's coordinates."""
    mask: Floats
    shown: float
    """The share of that object that shows; 0 if none is near."""
    cornerless: bool


def _rough_outline(rng: Generator, scene: Scene, proposals: Callable[[], list[Points]]) -> Points:
    """As the finder, the tracker or a guess at the whole picture would give it."""
    kind = rng.random()
    if kind < (0.3, 0.2, 0.05)[min(len(scene.quads), 2)] or (
        len(scene.quads) and overlap(scene.quads[-1], FRAME) > 0.7 and kind < 0.5
    ):
        return FRAME
    if kind < (0.27 if scene.cornerless else 0.52) and (found := proposals()):
        return found[int(len(found) * rng.random() ** 1.5)]
    if len(scene.quads) and kind < 0.93:
        true = scene.quads[-1 if rng.random() < 0.5 else rng.integers(len(scene.quads))]
        error = rng.normal(0, 0.1 * rng.random() ** 1.5, (4, 2)) + rng.normal(0, 0.1 * rng.random(), 2)
        error += (UNIT_SQUARE - 0.5) * rng.normal(0, 0.14 * rng.random(), 2)
        if scene.cornerless and rng.random() < 0.5:
            true = (UNIT_SQUARE - 0.5) * cv2.contourArea(true) ** 0.5 + true.mean(axis=0)
        if overlap(true, FRAME) > 0 and is_plausible(rough := mapped(UNIT_SQUARE + error, from_unit_square(true))):
            return rough
    sides = np.array([1, rng.uniform(1, 1.7) if rng.random() < 0.6 else 1]) * log_uniform(rng, 22, 170)
    return (UNIT_SQUARE - 0.5) * sides @ turn(rng.uniform(0, 7) * (rng.random() < 0.5)) + rng.uniform(
        0.15, 0.85, 2
    ) * SIZE


def _example(rng: Generator, number: int, scene: Scene, pyramid: Pyramid, rough: Points) -> Example:
    rough = np.roll(np.float32(rough), rng.integers(4), 0)[:: rng.choice([1, -1])].copy()
    to_scene = from_unit_square(rough)
    crop, mask = crop_around(pyramid, rough), np.zeros((CELLS, CELLS), np.float32)
    # Scans are drawn in the frame's proportions, which must not give them away.
    length = rng.normal(0, 0.45) if overlap(rough, FRAME) > 0.75 else proportions(rough)
    quads = scene.quads
    nearby = np.argsort(np.abs(quads.mean(axis=1) - rough.mean(axis=0)).sum(axis=1))[:6].tolist()
    best = None
    for owner in nearby:
        corners = _corners_in(mapped(quads[owner], np.linalg.inv(to_scene)), scene.cornerless)
        shared = overlap(corners, UNIT_SQUARE) if np.abs(corners - UNIT_SQUARE).max() < 0.7 else 0
        if shared > NEAR:
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            own = cv2.warpPerspective(
                cv2.inRange(scene.owners, owner + 1, owner + 1), to_scene @ CROP_TO_FACE, (SIDE, SIDE), flags=flags
            )
            shown = min(cv2.mean(own)[0] / 255 * (SIDE / FACE) ** 2 / cv2.contourArea(corners), 1)
            # Of a pile, the top card is meant, even where a lower one fits the outline better.
            if best is None or shared * (shown + 0.3) > best[0]:
                best = shared * (shown + 0.3), corners, own, shown
    if best is None or best[3] < 0.12:
        return Example(number, rough, crop, length, UNIT_SQUARE, mask, 0, False)
    mask = cv2.resize(best[2], (CELLS, CELLS), interpolation=cv2.INTER_AREA) / np.float32(255)
    return Example(number, rough, crop, length, best[1], mask, best[3], scene.cornerless)


def _corners_in(quad: Points, cornerless: bool) -> Points:
    """In the unit square's order. A cornerless face has no turn of its own, so it gets the least that can be."""
    if cornerless:
        rim = mapped(_CIRCLE, from_unit_square(quad))
        values, axes = np.linalg.eigh(8 * np.cov(rim.T, bias=True))
        return np.float32((UNIT_SQUARE - 0.5) @ (axes * np.sqrt(np.abs(values)) @ axes.T) + rim.mean(axis=0))
    quad = quad if cv2.contourArea(quad, oriented=True) > 0 else quad[::-1]
    orders = quad[(np.arange(4) + np.arange(4)[:, None]) % 4]
    return np.ascontiguousarray(orders[np.abs(orders - UNIT_SQUARE).sum(axis=(1, 2)).argmin()])


def _losses(examples: list[Example], logits: Tensor, corners: Tensor, masks: Tensor) -> Tensor:
    def column(name: str) -> Tensor:
        return torch.from_numpy(np.array([getattr(each, name) for each in examples], np.float32))

    shown, errors = column("shown"), (corners - column("corners")).abs()
    there, weights = (shown > 0).float(), (shown > 0) * (shown + 0.15).clamp(max=1)
    fits = torch.tensor(
        [overlap(own, each.corners) for own, each in zip(corners.detach().numpy(), examples, strict=True)]
    )
    entropy = functional.binary_cross_entropy_with_logits
    return torch.stack(
        [
            1.5 * entropy(logits[:, 0], there * ((fits - LOOSE) / (TIGHT - LOOSE)).clamp(0, 1)),
            0.5 * entropy(logits[:, 1], column("cornerless"), there),
            10 * ((errors + 0.01).sqrt().mean((1, 2)) * weights).sum() / (weights.sum() + 1),
            2 * entropy(masks, column("mask"), there[:, None, None]),
        ]
    )


def main() -> None:
    chosen = training.options(__doc__, STEPS)
    network, scenes, repeats = Refiner(), stored_scenes(chosen.work, chosen.seed), list[tuple[int, Points]]()

    @cache
    def proposals(number: int) -> list[Points]:
        marks = marks_in(Pyramid(np.ascontiguousarray(scenes[number].picture)), (150, 222)[number % 2])
        return [each.outline for each in islice(card_proposals([marks], 0.1), 10)]

    def examples_of(rng: Generator, number: int, outlines: list[Points]) -> list[Example]:
        scene = scenes[number]
        colors = np.eye(3)[rng.permutation(3) if rng.random() < 0.15 else [0, 1, 2]] * rng.uniform(0.9, 1.1, 3)
        pyramid = Pyramid(cv2.transform(np.ascontiguousarray(scene.picture), colors * rng.uniform(0.55, 1.2)))
        return [_example(rng, number, scene, pyramid, rough) for rough in outlines]

    def losses(step: int) -> Tensor:
        rng = np.random.default_rng([chosen.seed, step])
        jobs = [(number, [rough]) for number, rough in repeats]
        for number in rng.integers(len(scenes), size=SCENES).tolist():
            jobs.append(
                (number, [_rough_outline(rng, scenes[number], partial(proposals, number)) for _ in range(CROPS_EACH)])
            )
        examples = [example for job in jobs for example in examples_of(rng, *job)]
        crops = torch.from_numpy(np.stack([each.crop for each in examples])).permute(0, 3, 1, 2).float()
        with training.mixed_precision():
            logits, corners, masks = network(crops, torch.tensor([[each.proportions] for each in examples]))
        # It converges on panels and on pairs of cards, so it must meet those as mistakes.
        repeats.clear()
        for place in np.argsort(-(logits[:, 0].detach().numpy() + rng.normal(0, 3, len(examples))))[:REPEATS]:
            own = examples[place]
            moved = mapped(corners[place].detach().numpy(), from_unit_square(own.rough))
            repeats.append((own.scene, moved if is_plausible(moved) else own.rough))
        return _losses(examples, logits, corners, masks)

    training.train(network, losses, chosen.steps, chosen.work / "refiner.pt", 3e-3)
    inputs = {"crops": torch.zeros(2, 4, SIDE, SIDE), "proportions": torch.zeros(2, 1)}
    training.export(network, inputs, training.MODELS / "refiner.onnx", ["logits", "corners", "masks"], free=[0])


if __name__ == "__main__":
    main()
