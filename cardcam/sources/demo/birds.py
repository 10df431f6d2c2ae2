"""Picture cards: a bird on a branch. Unlike most of an ordinary deck, none looks the same after a half turn."""

import colorsys
from dataclasses import dataclass
from random import Random

from cardcam.sources.demo.pen import INK, PAPER, Color, Pen, box

_FRAME = (27.5, 40.0)  # mm from the center


@dataclass(frozen=True)
class Palette:
    sky: Color = (226, 240, 247)
    sun: Color = (70, 140, 238)
    hills: Color = (176, 190, 150)
    leaves: Color = (84, 112, 52)
    plumage: Color = (104, 62, 30)
    breast: Color = (84, 168, 244)


@dataclass(frozen=True)
class BirdScene:
    """Positions are millimeters from the card's center, and angles are degrees clockwise."""

    perch: tuple[float, float]
    """Where the feet are."""
    sun: tuple[float, float]
    lean: float
    tail: float
    wing: float
    branch: float
    crest: bool = False
    size: float = 1.0
    facing: int = 1
    sun_radius: float = 7.5
    horizon: float = 27.0
    palette: Palette = Palette()


# The same bird in the same colors, so that only its pose tells the ten apart.
FLOCK = {
    "Alba": BirdScene((0, 16), (-15, -27), lean=0, tail=0, wing=0, branch=-8),
    "Bruno": BirdScene((3, 21), (14, -28), lean=-14, tail=-18, wing=4, branch=6, crest=True),
    "Cleo": BirdScene((-2, 9), (15, 24), lean=18, tail=38, wing=0, branch=-14),
    "Dario": BirdScene((2, 14), (15, -29), lean=4, tail=10, wing=68, branch=12),
    "Edda": BirdScene((-4, 23), (-2, -28), lean=12, tail=55, wing=10, branch=0, crest=True),
    "Felix": BirdScene((5, 6), (-16, -10), lean=-18, tail=-10, wing=0, branch=16),
    "Greta": BirdScene((-1, 25), (-16, -28), lean=22, tail=12, wing=84, branch=-12),
    "Hugo": BirdScene((-5, 12), (18, -14), lean=-20, tail=-24, wing=30, branch=-20, crest=True),
    "Ines": BirdScene((-1, 18), (-15, -16), lean=30, tail=0, wing=0, branch=18),
    "Jonas": BirdScene((-1, 4), (-14, 22), lean=8, tail=-20, wing=48, branch=4, crest=True),
}


def random_scene(seed: int) -> BirdScene:
    """A scene that differs from every other seed's in pose, layout and colors."""
    between = Random(seed).uniform  # unlike NumPy's generators, it gives the same numbers in every version

    def color(saturation: tuple[float, float], value: tuple[float, float]) -> Color:
        red, green, blue = colorsys.hsv_to_rgb(between(0, 1), between(*saturation), between(*value))
        return round(255 * blue), round(255 * green), round(255 * red)

    return BirdScene(
        perch=(between(-8, 8), between(0, 28)),
        sun=(between(-19, 19), between(-32, 6)),
        lean=between(-22, 34),
        tail=between(-25, 55),
        wing=between(0, 90),
        branch=between(-25, 25),
        crest=between(0, 1) < 0.5,
        size=between(0.75, 1.1),
        facing=1 if between(0, 1) < 0.5 else -1,
        sun_radius=between(5, 11),
        horizon=between(5, 32),
        palette=Palette(
            sky=color((0.04, 0.25), (0.92, 1)),
            sun=color((0.55, 0.9), (0.8, 1)),
            hills=color((0.2, 0.55), (0.6, 0.9)),
            leaves=color((0.5, 0.8), (0.35, 0.6)),
            plumage=color((0.55, 0.9), (0.25, 0.6)),
            breast=color((0.4, 0.85), (0.85, 1)),
        ),
    )


def draw_scene(card: Pen, scene: BirdScene) -> None:
    colors = scene.palette
    pen = card.at(0, 0, stretch=scene.facing)
    pen.fill(box(*_FRAME), colors.sky)
    pen.at(0, scene.horizon).fill("M-30 2 C-18 -9 -8 -3 2 1 C12 5 20 -5 30 -4 L30 50 L-30 50", colors.hills)
    pen.dot(*scene.sun, scene.sun_radius, colors.sun)
    branch = pen.at(*scene.perch, turn=scene.branch)
    branch.fill("M-42 1 Q-18 -2.4 0 -.6 Q12 .4 23 -2.6 Q12 2.2 0 1.6 Q-18 .8 -42 5.4", INK)
    for x, y, turn in ((22, -2.2, -30), (16, -0.4, 40), (9, 0.8, 65), (-14, 1, 115), (-21, 2, 70)):
        leaf = branch.at(x, y, turn=turn)
        leaf.fill("M0 0 Q4 -4 10 0 Q4 4 0 0", colors.leaves)
        leaf.stroke("M1.5 0 L7.5 0", colors.sky, 0.2)
    feet = pen.at(*scene.perch, scene.size)
    feet.stroke("M-2.6 -8 L-1.6 0 M1.6 -8 L2 0 M-3 0 L3.6 0", INK, 0.7)
    _draw_bird(feet.at(0, -13, turn=scene.lean), scene)
    card.erase_outside(*_FRAME)
    card.stroke(box(*_FRAME), INK, 0.4)


def _draw_bird(pen: Pen, scene: BirdScene) -> None:
    colors = scene.palette
    tail = pen.at(-8, 4, turn=scene.tail)
    tail.fill("M3 -4 L-16 6 Q-15 8.6 -12.6 8.6 Q-12.4 11 -9.6 11.6 L4 1", colors.plumage)
    tail.stroke("M-3 2 L-12.6 8.6", colors.sky, 0.25)
    if scene.crest:
        pen.fill("M9 -19 Q4 -26 -3 -25.6 Q0 -23.6 .6 -22 L-3.4 -21.6 Q0 -19.6 1 -15", colors.plumage)
    pen.fill("M12.4 -16.2 L19 -13.6 L12.4 -11.8", INK)
    pen.fill("M-12 5 C-8 -2 -2 -6 -.4 -13 C1.4 -22 13.6 -21.6 13.4 -13 C13.2 -9 14.6 -6 13 -1 C10 9 -3 11 -12 5",
             colors.plumage)  # fmt: skip
    pen.fill("M13.3 -11.6 C13.4 -8 14.6 -6 13 -1 C10.6 7 2 9.6 -5.4 7.8 C3 4 3.6 -12 13.3 -11.6", colors.breast)
    pen.dot(8.6, -15, 1.5, PAPER)
    pen.dot(8.9, -15, 0.9, INK)
    wing = pen.at(3, -5, turn=scene.wing)
    outline = "M1 -1.6 C-6 -6 -14 2 -19 9.4 C-8 10 5 7 1 -1.6"
    wing.fill(outline, colors.plumage)
    wing.stroke(outline + "M-3 1 Q-8 5 -14 7.4 M-1.6 3.4 Q-5 6.4 -9.6 7.8 M-5.4 -.4 Q-9 2 -12.4 5", colors.sky, 0.3)
