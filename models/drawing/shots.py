"""Drawn things as a camera sees them: once to be enrolled, and again to be named."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from cardcam.imaging.arrays import Floats, Picture, Points
from cardcam.imaging.blur import convolve
from cardcam.imaging.geometry import UNIT_SQUARE, from_unit_square, mapped, upright
from cardcam.imaging.light import to_light
from models.drawing import camera, families, paint
from models.drawing.families import Family
from models.drawing.paint import log_uniform, turn
from models.drawing.stage import TABLE, THING, Grip, Stage, grown, solid_shape

SUBJECT = 1
ON_VIDEO = 0.3  # share of the views that are not blurred: compressed, and often of a pile


@dataclass(frozen=True)
class Shot:
    picture: Picture
    corners: Points
    owners: Picture
    covers: list[Points]
    blurred: bool


def as_token(rng: Generator, face: Picture, family: Family) -> Picture:
    """It shines, and if it is thick, its outline takes in some of its sides, and its print lies off the middle."""
    face, slack = camera.glossy(rng, face), min(0.01 + family.kind.thickness, 0.05)
    matrix = np.c_[np.diag(1 + rng.normal(0, slack, 2)), (0, 0)]
    matrix[:, 2] = (1 - matrix.diagonal() + rng.normal(0, slack / 2, 2)) * families.MIDDLE
    colors = cv2.warpAffine(face[..., :3], matrix, families.SIZE, borderMode=cv2.BORDER_REFLECT)
    rim = np.float32(np.clip(1.6 * cv2.blur(face[..., 3], (25, 25), borderType=cv2.BORDER_CONSTANT) / 255 - 0.6, 0, 1))
    sides = cv2.multiply(colors, paint.thrice(np.exp(0.3 * paint.clouds(rng, families.SIZE, 3))), dtype=cv2.CV_8U)
    return np.dstack([cv2.blendLinear(colors, sides, rim, 1 - rim), face[..., 3]])


def another_copy(rng: Generator, face: Picture, dense: bool) -> Picture:
    """Ink spreads differently. On dense prints, borders, serial numbers and stickers do not make another class."""
    colors = np.ascontiguousarray(face[..., :3])
    if rng.random() < 0.3:
        spread = (cv2.erode if rng.random() < 0.5 else cv2.dilate)(colors, np.ones((3, 3), np.uint8))
        share = rng.uniform(0, 0.35 if rng.random() < 0.6 else 1)
        colors = cv2.addWeighted(spread, share, colors, 1 - share, 0)
    if rng.random() < 0.15:  # another printing, whose plates differ a little and whose inks are deeper or paler
        y, x = np.indices(colors.shape[:2], np.float32)
        x, y = (axis + paint.clouds(rng, families.SIZE, 6, 8) * rng.uniform(0, 1.3) for axis in (x, y))
        colors = cv2.remap(colors, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        darkest = colors.min(axis=2, keepdims=True)
        colors = np.uint8(np.clip(darkest + (colors - darkest) * rng.uniform(0.55, 1.15), 0, 255))
    if dense and rng.random() < 0.15:
        cv2.rectangle(colors, (0, 0), families.SIZE, paint.color(rng, vivid=0.3), int(rng.uniform(8, 22)))
    if dense and rng.random() < 0.4:
        for at in rng.random((rng.integers(1, 4), 2)) * families.SIZE:
            paint.stamp(colors, paint.words(rng, 8), tuple(at), tuple(rng.uniform((15, 5), (70, 13))), paint.color(rng))
    if rng.random() < 0.6:
        vivid, stray = np.exp(rng.normal(0.1, 0.35) if dense else rng.normal(0, 0.2)), 1 if dense else 0.4
        mixing = vivid * np.eye(3) + (1 - vivid) / 3 + rng.normal(0, 0.06 * stray, (3, 3))
        colors = cv2.transform(colors, np.c_[mixing, rng.normal(0, 8 * stray, 3)])
    return np.dstack([colors, face[..., 3]])


def _placed(rng: Generator, width: float, length: float, room: float, slant: float) -> tuple[tuple[int, int], Points]:
    card = (UNIT_SQUARE - 0.5) * (width, width * length) @ turn(rng.normal(0, 0.1))
    card += rng.uniform(-1, 1, (4, 2)) * slant * width * rng.random()
    size = np.ceil(np.ptp(card, axis=0) + 2 * room * np.array([width, width * length])).astype(int)
    return (int(size[0]), int(size[1])), card - card.mean(axis=0) + size / 2


def snapshot(
    rng: Generator, face: Picture, length: float, *, solid: bool, widest: float = 150
) -> tuple[Picture, Points, Points]:
    """A picture to enroll, the outline as it would be found, and the face's true corners."""
    width, scan = log_uniform(rng, 75, widest) * min(1, 1.6 / length), rng.random() < 0.25
    size, corners = _placed(rng, width, length, 0.06, 0.03)
    stage = Stage(rng, paint.surface(rng, size, paint.color(rng)))
    stage.lay(face, corners, SUBJECT, 0 if scan else 0.025 * rng.random() ** 2)
    if rng.random() < 0.06:
        stage.thumb(Grip.of(rng, corners), 0.35)
    light = to_light(stage.picture) if scan else camera.lit(rng, to_light(stage.picture), 0.45)
    if rng.random() < 0.04:
        light = convolve(light, camera.any_blur(rng, 0.6 * width))
    light = cv2.GaussianBlur(light, (0, 0), rng.uniform(0.2, 0.8))
    picture = camera.developed(rng, light, 0.3 if scan else 0.6, rng.random())
    outline = grown(corners, rng.normal(0, 0.01, 2)) + rng.normal(0, 0.005 * width, (4, 2))
    if solid:
        contours = cv2.findContours(np.uint8(stage.owners == SUBJECT), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        outline = max(contours, key=cv2.contourArea).reshape(-1, 2).astype(np.float32)
    return picture, outline, corners


def shown(
    rng: Generator,
    face: Picture,
    length: float,
    neighbor: Picture,
    part: Points | None,
    *,
    loose: bool,
    solid: bool,
    dark_share: float = 0.35,
    widths: tuple[float, float] = (52, 145),
) -> Shot:
    """One object among its neighbors. With `part`, that corner is all that shows of it."""
    width = log_uniform(rng, *(widths if part is None else (70, 190))) * min(1, 1.6 / length)
    size, corners = _placed(rng, width, length, 0.24 if part is None else 0.08, 0.09)
    dark = rng.random() < dark_share
    backdrop = paint.surface(rng, size, paint.color(rng, 5, 60, 0.2) if dark else paint.color(rng, 120, 250, 0.4))
    stage, covers = Stage(rng, backdrop if dark or loose else paint.backdrop(rng, size)), []

    def beside() -> Points:
        return (corners - corners[0]) @ turn(rng.normal(0, 0.3)) + corners[0] + _step(rng) * (width, width * length)

    on_video = not solid and rng.random() < ON_VIDEO * (1 - dark_share / 2)
    if on_video and part is None and rng.random() < 0.6:
        stage.light_flatly()
        for mess in rng.uniform(0, 0.2, rng.integers(1, 5)):
            middle = corners.mean(axis=0)
            below = (corners - middle) @ turn(rng.normal(0, mess)) + middle + rng.normal(0, mess / 2, 2) * width
            stage.lay(neighbor, below, TABLE)
    if part is not None and rng.random() < 0.6:
        stage.lay(neighbor, mapped(UNIT_SQUARE - _beyond(rng, part), from_unit_square(corners)), SUBJECT + 1)
    elif not solid and rng.random() < (0.06 if dark else 0.3):
        stage.lay(neighbor, beside(), SUBJECT + 1)
    stage.lay(face, corners, SUBJECT, rng.uniform(0.01, 0.05) if solid else 0.04 * rng.random() ** 2.5)
    if part is not None:
        stage.lay(
            neighbor,
            mapped(UNIT_SQUARE @ turn(rng.normal(0, 0.1)) + _beyond(rng, part), from_unit_square(corners)),
            SUBJECT + 1,
        )
    elif not solid and rng.random() < (0.06 if dark else 0.3):
        cover = beside()
        stage.lay(neighbor[::-1, ::-1].copy() if rng.random() < 0.5 else neighbor, cover, SUBJECT + 1)
        covers += [upright(cover + rng.normal(0, 0.01 * width, (4, 2)))] * (rng.random() < 0.75)
    if rng.random() < 0.22 + 0.4 * (solid and not loose) + 0.3 * on_video:
        stage.thumb(Grip.of(rng, grown(corners, -0.15 * loose)), 0.3 if loose else 0.5)
    if rng.random() < 0.07:
        die = (
            (UNIT_SQUARE - 0.5) * width * rng.uniform(0.45, 0.8) + corners[0] + rng.random(2) * (width, width * length)
        )
        stage.lay(solid_shape(rng), die, THING)
    light = camera.lit(rng, to_light(stage.picture), 0.6 if dark else 1)
    if blurred := rng.random() < (0.15 if on_video or (solid and not loose) else 0.55 if dark else 0.35):
        light = convolve(light, camera.any_blur(rng, width * (0.15 if part is not None else 1 if dark else 0.6)))
    coarseness = rng.uniform(0, 0.3) if rng.random() < (0.7 if blurred else 0.4) else 1
    light = cv2.GaussianBlur(light, (0, 0), rng.uniform(0.2, 0.9))
    picture = camera.developed(rng, light, 0.6 if dark else 1, coarseness)
    if on_video and not blurred:
        picture = camera.compressed(rng, picture)
    if on_video and part is None and rng.random() < 0.4:  # the frame cuts it
        picture = picture[: int(corners[:, 1].max() - rng.uniform(0, 0.25) * width * length)].copy()
    if rng.random() < 0.05:
        picture = cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    return Shot(picture, corners, stage.owners, covers, blurred)


def in_a_studio(rng: Generator, face: Picture, length: float, *, blurred: bool) -> Shot:
    """One object alone on a dark table, in even light, before a good camera."""
    width = log_uniform(rng, 110, 220) * min(1, 1.6 / length)
    size, corners = _placed(rng, width, length, 0.35, 0.05)
    stage = Stage(rng, paint.plain(size, paint.color(rng, 5, 60, 0.2)))
    stage.lay(face, corners, SUBJECT)
    light = to_light(stage.picture)
    light = convolve(light, camera.any_blur(rng, 0.85 * width)) if blurred else light
    return Shot(camera.developed(rng, light, rng.uniform(0, 0.7), 0.3), corners, stage.owners, [], blurred)


def _step(rng: Generator) -> Floats:
    """To a card that overlaps this one, in its sides."""
    return rng.permutation([rng.uniform(0.2, 1) * rng.choice([-1, 1]), rng.normal(0, 0.2)])


def _beyond(rng: Generator, part: Points) -> Floats:
    """To the next card of a fan or a column, in this one's sides."""
    along = rng.integers(2)
    return np.asarray(np.where(np.arange(2) == along, part[2] * rng.uniform(0.7, 1.4), rng.normal(0, 0.05)))
