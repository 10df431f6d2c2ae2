"""A gallery's tally on disk. Several windows may count into it at once."""

import hashlib
import os
import shutil
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from cardcam.errors import CardcamError
from cardcam.folders import data_folder
from cardcam.gallery.database import Busy
from cardcam.gallery.store import SUFFIX, GalleryFile
from cardcam.tally.tables import as_stored, differences, read_records, write_changes
from cardcam.tally.tally import Records, Tally, joined, put
from cardcam.tally.version_1 import read_version_1

T = TypeVar("T")
K = TypeVar("K")


class TallyFile:
    """For one thread. It writes only what this object has changed, so that nobody else's counts are lost.

    The tally is in the gallery's own file. If that must not be written, it is in a stand-in in the data folder.
    """

    def __init__(self, file: GalleryFile, owner: str | None = None, *, read_only: bool = False) -> None:
        """`owner` tells one gallery from another in the data folder; by default, its path does."""
        self.owner = owner or str(file.path.resolve())
        self.tally = Tally(file.gallery)
        self._file = self._store = file
        self._read_only = read_only or not all(os.access(each, os.W_OK) for each in (file.path, file.path.parent))
        self._old_folder = data_folder() / "tallies" / hashlib.sha256(os.fsencode(self.owner)).hexdigest()[:16]
        self._stand_in = self._old_folder.with_suffix(SUFFIX)
        self._saved = Records()
        self._revision: int | None = None

    def open(self) -> None:
        """Read the tally, and take in what the data folder has of it. The list that was last counted in is current."""
        if self._read_only and self._stand_in.exists():
            self._store = GalleryFile(self._stand_in)
        with self._store.transaction(write=False) as database:
            self._read(database)
        if not self._read_only and self._stand_in.exists():
            with GalleryFile(self._stand_in) as other, other.transaction(write=False) as database:
                records = read_records(database, other.path)
            self._take_in(records)
            with suppress(OSError):  # on Windows, while another window has it open
                self._stand_in.unlink()
        if records_1 := read_version_1(self._old_folder):
            self._take_in(records_1)
            shutil.rmtree(self._old_folder, ignore_errors=True)
        if entries := self.tally.records.entries.values():
            self.tally.choose_list(max(entries, key=lambda entry: entry.time).list_id)

    def edit(self, change: Callable[[Tally], T]) -> T:
        """Make a change to the newest state, and write it. If that fails, the next edit writes this one too."""
        outcome: list[T] = []
        try:
            self._turn_to_stand_in()
            with self._store.transaction(write=True) as database:
                self._read(database)
                outcome.append(change(self.tally))
                if changed := self.tally.records != self._saved:
                    write_changes(database, self._saved, self.tally.records)
        except CardcamError:
            if not outcome:
                change(self.tally)
            raise
        if changed:
            self._note_saved()
        return outcome[0]

    def refresh(self) -> None:
        """Take in the gallery's edits, and other windows' counts. It never waits, so it can be polled."""
        self.tally.gallery = self._file.gallery
        if self._store is not self._file:
            self._store.refresh()
        if self._store.revision != self._revision:
            with suppress(Busy), self._store.transaction(write=False, wait=False) as database:
                self._read(database)

    def close(self) -> None:
        """Write what is still unsaved, if that is possible. The gallery stays open."""
        if self.tally.records != self._saved:
            with suppress(CardcamError):
                self.edit(lambda _: None)
        if self._store is not self._file:
            self._store.close()

    def _turn_to_stand_in(self) -> None:
        if self._read_only and self._store is self._file:
            self._store, self._saved, self._revision = GalleryFile(self._stand_in, create=True), Records(), None

    def _take_in(self, records: Records) -> None:
        """Entries keep their ids, so after a crash this can be done again."""

        def take(tally: Tally) -> None:
            entries = {entry.id: tally.followed(entry) for entry in records.entries.values()}
            _apply(tally.records, Records(), Records(records.lists, entries, records.watched))

        self.edit(take)

    def _read(self, database: sqlite3.Connection) -> None:
        self.tally.gallery = self._file.gallery
        if self._store.revision != self._revision:
            stored = read_records(database, self._store.path)
            _apply(merged := stored.copy(), self._saved, self.tally.records)
            self.tally.records, self._saved, self._revision = merged, stored, self._store.revision

    def _note_saved(self) -> None:
        entries = self.tally.records.entries
        for entry in filter(None, differences(self._saved.entries, entries).values()):
            entries[entry.id] = as_stored(entry, self._store.path)
        self._saved = self.tally.records.copy()


def _apply(records: Records, before: Records, after: Records) -> None:
    """Make in `records` the changes that lead from `before` to `after`."""
    watched = differences(before.watched, after.watched)
    _update(
        records.watched, {key: new and joined([*records.watched.get(key, ()), *new]) for key, new in watched.items()}
    )
    _update(records.lists, differences(before.lists, after.lists))
    _update(records.entries, differences(before.entries, after.entries))


def _update(table: dict[K, T], changes: dict[K, T | None]) -> None:
    for key, value in changes.items():
        put(table, key, value)
