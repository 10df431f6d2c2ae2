"""Lay one printed thing on another, and compare them. Two cartons of one brand differ only in their print."""

from dataclasses import dataclass

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Mask, Picture, Points
from cardcam.things.colors import colors_of, pattern_likeness

MOST_KEYPOINTS, FAINTEST = 500, 0.02
DISTINCT = 0.75  # Lowe's ratio, squared
AGREEING = 5  # pixels
FEWEST_MATCHES = 9
LEAST_SHARED = 3000  # pixels
SOFTNESS = 3  # pixels


@dataclass(frozen=True, eq=False)
class Print:
    picture: Picture
    mask: Mask
    places: Points
    descriptors: Floats
    """RootSIFT."""

    @classmethod
    def of(cls, picture: Picture, mask: Mask) -> "Print":
        sift = cv2.SIFT.create(MOST_KEYPOINTS, contrastThreshold=FAINTEST)
        keypoints, found = sift.detectAndCompute(picture, mask.astype(np.uint8))
        descriptors = np.sqrt(found / (found.sum(axis=1, keepdims=True) + 1e-6)) if keypoints else np.empty((0, 128))
        return cls(picture, mask, np.array([each.pt for each in keypoints], np.float32), descriptors)


def print_likeness(seen: Print, enrolled: Print) -> float:
    """From 0 to 1; 0 if they cannot be aligned."""
    homography = _alignment(seen, enrolled)
    if homography is None:
        return 0.0
    size = enrolled.mask.shape[::-1]
    shared = (cv2.warpPerspective(seen.mask.astype(np.uint8), homography, size) > 0) & enrolled.mask
    if shared.sum() < LEAST_SHARED:
        return 0.0
    pictures = cv2.warpPerspective(seen.picture, homography, size), enrolled.picture
    ours, theirs = (colors_of(cv2.GaussianBlur(each, (0, 0), SOFTNESS)[shared][::7]) for each in pictures)
    return max(pattern_likeness(ours, theirs), 0) ** 2


def _alignment(seen: Print, enrolled: Print) -> Floats | None:
    """The homography on which enough keypoints agree."""
    if min(len(seen.places), len(enrolled.places)) < FEWEST_MATCHES:
        return None
    distances = 1 - seen.descriptors @ enrolled.descriptors.T
    nearest, (first, second) = distances.argmin(axis=1), np.partition(distances, 1)[:, :2].T
    is_match = (distances.argmin(axis=0)[nearest] == np.arange(len(nearest))) & (first < DISTINCT * second)
    if is_match.sum() < FEWEST_MATCHES:
        return None
    ours, theirs = seen.places[is_match], enrolled.places[nearest[is_match]]
    homography, agrees = cv2.findHomography(ours, theirs, cv2.USAC_FAST, AGREEING, maxIters=300)
    is_found = homography is not None and len(np.unique(ours[agrees.ravel() > 0], axis=0)) >= FEWEST_MATCHES
    return homography if is_found else None
