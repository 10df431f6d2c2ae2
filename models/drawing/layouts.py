"""Where a scene's objects lie, and how the camera frames them."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from cardcam.imaging.arrays import Points
from models.drawing import tokens
from models.drawing.families import Family
from models.drawing.paint import log_uniform, turn
from models.drawing.stage import SQUARE, grown

SIZE = (192, 256)
FRAME = SQUARE * SIZE - 0.5


@dataclass(frozen=True)
class Layout:
    width: float
    """Of one object, in pixels."""
    quads: list[Points]
    """Each object's corners, from the bottom one up."""
    is_scan: bool = False
    is_close: bool = False
    is_pile: bool = False

    def enlarged(self, times: int) -> "Layout":
        return replace(self, width=times * self.width, quads=[times * each for each in self.quads])


def scan_layout(rng: Generator) -> Layout:
    return Layout(150, [grown(FRAME, rng.uniform(0, 0.03, 2) * rng.random())], is_scan=True)


def posed_layout(rng: Generator, family: Family) -> Layout:
    """One object, about straight and in the middle, as it is laid down to be enrolled."""
    angle, sides = rng.integers(2) * np.pi / 2 + rng.normal(0, 0.15) * rng.random() ** 2, np.array([1, family.length])
    card = (SQUARE - 0.5) * sides @ turn(angle)
    width = rng.uniform(0.25, 0.92) * min(SIZE / np.ptp(card, axis=0))
    corners = card * width + rng.normal(0, 0.015 * width * rng.random(), (4, 2)) + rng.normal(0.5, 0.03, 2) * SIZE
    return Layout(width, [corners])


def pile_layout(rng: Generator, family: Family) -> Layout:
    """An untidy pile, which the frame often cuts."""
    width, mess = log_uniform(rng, 55, 150) * min(1, 1.5 / family.length), log_uniform(rng, 0.03, 0.4)
    card, placing = (SQUARE - 0.5) * (width, width * family.length), turn(_angle(rng))
    quads = [card @ turn(rng.normal(0, mess)) + rng.normal(0, 0.5 * mess, 2) * width for _ in range(rng.integers(2, 9))]
    offset = rng.uniform(-0.5, 0.5, 2) * np.maximum(np.array(SIZE) - 0.6 * width, 0)
    return Layout(width, _slanted(rng, [quad @ placing + offset for quad in quads]), is_pile=True)


def fan_layout(rng: Generator, family: Family) -> Layout:
    """A few cards, each shifted by about a corner from the one below."""
    width, step = rng.uniform(70, 105), rng.uniform(0.15, 0.35, 2) * rng.choice([-1, 1], 2)
    card, placing = (SQUARE - 0.5) * (width, width * family.length), turn(_angle(rng))
    quads = [(card @ turn(rng.normal(0, 0.05)) + place * step * width) @ placing for place in (-1, 0, 1)]
    return Layout(width, _slanted(rng, quads))


def any_layout(rng: Generator, family: Family) -> Layout:
    kind = rng.random()
    if kind < 0.1:
        return Layout(80, [])
    close = kind < 0.35
    slimness = min(1, 1.5 / family.length)
    width = (rng.uniform(95, 195) if close else log_uniform(rng, 23, 150)) * max(slimness, 0 if close else 0.45)
    card = (SQUARE - 0.5) * (width, width * family.length)
    if close:
        quads = _group(rng, family, card) if rng.random() < 0.15 else [card]
        quads, reach = [quad - quads[-1].mean(axis=0) for quad in quads], 0.09
    elif kind < 0.62:
        count, room = 1 + int(rng.random() * min(8, 190 / width)), np.maximum(np.array(SIZE) - width / 2, 60)
        quads, reach = [card @ turn(_angle(rng)) + rng.uniform(-0.5, 0.5, 2) * room for _ in range(count)], 0.0
    else:
        quads, reach = _group(rng, family, card), 0.17
    placing, offset = turn(_angle(rng, 0.25 if close else 0.55)), rng.normal(0, reach, 2) * SIZE
    return Layout(width, _slanted(rng, [quad @ placing + offset for quad in quads]), is_close=close)


