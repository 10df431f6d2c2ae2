"""An enrolled object as matching needs it: color and alpha, with its pose undone."""

import math
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache, cached_property

import cv2
import numpy as np

from cardcam.finding.finder import marks_in
from cardcam.finding.refiner import has_print
from cardcam.imaging.arrays import Floats, Mask, Picture, Points
from cardcam.imaging.geometry import (
    UNIT_SQUARE,
    area,
    box_around,
    corners_of,
    filled,
    from_unit_square,
    is_round,
    length_of,
    mapped,
)
from cardcam.imaging.light import to_light, to_picture
from cardcam.imaging.pyramid import Pyramid
from cardcam.matching.alignment import correlation, detail
from cardcam.matching.pose import FACE, MARGIN, ROUGH, SIDE, Pose, grid
from cardcam.matching.window import planes_of, resized

BLACK = 0.4  # of the background's code; a thing with nothing lighter on it has no print
INK, HUE_NOISE = 0.7, 2  # of the paper's code, and codes
FILLED = 0.95  # a card's mean alpha within its outline is higher
BLACK_INK = 48  # code
SURROUNDINGS = 10  # pixels of a template
THIN = 9  # pixels of a template; the judge looks only at what is wider

_GRAY_AND_ALPHA = np.array([[1 / 3, 1 / 3, 1 / 3, 0], [0, 0, 0, 1]], np.float32)


class Form(IntEnum):
    """What fixes a template's pose."""

    CARD = 0
    """Four corners."""
    ROUND = 1
    """A round or six-sided rim, and a search over the turn of its print."""
    SOLID = 2
    """Any other outline, by which it is also told. It fits only the enrolled side, on a plain background."""


