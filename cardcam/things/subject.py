"""Outline the thing that a picture was taken of, with no gallery."""

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Mask, Picture
from cardcam.imaging.found import FoundObject
from cardcam.things.regions import Survey, regions_in
from cardcam.things.silhouette import silhouette_of

PICTURE_PATCHES, CROP_PATCHES = 400, 400
OFF_CENTER = 0.3  # of the picture; a patch so far from the middle counts for 1/e
HELD = 2.0  # times as much counts what touches a hand


def thing_in(picture: Picture, point: tuple[float, float] | None = None) -> FoundObject | None:
    """The main thing without the hand that holds it, or else the thing at this point; None if there is none."""
    survey = Survey.of(picture, PICTURE_PATCHES)
    salience = survey.salience()
    regions = regions_in(survey, salience > 0, both_ways=False)
    region = max(regions, key=lambda each: _prominence(each, salience, survey), default=None)
    silhouette = None if region is None else silhouette_of(picture, region, CROP_PATCHES)
    return silhouette and FoundObject(silhouette.outline)


def _prominence(region: Mask, salience: Floats, survey: Survey) -> float:
    """Salient, large, central, and held."""
    off = np.square((np.argwhere(region) + 0.5) / region.shape - 0.5).sum(axis=1)
    is_held = (cv2.dilate(region.astype(np.uint8), np.ones((3, 3), np.uint8)) & survey.person).any()
    return float(salience[region] @ np.exp(-off / OFF_CENTER**2)) * (HELD if is_held else 1)
