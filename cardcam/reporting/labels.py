"""Labels go beside what shows of their objects, clear of each other and, where there is room, of every object.

In a crowd, such as a binder's page, each lies on its own object.
"""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Points
from cardcam.imaging.geometry import area, clockwise, shared_area
from cardcam.recognition.result import RecognizedObject
from cardcam.reporting.visibility import is_hidden, spaced

LONGEST_LINE = 28  # characters
LABELS_SHARE = 0.1  # of a picture, that labels may take before they shrink
SMALLEST_SCALE = 0.6
CROWD = 9  # objects that show whole, or nearly
PACKED_CROWD, PACKED = 6, 1.15  # fewer, if their middles are this near in roots of their area, as in a binder
MOSTLY = 0.75  # of an object
SMALLEST_INLAY = 9  # pixels of text

_LETTER_WIDTH, _LINE_HEIGHT = 0.62, 1.6  # of the text's height, roughly
_WIDE_LETTER = 0.66  # of the text's height: few words are wider in bold
_MOST_CONDENSED = 1.7  # a word that is more times too long is broken
_ANCHORS = 64  # points around an outline from which a label may hang
_REACHES = np.array([0.3, 0.7, 1.3, 2, 3, 4, 5.5, 7, 9, 12])  # label heights from there
_SLANTS = np.exp(1j * np.radians([0, -30, 30, -60, 60]))  # from straight out
_ALONG_LEADER = np.linspace(0.1, 0.9, 7)[:, None, None]
_ABOVE, _BELOW = -1, 1
_BENT, _DRIFTED = 0.1, 0.3  # label heights: an outline's change of shape, and its move against the others
_ROOM_GRID = 96  # cells across an object
_CELLS = 8  # of the cost map, to a label's height
_MOST_CELLS = 400  # across the picture

# Costs are in label heights of leader line. The first three are for a label that lies wholly on such a thing.
_ON_OBJECT, _ON_LEADER, _ON_LABEL = 30, 60, 10**6
_ON_ITS_OWN = 16
_THROUGH_LABEL, _TOUCHING = 8, 8
_DOWNWARD = 3
_AT_SLIVER, _AT_NEIGHBOR = 8, 5  # where little shows, or on an edge that two share, a line could mean either
_LOYALTY = 1.5  # keeps a label from hopping between two places that are about as good


@dataclass(frozen=True, eq=False)
class Label:
    outline: Points
    covers: Sequence[Points]
    size: tuple[float, float]
    """Zero for an object that has no label, but should stay clear."""
    key: int = 0
    """The same from frame to frame."""
    inlaid: bool = False
    """Whether it lies on its object."""


@dataclass(frozen=True)
class Inlay:
    """A label's text, broken and sized to fit on its object."""

    lines: tuple[str, ...]
    height: int
    width: int
    """The most that it may take. Longer lines are condensed."""


@dataclass(frozen=True, eq=False)
class Place:
    left: float
    top: float
    leader: Points | None
    """A line from the object to the label, where it would not be plain whose label it is."""


def noted_blur(recognized: RecognizedObject) -> str:
    """Such as "motion 25%". Blur is measured against a snapshot, so an unknown object has none to tell."""
    blur = recognized.verdict.blur
    return str(blur) if recognized.label and blur and blur.kind != "sharp" else ""


def lines_of(text: str) -> list[str]:
    """A long name is broken into lines of about one length, and never cut."""
    if len(text) <= LONGEST_LINE:
        return [text]
    even = math.ceil(len(text) / math.ceil(len(text) / LONGEST_LINE))
    return textwrap.wrap(text, min(even + 4, LONGEST_LINE))


def inlays(
    texts: Sequence[str], outlines: Sequence[Points], visible: Sequence[float], height: float
) -> list[Inlay | None]:
    """For each object of a crowd that mostly shows. None for the others, whose labels go beside them."""
    is_crowd = _is_crowd([outline for outline, share in zip(outlines, visible, strict=True) if share >= MOSTLY])
    return [
        _inlay(text, outline, height) if is_crowd and text and share >= MOSTLY else None
        for text, outline, share in zip(texts, outlines, visible, strict=True)
    ]


