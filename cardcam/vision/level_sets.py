"""Outlines of a picture at a ladder of brightness levels.

No single threshold suits a card in the sun, a card in the shade and a dark shirt in a bright room. But whatever
stands out from its own surroundings is a closed outline at some level.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from cardcam.imaging.arrays import Integers, Picture

LEVEL_RATIO = 1.28  # between rungs, in 8-bit codes: less than the contrast of any usable edge
LEAST_STEP = 7  # codes; keeps the lowest rungs above sensor noise
LIGHT_TABLE = 130  # codes; on a background this light, a blurred dark border lies just below its level
MIN_AREA = 0.0015  # of the frame: a card 30 pixels wide at 720p
CROWD = 250  # outlines at one level, of any size
OUTLINES_PER_LEVEL = 80  # the largest; bounds the cost of a frame full of clutter


@dataclass(frozen=True, eq=False)
class LevelSet:
    contour: Integers
    """n × 1 × 2, clockwise on screen."""
    level: float
    area: float
    dark: bool
    """Whether the inside is below the level rather than above it."""


def ladder(gray: Picture) -> list[float]:
    """Levels from just above the darkest background to just below the brightest object."""
    values = np.sort(gray[::3, ::3], axis=None, kind="stable")
    level, brightest = float(values[len(values) // 20]), float(values[-1 - len(values) // 2000])
    levels = []
    while (level := max(level * LEVEL_RATIO, level + LEAST_STEP)) < brightest - LEAST_STEP:
        levels.append(level)
    table = float(values[len(values) // 2])
    if table > LIGHT_TABLE:
        levels += [table * share for share in (0.84, 0.93)]
    return sorted(levels)


def level_sets(gray: Picture) -> list[LevelSet]:
    """Every outline that is large enough to be an object, from the lowest level up."""
    least_area = max(MIN_AREA * gray.size, 40)
    found = []
    crowded = 0
    for level in ladder(gray):
        if crowded == 2:  # a frame of specks looks the same at every level
            crowded = 1
            continue
        mask = cv2.threshold(gray, level, 255, cv2.THRESH_BINARY)[1]
        contours = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
        crowded = crowded + 1 if len(contours) > CROWD else 0
        # OpenCV walks around a hole clockwise and around a bright region the other way.
        sets = [
            LevelSet(contour if area > 0 else contour[::-1], level, abs(area), dark=area > 0)
            for contour in contours
            if not -least_area < (area := cv2.contourArea(contour, True)) < 3 * least_area  # small holes are pips
        ]
        found += sorted(sets, key=lambda outline: -outline.area)[:OUTLINES_PER_LEVEL]
    return found
