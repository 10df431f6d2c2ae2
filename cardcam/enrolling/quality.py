"""Whether an object would make a good snapshot. Nothing here needs a gallery."""

from dataclasses import dataclass
from enum import Enum

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Picture, Points
from cardcam.imaging.found import FoundObject
from cardcam.imaging.light import to_light

SHARP_EDGE = 0.04  # object widths; a wider edge means that a card's corner index is running together
SHARP_EDGE_PIXELS = 4.0  # no webcam draws an edge much narrower, however well focused
SMALLEST_WIDTH = 64  # pixels; a narrower object has less detail than its view holds
THIN = 1.3  # a shape counts as this much wider than a square of its area, so that a pen is not too small
BURNT_CODE = 252  # in every channel
GLARE_SHARE = 0.05  # of the object's area

_REACH = 0.25  # object widths, to each side of the outline
_STEPS = 129  # samples across the edge
_STRETCHES = 32  # the outline is measured in this many parts,
_PER_STRETCH = 6  # each the mean of this many profiles, to quiet the noise
_DIRECTIONS = 4
_FIRST_GUESS = 6.0  # samples
_REFINEMENTS = 10
_SHARPEST_SHARE = 0.2
_GRID = 64  # samples a side, in the search for glare


class Flaw(Enum):
    """The value tells the user what to change."""

    CUT_OFF = "Cut off by the edge: move it toward the middle."
    TOO_SMALL = "Too small: bring it closer."
    BLURRED = "Blurred: hold it still, or refocus."
    GLARE = "Glare: tilt it from the light, or lower the exposure."


@dataclass(frozen=True)
class Quality:
    blur: float
    """See `edge_width`."""
    flaws: tuple[Flaw, ...]
    """Worst first."""


def assess(picture: Picture, found: FoundObject) -> Quality:
    blur = edge_width(picture, found)
    present = {
        Flaw.CUT_OFF: found.cut_off,
        Flaw.TOO_SMALL: (found.area**0.5 * THIN if found.corners is None else found.width) < SMALLEST_WIDTH,
        # The outline of a solid thing runs too loosely along its edge to measure that.
        Flaw.BLURRED: not found.solid and blur > SHARP_EDGE and blur * found.width > SHARP_EDGE_PIXELS,
        Flaw.GLARE: _burnt_share(picture, found) > GLARE_SHARE,
    }
    return Quality(blur, tuple(flaw for flaw in Flaw if present[flaw]))


def edge_width(picture: Picture, found: FoundObject) -> float:
    """Blur, as the width of the object's own edge, in object widths; for a card, in its most blurred direction.

    The width is the edge's height over its steepest slope, in linear light. Motion across an edge gives about the
    motion's length, defocus about 1.5 times its radius, and a sharp photo 0.01 to 0.03.
    """
    return max(edge_widths(picture, found))


def edge_widths(picture: Picture, found: FoundObject) -> list[float]:
    """`edge_width` for each direction that the outline faces."""
    points, normals = _around(found.outline)
    offsets = np.linspace(_REACH, -_REACH, _STEPS) * found.width
    x, y = (points.T[..., None] + normals.T[..., None] * offsets).astype(np.float32)
    light = cv2.transform(to_light(_sample(picture, x, y)), np.ones((1, 3)))
    profiles = light.reshape(_STRETCHES, _PER_STRETCH, _STEPS).mean(axis=1)
    rising = 1 if np.median(profiles[:, -_STEPS // 3 :]) > np.median(profiles[:, : _STEPS // 3]) else -1
    widths = np.array([_rise(profile * rising) for profile in profiles]) * 2 * _REACH / (_STEPS - 1)

    # Shading and fur widen the edge of anything but a card in most places, so there its sharpest parts count.
    if found.corners is None:
        return [float(np.quantile(widths, _SHARPEST_SHARE))]
    # Motion leaves the edges along it sharp, so each direction is judged alone. Medians pass over thumbs and corners.
    across, down = normals[_PER_STRETCH // 2 :: _PER_STRETCH].T
    directions = np.round(np.arctan2(down, across) / np.pi * _DIRECTIONS) % _DIRECTIONS
    groups = [widths[directions == direction] for direction in range(_DIRECTIONS)]
    return [float(np.median(group)) for group in groups if len(group) >= _STRETCHES / _DIRECTIONS / 2]


def _around(outline: Points) -> tuple[Points, Points]:
    """Evenly spaced points on a clockwise outline, and the outward unit normal at each."""
    closed = np.vstack([outline, outline[:1]])
    along = np.r_[0, np.cumsum(np.hypot(*np.diff(closed, axis=0).T))]
    stops = np.linspace(0, along[-1], _STRETCHES * _PER_STRETCH, endpoint=False)
    points = np.column_stack([np.interp(stops, along, axis) for axis in closed.T])
    tangents = np.roll(points, -2, axis=0) - np.roll(points, 2, axis=0)
    return points, tangents[:, ::-1] * (1, -1) / np.maximum(np.hypot(*tangents.T), 1e-6)[:, None]


def _rise(profile: Floats) -> float:
    """How many samples a profile, which runs from outside to inside, takes to rise.

    Height and slope are both taken at the scale of the width found so far, starting small: a longer reach would count
    a round object's shading as edge, and a shorter one would count noise as slope.
    """

    def climb(span: int) -> float:
        return max(float((profile[span:] - profile[:-span]).max()), 1e-6)

    width = _FIRST_GUESS
    for _ in range(_REFINEMENTS):
        near, far = max(int(width / 3), 1), min(round(2 * width) + 2, 3 * len(profile) // 4)
        last, width = width, min(climb(far) * near / climb(near), far)
        if abs(width - last) < 0.5:
            break
    return width


def _burnt_share(picture: Picture, found: FoundObject) -> float:
    low, high = found.outline.min(axis=0), found.outline.max(axis=0)
    x, y = np.meshgrid(*np.linspace(low, high, _GRID, dtype=np.float32).T)
    corners = (found.outline - low) / np.maximum(high - low, 1) * (_GRID - 1)
    inside = cv2.fillPoly(np.zeros((_GRID, _GRID), np.uint8), [corners.round().astype(np.int32)], (1,))
    return cv2.mean(cv2.inRange(_sample(picture, x, y), np.full(3, BURNT_CODE), np.full(3, 255)), inside)[0] / 255


def _sample(picture: Picture, x: Floats, y: Floats) -> Picture:
    return cv2.remap(picture, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
