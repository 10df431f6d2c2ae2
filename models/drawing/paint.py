"""Colors, textures and lettering.

The sample photographs are scikit-image's (public domain or CC0) and scikit-learn's two (CC BY 2.0, credited there to
danielbuechele). The fonts are Matplotlib's DejaVu and STIX.
"""

from functools import cache
from importlib.resources import files

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from cardcam.imaging.arrays import Floats, Picture, Points

Color = tuple[float, ...]

_SAMPLES = {
    ("skimage", "data"): "astronaut.png brick.png camera.png chelsea.png coffee.png coins.png grass.png gravel.png"
    " ihc.png rocket.jpg retina.jpg text.png",
    ("sklearn", "datasets/images"): "china.jpg flower.jpg",
}
FONTS = (
    "DejaVuSans", "DejaVuSans-Bold", "DejaVuSans-BoldOblique", "DejaVuSansMono", "DejaVuSansMono-Bold", "DejaVuSerif",
    "DejaVuSerif-Bold", "DejaVuSerif-BoldItalic", "STIXGeneral", "STIXGeneralBol",
)  # fmt: skip
_LETTERS = list("AEKMQRSTJ0123456789aabcdeeghilmnnooprrsttu     ")


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def turn(angle: float) -> Floats:
    """Turns row vectors clockwise on screen."""
    return np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])


def color(rng: Generator, darkest: float = 0, lightest: float = 255, vivid: float = 1) -> Color:
    tint = rng.uniform(-120, 120, 3) * vivid * rng.random() ** 1.3
    return tuple(np.clip(rng.uniform(darkest, lightest) + tint, 0, 255).tolist())


def hue(degrees: float, saturation: float, value: float) -> Color:
    return tuple(
        cv2.cvtColor(np.array([[[degrees % 360, saturation, value]]], np.float32), cv2.COLOR_HSV2BGR)[0, 0].tolist()
    )


def plain(size: tuple[int, int], fill: Color) -> Picture:
    return cv2.rectangle(np.empty((size[1], size[0], 3), np.uint8), (0, 0), size, fill, -1)


def clouds(rng: Generator, size: tuple[int, int], across: int, down: int = 0) -> Floats:
    """Smooth noise of about unit strength, with this many bumps."""
    return cv2.resize(rng.standard_normal((down or across, across), np.float32), size, interpolation=cv2.INTER_CUBIC)


def thrice(gray: Floats) -> Floats:
    return cv2.merge([gray.astype(np.float32)] * 3)


def pixel(point: Points) -> list[int]:
    return [round(float(value)) for value in point]


@cache
def _photographs() -> list[Picture]:
    paths = [files(package) / folder / name for (package, folder), names in _SAMPLES.items() for name in names.split()]
    return [np.array(Image.open(str(path)).convert("RGB"))[..., ::-1].copy() for path in paths]


def photograph(rng: Generator, size: tuple[int, int]) -> Picture:
    """A turned and recolored piece of a sample photograph."""
    source = _photographs()[rng.integers(len(_photographs()))]
    linear = turn(rng.uniform(0, 7) * (rng.random() < 0.6)) * min(log_uniform(rng, 60, 420) / max(size), 2)
    matrix = np.c_[linear, rng.uniform(0.2, 0.8, 2) * source.shape[1::-1] - linear @ size / 2]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    piece = cv2.warpAffine(source, matrix, size, flags=flags, borderMode=cv2.BORDER_REFLECT)
    mixing = np.eye(3)[rng.permutation(3) if rng.random() < 0.5 else [0, 1, 2]] * rng.uniform(0.7, 1.2, (3, 1))
    return cv2.transform(piece, np.c_[mixing * rng.uniform(0.5, 1.2), rng.uniform(-20, 20, 3) + rng.uniform(-10, 50)])


@cache
def lettering(text: str, font: str) -> Picture:
    """The ink of some text, cropped tight."""
    face = ImageFont.truetype(str(files("matplotlib") / "mpl-data/fonts/ttf" / f"{font}.ttf"), 72)
    sheet = Image.new("L", (72 * len(text) + 40, 130))
    ImageDraw.Draw(sheet).text((20, 10), text, 255, face)
    return np.array(sheet.crop(sheet.getbbox()))


def words(rng: Generator, length: int) -> Picture:
    """A stretch of one of a few lines of nonsense."""
    line = _line(int(rng.integers(60)))
    start = rng.integers(line.shape[1] - 40 * length)
    return line[:, start : start + 40 * length]


@cache
def _line(seed: int) -> Picture:
    text = "".join(np.random.default_rng(seed).choice(_LETTERS, 90))
    return lettering(text.upper() if seed % 3 == 0 else text, FONTS[seed % len(FONTS)])


def stamp(sheet: Picture, ink: Picture, center: tuple[float, float], size: tuple[float, float], fill: Color) -> None:
    """Print `ink`, stretched to `size`. What would cross the sheet's edge is moved in."""
    width, height = (int(min(max(side, 1), room)) for side, room in zip(size, sheet.shape[1::-1], strict=True))
    left = int(min(max(center[0] - width / 2, 0), sheet.shape[1] - width))
    top = int(min(max(center[1] - height / 2, 0), sheet.shape[0] - height))
    share = cv2.resize(ink, (width, height), interpolation=cv2.INTER_AREA) * np.float32(1 / 255)
    part = sheet[top : top + height, left : left + width]
    part[:] = cv2.blendLinear(plain((width, height), fill), part, share, 1 - share)


