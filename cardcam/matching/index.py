"""Rank every template against a view, in every orientation, with a few matrix products."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Integers, Picture, Points
from cardcam.imaging.geometry import UNIT_SQUARE, corners_of, filled, from_unit_square, length_of, mapped
from cardcam.imaging.pyramid import Pyramid
from cardcam.matching.kernel import Kernel
from cardcam.matching.pose import ROUGH, to_pixels
from cardcam.matching.signature import SIZES, VIEW, Signature, transfers
from cardcam.matching.template import face_corners, thumbs_on

TILE_SHARE = 0.3  # of the distance, for a sharp view
COLOR_SHARE = 0.2
ALIKE_IN_GRAY, AS_NEAR, OTHER_COLOR = 0.17, 0.06, 0.05  # distances
SPACING_PROBES = 31
TELLING_GALLERY = 12  # other snapshots
SHAPE_REACH = 2.0  # root mean square radii, from a shape's middle to the side of its view

_GRID = (np.dstack(np.indices((VIEW, VIEW), np.float32)[::-1]) + 0.5) / VIEW
_GEOMETRY = 10  # numbers that start an entry: whether it is solid, its length, and its face's corners in its view
ENTRY_SIZE = _GEOMETRY + sum(SIZES)


def card_view(pyramid: Pyramid, corners: Points) -> Picture:
    fine = pyramid.warped(from_unit_square(corners) @ _from_pixels(2 * VIEW), 2 * VIEW)
    return cv2.resize(fine, (VIEW, VIEW), interpolation=cv2.INTER_AREA)


def in_view(plane: Floats, window: Floats, corners: Points) -> Floats:
    """A window's plane of ROUGH pixels, as `card_view` would show it."""
    matrix = to_pixels(ROUGH) @ cv2.invert(window)[1] @ from_unit_square(corners) @ _from_pixels(VIEW)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpPerspective(plane, matrix, (VIEW, VIEW), None, flags, cv2.BORDER_REPLICATE)


def _from_pixels(side: int) -> Floats:
    return np.array([[1 / side, 0, 0.5 / side], [0, 1 / side, 0.5 / side], [0, 0, 1]])


def shape_view(pyramid: Pyramid, outline: Points, angle: float) -> tuple[Picture, Points]:
    """A shape is posed by its moments, and shown light on black. Also gives the view's corners."""
    moments = cv2.moments(outline.astype(np.float32))
    size = moments["m00"] or 1.0
    middle = np.array([moments["m10"], moments["m01"]]) / size
    reach = SHAPE_REACH * math.sqrt(max((moments["mu20"] + moments["mu02"]) / size, 1))
    cos, sin = reach * math.cos(angle), reach * math.sin(angle)
    corners = (middle + (2 * UNIT_SQUARE - 1) @ np.array([[cos, sin], [-sin, cos]])).astype(np.float32)
    inside = filled(mapped(outline, np.linalg.inv(from_unit_square(corners))) * 2 * VIEW - 0.5, (2 * VIEW,) * 2)
    alpha = cv2.resize(inside.astype(np.float32), (VIEW, VIEW), interpolation=cv2.INTER_AREA)[..., None]
    view = card_view(pyramid, corners)
    level = float((view * alpha).sum() / (3 * alpha.sum() + 1e-6))
    return cv2.convertScaleAbs(alpha * (60 + view * (110 / (level + 25)))), corners


def entry_of(crop: Picture, outline: Points) -> Floats:
    """A snapshot's row of the index."""
    pyramid, face, solid = Pyramid(crop), face_corners(outline), corners_of(outline) is None
    view, corners = shape_view(pyramid, outline, 0) if solid else (card_view(pyramid, face), face)
    return _entry(view, corners, face, solid, None if solid else 1 - thumbs_on(pyramid, face, _GRID))


def entry_of_view(view: Picture) -> Floats:
    return _entry(view, UNIT_SQUARE, UNIT_SQUARE, False)


