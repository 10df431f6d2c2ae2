"""Lay one printed thing on another, and compare them. Two cartons of one brand differ only in their print."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Integers, Mask, Picture, Points
from cardcam.things.colors import DARK, colors_of

MOST_KEYPOINTS = 500
FAINTEST = 10  # codes; the contrast of a corner
SCALES, SCALE_STEP = 4, 1.25  # few, since every thing is scaled to one size
DISTINCT = 0.9  # Lowe's ratio
AGREEING = 4  # pixels
FEWEST_MATCHES = 9
LEAST_SHARED = 2000  # pixels
BEST_DETAIL = 0.75  # a quantile
# Pixels:
EDGE = 19  # along the edge of a mask, the ground shows
KEYPOINT_SIZE = 23
DETAIL, NEARBY, INK_SOFTNESS = (1.2, 4), 9, 2.3  # widths of Gaussians
FLOW_SOFTNESS = 3
FLOW_HALVINGS = (1, 2)  # the finest and the coarsest; smaller copies keep no detail, and lead the flow astray
COARSE = 3  # what is smooth is computed at one in so many, across and down
# Variances below which there is nothing to compare:
BLANK, FAINT_INK = 0.3, 0.002

UNALIGNED = dict.fromkeys(("keypoints", "detail", "median detail", "best detail", "inks"), 0.0)


@dataclass(frozen=True, eq=False)
class Print:
    picture: Picture
    mask: Mask

    @cached_property
    def keypoints(self) -> tuple[Points, Integers]:
        """Their places and descriptors, by ORB. With the contrast evened, they do not crowd on the boldest letters."""
        edge = KEYPOINT_SIZE // 2 + 1
        orb = cv2.ORB.create(
            MOST_KEYPOINTS, SCALE_STEP, SCALES, edge, 0, 2, cv2.ORB_FAST_SCORE, KEYPOINT_SIZE, FAINTEST
        )
        found, descriptors = orb.detectAndCompute(self.evened, self.mask * np.uint8(255))
        return np.array([each.pt for each in found], np.float32), descriptors

    @cached_property
    def detail(self) -> Floats:
        """Lettering and lines, without the shading."""
        logarithm = np.log(cv2.cvtColor(self.picture, cv2.COLOR_BGR2GRAY) + np.float32(2 * DARK))
        return np.asarray(_soft(logarithm, DETAIL[0]) - _soft(logarithm, DETAIL[1]))

    @cached_property
    def evened(self) -> Picture:
        """Its detail in 8 bits, with the same contrast everywhere."""
        contrast = cv2.resize(np.sqrt(_nearby(self.detail**2) + FAINT_INK), self.mask.shape[::-1])
        return np.asarray(np.clip(128 + 50 * self.detail / contrast, 0, 255), np.uint8)

    @cached_property
    def inks(self) -> Picture:
        """Its colors without the detail, at the coarse pixels."""
        return _soft(_coarse(self.picture), INK_SOFTNESS / COARSE)


def print_measurements(seen: Print, enrolled: Print) -> dict[str, float]:
    """How many keypoints agree; and if enough do, how well the detail and the inks then agree, where both show."""
    homography, keypoints = _alignment(seen, enrolled)
    if homography is None:
        return UNALIGNED
    places = _counterparts(seen, enrolled, homography)
    shown = cv2.remap(seen.mask.astype(np.uint8), places, None, cv2.INTER_NEAREST)
    shared = cv2.erode(shown & enrolled.mask, np.ones((EDGE, EDGE), np.uint8)) > 0
    if np.count_nonzero(shared) < LEAST_SHARED:
        return UNALIGNED
    sampled = _coarse(shared.astype(np.float32)) > 0.5
    detail = cv2.remap(seen.detail, places, None, cv2.INTER_LINEAR)
    inks = cv2.remap(seen.inks, (_coarse(places) + 0.5) / COARSE - 0.5, None, cv2.INTER_LINEAR)
    return {
        "keypoints": keypoints,
        **_detail_agreement(detail, enrolled.detail, shared, sampled),
        "inks": -_ink_distance(inks[sampled], enrolled.inks[sampled]),
    }


def _detail_agreement(ours: Floats, theirs: Floats, shared: Mask, sampled: Mask) -> dict[str, float]:
    """Place by place, at the coarse pixels that are `sampled`."""
    ours, theirs = (each * shared / (each[shared].std() + 1e-3) for each in (ours, theirs))
    weight, product, energy = (_nearby(each)[sampled] for each in (shared, ours * theirs, ours**2 + theirs**2))
    agreement = (2 * product + BLANK * weight) / (energy + BLANK * weight)
    median, best = np.quantile(agreement, (0.5, BEST_DETAIL)).tolist()
    return {"detail": float(agreement.mean()), "median detail": median, "best detail": best}


def _ink_distance(ours: Picture, theirs: Picture) -> float:
    """Between two rows of pixels, whatever the cast and the vividness of each."""
    hues = (colors_of(each)[:, :2] for each in (ours, theirs))
    first, second = ((each - np.median(each, axis=0)) / np.sqrt(each.var() + FAINT_INK) for each in hues)
    return float(np.linalg.norm(first - second, axis=1).mean())


def _counterparts(seen: Print, enrolled: Print, homography: Floats) -> Floats:
    """For each enrolled pixel, its place in what is seen. A smooth optical flow takes up what is not flat."""
    size = enrolled.mask.shape[::-1]
    laid = cv2.warpPerspective(seen.evened, homography, size, borderMode=cv2.BORDER_REPLICATE)
    search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    search.setFinestScale(FLOW_HALVINGS[0])
    search.setCoarsestScale(FLOW_HALVINGS[1])
    search.setVariationalRefinementIterations(0)
    flow = _coarse(search.calc(enrolled.evened, laid, np.empty(0, np.float32)))
    places: Floats = cv2.resize(_soft(cv2.medianBlur(flow, 3), FLOW_SOFTNESS / COARSE), size)
    places[..., 0] += np.arange(size[0], dtype=np.float32)
    places[..., 1] += np.arange(size[1], dtype=np.float32)[:, None]
    return cv2.perspectiveTransform(places, np.linalg.pinv(homography))


def _nearby(values: Floats) -> Floats:
    """The mean around each coarse pixel."""
    return _soft(_coarse(values.astype(np.float32)), NEARBY / COARSE)


def _coarse(values: Floats) -> Floats:
    return cv2.resize(values, None, fx=1 / COARSE, fy=1 / COARSE, interpolation=cv2.INTER_AREA)


def _soft(values: Floats, sigma: float) -> Floats:
    return cv2.GaussianBlur(values, (0, 0), sigma)


def _alignment(seen: Print, enrolled: Print) -> tuple[Floats | None, int]:
    """The homography on which most keypoints agree, if enough do, and their number."""
    (ours, our_descriptors), (theirs, their_descriptors) = seen.keypoints, enrolled.keypoints
    if min(len(ours), len(theirs)) < FEWEST_MATCHES:
        return None, 0
    distances, nearest = cv2.batchDistance(
        our_descriptors, their_descriptors, cv2.CV_32S, normType=cv2.NORM_HAMMING, K=2
    )
    order = np.argsort(distances[:, 0], kind="stable")
    matches = order[np.unique(nearest[order, 0], return_index=True)[1]]  # the best for each enrolled keypoint
    matches = matches[distances[matches, 0] < DISTINCT * distances[matches, 1]]
    if len(matches) < FEWEST_MATCHES:
        return None, 0
    ours, theirs = ours[matches], theirs[nearest[matches, 0]]
    homography, agrees = cv2.findHomography(ours, theirs, cv2.USAC_FAST, AGREEING, maxIters=300)
    count = 0 if homography is None else int(np.count_nonzero(agrees))
    return (homography, count) if count >= FEWEST_MATCHES else (None, 0)
