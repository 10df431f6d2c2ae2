"""A snapshot as people are shown it."""

import math

import cv2
import numpy as np

from cardcam.gallery.model import Snapshot
from cardcam.imaging.arrays import Picture, Points

CARD_FILL = 0.95  # of the quadrilateral around it
CARD_CORNER = 0.05  # radius, of the shorter side


def portrait(snapshot: Snapshot) -> Picture:
    """A card squared up, upright and without its margin; anything else as it was taken."""
    crop, corners = snapshot.load(), _card_corners(snapshot.outline)
    if corners is None:
        return crop
    corners = corners if cv2.contourArea(corners, oriented=True) > 0 else corners[::-1]
    across, down = (np.roll(corners, -1, axis=0) - corners).T
    lengths = np.hypot(across, down)
    first_short = int(lengths[1::2].sum() < lengths[::2].sum())
    top_side = first_short + 2 * int(across[first_short] < 0)
    corners = np.roll(corners, -top_side, axis=0).astype(np.float32)
    width, height = (max(1, round(math.dist(corners[side], corners[side + 1]))) for side in (0, 1))
    upright = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    return cv2.warpPerspective(crop, cv2.getPerspectiveTransform(corners, upright), (width, height))


def cutout(snapshot: Snapshot) -> Picture:
    """The portrait with a fourth, alpha channel. Nothing is left of the object's surroundings."""
    picture = portrait(snapshot)
    alpha = np.zeros(picture.shape[:2], np.uint8)
    if _card_corners(snapshot.outline) is None:
        cv2.fillPoly(alpha, [np.rint(snapshot.outline).astype(np.int32)], (255,), cv2.LINE_AA)
    else:
        radius, (height, width) = round(CARD_CORNER * min(alpha.shape)), picture.shape[:2]
        right, bottom = width - 1 - radius, height - 1 - radius
        inner = np.array([[radius, radius], [right, radius], [right, bottom], [radius, bottom]], np.int32)
        cv2.fillPoly(alpha, [inner], (255,))
        cv2.polylines(alpha, [inner], True, (255,), 2 * radius + 1, cv2.LINE_AA)
    left, top, width, height = cv2.boundingRect(alpha)
    whole = np.dstack([picture * (alpha > 0)[..., None], alpha])
    return np.ascontiguousarray(whole[top : top + max(height, 1), left : left + max(width, 1)])


def _card_corners(outline: Points) -> Points | None:
    hull = cv2.convexHull(outline)
    corners = cv2.approxPolyN(hull, 4).reshape(-1, 2) if len(hull) >= 4 else None
    return None if corners is None or cv2.contourArea(outline) < CARD_FILL * cv2.contourArea(corners) else corners