def _is_crowd(outlines: Sequence[Points]) -> bool:
    if not PACKED_CROWD <= len(outlines) < CROWD:
        return len(outlines) >= CROWD
    middles = np.array([each.mean(axis=0) for each in outlines])
    nearest = np.sort(np.linalg.norm(middles - middles[:, None], axis=2))[:, 1]
    return bool(np.sum(nearest < PACKED * np.sqrt([area(each) for each in outlines])) >= PACKED_CROWD)


def _inlay(text: str, outline: Points, largest: float) -> Inlay:
    """The largest text that breaks no word and leaves half of the object in view, or else the smallest."""
    tall = max(float(np.ptp(outline[:, 1])), 1)
    wide, words = area(outline) / tall, text.replace("_", "_ ")
    for height in range(max(round(largest), SMALLEST_INLAY), SMALLEST_INLAY - 1, -1):
        letters = max(int((wide / height - 0.5) / _WIDE_LETTER), 1)
        whole = _wrapped(words, letters, False)
        if max(map(len, whole), default=0) <= letters and _LINE_HEIGHT * height * len(whole) <= tall / 2:
            break
    longest = min(max(map(len, whole), default=0), round(_MOST_CONDENSED * letters))
    lines = _wrapped(words, max(letters, longest, 6), True)
    return Inlay(tuple(line.replace("_ ", "_") for line in lines), height, max(int(wide), 3 * height))


@lru_cache(1024)
def _wrapped(text: str, letters: int, breaks_words: bool) -> tuple[str, ...]:
    return tuple(textwrap.wrap(text, letters, break_long_words=breaks_words))


def text_scale(texts: Sequence[str], outlines: Sequence[Points], height: float, size: tuple[float, float]) -> float:
    """Less than 1 where text of this height would crowd a picture of this size, or not fit along a row of objects.

    It goes in steps, so that text does not tremble.
    """
    widths = np.array([(_LETTER_WIDTH * len(text) + 1) * height if text else 0 for text in texts])
    scale = math.sqrt(LABELS_SHARE * size[0] * size[1] / max(_LINE_HEIGHT * height * widths.sum(), 1))
    if len(outlines) > 1:
        low, high = (np.array([end(each, axis=0) for each in outlines]) for end in (np.min, np.max))
        middles = (low[:, 0] + high[:, 0]) / 2
        in_row = (np.abs(low[:, 1] - low[:, 1, None]) < height) & (low[:, 0] > high[:, 0, None])
        pitches = (middles - middles[:, None]) / np.maximum((widths + widths[:, None]) / 2, 1)
        scale = min(scale, pitches[in_row].min(initial=1))
    return min(max(math.floor(10 * scale) / 10, SMALLEST_SCALE), 1)


class Labeller:
    """Give one the frames of a moving source in turn, and its labels keep their places."""

    def __init__(self) -> None:
        self._chosen: dict[int, int] = {}
        self._laid_out: dict[int, tuple[Label, Place]] = {}

    def place(self, labels: Sequence[Label], size: tuple[float, float]) -> list[Place]:
        """One place for each, in a picture of this width and height."""
        if all(each.inlaid for each in labels):
            return [_inlaid(each, size) for each in labels]
        if (places := self._carried_along(labels, size)) is None:
            places = self._searched(labels, size)
            self._laid_out = {label.key: (label, place) for label, place in zip(labels, places, strict=True)}
        return places

    def _carried_along(self, labels: Sequence[Label], size: tuple[float, float]) -> list[Place] | None:
        """The last search's places, moved with their objects. None unless those have all moved alike."""
        if len(labels) != len(self._laid_out) or {each.key for each in labels} != self._laid_out.keys():
            return None
        height, shifts, places = max(each.size[1] for each in labels), [], []
        for label in labels:
            before, place = self._laid_out[label.key]
            if _form(before) != _form(label):
                return None
            steps = label.outline - before.outline
            shifts.append(shift := steps.sum(axis=0) / len(steps))
            left, top = np.add(shift, (place.left, place.top)).tolist()
            is_inside = 0 <= left <= size[0] - label.size[0] and 0 <= top <= size[1] - label.size[1]
            if np.abs(steps - shift).max() > _BENT * height or (label.size[1] and not is_inside):
                return None
            places.append(Place(left, top, None if place.leader is None else place.leader + shift))
        return places if np.ptp(shifts, axis=0).max() <= _DRIFTED * height else None

    def _searched(self, labels: Sequence[Label], size: tuple[float, float]) -> list[Place]:
        # From the top down: the middle of a fan gets the nearest places, and its ends spread outward.
        wanted = sorted((each for each in labels if each.size[1]), key=lambda each: each.outline[:, 1].min())
        height = min((each.size[1] for each in wanted), default=0)
        ground = _CostMap(size, max(height / _CELLS, max(size) / _MOST_CELLS), [each.outline for each in labels])
        covering = [cover for label in labels for cover in label.covers]
        alone = [each for each in wanted if not (each.inlaid or each.covers or _touches(each.outline, covering))]
        places = {each: ground.take(_inlaid(each, size), each.size) for each in wanted if each.inlaid}
        for side, label in product((_ABOVE, _BELOW), alone):
            if label not in places and (place := _centered(label, ground, side)):
                places[label] = ground.take(place, label.size)
        earlier, self._chosen = self._chosen, {}
        for label in wanted:
            if label not in places:
                place, self._chosen[label.key] = _cheapest(label, ground, height, earlier.get(label.key))
                places[label] = ground.take(place, label.size)
        return [places.get(label, Place(0, 0, None)) for label in labels]


