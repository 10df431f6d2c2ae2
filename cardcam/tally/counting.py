"""From events to a tally: each physical object counts once, and so does each stretch of a recording."""

import zlib
from collections.abc import Iterable

from cardcam.gallery.model import Snapshot
from cardcam.recognition.events import Event
from cardcam.sources.source import Frame
from cardcam.tally.tally import Key, Tally

LONGEST_SKIP = 60  # frames that a slow computer may pass over; a longer jump is a seek

Place = tuple[str, int]
"""A recording, and a frame of it."""


def place_of(frame: Frame) -> Place:
    """A scanner may write every picture to the same file, so a still is known by its content too."""
    content = "" if frame.moving else f" {zlib.crc32(frame.picture[::16, ::16].tobytes()):08x}"
    return frame.source + content, frame.index


class Counting:
    """Takes the events of one detector."""

    def __init__(self, tally: Tally) -> None:
        self.tally = tally
        self.overflowed = False
        """Whether an unknown object found no room in the list."""
        self._counted: dict[int, Key | None] = {}  # None: counted in some other way
        self._listed: dict[int, Snapshot | None] = {}
        self._owed: set[int] = set()
        self._last: Place | None = None

    def take(self, events: Iterable[Event], place: Place | None = None) -> int:
        """Returns how many were counted. For what can be played again, call it for every frame, with its `place`."""
        watched = place is not None and self._watch(place)
        counted = 0
        for event in events:
            if event.kind == "named":
                self._resolve(event)
            elif event.kind == "appeared" and event.label is None:
                self._list(event, watched)
            elif event.kind == "appeared" and event.label is not None:
                key = self.tally.key_of(event.label, event.snapshot)
                counted += self._count(event.number, key, watched and event.number not in self._owed)
        return counted

    def _count(self, number: int, key: Key, watched: bool) -> bool:
        if number not in self._counted:
            self._counted[number] = None if watched else key
            if not watched:
                self.tally.add(key)
            return not watched
        if (before := self._counted[number]) and self.tally.label_of(before) != self.tally.label_of(key):
            self._counted[number] = key
            self.tally.add(key, instead_of=before)
        return False

    def _list(self, event: Event, watched: bool) -> None:
        if event.number not in self._listed and event.snapshot:
            self._listed[event.number] = None if watched else event.snapshot
            self.overflowed |= not (watched or self.tally.add_unknown(event.snapshot))

    def _resolve(self, event: Event) -> None:
        if (snapshot := self._listed.pop(event.number, None)) and event.became is not None:
            if self.tally.withdraw(snapshot):
                self._owed.add(event.became)
            else:
                self._counted.setdefault(event.became, None)

    def _watch(self, place: Place) -> bool:
        """Note this frame as counted, and tell whether it was already."""
        (source, index), last, self._last = place, self._last, place
        spans = self.tally.watched.get(source, [])
        watched = any(first <= index <= end for first, end in spans)
        start = last[1] if last and last[0] == source and 0 < index - last[1] <= LONGEST_SKIP else index
        joined = [(first, end) for first, end in spans if first <= index and end >= start]
        whole = min([start, *(first for first, _ in joined)]), max([index, *(end for _, end in joined)])
        self.tally.watched[source] = [*(span for span in spans if span not in joined), whole]
        return watched
