"""Whole scenes for the finder and the refiner, with the truth about every object in them."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from cardcam.imaging.arrays import Light, Picture, Points
from cardcam.imaging.blur import convolve, line_kernel
from cardcam.imaging.light import to_light
from models.drawing import camera, families, paint, tokens
from models.drawing.families import Family
from models.drawing.layouts import SIZE, Layout, any_layout, cropped_layout, pile_layout, posed_layout, scan_layout
from models.drawing.paint import log_uniform, turn
from models.drawing.rooms import any_room
from models.drawing.stage import SQUARE, TABLE, THING, Grip, Stage, grown, solid_shape

SHARES = {"scan": 0.15, "pile": 0.1, "thing": 0.05, "posed": 0.07, "cropped": 0.07, "other": 0.56}
TOKEN_SHARE = 0.27
PILED = tuple(
    replace(kind, share=share) for kind, share in zip(families.KINDS, (0.7, 0.04, 0, 0.1, 0.04, 0.12), strict=False)
)
# A scan of a print like no other is the harder to tell from a photograph.
SCANNED = tuple(
    replace(kind, share=share)
    for kind, share in zip(families.KINDS, (0.1, 0.02, 0.02, 0.04, 0.02, 0.22, 0.33, 0.2, 0.05), strict=True)
)


@dataclass(frozen=True)
class Scene:
    picture: Picture
    owners: Picture
    """Per pixel, as `Stage.owners`."""
    quads: Points
    """n × 4 × 2, from the bottom object up. A cornerless one fills the ellipse within its four corners."""
    width: float
    cornerless: bool


def draw_scene(rng: Generator) -> Scene:
    kind = rng.choice(list(SHARES), p=list(SHARES.values()))
    if kind == "thing":
        return _lone_thing(rng)
    if kind == "scan":
        family, layout = Family.any(rng, SCANNED), scan_layout(rng)
    elif kind == "pile":
        layout = pile_layout(rng, family := Family.any(rng, PILED))
    else:
        family = Family.any(rng, tokens.KINDS if rng.random() < TOKEN_SHARE else families.KINDS)
        layout = {"posed": posed_layout, "cropped": cropped_layout, "other": any_layout}[kind](rng, family)
    faces = [family.face(family.member(rng)) for _ in range(min(len(layout.quads), 5))]
    if faces and not layout.is_scan and family.kind in families.KINDS and rng.random() < 0.15:
        faces[0][..., :3] = families.back(rng)
    return scene_of(rng, family, layout, faces, SIZE, is_plain=kind == "posed" and rng.random() < 0.8)


def scene_of(
    rng: Generator, family: Family, layout: Layout, faces: list[Picture], size: tuple[int, int], *, is_plain: bool
) -> Scene:
    """Lay the faces out in turn, and photograph them."""
    held_up = layout.is_close or not layout.quads
    stage = Stage(rng, _plain_ground(rng, size) if is_plain else any_room(rng, size, held_up=held_up))
    if layout.is_scan:
        stage.picture[:] = rng.choice([0, 255, 255])
        stage.lay(faces[0], layout.quads[0], 1)
        vivid, contrast = np.exp(rng.uniform(0, (0.8, 0.5)) * rng.random())
        mixing = contrast * (vivid * np.eye(3) + (1 - vivid) / 3)
        stage.picture = cv2.transform(stage.picture, np.c_[mixing, np.full(3, 128 * (1 - contrast))])
        picture = camera.developed(rng, to_light(stage.picture), 0.25, 0.5)
    elif is_plain:
        _lay_sheet(rng, stage, layout, 0.2)
        light = camera.lit(rng, _arranged(rng, stage, family, layout, faces), 0.4 * rng.random())
        picture = camera.developed(rng, light, 0.4, rng.random())
    else:
        _furnish(rng, stage, layout)
        picture = _photographed(rng, _arranged(rng, stage, family, layout, faces), layout)
    if rng.random() < 0.05:
        picture = cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    quads = np.array(layout.quads, np.float32).reshape(-1, 4, 2)
    return Scene(picture, stage.owners, quads, layout.width, family.kind.cornerless)


def _plain_ground(rng: Generator, size: tuple[int, int]) -> Picture:
    return paint.surface(rng, size, paint.color(rng, *[(5, 50, 0.15), (150, 255, 0.15), (30, 220, 1)][rng.integers(3)]))


def _lone_thing(rng: Generator) -> Scene:
    """A solid thing on a plain ground, which must not pass for a scan of an ace, nor a part of it for a cap."""
    stage = Stage(rng, _plain_ground(rng, SIZE))
    thing, sides = solid_shape(rng), np.array([1, rng.uniform(0.9, 1.6)]) * rng.uniform(40, 190)
    if rng.random() < 0.4:
        thing[60:190, :, :3] = paint.artwork(rng, (180, 130))
    stage.lay(thing, (SQUARE - 0.5) * sides @ turn(rng.uniform(0, 7)) + rng.normal(0.5, 0.06, 2) * SIZE, THING)
    picture = camera.developed(rng, camera.lit(rng, to_light(stage.picture), 0.4), 0.4, rng.random())
    return Scene(picture, stage.owners, np.empty((0, 4, 2), np.float32), 80, False)


def _lay_sheet(rng: Generator, stage: Stage, layout: Layout, chance: float) -> None:
    if layout.quads and rng.random() < chance:
        sheet = np.full((8, 8, 4), (*paint.color(rng, 120, 255, 0.4), 255), np.uint8)
        stage.lay(sheet, grown(layout.quads[-1], rng.uniform(0.2, 1.1, 2)) + rng.normal(0, 6, (4, 2)), TABLE)


def _furnish(rng: Generator, stage: Stage, layout: Layout) -> None:
    """Lay solid things, and at times a blank sheet or mat, under the objects."""
    _lay_sheet(rng, stage, layout, 0.05)
    for _ in range(rng.integers(1, 4) * (rng.random() < (0.2 if layout.quads else 0.5))):
        thing = (SQUARE - 0.5) * (1, 1.4) * log_uniform(rng, 30, 170) @ turn(rng.uniform(0, 7))
        thing += rng.random(2) * stage.size
        stage.lay(solid_shape(rng), thing, THING)
        if not layout.quads and rng.random() < 0.6:
            stage.thumb(Grip.of(rng, grown(thing, -0.2)), 0.2)


def _arranged(rng: Generator, stage: Stage, family: Family, layout: Layout, faces: list[Picture]) -> Light:
    """Lay the objects and the hand. The top object may be in motion, and then blurs over a sharp ground."""
    quads = layout.quads
    if not quads:
        return to_light(stage.picture)
    grip = Grip.of(rng, quads[-1]) if rng.random() < (0.55 if layout.is_close or layout.is_pile else 0.3) else None
    if grip:
        stage.palm(grip)
    if rng.random() < (0.6 if layout.is_pile else 0.1):
        stage.light_flatly()
    is_card = family.kind in families.KINDS
    sleeve = paint.color(rng) if is_card and rng.random() < 0.07 else None
    bending = rng.uniform(0, 0.045) * (is_card and rng.random() < 0.35 and len(quads) < 4)
    if thickness := family.kind.thickness or 0.06 * (rng.random() < 0.06):
        depth = turn(rng.uniform(0, 7))[0] * thickness * layout.width * rng.random()
        side = tuple(faces[0][126, 8, :3] * rng.uniform(0.55, 0.95)) if rng.random() < 0.8 else paint.color(rng)
        for corners in quads:
            stage.extrude(faces[0], corners, depth, side)
    for owner, corners in enumerate(quads, 1):
        ground = stage.picture
        if sleeve:
            stage.lay(np.full((8, 8, 4), (*sleeve, rng.uniform(40, 255)), np.uint8), grown(corners, 0.025), TABLE)
        stage.lay(faces[(owner - 1) % len(faces)], corners, owner, bending)
    if rng.random() < 0.15:  # lit from behind, paper is as dark as the wall, or darker
        dimmed = (stage.owners > 0) & (stage.owners <= len(quads))
        stage.picture[dimmed] = stage.picture[dimmed] * rng.uniform(0.55, 0.95)
    if grip:
        stage.thumb(grip)
    if rng.random() < 0.1:
        lump = (SQUARE - 0.5) * layout.width * rng.uniform(0.3, 0.9) + quads[-1][rng.integers(4)]
        stage.lay(solid_shape(rng), lump, THING)
    light = to_light(stage.picture)
    if rng.random() < (0.3 if layout.is_pile else 0.1):
        motion = line_kernel(min(layout.width, 130) * rng.uniform(0.04, 0.35), rng.uniform(0, 180))
        return np.maximum(to_light(ground) + convolve(light - to_light(ground), motion), 0)
    return light


def _photographed(rng: Generator, light: Light, layout: Layout) -> Picture:
    on_black = len(layout.quads) == 1 and np.median(light[::8, ::8]) < 0.045
    light = camera.lit(rng, light)
    if rng.random() < (0.65 if on_black else 0.12 if layout.is_pile else 0.3):
        light = convolve(light, camera.any_blur(rng, min(layout.width, 130)))
    picture = camera.developed(rng, cv2.GaussianBlur(light, (0, 0), rng.uniform(0.2, 0.7)))
    return (
        camera.compressed(rng, picture) if layout.width > 45 and rng.random() < 0.15 + 0.3 * layout.is_pile else picture
    )
