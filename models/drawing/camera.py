"""What lamps, lenses and cameras do to a drawn scene."""

import cv2
import numpy as np
from numpy.random import Generator

from cardcam.imaging.arrays import Floats, Light, Picture
from cardcam.imaging.blur import disc_kernel, line_kernel, shake_kernel
from cardcam.imaging.light import to_picture
from models.drawing.paint import clouds, log_uniform, thrice


def any_blur(rng: Generator, width: float) -> Floats:
    """Defocus, motion or shake, from slight to past reading, for an object `width` pixels wide."""
    strength, kind = width * rng.uniform(0.2, 1) ** 1.5, rng.random()
    if kind < 0.42:
        return disc_kernel(0.15 * strength)
    if kind < 0.82:
        return line_kernel(0.5 * strength, rng.uniform(0, 180))
    return shake_kernel(0.32 * strength, rng)


def lit(rng: Generator, light: Light, harshness: float = 1) -> Light:
    """Uneven light, a shadow's edge, glare and foil."""
    size = (light.shape[1], light.shape[0])
    light = light * thrice(np.exp(clouds(rng, size, int(rng.integers(2, 5))) * 0.45 * harshness * rng.random() ** 1.5))
    if rng.random() < 0.25 * harshness:
        shadow = (clouds(rng, size, int(rng.integers(2, 5))) > rng.uniform(-0.3, 0.6)).astype(np.float32)
        depth = np.clip(rng.uniform(0.2, 0.78) + rng.uniform(-0.1, 0.1) * np.array([-1, 0, 1]), 0, 0.9)
        light *= 1 - cv2.transform(cv2.GaussianBlur(shadow, (0, 0), log_uniform(rng, 0.6, 6)), depth[:, None])
    if rng.random() < 0.25 * harshness:
        glare = np.clip(clouds(rng, size, int(rng.integers(2, 8)), int(rng.integers(2, 8))) - rng.uniform(0, 1.2), 0, 1)
        light += thrice(glare * log_uniform(rng, 0.03, 0.7)) * np.maximum(1 - light, 0)
    if rng.random() < 0.06 * harshness:
        y, x = np.indices(size[::-1], np.float32)
        wave = (x * rng.normal() + y * rng.normal()) * np.float32(rng.uniform(3, 14) / max(size))
        rainbow = cv2.merge([0.5 + 0.5 * np.cos(wave + np.float32(shift)) for shift in (0, 2.1, 4.2)])
        sheen = rng.uniform(0.08, 0.33)
        light = np.square(cv2.addWeighted(np.sqrt(light), 1 - sheen, rainbow, sheen, 0))
    return light


def glossy(rng: Generator, face: Picture) -> Picture:
    """A face of metal or enamel: it mirrors the room, and its relief has light and dark flanks."""
    size, colors = (face.shape[1], face.shape[0]), face[..., :3].astype(np.float32)
    height = cv2.GaussianBlur(colors[..., 1], (0, 0), 1.5)
    flanks = cv2.filter2D(
        height,
        -1,
        np.outer([-1, 0, 1], [1, 1, 1]) * rng.normal(0, 0.07) + np.outer([1, 1, 1], [-1, 0, 1]) * rng.normal(0, 0.07),
    )
    colors = colors * thrice(np.exp(0.25 * rng.random() * clouds(rng, size, 3))) + thrice(flanks)
    for _ in range(rng.integers(4)):
        spot, axes = np.zeros(size[::-1], np.float32), (int(log_uniform(rng, 4, 60)), int(log_uniform(rng, 2, 16)))
        cv2.ellipse(
            spot, (rng.random(2) * size).astype(int).tolist(), axes, rng.uniform(0, 180), 0, 360, (rng.random(),), -1
        )
        colors += thrice(cv2.GaussianBlur(spot, (0, 0), rng.uniform(1, 5))) * (255 - colors)
    return np.dstack([np.clip(colors, 0, 255).astype(np.uint8), face[..., 3]])


def developed(rng: Generator, light: Light, harshness: float = 1, coarseness: float = 1) -> Picture:
    """Exposure, white balance, tone curve, sharpening, noise and JPEG.

    A low `coarseness` stands for a larger picture, whose noise has been averaged away.
    """
    warmth = rng.uniform(-0.6, 1.1) * harshness * rng.random() ** 2
    balance = np.exp([-warmth * 1.2, rng.normal(0, 0.05) - warmth * 0.3, warmth * 0.4])
    exposure = rng.uniform(0.45, 1.0) if rng.random() > 0.4 * harshness else log_uniform(rng, 0.05, 2.6)
    flare = 0.08 * exposure * harshness * rng.random() ** 4
    light = cv2.transform(light, np.c_[np.diag(balance * exposure), np.full(3, flare)])
    codes = np.arange(256) / 255
    curve = codes ** np.exp(rng.normal(0, 0.2 * harshness))
    curve += rng.uniform(0, 0.7) * rng.random() * (curve * curve * (3 - 2 * curve) - curve)
    picture = cv2.LUT(to_picture(light), (255 * curve).astype(np.float32))
    saturation = np.exp(rng.normal(0, 0.22 * harshness))
    picture = cv2.transform(picture, saturation * np.eye(3) + (1 - saturation) * np.array([[0.11, 0.59, 0.3]]))
    if rng.random() < 0.4 * coarseness:
        amount = rng.uniform(0, 1)
        picture = cv2.addWeighted(picture, 1 + amount, cv2.GaussianBlur(picture, (0, 0), 1.1), -amount, 0)
    grain = thrice(rng.standard_normal(picture.shape[:2], np.float32) * np.float32(4 * coarseness * rng.random() ** 2))
    picture = cv2.add(picture, grain, dtype=cv2.CV_8U)
    encoded = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 100 - int(coarseness * rng.uniform(1, 35))])[1]
    return np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))


def compressed(rng: Generator, picture: Picture) -> Picture:
    """As a frame of a small video: soft, blocky, and with its colors run."""
    scale, size = rng.uniform(0.65, 1), picture.shape[1::-1]
    small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    encoded = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(30, 80))])[1]
    return cv2.resize(cv2.imdecode(encoded, cv2.IMREAD_COLOR), size, interpolation=cv2.INTER_CUBIC)
