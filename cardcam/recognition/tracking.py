"""The only memory from frame to frame: where each object should be now, and which object each detection is."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from cardcam.imaging.arrays import Points
from cardcam.imaging.found import FoundObject
from cardcam.imaging.geometry import overlap
from cardcam.imaging.pyramid import Pyramid
from cardcam.recognition.choice import lying_on
from cardcam.recognition.detection import Detection
from cardcam.recognition.following import Followed, Look
from cardcam.recognition.result import RecognizedObject
from cardcam.recognition.scenery import Scenery

LOST = 0.5  # changes of an object's look: beyond this it is gone,
CHANGED = 0.1  # beyond this it is something else unless it is checked,
UNCHANGED = 0.004  # and below this it needs no check, since no twin is so alike
LOOK_EVERY = 3  # frames between searches, and between checks of an object
THOROUGH_EVERY = 15
FORGET_FAILURES = 6  # frames for which a place that held nothing is left alone
MAX_STEP = 0.9  # object widths that it may move between two frames; twice that under its name
RESTING = 0.02  # object widths a frame
BURIED = 0.75  # intersection over union
MAX_MISSES = 3  # frames that it may go unseen,
MAX_HIDDEN = 45  # or this many, if it comes back where it was and under the same name


@dataclass(eq=False)
class Track:
    number: int
    detection: Detection
    """As last judged, and moved along since."""
    corners: Points
    """Of the square in which it is followed."""
    look: Look
    step: Points = field(default_factory=lambda: np.zeros(2, np.float32))
    """How far it moved in the last frame."""
    age: int = 0
    """Frames that have shown it since the first."""
    misses: int = 0
    unchecked: int = 0
    """Frames since it was judged."""
    change: float = 0.0
    """Of its look, since then."""
    unrest: float = 0.0
    """How much its look has lately changed in one frame, without being another object's."""
    above: list["Track"] = field(default_factory=list)
    """Those that lie on it."""
    told: RecognizedObject | None = None
    """What was last said of it, while that still holds."""

    def move(self, corners: Points, detection: Detection) -> None:
        self.age, self.unchecked = self.age + 1, self.unchecked + 1
        self.step = np.subtract(corners, self.corners).mean(axis=0)
        self.corners, self.detection = corners, detection

    @property
    def is_resting(self) -> bool:
        return self.age > 0 and bool(np.hypot(*self.step) < RESTING * self.detection.found.width)


