"""Examples for the judge: drawn things and their twins, enrolled, shown, and put through the real fitter."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from cardcam.imaging.arrays import Floats, Picture, Points
from cardcam.imaging.blur import convolve
from cardcam.imaging.geometry import UNIT_SQUARE, area, from_unit_square, mapped, upright
from cardcam.imaging.light import to_light
from cardcam.imaging.pyramid import Pyramid
from cardcam.matching.fit import TRUSTED, Fit, fine_fit, finished, rival_fit, rough_fit, sharp_fit
from cardcam.matching.judge import CELL, RIM, SHOWN, circumstances, exhibit
from cardcam.matching.pose import ROUGH, SIDE, grid, to_pixels
from cardcam.matching.template import Form, Template, face_corners, form_of, pixels_of
from cardcam.matching.window import Sight
from models.drawing import camera, families, paint, tokens
from models.drawing.families import Family
from models.drawing.paint import log_uniform, turn
from models.drawing.stage import TABLE, THING, Grip, Stage, grown, solid_shape

SUBJECT = 1
HARDEST = 0.5  # share of pairs that are a club and a spade, or a heart and a diamond, mostly under blur
BY_RANK = 0.3  # share of those that differ by a pip or an index instead
BY_COLOR = 0.2  # share of the others that differ in color alone
TOKENS = 0.45  # share of the others that are no cards
PIECES = 0.22
ON_VIDEO = 0.3  # share of the views that are not blurred: compressed, and often of a pile
LOST = 0.07  # widths; a true template that ends up farther off than this teaches nothing


@dataclass(frozen=True)
class Example:
    exhibit: Picture
    circumstances: Floats
    same: bool
    maps: Picture
    """Per cell: how much the print differs, and how much of it is hidden."""


@dataclass(frozen=True)
class Shot:
    picture: Picture
    corners: Points
    owners: Picture
    covers: list[Points]
    blurred: bool


def draw_examples(rng: Generator) -> Iterator[Example]:
    """Two things, each compared with its own template and with the other's."""
    hardest = rng.random() < HARDEST
    is_token = not hardest and rng.random() < TOKENS
    family = Family.any(rng, tokens.KINDS if is_token else families.KINDS)
    if hardest:
        family = replace(
            family, kind=families.KINDS[int(rng.random() < 0.1)], length=rng.uniform(1.35, 1.6), rounding=0.05
        )
    traits = family.member(rng)
    by_rank = hardest and rng.random() < BY_RANK
    if hardest and not by_rank and rng.random() < 0.45:  # courts may share their whole figure
        traits = (int(rng.integers(10, 13)), traits[1])
    twin = (traits[0], traits[1] ^ 2) if hardest else family.twin(rng, traits)
    if by_rank:
        twin = ((traits[0] + int(rng.choice([-1, 1, 1, 2]))) % 13, traits[1])
    if not (hardest or is_token) and rng.random() < BY_COLOR:  # thin ink shows little of its hue
        family = replace(family, kind=families.KINDS[4])
        traits = (*family.member(rng)[:2], int(rng.integers(2)), int(rng.integers(3)))
        twin = (*traits[:3], (traits[3] + int(rng.integers(1, 3))) % 3)
    faces = [family.face(traits), family.face(twin)]
    kind, length = 0.5 if hardest or is_token else rng.random(), min(family.length, 4)
    loose, carton = kind < 0.08, family.kind.draw is families.package and kind < 0.8
    if not hardest and family.kind.traits[-1] != families.ENDLESS and rng.random() < 0.25:  # twins by one small mark
        faces[1] = faces[0].copy()
        mark, size = paint.lettering(str(rng.choice(list("●■★▲+2A"))), paint.FONTS[1]), rng.uniform(11, 26)
        colors = np.ascontiguousarray(faces[1][..., :3])
        at = rng.uniform(0.15, 0.85, 2) * families.SIZE
        fill = paint.color(rng, *((0, 70) if colors[int(at[1]), int(at[0])].mean() > 128 else (190, 255)))
        paint.stamp(colors, mark, tuple(at), (size, size), fill)
        faces[1][..., :3] = colors
    if loose:
        faces, length = [solid_shape(rng), solid_shape(rng)], 1.4
        if rng.random() < 0.4:
            faces[1] = cv2.addWeighted(faces[0], 0.45, faces[1], 0.55, 0)
            faces[1][..., 3] = cv2.compare(faces[1][..., 3], 128, cv2.CMP_GT)
    elif kind > 0.94:
        other = Family.any(rng)
        faces[1] = other.face(other.member(rng))
        if rng.random() < 0.4:
            faces[1][..., :3] = paint.backdrop(rng, families.SIZE) if rng.random() < 0.6 else families.back(rng)
    dense = family.kind.traits[-1] == families.ENDLESS
    # Of a covered card, a corner alone is compared.
    part = (
        UNIT_SQUARE * rng.uniform((0.17, 0.26), (0.26, 0.34))
        if not (loose or carton or is_token) and rng.random() < (0.05 if dense else PIECES)
        else None
    )
    if part is not None and rng.random() < 0.15:  # another corner of the same card, which may be blank
        faces[1] = faces[0].copy()
        corner = faces[1][8 : int(0.3 * families.SIZE[1]), 8 : int(0.24 * families.SIZE[0]), :3]
        corner[:] = np.median(corner, axis=(0, 1))

    def one_view(face: Picture) -> Picture:
        return _carton(rng, face) if carton else _token(rng, face, family) if is_token else face

    enrolled = [
        _enrolled(rng, one_view(face), length, loose or carton or family.kind.cornerless, part) for face in faces
    ]
    for own, face in enumerate(faces):
        copy = another_copy(rng, one_view(face), dense)
        shot = shown(
            rng,
            copy,
            length,
            faces[1 - own],
            part,
            loose=loose,
            solid=loose or carton,
            dark_share=0.85 if hardest and not by_rank and part is None else 0.3,
        )
        error = rng.normal(0, (0.028 if part is None else 0.015) * rng.random(), (4, 2))
        sight, colorless = (
            Sight(Pyramid(shot.picture), shot.covers),
            bool(np.ptp(shot.picture[::9, ::9], axis=2).max() == 0),
        )
        lead: Fit | None = None
        for index in rng.permutation(2):
            template, placing = enrolled[index]
            template = template.in_gray() if colorless else template
            truth, start = (mapped(each, from_unit_square(shot.corners)) for each in (placing, placing + error))
            by_marks = not (loose or shot.blurred) and rng.random() < (0.9 if carton else 0.15)
            if lead and lead.agreement > TRUSTED and template.form == Form.CARD:
                rough = rival_fit(lead, template, UNIT_SQUARE)
            else:
                lead = rough = (sharp_fit if by_marks else rough_fit)(sight, template, start)
            fit = fine_fit(finished(rough))
            lost = np.abs(fit.pose.corners - truth).mean() > LOST * np.sqrt(area(truth)) * (1 + template.solid)
            if index != own or not lost:
                maps = _maps(fit, shot, face, faces[index], placing, colorless)
                yield Example(exhibit(fit), circumstances(fit), bool(index == own), maps)


