"""Families of printed things. Members of one family share a style, and twins differ in a single trait."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.random import Generator, default_rng

from cardcam.imaging.arrays import Picture
from cardcam.sources.demo import art, suits
from models.drawing import paint, pips
from models.drawing.paint import FONTS, Color, color, lettering, pixel, plain, stamp, words

WIDTH, HEIGHT = SIZE = (180, 252)  # every face is drawn at this size, and stretched to its family's length
MIDDLE = (WIDTH / 2, HEIGHT / 2)
ENDLESS = 10**6  # the number of values of a trait that is a seed

Traits = tuple[int, ...]
Draw = Callable[[Generator, Traits], Picture]


@dataclass(frozen=True)
class Kind:
    draw: Draw
    """Takes a generator that gives the style, so it must draw from it alike for all traits."""
    traits: Traits
    """How many values each trait has."""
    share: float
    lengths: tuple[float, float] = (1.35, 1.6)
    """In widths."""
    rounding: float = 0.07
    """The most that its corners are rounded, in widths."""
    thickness: float = 0.0
    """The most, in widths."""
    cornerless: bool = False
    """Whether it is round or six-sided. Then `draw` gives alpha too, within the ellipse that fills the face."""

    @property
    def is_dense(self) -> bool:
        """Whether each member has a picture of its own."""
        return self.traits[-1] == ENDLESS


@dataclass(frozen=True)
class Family:
    kind: Kind
    style: int
    length: float
    rounding: float

    @classmethod
    def any(cls, rng: Generator, kinds: tuple[Kind, ...] = ()) -> "Family":
        """Of these kinds, or else of cards."""
        kinds = kinds or KINDS
        return cls.of(rng, kinds[rng.choice(len(kinds), p=[kind.share for kind in kinds])])

    @classmethod
    def of(cls, rng: Generator, kind: Kind) -> "Family":
        return cls(kind, int(rng.integers(ENDLESS)), rng.uniform(*kind.lengths), kind.rounding * rng.uniform(0.4, 1))

    def member(self, rng: Generator) -> Traits:
        return tuple(int(rng.integers(count)) for count in self.kind.traits)

    def twin(self, rng: Generator, traits: Traits) -> Traits:
        changed = int(rng.integers(len(traits)))
        count = self.kind.traits[changed]
        step = int(rng.choice([1, 2, count - 2, count - 1, rng.integers(1, count)], p=[0.15, 0.3, 0.2, 0.15, 0.2]))
        return (*traits[:changed], (traits[changed] + step) % count, *traits[changed + 1 :])

    def face(self, traits: Traits) -> Picture:
        """Blue, green, red and alpha."""
        drawn = self.kind.draw(default_rng(self.style), traits)
        return drawn if self.kind.cornerless else np.dstack([drawn, rounded(round(self.rounding * WIDTH))])


@cache
def rounded(radius: int) -> Picture:
    alpha = np.zeros((HEIGHT, WIDTH), np.uint8)
    alpha[radius : HEIGHT - radius] = alpha[:, radius : WIDTH - radius] = 255
    for x in (radius, WIDTH - 1 - radius):
        for y in (radius, HEIGHT - 1 - radius):
            cv2.circle(alpha, (x, y), radius, (255,), -1, cv2.LINE_AA)
    return alpha


def font(style: Generator) -> str:
    return FONTS[style.integers(len(FONTS))]


def _both_ways(sheet: Picture, ink: Picture, at: tuple[float, float], size: tuple[float, float], fill: Color) -> None:
    stamp(sheet, ink, at, size, fill)
    stamp(sheet, cv2.flip(ink, -1), (WIDTH - at[0], HEIGHT - at[1]), size, fill)


def bordered(sheet: Picture, width: float, fill: Color) -> Picture:
    return cv2.rectangle(sheet, (0, 0), (WIDTH - 1, HEIGHT - 1), fill, max(round(2 * width), 1))


def _playing_card(style: Generator, traits: Traits) -> Picture:
    rank, suit = suits.RANKS[traits[0]], traits[1]
    paper = color(style, 232, 255, 0.1)
    fill = [color(style, 10, 50, 0.1), paint.hue(style.uniform(-10, 10), style.uniform(0.6, 0.95), 215)][suit % 2]
    pip, glyph = pips.pip(suit, int(style.integers(pips.DESIGNS))), lettering(rank, font(style))
    size, index = style.uniform(22, 44), style.uniform(17, 30) * (1.5 if style.random() < 0.12 else 1)
    across, down = style.uniform(30, 52), style.uniform(62, 88)
    corner, four, framed = style.uniform(6, 10) + index * 0.3, style.random() < 0.35, style.random() < 0.7
    tall, shared, seed = style.uniform(1, 1.25), style.random() < 0.7, int(style.integers(ENDLESS))
    sheet = plain(SIZE, paper)
    if rank in "JQK":
        _court(sheet, default_rng([seed, traits[0], suit % 2 if shared else suit]), default_rng(seed), framed)
        at, size = style.uniform((40, 28), (54, 52)), size * style.uniform(0.65, 0.9)
        for middle in (at, np.array(SIZE) - at):
            cv2.circle(sheet, pixel(middle), int(size * 0.7), paper, -1)
        _both_ways(sheet, pip, tuple(at), (size, size * tall), fill)
    else:
        size *= style.uniform(1, 2.6) if rank == "A" and style.random() < 0.5 else 1
        for column, row in suits.pip_places(rank):
            at = (MIDDLE[0] + column * across, MIDDLE[1] + row * down)
            stamp(sheet, cv2.flip(pip, -1) if row > 0 else pip, at, (size, size * tall), fill)
    for x in (corner, WIDTH - corner)[: 1 + four]:
        _both_ways(sheet, glyph, (x, 9 + index / 2), (index * (0.8 if rank == "10" else 0.62), index), fill)
        _both_ways(sheet, pip, (x, 12 + index * 1.35), (index * 0.6, index * 0.68), fill)
    return sheet


def _court(sheet: Picture, rng: Generator, style: Generator, framed: bool) -> None:
    inks: list[Color] = [(25, 25, 25), (40, 35, 205), (50, 190, 235), color(style, 40, 140), (245, 245, 245)]
    inks = inks if style.random() < 0.5 else [inks[0], *(color(style, 70, 190, 1.5) for _ in range(3)), inks[4]]
    left, top = pixel(style.uniform((22, 16), (32, 28)))
    robe = paint.litter(rng, plain((WIDTH - 2 * left, HEIGHT // 2 - top), inks[rng.integers(4)]), 22, 32, inks)
    paint.litter(rng, robe, 45, 7, inks)
    height, width = robe.shape[:2]
    figure = np.zeros((height, width), np.uint8)
    cv2.ellipse(figure, (width // 2, height), pixel(rng.uniform((52, 50), (85, 75))), 0, 0, 360, (1,), -1)
    head = np.array([width / 2 + rng.uniform(-6, 16), 36])
    cv2.ellipse(figure, pixel(head), pixel(rng.uniform((22, 30), (34, 40))), 0, 0, 360, (1,), -1)
    cv2.ellipse(robe, pixel(head + rng.uniform(-6, 6, 2)), (13, 16), 0, 0, 360, inks[4], -1)
    cv2.copyTo(robe, figure, sheet[top : HEIGHT // 2, left:-left])
    if framed:
        cv2.rectangle(sheet, (left, top), (WIDTH - left, HEIGHT - top), inks[3], 1)
    sheet[HEIGHT // 2 :] = cv2.flip(sheet[: HEIGHT // 2], -1)


@cache
def _demo_face(name: str) -> Picture:
    return cv2.resize(art.card(name, WIDTH), SIZE)


def _demo_card(style: Generator, traits: Traits) -> Picture:
    return _demo_face(suits.RANKS[traits[0]] + "SHCD"[traits[1]])


def _picture_card(style: Generator, traits: Traits) -> Picture:
    return _generated(traits[0])


@cache
def _generated(seed: int) -> Picture:
    return cv2.resize(art.generated_card(seed, WIDTH), SIZE)


def _number_card(style: Generator, traits: Traits) -> Picture:
    white, hues = color(style, 230, 255, 0.1), style.uniform((-12, 28, 110, 200), (8, 62, 175, 235))
    fill = paint.hue(hues[traits[1]] + 15 * (style.random() < 0.2), style.uniform(0.6, 1), style.uniform(160, 250))
    glyph = lettering(
        ["0", "8", "3", "6", "9", "5", "2", "7", "1", "4", "+2", "Ø", "⇄"][traits[0]], FONTS[style.integers(5)]
    )
    sheet, solid, size = plain(SIZE, fill), style.random() < 0.65, style.uniform(55, 120)
    axes = pixel(style.uniform((55, 65), (80, 110)))
    cv2.ellipse(
        sheet, pixel(np.array(MIDDLE)), axes, style.uniform(0, 40), 0, 360, white, -1 if solid else 6, cv2.LINE_AA
    )
    stamp(sheet, glyph, (MIDDLE[0] + 3, MIDDLE[1] + 3), (size * 0.75, size), (25, 25, 25))
    stamp(sheet, glyph, MIDDLE, (size * 0.75, size), fill if solid else white)
    _both_ways(sheet, glyph, (30, 32), (19, 25), white)
    return bordered(sheet, style.uniform(6, 14), white if style.random() < 0.8 else (20, 20, 20))


def _shape_card(style: Generator, traits: Traits) -> Picture:
    count, shape, filling, tone = traits
    paper, hues = color(style, 225, 255, 0.1), np.array([0, 135, 275]) + style.uniform(-20, 20, 3)
    fill = paint.hue(hues[tone], style.uniform(0.55, 0.95), style.uniform(110, 230, 3)[tone])
    around = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    x, y = np.cos(around), np.sin(around)
    power = [2, 0.55, 0.7][shape]
    x, y = np.sign(x) * np.abs(x) ** power, np.sign(y) * np.abs(y) ** power
    y = 0.75 * y + 0.35 * np.sin(4 * x) if shape == 2 else y
    reach, line, pitch = style.uniform((48, 20), (64, 28)), int(style.integers(2, 5)), int(style.integers(3, 7))
    ink = np.zeros((HEIGHT, WIDTH), np.uint8)
    for row in np.arange(count + 1) - count / 2:
        points = (np.c_[x, y] * reach + MIDDLE + (0, row * 2.6 * reach[1])).astype(np.int32)
        cv2.fillPoly(ink, [points], (255 * (filling > 0),))
        if filling == 1:
            band = ink[points[:, 1].min() : points[:, 1].max() + 1]
            band[:, np.arange(WIDTH) % pitch > 0] = 0
        cv2.polylines(ink, [points], True, (255,), line, cv2.LINE_AA)
    sheet = plain(SIZE, paper)
    stamp(sheet, ink, MIDDLE, SIZE, fill)
    return sheet


def _trading_card(style: Generator, traits: Traits) -> Picture:
    """The frames of a series are alike, but for one of a few colors. In some series, the art leans to that color."""
    own, tones = default_rng(traits), [color(style, 30, 210) for _ in range(5)]
    tone = tones[own.integers(5) * (style.random() < 0.5)]
    sheet, leaning = paint.surface(style, SIZE, tone), 0.7 * style.random() * own.random()
    left, top, bottom = pixel(style.uniform((15, 22, 125), (24, 34, 150)))
    window = sheet[top:bottom, left:-left]
    window[:] = cv2.addWeighted(paint.artwork(own, window.shape[1::-1]), 1 - leaning, window, 0.7 * leaning, 0)
    cv2.rectangle(sheet, (left, top), (WIDTH - left, bottom), color(style), int(style.integers(1, 4)))
    cv2.rectangle(sheet, (left, bottom + 14), (WIDTH - left, HEIGHT - 24), color(style, 150, 250, 0.4), -1)
    pitch = int(style.integers(8, 14))
    for y in (top - 8, bottom + 7, *range(bottom + 24, HEIGHT - 30, pitch)[: own.integers(2, 8)]):
        length = own.uniform(0.6, 1) * (WIDTH - 2 * left - 8)
        stamp(sheet, words(own, int(length / 5)), (left + 4 + length / 2, y), (length, pitch * 0.8), (25, 25, 25))
    edge = [color(style, 5, 35, 0.1), color(style, 225, 250, 0.1), color(style, 120, 230, 1.6)][
        style.choice(3, p=[0.5, 0.15, 0.35])
    ]
    return bordered(sheet, style.uniform(5, 12), edge)


def _cover(style: Generator, traits: Traits) -> Picture:
    """Of a book or a film: a picture, often of people, with a title, small print, and at times a band."""
    own = default_rng(traits)
    sheet = paint.artwork(own, SIZE)
    for _ in range(own.integers(1, 4) * (own.random() < 0.4)):
        paint.person(own, sheet, own.uniform(0.08, 0.28))
    if own.random() < 0.5:
        fading = np.clip(0.5 + paint.clouds(own, SIZE, 2, 4), 0, 1)
        sheet = cv2.blendLinear(
            sheet, plain(SIZE, color(own, *((0, 40) if own.random() < 0.7 else (200, 255)))), fading, 1 - fading
        )
    for top in own.choice([0, 0, 0.4, 0.9], own.integers(3)) * HEIGHT:
        cv2.rectangle(sheet, (0, int(top)), (WIDTH, int(top + own.uniform(8, 45))), color(own), -1)
    for line in range(own.integers(2, 7)):
        size = (own.uniform(80, 170), paint.log_uniform(own, *((5, 14) if line else (16, 45))))
        stamp(sheet, words(own, int(size[0] / size[1]) + 2), (MIDDLE[0], own.uniform(0, HEIGHT)), size, color(own))
    return bordered(sheet, style.uniform(1, 7), color(style)) if style.random() < 0.3 else sheet


def _banknote(style: Generator, traits: Traits) -> Picture:
    own, size = default_rng(traits), (HEIGHT, WIDTH)
    tint, paper = own.uniform(0, 360), color(style, 215, 250, 0.15)
    engraving = cv2.cvtColor(paint.artwork(own if style.random() < 0.5 else style, size), cv2.COLOR_BGR2GRAY)
    engraving = cv2.addWeighted(engraving, 0.7, paint.artwork(own, size)[..., 1], 0.4, 0)
    engraving[:, : int(style.uniform(0, 90))] //= 6
    engraving[:, HEIGHT - int(style.uniform(1, 50)) :] //= 6
    engraving = cv2.convertScaleAbs(
        bordered(engraving.T.copy(), style.uniform(0, 10), (0,)).T, alpha=style.uniform(0.5, 1)
    )
    sheet = plain(size, paper)
    stamp(sheet, engraving, MIDDLE[::-1], size, paint.hue(tint, style.uniform(0.3, 0.8), style.uniform(90, 210)))
    value = lettering(str(own.choice([5, 10, 20, 50, 100, 200, 500])), font(style))
    for at in style.uniform((20, 20), (232, 160), (3, 2)):
        height = style.uniform(18, 45)
        stamp(
            sheet, value, tuple(at), (height * 0.6 * value.shape[1] / value.shape[0], height), paint.hue(tint, 0.7, 120)
        )
    paint.litter(style, sheet, 4, 20)
    for at, sides in style.uniform(
        [(5, 5), (12, 18)], [(225, 150), (40, 50)], (style.integers(4), 2, 2)
    ):  # flags and foils
        panel = sheet[int(at[1]) : int(at[1] + sides[1]), int(at[0]) : int(at[0] + sides[0])]
        panel[:] = paint.litter(style, plain(panel.shape[1::-1], color(style, 40, 200, 1.5)), 4, 5)
    if style.random() < 0.5:  # folds
        sheet = cv2.multiply(sheet, paint.thrice(np.exp(0.09 * paint.clouds(style, size, 9, 3))), dtype=cv2.CV_8U)
    return np.ascontiguousarray(np.rot90(sheet))


def _package(style: Generator, traits: Traits) -> Picture:
    """One brand's flavors: the same logo, in another color or with another picture."""
    base = color(style, 225, 255, 0.1) if style.random() < 0.6 else color(style)
    accent, own = (
        paint.hue(style.uniform(0, 360) + 72 * traits[0], 0.85, style.uniform(130, 230)),
        default_rng(traits[1]),
    )
    sheet = plain(SIZE, base if style.random() < 0.8 else accent)
    paint.litter(style, sheet, 6, 70, [accent, accent, color(style)])
    top = int(style.uniform(90, 150))
    inset = np.zeros((90, 130), np.uint8)
    cv2.ellipse(inset, (65, 45), pixel(own.uniform((45, 32), (65, 45))), 0, 0, 360, (1,), -1)
    cv2.copyTo(paint.artwork(own, (130, 90)), inset, sheet[top : top + 90, 25:155])
    stamp(
        sheet,
        words(style, 5),
        (MIDDLE[0], style.uniform(35, 80)),
        tuple(style.uniform((100, 18), (160, 40))),
        color(style, 0, 120),
    )
    stamp(sheet, words(own, 9), (MIDDLE[0], top - 8), (130, 13), color(style, 0, 90))
    return sheet


