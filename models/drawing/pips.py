"""The four suits in many designs. In real decks a club and a spade are far more alike than in fonts."""

from functools import lru_cache

import cv2
import numpy as np

from cardcam.imaging.arrays import Picture
from cardcam.sources.demo import suits
from cardcam.sources.demo.pen import Pen
from models.drawing.paint import lettering

FONTS = ("DejaVuSans", "DejaVuSerif", "DejaVuSansMono", "STIXGeneral")
DESIGNS = 400
SIDE = 120  # pixels


@lru_cache(4 * DESIGNS)
def pip(suit: int, design: int) -> Picture:
    """Spades, hearts, clubs, diamonds; as ink on nothing."""
    kind = design % 12
    if kind < len(FONTS):
        return lettering("♠♥♣♦"[suit], FONTS[kind])
    if kind > len(FONTS):
        return _built(suit, np.random.default_rng(design))
    pen = Pen.on_blank_card(100)
    suits.draw_pip(pen.at(0, 0, 25), "SHCD"[suit], (0, 0, 0))
    ink = 255 - pen.picture()[..., 0]
    left, top, width, height = cv2.boundingRect(ink)
    return ink[top : top + height, left : left + width]


def _built(suit: int, rng: np.random.Generator) -> Picture:
    """From discs and tapers, in a square from −1 to 1."""
    ink = np.zeros((SIDE, SIDE), np.uint8)
    lobe, leaf, foot, hollow = rng.uniform((0.4, 0.36, 0.15, 0.85), (0.52, 0.5, 0.45, 1.35))
    scale = rng.uniform(0.86, 1, 4)[suit] * SIDE / 2

    def fill(x: np.ndarray, y: np.ndarray) -> None:
        cv2.fillPoly(ink, [np.rint(np.c_[x, y] * scale + SIDE / 2).astype(np.int32)], (255,), cv2.LINE_AA)

    def disc(x: float, y: float, radius: float) -> None:
        around = np.linspace(0, 2 * np.pi, 40)
        fill(x + radius * np.cos(around), y + radius * np.sin(around))

    def taper(tip: float, base: float, width: float, power: float) -> None:
        along = np.linspace(0, 1, 16)
        x, y = width * along**power + 0.02, tip + (base - tip) * along
        fill(np.r_[x, -x[::-1]], np.r_[y, y[::-1]])

    if suit == 3:
        taper(-1, 0, 0.9, hollow)
        taper(1, 0, 0.9, hollow)
    elif suit == 2:
        for x, y in ((0, leaf - 1), (leaf - 1, 0.2), (1 - leaf, 0.2)):
            disc(x, y, leaf)
        disc(0, 0, 0.25)
    else:
        up, middle = (1, lobe - 1) if suit == 1 else (-1, 0.7 - lobe)
        disc(lobe - 0.95, middle, lobe)
        disc(0.95 - lobe, middle, lobe)
        taper(up, middle + up * 0.45 * lobe, 0.87, hollow)
    if suit % 2 == 0:
        taper(0, 1, foot, 2.2)
    return ink
