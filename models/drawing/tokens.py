"""Flat things that are no cards: tiles, dominoes, spines, caps, round cards and hexagons."""

import cv2
import numpy as np
from numpy.random import Generator, default_rng

from cardcam.imaging.arrays import Floats, Picture
from models.drawing import paint
from models.drawing.families import ENDLESS, HEIGHT, MIDDLE, PLAYING_CARD, SIZE, WIDTH, Kind, Traits, bordered, font
from models.drawing.paint import color, lettering, pixel, plain, stamp, words

_PIPS = ((), (4,), (0, 8), (0, 4, 8), (0, 2, 6, 8), (0, 2, 4, 6, 8), (0, 2, 3, 5, 6, 8))  # places in a 3 × 3 grid
_SQUARE = (WIDTH, WIDTH)
_AROUND = np.linspace(0, 2 * np.pi, 252, endpoint=False)


def _tile(style: Generator, traits: Traits) -> Picture:
    """Like mahjong's or a word game's: a few strokes, rings or a letter, on a pale block."""
    series, own = default_rng(traits[0]), default_rng(traits)
    sheet = plain(SIZE, color(style, 205, 255, 0.25))
    inks = [paint.hue(degrees + style.uniform(-15, 15), 0.85, style.uniform(70, 190)) for degrees in (0, 140, 225)]
    motif, reach = series.random(), style.uniform(0.5, 0.8)
    if motif < 0.2:
        letter = lettering(own.choice(list("ABEHKMNRSW23578")), font(style))
        stamp(sheet, letter, MIDDLE, tuple(np.multiply(SIZE, reach * 0.8)), inks[own.integers(3)])
    elif motif < 0.6:
        across, down, bars = traits[1] // 3 + 1, traits[1] % 3 + 1, series.random() < 0.5
        for cell in np.ndindex(across, down):
            at = MIDDLE + ((np.add(cell, 0.5)) / (across, down) - 0.5) * SIZE * reach
            radius = 0.43 * reach * min(WIDTH / across, HEIGHT / down)
            axes = (7, 0.43 * reach * HEIGHT / down) if bars else (radius, radius)
            cv2.ellipse(sheet, pixel(at), pixel(axes), 0, 0, 360, inks[own.integers(3)], -1, cv2.LINE_AA)
            cv2.ellipse(sheet, pixel(at), pixel(np.multiply(axes, 0.55)), 0, 0, 360, (235, 235, 235), 2, cv2.LINE_AA)
    else:
        for half, rng in ((-1, own), (1, series)):
            ink = inks[series.integers(3)]
            for _ in range(rng.integers(2, 9)):
                stroke = MIDDLE + (rng.uniform(-0.5, 0.5, (3, 2)) * (1, 0.5) + (0, half / 4)) * SIZE * reach
                cv2.polylines(sheet, [stroke.astype(np.int32)], False, ink, int(rng.integers(4, 12)), cv2.LINE_AA)
    return sheet


def _domino(style: Generator, traits: Traits) -> Picture:
    body, ink = color(style, 205, 255, 0.2), color(style, 10, 50, 0.2)
    body, ink = (ink, body) if style.random() < 0.3 else (body, ink)
    sheet, radius, pitch = plain((WIDTH, 2 * WIDTH), body), int(style.uniform(12, 20)), style.uniform(40, 52)
    inset, colored = int(style.uniform(4, 26)), style.random() < 0.25
    cv2.line(sheet, (inset, WIDTH), (WIDTH - inset, WIDTH), ink, int(style.integers(2, 9)), cv2.LINE_AA)
    for half, count in enumerate(traits):
        for place in _PIPS[count]:
            at = np.array([0.5, 0.5 + half]) * WIDTH + (np.array(divmod(place, 3)[::-1]) - 1) * pitch
            cv2.circle(sheet, pixel(at), radius, paint.hue(55 * count, 0.9, 170) if colored else ink, -1, cv2.LINE_AA)
    return cv2.resize(sheet, SIZE, interpolation=cv2.INTER_AREA)


def _spine(style: Generator, traits: Traits) -> Picture:
    own, size = default_rng(traits), (HEIGHT, WIDTH)
    sheet = paint.artwork(own, size) if own.random() < 0.2 else paint.surface(own, size, color(own, 20, 240, 1.4))
    ink = color(own, 0, 50) if sheet.mean() > 125 else color(own, 200, 255)
    stamp(sheet, words(own, 12), (own.uniform(80, 110), WIDTH / 2), tuple(own.uniform((90, 50), (150, 110))), ink)
    stamp(sheet, words(own, 6), (own.uniform(195, 220), WIDTH / 2), tuple(own.uniform((20, 40), (45, 90))), ink)
    return np.ascontiguousarray(np.rot90(sheet))


