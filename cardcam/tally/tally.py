"""Named lists of what has been counted, in memory, with every correction and its undoing."""

import copy
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from cardcam.errors import CardcamError
from cardcam.gallery.model import MAX_NAME_LENGTH, Gallery
from cardcam.tally.entries import MAX_COUNT, Entry, Line, line_key, new_id

FIRST_LIST, FIRST_NAME = "", "Tally"  # it needs no row in the file until it is renamed
MAX_WAITING = 100

Spans = tuple[tuple[int, int], ...]
"""The first and last frame of each stretch of a recording that has been counted."""

K = TypeVar("K")
V = TypeVar("V")


@dataclass
class Records:
    """All that is saved of a gallery's tally."""

    lists: dict[str, str] = field(default_factory=dict)
    """Their names, by id."""
    entries: dict[str, Entry] = field(default_factory=dict)
    """By id."""
    watched: dict[tuple[str, str], Spans] = field(default_factory=dict)
    """By list and recording."""

    def copy(self) -> "Records":
        return Records(dict(self.lists), dict(self.entries), dict(self.watched))


@dataclass(frozen=True)
class _Change:
    title: str
    list_id: str
    entries: dict[str, tuple[Entry | None, Entry | None]]
    """Each before and after."""
    lists: dict[str, str | None] = field(default_factory=dict)
    """Their names before."""
    forgotten: dict[tuple[str, str], Spans] = field(default_factory=dict)


