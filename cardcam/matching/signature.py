"""What the gallery is ranked by: PBTIs of overlapping tiles in three color planes, and a coarse print and color.

A card that a half turn leaves unchanged has PBTIs of zero, but its parts have not. Each tile ignores its own shift,
which forgives rough corners, and any symmetric blur that is small beside it. The print takes over under heavier blur.

All three are Fourier coefficients about a square's middle, so turning or mirroring the view only shuffles them.
"""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Integers, Picture, Spectrum
from cardcam.imaging.fft import rfft2
from cardcam.imaging.geometry import turned
from cardcam.imaging.light import to_light
from cardcam.invariants.phase import frequencies

VIEW = 48  # pixels a side
TILE, TILE_STEP, TILE_PADDED = 28, 10, 32
TILE_RADIUS = 5  # cycles per padded tile
PRINT_RADIUS = 10  # cycles per view
COLOR_RADIUS = 3
TAPER = 0.12  # of a side
COLORLESS = 0.12  # log ratio of channels; the tint that light and cameras leave on white
INK_WEIGHT = 0.3
PLANES = 3  # of the tiles: gray, blue and red
DARKEST = 0.02  # light; added to the color planes, which some inks leave empty
SHADING_REACH, DETAIL_REACH = 15, 11  # pixels: what is broader than these is lighting, and not print

_COUNTS = (9 * len(frequencies(TILE_RADIUS)), len(frequencies(PRINT_RADIUS)), 2 * len(frequencies(COLOR_RADIUS)) + 5)
SIZE = 2 * (PLANES * _COUNTS[0] + sum(_COUNTS[1:]))
GRAY_TILES, TILES = np.s_[: 2 * _COUNTS[0]], np.s_[: 2 * PLANES * _COUNTS[0]]
PRINT, COLOR = np.s_[TILES.stop : SIZE - 2 * _COUNTS[2]], np.s_[SIZE - 2 * _COUNTS[2] : SIZE]

_OPPONENTS = np.array([[1 / 3, 1 / 3, 1 / 3], [0, -1, 1], [1, -0.5, -0.5]], np.float32)
_PLANES = np.array([[1 / 3, 1 / 3, 1 / 3, 0], [1, 0, 0, DARKEST], [0, 0, 1, DARKEST]], np.float32)
_ALL = np.ones((VIEW, VIEW), np.float32)


def signature_of(view: Picture, visible: Floats | None = None) -> Floats:
    """Describe a view of VIEW × VIEW pixels, or its `visible` part, by SIZE real numbers.

    They are pairs, each a complex number. Every plane's TILES hold exp(i × PBTI), weighted by its precision. Those, the
    PRINT and the COLOR are each a unit vector, so that a product gives a correlation.
    """
    planes = cv2.split(cv2.transform(to_light(view), _PLANES))
    visible = _ALL if visible is None else visible
    parts = [*_tile_pbtis(planes, visible), _print(planes[0], visible), _color(view, visible)]
    return np.concatenate([_unit(part) for part in parts]).view(np.float32)


def tile_pbtis(face: Floats) -> Spectrum:
    """The GRAY_TILES of a face in gray linear light, of any size, as tiles × frequencies."""
    plane = cv2.resize(np.maximum(face, 0, dtype=np.float32), (VIEW, VIEW), interpolation=cv2.INTER_AREA)
    return _unit(_tile_pbtis([plane], _ALL)).reshape(9, -1)


def in_each_orientation(signatures: Floats, count: int = 8) -> Floats:
    """[..., count, SIZE]: the signatures of each view in the first orientations of `geometry.turned`."""
    numbers = signatures.view(np.complex64)
    return np.concatenate([numbers, numbers.conj()], -1).take(_every_shuffle()[:count], -1).view(np.float32)


def transfers(kernel: Floats) -> Floats:
    """8 × n: what a blur, in the view's pixels, does to each coefficient of the print, in each orientation."""
    u, waves = frequencies(PRINT_RADIUS), _waves(len(kernel))
    transfer = (waves @ kernel @ waves.T).real[u[:, 1] + PRINT_RADIUS, u[:, 0] + PRINT_RADIUS]
    return np.asarray(np.tile(transfer, 2).take(_shuffles(PRINT_RADIUS, 1)), np.float32)


@cache
def _waves(side: int) -> Spectrum:
    cycles = np.arange(-PRINT_RADIUS, PRINT_RADIUS + 1)[:, None] * np.fft.fftfreq(side, 1 / side) / VIEW
    return np.asarray(np.exp(-2j * np.pi * cycles), np.complex64)


def _tile_pbtis(planes: Sequence[Floats], visible: Floats) -> Spectrum:
    """A row for each plane, tile after tile."""
    means = [
        _local_mean(plane, visible, SHADING_REACH) + np.float32(0.1 * cv2.mean(plane)[0] + 1e-6) for plane in planes
    ]
    tiles = np.divide(planes, means).reshape(len(planes), -1).take(_tile_pixels(), axis=1)
    windows = _tile_window() if visible is _ALL else visible.take(_tile_pixels()) * _tile_window()
    tiles -= (np.einsum("ctp,tp->ct", tiles, windows) / (np.add.reduce(windows, 1) + 1e-6))[..., None]
    spectra = rfft2((tiles * windows).reshape(-1, TILE_PADDED, TILE_PADDED)).reshape(9 * len(planes), -1)
    single, double = pair = spectra.take(_places(TILE_RADIUS, TILE_PADDED), axis=1).transpose(1, 0, 2)
    powers = np.square(np.abs(pair)) + 1e-9
    # Twice 2φ(u) − φ(2u), without taking an angle. A phase's variance goes as one over its power.
    invariants = np.square(np.square(single) / powers[0] * double.conj()) / powers[1]
    precision = (1 / (4 / powers[0] + 1 / powers[1])).reshape(len(planes), -1)
    weights = np.sqrt(precision / (precision + 2 * precision.mean(axis=1, keepdims=True)))
    return np.asarray(invariants.reshape(len(planes), -1) * weights)


