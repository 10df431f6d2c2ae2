"""Objects of any shape: the lowest outline that stands clear of a plain, darker background."""

import cv2
import numpy as np

from cardcam.imaging.arrays import Mask, Picture, Points
from cardcam.vision.level_sets import LevelSet

MIN_CONTRAST = 28  # codes between an object's bright parts and its background
MIN_RATIO = 1.7  # the same as a ratio of codes, which rules out patches of a bright wall
MAX_ON_BORDER = 0.2  # share of an outline; more makes it an arm or a piece of the room
MAX_GROWTH = 1.45  # of the area from one level to the next lower; a sheen or a halo grows faster
MAX_TRIED = 80  # outlines per frame; bounds the cost of clutter


def find_blobs(gray: Picture, outlines: list[LevelSet], settled: list[Points]) -> list[tuple[Points, bool]]:
    """Separate outlines, each with whether the frame cuts it off; none around a `settled` outline."""
    blobs = []
    taken = np.zeros_like(gray)
    for polygon in settled:
        cv2.fillConvexPoly(taken, np.rint(polygon).astype(np.int32), 1)
    height, width = gray.shape
    tried = 0
    for outline in outlines:
        if outline.dark:
            continue
        left, top, across, down = cv2.boundingRect(outline.contour)
        if taken[top + down // 2, left + across // 2] or outline.area < 0.15 * across * down:
            continue
        points = outline.contour.reshape(-1, 2)
        on_border = ((points == 0) | (points == (width - 1, height - 1))).any(axis=1)
        if cut_off := bool(on_border.any()):
            steps = np.hypot(*np.diff(points, axis=0, append=points[:1]).T)
            if steps[on_border & np.roll(on_border, -1)].sum() > MAX_ON_BORDER * steps.sum():
                continue
        if (tried := tried + 1) > MAX_TRIED:
            break
        pad = 3 + round(0.12 * outline.area**0.5)
        x, y = max(left - pad, 0), max(top - pad, 0)
        window = np.s_[y : top + down + pad, x : left + across + pad]
        inside = np.zeros_like(gray[window])
        cv2.drawContours(inside, [outline.contour], 0, 1, cv2.FILLED, offset=(-x, -y))
        if not (taken[window] & inside).any() and _stands_out(gray[window], inside, outline.level, pad):
            taken[window] |= inside
            blobs.append((cv2.approxPolyDP(outline.contour, 0.6, True).reshape(-1, 2).astype(np.float32), cut_off))
    return blobs


def _stands_out(gray: Picture, inside: Mask, level: float, pad: int) -> bool:
    around = (cv2.boxFilter(inside, -1, (2 * pad + 1, 2 * pad + 1), normalize=False) > 0) > inside
    ring, body = np.sort(gray[around], kind="stable"), np.sort(gray[inside > 0], kind="stable")
    if len(ring) < 8:
        return False
    background, bright = float(ring[len(ring) // 2]), float(body[len(body) * 9 // 10])
    return bool(
        bright > max(background + MIN_CONTRAST, background * MIN_RATIO)
        and ring[len(ring) * 85 // 100] < level
        and level > background + 0.06 * (bright - background)
        and len(body) < MAX_GROWTH * np.count_nonzero(body > level + 0.12 * (bright - level))
    )
