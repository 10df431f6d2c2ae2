"""An open gallery file. Every edit is on disk when it returns, and can be undone."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from cardcam.errors import CardcamError
from cardcam.gallery import database
from cardcam.gallery.connection import Connection, Stamp, stamp_of
from cardcam.gallery.contents import Contents, DetailChanges, Row
from cardcam.gallery.crops import StoredCrop
from cardcam.gallery.database import Busy, explained
from cardcam.gallery.details import Details, tidy_fields
from cardcam.gallery.model import Gallery, Snapshot, checked_snapshot, class_name
from cardcam.gallery.portrait import turned_snapshot
from cardcam.gallery.sweeping import remember, sweep
from cardcam.wording import counted

SUFFIX = ".cardcam"
BATCH_SECONDS = 0.5  # A long import is written this often, so that a crash costs little and others get their turn.


@dataclass(frozen=True)
class _Edit:
    """Every edit takes some rows out and puts some in, so undoing it is the same with the two swapped."""

    title: str
    removed: list[Row] = field(default_factory=list)
    added: list[Row] = field(default_factory=list)
    details: DetailChanges = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.removed or self.added or self.details)


def _tidied(details: Details) -> Details:
    return replace(details, fields=tidy_fields(details.fields))


class GalleryFile:
    """A gallery on disk. Any thread may use it, and other programs may edit the same file meanwhile."""

    def __init__(self, path: Path | str, *, create: bool = False) -> None:
        """Open a gallery. With `create`, make an empty one if there is no such file."""
        self.path = Path(path)
        self._done: list[_Edit] = []
        self._undone: list[_Edit] = []
        self._unreadable: Stamp | None = None
        self._lock = threading.RLock()
        with explained(self.path):
            if create and not self.path.exists():
                database.create(self.path)
        self._connection = Connection(self.path)
        self.path = self._connection.path
        self._contents = Contents(self._connection)
        try:
            with self.transaction(write=False):
                pass
        except BaseException:
            self._connection.database.close()
            raise
        sweep(self.path)

    @property
    def gallery(self) -> Gallery:
        """The classes as of the last edit or `refresh`. Classes that did not change stay the same objects."""
        return self._contents.gallery

    def add(self, name: str, snapshot: Snapshot) -> bool:
        """Give a class, new or not, a snapshot. False if it has that very snapshot already."""
        return bool(self.add_all([(name, checked_snapshot(snapshot))], f"Enroll {class_name(name)}"))

    def add_all(self, snapshots: Iterable[tuple[str, Snapshot]], title: str = "Enroll") -> int:
        """Add (name, snapshot) pairs as one edit, and count those that were new.

        A list or tuple is written whole or not at all. Any other iterable may be slow and long: it is written in
        batches, and what it yielded before raising is kept.
        """
        edit = _Edit(title)
        rows = (Row(class_name(name), StoredCrop.of(checked_snapshot(each), self.path)) for name, each in snapshots)
        if isinstance(snapshots, list | tuple):
            self._extend(edit, list(rows))
            return len(edit.added)
        try:
            self._extend_in_batches(edit, rows)
        except CardcamError as error:
            if not edit.added:
                raise
            raise CardcamError(f"{error} It keeps the {counted(len(edit.added), 'snapshot')} added so far.") from error
        return len(edit.added)

    def rename(self, old: str, new: str) -> None:
        new = class_name(new)
        with self._editing(f"Rename {old}") as edit:
            rows = self._rows_of(old)
            if new == rows[0].name:
                return
            if new in self._contents.class_ids:
                raise CardcamError(f"There is already a class called {new}; choose another name.")
            self._apply(edit, rows, [replace(row, name=new) for row in rows])

    def reassign(self, names: Mapping[str, str], title: str = "Rename classes") -> None:
        """Give several classes other names at once, as one edit. That swaps or shifts names, or merges classes.

        A name that stays in use keeps its place in the gallery.
        """
        with self._editing(title) as edit:
            moves = [(row, class_name(new)) for old, new in names.items() for row in self._rows_of(old)]
            places = self._contents.class_ids
            moves = [(row, new) for row, new in moves if new != row.name]
            added = [replace(row, name=new, class_id=places.get(new, row.class_id)) for row, new in moves]
            # A new name goes in last, or it could take the place of one that is only changing hands.
            self._apply(edit, [row for row, _ in moves], sorted(added, key=lambda row: row.name not in places))

    def remove(self, *names: str) -> None:
        """Delete classes, as one edit."""
        with self._editing(f"Delete {names[0]}" if len(names) == 1 else f"Delete {len(names)} classes") as edit:
            self._apply(edit, [row for name in dict.fromkeys(names) for row in self._rows_of(name)], [])

    def remove_snapshot(self, name: str, snapshot: Snapshot) -> None:
        """A class goes with its last snapshot."""
        with self._editing(f"Delete a snapshot of {name}") as edit:
            self._apply(edit, [row for row in self._rows_of(name) if row.crop.digest == snapshot.digest], [])

    def move_snapshots(self, old: str, snapshots: Iterable[Snapshot], new: str) -> None:
        """Take snapshots from one class to another, new or not, as one edit."""
        new, digests = class_name(new), {snapshot.digest for snapshot in snapshots}
        with self._editing(f"Move {old} to {new}") as edit:
            rows = [row for row in self._rows_of(old) if row.crop.digest in digests]
            self._apply(edit, rows, [replace(row, name=new) for row in rows])

    def turn_snapshot(self, name: str, snapshot: Snapshot, turns: int) -> None:
        """Turn a snapshot clockwise by quarter turns. It keeps its place, and gets a new digest."""
        crop = StoredCrop.of(turned_snapshot(snapshot, turns), self.path)
        with self._editing(f"Turn a snapshot of {name}") as edit:
            rows = [row for row in self._rows_of(name) if row.crop.digest == snapshot.digest]
            self._apply(edit, rows, [replace(row, crop=crop) for row in rows])

    def set_fields(self, name: str, fields: Mapping[str, str]) -> None:
        """Give a class these fields in place of those that it has."""
        self.change_details(name, lambda details: replace(details, fields=fields))

    def change_details(self, name: str, change: Callable[[Details], Details]) -> None:
        """`change` gets a class's details as they are in the file now."""
        with self._editing(f"Edit {name}") as edit:
            name = self._rows_of(name)[0].name
            self._apply(edit, [], [], {name: _tidied(change(self._contents.details_of(name)))})

    def set_details(self, details: Mapping[str, Details], title: str, *, with_last: bool = False) -> None:
        """Give classes other details, as one edit. `with_last`, it is undone together with the one before."""
        with self._lock:
            joined = with_last and self._done[-1:]
            with self._editing(title, remember=not joined) as edit:
                self._apply(edit, [], [], {name: _tidied(each) for name, each in details.items()})
            if joined:
                joined[0].details.update(edit.details)

    @property
    def undo_title(self) -> str | None:
        """What `undo` would take back, such as "Rename QH"."""
        return next((edit.title for edit in self._done[-1:]), None)

    @property
    def redo_title(self) -> str | None:
        return next((edit.title for edit in self._undone[-1:]), None)

    def undo(self) -> str | None:
        """Take back the last edit made through this object. Returns its title, or None if there is none."""
        return self._reverse(self._done, self._undone)

    def redo(self) -> str | None:
        return self._reverse(self._undone, self._done)

    def refresh(self) -> bool:
        """Take in other programs' edits, and tell whether `gallery` changed. It never waits, so it can be polled."""
        if not self._lock.acquire(blocking=False):
            return False
        before, stamp = self.gallery, stamp_of(self.path)
        try:
            with self.transaction(write=False, wait=False):
                pass
        except Busy:
            pass
        except CardcamError:
            if stamp == self._unreadable:
                raise
            self._unreadable = stamp  # A file that still changes may be a copy in the making, and not damaged.
        finally:
            self._lock.release()
        return self.gallery is not before

    def refreshed(self) -> Gallery:
        """`gallery` after a `refresh`. Of a file that can no longer be read, it is as it last was."""
        with suppress(CardcamError):
            self.refresh()
        return self.gallery

    def copy_to(self, path: Path) -> "GalleryFile":
        """Write a copy as a new file, and open that."""
        if path.exists():
            raise CardcamError(f"{path} already exists; choose another name.")
        with self.transaction(write=False):
            database.create(path, self._connection.database)
        return GalleryFile(path)

    @contextmanager
    def transaction(self, *, write: bool, wait: bool = True) -> Iterator[sqlite3.Connection]:
        """Within it, memory and file agree. The tally reads and writes its tables through this."""
        with self._lock, self._connection.transaction(write=write, wait=wait) as changed:
            if changed:
                self._contents.revision += 1
                self._contents.adopt(self._contents.read())
            yield self._connection.database

    @property
    def revision(self) -> int:
        """Rises whenever an edit of the classes, or another program, may have changed the tally's tables."""
        return self._contents.revision

    def close(self) -> None:
        """Galleries taken from this file stay usable."""
        with self._lock:
            self._connection.database.close()
            remember(self.path, self._connection.stamp)  # its own edits have erased what they had to

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _rows_of(self, name: str) -> list[Row]:
        if rows := self._contents.rows_of(name) or self._contents.rows_of(class_name(name)):
            return rows
        raise CardcamError(f"{self.path.name} has no class called {name}; check the spelling in its list of classes.")

    def _apply(
        self, edit: _Edit, remove: list[Row], add: list[Row], details: Mapping[str, Details] | None = None
    ) -> None:
        edit.removed.extend(remove)
        edit.added.extend(self._contents.write(remove, add))
        edit.details.update(self._contents.follow(remove, add, details or {}))

    def _extend(self, edit: _Edit, rows: list[Row]) -> None:
        """Write more rows of an edit that may already be in the history."""
        with self._lock:
            with self._editing(edit.title, remember=False) as part:
                self._apply(part, [], rows)
            if part.added:
                # The crops as read back, which hold no pixels if the gallery is large.
                crops = {name: self._contents.crops_of(name) for name in {row.name for row in part.added}}
                edit.added.extend(Row(row.name, crops[row.name][row.crop.digest]) for row in part.added)
                self._done[:] = [*(earlier for earlier in self._done if earlier is not edit), edit]
                self._undone.clear()

    def _extend_in_batches(self, edit: _Edit, rows: Iterable[Row]) -> None:
        batch: list[Row] = []
        due = time.monotonic() + BATCH_SECONDS
        try:
            for row in rows:
                batch.append(row)
                if time.monotonic() > due:
                    full, batch = batch, []
                    self._extend(edit, full)
                    due = time.monotonic() + BATCH_SECONDS
        finally:
            if batch:
                self._extend(edit, batch)

    def _reverse(self, source: list[_Edit], target: list[_Edit]) -> str | None:
        with self._lock:
            if not source:
                return None
            last = source[-1]
            with self._editing(last.title, remember=False) as inverse:
                added = {(row.name, row.crop.digest) for row in last.added}
                names = dict.fromkeys(row.name for row in last.added)
                rows = (row for name in names for row in self._contents.rows_of(name))
                present = [row for row in rows if (row.name, row.crop.digest) in added]
                described = all(self._contents.details_of(name) == now for name, (_, now) in last.details.items())
                if len(present) < len(last.added) or not described:
                    source.pop()
                    raise CardcamError(f"Another program has changed that class, so “{last.title}” stays as it is.")
                self._apply(inverse, present, last.removed, {name: old for name, (old, _) in last.details.items()})
            source.pop()
            target.append(inverse)
            return last.title

    @contextmanager
    def _editing(self, title: str, *, remember: bool = True) -> Iterator[_Edit]:
        """One transaction. Memory changes only once the file has."""
        edit = _Edit(title)
        with self._lock:
            with self.transaction(write=True):
                yield edit
                changes = self._contents.read([*(row.name for row in edit.removed + edit.added), *edit.details])
            self._contents.adopt(changes)
            if remember and edit:
                self._done.append(edit)
                self._undone.clear()
