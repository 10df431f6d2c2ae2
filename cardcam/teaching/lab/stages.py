"""The spectrum of the whole view as pictures, and the phases behind the paper's PBTIs."""

from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Integers, Light, Mask, Picture, Spectrum
from cardcam.invariants.phase import TURN, coefficients, frequencies, pbti, phase_distance
from cardcam.progress import Progress
from cardcam.recognition.nearest import Invariants
from cardcam.teaching.lab.rivals import nearest_other, view_of
from cardcam.teaching.lab.trial import Trial

REACH = 10  # cycles per view, each way from the middle of a spectrum's picture; wide enough to show a blur's flips
MAGNITUDE_DECADES = 3.5  # from white to black in the picture of the magnitudes


@dataclass(frozen=True, eq=False)
class Phases:
    """A view's spectrum out to twice `REACH`, so that every frequency on show has its double."""

    spectrum: Spectrum

    @classmethod
    def of(cls, gray: Light) -> "Phases":
        """Phases are measured from the view's middle. From its corner, they would alternate like a chessboard."""
        u = np.stack(np.meshgrid(*2 * [np.arange(-2 * REACH, 2 * REACH + 1)]), axis=-1)
        middle = (len(gray) - 1) / 2
        return cls(coefficients(gray, u) * np.exp(1j * TURN * u.sum(axis=-1) * middle / len(gray)))

    @property
    def shown(self) -> Spectrum:
        return self.spectrum[REACH:-REACH, REACH:-REACH]

    def at(self, u: Integers) -> Floats:
        """φ(u), for frequencies of shape [..., 2]."""
        return np.asarray(np.angle(self.spectrum[u[..., 1] + 2 * REACH, u[..., 0] + 2 * REACH]) % TURN)

    def pbti(self, u: Integers) -> Floats:
        return np.asarray(2 * (2 * self.at(u) - self.at(2 * u)) % TURN)


@dataclass(frozen=True, eq=False)
class Comparison:
    """The PBTIs against the gallery."""

    name: str
    phases: Phases
    """Of the best class's snapshot."""
    distance: float
    other: tuple[str, float] | None
    """The nearest of the other classes, and its distance."""


@dataclass(frozen=True, eq=False)
class Stages:
    trial: Trial
    view: Picture
    phases: Phases
    flipped: Mask
    """The frequencies on show whose phase the degradation moved by more than a quarter turn."""
    doubled_flipped: Mask
    radius: float
    comparison: Comparison | None


def stages(trial: Trial, progress: Progress, *, radius: float) -> Stages:
    phases = Phases.of(trial.gray)
    change = phases.shown * Phases.of(trial.specimen.gray).shown.conj()
    comparison = _compare(trial, radius, progress) if trial.specimen.match else None
    view = trial.sighting.view.picture(trial.turns)
    return Stages(trial, view, phases, change.real < 0, (change**2).real < 0, radius, comparison)


def _compare(trial: Trial, radius: float, progress: Progress) -> Comparison:
    match = trial.match
    snapshot = view_of(match.snapshot).gray
    angles = Invariants(f"pbti, radius {radius:.3f}", partial(pbti, radius=radius), phase_distance)
    distances = match.rivals.distances(angles, trial.tried, progress)
    other = nearest_other(distances, match.index)
    return Comparison(
        match.name,
        Phases.of(snapshot),
        float(phase_distance(pbti(trial.gray, radius), pbti(snapshot, radius))),
        None if other is None else (match.rivals.gallery.names[other], float(distances[other])),
    )


def magnitude_picture(spectrum: Spectrum) -> Picture:
    """On a logarithmic scale, with the strongest frequency white."""
    magnitude = np.abs(spectrum) + 1e-12
    decades = np.log10(magnitude / magnitude.max())
    return np.asarray(255 * np.clip(1 + decades / MAGNITUDE_DECADES, 0, 1), np.uint8)


def phase_picture(angles: Floats) -> Picture:
    """In a cyclic color map: pale at 0°, blue at 90°, dark at 180°, red at 270°."""
    return cv2.applyColorMap(np.asarray(angles % TURN * (255 / TURN), np.uint8), cv2.COLORMAP_TWILIGHT)


def wave_picture(u: Integers, phase: float, shape: tuple[int, ...]) -> Picture:
    """The wave that one frequency adds to a view shown in this shape."""
    y, x = (np.linspace(-0.5, 0.5, size) for size in shape[:2])
    return np.asarray(127.5 * (1 + np.cos(TURN * (u[0] * x + u[1] * y[:, None]) + phase)), np.uint8)


def radii(largest: float) -> list[float]:
    """The radii at which more frequencies come in."""
    return [float(radius) for radius in np.sqrt(np.unique(np.square(frequencies(largest)).sum(axis=1)))]
