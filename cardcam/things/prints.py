"""Lay one printed thing on another, and compare them. Two cartons of one brand differ only in their print."""

from dataclasses import dataclass

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Mask, Picture, Points
from cardcam.things.colors import DARK, colors_of

MOST_KEYPOINTS, FAINTEST = 500, 0.02
DISTINCT = 0.75  # Lowe's ratio, squared
AGREEING = 5  # pixels
FEWEST_MATCHES = 9
LEAST_SHARED = 2000  # pixels
BEST_DETAIL, WORST_INKS = 0.75, 0.8  # quantiles
# Pixels:
EDGE = 19  # along the edge of a mask, the ground shows
DETAIL, NEARBY, INK_SOFTNESS = (1.2, 4), 9, 2.5  # widths of Gaussians
FLOW_PATCH, FLOW_SOFTNESS = 16, 5
# Variances below which there is nothing to compare:
BLANK, FAINT_INK = 0.3, 0.002

_SAMPLED = 5  # every so many pixels
UNALIGNED = dict.fromkeys(("keypoints", "detail", "median detail", "best detail", "inks"), 0.0)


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


def print_measurements(seen: Print, enrolled: Print) -> dict[str, float]:
    """How many keypoints agree; and if enough do, how well the detail and the inks then agree, where both show."""
    homography, keypoints = _alignment(seen, enrolled)
    if homography is None:
        return UNALIGNED
    laid, shown = _laid_on(seen, enrolled, homography)
    shared = cv2.erode((shown & enrolled.mask).astype(np.uint8), np.ones((EDGE, EDGE), np.uint8)) > 0
    if shared.sum() < LEAST_SHARED:
        return UNALIGNED
    ours, theirs = (each * shared / (each[shared].std() + 1e-3) for each in map(_detail, (laid, enrolled.picture)))
    weight, product, energy = (_soft(each, NEARBY)[shared] for each in (shared, ours * theirs, ours**2 + theirs**2))
    agreement = (2 * product + BLANK * weight) / (energy + BLANK * weight)
    inks = [colors_of(_soft(each, INK_SOFTNESS)[shared][::_SAMPLED])[:, :2] for each in (laid, enrolled.picture)]
    ours, theirs = ((each - np.median(each, axis=0)) / np.sqrt(each.var() + FAINT_INK) for each in inks)
    return {
        "keypoints": keypoints,
        "detail": float(agreement.mean()),
        "median detail": float(np.median(agreement)),
        "best detail": float(np.quantile(agreement, BEST_DETAIL)),
        "inks": -float(np.quantile(np.linalg.norm(ours - theirs, axis=1), WORST_INKS)),
    }


def _laid_on(seen: Print, enrolled: Print, homography: Floats) -> tuple[Picture, Mask]:
    """Warp a print and its mask onto another. A smooth optical flow takes up what is not flat."""
    size = enrolled.mask.shape[::-1]
    laid = cv2.warpPerspective(seen.picture, homography, size, borderMode=cv2.BORDER_REPLICATE)
    shown = cv2.warpPerspective(seen.mask.astype(np.uint8), homography, size)
    search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    search.setFinestScale(0)
    search.setPatchSize(FLOW_PATCH)
    search.setPatchStride(FLOW_PATCH // 2)
    search.setVariationalRefinementIterations(0)
    flow = search.calc(_evened(enrolled.picture), _evened(laid), np.empty(0, np.float32))
    places = _soft(cv2.medianBlur(flow, 5), FLOW_SOFTNESS) + np.indices(size, np.float32).T
    return cv2.remap(laid, places, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE), cv2.remap(
        shown, places, None, cv2.INTER_NEAREST
    )


def _detail(picture: Picture) -> Floats:
    """Lettering and lines, without the shading."""
    logarithm = np.log(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY) + np.float32(2 * DARK))
    return np.asarray(_soft(logarithm, DETAIL[0]) - _soft(logarithm, DETAIL[1]))


def _evened(picture: Picture) -> Picture:
    """Its detail in 8 bits, with the same contrast everywhere."""
    detail = _detail(picture)
    return np.asarray(np.clip(128 + 50 * detail / np.sqrt(_soft(detail**2, NEARBY) + FAINT_INK), 0, 255), np.uint8)


def _soft(values: Floats, sigma: float) -> Floats:
    return cv2.GaussianBlur(values.astype(np.float32), (0, 0), sigma)


def _alignment(seen: Print, enrolled: Print) -> tuple[Floats | None, int]:
    """The homography on which most keypoints agree, if enough do, and their number."""
    if min(len(seen.places), len(enrolled.places)) < FEWEST_MATCHES:
        return None, 0
    distances = 1 - seen.descriptors @ enrolled.descriptors.T
    nearest, (first, second) = distances.argmin(axis=1), np.partition(distances, 1)[:, :2].T
    is_match = (distances.argmin(axis=0)[nearest] == np.arange(len(nearest))) & (first < DISTINCT * second)
    if is_match.sum() < FEWEST_MATCHES:
        return None, 0
    ours, theirs = seen.places[is_match], enrolled.places[nearest[is_match]]
    homography, agrees = cv2.findHomography(ours, theirs, cv2.USAC_FAST, AGREEING, maxIters=300)
    count = 0 if homography is None else len(np.unique(ours[agrees.ravel() > 0], axis=0))
    return (homography, count) if count >= FEWEST_MATCHES else (None, 0)
