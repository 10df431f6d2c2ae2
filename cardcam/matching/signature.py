"""What the gallery is ranked by: PBTIs of overlapping tiles in three color planes, and a coarse print and color.

A card that a half turn leaves unchanged has PBTIs of zero, but its parts have not. Each tile ignores its own shift,
which forgives rough corners, and any symmetric blur that is small beside it. The print takes over under heavier blur.

All three are Fourier coefficients about a square's middle, so turning or mirroring the view only shuffles them.
"""

from functools import cache

import cv2
import numpy as np
from numpy.lib.stride_tricks import as_strided

from cardcam.imaging.arrays import Floats, Integers, Picture, Spectrum
from cardcam.imaging.fft import rfft2
from cardcam.imaging.geometry import turned
from cardcam.imaging.light import to_light
from cardcam.invariants.phase import frequencies
from cardcam.matching.window import planes_of, resized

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
INK_REACH = 7  # the same at half the size

_COUNTS = (9 * len(frequencies(TILE_RADIUS)), len(frequencies(PRINT_RADIUS)), 2 * len(frequencies(COLOR_RADIUS)) + 5)
SIZE = 2 * (PLANES * _COUNTS[0] + sum(_COUNTS[1:]))
GRAY_TILES, TILES = np.s_[: 2 * _COUNTS[0]], np.s_[: 2 * PLANES * _COUNTS[0]]
PRINT, COLOR = np.s_[TILES.stop : SIZE - 2 * _COUNTS[2]], np.s_[SIZE - 2 * _COUNTS[2] : SIZE]

_OPPONENTS = np.array([[1 / 3, 1 / 3, 1 / 3], [0, -1, 1], [1, -0.5, -0.5]], np.float32)
_PLANES = np.array([[1 / 3, 1 / 3, 1 / 3, 0], [1, 0, 0, DARKEST], [0, 0, 1, DARKEST]], np.float32)


def signature_of(view: Picture, visible: Floats | None = None) -> Floats:
    """Describe a view of VIEW × VIEW pixels, or its `visible` part, by SIZE real numbers.

    They are pairs, each a complex number. Every plane's TILES hold exp(i × PBTI), weighted by its precision. Those, the
    PRINT and the COLOR are each a unit vector, so that a product gives a correlation.
    """
    return np.asarray(signatures_of(view[None], None if visible is None else visible[None])[0])


def signatures_of(views: Picture, visible: Floats | None = None) -> Floats:
    """The same for a stack of views, which takes less time for each."""
    planes = _planes_of(cv2.transform(to_light(views.reshape(-1, VIEW, 3)), _PLANES), len(views))
    parts = _tile_pbtis(planes, visible), _print(planes[:, 0], visible), _color(views, visible)
    return np.concatenate([_unit(part).reshape(len(views), -1) for part in parts], axis=1).view(np.float32)


def tile_pbtis(face: Floats) -> Spectrum:
    """The GRAY_TILES of a face in gray linear light, of any size, as tiles × frequencies."""
    plane = cv2.resize(np.maximum(face, 0, dtype=np.float32), (VIEW, VIEW), interpolation=cv2.INTER_AREA)
    return _unit(_tile_pbtis(plane[None, None], None)).reshape(9, -1)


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


def _planes_of(stacked: Floats, count: int) -> Floats:
    """From one tall picture of so many square views to [view, channel, y, x]."""
    return planes_of(stacked).reshape(3, count, stacked.shape[1], -1).swapaxes(0, 1)


