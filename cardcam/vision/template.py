"""Views made ready for comparison: a snapshot's as the template, a live one's as the target."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Light, Picture
from cardcam.imaging.light import to_light, to_picture
from cardcam.imaging.view import BEYOND_EDGE, CARD, FACE, MARGIN, SIDE, View, coverage
from cardcam.vision.fields import halved
from cardcam.vision.signature import OPPONENT

PIXELS = np.dstack(np.meshgrid(*2 * [np.arange(SIDE, dtype=np.float32)]))
"""SIDE × SIDE × 2: each pixel's own (x, y)."""
ACROSS = np.clip((np.arange(SIDE) - MARGIN + 0.5) / CARD * 2 - 1, -1.1, 1.1)
"""Each row or column from −1 to 1 across a card, for polynomials."""
MAX_SHADING = 0.5  # the share of a snapshot's light that may be put down to uneven lighting
PAPER_TINT = 0.2  # between the channels of one paper under one light

# Cut edges, rounded corners and halos differ from shot to shot and say nothing of the class.
PRINTED = np.outer(*2 * [np.clip((-BEYOND_EDGE - 2.5) / 2, 0, 1)]) * np.clip(
    (-np.add.outer(BEYOND_EDGE, BEYOND_EDGE) - 9) / 3, 0, 1
)
_CUBICS = np.polynomial.legendre.legvander(ACROSS, 3).astype(np.float32)
_SPARSE = np.s_[MARGIN + 2 : -MARGIN - 1 : 3]
_SHADINGS = np.kron(_CUBICS[_SPARSE], _CUBICS[_SPARSE])


@dataclass(frozen=True, eq=False)
class Template:
    color: Light
    """Evenly lit, with its brightest parts at 1."""
    hidden: Floats | None
    white: Floats
    """The color that was divided out."""
    spill: tuple[float, float]
    is_card: bool
    colorless: bool

    @cached_property
    def telling_channel(self) -> int | None:
        """The channel to align by, for a print that shows in color but hardly in lightness."""
        face = self.color[MARGIN + 3 : -MARGIN - 3, MARGIN + 3 : -MARGIN - 3]
        detail = face - cv2.blur(face, (7, 7))
        strengths = cv2.meanStdDev(detail)[1].ravel()
        return int(strengths.argmax()) if self.is_card and strengths.max() > 3 * lightness(detail).std() else None

    @cached_property
    def gray(self) -> Light:
        channel = self.telling_channel
        return lightness(self.color) if channel is None else cv2.extractChannel(self.color, channel)

    @cached_property
    def blank(self) -> Floats:
        """The same object with nothing printed on it."""
        return coverage(self.spill) if self.is_card else self.gray


@dataclass(frozen=True, eq=False)
class Target:
    """A view with its perspective put back, since blur is the same everywhere only in the camera's geometry."""

    color: Light
    gray: Light
    visible: Floats
    printed: Floats
    """Where the classes can differ."""
    flat: Floats
    """SIDE × SIDE × 2: the place of each pixel in the flattened view."""
    white: Floats
    table: Floats
    """The color of a light background, else 0. It is taken off everywhere, so the card may be negative."""
    spill: tuple[float, float]
    is_card: bool
    colorless: bool

    @cached_property
    def flat_planes(self) -> dict[int, Floats]:
        """`flat` as x and y planes, for each working size."""
        small = halved(self.flat) * 0.5 - 0.25
        return {len(flat): np.ascontiguousarray(flat.transpose(2, 0, 1)) for flat in (self.flat, small)}


def make_template(view: View, *, colorless: bool) -> Template:
    white = _white(view)
    color = view.light / white
    if view.is_card:
        color /= _shading(color, view.visible)
    hidden = 1 - view.visible if view.visible[FACE].min() < 1 else None
    return Template(color, hidden, white, view.spill, view.is_card, colorless)


def pack(template: Template) -> Picture:
    """As bytes, for a cache."""
    hidden = np.zeros_like(template.blank) if template.hidden is None else template.hidden
    peak = max(float(template.color.max()), 1)
    pixels = np.dstack([to_picture(template.color / peak), np.rint(255 * hidden).astype(np.uint8)])
    facts = np.array([*template.white, peak, *template.spill, template.is_card, template.colorless], np.float32)
    return np.concatenate([facts.view(np.uint8), pixels.ravel()])