class Tally:
    """For one thread. All but the commands on lists concern the current list."""

    def __init__(self, gallery: Gallery) -> None:
        self.gallery = gallery
        self.records = Records()
        self._current = FIRST_LIST
        self._done: list[_Change] = []

    def copy(self) -> "Tally":
        """For another thread to read."""
        other = copy.copy(self)
        other.records, other._done = self.records.copy(), self._done[-1:]
        return other

    def looks_like(self, other: "Tally") -> bool:
        """Whether the two would be shown alike."""

        def shown(tally: Tally) -> object:
            records = tally.records
            return (
                tally.gallery,
                tally._current,
                tally.undo_title,
                records.lists,
                records.entries,
                records.watched.keys(),
            )

        return shown(self) == shown(other)

    @property
    def lists(self) -> dict[str, str]:
        """Their names by id. One that another window deleted while this one counted in it is still there."""
        names = {FIRST_LIST: FIRST_NAME} | self.records.lists
        return names | {
            each.list_id: "Recovered" for each in self.records.entries.values() if each.list_id not in names
        }

    @property
    def current(self) -> str:
        known = self._current == FIRST_LIST or self._current in self.records.lists or self._current in self.lists
        return self._current if known else FIRST_LIST

    @property
    def entries(self) -> list[Entry]:
        """The newest first."""
        current = self.current
        listed = [entry for entry in reversed(self.records.entries.values()) if entry.list_id == current]
        return sorted(listed, key=lambda entry: -entry.time)

    @property
    def total(self) -> int:
        current, entries = self.current, self.records.entries.values()
        return sum(entry.count for entry in entries if entry.list_id == current and entry.label is not None)

    @property
    def is_blank(self) -> bool:
        return not (self.entries or self._watched())

    def seen(self) -> list[Line]:
        """The newest first."""
        groups: dict[object, list[Entry]] = {}
        for entry in self.entries:
            if entry.label is not None:
                groups.setdefault(line_key(entry), []).append(entry)
        by_name = self.gallery.by_name
        return [
            Line(group[0].label, tuple(group), by_name.get(group[0].label or ""), self.gallery.spelled)
            for group in groups.values()
        ]

    def waiting(self) -> list[Line]:
        """The unknown objects, the oldest first."""
        return [Line(None, (entry,)) for entry in reversed(self.entries) if entry.label is None]

    def table(self) -> list[Line]:
        """What was seen, in the gallery's order."""
        places = {name: place for place, name in enumerate(self.gallery.names)}
        return sorted(self.seen(), key=lambda line: places.get(line.label or "", len(places)))

    def unseen(self) -> list[Line]:
        """In the gallery's order."""
        seen = {entry.label for entry in self.entries}
        return [
            Line(each.name, (), each, self.gallery.spelled) for each in self.gallery.classes if each.name not in seen
        ]

    def followed(self, entry: Entry) -> Entry:
        """An entry from outside the file, under the name that the gallery's edits would have given it."""
        if entry.label is None:
            return entry
        label = self.gallery.name_now(entry.label, entry.digest)
        enrolled = self.gallery.by_name.get(label)
        if enrolled and all(each.digest != entry.digest for each in enrolled.snapshots):
            return replace(entry, digest=enrolled.snapshots[0].digest)
        return replace(entry, label=label)

    def add(self, entry: Entry) -> bool:
        """False for an unknown object if too many are waiting."""
        if entry.label is None and len(self.waiting()) >= MAX_WAITING:
            return False
        entry = self.followed(entry)
        self._make(f"Count {self.gallery.title_of(entry.label)}" if entry.label else "List an unknown object", [entry])
        return True

    def step(self, line: Line, by: int) -> None:
        """Raise or lower a line's count. It stays where it is, under the pointer."""
        assert line.label is not None
        entries = [entry for entry in self.entries if line_key(entry) == line.key]
        by = min(by, MAX_COUNT - sum(entry.count for entry in entries))
        if by > 0:
            like = entries[0] if entries else Entry(self.current, time.time(), line.label, self._digest_of(line.label))
            self._make(f"Correct {line.title}", [replace(like, id=new_id(), count=by, seen=None)])
        elif by < 0 and entries:
            left = []
            for entry in sorted(entries, key=lambda entry: entry.seen is not None):  # those without a picture go first
                taken = min(-by, entry.count)
                by += taken
                left.append(replace(entry, count=entry.count - taken, time=entries[0].time))
            self._make(f"Correct {line.title}", left)

    def give(self, entries: Iterable[Entry], label: str) -> None:
        """Count them as this class, whatever they were. That settles any doubt."""
        given = [
            replace(entry, label=label, digest=self._digest_of(label), candidates=()) for entry in self._now(entries)
        ]
        self._make(f"Count as {self.gallery.title_of(label)}", given)

    def set_foil(self, entries: Iterable[Entry], foil: bool) -> None:
        self._make("Change foil", [replace(entry, foil=foil) for entry in self._now(entries)])

    def set_condition(self, entries: Iterable[Entry], condition: str) -> None:
        self._make("Change condition", [replace(entry, condition=condition) for entry in self._now(entries)])

    def remove(self, line: Line) -> None:
        title = f"Take out {line.title}" if line.label else "Dismiss an unknown object"
        self._make(title, [replace(entry, count=0) for entry in self._now(line.entries)])

    def withdraw(self, entry_id: str) -> bool:
        """Take an unknown object out as if it had never been listed. False if the user has named it meanwhile."""
        if (entry := self.records.entries.get(entry_id)) and entry.label is not None:
            return False
        self.records.entries.pop(entry_id, None)
        for change in self._done:
            change.entries.pop(entry_id, None)
        self._done = [change for change in self._done if change.entries or change.lists or change.forgotten]
        return True

    def clear(self) -> None:
        self._empty("Clear", {})

    def choose_list(self, list_id: str) -> None:
        self._current = list_id

    def add_list(self, name: str) -> None:
        """It becomes the current one."""
        list_id, name = new_id(), self._list_name(name)
        self._done.append(_Change(f"New list {name}", self.current, {}, {list_id: None}))
        self.records.lists[list_id], self._current = name, list_id

    def rename_list(self, name: str) -> None:
        current = self.current
        if name != self.lists[current]:
            name = self._list_name(name)
            self._done.append(_Change("Rename the list", current, {}, {current: self.records.lists.get(current)}))
            self.records.lists[current] = name

    def delete_list(self) -> None:
        """The first list is only emptied."""
        current = self.current
        self._empty(f"Delete the list {self.lists[current]}", {current: self.records.lists.get(current)})
        self.records.lists.pop(current, None)

    @property
    def undo_title(self) -> str | None:
        return self._done[-1].title if self._done else None

    def undo(self) -> None:
        """Take back this object's last change, and show its list. What another window has changed since stays."""
        if not self._done:
            return
        last, entries = self._done.pop(), self.records.entries
        for entry_id, (before, after) in last.entries.items():
            now = entries.get(entry_id)
            count = (now.count if now else 0) + (before.count if before else 0) - (after.count if after else 0)
            restored = before and count > 0 and self.followed(replace(before, count=count))
            put(entries, entry_id, restored or None)
        for list_id, name in last.lists.items():
            put(self.records.lists, list_id, name)
        self.records.watched |= last.forgotten
        self._current = last.list_id

    def _make(self, title: str, entries: Sequence[Entry]) -> None:
        """An entry with no count goes."""
        if changes := self._store(entries):
            self._done.append(_Change(title, self.current, changes))

    def _store(self, entries: Sequence[Entry]) -> dict[str, tuple[Entry | None, Entry | None]]:
        held = self.records.entries
        changes = {new.id: (held.get(new.id), new if new.count else None) for new in entries if new != held.get(new.id)}
        for entry_id, (_, after) in changes.items():
            put(held, entry_id, after)
        return changes

    def _empty(self, title: str, lists: dict[str, str | None]) -> None:
        current, forgotten = self.current, self._watched()
        changes = self._store([replace(entry, count=0) for entry in self.entries])
        self._done.append(_Change(title, current, changes, lists, forgotten))
        for key in forgotten:
            del self.records.watched[key]

    def _watched(self) -> dict[tuple[str, str], Spans]:
        current = self.current
        return {key: spans for key, spans in self.records.watched.items() if key[0] == current}

    def _now(self, entries: Iterable[Entry]) -> list[Entry]:
        """As they are now: the caller may have seen an earlier copy of the tally."""
        return [now for entry in entries if (now := self.records.entries.get(entry.id))]

    def _digest_of(self, label: str) -> str:
        return self.gallery.by_name[label].snapshots[0].digest if label in self.gallery.by_name else ""

    def _list_name(self, text: str) -> str:
        name = " ".join(text.split())
        if not (0 < len(name) <= MAX_NAME_LENGTH and name.isprintable()):
            raise CardcamError(f"A list needs a name of 1 to {MAX_NAME_LENGTH} printable characters.")
        if name in self.lists.values():
            raise CardcamError(f"There is already a list called {name}; choose another name.")
        return name


def joined(spans: Iterable[tuple[int, int]]) -> Spans:
    """In order, with those that overlap made one."""
    whole: list[tuple[int, int]] = []
    for first, last in sorted(spans):
        if whole and first <= whole[-1][1]:
            whole[-1] = whole[-1][0], max(last, whole[-1][1])
        else:
            whole.append((first, last))
    return tuple(whole)


def put(table: dict[K, V], key: K, value: V | None) -> None:
    """None takes the key out."""
    if value is None:
        table.pop(key, None)
    else:
        table[key] = value