@dataclass(frozen=True, eq=False)
class Template:
    pixels: Picture
    """SIDE × SIDE × 5: blue, green, red, alpha, and where a thumb hid the print."""
    outline: Points
    """In the face's coordinates."""
    length: float
    """The whole object's height over its width, in the snapshot."""
    form: Form
    part: bool = False
    """Whether it holds only the piece at one corner of a card."""

    @classmethod
    def of(cls, pixels: Picture, outline: Points, form: Form = Form.CARD) -> "Template":
        """`pixels_of` a snapshot, with its outline."""
        corners = face_corners(outline)
        shape = mapped(outline, np.linalg.inv(from_unit_square(corners))) if form != Form.CARD else UNIT_SQUARE
        return cls(pixels, shape, length_of(corners), form)

    @classmethod
    def of_part(cls, picture: Picture, part: Points, length: float) -> "Template":
        """The square picture of a `part` of a card's face, with a margin. The outline stays the whole card's."""
        alpha = 255 * cv2.resize(_card(), (SIDE, SIDE), interpolation=cv2.INTER_AREA)
        pixels = cv2.merge([cv2.resize(picture, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC), alpha, 0 * alpha])
        return cls(pixels, mapped(UNIT_SQUARE, np.linalg.inv(from_unit_square(part))), length, Form.CARD, True)

    @property
    def solid(self) -> bool:
        return self.form == Form.SOLID

    @cached_property
    def colorless(self) -> bool:
        return is_colorless(self.pixels[..., :3])

    @cached_property
    def symmetry(self) -> float:
        """The correlation of its print with its own half turn; 0 if its colors tell which way up it lies."""
        face = self.pixels[MARGIN + 4 : -MARGIN - 4, MARGIN + 4 : -MARGIN - 4, :3].astype(np.float32)
        hues, is_ink = np.diff(face, axis=2), face.mean(axis=2, keepdims=True) < INK * np.median(face)
        hues = cv2.resize(hues * is_ink, (4, 4), interpolation=cv2.INTER_AREA)
        if np.square(hues - hues[::-1, ::-1]).mean() > np.square(hues).mean() + HUE_NOISE**2:
            return 0.0
        marks = detail(np.sqrt(self._gray[0]), 1.5)
        return correlation(marks, marks[::-1, ::-1], cv2.erode(self._gray[1], np.ones((7, 7), np.uint8)))

    def stretch(self, corners: Points) -> float:
        """By how much these corners' proportions differ from its own, as a logarithm. A slant stretches a card too."""
        return abs(math.log(length_of(corners) / self.length))

    def in_gray(self) -> "Template":
        gray = cv2.cvtColor(self.pixels[..., :3], cv2.COLOR_BGR2GRAY)
        return replace(self, pixels=np.dstack([gray, gray, gray, self.pixels[..., 3:]]))

    def on_ground_of(self, pyramid: Pyramid) -> "Template":
        """Thin lines are judged with what shows between them, so there they are given the color of the frame's rim."""
        if not self._is_thin:
            return self
        small = pyramid.resized((ROUGH, ROUGH))
        ground = np.median(np.concatenate([small[0], small[-1], small[:, 0], small[:, -1]]), axis=0).astype(np.uint8)
        colors = to_picture(self._color[..., :3] + to_light(ground[None, None]) * (1 - self._color[..., 3:]))
        inside = _with_surroundings(filled(self.outline * FACE + MARGIN - 0.5, (SIDE, SIDE)))
        return replace(self, pixels=np.dstack([colors, 255 * inside, self.pixels[..., 4]]))

    def drawn(self, pose: Pose, side: int) -> Floats:
        """In the window: planes of linear light times alpha, then alpha. They are gray at ROUGH pixels."""
        sources = pose.sources(side)
        if side == SIDE:
            return planes_of(cv2.remap(self._color, sources, None, cv2.INTER_LINEAR))
        layer = np.empty_like(self._gray)
        for plane, target in zip(self._gray, layer, strict=True):
            cv2.remap(plane, sources, None, cv2.INTER_LINEAR, target)
        return layer

    def thumb(self, pose: Pose) -> Floats | None:
        """In the window, at ROUGH pixels."""
        return None if self._thumb is None else cv2.remap(self._thumb, pose.sources(ROUGH), None, cv2.INTER_LINEAR)

    @cached_property
    def _is_thin(self) -> bool:
        """Whether it is mostly lines, with the ground showing between them."""
        if not self.solid:
            return False
        opaque = (self.pixels[..., 3] > 127).astype(np.uint8)
        wide = cv2.morphologyEx(opaque, cv2.MORPH_OPEN, np.ones((THIN, THIN), np.uint8))
        return cv2.countNonZero(wide) < cv2.countNonZero(opaque) / 2 < area(self.outline) * FACE**2 * FILLED / 2

    @cached_property
    def _color(self) -> Floats:
        *colors, alpha, _ = cv2.split(self.pixels)
        cover = alpha * np.float32(1 / 255)
        return cv2.merge([*(to_light(plane) * cover for plane in colors), cover])

    @cached_property
    def _gray(self) -> Floats:
        halved = cv2.resize(self._color, (ROUGH, ROUGH), interpolation=cv2.INTER_AREA)
        return (_GRAY_AND_ALPHA @ halved.reshape(-1, 4).T).reshape(2, ROUGH, ROUGH)

    @cached_property
    def _thumb(self) -> Floats | None:
        thumb = self.pixels[..., 4]
        return resized(thumb * np.float32(1 / 255), ROUGH) if thumb.any() else None


def face_corners(outline: Points) -> Points:
    """Where the face of this outline's template lies."""
    corners = corners_of(outline)
    return box_around(outline) if corners is None else corners