def _print(light: Floats, visible: Floats) -> Spectrum:
    root = np.sqrt(light)
    band = (root - _local_mean(root, visible, DETAIL_REACH)) * visible
    energy = _local_mean(band * band, visible, SHADING_REACH)
    evened = band / np.sqrt(energy + cv2.mean(energy)[0] + 1e-6) * _taper(VIEW)
    return _about_middle(evened, PRINT_RADIUS)


def _color(view: Picture, visible: Floats) -> Spectrum:
    """Opponent colors against the palest part; then their means, the hue of the ink, and a constant for no color."""
    side = VIEW // 2
    small, shown = (cv2.resize(each, (side, side), interpolation=cv2.INTER_AREA) for each in (view, visible))
    shown, pixels = (shown * _taper(side)).ravel(), small.reshape(-1, 3).T.astype(np.float32, order="C")
    pale = np.square(np.minimum.reduce(pixels) / 255)
    pale = pale * pale * pale * shown + 1e-12
    planes = _OPPONENTS @ np.log(pixels / (pixels @ pale / np.add.reduce(pale) + 1)[:, None] + 0.1)
    opponents = planes[1:] * (shown / (np.add.reduce(shown) + 1e-6))
    # How color changes with lightness, from one pixel to those near it, is the same for thin ink, and under blur.
    marks = (planes - (_box(side) @ planes.reshape(3, side, side) @ _box(side).T).reshape(3, -1)) * (shown * shown)
    moments = marks @ marks[0]
    ink = INK_WEIGHT * moments[1:] / (moments[0] + 1e-3)
    waves = _about_middle(opponents.reshape(2, side, side), COLOR_RADIUS).ravel() * 2
    return np.concatenate([waves, np.add.reduce(opponents, 1), ink, [COLORLESS]])


def _about_middle(planes: Floats, radius: int) -> Spectrum:
    side = planes.shape[-1]
    spectra = rfft2(planes).reshape(*planes.shape[:-2], -1)
    return np.asarray(spectra.take(_places(radius, side)[0], axis=-1) * _centering(radius, side))


@cache
def _places(radius: int, side: int) -> Integers:
    """Of each frequency and of its double, in a flattened half spectrum."""
    across, down = np.multiply.outer(frequencies(radius).T, [1, 2]).transpose(0, 2, 1)
    return np.asarray(down % side * (side // 2 + 1) + across)


@cache
def _box(side: int) -> Floats:
    return cv2.blur(np.eye(side, dtype=np.float32), (1, 7))


@cache
def _centering(radius: int, side: int) -> Spectrum:
    return np.asarray(np.exp(1j * np.pi * frequencies(radius).sum(axis=1) * (side - 1) / side), np.complex64)


def _local_mean(values: Floats, visible: Floats, reach: int) -> Floats:
    if visible is _ALL:
        return cv2.blur(values, (reach, reach))
    return cv2.blur(values * visible, (reach, reach)) / (cv2.blur(visible, (reach, reach)) + np.float32(1e-6))


@cache
def _tile_pixels() -> Integers:
    """Nine rows. What they hold in the padding is left to the window."""
    windows = np.lib.stride_tricks.sliding_window_view(np.arange(VIEW**2).reshape(VIEW, VIEW), (TILE, TILE))
    return np.pad(windows[::TILE_STEP, ::TILE_STEP], 2 * [(0, 0)] + 2 * [(0, TILE_PADDED - TILE)]).reshape(9, -1)


@cache
def _tile_window() -> Floats:
    return np.tile(np.pad(_taper(TILE), (0, TILE_PADDED - TILE)).ravel(), (9, 1))


@cache
def _taper(side: int) -> Floats:
    ramp = np.clip((side / 2 - np.abs(np.arange(side) - (side - 1) / 2)) / (TAPER * side), 0, 1)
    return np.outer(ramp, ramp).astype(np.float32)


def _unit(vector: Spectrum) -> Spectrum:
    return np.asarray(vector * (float(np.vdot(vector, vector).real) + 1e-18) ** -0.5, np.complex64)


@cache
def _every_shuffle() -> Integers:
    """Per orientation, where each number of a signature comes from: among them all, and then their conjugates."""
    total, start, parts = SIZE // 2, 0, []
    for radius, across in (*PLANES * [(TILE_RADIUS, 3)], (PRINT_RADIUS, 1), (COLOR_RADIUS, 1), (COLOR_RADIUS, 1)):
        conjugate, place = np.divmod(_shuffles(radius, across), count := across**2 * len(frequencies(radius)))
        parts.append(start + place + total * conjugate)
        start += count
    return np.hstack([*parts, np.tile(np.arange(start, total), (8, 1))])


@cache
def _shuffles(radius: int, across: int) -> Integers:
    """Turn a chart of the frequencies, and one of the tiles, as the view turns. F(−u) is the conjugate of F(u)."""
    u = frequencies(radius)
    count, chart = len(u), np.zeros((2 * radius + 1,) * 2, int)
    chart[radius + u[:, 1], radius + u[:, 0]] = np.arange(count)
    chart[radius - u[:, 1], radius - u[:, 0]] = np.arange(count) + across**2 * count
    tiles = np.arange(across**2).reshape(across, across) * count
    return np.array(
        [
            (turned(tiles, o).reshape(-1, 1) + turned(chart, o)[radius + u[:, 1], radius + u[:, 0]]).ravel()
            for o in range(8)
        ]
    )
