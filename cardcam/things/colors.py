"""A thing's colors, in forms that a brighter or dimmer lamp changes little. The backbone is nearly color-blind."""

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Mask, Picture

DARK = 10  # codes that are added, since the hue of a dark pixel is noise
LIGHTNESS_WEIGHT = 0.3  # shading changes it more than any hue
HUES, HUE_SHARPNESS = 16, 8
GRAY, VIVID = 0.15, 0.45  # saturations
HALO = 11  # pixels; the ground shows along the edge of a mask
LIGHTEST, CAST = 0.8, 0.15  # a quantile, and a share of each channel
PLAIN = 0.001  # the variance of colors that counts as no pattern
BLOCKS, TINT = 12, 3  # along a side, and the codes by which a block's channels may differ in a gray picture

_OPPONENTS = np.array([[0, -1.5, 1.5], [-1.2, 0.6, 0.6]], np.float32).T
_SAMPLED = 17  # every so many pixels


def colors_of(pixels: Picture) -> Floats:
    """For rows of pixels: red against green, yellow against blue, and lightness against their mean."""
    logarithms = np.log(pixels.astype(np.float32) + DARK)
    lightness = logarithms.mean(axis=1) - logarithms.mean()
    return np.column_stack([np.tanh(logarithms @ _OPPONENTS), LIGHTNESS_WEIGHT * lightness])


def hues_of(picture: Picture, mask: Mask) -> Floats:
    """The roots of the shares of a thing that have each hue, and none."""
    inner = cv2.erode(mask.astype(np.uint8), np.ones((HALO, HALO), np.uint8)) > 0
    pixels = _balanced(picture[inner if inner.any() else mask][::_SAMPLED])
    angles = cv2.cvtColor(pixels[None], cv2.COLOR_BGR2HSV_FULL)[0, :, :1] / 256 - np.arange(HUES) / HUES
    votes = np.exp(HUE_SHARPNESS * np.cos(2 * np.pi * angles))
    vividness = np.interp(np.ptp(pixels, axis=1) / (pixels.max(axis=1) + 2.0 * DARK), (GRAY, VIVID), (0, 1))
    shares = vividness @ (votes / votes.sum(axis=1, keepdims=True)) / len(pixels)
    return np.asarray(np.sqrt(np.r_[shares, 1 - vividness.mean()]), np.float32)


def is_almost_gray(picture: Picture) -> bool:
    """Whether no block of the picture has more than a trace of color.

    Matching's `is_colorless` is stricter, since it discards color where this only asks for more likeness.
    """
    blocks = cv2.resize(picture, (BLOCKS, BLOCKS), interpolation=cv2.INTER_AREA)
    return bool(np.ptp(blocks, axis=2).max() <= TINT)


def _balanced(pixels: Picture) -> Picture:
    """Take a slight cast off, by the lightest pixels. A strong one is the thing's own color."""
    lightness = pixels.mean(axis=1)
    white = pixels[lightness >= np.quantile(lightness, LIGHTEST)].mean(axis=0) + DARK
    return np.asarray(np.minimum(pixels / np.clip(white / white.mean(), 1 - CAST, 1 + CAST), 255), np.uint8)


def pattern_likeness(ours: Floats, theirs: Floats) -> float:
    """The correlation of two lists of colors. Two plain things are alike."""
    ours, theirs, floor = ours - ours.mean(axis=0), theirs - theirs.mean(axis=0), PLAIN * len(ours)
    return float(
        (np.vdot(ours, theirs) + floor) / np.sqrt((np.vdot(ours, ours) + floor) * (np.vdot(theirs, theirs) + floor))
    )
