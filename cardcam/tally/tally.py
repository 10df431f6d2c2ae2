"""How many of each class have been seen, and the unknown objects that wait for a name."""

import csv
import io
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from cardcam.gallery.model import Gallery, Snapshot
from cardcam.reporting.records import CsvFile, spreadsheet_safe

COLUMNS = ("label", "count")
MAX_WAITING = 100
MAX_COUNT = 999_999

Key = tuple[str, str]
"""A label, and the digest of a snapshot that had it. By the snapshot, a count follows every edit of the gallery."""
Spans = dict[str, list[tuple[int, int]]]
"""For each recording, the first and last frame of each stretch that has been counted."""


@dataclass(frozen=True)
class Line:
    label: str
    count: int
    snapshot: Snapshot | None
    """None for a class that the gallery no longer has."""


@dataclass(frozen=True)
class _Change:
    title: str
    counts: dict[Key, int] = field(default_factory=dict)
    """What it added to each."""
    waiting: tuple[Snapshot, ...] = ()
    resolved: tuple[Snapshot, ...] = ()
    forgotten: Spans = field(default_factory=dict)


class Tally:
    """For one thread. Set `gallery` after every edit."""

    def __init__(self, gallery: Gallery) -> None:
        self.gallery = gallery
        self.counts: Counter[Key] = Counter()
        """Last changed last."""
        self.waiting: list[Snapshot] = []
        self.watched: Spans = {}
        self._done: list[_Change] = []
        self._owners: tuple[Gallery | None, dict[str, list[str]]] = None, {}

    @property
    def total(self) -> int:
        return self.counts.total()

    def seen(self) -> list[Line]:
        """The newest first."""
        totals: Counter[str] = Counter()
        for key in reversed(self.counts):
            totals[self.label_of(key)] += self.counts[key]
        return [self._line(label, count) for label, count in totals.items()]

    def table(self) -> list[Line]:
        """What was seen, in the gallery's order."""
        places = {name: place for place, name in enumerate(self.gallery.names)}
        return sorted(self.seen(), key=lambda line: places.get(line.label, len(places)))

    def unseen(self) -> list[Line]:
        """In the gallery's order."""
        seen = set(map(self.label_of, self.counts))
        return [self._line(name, 0) for name in self.gallery.names if name not in seen]

    def label_of(self, key: Key) -> str:
        """What the gallery calls it now."""
        if (entry := self.gallery.by_name.get(key[0])) and any(each.digest == key[1] for each in entry.snapshots):
            return key[0]  # as a rule, which spares a large gallery the table below
        if self._owners[0] is not self.gallery:
            self._owners = self.gallery, {}
            for entry in self.gallery.classes:
                for snapshot in entry.snapshots:
                    self._owners[1].setdefault(snapshot.digest, []).append(entry.name)
        owners = self._owners[1].get(key[1], [])
        return key[0] if key[0] in owners or not owners else owners[0]

    def key_of(self, label: str, snapshot: Snapshot | None = None) -> Key:
        snapshot = snapshot or self._line(label, 0).snapshot
        return label, snapshot.digest if snapshot else ""

    def add(self, key: Key, *, instead_of: Key | None = None) -> None:
        taken = {instead_of: -1} if instead_of and instead_of != key and self.counts[instead_of] else {}
        self._make(_Change(f"Count {key[0]}", taken | {key: 1}))

    def set_count(self, label: str, count: int) -> None:
        held = {key: number for key, number in self.counts.items() if self.label_of(key) == label}
        missing, changes = min(max(count, 0), MAX_COUNT) - sum(held.values()), {}
        if missing > 0:
            changes[next(iter(held), self.key_of(label))] = missing
        for key, number in held.items():
            if missing < 0:
                changes[key] = max(missing, -number)
                missing -= changes[key]
        if changes:
            self._make(_Change(f"Correct {label}", changes), in_place=True)

    def add_unknown(self, snapshot: Snapshot) -> bool:
        """False if too many are waiting."""
        if room := len(self.waiting) < MAX_WAITING:
            self._make(_Change("List an unknown object", waiting=(snapshot,)))
        return room

    def name_unknown(self, snapshot: Snapshot, label: str) -> None:
        if snapshot in self.waiting:
            key = self.key_of(label, None if label in self.gallery.by_name else snapshot)
            self._make(_Change(f"Name {label}", {key: 1}, resolved=(snapshot,)))

    def dismiss(self, snapshot: Snapshot) -> None:
        if snapshot in self.waiting:
            self._make(_Change("Dismiss an unknown object", resolved=(snapshot,)))

    def withdraw(self, snapshot: Snapshot) -> bool:
        """Take an unknown object out as if it had never been listed. False if the user has named it meanwhile."""
        named = any(snapshot in change.resolved and sum(change.counts.values()) > 0 for change in self._done)
        if not named:
            self.waiting = [each for each in self.waiting if each != snapshot]
            self._done = [each for each in self._done if each.counts or each.waiting + each.resolved != (snapshot,)]
        return not named

    def clear(self) -> None:
        counts = {key: -number for key, number in self.counts.items()}
        self._make(_Change("Clear", counts, resolved=tuple(self.waiting), forgotten=self.watched))
        self.watched = {}

    @property
    def undo_title(self) -> str | None:
        return self._done[-1].title if self._done else None

    def undo(self) -> None:
        if self._done:
            last = self._done.pop()
            counts = {key: -number for key, number in last.counts.items()}
            self._apply(_Change(last.title, counts, last.resolved, last.waiting), in_place=True)
            self.watched |= last.forgotten

    def _make(self, change: _Change, *, in_place: bool = False) -> None:
        self._done.append(change)
        self._apply(change, in_place)

    def _apply(self, change: _Change, in_place: bool) -> None:
        """A line that is corrected stays where it is, under the pointer."""
        for key, number in change.counts.items():
            self.counts[key] = (self.counts[key] if in_place else self.counts.pop(key, 0)) + number
        self.counts = +self.counts
        for snapshot in change.resolved:
            if snapshot in self.waiting:
                self.waiting.remove(snapshot)
        self.waiting += change.waiting

    def _line(self, label: str, count: int) -> Line:
        entry = self.gallery.by_name.get(label)
        return Line(label, count, entry.snapshots[0] if entry else None)


def write_csv(path: Path, lines: Iterable[Line]) -> None:
    with CsvFile(path, COLUMNS) as table:
        table.write((line.label, line.count) for line in lines)


def as_text(lines: Iterable[Line]) -> str:
    """With tabs between the cells, as spreadsheets paste it."""
    text = io.StringIO()
    rows = [COLUMNS, *((spreadsheet_safe(line.label), line.count) for line in lines)]
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    return text.getvalue()
