"""Estimate the blur between a sharp picture and a blurred one, from their spectra."""

import math
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from cardcam.imaging.arrays import Floats, Integers, Points, Spectrum
from cardcam.imaging.fft import irfft2, rfft2
from cardcam.matching.kernel import SHARP, Kernel, cycles, of_disc, of_smear, offsets, per_pixel
from cardcam.matching.pose import FACE, ROUGH, SIDE

BAND = 22  # cycles per window, within which simple blurs are told apart
LONGEST = 0.4  # of the window: the longest smear that is tried
PLAINLY_SHARP = 0.96  # share of the detail; if so little blur explains this much, no smear is tried
WIDEST = 0.33  # of the face: the radius within which a free kernel stays
ROUNDS = 6
COUPLING = 0.3  # of the two halves of the iteration, against the data's mean power
HAZE = 0.06  # of the peak; fainter values are fitted noise, and over a wide area they add up

_RADII = np.geomspace(0.007, LONGEST / 3, 24, dtype=np.float32)
_NEARBY = np.dstack(np.meshgrid(*2 * [np.linspace(-0.012, 0.012, 5, dtype=np.float32)])).reshape(-1, 2)
_PER_CYCLE, _RINGS_IN_ALL = 5, 250  # a disc does the same to a whole ring of frequencies
_RINGS = np.arange(6, 40, 4)  # cycles per window


@dataclass(frozen=True, eq=False)
class Spectra:
    sharp: Spectrum
    seen: Spectrum

    @cached_property
    def cross(self) -> Spectrum:
        return np.asarray(self.seen * self.sharp.conj() * _emphasis(len(self.sharp)))

    @cached_property
    def power(self) -> Floats:
        return np.asarray(np.square(np.abs(self.sharp)) * _emphasis(len(self.sharp)))

    def unexplained(self, kernel: Kernel) -> float:
        """The share of the seen detail that this blur leaves, whatever the contrast."""
        transfer = kernel.transfer(len(self.sharp))
        energy = np.vdot(self.seen, self.seen * _emphasis(len(self.sharp))).real
        return float(
            1
            - np.vdot(transfer, self.cross).real ** 2 / (np.vdot(transfer, transfer * self.power).real * energy + 1e-20)
        )

    def _energy(self, band: Integers) -> float:
        return float(np.square(np.abs(self.seen.take(band))) @ _emphasis(ROUGH).take(band))

    def simple(self, window: Floats) -> Kernel:
        """The disc or straight smear that does best. The spectra are of ROUGH pictures."""
        band, waves = _band()
        cross, power = self.cross.real.take(band), self.power.take(band)

        to_window = per_pixel(window)
        pixels = abs(to_window[0, 0] * to_window[1, 1] - to_window[0, 1] * to_window[1, 0]) ** -0.5
        rings = np.minimum(np.abs(waves @ (to_window @ (1, 1j) * pixels)) * _PER_CYCLE + 0.5, _RINGS_IN_ALL - 1)
        by_ring = [np.bincount(rings.astype(np.intp), each, _RINGS_IN_ALL) for each in (cross, power)]
        by_disc = _scores(*_discs(), *by_ring)
        best = int(by_disc.argmax())
        disc = Kernel(window, float(pixels * _RADII[best] * (_RADII[1] / _RADII[0]) ** _peak(by_disc, best)))
        disc = disc if best else Kernel(window)
        if disc.spread < SHARP and by_disc[best] ** 2 > PLAINLY_SHARP * self._energy(band):
            return disc
        smears, transfers, squares = _smears()
        nearby = smears[_scores(transfers, squares, cross, power).argmax()] + _NEARBY
        transfers = of_smear(nearby @ waves.T)
        by_smear = _scores(transfers, transfers * transfers, cross, power)
        if by_smear.max() < by_disc[best] or math.hypot(*nearby[by_smear.argmax()]) < _smears()[0][0, 0]:
            return disc
        x, y = window[:2, :2] @ nearby[by_smear.argmax()] * (SIDE / FACE)
        return Kernel(window, smear=(x, y))

    def free(self, start: Kernel) -> Kernel:
        """The non-negative kernel that does best, of any shape but not much wider than `start`.

        Alternates an exact least-squares step in the frequency domain with a projection onto real blurs (ADMM). A
        kernel that could go negative would turn any card into any other.
        """
        side = len(self.sharp)
        allowed = _distances(side) <= min(2.2 * start.spread + 0.05, WIDEST) * FACE * side / SIDE
        coupling = np.float32(COUPLING * float(self.power.mean()) + 1e-12)
        from_data, from_guess = self.cross / (self.power + coupling), coupling / (self.power + coupling)
        real, excess = start.weights(side), np.zeros((side, side), np.float32)
        for _ in range(ROUNDS):
            free = irfft2(from_data + from_guess * rfft2(real - excess), side) + excess
            real = np.maximum(free, 0) * allowed
            excess = free - real
        real *= real > HAZE * real.max()
        total = float(real.sum())
        return replace(start, free=real / total) if total > 0.05 else start


