"""Just enough vector drawing for a deck of cards. It uses no fonts, so the cards look the same on every machine."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Self

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Integers, Picture, Points

Color = tuple[int, int, int]
"""Blue, green, red."""

CARD_MM = (63.0, 88.0)  # a poker card's width and height
PAPER: Color = (255, 255, 255)
INK: Color = (36, 28, 26)

_OVERSAMPLING = 3  # shapes are drawn this much larger with hard edges, then averaged down
_FRACTION_BITS = 4  # OpenCV takes sub-pixel positions as fixed-point integers
_T = np.linspace(0, 1, 17)[1:, None]
_BEZIER = {
    "L": np.array([[0.0, 1.0]]),
    "Q": np.hstack([(1 - _T) ** 2, 2 * _T * (1 - _T), _T**2]),
    "C": np.hstack([(1 - _T) ** 3, 3 * _T * (1 - _T) ** 2, 3 * _T**2 * (1 - _T), _T**3]),
}
CIRCLE = "M1 0 C1 .55 .55 1 0 1 C-.55 1 -1 .55 -1 0 C-1 -.55 -.55 -1 0 -1 C.55 -1 1 -.55 1 0"


def box(x: float, y: float) -> str:
    """The path of a rectangle from (−x, −y) to (x, y)."""
    return f"M{-x} {-y} L{x} {-y} L{x} {y} L{-x} {y} L{-x} {-y}"


@cache
def _polylines(path: str) -> list[Points]:
    lines: list[Points] = []
    for command, numbers in re.findall(r"([MLQC])([^MLQC]+)", path):
        points = np.array(numbers.split(), float).reshape(-1, 2)
        if command == "M":
            lines.append(points)
        else:
            lines[-1] = np.vstack([lines[-1], _BEZIER[command] @ np.vstack([lines[-1][-1:], points])])
    return lines


@dataclass(frozen=True, eq=False)
class Pen:
    """Draws paths, written with SVG's absolute M, L, Q and C commands, on one card.

    A new card's pen works in millimeters from the card's center, with y down. Line widths are always millimeters.
    """

    sheet: Picture
    matrix: Floats

    @classmethod
    def on_blank_card(cls, width: int) -> Self:
        """`width` is the finished picture's, in pixels."""
        columns, rows = width * _OVERSAMPLING, round(width * CARD_MM[1] / CARD_MM[0]) * _OVERSAMPLING
        scale = columns / CARD_MM[0]
        matrix = np.array([[scale, 0, (columns - 1) / 2], [0, scale, (rows - 1) / 2], [0, 0, 1]])
        return cls(np.full((rows, columns, 3), 255, np.uint8), matrix)

    def at(self, x: float, y: float, scale: float = 1, turn: float = 0, *, stretch: float = 1) -> "Pen":
        """A pen with its origin at (x, y), turned clockwise by degrees. `stretch` scales x alone; −1 mirrors."""
        cos, sin = scale * np.cos(np.radians(turn)), scale * np.sin(np.radians(turn))
        return Pen(self.sheet, self.matrix @ [[cos * stretch, -sin, x], [sin * stretch, cos, y], [0, 0, 1]])

    def fill(self, path: str, color: Color, outline: float = 0) -> None:
        """Fill a path, then draw round it in ink if `outline` gives a width."""
        for line in self._pixels(path):
            cv2.fillPoly(self.sheet, [line], color, shift=_FRACTION_BITS)
        if outline:
            self.stroke(path, INK, outline, closed=True)

    def stroke(self, path: str, color: Color, width: float, *, closed: bool = False) -> None:
        thickness = max(1, round(width * self.sheet.shape[1] / CARD_MM[0]))
        cv2.polylines(self.sheet, self._pixels(path), closed, color, thickness, shift=_FRACTION_BITS)

    def dot(self, x: float, y: float, radius: float, color: Color, outline: float = 0) -> None:
        self.at(x, y, radius).fill(CIRCLE, color, outline)

    def erase_outside(self, x: float, y: float) -> None:
        """Clear everything beyond `box(x, y)`."""
        cv2.fillPoly(self.sheet, self._pixels(box(x, y) + box(*CARD_MM)), PAPER, shift=_FRACTION_BITS)

    def repeat_upside_down(self) -> None:
        """Replace the card's lower half with a half turn of its upper half."""
        half = len(self.sheet) // 2
        self.sheet[-half:] = cv2.flip(self.sheet[:half], -1)

    def picture(self) -> Picture:
        rows, columns = self.sheet.shape[:2]
        size = (columns // _OVERSAMPLING, rows // _OVERSAMPLING)
        picture = cv2.resize(self.sheet, size, interpolation=cv2.INTER_AREA)
        picture.flags.writeable = False
        return picture

    def _pixels(self, path: str) -> list[Integers]:
        fixed = self.matrix[:2] * 2**_FRACTION_BITS
        return [np.rint(line @ fixed[:, :2].T + fixed[:, 2]).astype(np.int32) for line in _polylines(path)]
