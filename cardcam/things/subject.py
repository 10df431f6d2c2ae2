"""Outline the thing that a picture was taken of, with no gallery."""

import math

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Mask, Picture
from cardcam.imaging.found import FoundObject
from cardcam.imaging.geometry import filled
from cardcam.things.regions import Survey, regions_in
from cardcam.things.silhouette import silhouette_of

PICTURE_PATCHES, CROP_PATCHES = 400, 400
OFF_CENTER = 0.3  # of the picture; a patch so far from the middle counts for 1/e
SAME_STUFF, MOST_CLICKED = 0.55, 0.25  # a likeness; and a share of the picture, beyond which that is the ground
APART = 8  # pixels of a silhouette; nearer parts are one thing
HELD = 2.0  # times as much counts what touches a hand
EVIDENT = 2.5  # a region's mean salience
LEAST_INTEREST = 3.5  # that, times its slope; a wall, a sleeve or a table has less
SLOPE_SIZE = 64  # pixels to which a thing is scaled, for slopes in codes per pixel


def thing_in(picture: Picture, point: tuple[float, float] | None = None) -> FoundObject | None:
    """The main thing without the hand that holds it, or else the thing at this point; None if there is none."""
    survey = Survey.of(picture, PICTURE_PATCHES)
    salience = survey.salience()
    size = (picture.shape[1], picture.shape[0])
    if point is None:
        regions = regions_in(survey, salience > 0)
        region = max(regions, key=lambda each: prominence(each, salience, survey), default=None)
    else:
        column, row = (np.clip(np.divide(point, size), 0, 0.999) * salience.shape[::-1]).astype(int).tolist()
        region = _region_at(survey, salience, row, column)
    silhouette = None if region is None else silhouette_of(picture, region, CROP_PATCHES)
    if silhouette is None:
        return None
    things = [FoundObject.of(each.outline, size, solid=True) for each in silhouette.parts(APART)]
    if point is not None:
        return next((each for each in things if each.contains(*point)), things[0])
    return things[0] if _is_meant(things[0], float(salience[region].mean()), picture) else None


def _is_meant(thing: FoundObject, salience: float, picture: Picture) -> bool:
    """Something stands out most even in an empty room. If it does so only a little, it must show detail to match."""
    return salience > EVIDENT or salience * _usual_slope(thing, picture) > LEAST_INTEREST


def _usual_slope(thing: FoundObject, picture: Picture) -> float:
    """The median steepness of its print, texture and shading, clear of its edge."""
    scale = min(SLOPE_SIZE / math.sqrt(thing.area + 1), 1)
    small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    slopes = np.hypot(*(cv2.Sobel(small, cv2.CV_32F, *axis, scale=1 / 8) for axis in ((1, 0), (0, 1)))).max(axis=2)
    inside = filled(thing.outline * scale, small.shape)
    inner = cv2.erode(inside, np.ones((7, 7), np.uint8))
    return float(np.median(slopes[(inner if inner.any() else inside) > 0]))


def _region_at(survey: Survey, salience: Floats, row: int, column: int) -> Mask | None:
    """A click vouches for the patches that are like the one it hits, however little they stand out."""
    marked = salience > 0
    if not marked[row, column]:
        likeness = survey.features @ survey.features[row, column]
        if np.mean(likeness > SAME_STUFF) < MOST_CLICKED:
            marked = (likeness > SAME_STUFF) & ~survey.person
    distances = [
        (np.abs(np.argwhere(each) - (row, column)).max(axis=1).min(), each) for each in regions_in(survey, marked)
    ]
    distance, region = min(distances, key=lambda each: each[0], default=(0, None))
    return region if distance <= 1 else None


def prominence(region: Mask, salience: Floats, survey: Survey) -> float:
    """Salient, large, central, and held."""
    off = np.square((np.argwhere(region) + 0.5) / region.shape - 0.5).sum(axis=1)
    is_held = (cv2.dilate(region.astype(np.uint8), np.ones((3, 3), np.uint8)) & survey.person).any()
    return float(salience[region] @ np.exp(-off / OFF_CENTER**2)) * (HELD if is_held else 1)
