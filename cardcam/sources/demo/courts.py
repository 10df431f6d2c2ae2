"""Jacks, queens and kings. Each is drawn from the waist up, then repeated upside down."""

from cardcam.sources.demo.pen import INK, PAPER, Color, Pen, box
from cardcam.sources.demo.suits import BLUE, GOLD, RED, SUITS, draw_pip

_SKIN: Color = (214, 232, 253)
_STEEL: Color = (232, 222, 212)
_GREEN: Color = (84, 128, 40)
_BROWN: Color = (44, 92, 156)
_LINE = 0.3  # mm
_FRAME = (21.3, 37.0)  # mm from the center

# Per suit: the robe, its sleeves and the hair.
_COLORS = {"S": (BLUE, INK, _STEEL), "H": (RED, GOLD, _BROWN), "D": (GOLD, RED, GOLD), "C": (_GREEN, BLUE, INK)}


def draw_court(pen: Pen, rank: str, suit: str) -> None:
    robe, sleeves, hair = _COLORS[suit]
    if rank == "J":
        robe, sleeves = sleeves, robe
    facing = 1 if (SUITS.index(suit) + "JQK".index(rank)) % 2 else -1
    _draw_robe(pen, rank, suit, robe, sleeves)
    head = pen.at(0.5, -22, 1.08, 3 * facing, stretch=facing)
    {"J": _draw_jack, "Q": _draw_queen, "K": _draw_king}[rank](head, hair, RED if robe == GOLD else robe)
    held = pen.at(15.6, -9, turn=2)
    {"J": _draw_halberd, "Q": _draw_flower, "K": _draw_sword}[rank](held)
    held.fill("M-2.4 -2 Q0 -3.2 2.2 -2 Q3 0 2.2 2.2 Q0 3.2 -2.4 2 Q-3.2 0 -2.4 -2", _SKIN, _LINE)
    held.stroke("M-.2 -1.1 L2.5 -1.1 M-.2 0 L2.6 0 M-.2 1.1 L2.5 1.1", INK, 0.2)
    draw_pip(pen.at(-15, -29.6, 5.3), suit)
    pen.erase_outside(*_FRAME)
    pen.repeat_upside_down()
    pen.stroke(box(*_FRAME), BLUE, 0.4)
    sash = pen.at(0, 0, turn={"J": 7, "Q": 0, "K": -7}[rank])
    sash.fill(box(20.9, 1.9), GOLD, _LINE)
    for step in range(-4, 5):
        draw_pip(sash.at(4.4 * step, 0, 1.4, 90), "D", RED if step % 2 else BLUE)


def _draw_robe(pen: Pen, rank: str, suit: str, robe: Color, sleeves: Color) -> None:
    trim = RED if robe == GOLD else GOLD
    for side in (pen, pen.at(0, 0, stretch=-1)):
        side.fill("M0 -15 L7 -15 C16 -14 21 -10 22 -3 L22 1 L0 1", sleeves, _LINE)
        for step in range(3):
            side.at(2.7 * step, 1.5 * step).stroke("M12.5 -12.3 Q15.5 -7 14.6 1", PAPER, 0.45)
        side.fill("M0 -16 L6 -16 L11.5 -14 Q14 -7 12 1 L0 1", robe, _LINE)
        side.fill("M5.5 -16 L8.6 -15.2 Q8.6 -7 5.6 1 L2.4 1 Q5.6 -7 5.5 -16", PAPER if rank == "K" else trim, _LINE)
        for x, y in ((7, -13), (6.7, -10), (6.1, -7), (5.3, -4)):
            draw_pip(side.at(x, y, 0.8), "S" if rank == "K" else "D", INK)
        for pearl in ((10.3, -11.0), (10.4, -7.6), (9.8, -4.2)):
            side.dot(*pearl, 0.7, PAPER)
    draw_pip(pen.at(0, -6.2, 2.5), suit, PAPER)
    pen.fill("M-6 -16 Q0 -14 6 -16 L6.2 -13.2 Q0 -6.6 -6.2 -13.2", trim if rank == "K" else PAPER, _LINE)
    for turn in range(-36, 37, 12):
        pen.at(0, -19, turn=turn).dot(0, 7.7, 0.45, BLUE)


def _draw_face(pen: Pen) -> None:
    """Three-quarter view, looking toward +x."""
    pen.fill("M-2.3 3 L2.3 3 L2.7 7.4 Q0 9.6 -2.9 7.4", _SKIN, _LINE)
    pen.fill("M-4.4 -5.5 L4.6 -5.5 C5.2 0 4.4 5.8 .8 5.8 C-3 5.8 -4.8 1 -4.4 -5.5", _SKIN, _LINE)
    for x, stretch in ((-1.5, 1.0), (2.9, -0.85)):
        eye = pen.at(x, -1.4, stretch=stretch)
        eye.fill("M-1.3 0 Q0 -1.1 1.3 0 Q0 .9 -1.3 0", PAPER, 0.2)
        eye.stroke("M-1.5 -1.1 Q0 -2 1.4 -1.2", INK, _LINE)
        pen.dot(x + 0.3, -1.45, 0.48, INK)
    pen.stroke("M1.1 -2.2 Q1.2 -.4 2.1 1.2 Q1.4 1.9 .3 1.5", INK, 0.25)
    pen.fill("M-.6 3.2 Q1 2.4 2.4 3.1 Q1 4.4 -.6 3.2", RED)


