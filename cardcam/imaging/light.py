"""Between encoded pixels and linear light. Blur is a convolution only in linear light."""

import cv2
import numpy as np

from cardcam.imaging.arrays import Light, Picture

LUMINANCE = np.array([0.0722, 0.7152, 0.2126], np.float32)  # sRGB's weights for blue, green, red

_CODES = np.arange(256) / 255
_DECODE = np.where(_CODES <= 0.04045, _CODES / 12.92, ((_CODES + 0.055) / 1.055) ** 2.4).astype(np.float32)
_ENCODE_STEPS = 16384  # fine enough that every code survives the round trip
_ENCODE = np.searchsorted((_DECODE[1:] + _DECODE[:-1]) / 2, np.linspace(0, 1, _ENCODE_STEPS + 1)).astype(np.uint8)


def to_light(picture: Picture) -> Light:
    """Decode 8-bit sRGB, gray or color."""
    return cv2.LUT(picture, _DECODE)


def to_picture(light: Light) -> Picture:
    """Encode as 8-bit sRGB, clipping at black and white. The shape is kept."""
    steps = np.clip(light * np.float32(_ENCODE_STEPS) + np.float32(0.5), 0, _ENCODE_STEPS)
    return np.asarray(_ENCODE.take(steps.astype(np.uint16)))


def to_gray(light: Light) -> Light:
    """The luminance of color light."""
    return cv2.transform(light, LUMINANCE[None])
