"""Single corners, for cards of which little else shows: an index in a fan, or the top of a card in a column."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cardcam.finding.finder import INSIDE, Marks
from cardcam.imaging.arrays import Points
from cardcam.imaging.geometry import UNIT_SQUARE

PART = (0.22, 0.30)  # of a card's width and height: the piece at a corner that is compared
WEAKEST = 0.25
MOST = 80  # at each scale
SIZES = (0.75, 0.9, 1.05, 1.25, 1.5)  # the finder guesses the length of a hidden side only so well
SHIFTS = ((0, 0), (0.015, 0.015), (-0.015, -0.015))  # of the card's size
SAME_CORNER = 0.07  # of the card's size


@dataclass(frozen=True, eq=False)
class Corner:
    at: Points
    ahead: Points
    behind: Points
    strength: float

    @classmethod
    def of_part(cls, part: Points, strength: float) -> "Corner":
        ahead, behind = part[1] - part[0], part[3] - part[0]
        shares = PART if math.hypot(*ahead) < math.hypot(*behind) else PART[::-1]
        return cls(part[0], ahead / shares[0], behind / shares[1], strength)

    @cached_property
    def size(self) -> float:
        """The side of a square as large as the card."""
        return math.sqrt(math.hypot(*self.ahead) * math.hypot(*self.behind))

    @cached_property
    def inside(self) -> Points:
        """A point that surely belongs to the card."""
        return np.asarray(self.at + INSIDE * (self.ahead + self.behind))

    def parts(self, length: float, size: float | None) -> list[Points]:
        """Where the piece at this corner may lie, on a card this many widths long. Either side may be the short one.

        `size` is a neighbor's, which is better than the finder's guess.
        """
        directions = np.array([side / math.hypot(*side) for side in (self.ahead, self.behind)])
        reach = np.multiply(PART, (length**-0.5, length**0.5))
        tries = [(size, shift) for shift in SHIFTS] if size else [(share * self.size, (0, 0)) for share in SIZES]
        return [
            (self.at + (UNIT_SQUARE * sides + shift) * each @ directions).astype(np.float32)
            for sides in (reach, reach[::-1])
            for each, shift in tries
        ]


def part_of_face(corner: int) -> Points:
    """In the face's coordinates, starting at that corner and running clockwise."""
    at, ahead, behind = UNIT_SQUARE[[corner, (corner + 1) % 4, corner - 1]]
    return np.asarray(at + UNIT_SQUARE @ (np.array([ahead - at, behind - at]) * PART), np.float32)


def single_corners(scales: Iterable[Marks]) -> Iterator[Corner]:
    """Strongest first, each once."""
    every = []
    for marks in scales:
        count = min(np.count_nonzero(marks.scores > WEAKEST), MOST)
        at, ahead, behind, scores = (each[:count] for each in (marks.corners, marks.ahead, marks.behind, marks.scores))
        on_card = marks.at(marks.card, (at + INSIDE * (ahead + behind))[None])[0] > 0.5 if count else []
        every += [Corner(at[i], ahead[i], behind[i], float(scores[i])) for i in np.flatnonzero(on_card)]
    kept: list[Corner] = []
    for corner in sorted(every, key=lambda each: -each.strength):
        if all(math.dist(corner.inside, other.inside) > SAME_CORNER * min(corner.size, other.size) for other in kept):
            kept.append(corner)
            yield corner