def softer_by(pair: Floats) -> float:
    """The Gaussian, in pixels, that gives the second picture's finest detail the strength of the first's.

    It is negative if the first is the sharper. Unlike a fitted kernel, it does not grow where the prints differ.
    """
    power = np.square(np.abs(rfft2(pair))).reshape(2, -1) @ _ring_members()
    ratio = np.log((power[0] + 1e-9) / (power[1] + 1e-9))
    decay = np.square(2 * np.pi * (_RINGS + 2) / SIDE)
    variance = float((decay.mean() - decay) @ ratio / (len(decay) * decay.var()))
    return math.copysign(math.sqrt(abs(variance)), variance)


def _scores(transfers: Floats, squares: Floats, cross: Floats, power: Floats) -> Floats:
    """The root of the energy that each blur explains, at its best contrast."""
    return np.asarray(transfers @ cross / np.sqrt(squares @ power + 1e-20))


@cache
def _discs() -> tuple[Floats, Floats]:
    transfers = of_disc(np.outer(_RADII, np.arange(_RINGS_IN_ALL) / _PER_CYCLE)).astype(float)
    return transfers, transfers**2


def _peak(scores: Floats, best: int) -> float:
    """How far beside `best` a parabola through its neighbors peaks."""
    if not 0 < best < len(scores) - 1:
        return 0.0
    before, at, after = scores[best - 1 : best + 2].tolist()
    return float((after - before) / (2 * (2 * at - before - after) + 1e-20))


@cache
def _band() -> tuple[Integers, Points]:
    waves = cycles(ROUGH).reshape(-1, 2)
    band = np.flatnonzero(np.hypot(*waves.T) <= BAND)
    return band, waves[band]


@cache
def _smears() -> tuple[Points, Floats, Floats]:
    """In shares of the window, with their transfer functions and the squares of those."""
    smears = np.array(
        [
            (length * math.cos(angle), length * math.sin(angle))
            for length in np.arange(0.04, LONGEST, 0.03).tolist()
            for angle in np.linspace(0, np.pi, round(4 + 90 * length), endpoint=False).tolist()
        ],
        np.float32,
    )
    transfers = of_smear(smears @ _band()[1].T)
    return smears, transfers, transfers**2


@cache
def _distances(side: int) -> Floats:
    return np.asarray(np.hypot(offsets(side), offsets(side)[:, None]))


@cache
def _ring_members() -> Floats:
    beyond = np.hypot(*cycles(SIDE).reshape(-1, 2).T)[:, None] - _RINGS
    return np.asarray((beyond >= 0) & (beyond < 4), np.float32)


@cache
def _emphasis(side: int) -> Floats:
    """Edges tell the blur. The lowest frequencies tell only the lighting, and the highest only noise."""
    squares = np.square(cycles(side)).sum(axis=2)
    return np.asarray(squares / (squares + 10**2) * np.exp(-squares / (0.3 * side) ** 2), np.float32)
