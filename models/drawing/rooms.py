"""What lies behind the objects, and clutter that must not be taken for one."""

import cv2
import numpy as np
from numpy.random import Generator

from cardcam.imaging.arrays import Picture, Points
from models.drawing import paint
from models.drawing.paint import color, log_uniform, pixel, plain, stamp, turn, words


def any_room(rng: Generator, size: tuple[int, int], *, held_up: bool) -> Picture:
    """Behind what is `held_up` to a camera there is mostly a person."""
    kind = rng.random()
    if kind < (0.5 if held_up else 0.06):
        return cv2.GaussianBlur(
            paint.person(rng, _wall(rng, size), rng.uniform(0.13, 0.3)), (0, 0), rng.uniform(0.4, 2)
        )
    kind = rng.random()
    if kind < 0.14:  # paper is hard to see on this
        return paint.surface(rng, size, color(rng, 195, 252, 0.08))
    if kind < 0.2:
        return _wall(rng, size)
    if kind < 0.26:
        return _with_grid(rng, paint.backdrop(rng, size))
    return _with_caption(rng, paint.backdrop(rng, size)) if kind < 0.28 else paint.backdrop(rng, size)


def _wall(rng: Generator, size: tuple[int, int]) -> Picture:
    """With blank doors, windows and furniture."""
    wall = paint.surface(rng, size, color(rng, 130, 250, 0.15)) if rng.random() < 0.7 else paint.backdrop(rng, size)
    for _ in range(rng.integers(4)):
        start, extent = rng.uniform(-0.3, 1, 2) * size, rng.uniform(0.15, 1.1, 2) * size
        cv2.rectangle(wall, pixel(start), pixel(start + extent), color(rng, vivid=0.4), int(rng.choice([-1, -1, 3, 8])))
    return cv2.GaussianBlur(wall, (0, 0), rng.uniform(0.4, 2))


def _with_grid(rng: Generator, ground: Picture) -> Picture:
    """A keyboard, or a floor of plain tiles."""
    keys = rng.random() < 0.55
    pitch, rows = int(log_uniform(rng, 14, 50 if keys else 90)), int(rng.integers(4, 7)) if keys else 12
    fill = color(rng, 10, 70, 0.1) if keys and rng.random() < 0.75 else color(rng, 110, 245, 0.3)
    grid, gap = plain((14 * pitch, rows * pitch), color(rng, 0, 170, 0.1)), max(int(pitch * rng.uniform(0.02, 0.1)), 1)
    for row, column in np.ndindex(rows, 14):
        corner = np.array([column + keys * (row * 0.3 % 1), row]) * pitch
        shade = np.multiply(fill, rng.uniform(0.93, 1.05)).tolist()
        cv2.rectangle(grid, pixel(corner + gap), pixel(corner + pitch - gap), shade, -1)
        if keys:
            stamp(grid, words(rng, 1), tuple(corner + 0.4 * pitch), (pitch / 4,) * 2, (255 - fill[0],) * 3)
    linear = turn(rng.uniform(0, 7)) * (1, rng.uniform(0.6, 1))
    matrix = np.c_[linear, _anywhere(rng, ground) - linear @ grid.shape[1::-1] / 2]
    return cv2.warpAffine(grid, matrix, ground.shape[1::-1], ground, borderMode=cv2.BORDER_TRANSPARENT)


def _with_caption(rng: Generator, ground: Picture) -> Picture:
    for _ in range(rng.integers(1, 4)):
        size = tuple(rng.uniform((80, 8), (180, 22)))
        stamp(ground, words(rng, 14), tuple(_anywhere(rng, ground)), size, color(rng))
    return ground


def _anywhere(rng: Generator, ground: Picture) -> Points:
    return rng.random(2) * ground.shape[1::-1]
