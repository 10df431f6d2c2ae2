"""The arguments that several of the functions share."""

from numbers import Integral, Real

import numpy as np

from cardcam.errors import CardcamError
from cardcam.imaging.arrays import Floats
from cardcam.imaging.given import as_numbers
from cardcam.imaging.light import LUMINANCE


def as_image(given: object) -> Floats:
    """At least height × width, in float64, with the values as they are."""
    image = as_numbers(given, "The image")
    if image.ndim < 2 or not image.size:
        raise CardcamError(f"The image has the shape {image.shape}; give height × width, or a stack of such.")
    return image.astype(np.float64)


def has_channels(image: Floats) -> bool:
    """Whether the last axis is color: no stack of images is so narrow."""
    return image.ndim > 2 and image.shape[-1] in (1, 3, 4)


def as_gray(given: object) -> Floats:
    """[..., y, x]. Color becomes a weighted sum of its channels, which any blur or shift passes through."""
    image = as_image(given)
    if not has_channels(image):
        return image
    return image[..., 0] if image.shape[-1] == 1 else np.asarray(image[..., :3] @ LUMINANCE)


def whole_number(given: object, name: str, least: int, most: int) -> int:
    if not (isinstance(given, Integral) and least <= int(given) <= most):
        raise CardcamError(f"`{name}` cannot be {given!r}; choose a whole number from {least} to {most}.")
    return int(given)


def number(given: object, name: str, least: float, most: float) -> float:
    if not (isinstance(given, Real) and least <= float(given) <= most):
        raise CardcamError(f"`{name}` cannot be {given!r}; choose a number from {least:g} to {most:g}.")
    return float(given)
