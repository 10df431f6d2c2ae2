"""A camera above a table. Blur is applied in linear light, as a lens and a shutter apply it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

import cv2
import numpy as np

from cardcam.imaging.arrays import Integers, Light, Picture, Points
from cardcam.imaging.blur import Blur, convolve, disc_kernel, line_kernel, shake_kernel
from cardcam.imaging.light import to_light, to_picture
from cardcam.sources.demo import draft
from cardcam.sources.demo.art import CARD_MM, CORNER_MM
from cardcam.sources.demo.pen import Color

SIZE = (1280, 720)
CLOTH: Color = (36, 42, 24)  # dark green
SHARP = Blur("sharp")
NOISE = 1.5  # standard deviation in 8-bit codes: a good webcam in a lit room
_EXPOSURE = 0.85  # of full scale for white paper, so that noise is not clipped
_CAMERA_DISTANCE = 6.0  # card widths; sets how strongly a tilted card tapers
_SHADOW_REACH = 0.025  # card widths
_SHADOW_DEPTH = 0.55  # its opacity under the card; half of that shows at the edge
_SPARE_MARGIN = 4  # pixels around a card's blur, for rounding
_NOISE_RUN = 262_147  # samples before the noise repeats; a prime, so that every seed below it starts elsewhere
_NOISE_STRIDE = 100_003


@dataclass(frozen=True, eq=False)
class PlacedCard:
    """One card as the camera sees it."""

    art: Picture = field(repr=False)
    """Nobody writes to it afterwards. With a fourth channel, that gives its shape, as of a hand."""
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
    shadow: bool = False
    """Whether it casts one. Without, a white card's edge is lost on another."""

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
    background: Color | Picture = CLOTH,
    noise: float = NOISE,
    seed: int = 0,
    exact: bool = True,
) -> Picture:
    """A frame of `size` (width, height). Later cards lie on top. `seed` picks the sensor noise.

    `background` is a cloth's color, or a picture of that size.
    Without `exact`, blurs are close approximations that take a fraction of the time.
    """
    frame = (background if isinstance(background, np.ndarray) else cloth(size, background)).copy()
    for card in cards:
        _lay(frame, card, exact)
    if noise:
        start = seed * _NOISE_STRIDE % _NOISE_RUN
        up, down = (part[start : start + frame.size].reshape(frame.shape) for part in _grain(frame.size, noise))
        cv2.subtract(cv2.add(frame, up, frame), down, frame)
    return frame


def _lay(frame: Picture, card: PlacedCard, exact: bool) -> None:
    corners = card.corners
    rim = math.ceil(_SHADOW_REACH * card.width) * card.shadow
    reach = rim + math.ceil(card.blur.size * card.width * (0.5 if card.blur.kind == "motion" else 1)) + _SPARE_MARGIN
    origin = np.floor(corners.min(axis=0)).astype(int) - reach
    end = np.ceil(corners.max(axis=0)).astype(int) + reach
    (left, top), (right, bottom) = np.maximum(origin, 0), np.minimum(end, frame.shape[1::-1])
    if left >= right or top >= bottom:
        return
    encoded = not exact and card.blur.kind == "sharp"  # only a blur needs linear light
    sprite = _sprite(_ArtKey(id(card.art), card.art), round(card.width), encoded, rim)
    layer = _blurred(_project(sprite, rim, corners - origin, end - origin), card.blur, card.width, exact)
    layer = layer[top - origin[1] : bottom - origin[1], left - origin[0] : right - origin[0]]
    under = frame[top:bottom, left:right]
    color, coverage = cv2.cvtColor(layer, cv2.COLOR_BGRA2BGR), cv2.extractChannel(layer, 3)
    if encoded:
        cv2.add(
            color,
            cv2.multiply(under, cv2.cvtColor(cv2.bitwise_not(coverage), cv2.COLOR_GRAY2BGR), scale=1 / 255),
            under,
        )
    else:
        cv2.accumulateProduct(to_light(under), cv2.cvtColor(np.abs(1 - coverage), cv2.COLOR_GRAY2BGR), color)
        under[...] = to_picture(color) if exact else draft.encode(color)


