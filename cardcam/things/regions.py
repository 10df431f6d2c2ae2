"""Find the groups of a picture's patches that may each be one thing."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Mask, Picture
from cardcam.things.backbone import backbone, grid_of
from cardcam.things.kinds import Kind, kinds_of

SURELY_PERSON = 0.8  # a probability; plush and leather reach 0.7
GROUND_RANGE = (0.02, 0.95)  # the classifier has only seen drawings, so it is never quite believed
ATTENTION_RANGE, ATTENTION_WEIGHT = (0.5, 3), 1.0
RIM_PATCHES, RIM_LIKENESS, RIM_WEIGHT = 8, 0.55, 7.0  # so many of the rim vouch for a patch, from this likeness on
MOST_BY_RIM = 2.0  # log odds; plain ground stays ground where the rim shows none of it
KNOWN_LIKENESS, KNOWN_WEIGHT = 0.45, 8.0  # the same for an enrolled thing's patches
POOLING = 0.1  # the difference in likeness over which a patch's say in another's score falls to 1/e
FEWEST_PATCHES = 3
NEIGHBORS, AFFINITY = 2.3, 0.2  # patches within this distance are tied, less by 1/e for this much unlikeness
SURE_CUT = 0.06  # a cost


@dataclass(frozen=True, eq=False)
class Survey:
    """A picture as a grid of patches."""

    features: Floats
    """Rows × columns × features."""
    attention: Floats

    @classmethod
    def of(cls, picture: Picture, count: float) -> "Survey":
        """In about so many patches."""
        shape = grid_of(picture, count)
        patches = backbone().patches(picture, np.ones(shape, bool))
        return cls(patches.features.reshape(*shape, -1), patches.attention.reshape(shape))

    def cropped(self, rows: slice, columns: slice) -> "Survey":
        return Survey(np.ascontiguousarray(self.features[rows, columns]), self.attention[rows, columns])

    @cached_property
    def person(self) -> Mask:
        return self.pooled(kinds_of(self.features)[..., Kind.PERSON]) > SURELY_PERSON

    @cached_property
    def thingness(self) -> Floats:
        """Log odds against the ground, by each patch's feature alone."""
        ground = kinds_of(self.features)[..., Kind.GROUND].clip(*GROUND_RANGE)
        return np.asarray(np.log((1 - ground) / ground))

    def salience(self, known: Floats | None = None) -> Floats:
        """For each patch, rough log odds that it shows a thing. `known` is its likeness to the enrolled ones."""
        rim = np.ones(self.attention.shape, bool)
        rim[1:-1, 1:-1] = False
        to_rim = np.sort(self.features @ self.features[rim].T)[..., -RIM_PATCHES:].mean(axis=2)
        odds = (
            self.thingness
            + np.log(self.attention.clip(*ATTENTION_RANGE)) * ATTENTION_WEIGHT
            + np.minimum(RIM_WEIGHT * (RIM_LIKENESS - to_rim), MOST_BY_RIM)
        )
        if known is not None:
            odds += KNOWN_WEIGHT * np.maximum(known - KNOWN_LIKENESS, 0)
        return np.where(self.person, -1, self.pooled(odds))

    def pooled(self, values: Floats) -> Floats:
        """Average a value for each patch over the patches that are like it."""
        return np.asarray(self._pooling @ values.ravel()).reshape(values.shape)

    @cached_property
    def _pooling(self) -> Floats:
        rows = self.features.reshape(self.attention.size, -1)
        weights = np.exp((rows @ rows.T - 1) / POOLING)
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def regions_in(survey: Survey, marked: Mask) -> list[Mask]:
    """Divide the marked patches wherever they are surely two things."""
    count, labels = cv2.connectedComponents(marked.astype(np.uint8))
    regions = (labels == label for label in range(1, count))
    return [
        part for each in regions if each.sum() >= FEWEST_PATCHES for part in parts_of(survey, each, SURE_CUT) or [each]
    ]


def parts_of(survey: Survey, region: Mask, most: float) -> list[Mask]:
    """What a region falls into by its cheapest cut; nothing if that costs more than `most`."""
    cost, part = _cheapest_cut(survey, region)
    return [] if cost > most else regions_in(survey, part) + regions_in(survey, region & ~part)


def _cheapest_cut(survey: Survey, region: Mask) -> tuple[float, Mask]:
    """Divide a region by its least normalized cut (Shi and Malik 2000), and give a cost and one of the two parts.

    The cost does not depend on the region's size. It is low where unlike parts meet at a narrow neck.
    """
    places, features, part = np.argwhere(region), survey.features[region], np.zeros_like(region)
    if len(places) < 2 * FEWEST_PATCHES + 2:
        return np.inf, part
    is_near = np.square(places[:, None] - places).sum(axis=2) < NEIGHBORS**2
    ties = np.exp((features @ features.T - 1) / AFFINITY) * is_near
    np.fill_diagonal(ties, 0)
    roots = np.sqrt(ties.sum(axis=1))
    order = np.argsort(np.linalg.eigh(ties / roots / roots[:, None])[1][:, -2] / roots)
    volumes, within = np.cumsum(roots[order] ** 2), 2 * np.cumsum(np.tril(ties[order][:, order]).sum(axis=1))
    sizes = np.arange(FEWEST_PATCHES, len(places) - FEWEST_PATCHES)
    costs = (volumes - within)[sizes] * (1 / volumes[sizes] + 1 / (volumes[-1] - volumes[sizes]))
    part[tuple(places[order[: sizes[costs.argmin()] + 1]].T)] = True
    neck = np.count_nonzero(cv2.dilate(part.astype(np.uint8), np.ones((3, 3), np.uint8)) & region & ~part)
    smaller = min(part.sum(), len(places) - part.sum())
    return float(costs.min() * neck * np.sqrt(len(places) / smaller)), part
