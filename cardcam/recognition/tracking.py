"""Follow objects from frame to frame."""

import math
from dataclasses import dataclass, field

from cardcam.imaging.arrays import Floats, Picture
from cardcam.imaging.found import MAX_ALTERNATIVES, FoundObject, Scene
from cardcam.recognition.method import Classifier
from cardcam.recognition.result import RecognizedObject
from cardcam.vision.segment import find_again, find_objects

MAX_STEP = 0.7  # object widths that it may move between two frames
LOOK_EVERY = 3  # frames; a slow method checks each object this often, so even a swapped twin is caught in three
HURRIED_LOOK_EVERY = 6  # and this often, at least, on a computer that cannot keep up
SEARCH_SHARE = 0.2  # of the objects, which take their turn in a frame that is searched
MAX_MISSES = 3  # frames that it may go unseen


@dataclass(frozen=True, eq=False)
class Look:
    seen: RecognizedObject
    glance: Floats
    frame: int
    """When it was taken, as the track counts its `frames`."""


@dataclass(eq=False)
class Track:
    number: int
    found: FoundObject
    frames: int = 0
    """How many have shown it since the first."""
    misses: int = 0
    rested: int = 0
    """Frames since it was last its turn."""
    due: int = 0
    """For how many frames, this one included, it has been its turn. A check ends that."""
    looks: dict[int, Look] = field(default_factory=dict)
    """The last look at each reading of the object: 0 is the object itself, then its alternatives."""


class Tracker:
    """What is remembered from frame to frame of one moving source. Make a new one after a cut or a seek."""

    def __init__(self) -> None:
        self._tracks: list[Track] = []
        self._count = 0
        self._turns = 0.0
        self._share = 1 / LOOK_EVERY
        self._scene: Scene | None = None
        self._since_search = 0
        self._classifier: Classifier | None = None

    def find(self, picture: Picture, region: tuple[int, int, int, int] | None) -> Scene:
        """Search every third frame, and in between only follow the cards, as long as that works."""
        after_following = self._since_search > 0
        self._since_search += 1
        followed = self._scene and self._since_search < LOOK_EVERY and find_again(picture, self._scene)
        # A search takes twice as long as following, so the frames between two searches take more of the turns.
        if followed:
            self._share = (1 - SEARCH_SHARE) / (LOOK_EVERY - 1)
        else:
            self._share, self._since_search = SEARCH_SHARE if after_following else 1 / LOOK_EVERY, 0
        self._scene = followed or find_objects(picture, region)
        return self._scene

    def follow(self, objects: tuple[FoundObject, ...], classifier: Classifier | None) -> list[Track]:
        """Each object's track: the nearest one that is free, or a new one."""
        if classifier is not self._classifier:  # verdicts mean nothing under another gallery or method
            self._classifier = classifier
            for track in self._tracks:
                track.looks.clear()
        steps = sorted(
            (math.dist(found.center, track.found.center) / max(found.width, 1), new, old)
            for new, found in enumerate(objects)
            for old, track in enumerate(self._tracks)
            if 0.5 * track.found.area < found.area < 2 * track.found.area
        )
        free = dict(enumerate(self._tracks))
        matched: dict[int, Track] = {}
        for step, new, old in steps:
            if step < MAX_STEP and new not in matched and old in free:
                matched[new] = free.pop(old)
                matched[new].found, matched[new].misses = objects[new], 0
        for track in free.values():
            track.misses += 1
            track.looks.clear()  # out of sight, it may have been swapped
        tracks = [matched.get(new) or self._start(found) for new, found in enumerate(objects)]
        self._give_turns(list(matched.values()))
        self._tracks = tracks + [track for track in free.values() if track.misses <= MAX_MISSES]
        return tracks

    def _give_turns(self, tracks: list[Track]) -> None:
        """Objects take turns, so that no one frame pays for all of them."""
        self._turns += len(tracks) * self._share
        for track in sorted(tracks, key=lambda track: -track.rested):
            track.frames += 1
            track.rested += 1
            track.due += track.due > 0
            if track.rested >= LOOK_EVERY or self._turns >= 1:
                track.rested, track.due, self._turns = 0, track.due or 1, max(self._turns - 1, 0)

    def _start(self, found: FoundObject) -> Track:
        self._count += 1 + MAX_ALTERNATIVES  # an object that turns out to be several needs numbers for them
        return Track(self._count, found)
