"""What is left after a template has been aligned to a target, each part as a share of the print's own contrast."""

import math
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from cardcam.vision.alignment import HALF, Alignment, halved
from cardcam.vision.arrays import Floats, Light, Mask
from cardcam.vision.fft import irfft2, rfft2
from cardcam.vision.fields import gaussian_transfer, local_contrast, pooled, spread, squared_frequencies
from cardcam.vision.signature import OPPONENT
from cardcam.vision.template import lightness, warped
from cardcam.vision.view import SIDE, in_color

SMOOTHING = 0.9  # pixels; finer detail is mostly the camera's sharpening
DETAIL = 1.4  # pixels; a club differs from a spade below this scale, and lighting does not
STOP_BAND = 0.003  # where the blur passes less power than this, only noise is left
CLIPPED = 0.75  # linear light; cameras flatten everything above about this
SATURATION = (0.5, 1.8)  # how far cameras differ in the strength of a color
HUE = 0.35  # radians; and in its hue. Red and purple are about 1 apart

_INNER = np.s_[11:-11, 11:-11]  # of a half-size view, clear of the card's edges
_BAND = gaussian_transfer(SMOOTHING, SIDE) * (1 - gaussian_transfer(DETAIL, SIDE))
_FINE = _BAND**2 / (squared_frequencies(SIDE) + 0.1)  # the power of typical print in that band


@dataclass(frozen=True, eq=False)
class Residual:
    detail: float
    """In the fine structure of all the print: tells a club from a spade."""
    patch: float
    """In the fine structure of the worst small patch: tells cards that differ in one mark."""
    missing: float
    """Near 1 if some mark of the snapshot is simply not there, which lower contrast must not explain away."""
    tone: float
    """In broad areas of lightness: tells solid from striped."""
    color: float
    color_patch: float
    cast: tuple[float, float]
    """The light's change from the snapshot, as log ratios: amber against blue, and green against magenta."""
    contrast: float
    """Of the print, against the snapshot's."""
    sharpness: float
    """The share of fine detail that survives the blur."""
    compared: float
    """The share of the print that is visible in both."""
    seen: Light
    expected: Light
    local: Floats
    """HALF × HALF: the map whose largest value is `patch`."""
    left: Floats
    """SIDE × SIDE: the fine structure that was not explained."""


def resemblance(first: Residual, second: Residual) -> float:
    """How alike two fitted templates look: above 0.95 for twins such as 6♣ and 6♠, and 0 if one has a mark more."""
    a, b = (lightness(fit.expected - cv2.blur(fit.expected, (9, 9)))[_INNER] for fit in (first, second))
    everywhere, nowhere = np.ones_like(a), np.zeros(a.shape, bool)
    if max(_missing_marks(a, b, everywhere, nowhere), _missing_marks(b, a, everywhere, nowhere)) > 0.45:
        return 0.0
    return float(np.vdot(a, b)) / (math.sqrt(float(np.vdot(a, a)) * float(np.vdot(b, b))) + 1e-12)


def siding(first: Residual, second: Residual) -> float:
    """Where two fitted templates differ in fine structure, whom the view follows: 1 the first, −1 the second."""
    apart = second.left - first.left
    return float(np.vdot(first.left + second.left, apart)) / (float(np.vdot(apart, apart)) + 1e-12)


def measure(alignment: Alignment) -> Residual:
    target, template, printed = alignment.target, alignment.template, alignment.printed
    layers = rfft2(alignment.sharp_layers(SIDE))
    blank, ink = irfft2(layers * alignment.transfer, SIDE)
    gray = alignment.on_black(alignment.seen, blank)
    gain, contrast = alignment.lit(gray, blank, ink, nodes=8)
    expected = blank - contrast * ink
    power = alignment.transfer.real**2 + alignment.transfer.imag**2
    band = _BAND * power / (power + STOP_BAND)
    marks = contrast * ink if target.is_card else -expected  # a free shape's outline is part of its print
    fine = irfft2(rfft2(np.stack([marks, (expected - gray / gain) * printed])) * band, SIDE)
    detail, local = _compare_detail(fine[0], fine[0] + fine[1], printed, contrast)

    small_gain, small_seen = halved(gain), halved(gray)
    small_printed, small_blank = halved(printed), halved(blank)
    sharp_color = np.stack(cv2.split(halved(warped(alignment.color, alignment.places(SIDE)))))
    known = cv2.merge(list(irfft2(rfft2(sharp_color) * alignment.transfer_at(HALF), HALF)))
    known += (in_color(small_blank) - known) * in_color(1 - halved(contrast))
    seen = (halved(target.color) + cv2.transform(small_blank, target.table[:, None])) / in_color(small_gain)
    seen = _without_tint(seen, known, halved(alignment.weight))
    colorless = target.colorless or template.colorless
    bare = _perceived(in_color(small_blank)) if target.is_card else 0
    clipped = small_seen * float(OPPONENT[0] @ target.white) > CLIPPED
    glare = clipped & (small_gain > 1.04 * float(np.vdot(small_gain, small_printed)) / (float(small_printed.sum()) + 1))
    missing = _missing_marks(halved(ink), small_blank - small_seen / small_gain, small_printed, glare)
    tone, color, color_patch = _compare_broadly(bare - _perceived(known), bare - _perceived(seen), small_printed, max(target.spill), colorless)

    blue, green, red = np.zeros(3) if colorless else np.log(target.white / template.white)
    return Residual(
        detail,
        float(local.max()),
        missing,
        tone,
        color,
        color_patch,
        (float(red - blue), float(green - (red + blue) / 2)),
        float(np.vdot(contrast * ink, ink * printed) / (np.vdot(ink, ink * printed) + 1e-9)),
        math.sqrt(float(np.vdot(power, _FINE)) / float(_FINE.sum())),
        float(printed.sum()) / (5250 if target.is_card else SIDE**2),
        seen,
        known,
        local,
        fine[1],
    )


