"""Cards that lie flush in a row. No seam may show, but their rounded corners leave a notch at each of its ends."""

import cv2
import numpy as np

from cardcam.imaging.arrays import Picture, Points
from cardcam.vision.quads import UNIT_SQUARE

MAX_CARDS = 8
NOTCH = 0.65  # a notch is darker than this share of the edge's codes
DEPTH = 0.008  # of the row's height; how far within the edge it is looked for

_SAMPLES = 420
_ALONG = (np.arange(_SAMPLES, dtype=np.float32) + 0.5) / _SAMPLES
_LINES = np.dstack(np.meshgrid(_ALONG, np.array([DEPTH, 1 - DEPTH, 0.15, 0.5, 0.85], np.float32)))
_SEAMS = {n: (np.arange(1, n) * _SAMPLES // n)[:, None] + np.arange(-4, 5) for n in range(MAX_CARDS, 1, -1)}


def split_row(gray: Picture, corners: Points) -> list[Points]:
    """The corners of each card in this quadrilateral, if it is a row along its long sides; otherwise nothing."""
    to_frame = cv2.getPerspectiveTransform(UNIT_SQUARE, np.roll(corners, -1, axis=0))
    lines = cv2.remap(gray, cv2.perspectiveTransform(_LINES, to_frame), None, cv2.INTER_LINEAR)
    dark = lines < NOTCH * cv2.mean(lines[:2])[0]
    inner = dark[:2, _SAMPLES // 10 : -_SAMPLES // 10]  # a lone card is dark only at its own corners
    if not inner.any(axis=1).all() or np.count_nonzero(inner) > 0.15 * inner.size:
        return []
    for count, seams in _SEAMS.items():
        # A printed line would run on between the notches.
        if dark[:2, seams].any(axis=2).all() and not dark[2:, seams].any(axis=2).all():
            parts = (UNIT_SQUARE + np.arange(count)[:, None, None] * (1, 0)) / (count, 1)
            return list(cv2.perspectiveTransform(parts.astype(np.float32), to_frame))
    return []
