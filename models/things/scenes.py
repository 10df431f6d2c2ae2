"""Drawn scenes of shaded things, hands and people before all kinds of grounds, with each pixel's kind."""

from functools import cache

import cv2
import numpy as np
import skimage.data
from matplotlib.cbook import get_sample_data
from numpy.random import Generator

from cardcam.imaging.arrays import Floats, Integers, Mask, Picture
from cardcam.things.kinds import Kind
from models.drawing import paint

SIDE = 280  # pixels
SIZE = (SIDE, SIDE)
SKIN = np.array([0.62, 0.72, 1])

_PLACES = np.arange(SIDE) + 1j * np.arange(SIDE)[:, None]
# Head and shoulders, and the middle of the face, in two portraits that are in the public domain.
_ASTRONAUT = [(150, 90), (175, 30), (225, 15), (280, 40), (295, 110), (265, 175), (300, 215), (365, 260), (365, 511)]
_ASTRONAUT += [(15, 511), (20, 290), (70, 235), (150, 205), (175, 170)]
_ADMIRAL = [(150, 70), (260, 15), (370, 70), (355, 200), (340, 300), (400, 350), (511, 400), (511, 599), (30, 599)]
_ADMIRAL += [(60, 400), (190, 335), (165, 220)]


def scene(rng: Generator) -> tuple[Picture, Integers]:
    """A picture, and the `Kind` of each of its pixels."""
    picture, kinds = _ground(rng).astype(np.float32), np.full(SIZE, Kind.GROUND, np.uint8)
    paleness = rng.uniform(0.6, 0.9) * (rng.random() < 0.15)  # white on white
    picture += paleness * (245 - picture)
    light = complex(*rng.normal(0, 0.5, 2))

    def lay(colors: Floats, mask: Mask, kind: Kind) -> None:
        shadow = np.roll(cv2.GaussianBlur(mask.astype(np.float32), (0, 0), 4), rng.integers(-8, 9, 2), (0, 1))
        picture[:] *= 1 - rng.uniform(0, 0.5) * shadow[..., None]
        picture[mask], kinds[mask] = colors[mask], kind

    if rng.random() < 0.2:
        lay(*_person(rng), Kind.PERSON)
    count = rng.choice([0, 1, 1, 1, 1, 1, 2, 4, 7])
    if count == 1 and rng.random() < 0.35:
        picture[:], kinds[:] = _shelves(rng), Kind.GROUND
    for _ in range(count):
        center = complex(*rng.uniform(0.3, 0.7, 2) if count == 1 else rng.uniform(0.1, 0.9, 2)) * SIDE
        radius = rng.uniform(0.12, 0.5) * SIDE / count**0.4
        colors, mask = rng.choice([_thing, _carton, _bowl], p=(0.6, 0.28, 0.12))(rng, center, radius, light)
        is_held = count < 3 and rng.random() < 0.5
        hand = _hand(rng, center, radius, light) if is_held else []
        for layer in hand[:1]:
            lay(*layer, Kind.PERSON)
        lay(colors + paleness * (225 - colors), mask, Kind.THING)
        for layer in hand[1:]:
            lay(*layer, Kind.PERSON)
    picture = cv2.GaussianBlur(picture, (0, 0), paint.log_uniform(rng, 0.4, 1.8)) * rng.uniform(0.6, 1.1)
    return np.clip(picture + rng.normal(0, 2, picture.shape), 0, 255).astype(np.uint8), kinds


def _ground(rng: Generator) -> Picture:
    """One to three surfaces that meet in straight lines, as a table meets a wall."""
    ground = _surface(rng)
    for _ in range(rng.integers(3)):
        beyond = ((_PLACES - complex(*rng.random(2)) * SIDE) * np.exp(1j * rng.uniform(0, 7))).real > 0
        ground[beyond] = _surface(rng)[beyond]
    return ground


def _shelves(rng: Generator) -> Picture:
    """Rows of packages, a little out of focus. Before them, only the near thing is a subject."""
    wall, height = paint.surface(rng, SIZE, paint.color(rng, vivid=0.2)), int(rng.integers(35, 90))
    for top in range(0, SIDE - height, int(height * rng.uniform(1.1, 1.4))):
        for left in range(0, SIDE, 110):
            row = np.tile(_package(rng, (int(height * rng.uniform(0.3, 0.6)), height)), (1, 12, 1))
            place = wall[top : top + height, left : left + int(rng.integers(70, 111))]
            place[:] = row[:, : place.shape[1]] * rng.uniform(0.4, 1)
    matrix = cv2.getRotationMatrix2D((SIDE / 2, SIDE / 2), rng.normal(0, 20), 1.1)
    return cv2.GaussianBlur(
        cv2.warpAffine(wall, matrix, SIZE, borderMode=cv2.BORDER_REFLECT), (0, 0), rng.uniform(0.5, 2)
    )


