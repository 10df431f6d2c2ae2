"""From the colors of video and HEIC files to sRGB: other primaries, and HDR. Tags are numbered as in ITU-T H.273."""

from functools import cache

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Picture
from cardcam.imaging.light import to_light, to_picture

PQ, HLG = 16, 18  # the transfer functions of HDR
BT2020, DISPLAY_P3 = 9, 12  # primaries
WHITE_NITS = 203  # of white paper in HDR (ITU-R BT.2408)
KNEE = 0.6  # of white paper; brighter light is compressed, so that print still shows in it

_HLG_PEAK_NITS, _HLG_GAMMA = 1000, 1.2
_WHITE_STEPS = 8192  # of white paper, in 16-bit light
# Linear red, green and blue in those of sRGB.
_TO_SRGB = {
    BT2020: [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]],
    DISPLAY_P3: [[1.2249, -0.2249, 0], [-0.0421, 1.0421, 0], [-0.0196, -0.0786, 1.0983]],
}


def as_srgb(picture: Picture, transfer: int, primaries: int) -> Picture:
    """Convert a picture with these tags. One that is neither HDR nor of a wide gamut stays as it is."""
    is_hdr = transfer in (PQ, HLG)
    if not is_hdr and primaries not in _TO_SRGB:
        return picture
    light = cv2.LUT(picture, _decoding(transfer))
    if primaries in _TO_SRGB:
        light = cv2.transform(light, np.array(_TO_SRGB[primaries])[::-1, ::-1].copy())
    return np.asarray(_encoding(is_hdr).take(np.asarray(light, np.uint16)))


@cache
def _decoding(transfer: int) -> Floats:
    """The 16-bit light of each code."""
    signal = np.arange(256) / 255
    if transfer == PQ:
        root = signal ** (1 / 78.84375)
        light = (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** 6.277395 * 10_000 / WHITE_NITS
    elif transfer == HLG:
        scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.559911) / 0.178833) + 0.284669) / 12)
        light = scene**_HLG_GAMMA * _HLG_PEAK_NITS / WHITE_NITS
    else:
        light = to_light(np.arange(256, dtype=np.uint8)).ravel()
    return np.asarray(np.minimum(np.rint(light * _WHITE_STEPS), 65535), np.uint16)


@cache
def _encoding(is_hdr: bool) -> Picture:
    """The sRGB code of each 16-bit light."""
    light = np.arange(65536, dtype=np.float32) / _WHITE_STEPS
    if is_hdr:
        excess = np.maximum(light - KNEE, 0)
        light = light - excess + excess / (1 + excess / (1 - KNEE))
    return to_picture(light)
