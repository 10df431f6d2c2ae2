"""Quadrilaterals and outlines. Corners run clockwise on screen, unless the object is seen in a mirror."""

import math
from functools import cache

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Mask, Points, Spectrum

UNIT_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)
ROUNDEST_CORNER = 0.075  # widths by which an outline may miss a corner; a carton's gable misses by more
QUAD_FILL = 0.95  # of the tightest quadrilateral; a card's rounded corners and bowed sides leave it about 0.98
HALFWAY = 45.25  # degrees; a little more than 45, so that rounding never decides for an exactly diagonal card
ROUND_FILL, ROUND_WITHIN = 0.98, 0.17  # of the area and of the radius of an outline's ellipse; a square misses both
STEEPEST_DISC = 1.7  # its long axis over its short one
SHARP_TURN = math.radians(35)  # an outline turns more at a steeply tilted card's corner, and less along a bowed side
DEEPEST_BOW = 0.1  # of a side's length

_ORIENTATIONS = [np.roll([1, 0, 3, 2] if turns >= 4 else [0, 1, 2, 3], -turns) for turns in range(8)]


def from_unit_square(corners: Points) -> Floats:
    """The homography that takes the unit square to these corners."""
    return cv2.getPerspectiveTransform(UNIT_SQUARE, np.ascontiguousarray(corners, np.float32))


@cache
def from_pixels(side: int) -> Floats:
    """The matrix that takes the pixels of a square picture to the unit square."""
    return np.array([[1 / side, 0, 0.5 / side], [0, 1 / side, 0.5 / side], [0, 0, 1]])


def mapped(points: Points, homography: Floats) -> Points:
    """Points of shape [..., 2] through a homography."""
    flat = np.ascontiguousarray(points, np.float32).reshape(1, -1, 2)
    return cv2.perspectiveTransform(flat, homography).reshape(points.shape)


def as_points(numbers: Spectrum) -> Points:
    """From x + iy."""
    return np.ascontiguousarray(numbers, np.complex64)[..., None].view(np.float32)


def signed_area(outline: Points) -> float:
    """Positive if it runs clockwise."""
    return float(cv2.contourArea(np.ascontiguousarray(outline, np.float32), oriented=True))


def area(outline: Points) -> float:
    return abs(signed_area(outline))


def clockwise(outline: Points) -> Points:
    return np.ascontiguousarray(outline if signed_area(outline) >= 0 else outline[::-1], np.float32)


def side_lengths(corners: Points) -> Floats:
    """Side i runs from corner i."""
    return np.asarray(np.hypot(*(corners[[1, 2, 3, 0]] - corners).T))


def length_of(corners: Points) -> float:
    """The second side over the first, each averaged with its opposite."""
    a, b, c, d = corners.tolist()
    return (math.dist(b, c) + math.dist(d, a)) / (math.dist(a, b) + math.dist(c, d) or math.nan)


def upright(corners: Points) -> Points:
    """Clockwise, starting with the upper of the two short sides."""
    corners = clockwise(corners)
    a, b, c, d = corners.tolist()
    if math.dist(a, b) + math.dist(c, d) > math.dist(b, c) + math.dist(d, a):
        return oriented(corners, 3 if b[1] + c[1] > d[1] + a[1] else 1)
    return oriented(corners, 2 if a[1] + b[1] > c[1] + d[1] else 0)


def top_left_of(corners: Points) -> int:
    """Which of four clockwise corners is the top left one, once the slant is undone by the shortest way."""
    sides = (corners[[1, 2, 3, 0]] - corners) @ (1, 1j)
    slant = float(np.angle(sides @ (1, -1j, -1, 1j), deg=True))  # of the first side, as a mean of all four
    return math.floor((HALFWAY - slant) / 90) % 4


def is_plausible(corners: Points) -> bool:
    """Whether a camera could see a rectangle so: convex, and no sliver."""
    points = corners.tolist()
    a, b, c, d = (math.dist(points[i], points[i - 1]) for i in range(4))
    alike = 0.4 * a < c < 2.5 * a and 0.4 * b < d < 2.5 * b  # false, too, if a corner is not finite
    convex = alike and cv2.isContourConvex(np.ascontiguousarray(corners, np.float32))
    return convex and area(corners) > max(0.06 * max(a, b, c, d) ** 2, 100)