def _draw_king(pen: Pen, hair: Color, cloth: Color) -> None:
    for side in (pen, pen.at(0, 0, stretch=-1)):
        side.fill("M0 -6 L5.8 -6 Q6.4 -1 7.4 3 C9 7 3.6 8 3.4 4 L0 4", hair, _LINE)
        side.stroke("M5.2 -4 Q5.5 0 6.4 3.4 C7 5.8 4.8 6 4.9 4.4", PAPER if hair == INK else INK, 0.2)
    _draw_face(pen)
    pen.fill("M-4.2 .6 Q-2.6 4.6 .9 4.4 Q3.6 4.4 4.6 .8 Q5.2 7 1 10.2 Q-4.4 7.4 -4.2 .6", hair, _LINE)
    pen.stroke("M-2 5 Q-1.6 7 -.4 8.2 M.9 5.4 L1 8.8 M3.2 5 Q3.2 6.6 2.2 8", PAPER if hair == INK else INK, 0.2)
    for stretch in (1, -1):
        pen.at(1, 2.1, stretch=stretch).fill("M0 -.2 Q1.6 -.6 3.4 1.2 Q1.4 1.6 0 .5", hair, 0.2)
    pen.fill("M-6 -6 C-7 -14 7 -14 6 -6", cloth, _LINE)
    pen.fill("M-5.8 -5 L-7.8 -11.6 L-4.6 -8.6 L-3.6 -12 L-1.6 -8.8 L0 -12.4 L1.6 -8.8 L3.6 -12 L4.6 -8.6 L7.8 -11.6"
             "L5.8 -5", GOLD, _LINE)  # fmt: skip
    _draw_headband(pen)


def _draw_queen(pen: Pen, hair: Color, cloth: Color) -> None:
    pen.fill("M-5.6 -7 C-8.6 -2 -8 4 -10 8.6 Q0 5 9.4 8.6 C7.6 4 8.4 -2 5.6 -7", cloth, _LINE)
    pen.fill("M-5 -6 C-7 -1 -5.4 3 -7 7.6 Q0 6 6.6 7.6 C5.4 3 7 -1 5 -6", hair, _LINE)
    _draw_face(pen)
    pen.fill("M-5 -5.6 L5 -5.6 L5 -1.6 Q3.8 -4 .8 -4.8 Q-3 -4 -4.8 .4", hair, 0.2)
    pen.dot(-4, 2.6, 0.7, GOLD, 0.2)
    pen.fill("M-5.4 -5 L-6.6 -10 Q-4 -7 -3.2 -10.8 Q-1.4 -7.4 0 -11.8 Q1.4 -7.4 3.2 -10.8 Q4 -7 6.6 -10 L5.4 -5", GOLD,
             _LINE)  # fmt: skip
    for x, y in ((-6.6, -10.3), (-3.2, -11.2), (0, -12.1), (3.2, -11.2), (6.6, -10.3)):
        pen.dot(x, y, 0.7, PAPER, 0.2)
    _draw_headband(pen)


def _draw_jack(pen: Pen, hair: Color, cloth: Color) -> None:
    pen.fill("M-5.6 -6 Q-6.2 -2 -7.4 1.6 C-8 5 -4 5.6 -3 3.4 L4 3 C7 4.6 7 0 5.4 -6", hair, _LINE)
    _draw_face(pen)
    pen.fill("M-5.6 -5.4 L-8 -9.6 C-6 -12.4 5 -12.6 8.2 -9 L5.6 -5.4", cloth, _LINE)
    pen.fill("M3.4 -6.4 C2 -12 -3 -14 -8.4 -12.6 C-4 -11.4 -2 -7.6 3.4 -6.4", PAPER, _LINE)
    pen.stroke("M3.4 -6.4 Q-1 -11.4 -6 -12.4", INK, 0.2)
    _draw_headband(pen)


def _draw_headband(pen: Pen) -> None:
    pen.fill("M-6 -6.9 Q0 -7.9 6 -6.9 L5.6 -4.7 Q0 -5.6 -5.6 -4.7", GOLD, _LINE)
    for step in range(-2, 3):
        pen.dot(2.2 * step, -6.25 + 0.07 * step**2, 0.55, BLUE if step % 2 else RED)


def _draw_sword(pen: Pen) -> None:
    pen.fill("M-1.4 -4 L-1.4 -23 L0 -26.6 L1.4 -23 L1.4 -4", _STEEL, _LINE)
    pen.stroke("M0 -5 L0 -23", BLUE, 0.25)
    pen.fill("M-4.2 -5.4 Q0 -3.8 4.2 -5.4 L4.2 -3.8 Q0 -2 -4.2 -3.8", GOLD, _LINE)
    pen.dot(0, 3.5, 1.3, GOLD, _LINE)


def _draw_flower(pen: Pen) -> None:
    pen.stroke("M0 4 Q-1 -6 .3 -15", _GREEN, 0.7)
    pen.fill("M-.3 -6 Q0 -10 4 -10.6 Q3.4 -6.6 -.3 -6 M-.2 -8.4 Q-.6 -12 -3.8 -12.4 Q-3.6 -9 -.2 -8.4", _GREEN, 0.2)
    for turn in range(0, 360, 60):
        pen.at(0.3, -16.6, turn=turn).dot(0, -2.4, 1.6, RED, 0.2)
    pen.dot(0.3, -16.6, 1.5, GOLD, 0.2)


def _draw_halberd(pen: Pen) -> None:
    pen.fill("M-.7 8 L-.7 -22 L.7 -22 L.7 8", GOLD, _LINE)
    pen.fill("M0 -27 L1.3 -23 L0 -21 L-1.3 -23 M.7 -20 Q2.4 -20 3 -22.4 Q6 -18.4 3 -14.4 Q2.4 -17 .7 -17"
             "M-.7 -20 L-3.6 -18.5 L-.7 -17", _STEEL, _LINE)  # fmt: skip
