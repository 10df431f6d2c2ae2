"""A gallery's solid things made ready for the backbone, and its readings as detections."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np

from cardcam.finding.proposal import Proposal
from cardcam.gallery.model import Gallery, Snapshot
from cardcam.imaging.arrays import Floats, Integers, Picture, Points
from cardcam.imaging.found import FoundObject
from cardcam.imaging.geometry import box_around, mapped, shared_area
from cardcam.imaging.region import Region
from cardcam.matching.fit import CLOSE
from cardcam.progress import Progress
from cardcam.recognition.confidence import NAMING_CONFIDENCE
from cardcam.recognition.detection import FARTHEST, Detection
from cardcam.recognition.feature_cache import features_as_they_come
from cardcam.recognition.method import Sighting
from cardcam.recognition.result import Verdict
from cardcam.recognition.verifier import AXIS
from cardcam.things.appearance import TURNS, Appearance
from cardcam.things.backbone import backbone
from cardcam.things.confidence import log_odds
from cardcam.things.index import Match, ThingIndex
from cardcam.things.regions import Survey
from cardcam.things.search import spotted_in
from cardcam.things.sides import side_in

SIDE_SECONDS = 0.1  # to describe a snapshot, less what a new process would spend on loading the backbone
MAIN_THING = 0.88  # the score of an unknown one: above a doubtful flat outline, and below a card
PART_OF = 0.7  # the share of one outline that lies within another


@dataclass(frozen=True, eq=False)
class Contender:
    """A class that a thing may be."""

    name: str
    number: int
    snapshot: Snapshot


@dataclass(frozen=True, eq=False)
class ThingDetection(Detection):
    """A reading by the backbone. It has `odds` for its `contenders`, and no contest."""

    contenders: tuple[Contender, ...] = ()
    distances: Floats = field(default_factory=lambda: np.empty(0))
    """To each class of the gallery."""

    @cached_property
    def name(self) -> str | None:
        if self.confidence < NAMING_CONFIDENCE:
            return None
        favorite = self.contenders[int(self.odds.argmax())]
        return favorite.name if self.distances[favorite.number] < FARTHEST else None

    @cached_property
    def is_fitted(self) -> bool:
        return self.name is not None

    @cached_property
    def face(self) -> Points:
        return mapped(box_around(self.proposal.outline), self.motion)

    def moved_to(self, face: Points) -> "ThingDetection":
        homography = cv2.getPerspectiveTransform(self.face, face)
        found = FoundObject.of(mapped(self.found.outline, homography), self.size, solid=True)
        return replace(self, found=found, covers=(), motion=homography @ self.motion)

    def unread(self) -> "ThingDetection":
        return replace(self, proposal=replace(self.proposal, score=MAIN_THING), odds=np.empty(0), contenders=())

    def odds_of(self, name: str | None) -> float:
        return max(
            (odds for each, odds in zip(self.contenders, self.odds, strict=True) if each.name == name), default=-np.inf
        )

    def as_verdict(self, classes: int) -> Verdict:
        """For a gallery of so many classes."""
        if not self.contenders:
            return Verdict(np.full(classes, AXIS), FARTHEST, AXIS, False, confidence=0.0)
        favorite = self.contenders[int(self.odds.argmax())]
        return Verdict(
            self.distances,
            FARTHEST,
            AXIS,
            self.name is not None,
            favorite.snapshot,
            confidence=self.confidence,
            enrolled=self.enrolled,
            favorite=favorite.number,
        )


class Things:
    """It never changes, and any thread may use it. Making one raises `ModelMissing` if the backbone cannot be had."""

    def __init__(self, gallery: Gallery, served: Integers, progress: Progress, earlier: "Things | None") -> None:
        """`served` are the places in `gallery.snapshots` that are looked for."""
        backbone(progress)
        self._is_needed = gallery.needs_model
        self.is_solid = [each.solid for each in gallery.snapshots]
        """For each snapshot, whether only the backbone names it."""
        self.are_all_solid = all(self.is_solid)
        snapshots = [gallery.snapshots[place] for place in served]
        self._sides: dict[str, Appearance] = _sides_of(snapshots, earlier._sides if earlier else {}, progress)
        self._class_count = len(gallery.classes)
        self._classes = np.repeat(range(self._class_count), [len(each.snapshots) for each in gallery.classes])[served]
        self._contenders = [
            Contender(gallery.names[number], number, snapshot)
            for number, snapshot in zip(self._classes.tolist(), snapshots, strict=True)
        ]
        self._index = ThingIndex([self._sides[each.digest] for each in snapshots], self._classes)

    def detections_in(self, picture: Picture, survey: Survey, taken: Sequence[Points]) -> Iterator[ThingDetection]:
        """Read every region beside the outlines that are `taken`. Of the unknown ones, only the main is an object."""
        size = (picture.shape[1], picture.shape[0])
        for each in spotted_in(picture, survey, self._index, taken):
            yield self._detection(each.match, FoundObject.of(each.outline, size, solid=True), size, each.is_main)

    def knows_better(self, flat: Detection) -> bool:
        """Whether a flat reading is of a solid thing; or, among such, of a shape that is sharp and yet fits loosely."""
        if flat.best is None:
            return False
        is_loose = not (flat.proposal.is_card or flat.is_blurred or flat.best.agreement > CLOSE)
        return self.is_solid[flat.best.snapshot] or (is_loose and self._is_needed)

    def judge(self, sighting: Sighting) -> Verdict:
        """Name a thing that is already found."""
        picture, found = sighting.picture, sighting.found
        match = self._index.match(side_in(picture, found.outline))
        return self._detection(match, found, (picture.shape[1], picture.shape[0]), True).as_verdict(self._class_count)

    def _detection(self, match: Match, found: FoundObject, size: tuple[int, int], is_main: bool) -> ThingDetection:
        distances = np.full(self._class_count, AXIS)
        np.minimum.at(distances, self._classes, match.distances)
        return ThingDetection(
            found,
            size,
            Proposal(found.outline, MAIN_THING * is_main, is_card=False, mask=Region.within(found.outline)),
            odds=log_odds(match.measurements),
            contenders=tuple(self._contenders[side] for side in match.sides),
            distances=distances,
        )


def without_parts(detections: Sequence[ThingDetection]) -> list[ThingDetection]:
    """Leave out what is only a part of a larger reading under the same name."""

    def is_part(part: ThingDetection, whole: ThingDetection) -> bool:
        is_within = shared_area(part.found.hull, whole.found.hull) > PART_OF * part.found.area
        return is_within and part.found.area < whole.found.area and whole.confidence > part.confidence - 0.05

    named = [each for each in detections if each.name is not None]
    return [each for each in detections if not any(each.name == whole.name and is_part(each, whole) for whole in named)]


def _sides_of(
    snapshots: Sequence[Snapshot], known: Mapping[str, Appearance], progress: Progress
) -> dict[str, Appearance]:
    """By digest."""
    sides = {each.digest: known[each.digest] for each in snapshots if each.digest in known}
    new = [each for each in snapshots if each.digest not in known]
    for places, arrays in features_as_they_come(new, "side", _packed_side, progress, SIDE_SECONDS):
        sides |= {new[place].digest: Appearance.unpacked(array) for place, array in zip(places, arrays, strict=True)}
    return sides


def _packed_side(sighting: Sighting) -> Integers:
    return side_in(sighting.picture, sighting.found.outline, TURNS).packed()
