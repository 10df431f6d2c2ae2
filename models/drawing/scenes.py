"""Whole scenes for the finder, with the truth about every corner that shows."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from cardcam.imaging.arrays import Floats, Picture, Points
from cardcam.imaging.blur import convolve
from cardcam.imaging.light import to_light
from models.drawing import camera, families, paint
from models.drawing.families import Family
from models.drawing.paint import log_uniform, turn
from models.drawing.stage import HAND, SQUARE, TABLE, THING, Grip, Stage, grown, solid_shape

SIZE = (192, 256)
STRIDE = 4


@dataclass(frozen=True)
class Scene:
    picture: Picture
    maps: Picture
    """At a quarter of the size: where cards show, their edges, and hands."""
    corners: Floats
    """n × 6: a corner, the side that leaves it clockwise, and the side that leaves it the other way."""


def draw_scene(rng: Generator) -> Scene:
    family, stage = Family.any(rng), Stage(rng, paint.backdrop(rng, SIZE))
    width, quads = _layout(rng, family.length)
    for _ in range(rng.integers(1, 4) * (rng.random() < 0.25)):
        thing = (SQUARE - 0.5) * (1, 1.4) * log_uniform(rng, 30, 170) @ turn(rng.uniform(0, 7)) + rng.random(2) * SIZE
        stage.lay(solid_shape(rng), thing, THING)
        if not quads and rng.random() < 0.6:
            stage.thumb(Grip.of(rng, grown(thing, -0.2)), 0.2)
    grip = Grip.of(rng, quads[-1]) if quads and rng.random() < 0.35 else None
    if grip:
        stage.palm(grip)
    sleeve = paint.color(rng) if rng.random() < 0.07 else None
    bending = rng.uniform(0, 0.04) * (rng.random() < 0.3 and len(quads) < 4)
    faces = [family.face(family.member(rng)) for _ in range(min(len(quads), 4))]
    if faces and rng.random() < 0.15:
        faces[0][..., :3] = families.back(rng)
    for owner, corners in enumerate(quads, 1):
        if sleeve:
            stage.lay(np.full((8, 8, 4), (*sleeve, rng.uniform(40, 255)), np.uint8), grown(corners, 0.025), TABLE)
        stage.lay(faces[(owner - 1) % len(faces)], corners, owner, bending)
    if grip:
        stage.thumb(grip)
    if quads and rng.random() < 0.1:
        stage.lay(solid_shape(rng), (SQUARE - 0.5) * width * rng.uniform(0.3, 0.9) + quads[-1][rng.integers(4)], THING)
    light = camera.lit(rng, to_light(stage.picture))
    if rng.random() < (0.7 if len(quads) == 1 and np.median(stage.picture[::8, ::8]) < 60 else 0.38):
        light = convolve(light, camera.any_blur(rng, min(width, 130)))
    picture = camera.developed(rng, cv2.GaussianBlur(light, (0, 0), rng.uniform(0.2, 0.7)))
    if rng.random() < 0.05:
        picture = cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    return Scene(picture, _maps(stage.owners), _visible_corners(quads, stage.owners, width))


def _layout(rng: Generator, length: float) -> tuple[float, list[Points]]:
    """The cards' width, and their corners from the bottom one up."""
    kind, width = rng.random(), log_uniform(rng, 23, 165) * min(1, 1.5 / length)
    frame = SQUARE * SIZE - 0.5
    if kind < 0.08:
        return width, []
    if kind < 0.15:  # a scan, which shows no corner
        return 150, [grown(frame, rng.uniform(0.002, 0.03, 2))]
    if kind < 0.22:  # a photograph with a thin margin
        margin = log_uniform(rng, 0.015, 0.16)
        return 150, [grown(frame, -margin) + rng.uniform(-0.7, 0.7, (4, 2)) * margin * SIZE[0]]
    card = (SQUARE - 0.5) * (width, width * length)
    if kind < 0.56:
        count = 1 + int(rng.random() * min(6, 170 / width))
        quads = [
            card @ turn(_angle(rng)) + rng.uniform(-0.5, 0.5, 2) * np.maximum(np.array(SIZE) - width, 60)
            for _ in range(count)
        ]
    else:
        quads = _group(rng, card, width, length)
        placing, offset = turn(_angle(rng)), rng.uniform(-0.25, 0.25, 2) * SIZE
        quads = [quad @ placing + offset for quad in quads]
    slant = rng.random() ** 2
    toward = turn(rng.uniform(0, 7))
    squeeze = toward @ np.diag([1 - 0.5 * slant, 1]) @ toward.T
    depth = toward[:, 0] * slant * rng.uniform(0.3, 1) / 420
    return width, [quad @ squeeze / np.maximum(1 + quad @ depth, 0.4)[:, None] + np.array(SIZE) / 2 for quad in quads]


def _angle(rng: Generator) -> float:
    return rng.uniform(0, 7) if rng.random() < 0.55 else rng.integers(4) * np.pi / 2 + rng.normal(0, 0.08)


def _group(rng: Generator, card: Points, width: float, length: float) -> list[Points]:
    """A fan, a row or column that overlaps, or a page of cards side by side."""
    kind, count = rng.random(), int(rng.integers(2, 8))
    places = np.arange(count) - count / 2
    if kind < 0.3:
        step, pivot = rng.uniform(0.1, 0.4), np.array([rng.uniform(-0.5, 0), length * rng.uniform(0.35, 1.2)]) * width
        return [(card - pivot) @ turn(place * step + rng.normal(0, 0.025)) + pivot for place in places]
    if kind < 0.68:
        step = rng.uniform((0.17, -0.1), (0.9, 0.1)) if rng.random() < 0.5 else rng.uniform((-0.06, 0.22), (0.06, 0.7))
        return [
            card @ turn(rng.normal(0, 0.035)) + (step * place + rng.normal(0, 0.025, 2)) * width for place in places
        ]
    gap, reach = 0.3 * rng.random() ** 2, 1 + (width < 60)
    cells = [(x, y) for x in range(-reach, reach + 1) for y in range(-1, 2) if rng.random() < 0.85]
    return [card @ turn(rng.normal(0, 0.1 * gap)) + np.array(cell) * (1 + gap, length + gap) * width for cell in cells]


def _visible_corners(quads: list[Points], owners: Picture, width: float) -> Floats:
    rows = []
    for owner, quad in enumerate(quads, 1):
        for index, corner in enumerate(quad):
            inward = quad.mean(axis=0) - corner
            x, y = (corner + inward / np.hypot(*inward) * (2 + 0.06 * width)).astype(int)
            inside = all(0 <= value < limit - 1 for value, limit in zip((*corner, x, y), SIZE * 2, strict=True))
            if inside and owners[y, x] == owner:
                rows.append([*corner, *(quad[(index + 1) % 4] - corner), *(quad[index - 1] - corner)])
    return np.array(rows, np.float32).reshape(-1, 6)


def _maps(owners: Picture) -> Picture:
    cards = np.where(owners < HAND, owners, 0).astype(np.uint8)
    near = np.ones((5, 5), np.uint8)
    edges = (cv2.morphologyEx(cards, cv2.MORPH_GRADIENT, near) > 0) & (cv2.dilate(owners, near) < HAND)
    maps = np.dstack([cards > 0, edges, owners == HAND]).astype(np.uint8) * 255
    return cv2.resize(maps, None, fx=1 / STRIDE, fy=1 / STRIDE, interpolation=cv2.INTER_AREA)