def litter(rng: Generator, sheet: Picture, count: int, largest: float, colors: list[Color] | None = None) -> Picture:
    """Ovals, polygons, bars and words, one over another."""
    size = np.array(sheet.shape[1::-1])
    for _ in range(count):
        center, radius, kind = rng.random(2) * size, max(2.0, largest * rng.random() ** 2), rng.random()
        fill = colors[rng.integers(len(colors))] if colors else color(rng)
        if kind < 0.35:
            axes = pixel(np.array([radius, radius * rng.uniform(0.2, 1)]))
            cv2.ellipse(sheet, pixel(center), axes, rng.uniform(0, 180), 0, 360, fill, -1, cv2.LINE_AA)
        elif kind < 0.6:
            points = center + rng.uniform(-1.5, 1.5, (rng.choice([3, 5, 6]), 2)) * radius
            cv2.fillPoly(sheet, [points.astype(np.int32)], fill, cv2.LINE_AA)
        elif kind < 0.88:
            end = center + rng.uniform(-2.5, 2.5, 2) * largest
            cv2.line(sheet, pixel(center), pixel(end), fill, int(rng.uniform(1, max(2, radius / 3))), cv2.LINE_AA)
        else:
            stamp(sheet, words(rng, 6), tuple(center), (3 * radius + 9, radius * 0.7 + 3), fill)
    return sheet


def surface(rng: Generator, size: tuple[int, int], base: Color) -> Picture:
    """Cloth, wood, cork, marble or paper."""
    grain = clouds(rng, size, int(log_uniform(rng, 2, 90)), int(log_uniform(rng, 2, 90))) * 22 * rng.random() ** 2
    grain += clouds(rng, size, int(rng.integers(40, 200))) * 25 * rng.random() ** 3
    grain *= 0.25 + np.mean(base) / 200
    return cv2.add(plain(size, base), thrice(grain), dtype=cv2.CV_8U)


def pattern(rng: Generator, size: tuple[int, int]) -> Picture:
    """Stripes, checks or a lattice."""
    count = int(log_uniform(rng, 4, 50))
    rows, columns = np.indices((count, count))
    cells = [(rows + columns) % 2, rows % 2, (rows % 4 == 0) | (columns % 4 == 0), rows % 5 == 0][rng.integers(4)]
    colors = np.array([color(rng), color(rng)], np.uint8)
    flat = cv2.resize(colors[cells.astype(int)], size, interpolation=cv2.INTER_NEAREST)
    matrix = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), rng.uniform(0, 90), 1.3)
    return cv2.warpAffine(flat, matrix, size, borderMode=cv2.BORDER_REFLECT)


def artwork(rng: Generator, size: tuple[int, int]) -> Picture:
    """An illustration."""
    sheet = photograph(rng, size) if rng.random() < 0.75 else surface(rng, size, color(rng))
    if rng.random() < 0.5:
        share = np.clip(0.5 + clouds(rng, size, 3) * rng.uniform(1, 8), 0, 1)
        sheet = cv2.blendLinear(sheet, photograph(rng, size), share, 1 - share)
    return litter(rng, sheet, int(rng.integers(7)), max(size) / 5)


def backdrop(rng: Generator, size: tuple[int, int]) -> Picture:
    """A table or a room."""
    kind = rng.random()
    if kind < 0.25:
        return artwork(rng, size)
    if kind < 0.33:
        return pattern(rng, size)
    darkest, lightest, vivid = [(5, 55, 0.2), (170, 250, 0.2), (30, 220, 1)][rng.integers(3)]
    sheet = surface(rng, size, color(rng, darkest, lightest, vivid))
    return litter(
        rng, sheet, int(rng.integers(6, 50) if kind < 0.48 else rng.integers(4) * (kind < 0.7)), max(size) / 2
    )


def person(rng: Generator, wall: Picture, head_radius: float) -> Picture:
    """Draw a head and shoulders. The radius is a share of the picture's width."""
    size = (wall.shape[1], wall.shape[0])
    head, radius = rng.uniform((0.2, 0.1), (0.8, 0.6)) * size, head_radius * size[0]
    shirt = pattern(rng, size) if rng.random() < 0.4 else surface(rng, size, color(rng))
    torso = np.zeros(size[::-1], np.uint8)
    cv2.ellipse(torso, pixel(np.add(head, (0, 4.6 * radius))), pixel((2.8 * radius, 3.4 * radius)), 0, 0, 360, (1,), -1)
    cv2.copyTo(shirt, torso, wall)
    skin = rng.uniform(60, 240) * np.array([0.62, 0.74, 1])
    cv2.ellipse(
        wall, pixel(head - (0, 0.3 * radius)), pixel((1.1 * radius,) * 2), 0, 0, 360, color(rng, 5, 90, 0.2), -1
    )
    cv2.ellipse(wall, pixel(head), pixel((0.9 * radius, 1.2 * radius)), 0, 0, 360, skin.tolist(), -1, cv2.LINE_AA)
    for place in ((-0.38, -0.15), (0.38, -0.15), (0, 0.62)):
        at, axes = head + np.multiply(place, radius), (0.22 * radius, 0.08 * radius)
        cv2.ellipse(wall, pixel(at), pixel(axes), 0, 0, 360, (0.35 * skin).tolist(), -1, cv2.LINE_AA)
    return wall