def _blurred(layer: Light, blur: Blur, width: float, exact: bool) -> Light:
    pixels = blur.size * width
    if blur.kind == "sharp" or pixels < 0.5:
        return layer
    if blur.kind == "defocus":
        return convolve(layer, disc_kernel(pixels)) if exact else draft.defocus(layer, pixels)
    if blur.kind == "motion":
        return convolve(layer, line_kernel(pixels, blur.angle)) if exact else draft.smear(layer, pixels, blur.angle)
    return convolve(layer, shake_kernel(pixels, np.random.default_rng(abs(round(blur.angle)))))


@dataclass(frozen=True)
class _ArtKey:
    """Lets a picture key a cache by its identity, which cannot pass to another while the key holds it."""

    identity: int
    art: Picture = field(compare=False)


@lru_cache(16)  # enough for all that the show has on the table at once
def _sprite(key: _ArtKey, width: int, encoded: bool, rim: int) -> Light | Picture:
    """The card's color and, as a fourth channel, its coverage, by which the color is already multiplied.

    A `rim` of that many pixels holds its shadow.
    """
    size = (width, round(width * key.art.shape[0] / key.art.shape[1]))
    light = cv2.resize(to_light(key.art[..., :3]), size, interpolation=cv2.INTER_AREA) * np.float32(_EXPOSURE)
    shape = _rounded(*size) if key.art.shape[2] == 3 else cv2.resize(key.art[..., 3], size) / np.float32(255)
    color = (to_picture(light) if encoded else light) * shape[..., None]
    if rim:
        color, shape = np.pad(color, ((rim, rim), (rim, rim), (0, 0))), np.pad(shape, rim)
        depth = _SHADOW_DEPTH if encoded else 1 - (1 - _SHADOW_DEPTH) ** 1.8  # about as dark, in linear light
        shape += (1 - shape) * depth * cv2.GaussianBlur(shape, (0, 0), rim / 2.5, borderType=cv2.BORDER_CONSTANT)
    return cv2.convertScaleAbs(np.dstack([color, 255 * shape])) if encoded else np.dstack([color, shape])


def _rounded(width: int, height: int) -> Light:
    radius = width * CORNER_MM / CARD_MM[0]
    x, y = (np.maximum(np.abs(np.arange(n) - (n - 1) / 2) - (n / 2 - radius), 0) for n in (width, height))
    return np.asarray(np.clip(radius + 0.5 - np.hypot(x, y[:, None]), 0, 1), np.float32)


def _project(sprite: Light, rim: int, corners: Points, size: Integers) -> Light:
    bottom, right = sprite.shape[0] - rim, sprite.shape[1] - rim
    edges = np.array([[rim, rim], [right, rim], [right, bottom], [rim, bottom]], np.float32) - 0.5
    matrix = cv2.getPerspectiveTransform(edges, corners.astype(np.float32))
    return cv2.warpPerspective(sprite, matrix, size.tolist())


@lru_cache(2)
def cloth(size: tuple[int, int], color: Color) -> Picture:
    """Lit a little less toward the corners."""
    x, y = np.meshgrid(np.linspace(-1, 1, 32), np.linspace(-1, 1, 32))
    lit = (1 - 0.12 * (x**2 + y**2))[..., None] * color
    return cv2.convertScaleAbs(cv2.resize(lit.astype(np.float32), size))


@lru_cache(2)
def _grain(samples: int, noise: float) -> list[Integers]:
    """The noise's positive and negative parts. Fresh noise would cost more than all else, so frames share one run."""
    codes = np.rint(noise * np.random.default_rng(0).standard_normal(_NOISE_RUN, np.float32))
    return [np.resize(np.clip(part, 0, 255).astype(np.uint8), samples + _NOISE_RUN) for part in (codes, -codes)]
