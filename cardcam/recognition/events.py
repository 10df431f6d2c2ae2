"""From results to events: each physical object appears once, and leaves once.

A track is trusted to be one object. What tracks do not settle is settled by place: a new track is an earlier object
if it has its name, lies where that one should be, and was never seen beside it.
"""

import itertools
import math
from collections import deque
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from cardcam.errors import CardcamError
from cardcam.gallery.model import Snapshot, take_snapshot
from cardcam.imaging.arrays import Points
from cardcam.imaging.found import FoundObject
from cardcam.imaging.given import described
from cardcam.recognition.result import RecognizedObject, Result
from cardcam.sources.source import Frame

# Seconds for which a track must keep a name before it appears. Each takes at least two results.
NAMED_AFTER = 0.09
SWAPPED_AFTER = 0.19  # a track that has had another name
UNKNOWN_AFTER = 0.5
# Seconds unseen after which an object has left.
LEFT_AFTER = 0.6
COVERED_FOR = 2.0  # one that was not on its way, and may be under a hand
RETURNS_WITHIN = 5.0  # later, a card in the same place is another copy

LONGEST_STEP = 0.5  # seconds; the rest of a gap between two results is a pause, in which nothing can be missed
SPEED_SECONDS = 0.2
AT_ONCE = 0.12  # seconds
AT_REST, ON_ITS_WAY = 0.05, 1.0  # object widths a second
EXACTLY, NEARLY, ROUGHLY = 0.03, 0.1, 0.4  # object widths; no card is dealt exactly onto another
REMEMBERED = 200  # objects that have left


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


@dataclass(eq=False)
class _Trail:
    """The recent past of one track."""

    first_step: int
    places: deque[tuple[float, Points]] = field(default_factory=deque)
    label: str | None = None
    named_at: float = 0.0
    unnamed_at: float | None = None

    def follow(self, seen: RecognizedObject, now: float, step: int) -> None:
        self.places.append((now, np.array(seen.found.center)))
        while len(self.places) > 2 and now - self.places[1][0] >= SPEED_SECONDS:
            self.places.popleft()
        if seen.label is not None:
            if seen.label != self.label:
                self.first_step = step if self.label else self.first_step  # under another name, it is another object
                self.label, self.named_at = seen.label, now
            self.unnamed_at = None
        elif self.unnamed_at is None or seen.found.cut_off:  # hands reach in from the edge
            self.unnamed_at = now
        elif now - self.unnamed_at >= UNKNOWN_AFTER:
            self.label = None
        if self.label is None and seen.found.corners is None:  # it may be the hand that hides a card
            self.first_step = step

    def held(self, now: float) -> float:
        """For how long it has had its present name, or none."""
        return now - (self.named_at if self.unnamed_at is None else self.unnamed_at)

    @property
    def velocity(self) -> Points:
        (then, there), (now, here) = self.places[0], self.places[-1]
        return np.asarray((here - there) / max(now - then, 1e-3))


@dataclass(eq=False)
class _Known:
    """An object that has appeared, as it was last seen."""

    event: Event
    found: FoundObject
    track: int | None = None
    """None once tracks have been numbered anew."""
    velocity: Points = field(default_factory=lambda: np.zeros(2))
    seen_at: float = 0.0
    step: int = 0
    present: bool = False
    buried: bool = False
    """Whether another object has lain in its place since."""
    interrupted: bool = False
    """Whether it was in view when the tracks were lost."""
    renamable: bool = False
    """Whether that was for another gallery or method, which may call it something else."""

    @property
    def speed(self) -> float:
        speed = float(np.hypot(*self.velocity)) / max(self.found.width, 1)
        return speed if speed > AT_REST else 0.0

    def could_be(self, seen: RecognizedObject, trail: _Trail, now: float) -> bool:
        """By place alone."""
        if self.step >= trail.first_step:
            return False
        gap = now - self.seen_at
        reach = min(gap, 1.0) * bool(self.speed)
        off = _apart(self.found, seen.found, self.velocity * reach)
        if gap < AT_ONCE:  # it may have stopped short, but no other can have taken its place
            off = min(off, _apart(self.found, seen.found))
        if self.interrupted and gap < COVERED_FOR:
            return off < ROUGHLY
        if seen.covers:  # what lies under others was not just dealt
            return off < NEARLY
        return not self.buried and gap < RETURNS_WITHIN and off < min(EXACTLY + 3 * self.speed * reach, ROUGHLY)


