"""Pictures with transparent parts: their alpha, and how they are shown and scaled."""

import cv2
import numpy as np

from cardcam.imaging.arrays import Mask, Picture, Pixels

GROUNDS = (0, 255, 128)  # black, white and gray, in the order of preference
LEAST_CONTRAST = 48  # codes from the ground, in some channel
MOST_LOST = 0.1  # share of a thing's rim that may vanish in the ground
RIM = np.ones((5, 5), np.uint8)


def alpha_of(pixels: Pixels) -> Mask | None:
    """From 0 for transparent to 255 for opaque; None for a picture without alpha."""
    return np.ascontiguousarray(pixels[..., 3]) if pixels.shape[2] == 4 else None


def opaque_in(alpha: Mask) -> Mask:
    """1 where it is over half as opaque as anywhere, so that a faint drawing has a shape too."""
    return np.asarray(alpha > alpha.max() // 2, np.uint8)


def tidied(pixels: Pixels) -> Pixels:
    """Drop an alpha channel that is opaque all over, and blacken the colors that full transparency hides."""
    alpha = alpha_of(pixels)
    if alpha is None or alpha.min() == 255:
        return np.ascontiguousarray(pixels[..., :3])
    return np.asarray(pixels * (alpha > 0)[..., None])


def flattened(pixels: Pixels) -> Picture:
    """Lay the pixels on black, or on white or gray if black would hide the rim of what they show."""
    alpha = alpha_of(pixels)
    if alpha is None:
        return pixels
    colors, cover = cv2.cvtColor(pixels, cv2.COLOR_BGRA2BGR), cv2.cvtColor(alpha, cv2.COLOR_GRAY2BGR)
    ground = cv2.convertScaleAbs(255 - cover, alpha=_ground_for(colors, alpha) / 255)
    return cv2.add(cv2.multiply(colors, cover, scale=1 / 255), ground)


def shrunk(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    """Scale down by averaging. Colors count by their alpha, so hidden ones leave no fringe."""
    if alpha_of(pixels) is None:
        return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    weighted = cv2.resize(cv2.cvtColor(pixels, cv2.COLOR_RGBA2mRGBA), size, interpolation=cv2.INTER_AREA)
    return cv2.cvtColor(weighted, cv2.COLOR_mRGBA2RGBA)


def _ground_for(colors: Picture, alpha: Mask) -> int:
    opaque = opaque_in(alpha)
    rim = colors[opaque > cv2.erode(opaque, RIM)].astype(np.int16)
    lost = [np.count_nonzero(np.abs(rim - ground).max(axis=1) < LEAST_CONTRAST) for ground in GROUNDS]
    return GROUNDS[int(np.argmin(np.maximum(lost, MOST_LOST * len(rim))))]
