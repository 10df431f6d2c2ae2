"""Shortcuts for the live demo, which shares the processor with recognition. Each is close to the exact operation."""

import cmath
import math

import cv2
import numpy as np

from cardcam.imaging.arrays import Light, Picture
from cardcam.imaging.blur import convolve, disc_kernel, line_kernel
from cardcam.imaging.light import to_picture

_CHEAP_RADIUS = 3  # pixels; the cost of a kernel grows with its area
_CHEAP_LENGTH = 4
_CODE_OF_ROOT = to_picture(np.linspace(0, 1, 256, dtype=np.float32)[None] ** 2)


def defocus(layer: Light, radius: float) -> Light:
    """A wide disc leaves no fine detail, so it can be applied to a smaller copy."""
    shrink = math.ceil(radius / _CHEAP_RADIUS)
    if shrink == 1:
        return convolve(layer, disc_kernel(radius))
    rows, columns = layer.shape[:2]
    padded = cv2.copyMakeBorder(layer, 0, -rows % shrink, 0, -columns % shrink, cv2.BORDER_CONSTANT)
    small = cv2.resize(padded, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
    disc = disc_kernel(math.sqrt((radius / shrink) ** 2 - 1))  # resizing blurs about as much as a disc of radius 1
    return cv2.resize(convolve(small, disc), None, fx=shrink, fy=shrink)[:rows, :columns]


def smear(layer: Light, length: float, angle: float) -> Light:
    """A line is two lines of half its length, end to end. The layer needs an empty margin of half the length."""
    rows, columns = layer.shape[:2]
    line = cmath.rect(length, math.radians(angle))
    while abs(line) > _CHEAP_LENGTH:
        x, y = round(line.real / 4), round(line.imag / 4)
        line -= 2 * complex(x, y)  # what rounding took or added is made up by the shorter lines
        ahead, middle, behind = (
            np.s_[abs(y) + side * y : rows - abs(y) + side * y, abs(x) + side * x : columns - abs(x) + side * x]
            for side in (1, 0, -1)
        )
        layer[middle] = cv2.addWeighted(layer[ahead], 0.5, layer[behind], 0.5, 0)
    return convolve(layer, line_kernel(abs(line), math.degrees(cmath.phase(line))))


def encode(light: Light) -> Picture:
    """`to_picture` to within one code: sRGB is nearly a square root, and a table makes up the difference."""
    return cv2.LUT(cv2.convertScaleAbs(cv2.sqrt(light), alpha=255), _CODE_OF_ROOT)
