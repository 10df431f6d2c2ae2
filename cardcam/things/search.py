"""Find what may be things in a frame, and describe each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cardcam.imaging.arrays import Mask, Picture, Points
from cardcam.imaging.geometry import filled
from cardcam.things.appearance import Appearance
from cardcam.things.index import ThingIndex
from cardcam.things.regions import Survey, regions_in
from cardcam.things.silhouette import silhouette_of
from cardcam.things.subject import prominence

FRAME_PATCHES, CROP_PATCHES = 432, 196
PIXELS_A_PATCH = 64  # at least; a tiny frame needs fewer patches
MOST_REGIONS = 12
FAMILIAR = 0.35  # the likeness to enrolled patches that earns a region a close look, unless it is the main one


@dataclass(frozen=True, eq=False)
class Spotted:
    outline: Points
    appearance: Appearance
    is_main: bool
    """Whether it is what the picture would be enrolled for."""


def survey_of(picture: Picture) -> Survey:
    return Survey.of(picture, min(FRAME_PATCHES, picture[..., 0].size / PIXELS_A_PATCH))


def spotted_in(picture: Picture, survey: Survey, index: ThingIndex, taken: Sequence[Points] = ()) -> list[Spotted]:
    """The regions that stand out or are familiar, beside the outlines that are `taken`. They may overlap."""
    familiarity = index.familiarity(survey.features)
    salience = survey.salience(familiarity)
    regions = regions_in(survey, (salience > 0) & ~_cells_within(taken, picture, salience.shape), both_ways=True)
    regions.sort(key=lambda each: -prominence(each, salience, survey))
    spotted = []
    for region in [each for each in regions if each is regions[0] or familiarity[each].mean() > FAMILIAR][
        :MOST_REGIONS
    ]:
        if silhouette := silhouette_of(picture, region, CROP_PATCHES):
            appearance = Appearance.of(silhouette.crop, silhouette.mask)
            spotted.append(Spotted(silhouette.outline, appearance, region is regions[0]))
    return spotted


def _cells_within(outlines: Sequence[Points], picture: Picture, grid: tuple[int, ...]) -> Mask:
    scale = np.divide(grid[::-1], picture.shape[1::-1])
    return np.asarray(sum((filled((each + 0.5) * scale - 0.5, grid) for each in outlines), np.zeros(grid)) > 0)
