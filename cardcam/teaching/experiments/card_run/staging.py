"""The simulated table playing the part of a person with a tripod."""

from dataclasses import replace

import numpy as np

from cardcam.imaging.blur import Blur
from cardcam.sources.demo import art
from cardcam.sources.demo.table import SHARP, PlacedCard
from cardcam.teaching.experiments.card_run.shots import Pose, Slot, Square

MOTION = (0.25, 0.38)  # card widths of smear
DEFOCUS = (0.08, 0.12)  # card widths of radius
# How well a hand puts a card on a ghost outline: the most it is off by.
SHIFT = 0.03  # of the square's side
TURN = 1.0  # degrees
GROWTH = 0.01


def blur_for(slot: Slot, rng: np.random.Generator) -> Blur:
    """Past reading by eye. The paper panned its camera vertically."""
    if slot.kind == "motion":
        return Blur("motion", rng.uniform(*MOTION), rng.uniform(85, 95))
    return Blur("defocus", rng.uniform(*DEFOCUS)) if slot.kind == "defocus" else SHARP


def staged(name: str, slot: Slot, square: Square, rng: np.random.Generator, ghost: Pose | None = None) -> PlacedCard:
    """One of the demo's cards, placed for this shot on the ghost outline, by default the first one."""
    ghost = ghost or Pose()
    x, y = np.array([ghost.x, ghost.y]) + rng.uniform(-SHIFT, SHIFT, 2)
    center = square.left + x * square.side, square.top + y * square.side
    width = Pose().width * ghost.size / Pose().size * square.side * (1 + rng.uniform(-GROWTH, GROWTH))
    angle = ghost.angle + rng.uniform(-TURN, TURN)
    return PlacedCard(art.card(name), center, width, angle, blur=blur_for(slot, rng), name=name)


def arriving(card: PlacedCard, share: float) -> PlacedCard:
    """The card on its way in from the left, `share` of the way there."""
    remaining = (1 - min(share, 1)) ** 2
    center = card.center[0] - 1.5 * card.width * remaining, card.center[1]
    return replace(card, center=center, angle=card.angle - 25 * remaining)
