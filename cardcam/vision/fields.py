"""Smooth functions over a view, fitted by separable matrix products."""

from functools import cache

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats
from cardcam.imaging.view import CARD, HALF, MARGIN, SIDE


def halved(image: Floats) -> Floats:
    return cv2.resize(image, (HALF, HALF), interpolation=cv2.INTER_AREA)


def typical_energy(energy: Floats) -> float:
    """The local energy where there is any: its mean, weighted by itself."""
    return float(np.vdot(energy, energy)) / (float(energy.sum()) + 1e-12) + 1e-8


def across_card(side: int) -> Floats:
    """Each row or column of a view `side` pixels wide, from 0 to 1 across a card."""
    return ((np.arange(side) + 0.5) * SIDE / side - MARGIN) / CARD


@cache
def _bumps(nodes: int, side: int) -> Floats:
    bumps = np.exp(-1.65 * ((np.clip(across_card(side), 0, 1) * (nodes - 1)) - np.arange(nodes)[:, None]) ** 2)
    bumps[bumps < 1e-4] = 0  # subnormal products are very slow
    return np.asarray(bumps / bumps.sum(axis=0), np.float32)


def pooled(image: Floats, nodes: int) -> Floats:
    """Sums of [..., y, x] around nodes × nodes points that span a card, in units of full-size pixels."""
    bumps = _bumps(nodes, image.shape[-1])
    return np.asarray(bumps @ image @ bumps.T * (SIDE / image.shape[-1]) ** 2)


def spread(values: Floats, side: int) -> Floats:
    """The smooth image that has about these values at the nodes."""
    bumps = _bumps(values.shape[-1], side)
    return np.asarray(bumps.T @ values @ bumps)


def local_gain(seen: Floats, expected: Floats, weight: Floats, nodes: int) -> Floats:
    """The smooth factor that takes `expected` closest to `seen`: shading."""
    weighted = weight * expected
    gain = (pooled(weighted * seen, nodes) + 0.01) / (pooled(weighted * expected, nodes) + 0.01)
    return spread(np.maximum(gain, 0.05), seen.shape[-1])


def local_contrast(seen: Floats, expected: Floats, weight: Floats, nodes: int, bounds: tuple[float, float]) -> Floats:
    """Like `local_gain`, for print: held within `bounds`, and near its overall value where little is printed."""
    weighted = weight * expected
    agreement, energy = pooled(weighted * seen, nodes), pooled(weighted * expected, nodes)
    overall = min(max(float(agreement.sum() + 1e-6) / float(energy.sum() + 1e-6), bounds[0]), bounds[1])
    prior = 0.1 * float(energy.sum()) / energy.size + 1e-6
    local = (agreement + prior * overall) / (energy + prior)
    return spread(
        np.minimum(np.maximum(local, max(bounds[0], 0.4 * overall)), min(bounds[1], 1.5 * overall)), seen.shape[-1]
    )


@cache
def squared_frequencies(side: int) -> Floats:
    """|ω|² over the half spectrum of a view `side` pixels wide, in radians per full-size pixel."""
    down, across = np.fft.fftfreq(side, SIDE / side), np.fft.rfftfreq(side, SIDE / side)
    return np.asarray(4 * np.pi**2 * np.add.outer(down**2, across**2), np.float32)


@cache
def gaussian_transfer(sigma: float, side: int) -> Floats:
    return np.asarray(np.exp(-np.minimum(squared_frequencies(side) * sigma**2 / 2, 20)))