def unpack(packed: Picture) -> Template:
    *white, peak, across, down, is_card, colorless = packed[: -4 * SIDE**2].view(np.float32).tolist()
    pixels = packed[-4 * SIDE**2 :].reshape(SIDE, SIDE, 4)
    hidden = pixels[..., 3] / np.float32(255) if pixels[..., 3].any() else None
    color = to_light(cv2.cvtColor(pixels, cv2.COLOR_BGRA2BGR)) * np.float32(peak)
    return Template(color, hidden, np.array(white), (across, down), bool(is_card), bool(colorless))


def make_target(view: View, *, colorless: bool) -> Target:
    white = _white(view)
    color = cv2.transform(view.light, np.diag(1 / white))
    table = np.zeros(3, np.float32) if view.table is None else view.table / white
    if view.table is not None:
        color = color - cv2.transform(coverage(view.spill), table[:, None])
    gray, visible, printed, flat = lightness(color), view.visible, view.visible, PIXELS
    if view.bending is not None:
        nodes = cv2.resize(PIXELS, view.bending.shape[:2], interpolation=cv2.INTER_AREA)
        bending = view.bending - view.bending[8:-8, 8:-8].mean(axis=(0, 1))
        back = bending
        for _ in range(2):  # inverts the bending, which is small, by iteration
            back = warped(bending, (nodes - back + 0.5) * (len(nodes) / SIDE) - 0.5, border=cv2.BORDER_REPLICATE)
        flat = PIXELS - cv2.resize(back, (SIDE, SIDE))
        gray = warped(gray, flat, cv2.INTER_CUBIC)
        color, visible, printed = warped(color, flat), warped(visible, flat), warped(visible * PRINTED, flat)
    return Target(color, gray, visible, printed, flat, white, table, view.spill, view.is_card, colorless)


def is_colorless(picture: Picture) -> bool:
    """Whether this is a black-and-white picture, whose lack of red says nothing of the card."""
    sample = picture[::16, ::16]
    return bool((sample[..., 0] == sample[..., 2]).all() and (sample[..., 0] == sample[..., 1]).all())


def lightness(color: Light) -> Light:
    return cv2.transform(color, OPPONENT[:1])


def warped(
    image: Floats, places: Floats, interpolation: int = cv2.INTER_LINEAR, border: int = cv2.BORDER_CONSTANT
) -> Floats:
    return cv2.remap(image, places, None, interpolation, None, border)


def _white(view: View) -> Floats:
    """The color of the brightest quarter, which is the paper on most cards."""
    pixels = view.light[_SPARSE, _SPARSE].reshape(-1, 3)
    brightness = pixels.sum(axis=1) * view.visible[_SPARSE, _SPARSE].ravel()
    white = pixels[np.argsort(brightness)[-len(pixels) // 4 :]].mean(axis=0)
    return np.asarray(np.maximum(white, 0.1 * abs(white.max()) + 1e-5))


def _shading(color: Light, visible: Floats) -> Light:
    """A smooth surface through the pixels that look like paper; about 1 where none do."""
    pixels, seen = color[_SPARSE, _SPARSE].reshape(-1, 3), visible[_SPARSE, _SPARSE].ravel()
    surface = np.ones_like(pixels)
    for tolerance in (0.45, 0.3, 0.18, 0.12):
        misses = pixels / surface - 1
        # Light varies far more in strength than in color; a pastel panel is print.
        miss = np.maximum(np.abs(misses.mean(axis=1)) / tolerance, np.ptp(misses, axis=1) / PAPER_TINT)
        weighted = _SHADINGS.T * seen * np.maximum(1 - miss**2, 0) ** 2
        terms = np.linalg.solve(weighted @ _SHADINGS + 0.7 * np.eye(16), weighted @ (pixels - 1)).astype(np.float32)
        surface = np.maximum(1 + _SHADINGS @ terms, 1 - MAX_SHADING)
    planes = _CUBICS @ terms.T.reshape(3, 4, 4) @ _CUBICS.T
    strength = planes.mean(axis=0)
    tint = np.clip(planes - strength, -PAPER_TINT / 3, PAPER_TINT / 3)
    return np.dstack(list(1 + np.clip(strength, -MAX_SHADING, MAX_SHADING) + tint))