def _compare_detail(expected: Floats, seen: Floats, printed: Floats, contrast: Floats) -> tuple[float, Floats]:
    adjustment = local_contrast(seen, expected, printed, 6, (0.5, 1.4))
    expected = expected * adjustment
    left, energy = (
        cv2.GaussianBlur(halved(printed * squares), (9, 9), 1.5)
        for squares in ((seen - expected) ** 2, (seen * seen + expected * expected) * 0.5)
    )
    typical = float(np.vdot(energy, energy)) / (float(energy.sum()) + 1e-12) + 1e-8
    # The quietest third of the card shows the noise. It excuses only part of a residual, or noise would match all.
    quiet = np.sort(left[::2, ::2][printed[2::4, 2::4] > 0.9])
    left = cv2.max(left - (float(quiet[len(quiet) // 3]) if len(quiet) else 0), 0.25 * left)
    # Glare wipes out detail, so what it leaves counts for little.
    strength = halved(contrast * adjustment)
    unglared = cv2.min(strength / min(float(strength.max()), 0.8), 1.0) ** 3
    inked = energy / (energy + typical) * unglared
    overall = math.sqrt((float(np.vdot(left, inked)) + 1e-12) / (float(np.vdot(energy, inked)) + 1e-12))
    return overall, np.sqrt(left * unglared / (energy + 0.5 * typical))


def _missing_marks(expected: Floats, seen: Floats, printed: Floats, glare: Mask) -> float:
    expected, seen = (image - cv2.blur(image, (11, 11)) for image in (expected * printed, seen * printed))
    energy, agreement = (cv2.GaussianBlur(expected * image, (11, 11), 2) for image in (expected, seen))
    overall = max(float(agreement.sum()) / (float(energy.sum()) + 1e-9), 0.2)
    typical = float(np.vdot(energy, energy)) / (float(energy.sum()) + 1e-12) + 1e-8
    return float(((energy - np.maximum(agreement, 0) / overall) / (energy + 0.25 * typical) * ~glare).max())


def _perceived(light: Light) -> Light:
    """In linear light a dark green and a dark purple are both nearly black."""
    return np.sqrt(np.maximum(light, 0) + np.float32(0.03))


def _without_tint(seen: Light, expected: Light, weight: Floats) -> Light:
    """Divide out the color of the light, which varies slowly and shows best on bright parts."""
    planes = np.stack([*cv2.split(seen), *cv2.split(expected)])
    bright = np.minimum(np.abs(planes[3:].sum(axis=0)) / 3, 1)
    sums = pooled(planes * (weight * bright * bright * bright), 4) + 0.01
    tint = np.maximum(sums[:3] / sums[3:], 0.1)
    return seen / cv2.merge(list(spread(tint / np.tensordot(OPPONENT[0], tint, 1), HALF)))


def _compare_broadly(
    expected: Light, seen: Light, printed: Floats, spill: float, colorless: bool
) -> tuple[float, float, float]:
    planes = np.stack([*cv2.split(cv2.transform(expected, OPPONENT)), *cv2.split(cv2.transform(seen, OPPONENT))])
    planes = np.concatenate([planes * printed, printed[None]])
    near, far = _smoother(1.0), _smoother(round(4 + 0.2 * spill))
    planes = (planes[:, ::2] + planes[:, 1::2])[..., ::2] + (planes[:, ::2] + planes[:, 1::2])[..., 1::2]
    weight = planes[6] / 4
    near_mean, far_mean = near @ planes @ near, far @ planes @ far
    planes = near_mean[:6] / (near_mean[6] + 1e-3) - far_mean[:6] / (far_mean[6] + 1e-3)
    known_light, seen_light = planes[0], planes[3]
    known_color, seen_color = planes[1] + 1j * planes[2], planes[4] + 1j * planes[5]

    def total(image: Floats) -> float:
        return float(np.vdot(weight, image))

    light_energy = (known_light**2 + seen_light**2) / 2
    tone = math.sqrt(total((seen_light - known_light) ** 2) / (total(light_energy) + 1e-6))
    if colorless:
        return tone, 0.0, 0.0
    change = (np.vdot(known_color * weight, seen_color) + 1e-4) / (total(np.abs(known_color) ** 2) + 1e-4)
    known_color = known_color * (np.clip(abs(change), *SATURATION) * np.exp(1j * np.clip(np.angle(change), -HUE, HUE)))
    left = np.abs(seen_color - known_color) ** 2 * weight
    energy = (light_energy + (np.abs(known_color) ** 2 + np.abs(seen_color) ** 2) / 2) * weight
    left, energy = _smoother(2.0) @ np.stack([left, energy]) @ _smoother(2.0)
    typical = float(np.vdot(energy, energy)) / (float(energy.sum()) + 1e-12) + 1e-6
    inked = energy / (energy + typical)
    color = math.sqrt(float(np.vdot(left, inked)) / (float(np.vdot(energy, inked)) + 1e-9))
    return tone, color, math.sqrt(float((left / (energy + 0.5 * typical)).max()))


@cache
def _smoother(sigma: float) -> Floats:
    """A symmetric matrix that blurs quarter-size planes by `sigma` half-size pixels."""
    steps = np.arange(HALF // 2)
    weights = np.exp(-2 * ((steps[:, None] - steps) / sigma) ** 2)
    return np.asarray(np.where(weights > 1e-3, weights, 0) / weights[HALF // 4].sum(), np.float32)
