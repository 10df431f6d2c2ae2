"""A drawn hand that pinches a card by its lower right corner. Lengths are millimeters from the card's middle."""

import cmath
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np

from cardcam.imaging.arrays import Picture
from cardcam.sources.demo.pen import CARD_MM, Color, Pen
from cardcam.sources.demo.table import PlacedCard

SKIN: Color = (128, 165, 218)
CREASE: Color = (92, 122, 178)
NAIL: Color = (182, 196, 238)
SLEEVE: Color = (128, 84, 52)
CUFF: Color = (156, 112, 76)
_PIXELS = 5  # to a millimeter
_FINGER = "M-8 0 C-9 -11 9 -11 8 0 C10 16 10 30 10 52 L-10 52 C-10 30 -10 16 -8 0"
_THUMB = (
    "M-8.5 0 C-9 -14 9 -14 8.5 0 C9 9 11 14 10 21 C11 30 20 38 17 54 C8 66 -12 60 -14 44 C-13 32 -8 28 -9.5 19 L-8.5 0"
)


@dataclass(frozen=True, eq=False)
class _Part:
    art: Picture
    middle: complex
    width: float


def holding(card: PlacedCard) -> list[PlacedCard]:
    """The fingers, the card and the thumb, in the order in which they are laid. The card must not be tilted."""
    scale = card.width / CARD_MM[0]

    def placed(part: _Part) -> PlacedCard:
        center = complex(*card.center) + part.middle * cmath.rect(scale, math.radians(card.angle))
        blur = replace(card.blur, size=card.blur.size * CARD_MM[0] / part.width)
        return PlacedCard(part.art, (center.real, center.imag), part.width * scale, card.angle, blur=blur)

    return [placed(_drawn(_fingers, -4, 0, 94, 150)), card, placed(_drawn(_thumb, 0, 14, 62, 94))]


def _fingers(pen: Pen) -> None:
    for x, y, turn in ((58, 36, -14), (47, 21, -20), (33, 12, -24), (14, 22, -32)):
        pen.at(x, y, turn=turn).fill(_FINGER, SKIN)
        pen.at(x, y, turn=turn).stroke(_FINGER + " M-4 13 Q0 15 5 13 M-5 29 Q0 31 6 29", CREASE, 0.35)
    pen.fill("M22 62 C40 56 60 58 77 68 C82 82 78 96 77 108 L80 124 L38 128 L35 110 C24 98 18 80 22 62", SKIN)
    pen.stroke("M50 66 Q64 68 73 78 M48 72 Q60 84 58 102 M44 110 Q58 112 72 107", CREASE, 0.35)
    pen.fill("M31 124 L84 118 L92 150 L30 150", SLEEVE)
    pen.fill("M32 117 L82 111 L84 121 L32 127", CUFF)


def _thumb(pen: Pen) -> None:
    thumb = pen.at(14, 30, turn=-24)
    thumb.fill(_THUMB, SKIN)
    thumb.stroke("M10 21 C11 30 16 35 17 42 M-5 17 Q0 15 6 17 M-4 20 Q0 19 5 20", CREASE, 0.5)
    thumb.fill("M-5.5 -3 C-5 -10 5 -10 5.5 -3 L5 4 Q0 8 -5 4", NAIL)


@cache
def _drawn(draw: Callable[[Pen], None], left: int, top: int, right: int, bottom: int) -> _Part:
    sheet = np.zeros((2 * _PIXELS * (bottom - top), 2 * _PIXELS * (right - left), 3), np.uint8)
    draw(Pen(sheet, np.diag([2.0 * _PIXELS, 2 * _PIXELS, 1])).at(-left, -top))
    drawn = cv2.bitwise_not(cv2.inRange(sheet, (0, 0, 0), (0, 0, 0)))
    sheet[drawn == 0] = CREASE  # what shrinking mixes into the rim
    color, alpha = (cv2.resize(each, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) for each in (sheet, drawn))
    roundness = 0.62 + 0.38 * cv2.blur(alpha, (6 * _PIXELS,) * 2, borderType=cv2.BORDER_REPLICATE) / 255
    art = np.dstack([(color * roundness[..., None]).astype(np.uint8), alpha])
    return _Part(art, complex(left + right, top + bottom) / 2, right - left)
