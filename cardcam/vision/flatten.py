"""Undo an object's pose: a card's by its four curved edges, any other shape's by its moments."""

import math

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Light, Picture, Points
from cardcam.imaging.found import FoundObject
from cardcam.imaging.light import to_gray, to_light
from cardcam.imaging.view import BEYOND_EDGE, CARD, FACE, MARGIN, SIDE, View, coverage, in_color
from cardcam.vision.occlusion import edge_light, hidden_parts, surroundings
from cardcam.vision.quads import UNIT_SQUARE, sides_of

GYRATION = 0.21 * SIDE  # pixels: the root-mean-square radius that a free shape is scaled to
OVERSAMPLING = 2  # samples per view pixel and axis; halving by linear interpolation averages exactly those

_NODES = SIDE // 2  # the warp is computed on a coarse grid and interpolated
_AXIS = ((np.arange(_NODES, dtype=np.float32) + 0.5) * SIDE / _NODES - MARGIN) / CARD  # 0 to 1 across a card
_U, _V = np.meshgrid(_AXIS, _AXIS)
_GRID = np.dstack([_U, _V])
_CENTERED = (_GRID - 0.5) * CARD
# Each side's bow fades linearly toward the opposite side, as in a Coons patch.
_ARCH_U, _ARCH_V = 4 * _U * (1 - _U), 4 * _V * (1 - _V)
_BOWING = np.dstack([_ARCH_U * (1 - _V), _ARCH_V * _U, _ARCH_U * _V, _ARCH_V * (1 - _U)]).reshape(-1, 4)


def flatten(picture: Picture, found: FoundObject) -> View:
    """The view of one object."""
    return _flatten_freely(picture, found) if found.corners is None else _flatten_card(picture, found, found.corners)


