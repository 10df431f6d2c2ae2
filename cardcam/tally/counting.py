"""From events to a tally: each physical object counts once, and so does each stretch of a recording."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, replace

from cardcam.tally.entries import Entry, Seen, packed
from cardcam.tally.observing import Observation
from cardcam.tally.recordings import Place
from cardcam.tally.tally import Tally, joined

LONGEST_SKIP = 60  # frames that a slow computer may pass over; a longer jump is a seek


@dataclass(frozen=True)
class _Counted:
    entry_id: str
    label: str
    digest: str


class Counting:
    """Takes the observations of one detector, for one list."""

    def __init__(self) -> None:
        self.overflowed = False
        """Whether an unknown object found no room in the list."""
        self._counted: dict[int, _Counted | None] = {}  # None: counted in some other way
        self._listed: dict[int, str | None] = {}
        self._owed: set[int] = set()
        self._last: Place | None = None

    def take(self, tally: Tally, observations: Iterable[Observation], place: Place | None = None) -> int:
        """Returns how many were counted. For what can be played again, call it for every frame, with its `place`."""
        watched = place is not None and self._watch(tally, place)
        counted = 0
        for each in observations:
            event = each.event
            if event.kind == "named":
                self._resolve(tally, event.number, event.became)
            elif event.kind == "appeared" and event.label is None:
                self._list(tally, each, watched)
            elif event.kind == "appeared" and event.label is not None:
                counted += self._count(tally, each, event.label, watched and event.number not in self._owed)
        return counted

    def _count(self, tally: Tally, observation: Observation, label: str, watched: bool) -> bool:
        event = observation.event
        digest, is_new = event.snapshot.digest if event.snapshot else "", event.number not in self._counted
        before = self._counted.setdefault(event.number, None)
        name_now = tally.gallery.name_now
        renamed = before and name_now(before.label, before.digest) != name_now(label, digest)
        if renamed or (is_new and not watched):
            entry = _entry(tally, observation, digest)
            if before and (earlier := tally.records.entries.get(before.entry_id)):
                entry = replace(earlier, label=label, digest=digest, candidates=entry.candidates, seen=entry.seen)
            tally.add(entry)
            self._counted[event.number] = _Counted(entry.id, label, digest)
        return is_new and not watched

    def _list(self, tally: Tally, observation: Observation, watched: bool) -> None:
        if (number := observation.event.number) not in self._listed and observation.crop:
            self._listed[number] = None
            if not watched:
                entry = _entry(tally, observation, "")
                self._listed[number] = entry.id
                self.overflowed |= not tally.add(entry)

    def _resolve(self, tally: Tally, number: int, became: int | None) -> None:
        if (entry_id := self._listed.pop(number, None)) and became is not None:
            if tally.withdraw(entry_id):
                self._owed.add(became)
            else:
                self._counted.setdefault(became, None)

    def _watch(self, tally: Tally, place: Place) -> bool:
        """Note this frame as counted, and tell whether it was already."""
        (recording, index), last, self._last = place, self._last, place
        if last and last[0] != recording:  # a detector takes a new video under an old name for the old one
            self._counted.clear()
            self._listed.clear()
        spans = tally.records.watched.get(key := (tally.current, recording), ())
        start = last[1] if last and last[0] == recording and 0 < index - last[1] <= LONGEST_SKIP else index
        tally.records.watched[key] = joined([*spans, (start, index)])
        return any(first <= index <= end for first, end in spans)


def _entry(tally: Tally, observation: Observation, digest: str) -> Entry:
    event = observation.event
    seen = Seen(event.source, event.frame, event.center)
    if observation.crop:
        outline, picture = packed(observation.crop, lossless=event.label is None)
        seen = replace(seen, outline=outline, picture=picture, solid=observation.crop.solid)
    return Entry(tally.current, time.time(), event.label, digest, candidates=observation.candidates, seen=seen)
