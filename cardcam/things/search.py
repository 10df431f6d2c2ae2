"""Find what may be things in a frame, and describe each."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Mask, Picture, Points
from cardcam.imaging.geometry import filled
from cardcam.things.appearance import Appearance
from cardcam.things.confidence import log_odds, printedness
from cardcam.things.index import Match, ThingIndex
from cardcam.things.regions import Survey, parts_of, regions_in
from cardcam.things.silhouette import silhouette_of
from cardcam.things.subject import prominence

FRAME_PATCHES, CROP_PATCHES = 432, 196
PIXELS_A_PATCH = 64  # at least; a tiny frame needs fewer patches
FRINGE = 0.6  # the share of a region that borders on a card, if it is only that card's edge
APART = 2  # pixels of a silhouette
MOST_REGIONS = 16
LIKELY_CUT, POSSIBLE_CUT = (
    0.2,
    0.9,
)  # costs up to which a region's parts are looked at too: always, and if it is strange
ONE_THING = 0.33  # the distance to an enrolled side beyond which it is strange
WELL_KNOWN, CORE, SMALL_CORE = 0.5, 0.65, 0.6  # a likeness, a share of the highest, and a share of a region
FAMILIAR = 0.35  # the likeness to enrolled patches that earns a region a close look, unless it is the main one


@dataclass(frozen=True, eq=False)
class Spotted:
    outline: Points
    appearance: Appearance
    match: Match
    is_main: bool
    """Whether it is what the picture would be enrolled for."""


def survey_of(picture: Picture) -> Survey:
    return Survey.of(picture, min(FRAME_PATCHES, picture[..., 0].size / PIXELS_A_PATCH))


def spotted_in(picture: Picture, survey: Survey, index: ThingIndex, taken: Sequence[Points] = ()) -> list[Spotted]:
    """The regions that stand out or are familiar, beside the outlines that are `taken`. Some are parts of others."""
    familiarity = index.familiarity(survey.features)
    salience = survey.salience(familiarity)
    is_taken = _cells_within(taken, picture, salience.shape)
    is_beside = cv2.dilate(is_taken.astype(np.uint8), np.ones((3, 3), np.uint8)) > 0
    waiting = [each for each in regions_in(survey, (salience > 0) & ~is_taken) if is_beside[each].mean() < FRINGE]
    waiting.sort(key=lambda each: -prominence(each, salience, survey))
    spotted: list[Spotted] = []
    while waiting and len(spotted) < MOST_REGIONS:
        region, new = waiting.pop(0), []
        is_main = not (spotted or taken)
        if is_main or familiarity[region].mean() > FAMILIAR:
            new = _looked_at(picture, region, index, is_main=is_main)
        waiting += _parts_to_try(survey, region, familiarity, new[0].match if new else None)
        spotted += new
    return spotted


def _parts_to_try(survey: Survey, region: Mask, familiarity: Floats, match: Match | None) -> list[Mask]:
    """The less a region is like any one thing, the more ways of dividing it are worth a look."""
    if match and printedness(match.measurements) > 0.5 and log_odds(match.measurements).max() < 0:
        return []  # it is a product's twin, and the part that they share would be named
    if match and match.distances.min() < ONE_THING:
        return parts_of(survey, region, LIKELY_CUT)
    pooled = survey.pooled(familiarity)
    core = region & (pooled > max(CORE * pooled[region].max(), FAMILIAR))
    in_clutter = core.sum() < SMALL_CORE * region.sum() and pooled[region].max() > WELL_KNOWN
    return parts_of(survey, region, POSSIBLE_CUT) or (regions_in(survey, core) if in_clutter else [])


def _looked_at(picture: Picture, region: Mask, index: ThingIndex, *, is_main: bool) -> list[Spotted]:
    """A close look may show that a region holds several things."""
    silhouette = silhouette_of(picture, region, CROP_PATCHES)
    spotted: list[Spotted] = []
    for part in silhouette.parts(APART)[:MOST_REGIONS] if silhouette else ():
        appearance = Appearance.of(part.crop, part.mask)
        spotted.append(Spotted(part.outline, appearance, index.match(appearance), is_main and not spotted))
    return spotted


def _cells_within(outlines: Sequence[Points], picture: Picture, grid: tuple[int, ...]) -> Mask:
    scale = np.divide(grid[::-1], picture.shape[1::-1])
    return np.asarray(sum((filled((each + 0.5) * scale - 0.5, grid) for each in outlines), np.zeros(grid)) > 0)