def _token(rng: Generator, face: Picture, family: Family) -> Picture:
    """It shines, and if it is thick, its outline takes in some of its sides, and its print lies off the middle."""
    face, slack = camera.glossy(rng, face), min(0.01 + family.kind.thickness, 0.05)
    matrix = np.c_[np.diag(1 + rng.normal(0, slack, 2)), (0, 0)]
    matrix[:, 2] = (1 - matrix.diagonal() + rng.normal(0, slack / 2, 2)) * families.MIDDLE
    colors = cv2.warpAffine(face[..., :3], matrix, families.SIZE, borderMode=cv2.BORDER_REFLECT)
    rim = np.float32(np.clip(1.6 * cv2.blur(face[..., 3], (25, 25), borderType=cv2.BORDER_CONSTANT) / 255 - 0.6, 0, 1))
    sides = cv2.multiply(colors, paint.thrice(np.exp(0.3 * paint.clouds(rng, families.SIZE, 3))), dtype=cv2.CV_8U)
    return np.dstack([cv2.blendLinear(colors, sides, rim, 1 - rim), face[..., 3]])


def _carton(rng: Generator, face: Picture) -> Picture:
    """The front, between sides and under a top that look different from every angle."""
    left, right, top = (int(rng.uniform(0, most)) for most in (60, 12, 50))
    boxed, others = face.copy(), paint.litter(rng, np.ascontiguousarray(face[::-1, ::-1, :3]), 12, 30)
    others = cv2.convertScaleAbs(others, alpha=rng.uniform(0.5, 1))
    boxed[:, :left, :3], boxed[:top, :, :3] = (
        others[:, :left],
        cv2.addWeighted(others, 0.4, face[..., :3], 0.6, 0)[:top],
    )
    boxed[:, : int(left * rng.random()), 3] = boxed[:, families.WIDTH - right :, 3] = 0
    slope = np.array([[0, 0], [rng.uniform(20, 70), 0], [0, rng.uniform(20, 60)]], np.int32)
    boxed[..., 3] = cv2.fillPoly(boxed[..., 3].copy(), [slope], (0,))
    return boxed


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