def _tile_pbtis(planes: Floats, visible: Floats | None) -> Spectrum:
    """For each view and plane, a row: tile after tile."""
    shown = None if visible is None else visible[:, None]
    evened = planes / (_local_mean(planes, shown, SHADING_REACH) + (0.1 * _mean(planes) + 1e-6))
    spectra = _tile_spectra(evened if shown is None else evened * shown)
    windows = _window_spectra() if shown is None else _tile_spectra(shown)
    means = spectra[..., :1].real / (windows[..., :1].real + 1e-6)
    spectra = spectra[..., 1:] - means * windows[..., 1:]
    single, double = spectra[..., : spectra.shape[-1] // 2], spectra[..., spectra.shape[-1] // 2 :]
    powers, doubles_powers = np.square(np.abs(single)) + 1e-9, np.square(np.abs(double)) + 1e-9
    # A phase's variance goes as one over its power.
    precision = 1 / (4 / powers + 1 / doubles_powers)
    weights = np.sqrt(precision / (precision + 2 * _mean(precision)))
    # Twice 2φ(u) − φ(2u), without taking an angle.
    invariants = np.square(np.square(single) * (1 / powers) * double.conj()) * (weights / doubles_powers)
    return np.asarray(invariants.reshape(*planes.shape[:2], -1))


def _tile_spectra(planes: Floats) -> Spectrum:
    """[view, plane, tile, n]: each tapered tile's sum, then its frequencies, and then their doubles."""
    padded = np.zeros((*planes.shape[:2], *2 * [VIEW + TILE_PADDED - TILE]), np.float32)
    padded[..., :VIEW, :VIEW] = planes
    *outer, down, across = padded.strides
    shape = (*planes.shape[:2], 3, 3, TILE_PADDED, TILE_PADDED)
    tiles = as_strided(padded, shape, (*outer, TILE_STEP * down, TILE_STEP * across, down, across))
    # One view at a time stays within the processor's cache.
    spectra = (rfft2((own.copy() * _tile_window()).reshape(-1, TILE_PADDED, TILE_PADDED)) for own in tiles)
    return np.array([each.reshape(planes.shape[1], 9, -1).take(_tile_places(), axis=2) for each in spectra])


def _print(light: Floats, visible: Floats | None) -> Spectrum:
    root = np.sqrt(light)
    band = root - _local_mean(root, visible, DETAIL_REACH)
    band = band if visible is None else band * visible
    energy = _local_mean(band * band, visible, SHADING_REACH)
    return _about_middle(band / np.sqrt(energy + (_mean(energy) + 1e-6)) * _taper(VIEW), PRINT_RADIUS)


def _color(views: Picture, visible: Floats | None) -> Spectrum:
    """Opponent colors against the palest part; then their means, the hue of the ink, and a constant for no color."""
    count, side = len(views), VIEW // 2
    small = cv2.resize(views.reshape(-1, VIEW, 3), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    pixels = _planes_of(small, count).reshape(count, 3, -1).astype(np.float32)
    shown = (_taper(side) if visible is None else resized(visible, side) * _taper(side)).reshape(-1, 1, side * side)
    pale = np.square(np.minimum.reduce(pixels, 1, keepdims=True) / 255)
    pale = (pale * pale * pale * shown + 1e-12).swapaxes(1, 2)
    planes = _OPPONENTS @ np.log(pixels / (pixels @ pale / np.add.reduce(pale, 1, keepdims=True) + 1) + 0.1)
    opponents = planes[:, 1:] * (shown / (np.add.reduce(shown, 2, keepdims=True) + 1e-6))
    # How color changes with lightness, from one pixel to those near it, is the same for thin ink, and under blur.
    near = _local_mean(planes.reshape(count, 3, side, side), None, INK_REACH)
    marks = (planes - near.reshape(planes.shape)) * (shown * shown)
    moments = (marks @ marks[:, 0, :, None])[..., 0]
    ink = INK_WEIGHT * moments[:, 1:] / (moments[:, :1] + 1e-3)
    waves = _about_middle(opponents.reshape(count, 2, side, side), COLOR_RADIUS).reshape(count, -1) * 2
    return np.hstack([waves, np.add.reduce(opponents, 2), ink, np.full((count, 1), COLORLESS, np.float32)])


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
def _tile_places() -> Integers:
    return np.append(0, _places(TILE_RADIUS, TILE_PADDED))


@cache
def _box(side: int, reach: int) -> tuple[Floats, Floats]:
    """The matrices that take a plane's mean down, and across."""
    down = cv2.blur(np.eye(side, dtype=np.float32), (1, reach))
    return down, down.T.copy()


@cache
def _centering(radius: int, side: int) -> Spectrum:
    return np.asarray(np.exp(1j * np.pi * frequencies(radius).sum(axis=1) * (side - 1) / side), np.complex64)


def _local_mean(values: Floats, visible: Floats | None, reach: int) -> Floats:
    if visible is not None:
        return np.asarray(_local_mean(values * visible, None, reach) / (_local_mean(visible, None, reach) + 1e-6))
    down, across = _box(values.shape[-1], reach)
    return np.asarray(down @ values @ across)


def _mean(planes: Floats) -> Floats:
    return np.asarray(np.add.reduce(planes, (-2, -1), keepdims=True) / (planes.shape[-2] * planes.shape[-1]))


@cache
def _tile_window() -> Floats:
    return np.pad(_taper(TILE), (0, TILE_PADDED - TILE))


@cache
def _window_spectra() -> Spectrum:
    return _tile_spectra(np.ones((1, 1, VIEW, VIEW), np.float32))


@cache
def _taper(side: int) -> Floats:
    ramp = np.clip((side / 2 - np.abs(np.arange(side) - (side - 1) / 2)) / (TAPER * side), 0, 1)
    return np.outer(ramp, ramp).astype(np.float32)


def _unit(rows: Spectrum) -> Spectrum:
    return np.asarray(rows * (np.vecdot(rows, rows).real[..., None] + 1e-18) ** -0.5, np.complex64)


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
