"""Enroll from a picture that has transparent parts.

If much of it is transparent, it is a cut-out: all that shows is the object, and the snapshot keeps the alpha. With only
stray transparent pixels or rounded corners, it is a photograph or a scan like any other.
"""

import math

import cv2
import numpy as np

from cardcam.enrolling.quality import Flaw, assess
from cardcam.gallery.model import SNAPSHOT_MARGIN, Snapshot, take_snapshot
from cardcam.imaging.alpha import alpha_of, flattened, opaque_in
from cardcam.imaging.arrays import Mask, Picture, Pixels, Points
from cardcam.imaging.found import FoundObject
from cardcam.imaging.geometry import area, clockwise, filled

MOST_OPAQUE = 0.9  # share of a cut-out; a photograph's rounded corners take less than the rest
SMALLEST_THING = 12  # pixels, the side of a square of its area
STRAY = 0.001  # of all that shows; an eraser leaves such specks behind
SMALL_PART = 0.1  # of the largest part of a sheet
NEAR = 0.25  # of a thing's size: a speck or a small part that is so near belongs to it
SOFT_EDGE = 5  # pixels beyond the outline that keep their alpha
SCAN_FILL = 0.98  # of the picture


def cut_out_mask(pixels: Pixels) -> Mask | None:
    """Where a cut-out is opaque; None for a photograph or a scan."""
    alpha = alpha_of(pixels)
    if alpha is None:
        return None
    opaque = opaque_in(alpha)
    return opaque if opaque.mean() <= MOST_OPAQUE else None


def trimmed(pixels: Pixels) -> Pixels:
    """Take a thin transparent border off a photograph or a scan. Other pictures stay as they are."""
    alpha = alpha_of(pixels)
    if alpha is None or cut_out_mask(pixels) is not None:
        return pixels
    left, top, width, height = cv2.boundingRect(opaque_in(alpha))
    return np.ascontiguousarray(pixels[top : top + height, left : left + width])


def cut_out_object(opaque: Mask) -> FoundObject | None:
    """One object that has all the parts of a cut-out, or None if next to nothing shows."""
    parts = _parts(opaque)
    least = STRAY * sum(map(_size, parts))
    large = [part for part in parts if _size(part) >= least]
    if not large:
        return None
    hull = _hull(large)
    outline = _around(large + [part for part in parts if _size(part) < least and _gap(part, hull) < NEAR])
    return FoundObject.of(outline) if area(outline) > SMALLEST_THING**2 else None


def cut_out_outlines(opaque: Mask) -> list[Points]:
    """An outline for each large part of a sheet, which takes in the small parts beside it."""
    parts = _parts(opaque)
    least = max(SMALL_PART * max(map(_size, parts), default=0), SMALLEST_THING**2)
    things = [[part] for part in parts if _size(part) > least]
    for part in parts:
        if things and _size(part) <= least:
            gaps = [_gap(part, thing[0]) for thing in things]
            if min(gaps) < NEAR:
                things[int(np.argmin(gaps))].append(part)
    return [_around(thing) for thing in things]


def is_scan(picture: Picture, found: FoundObject) -> bool:
    """Whether the object is all of its picture."""
    return found.area >= SCAN_FILL * picture[..., 0].size


def snapshot_in(pixels: Pixels, found: FoundObject) -> Snapshot:
    """Take a snapshot from a picture with or without alpha. A cut-out and a scan keep theirs."""
    if cut_out_mask(pixels) is None:
        return take_snapshot(pixels if is_scan(pixels, found) else flattened(pixels), found)
    reach = math.ceil(SNAPSHOT_MARGIN * found.width)
    corner = np.floor(found.outline.min(axis=0)) - reach
    width, height = (np.ceil(found.outline.max(axis=0)) + reach + 1 - corner).astype(int).tolist()
    # Where the picture ends within the margin, this goes on with transparent pixels.
    crop = cv2.warpAffine(pixels, np.column_stack([np.eye(2), -corner]), (width, height), flags=cv2.INTER_NEAREST)
    outline = found.outline - corner
    own = cv2.dilate(filled(outline, crop.shape), np.ones((2 * SOFT_EDGE + 1,) * 2, np.uint8))
    return Snapshot.of(crop * own[..., None], outline, solid=found.solid)


def flaws_in(pixels: Pixels, found: FoundObject) -> tuple[Flaw, ...]:
    """What is wrong with a photograph's object. A cut-out or a scan has no edge to measure its blur by."""
    is_photograph = cut_out_mask(pixels) is None and not is_scan(pixels, found)
    return assess(flattened(pixels), found).flaws if is_photograph else ()


def _parts(opaque: Mask) -> list[Points]:
    contours = cv2.findContours(opaque.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return [contour.reshape(-1, 2).astype(np.float32) for contour in contours]


def _size(part: Points) -> float:
    """In pixels. Those of the contour itself count, or a hairline would have none."""
    return area(part) + cv2.arcLength(part, True) / 2 + 1


def _gap(part: Points, thing: Points) -> float:
    """From a part's middle to a thing's outline, in sizes of that thing."""
    return float(-cv2.pointPolygonTest(thing, part.mean(axis=0).tolist(), True) / math.sqrt(_size(thing)))


def _hull(parts: list[Points]) -> Points:
    return cv2.convexHull(np.concatenate(parts)).reshape(-1, 2)


def _around(parts: list[Points]) -> Points:
    """A single part's own outline, or the convex one around several."""
    return clockwise(parts[0] if len(parts) == 1 else _hull(parts))