def _package(rng: Generator, size: tuple[int, int]) -> Picture:
    """Lettering, a band and a picture on a ground that is often blank and white."""
    face = paint.plain((100, 200), paint.color(rng, 200, 250, 0.1) if rng.random() < 0.5 else paint.color(rng))
    top, bottom = np.sort(rng.integers(200, size=2))
    face[top:bottom][:60] = paint.color(rng)
    oval = cv2.ellipse(np.zeros((200, 100), np.uint8), (50, int(rng.integers(200))), (40, 35), 0, 0, 360, (1,), -1)
    cv2.copyTo(paint.artwork(rng, (100, 200)), oval, face)
    for _ in range(rng.integers(1, 6)):
        extent = (rng.uniform(40, 90), rng.uniform(6, 28))
        paint.stamp(face, paint.words(rng, 6), (50, rng.uniform(0, 200)), extent, paint.color(rng))
    return cv2.resize(face, size, interpolation=cv2.INTER_AREA)


def _carton(rng: Generator, center: complex, radius: float, _: complex) -> tuple[Floats, Mask]:
    """A printed box that shows its front, a side and its top."""
    down = 1j * np.exp(1j * rng.normal(0, 0.5)) * radius * 1.7
    across = -1j * down * rng.uniform(0.3, 0.8)
    back, corner = across * complex(rng.uniform(0.05, 0.4), -rng.uniform(0.1, 0.5)), center - (down + across) / 2
    colors, whole = np.zeros((*SIZE, 3), np.float32), np.zeros(SIZE, bool)
    package = _package(rng, (100, 200))
    for start, right, below in ((corner + back, across, -back), (corner + across, back, down), (corner, across, down)):
        columns = np.array([right / 100, below / 200, start])
        matrix = np.array([columns.real, columns.imag])
        face = cv2.warpAffine(np.ones((200, 100), np.uint8), matrix, SIZE) > 0
        colors[face] = cv2.warpAffine(package, matrix, SIZE, borderMode=cv2.BORDER_REPLICATE)[face] * rng.uniform(
            0.6, 1
        )
        whole |= face
    return colors, whole


def _surface(rng: Generator) -> Picture:
    kind = rng.random()
    if kind < 0.3:
        grain = cv2.resize(_textures()[rng.integers(3)][: rng.integers(120, 512)], SIZE)[..., None] / 128
        return np.clip(grain * paint.color(rng, 60, 200), 0, 255).astype(np.uint8)
    if kind < 0.5:
        return cv2.GaussianBlur(paint.photograph(rng, SIZE), (0, 0), rng.uniform(2, 8))
    if kind < 0.58:
        return paint.pattern(rng, SIZE)
    surface = paint.surface(rng, SIZE, paint.color(rng, 20, 250, 0.5))
    return cv2.add(surface, paint.thrice(paint.clouds(rng, SIZE, 3) * 12), dtype=cv2.CV_8U)


@cache
def _textures() -> list[Picture]:
    return [skimage.data.brick(), skimage.data.grass(), skimage.data.gravel()]


def _thing(rng: Generator, center: complex, radius: float, light: complex) -> tuple[Floats, Mask]:
    """A body with a few limbs, rods and rings, each of its own material."""
    colors, whole = np.zeros((*SIZE, 3), np.float32), np.zeros(SIZE, bool)
    axis, girth = np.exp(1j * rng.uniform(0, 7)), radius * paint.log_uniform(rng, 0.1, 0.9)
    half = axis * (radius - girth + 1)
    parts = [_tube([center - half, center + half], girth * rng.uniform(0.7, 1.1, 2))]
    if rng.random() < 0.45:  # a can or a box
        along = (_PLACES - center) / axis
        parts = [np.sqrt(np.maximum(girth**2 - along.imag**2, 0)) * (np.abs(along.real) < radius * 0.8)]
    for _ in range(rng.integers(5)):
        start, way = center + half * rng.uniform(-1, 1), np.exp(1j * rng.uniform(0, 7))
        ring = start + way * girth + radius * 0.3 * np.exp(1j * np.linspace(0, 2 * np.pi, 10))
        limb = list(ring) if rng.random() < 0.25 else [start, start + way * radius * rng.uniform(0.4, 1)]
        thickness = paint.log_uniform(rng, 0.03, 0.35 if len(limb) == 2 else 0.08) * radius + 1
        parts.insert(rng.integers(len(parts) + 1), _tube(limb, np.full(len(limb), thickness)))
    material = _material(rng)
    for heights in parts:
        material = _material(rng) if rng.random() < 0.5 else material
        shade = _shade(heights, light)[..., None]
        colors[heights > 0] = (material * shade + rng.uniform(0, 90) * np.minimum(shade, 1.05) ** 30)[heights > 0]
        whole |= heights > 0
    return colors, whole