def _cap(style: Generator, traits: Traits) -> Picture:
    """A bottle cap, a chip or a coin: an emblem on a top, within a rim that may be crimped."""
    own = default_rng(traits)
    base = color(own, 15, 245, 1.5)
    sheet, middle = paint.surface(own, _SQUARE, base), np.full(2, WIDTH / 2)
    crimp, top = style.uniform(0, 0.05) * (style.random() < 0.7), style.uniform(0.7, 0.92) * WIDTH / 2
    y, x = np.indices(_SQUARE) - WIDTH / 2
    folds = 1 + style.uniform(0.05, 0.5) * np.cos(21 * np.arctan2(y, x)) - style.uniform(0, 0.4)
    middle += own.normal(0, 4, 2)
    on_rim = np.hypot(x + WIDTH / 2 - middle[0], y + WIDTH / 2 - middle[1]) > top
    sheet = cv2.multiply(sheet, paint.thrice(np.where(on_rim, folds, 1)), dtype=cv2.CV_8U)
    if own.random() < 0.45:
        thickness = -1 if own.random() < 0.6 else 4
        cv2.circle(sheet, pixel(middle), int(top * own.uniform(0.5, 1)), color(own, vivid=1.6), thickness, cv2.LINE_AA)
    ink = color(own, 0, 90, 1.5) if np.mean(base) > 125 else color(own, 170, 255, 1.5)
    if own.random() < 0.5:
        paint.litter(own, sheet[50:-50, 50:-50], int(own.integers(2, 9)), 35, [ink, color(own)])
    for _ in range(own.integers(1, 3)):
        size = own.uniform((0.8, 0.2), (1.6, 0.6)) * top
        stamp(sheet, words(own, int(own.integers(2, 8))), (middle[0], middle[1] + own.uniform(-25, 25)), size, ink)
    return _cut(sheet, _AROUND, 1 - crimp + crimp * np.cos(21 * _AROUND))


def _round_card(style: Generator, traits: Traits) -> Picture:
    own = default_rng(traits)
    if style.random() < 0.5:
        return _framed(style, paint.artwork(own, _SQUARE), _AROUND)
    return _framed(style, paint.litter(own, plain(_SQUARE, color(style, 225, 255, 0.1)), 12, 26), _AROUND)


def _hexagon(style: Generator, traits: Traits) -> Picture:
    return _framed(style, paint.artwork(default_rng(traits), _SQUARE), _AROUND[::42] + np.pi / 6)


def _framed(style: Generator, art: Picture, angles: Floats) -> Picture:
    edge, width = color(style, 20, 255), int(style.uniform(1, 26))
    if style.random() < 0.75:
        cv2.polylines(art, [_rim(angles, 1.0)], True, edge, width, cv2.LINE_AA, 4)
    return _cut(art, angles, 1.0)


def _round_playing_card(style: Generator, traits: Traits) -> Picture:
    face = cv2.resize(PLAYING_CARD.draw(style, traits), None, fx=0.55, fy=0.55, interpolation=cv2.INTER_AREA)
    (down, across), square = face.shape[:2], plain(_SQUARE, tuple(face[2, 2].tolist()))
    square[(WIDTH - down) // 2 :, (WIDTH - across) // 2 :][:down, :across] = face
    return _cut(square, np.linspace(0, 2 * np.pi, 64, endpoint=False), 1.0)


def _rim(angles: Floats, radii: Floats | float) -> Picture:
    """In sixteenths of a pixel."""
    return np.rint(16 * (np.c_[np.cos(angles) * radii, np.sin(angles) * radii] + 1) * (WIDTH - 1) / 2).astype(np.int32)


def _cut(square: Picture, angles: Floats, radii: Floats | float) -> Picture:
    alpha = cv2.fillPoly(np.zeros(_SQUARE, np.uint8), [_rim(angles, radii)], (255,), cv2.LINE_AA, 4)
    return cv2.resize(np.dstack([square, alpha]), SIZE)


def _square_tile(style: Generator, traits: Traits) -> Picture:
    """As in a board game or a memory game."""
    return bordered(paint.artwork(default_rng(traits), SIZE), style.uniform(0, 14), color(style, 120, 255, 0.5))


ROUND_DECK = Kind(_round_playing_card, (13, 4), 0, (1, 1), cornerless=True)
HEXAGON = Kind(_hexagon, (ENDLESS,), 0.13, (1, 1), thickness=0.03, cornerless=True)
KINDS = (
    Kind(_tile, (ENDLESS, 9), 0.27, (1.05, 1.45), 0.14, thickness=0.4),
    Kind(_domino, (7, 7), 0.15, (1.9, 2.1), 0.13, thickness=0.2),
    Kind(_spine, (ENDLESS,), 0.09, (3.5, 8), 0.005),
    Kind(_square_tile, (ENDLESS,), 0.06, (1, 1.05), 0.08, thickness=0.04),
    Kind(_cap, (ENDLESS,), 0.22, (1, 1), thickness=0.06, cornerless=True),
    Kind(_round_card, (ENDLESS,), 0.08, (1, 1), cornerless=True),
    HEXAGON,
)