def cropped_layout(rng: Generator, family: Family) -> Layout:
    """A photograph that was cropped to a thin margin, in which the neighbors may show."""
    margin = log_uniform(rng, 0.015, 0.2)
    quad = grown(FRAME, -margin * rng.uniform(0.5, 1, 2)) + rng.uniform(-0.5, 0.5, (4, 2)) * margin * SIZE[0]
    steps = [step for step in (-1, 1) if rng.random() < 0.2 + family.kind.thickness and not family.kind.cornerless]
    return Layout(150, [*(quad + step * rng.uniform(1, 1.1) * (quad[1] - quad[0]) for step in steps), quad])


def _angle(rng: Generator, free: float = 0.55) -> float:
    return rng.uniform(0, 7) if rng.random() < free else rng.integers(4) * np.pi / 2 + rng.normal(0, 0.08)


def _slanted(rng: Generator, quads: list[Points]) -> list[Points]:
    slant, toward = rng.random() ** 2, turn(rng.uniform(0, 7))
    squeeze = toward @ np.diag([1 - 0.5 * slant, 1]) @ toward.T
    depth = toward[:, 0] * slant * rng.uniform(0.3, 1) / 420
    return [quad @ squeeze / np.maximum(1 + quad @ depth, 0.4)[:, None] + np.array(SIZE) / 2 for quad in quads]


def _group(rng: Generator, family: Family, card: Points) -> list[Points]:
    """A fan, a row or column that overlaps, or objects side by side. Only cards lie on each other."""
    (width, height), kind = np.ptp(card, axis=0), rng.random()
    if family.kind.cornerless:
        return _honeycomb(rng, family, card)
    if family.kind in tokens.KINDS or kind < 0.3:
        return _page(rng, card)
    count = int(rng.integers(2, 8))
    if kind < 0.6:
        count += int(rng.integers(7)) * (rng.random() < 0.3)
        step, pivot = rng.uniform(0.1, min(0.4, 2.4 / count)), rng.uniform((-0.5, 0.35), (0, 1.2)) * (width, height)
        return [(card - pivot) @ turn((i - count / 2) * step + rng.normal(0, 0.025)) + pivot for i in range(count)]
    step = rng.uniform((0.17, -0.1), (0.9, 0.1)) if rng.random() < 0.5 else rng.uniform((-0.06, 0.22), (0.06, 0.7))
    places = (np.arange(count)[:, None] - count / 2) * step + rng.normal(0, 0.025, (count, 2))
    return [card @ turn(rng.normal(0, 0.035)) + place * width for place in places]


def _page(rng: Generator, card: Points) -> list[Points]:
    """Rows and columns, or a single one of either. Neighbors often touch."""
    sides, gap, shape = np.ptp(card, axis=0), 0.3 * rng.random() ** 3, rng.random()
    across = 0 if shape < 0.15 else min(int(130 / sides[0]) + 1, 4)
    down = 0 if shape > 0.6 else 1
    cells = [(x, y) for x in range(-across, across + 1) for y in range(-down, down + 1) if rng.random() < 0.9]
    slack = (0.005 + 0.1 * gap) * sides[0]
    return [
        card @ turn(rng.normal(0, slack / sides[1])) + cell * (sides + gap * sides[0]) + rng.normal(0, slack, 2)
        for cell in cells or [(0, 0)]
    ]


def _honeycomb(rng: Generator, family: Family, card: Points) -> list[Points]:
    joins = family.kind is tokens.HEXAGON
    pitch = np.ptp(card[:, 0]) * (0.866 if joins else 1) * (1 + 0.4 * rng.random() ** 3)
    cells = [(q + r / 2, r * 0.866) for q in range(-2, 3) for r in range(-2, 3) if abs(q + r) < 3]
    return [
        card @ turn(rng.integers(6) * np.pi / 3 if joins else rng.uniform(0, 7)) + np.multiply(cell, pitch)
        for cell in cells
        if rng.random() < 0.8 or cell == (0, 0)
    ]
