"""Blur invariants from the phase of the Fourier transform.

V. Ojansivu and J. Heikkilä, "Object Recognition Using Frequency Domain Blur Invariant Features".

A centrally symmetric blur has a real transform, so it adds 0 or π to each phase, and doubling the phase removes it.
A shift adds a phase that is linear in the frequency, so it cancels in φ(u) + φ(u) − φ(2u).

Every function takes gray linear light, [..., y, x], and gives one value per frequency, [..., n]. Never window the
image first: a window does not move with the object.
"""

import math
from functools import cache

import numpy as np

from cardcam.imaging.arrays import Floats, Integers, Light, Spectrum
from cardcam.imaging.fft import rfft2

PAPER_RADIUS = math.sqrt(10)  # 18 invariants; √5 gives the paper's other set, of 10
TURN = 2 * np.pi


@cache
def frequencies(radius: float = PAPER_RADIUS) -> Integers:
    """The n × 2 frequencies (u1, u2) within `radius`, lowest first, without zero and without conjugate twins."""
    reach = math.floor(radius + 1e-9)
    half_plane = [(u1, u2) for u1 in range(reach + 1) for u2 in range(-reach, reach + 1) if u1 > 0 or u2 > 0]
    inside = [u for u in half_plane if math.hypot(*u) <= radius + 1e-9]
    chosen = np.array(sorted(inside, key=lambda u: math.hypot(*u)))
    chosen.flags.writeable = False
    return chosen


def coefficients(image: Light, u: Integers) -> Spectrum:
    """F(u) for frequencies u of shape [..., 2], taken modulo the image's size."""
    height, width = image.shape[-2:]
    u1, u2 = u[..., 0] % width, u[..., 1] % height
    # A real image has F(−u) = conj F(u), and FFTW stores only the half with u1 ≤ width / 2.
    mirrored = u1 > width // 2
    stored = rfft2(image)[..., np.where(mirrored, -u2 % height, u2), np.where(mirrored, width - u1, u1)]
    return np.where(mirrored, stored.conj(), stored)


def pbi(image: Light, radius: float = PAPER_RADIUS) -> Floats:
    """Phase blur invariants, 2φ(u): unchanged by symmetric blur, gain and offset, but not by a shift."""
    return np.asarray(2 * np.angle(coefficients(image, frequencies(radius))) % TURN)


def pbti(image: Light, radius: float = PAPER_RADIUS, *, k: int = 1) -> Floats:
    """Phase blur-translation invariants, 2[φ(u) + φ(ku) − φ((k+1)u)]; the paper uses the bispectrum slice k = 1.

    The paper prints a plus sign where the minus belongs. An object that is unchanged by a half turn is, to these
    invariants, a blurred point: all of them are zero.
    """
    u = frequencies(radius)
    phase = np.angle(coefficients(image, np.stack([u, k * u, (k + 1) * u])))
    return np.asarray(2 * (phase[..., 0, :] + phase[..., 1, :] - phase[..., 2, :]) % TURN)


def spei(image: Light, radius: float = PAPER_RADIUS) -> Floats:
    """Flusser and Suk's spectral invariants, tan φ(u). They ignore what PBIs do, but explode near ±π/2."""
    return np.asarray(np.tan(np.angle(coefficients(image, frequencies(radius)))))


def phase_distance(a: Floats, b: Floats) -> Floats:
    """√Σe² over the last axis, where e is the shorter way around the circle between two angles."""
    apart = np.abs(a - b) % TURN
    return np.asarray(np.sqrt(np.square(np.minimum(apart, TURN - apart)).sum(axis=-1)))
