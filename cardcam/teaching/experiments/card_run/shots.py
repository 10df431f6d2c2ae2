"""Which shots a run takes, and what one is."""

import math
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from cardcam.imaging.arrays import Picture, Points

Kind = Literal["sharp", "motion", "defocus"]
BLURRED_KINDS: tuple[Kind, ...] = ("motion", "defocus")
CARDS = 10
TAKES = 3  # of each kind of blur
SHOT_SIDE = 390  # pixels at most: three times the paper's 130, so that flattening has detail to work with
SQUARE_SHARE = 0.9  # of the frame's shorter side. Only this square is ever saved, since frames have faces in them.


@dataclass(frozen=True)
class Slot:
    """A shot that the protocol asks for."""

    card: int
    kind: Kind = "sharp"
    take: int = 1

    @property
    def stem(self) -> str:
        return f"{self.card + 1:02}-{self.kind}-{self.take}"


def slots(cards: int) -> list[Slot]:
    """In shooting order: every card sharp, then each card's blurred shots."""
    takes = range(1, TAKES + 1)
    blurred = [Slot(card, kind, take) for card in range(cards) for kind in BLURRED_KINDS for take in takes]
    return [*map(Slot, range(cards)), *blurred]


@dataclass(frozen=True)
class Pose:
    """Where a card lies in the square that is saved. Lengths are shares of that square's side."""

    x: float = 0.5
    y: float = 0.5
    width: float = 0.46
    """By default a playing card leaves room for a smear of 0.45 widths and a small shift."""
    height: float = 0.46 * 88 / 63
    angle: float = 0.0
    """Degrees clockwise from upright, −90 to 90."""

    @classmethod
    def of(cls, outline: Points, square: "Square") -> "Pose":
        inside = ((outline - (square.left, square.top)) / square.side).astype(np.float32)
        (x, y), (width, height), angle = cv2.minAreaRect(inside)
        if width > height:
            width, height, angle = height, width, angle + 90
        return cls(x, y, width, height, (angle + 90) % 180 - 90)

    @property
    def size(self) -> float:
        return math.sqrt(self.width * self.height)

    def corners(self, square: "Square") -> Points:
        """In pixels of the frame."""
        inside = cv2.boxPoints(((self.x, self.y), (self.width, self.height), self.angle))
        return np.asarray(inside * square.side + (square.left, square.top))


@dataclass(frozen=True)
class Square:
    """The middle of a frame, in its pixels."""

    left: int
    top: int
    side: int

    @classmethod
    def of(cls, shape: tuple[int, ...]) -> "Square":
        side = max(1, round(SQUARE_SHARE * min(shape[:2])))
        return cls((shape[1] - side) // 2, (shape[0] - side) // 2, side)

    def cut(self, picture: Picture) -> Picture:
        return picture[self.top : self.top + self.side, self.left : self.left + self.side]


@dataclass(frozen=True)
class Shot:
    """What is noted beside a shot's picture."""

    pose: Pose
    simulated: bool = False
    """Whether its blur, or all of it, was computed."""
