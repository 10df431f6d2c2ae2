"""Rank every template against a view, in every orientation, with a few matrix products."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Integers, Mask, Picture, Points
from cardcam.imaging.geometry import UNIT_SQUARE, filled, from_unit_square, length_of, mapped
from cardcam.imaging.pyramid import Pyramid
from cardcam.invariants.phase import frequencies
from cardcam.matching.kernel import Kernel
from cardcam.matching.pose import ROUGH, to_pixels
from cardcam.matching.signature import SIZES, VIEW, Signature, transfers
from cardcam.matching.template import face_corners, is_solid, thumbs_on

TILE_SHARE = 0.3  # of the distance, for a sharp view
COLOR_SHARE = 0.2
ALIKE_IN_GRAY, AS_NEAR, OTHER_COLOR = 0.17, 0.14, 0.05  # distances
SIEVED = 300  # templates of a large gallery that are ranked in full
SPACING_PROBES = 15
TELLING_GALLERY = 12  # other snapshots
SHAPE_REACH = 2.0  # root mean square radii, from a shape's middle to the side of its view

_GRID = np.dstack(np.meshgrid(*2 * [(np.arange(VIEW, dtype=np.float32) + 0.5) / VIEW]))
_GEOMETRY = 10  # numbers that start an entry: whether it is solid, its length, and its face's corners in its view
_BROAD = 2 * len(frequencies(5))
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


def entry_of(crop: Picture, outline: Points, alpha: Mask | None = None) -> Floats:
    """A snapshot's row of the index."""
    pyramid, face = Pyramid(crop), face_corners(outline)
    solid = is_solid(pyramid, outline, alpha)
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
    """A distance is one less a correlation: 0 for the same, about 1 for the unrelated."""

    distances: Floats
    """Orientations × templates."""
    tiles: Floats
    """Per template, by the tiles' PBTIs alone; NaN for those that a large gallery's sieve let go."""


class _Table:
    """Signatures, ready for matrix products."""

    def __init__(self, entries: Floats) -> None:
        self.tiles, self.prints, self.colors = np.split(_single(entries[:, _GEOMETRY:]), np.cumsum(SIZES[:2]), axis=1)

    @cached_property
    def _powers(self) -> Floats:
        return np.square(np.abs(np.ascontiguousarray(self.prints).view(np.complex64)))

    def ranked(self, query: Signature, transfer: Floats | None, color_share: float) -> Ranking:
        """Under a blur, the tiles count only as far as it lets them."""
        tiles, share = 1 - _real(query.tiles) @ self.tiles.T, TILE_SHARE
        if transfer is None:
            prints = 1 - _real(query.print) @ self.prints.T
        else:
            prints = 1 - _real(query.print * transfer) @ self.prints.T / np.sqrt(transfer**2 @ self._powers.T + 1e-9)
            share *= float(np.abs(transfer).mean())
        distances = share * tiles + (1 - share) * prints
        distances += color_share * (1 - _real(query.color) @ self.colors.T - distances)
        return Ranking(distances, tiles.min(axis=0))


class _Sieve:
    """A large gallery is first ranked by color and the broadest print alone, which are an eighth of a signature."""

    def __init__(self, entries: Floats) -> None:
        self._entries, start = entries, _GEOMETRY + SIZES[0]
        self._coarse = _single(np.hstack([entries[:, start : start + _BROAD], entries[:, -SIZES[2] :]]))
        broad, self.colors = self._coarse[:, :_BROAD], self._coarse[:, _BROAD:]
        broad /= np.sqrt(np.einsum("tn,tn->t", broad, broad))[:, None] + 1e-9

    def ranked(self, query: Signature, transfer: Floats | None, color_share: float) -> Ranking:
        broad = _real(query.print if transfer is None else query.print * transfer)[:, :_BROAD]
        # The finer print counts as unrelated, so that these distances are on the same scale as the full ones.
        broad = broad * np.float32((1 - color_share) * (1 - TILE_SHARE) * np.linalg.norm(broad[0]))
        distances = 1 - np.hstack([broad, color_share * _real(query.color)]) @ self._coarse.T
        kept = np.argpartition(distances.min(axis=0), SIEVED)[:SIEVED]
        full, tiles = (
            _Table(self._entries[kept]).ranked(query, transfer, color_share),
            np.full_like(distances[0], np.nan),
        )
        distances[:, kept], tiles[kept] = full.distances, full.tiles
        return Ranking(distances, tiles)


class Index:
    def __init__(self, entries: Floats) -> None:
        self._entries, geometry = entries, _single(entries[:, :_GEOMETRY])
        self._table = _Sieve(entries) if len(entries) > 4 * SIEVED else _Table(entries)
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
        other_color = 1 - self._table.colors @ self._table.colors[template] > OTHER_COLOR
        return bool((alike & other_color & (classes != classes[template])).any())

    def _signature(self, template: int) -> Signature:
        own = _Table(self._entries[template : template + 1])
        return Signature(*(part[0].view(np.complex64) for part in (own.tiles, own.prints, own.colors)))

    def _spacing(self, template: int, classes: Integers) -> float:
        if template not in self._spacings:
            others = self.ranked(self._signature(template)).distances[:, classes != classes[template]]
            self._spacings[template] = float(others.min(initial=0.5)) * min(others.shape[1] / TELLING_GALLERY, 1)
        return self._spacings[template]

    def ranked(self, signature: Signature, kernel: Kernel | None = None, *, colorless: bool = False) -> Ranking:
        """With a `kernel`, the prints are compared under that blur."""
        transfer = None if kernel is None or kernel.is_none else transfers(kernel.weights(ROUGH))
        return self._table.ranked(signature.in_each_orientation(), transfer, 0 if colorless else COLOR_SHARE)


def _single(halves: Floats) -> Floats:
    """OpenCV 5 widens float16 many times faster than NumPy; OpenCV 4 cannot."""
    if cv2.__version__.startswith("4."):
        return halves.astype(np.float32)
    return cv2.multiply(np.ascontiguousarray(halves), 1.0, dtype=cv2.CV_32F)


def _real(rows: Floats) -> Floats:
    return np.ascontiguousarray(rows, np.complex64).view(np.float32)