class EventDetector:
    """Give it every result with its frame, in order, from one thread. Time is the source's own."""

    def __init__(self, *, unknowns: bool = False) -> None:
        """With `unknowns`, objects without a name have events too."""
        self._unknowns = unknowns
        self._numbers = itertools.count(1)
        self._known: list[_Known] = []
        self._trails: dict[int, _Trail] = {}
        self._frame: Frame | None = None
        self._reader: object = None
        self._now, self._step = 0.0, 0

    @property
    def present(self) -> list[Event]:
        """How each object appeared that has not left."""
        return [known.event for known in self._known if known.present]

    def update(self, frame: Frame, result: Result, *, at_once: bool = False) -> list[Event]:
        """What happened in this frame. A still is believed at once, and so is any frame with `at_once`."""
        if not isinstance(frame, Frame):
            raise CardcamError(f"The frame is {described(frame)}; give a source's frame, and not its picture.")
        events = self._advance(frame, result)
        objects = [each for each in result.objects if each.label is not None or self._unknowns]
        for seen in result.objects:
            self._trails.setdefault(seen.track, _Trail(self._step)).follow(seen, self._now, self._step)
        # Those that their tracks vouch for go first, so that no newcomer takes their place.
        for seen in sorted(objects, key=lambda each: self._on_track(each) is None):
            events += self._take(seen, frame, at_once or not frame.moving)
        events += self._notice_absences(frame)
        return sorted(events, key=lambda event: event.kind == "appeared")

    def renumber(self, *, renamed: bool = False) -> None:
        """Call it when a new tracker takes over on the same source."""
        self._trails.clear()
        for known in self._known:
            known.track = None
            known.interrupted |= known.step == self._step
            known.renamable |= renamed and known.step == self._step

    def finish(self) -> list[Event]:
        """The source has ended or failed, so everything leaves. If it comes back, its objects are known again."""
        self.renumber()
        return [self._leave(known) for known in self._known if known.present]

    def _advance(self, frame: Frame, result: Result) -> list[Event]:
        last, reader, events = self._frame, (result.gallery, result.method), []
        if last and (last.source != frame.source or not (frame.moving or frame.index == last.index)):
            events = self.finish()
            self._known.clear()
        elif last:
            if reader != self._reader or frame.index <= last.index:
                self.renumber(renamed=reader != self._reader)
            self._now += min(max(frame.seconds - last.seconds, 0.0), LONGEST_STEP) * frame.moving
        self._frame, self._reader = frame, reader
        self._step += 1
        return events

    def _on_track(self, seen: RecognizedObject) -> _Known | None:
        return next((each for each in self._known if (each.track, each.event.label) == (seen.track, seen.label)), None)

    def _take(self, seen: RecognizedObject, frame: Frame, at_once: bool) -> list[Event]:
        trail, known = self._trails[seen.track], self._on_track(seen)
        there = [] if known else [each for each in reversed(self._known) if each.could_be(seen, trail, self._now)]
        there.sort(key=lambda each: (not each.present, _apart(each.found, seen.found)))
        known = known or next((each for each in there if each.event.label == seen.label), None)
        before = [each for each in self._known if each.track == seen.track and each is not known]
        if not (known and known.present):
            swapped = any(each.event.label for each in before)
            wait = UNKNOWN_AFTER if seen.label is None else SWAPPED_AFTER if swapped else NAMED_AFTER
            if not at_once and trail.held(self._now) < wait:
                return []
            if seen.label is None and not known and _is_no_stranger(seen, before + there, there):
                return []

        events = []
        if not known and (known := next((each for each in there if each.renamable and each.event.label), None)):
            events += [self._leave(known)] if known.present else []
        if not (known and known.present):
            event = self._appearance(seen, frame, known)
            if not known:
                self._known.append(known := _Known(event, seen.found))
            known.event, known.present = event, True
            events.append(event)
        self._follow(known, seen, trail)
        if seen.label is not None:
            unknown_there = [each for each in there if each.event.label is None and each not in before]
            for other in before + unknown_there[:1]:
                events += self._replace(other, known)
        return events

    def _appearance(self, seen: RecognizedObject, frame: Frame, known: _Known | None) -> Event:
        snapshot = take_snapshot(frame.picture, seen.found) if seen.label is None else seen.verdict.snapshot
        number = known.event.number if known else next(self._numbers)
        track = seen.track if frame.moving else None
        where = frame.source, frame.index
        return Event("appeared", seen.label, number, track, *where, seen.confidence, snapshot, again=known is not None)

    def _follow(self, known: _Known, seen: RecognizedObject, trail: _Trail) -> None:
        known.track, known.found, known.velocity = seen.track, seen.found, trail.velocity
        known.seen_at, known.step = self._now, self._step
        known.buried = known.interrupted = known.renamable = False

    def _replace(self, old: _Known, new: _Known) -> list[Event]:
        self._known.remove(old)
        if old.event.label is None:
            return [replace(self._leave(old), kind="named", became=new.event.number)]
        return [self._leave(old)] if old.present else []

    def _notice_absences(self, frame: Frame) -> list[Event]:
        in_view = [known.found for known in self._known if known.step == self._step and known.event.label]
        events = []
        for known in self._known:
            if known.step < self._step:
                known.buried = known.buried or any(found.contains(*known.found.center) for found in in_view)
                patience = LEFT_AFTER if known.speed > ON_ITS_WAY else COVERED_FOR
                if known.present and (not frame.moving or self._now - known.seen_at > patience):
                    events.append(self._leave(known))
        for forgotten in [known for known in self._known if not known.present][:-REMEMBERED]:
            self._known.remove(forgotten)
        self._trails = {
            track: trail for track, trail in self._trails.items() if self._now - trail.places[-1][0] <= LEFT_AFTER
        }
        return events

    def _leave(self, known: _Known) -> Event:
        assert self._frame
        known.present = False
        return replace(known.event, kind="left", frame=self._frame.index, again=False)


def _is_no_stranger(seen: RecognizedObject, earlier: list[_Known], there: list[_Known]) -> bool:
    """Whether an object without a name is only a hand, or a known one that cannot be read just now."""
    is_hand = seen.found.cut_off and seen.found.corners is None
    return is_hand or any(each.event.label and (each in there or each.event.label == seen.nearest) for each in earlier)


def _apart(before: FoundObject, after: FoundObject, shift: Points | float = 0.0) -> float:
    """In object widths. Between cards, a turn counts too."""
    if before.corners is None or after.corners is None:
        return math.dist(np.add(before.center, shift), after.center) / max(before.width, 1)
    distances = np.linalg.norm((before.corners + shift)[:, None] - after.corners, axis=2)
    return float(distances.min(axis=1).max()) / max(before.width, 1)
