"""Spoil a real picture the way a camera would: in linear light, and in the order of optics, exposure and sensor."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Picture
from cardcam.imaging.blur import convolve, disc_kernel, line_kernel, shake_kernel
from cardcam.imaging.found import FoundObject
from cardcam.imaging.light import to_light, to_picture

SHAKE_SEED = 7  # one plainly lopsided path, so that the slider changes its size and nothing else
DARK_NOISE = 0.005  # of white: a sensor is as noisy in the dark as it would be from this much light


@dataclass(frozen=True)
class Conditions:
    """Lengths are percentages of the object's width, and angles are degrees clockwise."""

    defocus: float = 0
    motion: float = 0
    motion_angle: float = 0
    shake: float = 0
    noise: float = 0
    """The standard deviation on white, as a percentage of white."""
    shift: float = 0
    rotation: float = 0
    scale: float = 100
    brightness: float = 100
    tripod: bool = True
    """Keep the outline where it was, so that flattening does not undo shift, rotation and scale."""

    def changed(self, field: str, value: Any) -> "Conditions":
        return replace(self, **{field: value})


@dataclass(frozen=True)
class Knob:
    """The range of one field of `Conditions`."""

    field: str
    label: str
    low: int
    high: int
    unit: str
    meaning: str


KNOBS = (
    Knob("defocus", "Defocus", 0, 25, "%", "The radius of the blur, in object widths"),
    Knob("motion", "Motion", 0, 60, "%", "The length of the smear, in object widths"),
    Knob("motion_angle", "Motion angle", 0, 180, "°", "The direction of the smear"),
    Knob("shake", "Shake", 0, 40, "%", "The size of a crooked smear, which is not centrally symmetric"),
    Knob("noise", "Noise", 0, 100, "%", "Sensor noise on white"),
    Knob("brightness", "Brightness", 5, 300, "%", "Exposure; what passes white burns out"),
    Knob("shift", "Shift", 0, 30, "%", "How far the picture moves to the right, in object widths"),
    Knob("rotation", "Rotation", 0, 180, "°", "How far the picture turns about the object"),
    Knob("scale", "Scale", 40, 140, "%", "The size of the object, as if it were farther away or nearer"),
)


def movement(found: FoundObject, by: Conditions) -> Floats:
    """The 2 × 3 matrix that turns and scales the picture about the object, and then shifts it."""
    matrix = cv2.getRotationMatrix2D(found.center, -by.rotation, by.scale / 100)
    matrix[0, 2] += by.shift / 100 * found.width
    return matrix


def degrade(picture: Picture, found: FoundObject, by: Conditions) -> Picture:
    """The picture that a worse camera would have taken. `found` sets the scale and the center of rotation."""
    if replace(by, motion_angle=0, tripod=True) == Conditions():
        return picture
    light, pixels = to_light(picture), found.width / 100
    if by.shift or by.rotation or by.scale != 100:
        fill = to_light(rim_color(picture)).ravel().tolist()
        light = cv2.warpAffine(light, movement(found, by), picture.shape[1::-1], borderValue=fill)
    if by.defocus:
        light = convolve(light, disc_kernel(by.defocus * pixels))
    if by.motion:
        light = convolve(light, line_kernel(by.motion * pixels, by.motion_angle))
    if by.shake:
        light = convolve(light, shake_kernel(by.shake * pixels, np.random.default_rng(SHAKE_SEED)))
    light = light * np.float32(by.brightness / 100)
    if by.noise:
        # Photons arrive at random, so noise grows with the square root of the light.
        light += by.noise / 100 * np.sqrt(light + DARK_NOISE) * _grain(light.shape)
    return to_picture(light)


def rim_color(picture: Picture) -> Picture:
    """The usual color along the picture's edge, 1 × 1 × 3: a guess at what lies beyond it."""
    rim = np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]])
    return np.asarray(np.median(rim, axis=0), np.uint8).reshape(1, 1, 3)


@lru_cache(1)
def _grain(shape: tuple[int, ...]) -> Floats:
    return np.random.default_rng(0).standard_normal(shape, np.float32)
