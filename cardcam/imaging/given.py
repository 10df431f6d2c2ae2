"""Arrays as a caller of the Python API may give them, made into what the rest of cardcam expects."""

import os
from typing import TYPE_CHECKING, TypeGuard

import cv2
import numpy as np

from cardcam.errors import CardcamError
from cardcam.imaging.alpha import flattened, tidied
from cardcam.imaging.arrays import Floats, Picture, Pixels

if TYPE_CHECKING:
    from PIL.Image import Image

_OVERSHOOT = 2  # times white; noise and sharpening carry floats a little past it


def as_numbers(given: object, role: str) -> Floats:
    """An array of finite real numbers. Errors call it `role`, such as "The image"."""
    if isinstance(given, str | bytes | os.PathLike):
        raise CardcamError(f"{role} must be an array, not a file; read it with cardcam.read_picture first.")
    try:
        array = _pillow_pixels(given) if is_pillow_image(given) else np.asarray(given)
    except ValueError as error:
        raise CardcamError(f"{role} has parts of different sizes; give one rectangular array.") from error
    if array.dtype.kind not in "buif":
        kind = f"an array of {array.dtype}" if isinstance(given, np.ndarray) else described(given)
        raise CardcamError(f"{role} is {kind}; give a NumPy array of real numbers.")
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise CardcamError(f"{role} holds NaN or infinity; replace those values, as numpy.nan_to_num does.")
    return array


def as_picture(given: object) -> Picture:
    """`as_pixels`, with what is transparent laid on a plain ground, as in files."""
    return flattened(as_pixels(given))


def as_pixels(given: object) -> Pixels:
    """From gray, color or color with alpha, in any number type.

    White is 1 for floats, unless they go well beyond it. Then it is 255, as for integers, or else 65535.
    """
    array = as_numbers(given, "The picture")
    if array.dtype == np.uint8 and array.shape[2:] == (3,):
        return array
    channels = 1 if array.ndim == 2 else array.shape[2] if array.ndim == 3 else 0
    if channels not in (1, 3, 4) or not array.size:
        raise CardcamError(f"The picture has the shape {array.shape}; give height × width, or height × width × 3.")
    codes = np.rint(np.clip(array * np.float32(255 / _white(array)), 0, 255)).astype(np.uint8)
    return cv2.cvtColor(codes, cv2.COLOR_GRAY2BGR) if channels == 1 else tidied(codes)


def described(given: object) -> str:
    """For a message about an argument of the wrong kind."""
    return "None" if given is None else f"of type {type(given).__name__}"


def is_pillow_image(given: object) -> "TypeGuard[Image]":
    if isinstance(given, np.ndarray):
        return False
    from PIL.Image import Image

    return isinstance(given, Image)


def red_and_blue_exchanged(array: Floats) -> Floats:
    """Alpha stays last, and gray as it is."""
    channels = array.shape[-1] if array.ndim > 2 else 1
    return np.ascontiguousarray(array[..., [2, 1, 0, 3][:channels]]) if channels in (3, 4) else array


def _white(array: Floats) -> int:
    brightest = array.max()
    if array.dtype.kind in "bf" and brightest <= _OVERSHOOT:
        return 1
    return 65535 if array.dtype == np.uint16 or brightest > 255.0 * _OVERSHOOT else 255


def _pillow_pixels(image: "Image") -> Floats:
    """NumPy alone would give red and blue exchanged, and a palette's numbers in place of its colors."""
    if image.has_transparency_data or image.mode == "P" or len(image.getbands()) > 1:
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    pixels = np.asarray(image)
    return red_and_blue_exchanged(pixels.astype(pixels.dtype.newbyteorder("=")))
