"""Name the round faces that are relief and not print. A turn moves their shading, so no template fits them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from cardcam.gallery.model import Gallery
from cardcam.imaging.arrays import Floats, Integers, Points
from cardcam.imaging.geometry import is_round
from cardcam.imaging.pyramid import Pyramid
from cardcam.progress import Progress
from cardcam.recognition.detection import FARTHEST, Detection
from cardcam.recognition.feature_cache import cached_features
from cardcam.recognition.method import Sighting
from cardcam.recognition.result import Verdict
from cardcam.recognition.verifier import AXIS
from cardcam.things.relief import Relief

SAME_RELIEF = 0.92  # a likeness; coins that differ in one digit reach 0.86
SURE = 20.0  # log odds; it goes before any template that has been laid on the same coin
SAME_METAL = 0.2  # a distance of hues


class CoinDetection(Detection):
    """It has a verdict, and no contest."""

    @cached_property
    def is_fitted(self) -> bool:
        return True


class Coins:
    def __init__(self, gallery: Gallery, rounds: Sequence[int], progress: Progress) -> None:
        """`rounds` are the places of the round faces in `gallery.snapshots`."""
        self._gallery = gallery
        counts = [len(each.snapshots) for each in gallery.classes] if rounds else []
        self._classes: Integers = np.repeat(np.arange(len(counts)), np.array(counts, int))
        packed = (
            cached_features([gallery.snapshots[place] for place in rounds], "relief", _packed, progress)
            if rounds
            else []
        )
        reliefs = zip(rounds, map(Relief.unpacked, packed), strict=True)
        self._reliefs = {place: relief for place, relief in reliefs if relief.is_embossed}

    def named(self, detection: Detection, pyramid: Pyramid) -> Detection:
        """The same object as the coin whose relief it has; or else the detection as it is."""
        found, proposal = detection.found, detection.proposal
        if proposal.is_card or (verdict := self.verdict(pyramid, proposal.outline)) is None:
            return detection
        name = self._gallery.names[int(verdict.distances.argmin())]
        return CoinDetection(found, detection.size, proposal, odds=np.array([SURE]), verdict=verdict, verdict_name=name)

    def verdict(self, pyramid: Pyramid, outline: Points) -> Verdict | None:
        """None unless it is one of the coins. Its confidence is the likeness of the two reliefs."""
        if not (self._reliefs and is_round(outline)):
            return None
        seen, distances = Relief.of(pyramid, outline), np.full(len(self._classes), AXIS)
        for place, relief in self._reliefs.items():
            if np.linalg.norm(seen.hue - relief.hue) < SAME_METAL:
                distances[place] = np.clip(1 - seen.likeness(relief), 0, AXIS)
        nearest = int(distances.argmin())
        if (likeness := 1 - float(distances[nearest])) < SAME_RELIEF:
            return None
        by_class, snapshot = np.full(len(self._gallery.classes), AXIS), self._gallery.snapshots[nearest]
        np.minimum.at(by_class, self._classes, distances)
        return Verdict(by_class, FARTHEST, AXIS, True, snapshot, confidence=likeness, enrolled=likeness)


def _packed(sighting: Sighting) -> Floats:
    return Relief.of(Pyramid(sighting.picture), sighting.found.outline).packed()
