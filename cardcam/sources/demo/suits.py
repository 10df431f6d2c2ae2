"""The marks of an ordinary deck: suits, indices, pip layouts and the back."""

from cardcam.sources.demo.pen import CIRCLE, INK, PAPER, Color, Pen, box

RED: Color = (44, 30, 205)
BLUE: Color = (146, 76, 32)
GOLD: Color = (60, 190, 244)

_STEM = "M0 0 Q.06 .75 .36 1 L-.36 1 Q-.06 .75 0 0"
_SUITS = {
    "S": "M0 -1.05 C.25 -.6 .88 -.25 .88 .25 C.88 .8 .2 .85 0 .3 C-.2 .85 -.88 .8 -.88 .25 C-.88 -.25 -.25 -.6 0 -1.05"
    + _STEM,
    "H": "M0 1 C-.25 .55 -.92 .1 -.92 -.45 C-.92 -1.08 -.15 -1.15 0 -.5"
    "C.15 -1.15 .92 -1.08 .92 -.45 C.92 .1 .25 .55 0 1",
    "D": "M0 -1.08 Q.33 -.48 .8 0 Q.33 .48 0 1.08 Q-.33 .48 -.8 0 Q-.33 -.48 0 -1.08",
    "C": "M0 -.4 L.35 .25 L-.35 .25" + _STEM,
}
_CLUB_LEAVES = ((0, -0.57), (-0.52, 0.2), (0.52, 0.2))

_INDICES = {
    "A": "M-2.1 3.5 L0 -3.5 L2.1 3.5 M-1.4 1.4 L1.4 1.4 M-2.7 3.5 L-1.3 3.5 M1.3 3.5 L2.7 3.5",
    "2": "M-2 -1.8 C-2 -4.1 2 -4.1 2 -1.6 C2 .4 -2 .8 -2 3.5 L2 3.5 L2 2.7",
    "3": "M-1.9 -2.7 L-1.9 -3.5 L1.9 -3.5 L-.3 -.8 C2.8 -1.1 2.8 3.5 0 3.5 Q-1.5 3.5 -2 2.5",
    "4": "M1.1 3.5 L1.1 -3.5 L-2.4 1.5 L2.4 1.5 M.1 3.5 L2.1 3.5",
    "5": "M1.8 -3.5 L-1.6 -3.5 L-1.8 -.3 C2.6 -2.4 3.3 3.5 0 3.5 Q-1.5 3.5 -2 2.5",
    "6": "M1.4 -3.4 C-1 -3.9 -2 -1.5 -2 1.2 C-2 4.3 2 4.3 2 1.2 C2 -1.7 -1.6 -1.7 -2 1",
    "7": "M-2 -2.6 L-2 -3.5 L2.1 -3.5 Q-.4 -.3 -.5 3.5",
    "8": "M0 -.4 C-2.3 -.4 -2.3 -3.5 0 -3.5 C2.3 -3.5 2.3 -.4 0 -.4 C-2.7 -.4 -2.7 3.5 0 3.5 C2.7 3.5 2.7 -.4 0 -.4",
    "9": "M-1.4 3.4 C1 3.9 2 1.5 2 -1.2 C2 -4.3 -2 -4.3 -2 -1.2 C-2 1.7 1.6 1.7 2 -1",
    "10": "M-2.5 -3.5 L-2.5 3.5 M-.4 -1.6 C-.4 -4.1 2.8 -4.1 2.8 -1.6 L2.8 1.6 C2.8 4.1 -.4 4.1 -.4 1.6 L-.4 -1.6",
    "J": "M.1 -3.5 L2.3 -3.5 M1.2 -3.5 L1.2 1.7 C1.2 4.1 -2 4.1 -2 1.5",
    "Q": "M-2 -1.4 C-2 -4.2 2 -4.2 2 -1.4 L2 1.4 C2 4.2 -2 4.2 -2 1.4 L-2 -1.4 M-.2 1.2 Q1.2 3.9 2.6 3.9",
    "K": "M-1.7 -3.5 L-1.7 3.5 M1.9 -3.5 L-1.7 1 M-.3 -.6 L2 3.5 M-2.5 -3.5 L-.9 -3.5 M-2.5 3.5 L-.9 3.5"
    "M1.1 -3.5 L2.5 -3.5 M1.1 3.5 L2.7 3.5",
}
RANKS = tuple(_INDICES)
SUITS = tuple(_SUITS)