def _enrolled(
    rng: Generator, face: Picture, length: float, solid: bool, part: Points | None
) -> tuple[Template, Points]:
    """A template, and its corners in the face's own coordinates."""
    picture, outline, corners = snapshot(rng, face, length, solid=solid, widest=150 if part is None else 220)
    if part is None:
        template = Template.of(pixels_of(picture, outline), outline, form_of(Pyramid(picture), outline))
    else:
        outline = mapped(part, from_unit_square(outline))
        template = Template.of_part(
            cv2.resize(pixels_of(picture, outline)[..., :3], (ROUGH, ROUGH)), UNIT_SQUARE, length
        )
    return template, mapped(face_corners(outline), np.linalg.inv(from_unit_square(corners)))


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
) -> Shot:
    width = log_uniform(rng, *((52, 145) if part is None else (70, 190))) * min(1, 1.6 / length)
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
    if rng.random() < 0.22 + 0.4 * (solid and not loose) + 0.2 * on_video:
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


def _step(rng: Generator) -> Floats:
    """To a card that overlaps this one, in its sides."""
    return rng.permutation([rng.uniform(0.2, 1) * rng.choice([-1, 1]), rng.normal(0, 0.2)])


def _beyond(rng: Generator, part: Points) -> Floats:
    """To the next card of a fan or a column, in this one's sides."""
    along = rng.integers(2)
    return np.asarray(np.where(np.arange(2) == along, part[2] * rng.uniform(0.7, 1.4), rng.normal(0, 0.05)))


def _maps(fit: Fit, shot: Shot, face: Picture, enrolled: Picture, placing: Points, colorless: bool) -> Picture:
    places = mapped(grid(SIDE), fit.pose.window)
    hidden = cv2.remap(np.float32(shot.owners > SUBJECT), places, None, cv2.INTER_LINEAR)
    places = mapped(fit.pose.sources(SIDE), from_unit_square(placing) @ np.linalg.inv(to_pixels(SIDE)))
    places = (places * families.SIZE - 0.5).astype(np.float32)
    first, second = (cv2.remap(each, places, None, cv2.INTER_LINEAR) / np.float32(255) for each in (face, enrolled))
    change = (first * first[..., 3:] - second * second[..., 3:]).transpose(2, 0, 1)
    change = fit.kernel.applied(change)
    change = np.abs(change[:3].mean(axis=0)) if colorless else np.abs(change).max(axis=0)
    cells = (SIDE - 2 * RIM) // CELL
    differs = (change * (1 - hidden))[SHOWN].reshape(cells, CELL, cells, CELL).max(axis=(1, 3))
    covered = cv2.resize(hidden[SHOWN], (cells, cells), interpolation=cv2.INTER_AREA)
    return np.asarray(255 * np.clip([8 * differs - 0.2, covered], 0, 1), np.uint8)
