"""Find what may be things in a frame, and describe each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Mask, Picture, Points
from cardcam.imaging.geometry import filled
from cardcam.things.appearance import Appearance
from cardcam.things.confidence import log_odds, printedness
from cardcam.things.index import Match, ThingIndex
from cardcam.things.regions import FEWEST_PATCHES, Survey, parts_of, regions_in
from cardcam.things.silhouette import Silhouette, silhouette_of
from cardcam.things.subject import prominence

FRAME_PATCHES, SMALL_FRAME_PATCHES, CROP_PATCHES = 432, 300, 196
# Pixels a side. A small frame shows less, and needs fewer patches; a tiny one fewer still.
PATCH_SIDE, LEAST_PATCH_SIDE = 22, 8
FRINGE = 0.6  # the share of a region that borders on a card, if it is only that card's edge
APART = 2  # pixels of a silhouette
MOST_REGIONS = 16
# Costs up to which a region's parts are looked at too: always, and if it is strange.
LIKELY_CUT, POSSIBLE_CUT = 0.2, 0.9
ONE_THING = 0.33  # the distance to an enrolled side beyond which it is strange
WELL_KNOWN, CORE, SMALL_CORE = 0.5, 0.65, 0.6  # a likeness, a share of the highest, and a share of a region
FAMILIAR = 0.35  # the likeness to enrolled patches that earns a region a close look, unless it is the main one
# After the first, a region must also resemble one side this much, less so much for each unit of its salience.
PROMISING, SALIENCE_WORTH = 0.61, 0.03
NAMED, MOST_OF = 2.0, 0.7  # log odds; and the share from which a part of such a region is the same thing again


@dataclass(frozen=True, eq=False)
class Spotted:
    outline: Points
    appearance: Appearance
    match: Match
    is_main: bool
    """Whether it is what the picture would be enrolled for."""


def survey_of(picture: Picture) -> Survey:
    pixels = picture[..., 0].size
    count = min(max(pixels / PATCH_SIDE**2, SMALL_FRAME_PATCHES), FRAME_PATCHES)
    return Survey.of(picture, min(count, pixels / LEAST_PATCH_SIDE**2))


def spotted_in(picture: Picture, survey: Survey, index: ThingIndex, taken: Sequence[Points] = ()) -> Iterator[Spotted]:
    """The regions that stand out or are familiar, beside the outlines that are `taken`. Some are parts of others."""
    glance = index.glance(survey.features)
    salience = survey.salience(glance.familiarity)
    is_taken = _cells_within(taken, picture, salience.shape)
    is_beside = cv2.dilate(is_taken.astype(np.uint8), np.ones((3, 3), np.uint8)) > 0
    waiting = [each for each in regions_in(survey, (salience > 0) & ~is_taken) if is_beside[each].mean() < FRINGE]
    waiting.sort(key=lambda each: -prominence(each, salience, survey))
    count = 0
    while waiting and count < MOST_REGIONS:
        region, new = waiting.pop(0), list[Spotted]()
        is_main = not (count or taken)
        is_promising = not count or glance.resemblance(region) + SALIENCE_WORTH * salience[region].mean() > PROMISING
        if is_main or (is_promising and glance.familiarity[region].mean() > FAMILIAR):
            for part in _silhouettes(picture, survey, region):
                appearance = Appearance.of(part.crop, part.mask)
                new.append(Spotted(part.outline, appearance, index.match(appearance), is_main and not new))
                yield new[-1]
        waiting += _parts_to_try(survey, region, glance.familiarity, new[0].match if new else None)
        count += len(new)


def _parts_to_try(survey: Survey, region: Mask, familiarity: Floats, match: Match | None) -> list[Mask]:
    """The less a region is like any one thing, the more ways of dividing it are worth a look."""
    odds = log_odds(match.measurements).max() if match else -np.inf
    is_printed = match is not None and printedness(match.measurements) > 0.5
    if is_printed and odds < 0:
        return []  # it is a product's twin, and the part that they share would be named
    if odds > NAMED:
        return [each for each in parts_of(survey, region, LIKELY_CUT) if each.sum() < MOST_OF * region.sum()]
    if match and match.distances.min() < ONE_THING:
        return parts_of(survey, region, LIKELY_CUT)
    pooled = survey.pooled(familiarity)
    core = region & (pooled > max(CORE * pooled[region].max(), FAMILIAR))
    in_clutter = core.sum() < SMALL_CORE * region.sum() and pooled[region].max() > WELL_KNOWN
    return parts_of(survey, region, POSSIBLE_CUT) or (regions_in(survey, core) if in_clutter else [])


def _silhouettes(picture: Picture, survey: Survey, region: Mask) -> list[Silhouette]:
    """A close look may show that a region holds several things, and crumbs that are too small to be one."""
    silhouette = silhouette_of(picture, region, CROP_PATCHES, whole=survey)
    parts = silhouette.parts(APART)[:MOST_REGIONS] if silhouette else []
    least = FEWEST_PATCHES * picture[..., 0].size / region.size
    return parts[:1] + [each for each in parts[1:] if each.area > least]


def _cells_within(outlines: Sequence[Points], picture: Picture, grid: tuple[int, ...]) -> Mask:
    scale = np.divide(grid[::-1], picture.shape[1::-1])
    return np.asarray(sum((filled((each + 0.5) * scale - 0.5, grid) for each in outlines), np.zeros(grid)) > 0)
