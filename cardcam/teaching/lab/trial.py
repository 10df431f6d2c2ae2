"""One object, cut out of its frame, degraded, and sent through the real pipeline again."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from cardcam.errors import CardcamError
from cardcam.gallery.model import Gallery, Snapshot
from cardcam.imaging.arrays import Floats, Light, Picture
from cardcam.imaging.found import FoundObject
from cardcam.imaging.view import MARGIN, SIDE, each_turn
from cardcam.invariants.phase import pbti
from cardcam.progress import Progress
from cardcam.recognition.method import Sighting
from cardcam.recognition.recognizer import Recognizer
from cardcam.recognition.result import RecognizedObject, Verdict
from cardcam.teaching.lab.conditions import Conditions, degrade, movement, rim_color
from cardcam.teaching.lab.rivals import WHOLE_GALLERY, Rivals, nearest_part
from cardcam.teaching.lab.tripod import FixedSighting, fixed_view

OBJECT_WIDTH = 2 * (SIDE - 2 * MARGIN)  # pixels; twice what a view keeps, and few enough to blur at a slider's pace
ROOM = 0.35  # object widths on every side, for shift and for the blur's spill
NEARLY_ZERO = math.radians(8)  # above the median PBTI of a symmetric card, noise included
LOST = "The object cannot be found in so poor a picture. Ease the sliders."


@dataclass(frozen=True, eq=False)
class Subject:
    """The object to explain."""

    picture: Picture
    recognized: RecognizedObject
    gallery: Gallery


@dataclass(frozen=True, eq=False)
class Match:
    """The best class, as `verified` finds it before anything is degraded."""

    rivals: Rivals
    verdict: Verdict
    """Its distances are to the rivals."""

    @property
    def index(self) -> int:
        return self.verdict.nearest or 0

    @property
    def snapshot(self) -> Snapshot:
        return self.verdict.snapshot or self.rivals.gallery.classes[self.index].snapshots[0]

    @property
    def accepted(self) -> bool:
        """False for an unknown object, whose best class is merely the nearest."""
        return self.verdict.accepted

    @property
    def name(self) -> str:
        return self.rivals.gallery.names[self.index]


@dataclass(frozen=True, eq=False)
class Specimen:
    """A square of the frame with the object in its middle."""

    sighting: Sighting
    match: Match | None
    """None in an empty gallery."""
    symmetric: bool
    """Whether it is about unchanged by a half turn, which leaves its PBTIs at zero."""

    @property
    def turns(self) -> int:
        return self.match.verdict.turns if self.match else 0

    @cached_property
    def gray(self) -> Light:
        """The view, turned to stand as the best class's snapshot does."""
        return np.rot90(self.sighting.view.gray, self.turns)


@dataclass(frozen=True, eq=False)
class Trial:
    """A specimen under one degradation. Each part is computed when first asked for."""

    specimen: Specimen
    conditions: Conditions

    @property
    def match(self) -> Match:
        if self.specimen.match is None:
            raise CardcamError("The gallery is empty. Enroll an object on the Live page, or pick a lesson.")
        return self.specimen.match

    @cached_property
    def picture(self) -> Picture:
        return degrade(self.specimen.sighting.picture, self.specimen.sighting.found, self.conditions)

    @cached_property
    def found(self) -> FoundObject | None:
        """The object, found afresh. None once the picture is too poor for that."""
        before = self.specimen.sighting
        if self.picture is before.picture:
            return before.found
        center = movement(before.found, self.conditions) @ (*before.found.center, 1)
        outlined = Recognizer(Gallery()).recognize(self.picture).objects
        return next((each.found for each in outlined if each.found.contains(*center)), None)

    @property
    def outlined(self) -> FoundObject | None:
        """What `sighting` is a view of."""
        return self.specimen.sighting.found if self.conditions.tripod else self.found

    @cached_property
    def sighting(self) -> Sighting:
        """What the invariants are computed from. A lost object is flattened where it really is, to show something."""
        before = self.specimen.sighting
        if self.picture is before.picture:
            return before
        if self.conditions.tripod:
            return FixedSighting(self.picture, before.found, fixed_view(before, self.conditions))
        found = self.found or _moved(before.found, movement(before.found, self.conditions))
        return Sighting(self.picture, found)

    @cached_property
    def turns(self) -> int:
        """Quarter turns that stand the view as the specimen's: an outline found afresh may start at any corner."""
        if self.outlined is self.specimen.sighting.found:
            return self.specimen.turns
        return _turns_toward(self.sighting.view.gray, self.specimen.gray)

    @cached_property
    def gray(self) -> Light:
        return np.rot90(self.sighting.view.gray, self.turns)

    @property
    def tried(self) -> Light:
        """The views to compare with snapshots. Held still, nothing is turned; found afresh, any side may be up."""
        return self.gray[None] if self.conditions.tripod else each_turn(self.gray)

    def verdict(self, progress: Progress) -> Verdict | None:
        """What the default method says. Finding the object is part of that method, tripod or not."""
        match = self.match
        if self.picture is self.specimen.sighting.picture:
            return match.verdict
        return match.rivals.judge("verified", Sighting(self.picture, self.found), progress) if self.found else None