class _CostMap:
    """What it costs to cover each cell of the picture."""

    def __init__(self, size: tuple[float, float], cell: float, outlines: Sequence[Points]) -> None:
        self.size, self.cell = np.array(size, float), cell
        self._last = np.ceil(self.size / cell).astype(int)
        self._costs = np.zeros(self._last[::-1] + 1, np.float32)
        for outline in outlines:
            cv2.fillPoly(self._costs, [np.floor(outline / cell).astype(np.int32)], (_ON_OBJECT,))

    def within(self, corners: Points, size: Floats) -> Points:
        return np.asarray(np.maximum(np.minimum(corners, self.size - size), 0))

    def of_boxes(self, corners: Points, size: Floats) -> Floats:
        """The mean over every cell that each box touches."""
        (left, top), (right, bottom) = self._cells(corners).T, self._cells(corners + size).T + 1
        sums = cv2.integral(self._costs, sdepth=cv2.CV_64F)
        total = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
        return np.asarray(total / ((right - left) * (bottom - top)))

    def crosses_label(self, starts: Points, ends: Points) -> Floats:
        along = starts + _ALONG_LEADER * (ends - starts)
        return np.asarray((self.at(along) >= _ON_LABEL).any(axis=0))

    def at(self, points: Points) -> Floats:
        cells = self._cells(points)
        return np.asarray(self._costs[cells[..., 1], cells[..., 0]])

    def take(self, place: Place, size: tuple[float, float]) -> Place:
        if place.leader is not None:
            x, y = self._cells(np.linspace(place.leader[0], place.leader[1], 64)).T
            self._costs[y, x] = np.maximum(self._costs[y, x], _CELLS * _ON_LEADER)
        (left, top), (right, bottom) = self._cells(np.add([(0, 0), size], (place.left, place.top)))
        self._costs[top : bottom + 1, left : right + 1] = _ON_LABEL
        return place

    def _cells(self, points: Points) -> Points:
        return np.asarray(np.minimum(np.maximum(points / self.cell, 0).astype(int), self._last))


def _touches(outline: Points, others: Sequence[Points]) -> bool:
    hull = cv2.convexHull(outline.astype(np.float32))[:, 0]
    return any(shared_area(hull, other) for other in others)


def _form(label: Label) -> tuple[object, ...]:
    return label.size, label.inlaid, len(label.outline), bool(len(label.covers))


def _inlaid(label: Label, room: tuple[float, float]) -> Place:
    """A little below the middle, since a card's picture is above that."""
    low, high, size = label.outline.min(axis=0), label.outline.max(axis=0), np.array(label.size)
    left, top = np.maximum(np.minimum(low + (high - low) * (0.5, 0.65) - size / 2, room - size), 0)
    return Place(float(left), float(top), None)