# Per rank, the rows of the two outer columns and the rows of the middle one, from −1 (top) to 1.
_LAYOUTS: dict[str, tuple[tuple[float, ...], tuple[float, ...]]] = {
    "A": ((), (0,)),
    "2": ((), (-1, 1)),
    "3": ((), (-1, 0, 1)),
    "4": ((-1, 1), ()),
    "5": ((-1, 1), (0,)),
    "6": ((-1, 0, 1), ()),
    "7": ((-1, 0, 1), (-1 / 2,)),
    "8": ((-1, 0, 1), (-1 / 2, 1 / 2)),
    "9": ((-1, -1 / 3, 1 / 3, 1), (0,)),
    "10": ((-1, -1 / 3, 1 / 3, 1), (-2 / 3, 2 / 3)),
}


def suit_color(suit: str) -> Color:
    return RED if suit in "HD" else INK


def draw_pip(pen: Pen, suit: str, color: Color | None = None) -> None:
    """One suit mark, reaching about 1 from the pen's origin."""
    color = color or suit_color(suit)
    pen.fill(_SUITS[suit], color)
    if suit == "C":
        for x, y in _CLUB_LEAVES:
            pen.dot(x, y, 0.44, color)


def draw_indices(pen: Pen, rank: str, suit: str) -> None:
    for turn in (0, 180):
        corner = pen.at(0, 0, turn=turn).at(-26, -35.5)
        corner.stroke(_INDICES[rank], suit_color(suit), 1.05)
        draw_pip(corner.at(0, 8.4, 3), suit)


def pip_places(rank: str) -> list[tuple[int, float]]:
    """The column and row of each pip of an ace or a number card, both from −1 to 1."""
    outer, middle = _LAYOUTS[rank]
    return [(column, row) for column, rows in ((-1, outer), (0, middle), (1, outer)) for row in rows]


def draw_pips(pen: Pen, rank: str, suit: str) -> None:
    for column, row in pip_places(rank):
        draw_pip(pen.at(12.6 * column, 26 * row, 6.9, 180 if row > 0 else 0), suit)


def draw_ace(pen: Pen, suit: str) -> None:
    if suit != "S":
        draw_pip(pen.at(0, 0, 10.5), suit)
        return
    # By custom the ace of spades is large and ornate.
    draw_pip(pen.at(0, 0, 20), suit)
    for scale, color in ((17, PAPER), (16.1, INK)):
        pen.at(0, -0.5, scale).fill(_SUITS[suit].removesuffix(_STEM), color)
    for turn in range(-90, 91, 30):
        pen.at(0, 2.5, 1 - abs(turn) / 900, turn).fill("M0 -2.4 Q2.2 -7.5 0 -11.5 Q-2.2 -7.5 0 -2.4", PAPER)
    pen.dot(0, 2.5, 1.2, PAPER)


def draw_back(pen: Pen) -> None:
    pen.fill(box(28, 40.5), BLUE)
    for offset in range(-72, 73, 4):
        pen.at(offset, 0).stroke("M-44 -44 L44 44 M-44 44 L44 -44", (214, 170, 140), 0.3)
    pen.erase_outside(27.5, 40)
    pen.stroke(box(27, 39.5), BLUE, 1.6)
    pen.stroke(box(26, 38.5), PAPER, 0.5)
    pen.dot(0, 0, 15, BLUE)
    for radius in (14, 12.6):
        pen.at(0, 0, radius).stroke(CIRCLE, PAPER, 0.5)
    for turn in range(0, 360, 45):  # a lens's iris
        pen.at(0, 0, turn=turn).stroke("M-2 -4.8 L11.6 -4.8", PAPER, 0.6)
