"""What the gallery is ranked by: PBTIs of overlapping tiles, and a coarse print in gray and in color.

A card that a half turn leaves unchanged has PBTIs of zero, but its parts have not. Each tile ignores its own shift,
which forgives rough corners, and any symmetric blur that is small beside it. The print takes over under heavier blur.

All three are Fourier coefficients about a square's middle, so turning or mirroring the view only shuffles them.
"""

from dataclasses import dataclass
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

_OPPONENTS = np.array([[1 / 3, 1 / 3, 1 / 3], [0, -1, 1], [1, -0.5, -0.5]], np.float32)


@dataclass(frozen=True, eq=False)
class Signature:
    """Each part is a unit vector of complex numbers, or a stack of them, so a product gives a correlation."""

    tiles: Spectrum
    """exp(i × PBTI), weighted by its precision."""
    print: Spectrum
    color: Spectrum

    @classmethod
    def of(cls, view: Picture, visible: Floats | None = None) -> "Signature":
        light = cv2.transform(to_light(view), np.full((1, 3), 1 / 3, np.float32))
        visible = np.ones_like(light) if visible is None else visible
        return cls(_unit(_tile_pbtis(light, visible)), _unit(_print(light, visible)), _unit(_color(view, visible)))

    def in_each_orientation(self) -> "Signature":
        """Eight rows, in the order of `geometry.turned`."""
        color = np.hstack([_shuffled(self.color[:-5], COLOR_RADIUS, 1), np.tile(self.color[-5:], (8, 1))])
        return Signature(_shuffled(self.tiles, TILE_RADIUS, 3), _shuffled(self.print, PRINT_RADIUS, 1), color)


def transfers(kernel: Floats) -> Floats:
    """8 × n: what a blur, in the view's pixels, does to each coefficient of the print, in each orientation."""
    u, waves = frequencies(PRINT_RADIUS), _waves(len(kernel))
    transfer = (waves @ kernel @ waves.T).real[u[:, 1] + PRINT_RADIUS, u[:, 0] + PRINT_RADIUS]
    return np.asarray(_shuffled(transfer, PRINT_RADIUS, 1), np.float32)


@cache
def _waves(side: int) -> Spectrum:
    cycles = np.arange(-PRINT_RADIUS, PRINT_RADIUS + 1)[:, None] * np.fft.fftfreq(side, 1 / side) / VIEW
    return np.asarray(np.exp(-2j * np.pi * cycles), np.complex64)


def _tile_pbtis(light: Floats, visible: Floats) -> Spectrum:
    evened = light / (_local_mean(light, visible, 15) + 0.1 * float(light.mean()) + 1e-6)
    tiles, windows = (_tiles(each) for each in (evened, visible))
    windows = windows * _taper(TILE)
    means = (tiles * windows).sum(axis=(1, 2), keepdims=True) / (windows.sum(axis=(1, 2), keepdims=True) + 1e-6)
    padded = np.zeros((9, TILE_PADDED, TILE_PADDED), np.float32)
    padded[:, :TILE, :TILE] = (tiles - means) * windows
    spectra, u = rfft2(padded), frequencies(TILE_RADIUS)
    single, double = spectra[:, u[:, 1], u[:, 0]], spectra[:, 2 * u[:, 1], 2 * u[:, 0]]
    powers = [each.real**2 + each.imag**2 + 1e-9 for each in (single, double)]
    # Twice 2φ(u) − φ(2u), without taking an angle. A phase's variance goes as one over its power.
    invariants = np.square(np.square(single) / powers[0] * double.conj()) / powers[1]
    precision = 1 / (4 / powers[0] + 1 / powers[1])
    return np.asarray(invariants * np.sqrt(precision / (precision + 2 * precision.mean()))).ravel()


def _print(light: Floats, visible: Floats) -> Spectrum:
    root = np.sqrt(light)
    band = (root - _local_mean(root, visible, 11)) * visible
    energy = _local_mean(band * band, visible, 15)
    evened = band / np.sqrt(energy + float(energy.mean()) + 1e-6) * _taper(VIEW)
    return _about_middle(evened, PRINT_RADIUS)


def _color(view: Picture, visible: Floats) -> Spectrum:
    """Opponent colors against the palest part; then their means, the hue of the ink, and a constant for no color."""
    small, shown = (cv2.resize(each, (VIEW // 2,) * 2, interpolation=cv2.INTER_AREA) for each in (view, visible))
    shown, pixels = shown * _taper(VIEW // 2), small.reshape(-1, 3).astype(np.float32)
    pale = (np.minimum(np.minimum(*pixels.T[:2]), pixels[:, 2]) / 255) ** 6 * shown.ravel() + 1e-12
    logs = np.log(small / (pale @ pixels / pale.sum() + 1) + 0.1, dtype=np.float32)
    planes = cv2.transform(logs, _OPPONENTS)
    opponents = planes.transpose(2, 0, 1)[1:] * (shown / (shown.sum() + 1e-6))
    # How color changes with lightness, from one pixel to those near it, is the same for thin ink, and under blur.
    marks = (planes - cv2.blur(planes, (7, 7))).reshape(-1, 3) * (shown * shown).reshape(-1, 1)
    moments = marks[:, 0] @ marks
    ink = INK_WEIGHT * moments[1:] / (moments[0] + 1e-3)
    waves = _about_middle(opponents.astype(np.float32), COLOR_RADIUS).ravel() * 2
    return np.concatenate([waves, opponents.sum(axis=(1, 2)), ink, [COLORLESS]])


def _about_middle(planes: Floats, radius: int) -> Spectrum:
    u, side = frequencies(radius), planes.shape[-1]
    return np.asarray(rfft2(planes)[..., u[:, 1], u[:, 0]] * _centering(radius, side))


@cache
def _centering(radius: int, side: int) -> Spectrum:
    return np.asarray(np.exp(1j * np.pi * frequencies(radius).sum(axis=1) * (side - 1) / side), np.complex64)


def _local_mean(values: Floats, visible: Floats, reach: int) -> Floats:
    return cv2.blur(values * visible, (reach, reach)) / (cv2.blur(visible, (reach, reach)) + np.float32(1e-6))


def _tiles(square: Floats) -> Floats:
    return np.asarray(square.take(_tile_pixels()))


@cache
def _tile_pixels() -> Integers:
    windows = np.lib.stride_tricks.sliding_window_view(np.arange(VIEW**2).reshape(VIEW, VIEW), (TILE, TILE))
    return windows[::TILE_STEP, ::TILE_STEP].reshape(9, TILE, TILE)


@cache
def _taper(side: int) -> Floats:
    ramp = np.clip((side / 2 - np.abs(np.arange(side) - (side - 1) / 2)) / (TAPER * side), 0, 1)
    return np.outer(ramp, ramp).astype(np.float32)


def _unit(vector: Spectrum) -> Spectrum:
    return np.asarray(vector / (np.linalg.norm(vector) + 1e-9), np.complex64)


def _shuffled(values: Spectrum, radius: int, across: int) -> Spectrum:
    """[plane, tile, frequency], flattened, as each orientation of the view would have given it."""
    planes = values.reshape(-1, across**2 * len(frequencies(radius)))
    both = np.hstack([planes, planes.conj()])
    return np.asarray(both[:, _shuffles(radius, across)].transpose(1, 0, 2).reshape(8, -1))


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