def _centered(label: Label, ground: _CostMap, side: int) -> Place | None:
    """Right above or below the object, if nothing is there."""
    low, high, size = label.outline.min(axis=0), label.outline.max(axis=0), np.array(label.size)
    middle = (low + high) / 2 + (0, side * ((high[1] - low[1] + size[1]) / 2 + 1.01 * ground.cell))
    corner = ground.within(middle - size / 2, size)
    here, beyond = ground.of_boxes(corner + np.array([[0, 0], [0, side * size[1] / 2]]), size)
    if here > 0:
        return None
    # Right next to something else, a label with no line could be taken for that one's.
    around, end = spaced(label.outline, _ANCHORS), corner + size / 2
    leader = np.array([around[np.hypot(*(around - end).T).argmin()], end])
    return Place(float(corner[0]), float(corner[1]), leader if beyond > 0 else None)


def _cheapest(label: Label, ground: _CostMap, height: float, before: int | None) -> tuple[Place, int]:
    """Of the places that hang from the outline where it shows, and the middle of an object that nothing covers."""
    size, around = np.array(label.size), spaced(clockwise(label.outline), _ANCHORS)
    normals = -1j * np.exp(1j * np.angle((np.roll(around, -1, axis=0) - np.roll(around, 1, axis=0)) @ (1, 1j)))
    usable = ~is_hidden(around, label.covers) & ((around >= 0) & (around < ground.size)).all(axis=1)
    anchors = np.flatnonzero(usable if usable.any() else ~usable)
    on_neighbor = ground.at(around + _as_points(normals) * height / 2) == _ON_OBJECT
    unclear = _AT_SLIVER * (1 - _room(label, around, _as_points(normals))) + _AT_NEIGHBOR * on_neighbor
    anchor, slant, reach = np.indices((len(anchors), len(_SLANTS), len(_REACHES))).reshape(3, -1)
    numbers = (anchors[anchor] * len(_SLANTS) + slant) * len(_REACHES) + reach

    starts, heading = around[anchors[anchor]], _as_points(normals[anchors[anchor]] * _SLANTS[slant])
    middles = starts + heading * (height * _REACHES[reach, None]) + np.clip(2 * heading, -1, 1) * size / 2
    corners = ground.within(middles - size / 2, size)
    ends = np.clip(starts, corners, corners + size)
    covered = ground.of_boxes(corners, size)
    costs = (
        covered
        + _TOUCHING * (covered > 0)
        + np.hypot(*(ends - starts).T) / height
        + _THROUGH_LABEL * ground.crosses_label(starts, ends)
        + unclear[anchors[anchor]]
        + _DOWNWARD * np.maximum(heading[:, 1], 0)
        + 2 * np.abs(np.angle(_SLANTS))[slant]
        - _LOYALTY * (numbers == before)
    )
    best = int(costs.argmin())
    middle = ground.within((around.mean(axis=0) - size / 2)[None], size)
    if not label.covers and costs[best] > _ON_ITS_OWN and ground.of_boxes(middle, size)[0] <= _ON_OBJECT:
        return Place(float(middle[0, 0]), float(middle[0, 1]), None), -1
    leader = np.array([starts[best], ends[best]])
    return Place(float(corners[best, 0]), float(corners[best, 1]), leader), int(numbers[best])


def _room(label: Label, around: Points, normals: Points) -> Floats:
    """How much of the object shows just inside each point of its outline, from 0 to 1 where most does."""
    origin, scale = around.min(axis=0), (_ROOM_GRID - 4) / max(float(np.ptp(around, axis=0).max()), 1)
    shown = np.zeros((_ROOM_GRID, _ROOM_GRID), np.uint8)
    for outline, value in ((around, 1), *((cover, 0) for cover in label.covers)):
        cv2.fillPoly(shown, [np.rint((outline - origin) * scale + 2).astype(np.int32)], (value,))
    depths = cv2.distanceTransform(shown, cv2.DIST_L2, 3)
    deepest = max(float(depths.max()), 1)
    x, y = np.clip((around - origin) * scale + 2.5 - deepest * normals, 0, _ROOM_GRID - 1).astype(int).T
    return np.asarray(depths[y, x] / deepest)


def _as_points(numbers: Floats) -> Points:
    return np.column_stack([numbers.real, numbers.imag])