class Lab:
    """Makes trials, and remembers what the next is likely to need again. For one thread at a time."""

    def __init__(self) -> None:
        self._rivals: tuple[Gallery, Rivals] | None = None
        self._specimen: tuple[Subject, Specimen] | None = None

    def trial(self, subject: Subject, conditions: Conditions, progress: Progress) -> Trial:
        if self._specimen is None or self._specimen[0] is not subject:
            sighting = _cut_out(subject.picture, subject.recognized.found)
            symmetric = float(np.median(np.cos(pbti(sighting.view.gray)))) > math.cos(NEARLY_ZERO)
            self._specimen = subject, Specimen(sighting, self._match(subject, sighting, progress), symmetric)
        return Trial(self._specimen[1], conditions)

    def _match(self, subject: Subject, sighting: Sighting, progress: Progress) -> Match | None:
        if not subject.gallery.classes:
            return None
        rivals = self._rivals_for(subject.gallery, subject.recognized.verdict)
        return Match(rivals, _live_verdict(subject, sighting, rivals) or rivals.judge("verified", sighting, progress))

    def _rivals_for(self, gallery: Gallery, verdict: Verdict) -> Rivals:
        if self._rivals and self._rivals[0] is gallery:
            rivals = self._rivals[1]
            if rivals.gallery is gallery or verdict.snapshot in rivals.gallery.snapshots:
                return rivals
        whole = len(gallery.snapshots) <= WHOLE_GALLERY
        self._rivals = gallery, Rivals(gallery if whole else nearest_part(gallery, verdict))
        return self._rivals[1]


def _live_verdict(subject: Subject, sighting: Sighting, rivals: Rivals) -> Verdict | None:
    """The verdict that the object came with, if `verified` gave it. Asking again could contradict the Live page."""
    seen, names = subject.recognized, rivals.gallery.names
    verdict = seen.verdict
    if verdict.pbti_distances is None or len(verdict.distances) != len(subject.gallery.classes):
        return None
    if seen.nearest not in names:
        return None
    kept = slice(None) if rivals.gallery is subject.gallery else [subject.gallery.names.index(name) for name in names]
    return replace(
        verdict,
        distances=verdict.distances[kept],
        pbti_distances=verdict.pbti_distances[kept],
        favorite=names.index(seen.nearest),
        turns=_turns_toward(sighting.view.gray, np.rot90(seen.view.gray, verdict.turns)),
    )


def _turns_toward(gray: Light, upright: Light) -> int:
    return int(np.argmax((each_turn(gray) * upright).sum(axis=(1, 2))))


def _cut_out(picture: Picture, found: FoundObject) -> Sighting:
    reach = math.ceil(np.linalg.norm(found.outline - found.center, axis=1).max() + ROOM * found.width)
    left, top = np.rint(found.center).astype(int) - reach
    inside = picture[max(top, 0) : top + 2 * reach, max(left, 0) : left + 2 * reach]
    square = np.broadcast_to(rim_color(inside), (2 * reach, 2 * reach, 3)).copy()
    square[max(-top, 0) :, max(-left, 0) :][: inside.shape[0], : inside.shape[1]] = inside

    side = round(2 * reach * min(1, OBJECT_WIDTH / found.width))
    crop, scale = cv2.resize(square, (side, side), interpolation=cv2.INTER_AREA), side / (2 * reach)
    to_crop = np.array([[scale, 0, (0.5 - left) * scale - 0.5], [0, scale, (0.5 - top) * scale - 0.5]])
    moved = _moved(found, to_crop)
    return Sighting(crop, moved)


def _moved(found: FoundObject, matrix: Floats) -> FoundObject:
    return found.moved(np.vstack([matrix, (0, 0, 1)]))