def _bowl(rng: Generator, center: complex, radius: float, light: complex) -> tuple[Floats, Mask]:
    """A vessel that is full of something grainy, which alone would be ground."""
    places, tilt = (_PLACES - center) / radius + 0.3j, rng.uniform(0.2, 0.6)
    depth = np.where(places.imag > 0, rng.uniform(0.8, 1.3), tilt)
    heights = radius * np.sqrt(np.maximum(1 - places.real**2 - (places.imag / depth) ** 2, 0))
    colors, opening = _material(rng) * _shade(heights, light)[..., None], np.hypot(places.real, places.imag / tilt)
    colors[opening < 1] = 225
    filling, tone = np.zeros((*SIZE, 3), np.uint8), np.array(paint.color(rng))
    for place in rng.random((900, 2)) * SIDE:
        for size, lightness in ((0.1, 0.4), (0.08, rng.uniform(0.7, 1)), (0.03, 1.15)):
            cv2.circle(filling, paint.pixel(place), round(size * radius), (tone * lightness).tolist(), -1, cv2.LINE_AA)
    colors[opening < 0.92] = filling[opening < 0.92]
    return colors, heights > 0


def _material(rng: Generator) -> Picture:
    kind = rng.random()
    if kind > 0.8:  # cloth, so that not all of it is taken for a person's
        left, top = rng.integers((60, 260), (160, 330))
        cloth = cv2.resize(_portraits()[0][0][top : top + 180, left : left + 180], SIZE)
        return cloth[..., rng.permutation(3)]
    if kind < 0.3:
        return paint.artwork(rng, SIZE)
    sheet = paint.surface(rng, SIZE, paint.color(rng))
    return paint.litter(rng, sheet, 30, 30) if kind < 0.5 else sheet


def _hand(rng: Generator, center: complex, radius: float, light: complex) -> list[tuple[Floats, Mask]]:
    """A hand that holds a thing of this radius: what lies behind that, and the thumb in front."""
    scale, side, curl = rng.uniform(0.7, 1.6), rng.choice([-1j, 1j]), rng.uniform(0, 0.5)
    ahead = np.exp(1j * rng.uniform(0, 7)) * scale
    palm = center - ahead * (30 + 0.6 * radius / scale)
    heights = [_tube(list(palm + ahead * np.array([-400, -45, 0, 12])), np.array([40, 22, 33, 30]) * scale)]
    for place in (-1.5, -0.5, 0.5, 1.5, None):
        root, bend = (-18 + 22 * side, 0.7) if place is None else (28 + 17 * place * side, place * rng.uniform(0, 0.2))
        ways = ahead * np.exp(side * (bend + np.arange(3) * (-curl if place is None else curl)))
        joints = palm + ahead * root + np.cumsum([0, *(ways * (32, 22, 17))])
        heights.append(1.5 * _tube(list(joints), np.array([11, 9.5, 8.5, 7]) * scale * (1.2 if place is None else 1)))
    tone, whole = SKIN ** rng.uniform(0.6, 1.5) * rng.uniform(70, 245), np.max(heights, axis=0)
    shade = _shade(whole, light) * (1 + 0.03 * paint.clouds(rng, SIZE, 30))
    colors = tone * shade[..., None] ** np.array([1.2, 1.15, 0.9])
    return [(colors, whole > 0), (colors, heights[-1] > 0)]


def _person(rng: Generator) -> tuple[Floats, Mask]:
    portrait, outline, face = _portraits()[rng.integers(2)]
    matrix = cv2.getRotationMatrix2D(face, rng.normal(0, 10), rng.uniform(0.4, 0.9))
    matrix[:, 2] += rng.uniform((0.2, 0.25), (0.8, 0.55)) * SIDE - face
    mask = cv2.fillPoly(np.zeros(portrait.shape[:2], np.uint8), [np.array(outline)], (1,))
    colors, mask = (cv2.warpAffine(each, matrix, SIZE) for each in (portrait, mask))
    return colors * rng.uniform(0.5, 1.1) * rng.uniform(0.9, 1.1, 3), mask > 0


@cache
def _portraits() -> list[tuple[Picture, list[tuple[int, int]], tuple[int, int]]]:
    admiral = cv2.imread(str(get_sample_data("grace_hopper.jpg", asfileobj=False)))
    return [(skimage.data.astronaut()[..., ::-1].copy(), _ASTRONAUT, (225, 115)), (admiral, _ADMIRAL, (260, 210))]


def _tube(joints: list[complex], radii: Floats) -> Floats:
    """The height of a round tube through these points."""
    squared = np.zeros(SIZE)
    for start, end, first, last in zip(joints, joints[1:], radii, radii[1:], strict=False):
        along = np.clip(((_PLACES - start) / (end - start)).real, 0, 1)
        radius = first + (last - first) * along
        squared = np.maximum(squared, radius**2 - np.abs(_PLACES - start - along * (end - start)) ** 2)
    return np.sqrt(squared)


def _shade(heights: Floats, light: complex) -> Floats:
    down, across = np.gradient(cv2.GaussianBlur(heights, (0, 0), 1.5))
    facing = (1 - across * light.real - down * light.imag) / np.sqrt(1 + across**2 + down**2)
    return np.clip(0.55 + 0.45 * facing, 0.3, 1.2)