def glance(picture: Picture, found: FoundObject) -> Floats:
    """A unit vector of an object's rough look, for a tenth of the cost of a view."""
    low, high = found.outline.min(axis=0), found.outline.max(axis=0)
    corners = low + UNIT_SQUARE * np.maximum(high - low, 1) if found.corners is None else found.corners
    matrix = cv2.getPerspectiveTransform(UNIT_SQUARE * 48 - 4, corners.astype(np.float32))
    face = cv2.warpPerspective(picture, matrix, (40, 40), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    cells = cv2.resize(face, (10, 10), interpolation=cv2.INTER_AREA).reshape(-1, 3).astype(np.float32)
    cells -= cells.sum(axis=0) / len(cells)
    return np.asarray(cells / (np.linalg.norm(cells) + 1e-6))


def _flatten_card(picture: Picture, found: FoundObject, corners: Points) -> View:
    sides, lengths, normals = sides_of(corners)
    places = cv2.perspectiveTransform(_GRID, cv2.getPerspectiveTransform(UNIT_SQUARE, corners))
    places = places + (_BOWING @ (normals * np.array(found.bows, np.float32)[:, None])).reshape(_GRID.shape)
    light, visible = _sample(picture, places, float(lengths.max()) / CARD)

    to_frame = np.stack([sides[0] - sides[2], sides[1] - sides[3]], axis=1) / (2 * CARD)
    spill = _spill(found, lengths)
    around = surroundings(light, spill)
    background = _background(around.reshape(-1, 3), light_table=found.dark)
    paper = np.sort(edge_light(light, spill)[:, FACE[0]].reshape(-1, 3), axis=0)[2 * CARD]
    visible *= 1 - hidden_parts(light, spill, around, background, paper)

    covered = coverage(spill)
    light -= cv2.transform(1 - covered, background[:, None])
    reached = np.outer(*(np.clip(1.5 * reach + 3.5 - BEYOND_EDGE, 0, 1) for reach in spill[::-1]))
    light *= in_color(visible * reached)
    if visible.min() < 1:
        light += cv2.transform(covered * (1 - visible), paper[:, None])
    to_view = np.linalg.inv(to_frame)
    bending = cv2.transform(places, np.column_stack([to_view, -to_view @ corners.mean(axis=0)])) - _CENTERED
    return View(light, visible, True, spill, to_frame, bending, background if found.dark else None)


def _spill(found: FoundObject, lengths: Floats) -> tuple[float, float]:
    ramps = np.array(found.ramps) * lengths / found.area * CARD
    across, down = (min(_ramp(*sorted(pair.tolist())), 1.3 * MARGIN) for pair in (ramps[1::2], ramps[::2]))
    if found.dark:  # blur washes a thin dark border out, and its ramp then looks shorter than it is
        across, down = (min(reach + 0.6 * max(reach - 1, 0), 0.7 * MARGIN) for reach in (across, down))
    return across, down


def _ramp(shorter: float, longer: float) -> float:
    """Of two opposite sides. A neighbor or a halo can only lengthen a ramp, and no shake is as lopsided as that."""
    return shorter if longer > 5 * shorter + 2 else 0.6 * shorter + 0.4 * longer


def _background(ring: Light, *, light_table: bool) -> Floats:
    """Whatever else is near a card is brighter than a dark background, and darker than a light one."""
    order, count = np.argsort(ring.sum(axis=1)), len(ring)
    typical = order[count // 2 : -count // 8] if light_table else order[count // 8 : count // 2]
    return np.asarray(ring[typical].mean(axis=0))


def _flatten_freely(picture: Picture, found: FoundObject) -> View:
    """Center on the centroid of the light, scale by its spread, and stand the long axis upright.

    Symmetric blur leaves the centroid where it is. The rotation is only a first guess: a round object has no long
    axis, and none tells which end is up.
    """
    center, radius = cv2.minEnclosingCircle(found.outline.astype(np.float32))
    step = 2.5 * max(radius, 2) / SIDE
    light, _ = _free_view(picture, found, np.array(center), np.eye(2) * step)
    # The square root keeps a highlight from pulling the pose toward itself.
    gray = to_gray(light)
    moments = cv2.moments(np.sqrt(np.maximum(gray - 0.01 * gray.max(), 0)) + 1e-9)
    centroid = np.array([moments["m10"], moments["m01"]]) / moments["m00"] - (SIDE - 1) / 2
    scale = step * max(math.sqrt((moments["mu20"] + moments["mu02"]) / moments["m00"]), 4) / GYRATION
    angle = math.atan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"]) / 2 - math.pi / 2
    to_frame = scale * np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
    light, visible = _free_view(picture, found, center + step * centroid, to_frame)
    return View(light, visible, False, (0.0, 0.0), to_frame)


def _free_view(picture: Picture, found: FoundObject, center: Floats, to_frame: Floats) -> tuple[Light, Floats]:
    places = cv2.transform(_CENTERED, np.column_stack([to_frame, center]))
    light, visible = _sample(picture, places, float(np.hypot(*to_frame[0])))
    outline = (found.outline - center) @ np.linalg.inv(to_frame).T + (SIDE - 1) / 2
    outside = np.ones((SIDE, SIDE), np.uint8)
    cv2.fillPoly(outside, [np.rint(outline).astype(np.int32)], 0)
    away = cv2.distanceTransform(outside, cv2.DIST_L2, 3)
    ring = light[(away > 5) & (away < 9)]
    background = np.median(ring[::3], axis=0) if len(ring) else np.zeros(3, np.float32)
    near = np.clip((8 - away) / 3, 0, 1)
    return (light - background) * in_color(near * visible), np.maximum(visible, away > 2)


def _sample(picture: Picture, places: Points, step: float) -> tuple[Light, Floats]:
    """The light at a coarse grid of places, `step` frame pixels apart in the view, and where the frame has any."""
    height, width = picture.shape[:2]
    left, top, across, down = cv2.boundingRect(np.clip(places.reshape(-1, 2), -1e6, 1e6))
    visible = np.ones((SIDE, SIDE), np.float32)
    if left < 0 or top < 0 or left + across > width or top + down > height:
        fine = cv2.resize(places, (SIDE, SIDE))
        visible = cv2.inRange(fine, np.array([-1.0, -1.0]), np.array([width, height], float)) / np.float32(255)
    shrink = int(step / OVERSAMPLING / 0.9)
    left, top = min(max(left, 0), width - 1), min(max(top, 0), height - 1)
    crop = picture[top : top + down + shrink + 1, left : left + across + shrink + 1]
    if 1 < shrink < min(crop.shape[:2]):
        crop = cv2.resize(crop, None, fx=1 / shrink, fy=1 / shrink, interpolation=cv2.INTER_AREA)
    else:
        shrink = 1
    size = (SIDE * OVERSAMPLING, SIDE * OVERSAMPLING)
    x, y = (cv2.resize((places[..., axis] + (0.5 - at)) / shrink - 0.5, size) for axis, at in enumerate((left, top)))
    # OpenCV samples four channels more than twice as fast as three.
    samples = cv2.remap(cv2.cvtColor(crop, cv2.COLOR_BGR2BGRA), x, y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    return cv2.resize(to_light(cv2.cvtColor(samples, cv2.COLOR_BGRA2BGR)), (SIDE, SIDE)), visible
