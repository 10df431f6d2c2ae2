"""Compare round reliefs, such as coins, at any turn and under any lamp. It needs no backbone.

A relief's shading is its slope toward the lamp. If one picture is lit along l and another along m, the first's
derivative along m therefore equals the second's along l. Canonical correlation finds the best l and m for each turn.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Picture, Points
from cardcam.imaging.geometry import as_points, ellipse_of, mapped
from cardcam.imaging.pyramid import Pyramid
from cardcam.things.colors import colors_of

SIDE = 96  # pixels across the face
FACE = 0.86  # of the radius; all rims are alike
RINGS, TURNS = 32, 120
RAYS, RIM_STEPS, RIM_REACH = 64, 60, 0.18  # the rim is sought so far to each side of the outline, in radii
SOFTNESS = 1.5  # pixels
ONE_METAL = 0.07  # the spread of its hues
ONE_INK = 1.8  # the skew of its detail, beyond which that is only darker than the ground, or only lighter

_THIRDS = (0.36 * SIDE, 0.64 * SIDE)
_RADII = (np.arange(RINGS)[:, None] + 0.5) / RINGS
_POLAR = (SIDE - 1) / 2 * (1 + 1j) + FACE * SIDE / 2 * _RADII * np.exp(2j * np.pi * np.arange(TURNS) / TURNS)
_SHADING = np.linalg.qr(
    np.column_stack([(each * np.sqrt(_RADII)).ravel() for each in (1 + 0 * _POLAR.real, _POLAR.real, _POLAR.imag)])
)[0]
_PARTS = (np.digitize(_POLAR.real, _THIRDS) * 3 + np.digitize(_POLAR.imag, _THIRDS)).ravel()


@dataclass(frozen=True, eq=False)
class Relief:
    slopes: Floats
    """3 × rings × turns: its detail, and the derivatives of that across and down, whitened."""
    hue: Floats
    is_embossed: bool
    """Whether it is of one metal, with lights as well as shades. Otherwise it is a print."""

    @classmethod
    def of(cls, pyramid: Pyramid, outline: Points) -> "Relief":
        face = _face(pyramid, outline)
        gray = cv2.cvtColor(face, cv2.COLOR_BGR2GRAY).astype(np.float32)
        soft = cv2.GaussianBlur(gray, (0, 0), SOFTNESS)
        slopes = np.array([(_in_rings(each) * np.sqrt(_RADII)).ravel() for each in (soft, *np.gradient(soft))])
        slopes -= slopes @ _SHADING @ _SHADING.T
        spread = np.linalg.cholesky(slopes @ slopes.T + 1e-6 * np.eye(3))
        skew = np.mean(slopes[0] ** 3) / (slopes[0].std() ** 3 + 1e-9)
        hues = colors_of(_in_rings(cv2.blur(face, (3, 3))).reshape(-1, 3))[:, :2]
        is_embossed = abs(skew) < ONE_INK and hues.std(axis=0).max() < ONE_METAL
        return cls(np.linalg.solve(spread, slopes).reshape(3, RINGS, TURNS), hues.mean(axis=0), bool(is_embossed))

    def packed(self) -> Floats:
        """As one array, for the feature cache."""
        return np.asarray(np.r_[self.is_embossed, self.hue, self.slopes.ravel()], np.float32)

    @classmethod
    def unpacked(cls, packed: Floats) -> "Relief":
        return cls(packed[3:].reshape(3, RINGS, TURNS), packed[1:3], bool(packed[0]))

    def likeness(self, other: "Relief") -> float:
        """At most 1: how well the two agree at the best turn, in the part where they agree least."""
        ours, theirs = np.fft.rfft(self.slopes), np.fft.rfft(other.slopes)
        crossed = np.fft.irfft(np.einsum("arf,brf->fab", ours, theirs.conj()), axis=0)
        turn = int(np.linalg.norm(crossed, 2, axis=(1, 2)).argmax())
        left, _, right = np.linalg.svd(crossed[turn])
        ours, theirs = (
            np.tensordot(left[:, 0], self.slopes, 1),
            np.tensordot(right[0], np.roll(other.slopes, turn, 2), 1),
        )
        product, energy = (np.bincount(_PARTS, each.ravel()) for each in (2 * ours * theirs, ours**2 + theirs**2))
        return float(np.min((product + energy.mean()) / (energy + energy.mean())))


def _face(pyramid: Pyramid, outline: Points) -> Picture:
    """The ellipse of a rough outline's rim, made a circle."""
    middle, stretch = ellipse_of(outline)
    to_frame = np.vstack([np.column_stack([stretch.T, middle]), (0, 0, 1)])
    reaches = np.linspace(1 - RIM_REACH, 1 + RIM_REACH, RIM_STEPS)[:, None]
    rays = mapped(as_points(reaches * np.exp(2j * np.pi * np.arange(RAYS) / RAYS)), to_frame)
    along = cv2.remap(pyramid.picture, rays, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    # The colors of the ground, and not the lights and shades of the rim, say where it ends.
    to_ground = np.linalg.norm(along - np.median(along[-1], axis=0), axis=2)
    steps = np.abs(np.gradient(cv2.blur(np.minimum(to_ground, np.median(to_ground[0]) / 2), (1, 3)), axis=0))
    rim = rays[steps.argmax(axis=0), np.arange(RAYS)]
    for _ in range(2):
        to_frame = _from_unit_circle(rim)
        misses = np.abs(np.hypot(*mapped(rim, np.linalg.inv(to_frame)).T) - 1)
        rim = rim[misses <= np.quantile(misses, 0.7)]
    return pyramid.warped(to_frame @ np.array([[2, 0, 1 - SIDE], [0, 2, 1 - SIDE], [0, 0, SIDE]]) / SIDE, SIDE)


def _from_unit_circle(points: Points) -> Floats:
    """The matrix that stretches it to the ellipse through these points, with no turn."""
    center, sides, degrees = cv2.fitEllipse(points.astype(np.float32))
    axes = cv2.getRotationMatrix2D((0, 0), degrees, 1)[:, :2]
    return np.vstack([np.column_stack([axes.T * sides / 2 @ axes, center]), (0, 0, 1)])


def _in_rings(face: Floats) -> Floats:
    return cv2.remap(face, _POLAR.real.astype(np.float32), _POLAR.imag.astype(np.float32), cv2.INTER_LINEAR)
