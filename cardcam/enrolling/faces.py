"""Whether two sightings show the same face, pixel by pixel. It takes under a millisecond, and needs no gallery."""

from enum import Enum, auto
from typing import NamedTuple

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Picture
from cardcam.imaging.found import FoundObject

_SIZE = (96, 134)  # pixels; enough to tell a spade from a club
_OVERSAMPLING = 3
_EDGE = 2  # pixels that are left out all around, where the table shows
_FINGER = 10  # pixels of the rim that a finger hides at least; an index that touches the rim hides fewer
_GAINS = (0.7, 1.4)  # how far automatic exposure may move between two sightings
_SPECKS = 4  # pixels that may differ
_INK, _PAPER = 0.6, 0.85  # of the paper's brightness
_RIM = 6  # pixels
_MOST_COVERED = 0.5  # of the face, and of its rim


class Tolerance(NamedTuple):
    shift: int
    """Pixels by which the print may have moved."""
    contrast: float
    """Of the brightest part; a smaller difference is light or noise."""


IN_PLACE = Tolerance(1, 0.2)
IN_ANY_POSE = Tolerance(2, 0.35)  # A hand bends a card, and tilts it into the light.


class Likeness(Enum):
    SAME = auto()
    COVERED = auto()
    """The same, but for something that reaches in from the side, such as a finger or its shadow."""
    OTHER = auto()


def face_of(picture: Picture, found: FoundObject) -> Picture:
    """A card squared up, or the box around any other shape."""
    (left, top), (right, bottom) = found.outline.min(axis=0), found.outline.max(axis=0)
    box = [[left, top], [right, top], [right, bottom], [left, bottom]]
    corners = np.array(box if found.corners is None else found.corners, np.float32)
    width, height = (_OVERSAMPLING * side for side in _SIZE)
    upright = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    flat = cv2.warpPerspective(picture, cv2.getPerspectiveTransform(corners, upright), (width, height))
    return cv2.GaussianBlur(cv2.resize(flat, _SIZE, interpolation=cv2.INTER_AREA), (3, 3), 0)


def changed_share(first: Picture, second: Picture) -> float:
    return float(_changes(first, second, IN_PLACE).mean())


def likeness(first: Picture, second: Picture, tolerance: Tolerance = IN_PLACE) -> Likeness:
    changed = _changes(first, second, tolerance)
    if changed.sum() <= _SPECKS:
        return Likeness.SAME
    rim = np.ones(changed.shape, bool)
    rim[1:-1, 1:-1] = False
    _, patches = cv2.connectedComponents(cv2.dilate(changed, np.ones((5, 5), np.uint8)))
    from_outside = np.isin(patches, np.flatnonzero(np.bincount(patches[rim & (changed > 0)]) >= _FINGER))
    if changed[~from_outside].sum() <= _SPECKS and max(changed.mean(), changed[rim].mean()) < _MOST_COVERED:
        return Likeness.COVERED
    return Likeness.OTHER


def trade_ink(first: Picture, second: Picture) -> bool:
    """Whether each has bare paper where the other has ink. A hand only ever takes paper away."""
    inner = np.s_[_RIM:-_RIM, _RIM:-_RIM]
    ours, theirs = (face[inner].min(axis=2) / (np.percentile(face.min(axis=2), 90) + 1) for face in (first, second))
    near = np.ones((3, 3), np.uint8)

    def bared(before: Floats, after: Floats) -> int:
        return int(np.count_nonzero((cv2.dilate(before, near) < _INK) & (cv2.erode(after, near) > _PAPER)))

    return all(min(bared(ours, each), bared(each, ours)) > _SPECKS for each in (theirs, cv2.flip(theirs, -1)))


def _changes(first: Picture, second: Picture, tolerance: Tolerance) -> Picture:
    """1 where either has a color that the other has nowhere near. A card's corners may start at either end."""
    gain = np.median((first[::4, ::4].sum(axis=2) + 1) / (second[::4, ::4].sum(axis=2) + 1))
    second = cv2.convertScaleAbs(second, alpha=float(np.clip(gain, *_GAINS)))
    limit = tolerance.contrast * np.percentile(first[::4, ::4], 98)
    near = np.ones((2 * tolerance.shift + 1,) * 2, np.uint8)

    def beyond(one: Picture, other: Picture) -> Picture:
        return cv2.max(cv2.subtract(one, cv2.dilate(other, near)), cv2.subtract(cv2.erode(other, near), one))

    def changes(turned: Picture) -> Picture:
        blue, green, red = cv2.split(cv2.max(beyond(first, turned), beyond(turned, first)))
        return np.array(cv2.max(cv2.max(blue, green), red) > limit, np.uint8)[_EDGE:-_EDGE, _EDGE:-_EDGE]

    return min(changes(second), changes(cv2.flip(second, -1)), key=np.count_nonzero)
