"""The sides of a thing that snapshots show."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from cardcam.gallery.model import Snapshot
from cardcam.imaging.arrays import Picture, Points
from cardcam.imaging.geometry import filled
from cardcam.things.appearance import TURNS, Appearance
from cardcam.things.backbone import grid_of
from cardcam.things.comparison import Comparison
from cardcam.things.confidence import log_odds
from cardcam.things.silhouette import silhouette_of

ROUGH_PATCHES, CROP_PATCHES = 300, 256
TRUST = 1.5  # log odds for what lies within a snapshot's outline
LEAST_KEPT = 0.3  # of an outline's area
SAME_SIDE, SURELY_NAMED = 0.8, 4.0  # a likeness, and log odds


class Sides:
    """The different sides of one thing that have been kept so far."""

    def __init__(self, snapshots: Iterable[Snapshot] = ()) -> None:
        self._kept = [side_in(each.load(), each.outline, TURNS) for each in snapshots]

    def add(self, snapshot: Snapshot) -> bool:
        """Keep a snapshot if it shows something new, and say whether it does."""
        seen = side_in(snapshot.load(), snapshot.outline)
        if any(_is_same_side(Comparison.of(seen, each)) for each in self._kept):
            return False
        self._kept.append(Appearance.of(seen.picture, seen.mask, TURNS))
        return True


def _is_same_side(comparison: Comparison) -> bool:
    """Whether it is much alike, and would surely be named."""
    return comparison.likeness > SAME_SIDE and log_odds([comparison.measurements()])[0] > SURELY_NAMED


def side_in(picture: Picture, outline: Points, turns: Sequence[float] = (0,)) -> Appearance:
    """Describe the thing within an outline, less any fingers on it and any ground that shows through it."""
    within = filled(outline, picture.shape[:2]) > 0
    within |= not within.any()  # an outline may lie beside its picture
    rough = cv2.resize(within.astype(np.float32), grid_of(picture, ROUGH_PATCHES)[::-1], interpolation=cv2.INTER_AREA)
    silhouette = silhouette_of(picture, rough > 0.1 * rough.max(), CROP_PATCHES, TRUST)
    if silhouette and (silhouette := silhouette.within(outline)).area > LEAST_KEPT * within.sum():
        return Appearance.of(silhouette.crop, silhouette.mask, turns)
    return Appearance.of(picture, within, turns)
