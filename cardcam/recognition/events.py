"""From results to events: each physical object appears once, and leaves once.

The tracker says which object is which. All that is decided here is when to tell.
"""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from cardcam.errors import CardcamError
from cardcam.gallery.model import Snapshot, take_snapshot
from cardcam.imaging.found import FoundObject, apart
from cardcam.imaging.given import described
from cardcam.recognition.result import RecognizedObject, Result
from cardcam.recognition.tracker import LONGEST_STEP, REMEMBERED
from cardcam.sources.source import Frame

# Seconds for which a track must keep a name, or none, before it appears. Each takes at least two results.
NAMED_AFTER, UNKNOWN_AFTER = 0.06, 0.5
# Seconds unseen after which an object has left.
LEFT_AFTER = 0.6
COVERED_FOR = 2.0  # one that was not on its way, and may be under a hand
ON_ITS_WAY = 1.0  # object widths a second
CROSSED_AFTER = 0.2  # seconds in another zone, so that an object on the line does not flicker
STAYED = 0.4  # object widths that it may have moved while one tracker took over from another


@dataclass(frozen=True)
class Event:
    kind: Literal["appeared", "left", "named"]
    """Only an unknown object is ever "named": it turned out to be the object `became`."""
    label: str | None
    number: int
    """Counts physical objects from 1. One that comes back has its old number."""
    track: int | None
    """None in a still picture."""
    source: str
    frame: int
    confidence: float | None = None
    snapshot: Snapshot | None = None
    """The gallery's snapshot that matched. Of an unknown object, its own."""
    again: bool = False
    """Whether this object has appeared before."""
    became: int | None = None
    center: tuple[float, float] = (0.0, 0.0)
    """In pixels of the frame. For one that has left, where it was last seen."""
    angle: float | None = None
    zone: str | None = None
    """An object that moves to another zone leaves, and appears there `again`."""
    fields: Mapping[str, str] = field(default_factory=dict, hash=False)
    alternatives: tuple[str, ...] = ()


@dataclass(eq=False)
class _Announced:
    """An object that has appeared, as it was last seen."""

    event: Event
    found: FoundObject
    seen_at: float
    angle: float | None = None
    in_zone_at: float = 0.0
    """When it was last in its event's zone."""
    speed: float = 0.0
    present: bool = True
    renamable: bool = False
    """Whether another gallery or method has taken over since, which may call it something else."""


