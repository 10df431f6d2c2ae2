"""Which object a picture was taken of, or why it cannot be enrolled."""

import cv2
import numpy as np

from cardcam.errors import CardcamError
from cardcam.imaging.arrays import Picture
from cardcam.imaging.found import FoundObject
from cardcam.vision.segment import BRIGHT_BACKGROUND, find_objects, main_object

_SIDE = 400  # pixels; the longer side of the copy that is judged
_PAPER_RIM = 0.9  # share of a picture's rim that is bright when a card fills it; its rounded corners are not
_BAND = (0.04, 0.2)  # object widths from the outline: past a sharp edge, and within a snapshot's margin
_CLEAR = 0.65  # share of the band that must be background; a hand may take the rest
_SMALLEST_CARD = 0.01  # of the picture; the hole in a 0 is smaller
_SMALLEST_THING = 0.05  # a queen's face in her dark hood is smaller
_PLAIN = 25  # codes by which a background, or a pip's ink, may differ from its median
_CARD_FILL = 0.8  # of the tightest rectangle; a diamond fills less
_CARD_LENGTH = 2.0  # widths; a tarot card has 1.75


def subject_of(picture: Picture, origin: str = "The picture") -> FoundObject:
    """The main object. Errors call the picture `origin`."""
    found = main_object(picture)
    if found is not None and not _is_print(picture, found):
        return found
    advice = "take it with a plain, darker background all around"
    raise CardcamError(f"{origin} shows no object; {advice if found else find_objects(picture).advice or advice}.")


def _is_print(picture: Picture, found: FoundObject) -> bool:
    """Whether it is only a part of a card whose own edge cannot be seen, as in a scan or on a white table.

    In a picture with a bright rim, a true object lies on a dark mat, or is a dark-bordered card on the bare table.
    """
    scale = _SIDE / max(picture.shape[:2])
    size = [max(round(side * scale), 1) for side in picture.shape[1::-1]]
    gray = cv2.resize(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), size, interpolation=cv2.INTER_AREA)
    rim = np.concatenate([gray[0], gray[-1], gray[:, 0], gray[:, -1]])
    if not found.dark and np.mean(rim > BRIGHT_BACKGROUND) < _PAPER_RIM:
        return False
    if found.area * scale**2 < (_SMALLEST_THING if found.corners is None else _SMALLEST_CARD) * gray.size:
        return True
    inside = cv2.fillPoly(np.zeros_like(gray), [np.rint(found.outline * scale).astype(np.int32)], (1,))
    outward = (cv2.distanceTransform(1 - inside, cv2.DIST_L2, 3) - cv2.distanceTransform(inside, cv2.DIST_L2, 3)) / (
        found.width * scale
    )
    band, body = gray[(outward > _BAND[0]) & (outward < _BAND[1])], gray[outward < -_BAND[0]]
    if not (band.size and body.size):  # the thinnest margin
        return False
    background = np.median(band)
    darkest, brightest = np.percentile(body, (2, 98))
    if np.mean(np.abs(band - background) < _PLAIN) < _CLEAR:
        return True
    if found.dark:
        return bool(brightest - darkest < 2 * _PLAIN or not _is_card_shaped(found))
    return bool(background > brightest / 2)


def _is_card_shaped(found: FoundObject) -> bool:
    short, long = sorted(cv2.minAreaRect(found.outline.astype(np.float32))[1])
    return found.area > _CARD_FILL * short * long and long < _CARD_LENGTH * short
