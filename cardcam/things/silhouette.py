"""Look closely at a rough region, and find the pixels of its thing."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Mask, Picture, Points
from cardcam.imaging.geometry import clockwise
from cardcam.things.backbone import resized
from cardcam.things.kinds import Kind, kinds_of
from cardcam.things.regions import Survey

MARGIN = 0.14  # of a region's size, on every side, beside half a patch
CELL = 8  # pixels of the mask to a patch
VOTERS = 6  # the likest patches of a thing, and of its surroundings, that decide on a patch
DECISIVE = 0.05  # the lead in likeness that counts for one unit of log odds
COLOR_BINS, COLOR_WEIGHT = 12, 1.0
STRAY = 0.15  # of the largest part


@dataclass(frozen=True, eq=False)
class Silhouette:
    """A thing's pixels within a crop of a picture."""

    crop: Picture
    corner: Points
    """The crop's top left pixel in the picture."""
    mask: Mask
    """It covers the crop, at a size of its own."""

    @property
    def area(self) -> float:
        """In pixels of the picture."""
        return float(self.mask.mean() * self.crop[..., 0].size)

    @cached_property
    def outline(self) -> Points:
        """In the picture. Parts that a hand separates are joined by their hull."""
        parts = cv2.findContours(self.mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        points = parts[0] if len(parts) == 1 else cv2.convexHull(np.concatenate(parts))
        scale = np.divide(self.crop.shape[1::-1], self.mask.shape[::-1])
        return clockwise((points.reshape(-1, 2) + 0.5) * scale - 0.5 + self.corner)


def silhouette_of(picture: Picture, region: Mask, count: int) -> Silhouette | None:
    """`region` is a coarse mask over the picture. Its crop is surveyed in about `count` patches."""
    size = np.array(picture.shape[1::-1])
    step, (*first, across, down) = size / region.shape[::-1], cv2.boundingRect(region.astype(np.uint8))
    reach = MARGIN * math.sqrt(across * down) + 0.5
    corner = np.maximum((first - np.array(reach)) * step, 0).astype(int)
    end = np.ceil(np.minimum((np.add(first, (across, down)) + reach) * step, size)).astype(int)
    crop = picture[corner[1] : end[1], corner[0] : end[0]]
    survey = Survey.of(crop, count)
    shape = survey.attention.shape
    scale = (end - corner) / shape[::-1] / step
    to_region = np.column_stack([np.diag(scale), corner / step + scale / 2 - 0.5])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    rough = cv2.warpAffine(region.astype(np.float32), to_region, shape[::-1], None, flags, cv2.BORDER_REPLICATE)
    mask = _pixels(crop, _patch_odds(survey, rough))
    return Silhouette(crop, corner, mask) if mask.sum() > 2 * CELL**2 else None


def _patch_odds(survey: Survey, rough: Floats) -> Floats:
    """Log odds that each patch belongs to the thing, by whether it is more like the rough region or the rest."""
    ground = survey.pooled(kinds_of(survey.features)[..., Kind.GROUND])
    inside = (rough > 0.5) & ~survey.person
    if inside.sum() < 2:
        return np.full(rough.shape, -1.0)
    inside &= ground <= max(np.median(ground[inside]), 0.6)
    outside = (rough < 0.1) | survey.person | ((ground > 0.9) & ~inside)
    likeness = survey.features @ survey.features.reshape(rough.size, -1).T
    likeness[likeness > 0.9999] = 0
    own, other = (
        np.sort(likeness[..., each.ravel()])[..., -VOTERS:].mean(axis=2) if each.any() else 0
        for each in (inside, outside)
    )
    odds = np.clip((own - other) / DECISIVE, -4, 4)
    is_near = cv2.dilate((rough > 0.1).astype(np.uint8), np.ones((3, 3), np.uint8)) > 0
    return np.where(is_near & ~survey.person, odds, -4)


def _pixels(crop: Picture, patch_odds: Floats) -> Mask:
    """Move the patches' border to where the colors change."""
    size = (CELL * patch_odds.shape[1], CELL * patch_odds.shape[0])
    prior = cv2.resize(patch_odds.astype(np.float32), size)
    bins = (resized(crop, size).astype(np.intp) * COLOR_BINS // 256) @ COLOR_BINS ** np.arange(3)
    odds = prior
    for _ in range(2):
        own, other = (np.bincount(bins[side], minlength=COLOR_BINS**3) + 0.5 for side in (odds > 0, odds <= 0))
        by_color = np.clip(np.log(own / other), -3.5, 2).astype(np.float32)
        odds = cv2.GaussianBlur(prior + COLOR_WEIGHT * by_color[bins], (0, 0), 1.2)
    count, labels, stats, _ = cv2.connectedComponentsWithStats((odds > 0).astype(np.uint8))
    areas = stats[:, cv2.CC_STAT_AREA] * (np.arange(count) > 0)
    return np.asarray((areas > STRAY * areas.max())[labels])