def _entry(view: Picture, corners: Points, face: Points, solid: bool, visible: Floats | None = None) -> Floats:
    signature = Signature.of(view, visible)
    geometry = [
        solid,
        length_of(face),
        *mapped(face, np.linalg.inv(from_unit_square(corners))).ravel(),
    ]
    parts = [part.view(np.float32) for part in (signature.tiles, signature.print, signature.color)]
    return np.concatenate([geometry, *parts]).astype(np.float16)


@dataclass(frozen=True, eq=False)
class Ranking:
    """Orientations × templates. A distance is one less a correlation: 0 for the same, about 1 for the unrelated."""

    distances: Floats
    tiles: Floats
    """By the tiles' PBTIs alone."""


class Index:
    def __init__(self, entries: Floats) -> None:
        cuts = np.cumsum([_GEOMETRY, *SIZES[:2]])
        geometry, self._tiles, self._prints, self._colors = (
            part.astype(np.float32) for part in np.split(entries, cuts, axis=1)
        )
        self._powers = np.square(self._prints).reshape(len(entries), -1, 2).sum(axis=2)
        self.solid, self.lengths = geometry[:, 0] > 0, geometry[:, 1]
        self._spacings: dict[int, float] = {}
        self._typical_spacing: float | None = None
        self._faces = geometry[:, 2:].reshape(-1, 4, 2)

    def face(self, template: int, view_corners: Points) -> Points:
        """Where a template's face lies, if its view lies at these corners."""
        return mapped(self._faces[template], from_unit_square(view_corners)) if self.solid[template] else view_corners

    def spacing(self, template: int, classes: Integers) -> float:
        """How far the nearest other class is: from this template, or if that is less, from a typical one.

        A small gallery says little about twins, so there it counts for less.
        """
        if self._typical_spacing is None:
            probes = np.linspace(0, len(classes) - 1, min(len(classes), SPACING_PROBES)).astype(int)
            self._typical_spacing = float(np.median([self._spacing(int(probe), classes) for probe in probes]))
        return min(self._spacing(template, classes), self._typical_spacing)

    def has_color_twin(self, template: int, classes: Integers, view: Signature) -> bool:
        """Whether another class differs from it in little but color: as their snapshots show, or as this view does."""
        alike = self.ranked(self._signature(template), colorless=True).distances.min(axis=0) < ALIKE_IN_GRAY
        from_view = self.ranked(view, colorless=True).distances.min(axis=0)
        alike |= from_view < from_view[template] + AS_NEAR
        other_color = 1 - self._colors @ self._colors[template] > OTHER_COLOR
        return bool((alike & other_color & (classes != classes[template])).any())

    def _signature(self, template: int) -> Signature:
        return Signature(*(part[template].view(np.complex64) for part in (self._tiles, self._prints, self._colors)))

    def _spacing(self, template: int, classes: Integers) -> float:
        if template not in self._spacings:
            others = self.ranked(self._signature(template)).distances[:, classes != classes[template]]
            self._spacings[template] = float(others.min(initial=0.5)) * min(others.shape[1] / TELLING_GALLERY, 1)
        return self._spacings[template]

    def ranked(self, signature: Signature, kernel: Kernel | None = None, *, colorless: bool = False) -> Ranking:
        """With a `kernel`, the prints are compared under that blur, and the tiles count only as far as it lets them."""
        query, share = signature.in_each_orientation(), TILE_SHARE
        tiles = 1 - _real(query.tiles) @ self._tiles.T
        if kernel is None or kernel.is_none:
            prints = 1 - _real(query.print) @ self._prints.T
        else:
            transfer = transfers(kernel.weights(ROUGH))
            prints = 1 - _real(query.print * transfer) @ self._prints.T / np.sqrt(transfer**2 @ self._powers.T + 1e-9)
            share *= float(np.abs(transfer).mean())
        distances = share * tiles + (1 - share) * prints
        if not colorless:
            distances += COLOR_SHARE * (1 - _real(query.color) @ self._colors.T - distances)
        return Ranking(distances, tiles)


def _real(rows: Floats) -> Floats:
    return np.ascontiguousarray(rows, np.complex64).view(np.float32)
