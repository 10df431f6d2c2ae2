"""Look closely at a rough region, and find the pixels of its thing."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Mask, Picture, Points
from cardcam.imaging.geometry import clockwise, filled
from cardcam.things.backbone import resized
from cardcam.things.regions import Survey

MARGIN = 0.14  # of a region's size, on every side, beside half a patch
FINE_ENOUGH = 0.45  # a share of the patches that a close look would have
CELL = 8  # pixels of the mask to a patch
VOTERS = 6  # the likest patches of a thing, and of its surroundings, that decide on a patch
DECISIVE = 0.06  # the lead in likeness that counts for one unit of log odds
THINGNESS_WEIGHT, SAME_GROUND = 0.25, 0.55
SUREST = 3.0  # log odds
COLOR_BINS, NEW_COLOR = 12, 8  # so many pixels of every color are granted to the thing
STRAY = 0.1  # of the largest part


@dataclass(frozen=True, eq=False)
class Silhouette:
    """A thing's pixels within a crop of a picture."""

    crop: Picture
    corner: Points
    """The crop's top left pixel in the picture."""
    mask: Mask
    """It covers the crop, at a size of its own."""
    person: Mask
    """Of the same size."""

    @property
    def area(self) -> float:
        """In pixels of the picture."""
        return float(self.mask.mean() * self.crop[..., 0].size)

    def within(self, outline: Points) -> "Silhouette":
        """Less what lies beyond an outline in the picture."""
        scale = np.divide(self.mask.shape[::-1], self.crop.shape[1::-1])
        return replace(
            self, mask=self.mask & (filled((outline - self.corner + 0.5) * scale - 0.5, self.mask.shape) > 0)
        )

    def parts(self, gap: int) -> list["Silhouette"]:
        """Those that lie this many pixels of the mask apart, and not because a hand lies between; largest first."""
        grown = cv2.dilate((self.mask | self.person).astype(np.uint8), np.ones((gap, gap), np.uint8))
        labels = cv2.connectedComponents(grown)[1]
        parts = [replace(self, mask=self.mask & (labels == label)) for label in np.unique(labels[self.mask])]
        return sorted(parts, key=lambda each: -each.area)

    @cached_property
    def outline(self) -> Points:
        """In the picture. Parts that a hand separates are joined by their hull."""
        parts = cv2.findContours(self.mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        points = parts[0] if len(parts) == 1 else cv2.convexHull(np.concatenate(parts))
        scale = np.divide(self.crop.shape[1::-1], self.mask.shape[::-1])
        return clockwise((points.reshape(-1, 2) + 0.5) * scale - 0.5 + self.corner)


def silhouette_of(
    picture: Picture, region: Mask, count: int, trust: float = 0, whole: Survey | None = None
) -> Silhouette | None:
    """`region` is a coarse mask over the picture. Its crop is surveyed in about `count` patches.

    `trust` is added to the log odds within the region. The survey of the `whole` picture, on the region's grid, serves
    where it has nearly as many.
    """
    size, grid = np.array(picture.shape[1::-1]), np.array(region.shape[::-1])
    step, box = size / grid, np.array(cv2.boundingRect(region.astype(np.uint8)))
    reach = MARGIN * math.sqrt(box[2] * box[3]) + 0.5
    low, high = np.maximum(box[:2] - reach, 0), np.minimum(box[:2] + box[2:] + reach, grid)
    survey = None
    if whole and (high - low).prod() > FINE_ENOUGH * count:
        low, high = np.rint([low, high]).astype(int)
        survey = whole.cropped(slice(low[1], high[1]), slice(low[0], high[0]))
    corner, end = (low * step).astype(int), np.minimum(np.ceil(high * step), size).astype(int)
    crop = picture[corner[1] : end[1], corner[0] : end[0]]
    survey = survey or Survey.of(crop, count)
    shape = survey.attention.shape
    scale = (end - corner) / shape[::-1] / step
    to_region = np.column_stack([np.diag(scale), corner / step + scale / 2 - 0.5])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    rough = cv2.warpAffine(region.astype(np.float32), to_region, shape[::-1], None, flags, cv2.BORDER_REPLICATE)
    mask = _pixels(crop, _patch_odds(survey, rough) + trust * rough)
    person = survey.person.repeat(CELL, axis=0).repeat(CELL, axis=1)
    return Silhouette(crop, corner, mask, person) if mask.sum() > 2 * CELL**2 else None


def _patch_odds(survey: Survey, rough: Floats) -> Floats:
    """Log odds that each patch belongs to the thing, by whether it is more like the rough region or the rest."""
    likeness = survey.features @ survey.features.reshape(rough.size, -1).T
    np.fill_diagonal(likeness.reshape(rough.size, -1), 0)

    def like(voters: Mask) -> Floats:
        return np.sort(likeness[..., voters.ravel()])[..., -VOTERS:].mean(axis=2) if voters.any() else 0 * rough

    inside, outside = (rough > 0.5) & ~survey.person, (rough < 0.1) | survey.person
    if not inside.any():
        return np.full(rough.shape, -2 * SUREST)
    # A thin thing's region is mostly ground.
    is_ground = (like(outside) > max(SAME_GROUND, np.median(like(outside)[inside]))) & (survey.thingness < 0)
    odds = (like(inside & ~is_ground) - like(outside | is_ground)) / DECISIVE + THINGNESS_WEIGHT * survey.thingness
    is_near = cv2.dilate((rough > 0.1).astype(np.uint8), np.ones((3, 3), np.uint8)) > 0
    return np.where(is_near & ~survey.person, odds.clip(-SUREST, SUREST), -2 * SUREST)


def _pixels(crop: Picture, patch_odds: Floats) -> Mask:
    """Move the patches' border to where the colors change."""
    size = (CELL * patch_odds.shape[1], CELL * patch_odds.shape[0])
    prior = cv2.resize(patch_odds.astype(np.float32), size)
    bins = (resized(crop, size).astype(np.intp) * COLOR_BINS // 256) @ COLOR_BINS ** np.arange(3)
    odds = prior
    for _ in range(2):
        own, other = (
            np.bincount(bins[side], minlength=COLOR_BINS**3) for side in (odds > 0, (odds < 0) & (prior < -1))
        )
        by_color = np.clip(np.log((own + NEW_COLOR) / (other + 1)), -SUREST - 1, SUREST).astype(np.float32)
        odds = cv2.GaussianBlur(prior + by_color[bins], (0, 0), 1)
    count, labels, stats, _ = cv2.connectedComponentsWithStats((odds > 0).astype(np.uint8))
    areas = stats[:, cv2.CC_STAT_AREA] * (np.arange(count) > 0)
    return np.asarray((areas > STRAY * areas.max())[labels])
