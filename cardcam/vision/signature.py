"""Short summaries of a view, for ranking a whole gallery in a few matrix products."""

import math

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Light, Spectrum
from cardcam.imaging.view import CARD, FACE, View, coverage, in_color
from cardcam.invariants.phase import coefficients, frequencies

PHASE_RADIUS = 10.0  # 158 PBTIs
CELLS = 20  # across a card's coarse picture
PADDED = 24
LIGHT_RADIUS, COLOR_RADIUS = 10.0, 5.0  # frequencies kept of its lightness and of its two opponent colors
RINGS, HARMONICS, ANGLES = 12, 14, 60  # of a free shape's polar picture

OPPONENT = np.array([[0.2, 0.6, 0.2], [0.0, -0.6, 0.6], [0.6, -0.3, -0.3]], np.float32)
"""From blue-green-red to lightness, red minus green, and blue minus yellow."""

_PHASE_U = frequencies(PHASE_RADIUS)
_LIGHT_U = frequencies(LIGHT_RADIUS)
_COLORS = len(frequencies(COLOR_RADIUS))
_PRINT_U = np.concatenate([_LIGHT_U, _LIGHT_U[:_COLORS], _LIGHT_U[:_COLORS]])
_PRINT_RADIANS = 2 * np.pi * _PRINT_U / (PADDED * CARD / CELLS)  # per view pixel
# Shading lives in the lowest frequencies, and a slight misalignment spoils the highest.
_PRINT_WEIGHTS = (lambda r: (1 - np.exp(-((r / 2.2) ** 2))) * np.exp(-((r / 11) ** 2)))(np.hypot(*_PRINT_U.T))
_TAPER = np.outer(*2 * [np.clip((CELLS / 2 - np.abs(np.arange(CELLS) - (CELLS - 1) / 2)) / 1.6, 0, 1)]).astype(
    np.float32
)
_DISC_NODES = np.cos(np.arange(1, 11) * np.pi / 11)  # quadrature across a disc
_DISC_WEIGHTS = (1 - _DISC_NODES**2) / (1 - _DISC_NODES**2).sum()

PHASE_LENGTH = 2 * len(_PHASE_U)
PRINT_LENGTH = 2 * len(_PRINT_U)
RING_LENGTH = 2 * RINGS * HARMONICS


def turned(image: Floats) -> Floats:
    """The four quarter turns of [..., y, x], stacked in front."""
    once = image.swapaxes(-2, -1)[..., ::-1, :]
    return np.array([image, once, image[..., ::-1, ::-1], once[..., ::-1, ::-1]])


def weighted_pbtis(gray: Light) -> Floats:
    """PBTIs as a unit vector, [..., PHASE_LENGTH], so that a dot product compares two views.

    Each invariant is a point on the circle, scaled down as its noise grows: the variance of 2[2φ(u) − φ(2u)] goes as
    4/|F(u)|² + 1/|F(2u)|².
    """
    both = coefficients(gray, np.stack([_PHASE_U, 2 * _PHASE_U]))
    single, double = both[..., 0, :], both[..., 1, :]
    power = np.abs(both) ** 2 + 1e-12
    precision = 1 / (4 / power[..., 0, :] + 1 / power[..., 1, :])
    weight = np.sqrt(precision / (precision + 2 * np.sort(precision)[..., len(_PHASE_U) // 2, None]))
    angle = 2 * (2 * np.angle(single) - np.angle(double))
    return _unit(np.concatenate([weight * np.cos(angle), weight * np.sin(angle)], axis=-1))


def turned_pbtis(gray: Light) -> Floats:
    """`weighted_pbtis` of the four quarter turns. A half turn only negates each invariant."""
    two = weighted_pbtis(np.stack([gray, np.rot90(gray)]))
    return np.concatenate([two, two * np.repeat(np.array([1, -1], np.float32), len(_PHASE_U))])


def ring_signature(view: View) -> Spectrum:
    """RINGS × HARMONICS: a free shape's light around its center. Turning it only shifts these phases."""
    soft = cv2.GaussianBlur(cv2.resize(view.gray, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), (0, 0), 1.2)
    middle = (len(soft) - 1) / 2
    polar = cv2.warpPolar(soft, (RINGS, ANGLES), (middle, middle), 0.85 * middle, cv2.INTER_LINEAR)
    polar = np.sqrt(np.maximum(polar.T, 0) / (polar.max() + 1e-6) + 0.02)
    rings = np.fft.rfft(polar - polar.mean())[:, :HARMONICS] * np.sqrt(np.arange(RINGS) + 0.5)[:, None]
    rings[:, 0] *= 0.4  # every shape is bright in the middle
    return np.asarray(rings / (np.linalg.norm(rings) + 1e-9), np.complex64)


def ring_correlations(known: Floats, seen: Spectrum) -> Floats:
    """n × ANGLES: how well n ring signatures, as rows of floats, match one more when turned clockwise."""
    per_harmonic = (known.view(np.complex64).reshape(-1, RINGS, HARMONICS).conj() * seen).sum(axis=1)
    return np.asarray((per_harmonic @ np.exp(2j * np.pi * np.outer(range(HARMONICS), range(ANGLES)) / ANGLES)).real)


def coarse_print(view: View) -> Floats:
    """3 × CELLS × CELLS: a card's print as contrast against its surroundings, which lighting hardly changes."""
    size = (CELLS, CELLS)
    seen = cv2.resize((coverage(view.spill) * view.visible)[FACE], size, interpolation=cv2.INTER_AREA)
    light = cv2.resize((view.light * in_color(view.visible))[FACE], size, interpolation=cv2.INTER_AREA)
    local = cv2.GaussianBlur(light, (0, 0), 4) / (cv2.GaussianBlur(seen, (0, 0), 4) + 1e-3)[..., None]
    local = np.maximum(local, 0) + 0.05 * max(float(light.mean()), 1e-4)
    contrast = light / local
    contrast -= seen[..., None] * (contrast.sum(axis=(0, 1)) / (seen.sum() + 1e-3))
    return np.asarray(cv2.transform(contrast, OPPONENT).transpose(2, 0, 1) * _TAPER)


def print_spectrum(coarse: Floats) -> Spectrum:
    """Unit vectors of the low frequencies of coarse prints, [..., PRINT_LENGTH / 2]."""
    padded = np.zeros((*coarse.shape[:-2], PADDED, PADDED), np.float32)
    padded[..., :CELLS, :CELLS] = coarse
    low = coefficients(padded, _LIGHT_U)
    kept = np.concatenate([low[..., 0, :], low[..., 1, :_COLORS], low[..., 2, :_COLORS]], axis=-1)
    kept = kept * _PRINT_WEIGHTS
    return np.asarray(kept / (np.linalg.norm(kept, axis=-1, keepdims=True) + 1e-9), np.complex64)


def likely_blurs(spill: tuple[float, float]) -> Floats:
    """Transfer functions, [turn, blur, frequency], of the three blurs that spill this far: a disc and two smears."""
    reach = np.array([spill, spill[::-1]])[:, None] * _PRINT_RADIANS
    disc = np.cos(1.15 * np.hypot(reach[..., 0], reach[..., 1])[..., None] * _DISC_NODES) @ _DISC_WEIGHTS
    falling, rising = (np.sinc((reach[..., 0] + sign * reach[..., 1]) / math.pi) for sign in (1, -1))
    blurs = np.stack([disc, falling, rising], axis=1).astype(np.float32)
    blurs[1, 1:] = blurs[1, :0:-1].copy()  # a quarter turn swaps the diagonals
    return blurs[[0, 1, 0, 1]]


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9), np.float32)
