"""The only memory from frame to frame: where each object should be now, and which object each detection is."""

import math
from dataclasses import dataclass, field

import numpy as np

from cardcam.imaging.arrays import Points
from cardcam.imaging.geometry import overlap
from cardcam.recognition.detection import Detection
from cardcam.recognition.following import Look
from cardcam.recognition.result import RecognizedObject

LOOK_EVERY = 3  # frames between checks of an object, and between searches; so even a swapped twin is caught in three
KEYPOINTS_EVERY = 15
FORGET_FAILURES = 12  # frames for which a place that held nothing is left alone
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
    doubted: bool = False
    """Whether, in the last frame, it kept its name only because it seemed partly hidden."""
    told: RecognizedObject | None = None
    """What was last said of it, while that still holds."""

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

    def advance(self, owner: object) -> None:
        """Go on to the next frame. What was seen under another `owner`, a gallery or method, means nothing now."""
        if owner is not self._owner:
            self._owner, self.tracks, self.failed, self.frame = owner, [], [], -1
        self.frame += 1
        self.failed = [(frame, place) for frame, place in self.failed if self.frame - frame < FORGET_FAILURES]

    def is_due(self, track: Track) -> bool:
        """Objects take turns, so that no one frame pays for all of them."""
        return (self.frame + track.number) % LOOK_EVERY == 0

    def update(self, seen: list[tuple[Track | None, Track]]) -> list[Track]:
        """Take this frame's objects, each with the track that led to it, if any. Gives them their numbers."""
        free = [track for track in self.tracks if all(track is not earlier for earlier, _ in seen)]
        for earlier, track in seen:
            if earlier is None and (earlier := self._lost_near(track.detection, free)):
                free.remove(earlier)
            if earlier and earlier is not track:
                track.age = earlier.age + 1
                track.step = (
                    np.subtract(track.detection.found.center, earlier.detection.found.center) * (not earlier.misses)
                ).astype(np.float32)
            self._count += earlier is None
            track.number = earlier.number if earlier else self._count
        tracks = [track for _, track in seen]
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