class EventDetector:
    """Give it every result with its frame, in order, from one thread. Time is the source's own."""

    def __init__(self, *, unknowns: bool = False) -> None:
        """With `unknowns`, objects without a name have events too."""
        self._unknowns = unknowns
        self._numbers = itertools.count(1)
        self._tracked: dict[int, _Announced] = {}
        self._untracked: list[_Announced] = []  # those whose tracker is gone
        self._labels: dict[int, tuple[str | None, float, float]] = {}  # each track's, since when, and when last seen
        self._frame: Frame | None = None
        self._reader: object = None
        self._now = 0.0

    @property
    def present(self) -> list[Event]:
        """How each object appeared that has not left."""
        return sorted((each.event for each in self._announced if each.present), key=lambda event: event.number)

    def update(self, frame: Frame, result: Result, *, at_once: bool = False) -> list[Event]:
        """What happened in this frame. A still is believed at once, and so is any frame with `at_once`."""
        if not isinstance(frame, Frame):
            raise CardcamError(f"The frame is {described(frame)}; give a source's frame, and not its picture.")
        events, shown = self._advance(frame, result), set()
        for seen in result.objects:
            is_steady = self._is_steady(seen, at_once=at_once or not frame.moving)
            known = self._tracked.get(seen.track) or self._adopted(seen)
            if (
                known
                and known.present
                and known.event.label == seen.label
                and not self._has_crossed(known, seen, frame)
            ):
                shown.add(self._follow(known, seen))
            elif is_steady and (seen.label is not None or (self._unknowns and not (known and known.event.label))):
                events += self._announce(seen, frame, known)
                shown.add(self._tracked[seen.track])
        events += self._departures(shown)
        return sorted(events, key=lambda event: event.kind == "appeared")

    def renumber(self) -> None:
        """Call it when a new tracker takes over on the same source. What is in view is known again by its place."""
        self._untracked = [each for each in self._announced if each.present or each in self._untracked]
        self._tracked.clear()
        self._labels.clear()

    def finish(self) -> list[Event]:
        """The source has ended or failed, so everything leaves. If it comes back, its objects are known again."""
        self.renumber()
        return [self._leave(each) for each in self._announced if each.present]

    @property
    def _announced(self) -> list[_Announced]:
        return [*self._untracked, *self._tracked.values()]

    def _advance(self, frame: Frame, result: Result) -> list[Event]:
        last, reader, events = self._frame, (result.gallery, result.method), []
        if last and (last.source != frame.source or not (frame.moving or frame.index == last.index)):
            events = self.finish()
            self._untracked.clear()
        elif last:
            if not frame.moving or frame.index < last.index:
                self.renumber()
            for each in self._announced if reader != self._reader else ():
                each.renamable = True
            self._now += min(max(frame.seconds - last.seconds, 0.0), LONGEST_STEP) * frame.moving
        self._frame, self._reader = frame, reader
        return events

    def _is_steady(self, seen: RecognizedObject, *, at_once: bool) -> bool:
        """Note a track's label, and say whether it has had that for long enough. A name may come and go meanwhile."""
        label, since, _ = self._labels.get(seen.track, (seen.label, self._now, 0))
        is_hand = seen.label is None and seen.found.cut_off and (seen.found.corners is None or not at_once)
        if is_hand or seen.label != label:
            since = self._now
        if seen.label is not None or label is None:
            self._labels[seen.track] = seen.label, since, self._now
        wait = UNKNOWN_AFTER if seen.label is None else NAMED_AFTER
        return not is_hand and (at_once or self._now - since >= wait)

    def _has_crossed(self, known: _Announced, seen: RecognizedObject, frame: Frame) -> bool:
        """Whether a named object has settled in another zone."""
        if seen.label is None or seen.zone == known.event.zone:
            known.in_zone_at = self._now
            return False
        return not frame.moving or self._now - known.in_zone_at >= CROSSED_AFTER

    def _adopted(self, seen: RecognizedObject) -> _Announced | None:
        """The object that an earlier tracker had in this place, if any. It now belongs to this track."""
        there = [
            each
            for each in self._untracked
            if apart(each.found, seen.found) < STAYED and (each.renamable or each.event.label in (seen.label, None))
        ]
        known = min(
            there, key=lambda each: (each.event.label != seen.label, apart(each.found, seen.found)), default=None
        )
        if known:
            self._untracked.remove(known)
            self._tracked[seen.track] = known
        return known

    def _follow(self, known: _Announced, seen: RecognizedObject) -> _Announced:
        if self._now > known.seen_at:
            known.speed = apart(known.found, seen.found) / (self._now - known.seen_at)
        known.found, known.seen_at, known.renamable = seen.found, self._now, False
        known.angle = seen.angle
        return known

    def _announce(self, seen: RecognizedObject, frame: Frame, known: _Announced | None) -> list[Event]:
        """An object appears. Its track may have appeared before: without a name, under another, or under this one."""
        again = known is not None and (known.event.label is None) == (seen.label is None)
        number = known.event.number if known and again else next(self._numbers)
        events = []
        if known and not again:
            events.append(replace(self._leave(known), kind="named", became=number))
        elif known and known.present:
            events.append(self._leave(known))
        snapshot = take_snapshot(frame.picture, seen.found) if seen.label is None else seen.verdict.snapshot
        where = seen.track if frame.moving else None, frame.source, frame.index
        event = Event("appeared", seen.label, number, *where, seen.confidence, snapshot, again, fields=seen.fields)
        event = replace(event, center=seen.center, angle=seen.angle, zone=seen.zone, alternatives=seen.alternatives)
        self._tracked[seen.track] = _Announced(event, seen.found, self._now, event.angle, self._now)
        return [*events, event]

    def _departures(self, shown: set[_Announced]) -> list[Event]:
        """An object that is not `shown` leaves after a while, and at once if a later one has appeared in its place."""
        assert self._frame
        events = []
        for each in self._announced:
            if each.present and each not in shown:
                later = (other.found for other in shown if other.event.number > each.event.number)
                patience = LEFT_AFTER if each.speed > ON_ITS_WAY else COVERED_FOR
                is_gone = not self._frame.moving or self._now - each.seen_at > patience
                if is_gone or any(found.contains(*each.found.center) for found in later):
                    events.append(self._leave(each))
        for track in [track for track, each in self._tracked.items() if not each.present][:-REMEMBERED]:
            del self._tracked[track]
        self._untracked = [each for each in self._untracked if self._now - each.seen_at <= COVERED_FOR]
        self._labels = {track: kept for track, kept in self._labels.items() if self._now - kept[2] <= LEFT_AFTER}
        return events

    def _leave(self, known: _Announced) -> Event:
        assert self._frame
        known.present = False
        return replace(
            known.event, kind="left", frame=self._frame.index, again=False, center=known.found.center, angle=known.angle
        )