def form_of(pyramid: Pyramid, outline: Points, alpha: Mask | None = None) -> Form:
    """A snapshot's form. What has no print, such as a ball or a black phone, is solid whatever its outline."""
    corners = corners_of(outline)
    if needs_alpha(pyramid.picture, outline, alpha) or (corners is None and not is_round(outline)):
        return Form.SOLID
    view, from_middle = pyramid.sample(mapped(grid(ROUGH), from_unit_square(face_corners(outline)))), grid(ROUGH) - 0.5
    if corners is None:
        return (
            Form.ROUND
            if has_print(view[ROUGH // 2 - 14 : ROUGH // 2 + 14, ROUGH // 2 - 14 : ROUGH // 2 + 14])
            else Form.SOLID
        )
    outward = np.abs(from_middle).max(axis=2)
    inside, around = np.sort(view[outward < 0.43].max(axis=1)), float(np.median(view[outward > 0.56]))
    return Form.SOLID if inside[len(inside) * 99 // 100] < BLACK * around else Form.CARD


def needs_alpha(crop: Picture, outline: Points, alpha: Mask | None) -> bool:
    """Whether the ground shows within a snapshot's outline, in a way that only its alpha can tell.

    Black ink needs none. Its crop lies on white, which the fit lights to the color of any ground.
    """
    if alpha is None or not _is_see_through(alpha, outline):
        return False
    return bool(np.quantile(crop[alpha == alpha.max()].max(axis=1), FILLED) > BLACK_INK)


def _is_see_through(alpha: Mask, outline: Points) -> bool:
    return cv2.mean(alpha, filled(outline, alpha.shape))[0] < 255 * FILLED


def _with_surroundings(inside: Mask) -> Mask:
    """A drawing's ground goes on past its outline. Leave that out, and any blank shape would fit under blur."""
    reach = 2 * round(SURROUNDINGS * len(inside) / SIDE) + 1
    return cv2.dilate(inside, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (reach, reach)))


def pixels_of(crop: Picture, outline: Points, alpha: Mask | None = None) -> Picture:
    """A snapshot's `Template.pixels`. `alpha` is its own, if it has transparent parts."""
    pyramid, corners = Pyramid(crop), face_corners(outline)
    if alpha is not None and needs_alpha(crop, outline, alpha):
        return _cut_by_alpha(crop, alpha, corners)
    if form_of(pyramid, outline) != Form.CARD:
        shape = mapped(outline, np.linalg.inv(from_unit_square(corners)))
        inside = filled(shape * (2 * FACE - 1) + 2 * MARGIN, (2 * SIDE, 2 * SIDE))
        is_ink = alpha is not None and _is_see_through(alpha, outline)
        return _cut(pyramid, corners, _with_surroundings(inside) if is_ink else inside)
    pixels, thumb = _cut(pyramid, corners, _card()), thumbs_on(pyramid, corners, grid(SIDE)) > 0.5
    if thumb.any():
        pixels[thumb, :3] = np.median(pixels[(pixels[..., 3] > 0) & ~thumb, :3], axis=0)
        pixels[thumb, 4] = 255
    return pixels


def thumbs_on(pyramid: Pyramid, corners: Points, places: Points) -> Floats:
    """Where fingers lie, at these places of a card's face. They reach in from outside; a printed face does not."""
    if corners.min() < 1 and (corners.max(axis=0) > np.subtract(pyramid.size, 2)).all():  # a scan has no outside
        return np.zeros(places.shape[:2], np.float32)
    marks = marks_in(pyramid, 160)
    _, blobs = cv2.connectedComponents((marks.hand > 0.4).astype(np.uint8))
    outside = cv2.dilate(filled((corners + 0.5) / marks.cell - 0.5, blobs.shape), np.ones((3, 3), np.uint8)) == 0
    thumbs = cv2.dilate(np.isin(blobs, blobs[outside & (blobs > 0)]).astype(np.float32), np.ones((3, 3), np.uint8))
    found = marks.at(thumbs, mapped(places, from_unit_square(corners)))
    return found if found.mean() < 0.3 else np.zeros_like(found)


def _cut(pyramid: Pyramid, corners: Points, inside: Mask) -> Picture:
    """`inside` has twice a template's size."""
    places = mapped(grid(2 * SIDE), from_unit_square(corners))
    colors, alpha = (
        cv2.resize(each, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
        for each in (pyramid.sample(places), inside * pyramid.within(places))
    )
    return np.dstack([colors, alpha, np.zeros_like(alpha)])


def _cut_by_alpha(crop: Picture, alpha: Mask, corners: Points) -> Picture:
    """The most opaque pixels lend their colors, so that little is left of the ground on which the crop lies."""
    places = mapped(grid(2 * SIDE), from_unit_square(corners))

    def face(plane: Floats) -> Floats:
        return cv2.resize(Pyramid(plane.astype(np.float32)).sample(places), (SIDE, SIDE), interpolation=cv2.INTER_AREA)

    weights = (alpha / 255) ** 4
    colors = face(crop * weights[..., None]) / (face(weights)[..., None] + 1e-9)
    return cv2.convertScaleAbs(np.dstack([colors, face(alpha), np.zeros((SIDE, SIDE))]))


@cache
def _card() -> Mask:
    """The corners are left out, since they show what lay behind the card."""
    square = filled(UNIT_SQUARE * (2 * FACE - 1) + 2 * MARGIN, (2 * SIDE, 2 * SIDE))
    return cv2.morphologyEx(
        square, cv2.MORPH_OPEN, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (11, 11)), iterations=2
    )


def is_colorless(picture: Picture) -> bool:
    """Whether it is a black-and-white picture, which says nothing of color."""
    blue, green, red = cv2.split(cv2.resize(picture, (48, 48), interpolation=cv2.INTER_NEAREST))
    return max(cv2.norm(blue, green, cv2.NORM_INF), cv2.norm(red, green, cv2.NORM_INF)) <= 1