def as_tile(rng: Generator, face: Picture) -> Picture:
    """A playing card's pips without its indices, as on a floor or a tablecloth, often between joints."""
    colors, (across, down) = face[..., :3].copy(), pixel(np.multiply(SIZE, (0.2, 0.3)))
    paper = np.median(colors[:, :6], axis=(0, 1))
    for rows in (np.s_[:down], np.s_[-down:]):
        colors[rows, :across] = colors[rows, -across:] = paper
    joint, width = color(rng, 20, 170, 0.1), rng.uniform(1, 6)
    if rng.random() < 0.3:
        cv2.line(colors, (0, HEIGHT // 2), (WIDTH, HEIGHT // 2), joint, round(2 * width))
    return np.dstack([bordered(colors, width, joint) if rng.random() < 0.6 else colors, face[..., 3]])


def back(style: Generator) -> Picture:
    return bordered(paint.pattern(style, SIZE), style.uniform(0, 14), color(style, 230, 255, 0.1))


PLAYING_CARD = Kind(_playing_card, (13, 4), 0.36, (1.35, 1.75))
DEMO_CARD = Kind(_demo_card, (13, 4), 0.04)
NUMBER_CARD = Kind(_number_card, (13, 4), 0.11)
SHAPE_CARD = Kind(_shape_card, (3, 3, 3, 3), 0.07)
TRADING_CARD = Kind(_trading_card, (ENDLESS,), 0.15)
KINDS = (
    PLAYING_CARD,
    DEMO_CARD,
    Kind(_picture_card, (120,), 0.02),
    NUMBER_CARD,
    SHAPE_CARD,
    TRADING_CARD,
    Kind(_cover, (ENDLESS,), 0.09, (1.0, 1.6), 0.01),
    Kind(_banknote, (ENDLESS,), 0.09, (1.7, 2.3), 0.005),
    Kind(_package, (5, ENDLESS), 0.07, (1.2, 2.8), 0.02),
)
