"""How long each tracked object has lain still and looked the same. Time is that of the frames' stamps."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from cardcam.enrolling.faces import Likeness, changed_share, face_of, likeness
from cardcam.enrolling.quality import Quality, assess
from cardcam.imaging.arrays import Picture
from cardcam.imaging.found import FoundObject

STILL_WITHIN = 0.05  # object widths; a steady hand drifts less than this while a card is captured
TREMBLE = 0.01  # share of the face that may differ meanwhile


@dataclass(frozen=True, eq=False)
class Glimpse:
    """One object in one frame."""

    picture: Picture
    found: FoundObject
    track: int = 0

    @cached_property
    def face(self) -> Picture:
        return face_of(self.picture, self.found)

    @cached_property
    def quality(self) -> Quality:
        return assess(self.picture, self.found)


def shift(first: FoundObject, second: FoundObject) -> float:
    """How far an object has moved or come closer, in its widths."""
    return (math.dist(first.center, second.center) + abs(first.width - second.width)) / max(first.width, 1)


@dataclass(eq=False)
class Stay:
    best: Glimpse
    """The sharpest."""
    place: FoundObject
    """Where it began."""
    after: float
    """The last frame without it."""
    since: float
    until: float
    judged: bool = False
    known_as: str | None = None
    """What it was captured as, now or earlier. Empty if that capture was taken back."""

    @property
    def seconds(self) -> float:
        return self.until - self.since

    def goes_on_in(self, glimpse: Glimpse) -> bool:
        if shift(self.place, glimpse.found) > STILL_WITHIN:
            return False
        if self.known_as is None:
            return changed_share(self.best.face, glimpse.face) <= TREMBLE
        return likeness(self.best.face, glimpse.face) is Likeness.SAME  # Its twin may be dealt onto that very place.


def follow(stays: Sequence[Stay], glimpses: Sequence[Glimpse], last: float, now: float) -> list[Stay]:
    """A stay for each glimpse of the frame at `now`: its track's from the frame at `last`, if that goes on."""
    following, by_track = [], {stay.best.track: stay for stay in stays}
    for glimpse in glimpses:
        stay = by_track.get(glimpse.track)
        if stay is None or not stay.goes_on_in(glimpse):
            stay = Stay(glimpse, glimpse.found, last, now, now)
        elif stay.known_as is None and glimpse.quality.blur < stay.best.quality.blur:
            stay.best = glimpse
        stay.until = now
        following.append(stay)
    return following