class Tracker:
    """What is remembered from frame to frame of one moving source. Make a new one after a cut or a seek."""

    def __init__(self) -> None:
        self.tracks: list[Track] = []
        self.frame = -1
        self.failed: list[tuple[int, Points]] = []
        """Places that held nothing, and when."""
        self._count = 0
        self._owner: object = None
        self._searched, self._thoroughly = Scenery(), Scenery()
        self._last_search = -LOOK_EVERY

    def advance(self, owner: object) -> None:
        """Go on to the next frame. What was seen under another `owner`, a gallery or method, means nothing now."""
        if owner is not self._owner:
            self._owner, self.tracks, self.failed, self.frame = owner, [], [], -1
            self._searched, self._thoroughly, self._last_search = Scenery(), Scenery(), -LOOK_EVERY
        self.frame += 1
        self.failed = [(frame, place) for frame, place in self.failed if self.frame - frame < FORGET_FAILURES]

    def followed(self, pyramid: Pyramid) -> dict[Track, Followed]:
        """Where each object of the last frame is now."""
        followed: dict[Track, Followed] = {}

        def guesses(track: Track) -> Iterator[Points]:
            yield track.corners + track.step
            sure = [other for other, now in followed.items() if now.change < CHANGED]
            if sure:  # the cards of a fan move together, and so does everything before a moving camera
                other = min(sure, key=lambda other: math.dist(other.corners[0], track.corners[0]))
                yield track.corners + (followed[other].corners - other.corners).mean(axis=0)
            elif not track.is_resting:  # it may have been put down
                yield track.corners + track.step / 3

        for track in sorted(self.tracks, key=lambda track: track.detection.is_part):
            if not track.misses:
                followed[track] = track.look.found_in(pyramid, guesses(track))
        return followed

    @staticmethod
    def due(followed: dict[Track, Followed]) -> set[Track]:
        """Which objects to check. A swap shows as a jump in the look; those that change steadily take turns."""
        due = set()
        for track, now in followed.items():
            jump = now.change - track.change
            if jump > UNCHANGED + 3 * track.unrest or now.change > 3 * CHANGED:
                due.add(track)
            track.change, track.unrest = now.change, max(min(jump, CHANGED), 0.8 * track.unrest)
        waiting = [t for t, now in followed.items() if now.change > UNCHANGED and t.unchecked >= LOOK_EVERY - 1]
        return due or set(sorted(waiting, key=lambda track: -track.unchecked)[:1])

    def wants_search(self, pyramid: Pyramid, known: Sequence[Detection]) -> bool:
        rested = self.frame - self._last_search >= (LOOK_EVERY if known else 1)
        return rested and self._searched.has_changed(pyramid, _taken(known))

    def wants_thorough_search(self, pyramid: Pyramid, known: Sequence[Detection]) -> bool:
        """Not at once, since a new tracker follows every edit of a gallery."""
        return self.frame % THOROUGH_EVERY == LOOK_EVERY and self._thoroughly.has_changed(pyramid, _taken(known))

    def searched(self, pyramid: Pyramid, found: Sequence[Detection], failed: list[Points], *, thorough: bool) -> None:
        self.failed += [(self.frame, place) for place in failed[len(self.failed) :]]
        self._last_search = self.frame
        for scenery in (self._searched, self._thoroughly)[: 1 + thorough]:
            scenery.remember(pyramid, _taken(found))

    def reopen(self, outline: Points) -> None:
        """What is there has changed, so it may be asked about again."""
        place = FoundObject(outline)
        self.failed = [each for each in self.failed if not place.contains(*each[1].mean(axis=0).tolist())]

    def update(self, seen: list[tuple[Track | None, Track]]) -> list[Track]:
        """Take this frame's objects, each with the track that led to it, if any. Gives them their numbers."""
        free = [track for track in self.tracks if all(track is not earlier for earlier, _ in seen)]
        for earlier, track in seen:
            if earlier is None and (earlier := self._lost_near(track.detection, free)):
                free.remove(earlier)
            if earlier and earlier is not track:
                track.age, track.unrest = (
                    earlier.age + 1,
                    earlier.unrest * (earlier.detection.template == track.detection.template),
                )
                track.step = (
                    np.subtract(track.detection.found.center, earlier.detection.found.center) * (not earlier.misses)
                ).astype(np.float32)
            self._count += earlier is None
            track.number = earlier.number if earlier else self._count
        tracks = [track for _, track in seen]
        if set(tracks) != {track for track in self.tracks if not track.misses} or self.frame % THOROUGH_EVERY == 0:
            for track, above in zip(tracks, lying_on([track.detection for track in tracks]), strict=True):
                track.above = [tracks[place] for place in above]
        for track in free:
            track.misses += 1
        # One that another has taken the place of is buried, and a copy of it would be a new card.
        named = [track.detection.found.hull for track in tracks if track.detection.named]
        free = [
            track for track in free if not any(overlap(track.detection.found.hull, each) > BURIED for each in named)
        ]
        hidden = [
            track
            for track in free
            if track.misses <= (MAX_HIDDEN if track.detection.named and track.is_resting else MAX_MISSES)
        ]
        self.tracks = tracks + hidden
        return tracks

    @staticmethod
    def _lost_near(detection: Detection, lost: list[Track]) -> Track | None:
        found = detection.found

        def apart(track: Track) -> float:
            before = track.detection
            if track.misses > MAX_MISSES:
                same = detection.template == before.template and overlap(found.hull, before.found.hull) > 0.8
                return 0.99 * MAX_STEP if same else math.inf
            if not 0.5 * before.found.area < found.area < 2 * before.found.area:
                return math.inf
            pixels = min(math.dist(found.center, before.found.center + share * track.step) for share in (0, 1))
            widths = pixels / max(found.width, 1)
            return widths / 2 if detection.named and detection.template == before.template else widths + 0.25

        nearest = min(lost, key=apart, default=None)
        return nearest if nearest and apart(nearest) < MAX_STEP else None


def _taken(detections: Sequence[Detection]) -> list[Points]:
    """Most of a covered card's outline shows other things, which may change."""
    return [each.found.outline for each in detections if each.named and not each.is_part]
