"""The refiner: a small network that looks at a whole rough outline, and knows nothing of classes.

It says whether an object is there, where its corners are, and what shows of it. `models/refiner.py` makes it.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from cardcam.finding.proposal import Proposal
from cardcam.imaging.arrays import Floats, Picture, Points
from cardcam.imaging.geometry import clockwise, from_unit_square, is_plausible, length_of, mapped, overlap
from cardcam.imaging.networks import probability, run_batch
from cardcam.imaging.pyramid import Pyramid
from cardcam.imaging.region import Region
from cardcam.stopwatch import stage

SIDE = 96  # pixels of a crop
FACE = 64  # of which the rough outline takes the middle ones
CELLS = 24  # a side of the mask, which spans the crop
HOPELESS = (0.02, 0.05, 0.08)  # the score that an outline needs after each pass
BATCH = 4  # crops; more would leave the processor's cache
SETTLED = 0.025  # of a side: an outline that moves less needs no further pass
PRINTED = 6.0  # codes
SAME_OUTLINE = 0.85  # intersection over union

CROP_TO_FACE = np.array([[1, 0, (FACE + 1 - SIDE) / 2], [0, 1, (FACE + 1 - SIDE) / 2], [0, 0, FACE]]) / FACE
_MASK_TO_CROP = np.array([[SIDE, 0, (SIDE - CELLS) / 2], [0, SIDE, (SIDE - CELLS) / 2], [0, 0, CELLS]]) / CELLS
_MIDDLE = np.s_[SIDE // 2 - 18 : SIDE // 2 + 18, SIDE // 2 - 18 : SIDE // 2 + 18]
_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
_DISC = np.hypot(*(mapped(np.indices((SIDE, SIDE)).T, CROP_TO_FACE) - 0.5).T) < 0.55


@dataclass(frozen=True, eq=False)
class _Answer:
    score: float
    cornerless: bool
    corners: Points
    step: float
    """How far a corner moved at most, in sides."""
    mask: Floats
    crop_to_frame: Floats


@stage("refine")
def refined(pyramid: Pyramid, outlines: Sequence[Points]) -> list[Proposal]:
    """Move rough quadrilaterals onto the objects near them. Gives each object once, the surest first."""
    settled: list[_Answer] = []
    for hopeless in HOPELESS:
        answers = _each_once(list(_answers(pyramid, outlines, hopeless)), settled)
        settled += [each for each in answers if each.step < SETTLED or hopeless == HOPELESS[-1]]
        outlines = [each.corners for each in answers if each not in settled]
    return [proposal for each in _each_once(settled, []) if (proposal := _proposal(each))]


def has_print(face: Picture) -> bool:
    """Whether the middle of a round face, some 30 pixels a side, shows fine detail. A blank one is a ball or a knob."""
    codes = face.astype(np.float32)
    return bool((codes - cv2.blur(codes, (7, 7))).std(axis=(0, 1)).max() > PRINTED)


def crop_around(pyramid: Pyramid, corners: Points) -> Picture:
    """SIDE × SIDE × 4: the picture, and 255 where the frame reaches."""
    return pyramid.cropped(from_unit_square(corners) @ CROP_TO_FACE, SIDE)


def proportions(corners: Points) -> float:
    """What the crop no longer shows: the logarithm of the outline's length over its width."""
    return math.log(length_of(corners))


def _answers(pyramid: Pyramid, outlines: Sequence[Points], hopeless: float) -> Iterator[_Answer]:
    for start in range(0, len(outlines), BATCH):
        batch = outlines[start : start + BATCH]
        crops = [crop_around(pyramid, each) for each in batch]
        planes, lengths = (
            np.array([cv2.split(each) for each in crops]),
            np.array([[proportions(each)] for each in batch]),
        )
        logits, corners, masks = run_batch("refiner", crops=planes, proportions=lengths)
        for rough, crop, (score, cornerless), own, mask in zip(
            batch, crops, probability(logits).tolist(), corners, masks, strict=True
        ):
            if score > hopeless and (cornerless < 0.5 or has_print(crop[_MIDDLE][..., :3])):
                to_frame = from_unit_square(rough)
                if is_plausible(moved := mapped(own, to_frame)):
                    step = float(np.abs(own - _SQUARE).max())
                    yield _Answer(score, cornerless > 0.5, moved, step, mask, to_frame @ CROP_TO_FACE)


def _each_once(answers: list[_Answer], others: list[_Answer]) -> list[_Answer]:
    kept: list[_Answer] = []
    for answer in sorted(answers, key=lambda each: -each.score):
        rivals = [*kept, *(each for each in others if each.score > answer.score)]
        if all(overlap(answer.corners, each.corners) < SAME_OUTLINE for each in rivals):
            kept.append(answer)
    return kept


def _proposal(answer: _Answer) -> Proposal | None:
    shown = Region((answer.mask > 0).view(np.uint8), answer.crop_to_frame @ _MASK_TO_CROP)
    if not answer.cornerless:
        return Proposal(clockwise(answer.corners), answer.score, mask=shown) if shown.mask.any() else None
    pixels = cv2.findNonZero(
        ((cv2.resize(answer.mask, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC) > 0) & _DISC).view(np.uint8)
    )
    if pixels is None or len(rim := cv2.convexHull(pixels).reshape(-1, 2)) < 5:
        return None
    return Proposal(clockwise(mapped(rim, answer.crop_to_frame)), answer.score, is_card=False, mask=shown)
