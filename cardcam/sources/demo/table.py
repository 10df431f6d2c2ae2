"""A camera above a dark table. Blur is applied in linear light, as a lens and a shutter apply it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

import cv2
import numpy as np

from cardcam.sources.demo.art import CARD_MM, CORNER_MM
from cardcam.sources.demo.pen import Color
from cardcam.vision.arrays import Floats, Integers, Light, Picture, Points
from cardcam.vision.blur import Blur, convolve, disc_kernel, line_kernel, shake_kernel
from cardcam.vision.light import to_light, to_picture

SIZE = (1280, 720)
CLOTH: Color = (36, 42, 24)  # dark green
SHARP = Blur("sharp")
NOISE = 1.5  # standard deviation in 8-bit codes: a good webcam in a lit room
_EXPOSURE = 0.85  # of full scale for white paper, so that noise is not clipped
_CAMERA_DISTANCE = 6.0  # card widths; sets how strongly a tilted card tapers
_NOISE_SLACK = 1 << 16  # samples; each seed starts at a different one


@dataclass(frozen=True, eq=False)
class PlacedCard:
    """One card as the camera sees it."""

    art: Picture = field(repr=False)
    center: tuple[float, float] = (SIZE[0] / 2, SIZE[1] / 2)
    width: float = 240.0
    """In pixels, before any tilt."""
    angle: float = 0.0
    """Degrees clockwise from upright."""
    tilt: tuple[float, float] = (0.0, 0.0)
    """Degrees about the frame's x axis and about its y axis."""
    blur: Blur = SHARP
    """Its size is in card widths. A shake's `angle` picks one of many paths."""
    name: str | None = None
    """The ground truth, for whoever scores a recognizer. Rendering ignores it."""

    @property
    def corners(self) -> Points:
        """In the frame, clockwise from the art's top left."""
        rows, columns = self.art.shape[:2]
        flat = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]) * (0.5, 0.5 * rows / columns, 0)
        turned = flat @ cv2.Rodrigues(np.radians([0.0, 0.0, self.angle]))[0].T
        tilted = turned @ cv2.Rodrigues(np.radians([*self.tilt, 0.0]))[0].T
        return np.asarray(self.center + self.width * tilted[:, :2] / (1 + tilted[:, 2:] / _CAMERA_DISTANCE))


def render(
    cards: Iterable[PlacedCard],
    size: tuple[int, int] = SIZE,
    *,
    background: Color = CLOTH,
    noise: float = NOISE,
    seed: int = 0,
) -> Picture:
    """A frame of `size` (width, height). Later cards lie on top. `seed` picks the sensor noise."""
    frame = _cloth(size, background).copy()
    for card in cards:
        _lay(frame, card)
    if noise:
        start = seed * 7919 % _NOISE_SLACK
        grain = _grain(frame.size, noise)[start : start + frame.size].reshape(frame.shape)
        cv2.add(frame, grain, frame, dtype=cv2.CV_8U)
    return frame


def _lay(frame: Picture, card: PlacedCard) -> None:
    kernel = _kernel(card.blur, card.width)
    corners, reach = card.corners, len(kernel) // 2 + 2
    origin = np.floor(corners.min(axis=0)).astype(int) - reach
    end = np.ceil(corners.max(axis=0)).astype(int) + reach
    (left, top), (right, bottom) = np.maximum(origin, 0), np.minimum(end, frame.shape[1::-1])
    if left >= right or top >= bottom:
        return
    layer = _project(_sprite(card.art, round(card.width)), corners - origin, end - origin)
    if len(kernel) > 1:
        layer = convolve(layer, kernel)
    layer = layer[top - origin[1] : bottom - origin[1], left - origin[0] : right - origin[0]]
    under = frame[top:bottom, left:right]
    under[...] = to_picture(layer[..., :3] + to_light(under) * (1 - layer[..., 3:]))


def _kernel(blur: Blur, width: float) -> Floats:
    pixels = blur.size * width
    if blur.kind == "sharp" or pixels < 0.5:
        return np.ones((1, 1), np.float32)
    if blur.kind == "shake":
        return shake_kernel(pixels, np.random.default_rng(abs(round(blur.angle))))
    return disc_kernel(pixels) if blur.kind == "defocus" else line_kernel(pixels, blur.angle)


def _sprite(art: Picture, width: int) -> Light:
    """The card's light and, as a fourth channel, its coverage, by which the light is already multiplied."""
    height = round(width * art.shape[0] / art.shape[1])
    light = cv2.resize(to_light(art), (width, height), interpolation=cv2.INTER_AREA) * np.float32(_EXPOSURE)
    radius = width * CORNER_MM / CARD_MM[0]
    x, y = (np.maximum(np.abs(np.arange(n) - (n - 1) / 2) - (n / 2 - radius), 0) for n in (width, height))
    coverage = np.clip(radius + 0.5 - np.hypot(x, y[:, None]), 0, 1).astype(np.float32)[..., None]
    return np.concatenate([light * coverage, coverage], axis=2)


def _project(sprite: Light, corners: Points, size: Integers) -> Light:
    rows, columns = sprite.shape[:2]
    edges = np.array([[0, 0], [columns, 0], [columns, rows], [0, rows]], np.float32) - 0.5
    matrix = cv2.getPerspectiveTransform(edges, corners.astype(np.float32))
    return cv2.warpPerspective(sprite, matrix, size.tolist())


@lru_cache(2)
def _cloth(size: tuple[int, int], color: Color) -> Picture:
    """Lit a little less toward the corners."""
    x, y = np.meshgrid(np.linspace(-1, 1, 32), np.linspace(-1, 1, 32))
    lit = (1 - 0.12 * (x**2 + y**2))[..., None] * color
    return cv2.convertScaleAbs(cv2.resize(lit.astype(np.float32), size))


@lru_cache(2)
def _grain(samples: int, noise: float) -> Integers:
    """Drawing fresh noise would cost more than the rest of a frame, so frames take windows of one long run."""
    normal = np.random.default_rng(0).standard_normal(_NOISE_SLACK * 4 + 1, np.float32)
    return np.resize(np.clip(np.rint(noise * normal), -127, 127).astype(np.int8), samples + _NOISE_SLACK)
