"""A snapshot as people are shown it, and which way is up for it."""

from functools import lru_cache

import cv2
import numpy as np

from cardcam.gallery.model import Snapshot
from cardcam.imaging.alpha import alpha_of
from cardcam.imaging.arrays import Picture, Pixels, Points
from cardcam.imaging.geometry import UNIT_SQUARE, corners_of, oriented, side_lengths, top_left_of

CARD_CORNER = 0.05  # radius, of the shorter side


def shown_turns(snapshot: Snapshot) -> int:
    """Which way is up: the quarter turns, as `np.rot90` counts them, from a snapshot's view to how it is shown.

    Up is up in the stored crop, so a card is shown as it was held, to the nearest quarter turn. Its view stands on a
    short side, and this is also the index of its shown top left corner in `corners_of(snapshot.outline)`. Any other
    shape is shown just as it lies in the crop, and gives 0.
    """
    return 0 if snapshot.solid else _turns_of(snapshot.outline.tobytes())


@lru_cache(256)  # every object's angle needs it, in every frame
def _turns_of(outline: bytes) -> int:
    corners = corners_of(np.frombuffer(outline, "<f4").reshape(-1, 2))
    return 0 if corners is None else top_left_of(corners)


def turned_snapshot(snapshot: Snapshot, turns: int) -> Snapshot:
    """The same snapshot with its crop and outline turned clockwise by quarter turns. No pixel is lost."""
    pixels, outline = snapshot.stored(), snapshot.outline
    for _ in range(turns % 4):
        outline = np.column_stack([len(pixels) - 1 - outline[:, 1], outline[:, 0]])
        pixels = np.rot90(pixels, -1)
    return Snapshot.of(pixels, outline, solid=snapshot.solid) if turns % 4 else snapshot


def portrait(snapshot: Snapshot) -> Picture:
    """A card squared up and without its margin; anything else as it was taken."""
    return _squared(snapshot.load(), snapshot)


def cutout(snapshot: Snapshot) -> Pixels:
    """The portrait with a fourth, alpha channel. Nothing is left of the object's surroundings."""
    pixels = _squared(snapshot.stored(), snapshot)
    alpha = alpha_of(pixels)
    if alpha is None:
        alpha = _silhouette(snapshot, pixels.shape[:2])
    left, top, width, height = cv2.boundingRect(alpha)
    whole = np.dstack([pixels[..., :3] * (alpha > 0)[..., None], alpha])
    return np.ascontiguousarray(whole[top : top + max(height, 1), left : left + max(width, 1)])


def _corners(snapshot: Snapshot) -> Points | None:
    return None if snapshot.solid else corners_of(snapshot.outline)


def _squared(crop: Pixels, snapshot: Snapshot) -> Pixels:
    corners = _corners(snapshot)
    if corners is None:
        return crop
    corners = oriented(corners, shown_turns(snapshot))
    across, down = side_lengths(corners).reshape(2, 2).mean(axis=0).tolist()
    size = max(round(across), 1), max(round(down), 1)
    matrix = cv2.getPerspectiveTransform(corners, (UNIT_SQUARE * size - 0.5).astype(np.float32))
    return cv2.warpPerspective(crop, matrix, size)


def _silhouette(snapshot: Snapshot, shape: tuple[int, ...]) -> Picture:
    """The alpha of a portrait that has none: a card's rounded rectangle, or else the outline."""
    alpha = np.zeros(shape, np.uint8)
    if _corners(snapshot) is None:
        return cv2.fillPoly(alpha, [np.rint(snapshot.outline).astype(np.int32)], (255,), cv2.LINE_AA)
    radius, (height, width) = round(CARD_CORNER * min(shape)), shape
    right, bottom = width - 1 - radius, height - 1 - radius
    inner = np.array([[radius, radius], [right, radius], [right, bottom], [radius, bottom]], np.int32)
    cv2.fillPoly(alpha, [inner], (255,))
    return cv2.polylines(alpha, [inner], True, (255,), 2 * radius + 1, cv2.LINE_AA)
