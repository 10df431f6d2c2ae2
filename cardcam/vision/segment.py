"""Find the objects in a frame."""

import math

import cv2
import numpy as np

from cardcam.vision.arrays import Mask, Picture, Points
from cardcam.vision.found import FoundObject, Scene

MAX_OBJECTS = 64  # per frame; the largest are kept
MIN_CONTRAST = 25  # 8-bit codes between an object and its background
MIN_AREA = 0.002  # of the frame


def foreground(picture: Picture) -> Mask:
    """The pixels that stand out from their background, 0 or 255, at the picture's size."""
    bright = cv2.GaussianBlur(picture.max(axis=2), (5, 5), 0)
    level, _ = cv2.threshold(bright, 0, 255, cv2.THRESH_OTSU)
    return cv2.threshold(bright, max(level, float(np.percentile(bright, 5)) + MIN_CONTRAST), 255, cv2.THRESH_BINARY)[1]


def find_objects(picture: Picture) -> Scene:
    """Every object that stands out from its surroundings."""
    height, width = picture.shape[:2]
    contours, _ = cv2.findContours(foreground(picture), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    objects = []
    for contour in sorted(contours, key=cv2.contourArea, reverse=True)[:MAX_OBJECTS]:
        if cv2.contourArea(contour) < MIN_AREA * height * width:
            break
        hull = cv2.convexHull(contour)
        outline = hull.reshape(-1, 2).astype(np.float32)
        corners = cv2.approxPolyN(outline, 4).reshape(4, 2) if len(outline) >= 4 else None
        if corners is not None and cv2.contourArea(contour) < 0.85 * cv2.contourArea(corners):
            corners = None
        if corners is not None:
            corners = corners if cv2.contourArea(corners, True) > 0 else corners[::-1]
            if math.dist(corners[0], corners[1]) > math.dist(corners[1], corners[2]):
                corners = np.roll(corners, 1, axis=0)
        cut_off = bool(outline.min() <= 0 or (outline.max(axis=0) >= (width - 1, height - 1)).any())
        objects.append(FoundObject(outline if corners is None else corners, corners, cut_off))
    return Scene(tuple(objects))


def main_object(picture: Picture) -> FoundObject | None:
    """The object that a picture was taken of: large, central and whole."""
    return max(find_objects(picture).objects, key=lambda found: found.area / (1 + 3 * found.cut_off), default=None)


def object_at(picture: Picture, outline: Points) -> FoundObject:
    """The object that a snapshot's outline marks, measured afresh from its pixels."""
    marked = FoundObject(outline)
    return next((found for found in find_objects(picture).objects if found.contains(*marked.center)), marked)