def shared_area(first: Points, second: Points) -> float:
    """Of two convex outlines."""
    return max(float(cv2.intersectConvexConvex(np.asarray(first, np.float32), np.asarray(second, np.float32))[0]), 0.0)


def overlap(first: Points, second: Points) -> float:
    """Intersection over union, of two convex outlines."""
    shared = shared_area(first, second)
    return shared and shared / (area(first) + area(second) - shared)


def box_around(outline: Points) -> Points:
    """The tightest rectangle."""
    return upright(cv2.boxPoints(cv2.minAreaRect(outline.astype(np.float32))))


def corners_of(outline: Points) -> Points | None:
    """The corners of an outline that is a quadrilateral, rounded, bowed or not; None for any other shape."""
    if len(outline) == 4:
        return quad_around(outline)
    if (corners := _corners_between_bows(outline)) is not None:
        return corners
    corners = quad_around(outline)
    if corners is None or area(outline) < QUAD_FILL * area(corners):
        return None
    closed = outline.astype(np.float32)
    cut = max(-cv2.pointPolygonTest(closed, corner, True) for corner in corners.tolist())
    return corners if cut < ROUNDEST_CORNER * side_lengths(corners).min() else None


def _corners_between_bows(outline: Points) -> Points | None:
    """The points at which an outline turns sharply, if there are four with gently bowed sides between them.

    The tightest quadrilateral would overshoot such corners, since it lies along the bows.
    """
    points = outline[:, 0] + 1j * outline[:, 1]
    steps = np.roll(points, -1) - points
    sharp = np.flatnonzero(np.abs(np.angle(steps * np.roll(steps, 1).conj())) > SHARP_TURN)
    if len(sharp) != 4 or not is_plausible(outline[sharp]):
        return None
    for side, end in zip(np.split(np.roll(points, -sharp[0]), sharp[1:] - sharp[0]), np.roll(sharp, -1), strict=True):
        if np.abs(((side - side[0]) / (points[end] - side[0])).imag).max() > DEEPEST_BOW:
            return None
    return upright(outline[sharp])


def quad_around(outline: Points) -> Points | None:
    """The tightest quadrilateral, if a camera could see a rectangle so."""
    hull = cv2.convexHull(outline.astype(np.float32)).reshape(-1, 2)
    if len(hull) > 4:
        hull = cv2.approxPolyN(hull[:, None], 4).reshape(-1, 2)
    return upright(hull) if len(hull) == 4 and (len(outline) == 4 or is_plausible(hull)) else None


def ellipse_of(outline: Points) -> tuple[Points, Floats]:
    """The ellipse with an outline's moments: its middle, and the symmetric matrix that takes the unit circle to it."""
    moments = cv2.moments(outline.astype(np.float32))
    size = moments["m00"] or 1.0
    spread = np.array([[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]]) / size
    variances, axes = np.linalg.eigh(spread)
    return np.array([moments["m10"], moments["m01"]]) / size, axes * 2 * np.sqrt(np.maximum(variances, 0.25)) @ axes.T


def is_round(outline: Points) -> bool:
    """Whether a camera could see a disc or a hexagon so."""
    middle, matrix = ellipse_of(outline)
    radii = np.hypot(*((outline - middle) @ np.linalg.inv(matrix)).T)
    is_full = area(outline) > ROUND_FILL * math.pi * np.linalg.det(matrix)
    return bool(is_full and np.abs(radii - 1).max() < ROUND_WITHIN and np.linalg.cond(matrix) < STEEPEST_DISC)


def filled(outline: Points, shape: tuple[int, ...]) -> Mask:
    """1 inside the outline."""
    fixed = np.rint(np.minimum(np.maximum(outline, -1e5), 1e5) * 16).astype(np.int32)
    return cv2.fillPoly(np.zeros(shape[:2], np.uint8), [fixed], (1,), shift=4)


def oriented(corners: Points, orientation: int) -> Points:
    """The corners of the view that `turned` gives."""
    return np.asarray(corners[_ORIENTATIONS[orientation]])


def turned(square: Floats, orientation: int) -> Floats:
    """One of a square's eight orientations: 0 to 3 are quarter turns as `np.rot90` counts them, 4 to 7 mirror first."""
    return np.rot90(square[:, ::-1] if orientation >= 4 else square, orientation)
