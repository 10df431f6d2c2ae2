"""A bright, busy table: pale planks, a checked cloth, and what is left from breakfast. Lengths are pixels."""

from functools import cache

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Picture
from cardcam.sources.demo.pen import CIRCLE, Color, Pen, box
from cardcam.sources.demo.table import SIZE

WOOD: Color = (172, 205, 228)
CHINA: Color = (238, 240, 240)
CHECKS: tuple[Color, ...] = ((232, 234, 236), (226, 200, 172), (204, 158, 112))
PENCILS: tuple[Color, ...] = ((60, 70, 214), (48, 190, 240), (96, 160, 64), (176, 96, 140))
_PLANK = 144
_CHECK = 34


@cache
def kitchen_table() -> Picture:
    """Nobody writes to it."""
    sheet = cv2.resize(_planks(), None, fx=2, fy=2)
    pen = Pen(sheet, np.diag([2.0, 2, 1]))
    _cloth(pen.at(-60, 250, turn=-17))
    bare = sheet.copy()
    _things(pen)
    things = cv2.resize(cv2.cvtColor(cv2.absdiff(sheet, bare), cv2.COLOR_BGR2GRAY), SIZE) > 0
    shadow = cv2.blur(np.pad(things, (7, 0))[:-7, :-7].astype(np.float32), (13, 13)) * ~things
    light = (1 - 0.3 * shadow) * np.linspace(1, 0.9, SIZE[0], dtype=np.float32)
    picture: Picture = cv2.convertScaleAbs(cv2.resize(sheet, SIZE, interpolation=cv2.INTER_AREA) * light[..., None])
    picture.flags.writeable = False
    return picture


def _planks() -> Picture:
    chance = np.random.default_rng(3)
    streaks = chance.normal(1, 0.03, (240, 7)).astype(np.float32)
    grain: Floats = cv2.resize(streaks, SIZE, interpolation=cv2.INTER_CUBIC)
    grain *= chance.uniform(0.93, 1.03, SIZE[1] // _PLANK + 1).repeat(_PLANK)[: SIZE[1], None]
    grain[_PLANK::_PLANK] *= 0.6
    return cv2.convertScaleAbs(grain[..., None] * np.array(WOOD, np.float32))


def _cloth(pen: Pen) -> None:
    for column in range(-8, 19):
        for row in range(22):
            pen.at(_CHECK * column, _CHECK * row, _CHECK).fill(box(0.5, 0.5), CHECKS[column % 2 + row % 2])


def _things(pen: Pen) -> None:
    mug = pen.at(1140, 130, turn=35)
    mug.at(100, 0, 16, stretch=2.4).fill(CIRCLE, (70, 96, 222))
    for radius, color in ((88, (70, 96, 222)), (76, CHINA), (66, (36, 62, 102))):
        mug.dot(0, 0, radius, color)

    plate = pen.at(120, 610)
    for radius, color in ((170, CHINA), (158, (150, 170, 80)), (152, CHINA), (112, (222, 226, 226))):
        plate.dot(0, 0, radius, color)
    chance = np.random.default_rng(5)
    for x, y in ((-30, -44), (48, 12), (-36, 52)):
        plate.dot(x, y, 48, (104, 168, 214))
        for across, down in chance.uniform(-28, 28, (7, 2)):
            plate.dot(x + across, y + down, 4.5, (40, 56, 88))

    for (x, y, turn), color in zip(
        ((1090, 560, -58), (1160, 590, -71), (980, 670, -9), (270, 60, 12)), PENCILS, strict=True
    ):
        pencil = pen.at(x, y, turn=turn)
        pencil.fill(box(130, 9), color)
        pencil.fill("M130 -9 L165 0 L130 9", (150, 190, 226))
        pencil.fill("M153 -3 L165 0 L153 3", color)

    for x, y, radius in ((880, 70, 24), (935, 112, 19), (1210, 340, 26), (450, 660, 21), (60, 130, 23)):
        pen.dot(x, y, radius, (70, 140, 176))
        pen.dot(x, y, 0.8 * radius, (96, 176, 212))
    for number, (x, y) in enumerate(chance.uniform((0, 0), SIZE, (26, 2))):
        pen.at(x, y, 9, turn=37 * number, stretch=1.3).fill(CIRCLE, PENCILS[number % len(PENCILS)])
