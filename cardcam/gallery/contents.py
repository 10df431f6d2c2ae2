"""The tables of a gallery file, mirrored in memory. The caller holds the lock and the transaction."""

import sqlite3
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

from cardcam.gallery.cache import erase_features
from cardcam.gallery.connection import Connection
from cardcam.gallery.counts import follow_edit
from cardcam.gallery.crops import JPEG_START, StoredCrop, has_alpha
from cardcam.gallery.database import admit_jpeg, damaged, is_current, migrate, rewrite
from cardcam.gallery.detail_rows import read_details, write_details
from cardcam.gallery.details import NO_DETAILS, Details
from cardcam.gallery.model import Gallery, GalleryClass, Snapshot, is_class_name
from cardcam.imaging.geometry import corners_of, is_round

_SELECT = """SELECT class.id, name, digest, width, height, outline
             FROM class CROSS JOIN snapshot ON snapshot.class = class.id {} ORDER BY class.id, snapshot.id"""
_ADD_CROP = "INSERT INTO crop SELECT ?, ?, zeroblob(page_size), ? FROM pragma_page_size"
_ADD_SNAPSHOT = "INSERT OR IGNORE INTO snapshot SELECT ?, id, ?, ?, ?, ? FROM class WHERE name = ?"
_DROP_CLASS = "DELETE FROM class WHERE id = :id AND NOT EXISTS (SELECT 1 FROM snapshot WHERE class = :id)"
_DROP_CROP = "DELETE FROM crop WHERE digest = :digest AND NOT EXISTS (SELECT 1 FROM snapshot WHERE digest = :digest)"

DetailChanges = dict[str, tuple[Details, Details]]
"""Each class's details before and after an edit."""


@dataclass(frozen=True, slots=True)
class Row:
    """One snapshot in one class. The ids give their order, and are 0 until the file has chosen them."""

    name: str
    crop: StoredCrop
    class_id: int = 0
    id: int = 0


@dataclass(frozen=True)
class Changes:
    """Where the file differs from memory."""

    outdated: list[str]
    fresh: dict[int, GalleryClass]
    """By id."""


class Contents:
    def __init__(self, connection: Connection) -> None:
        self._path, self._connection = connection.path, connection
        self.gallery = Gallery()
        self.class_ids: dict[str, int] = {}
        self.revision = 0
        """Rises whenever the tally's tables may have changed under their reader."""
        self._classes: dict[int, GalleryClass] = {}

    @property
    def _database(self) -> sqlite3.Connection:
        return self._connection.database

    def crops_of(self, name: str) -> dict[str, StoredCrop]:
        """By digest. They are the very objects that every Gallery has, so holding their pixels serves all of those."""
        snapshots = self._classes[self.class_ids[name]].snapshots if name in self.class_ids else ()
        return {each.digest: each.stored for each in snapshots if isinstance(each.stored, StoredCrop)}

    def details_of(self, name: str) -> Details:
        return self._classes[self.class_ids[name]].details if name in self.class_ids else NO_DETAILS

    def rows_of(self, name: str) -> list[Row]:
        crops, class_id = self.crops_of(name), self.class_ids.get(name, 0)
        records = self._database.execute("SELECT id, digest FROM snapshot WHERE class = ? ORDER BY id", (class_id,))
        return [Row(name, crops[digest], class_id, snapshot_id) for snapshot_id, digest in records]

    def read(self, names: Iterable[str] | None = None) -> Changes:
        """Compare the classes with these names, or all of them."""
        unconfirmed = dict.fromkeys(self.class_ids if names is None else names)
        known = {
            each.digest: each
            for name in unconfirmed
            if name in self.class_ids
            for each in self._classes[self.class_ids[name]].snapshots
        }
        if names is None:
            records: Iterable[tuple[int, str, str, object, object, object]] = self._database.execute(_SELECT.format(""))
        else:
            query = _SELECT.format("WHERE name = ?")
            records = [record for name in unconfirmed for record in self._database.execute(query, (name,))]
        fresh, small = {}, self._connection.is_small()
        solid = self._solid_digests()
        all_details = read_details(self._database, self._path, None if names is None else unconfirmed)
        for (class_id, name), group in groupby(records, itemgetter(0, 1)):
            snapshots = tuple([known.get(record[2]) or self._snapshot(record[2:], small, solid) for record in group])
            present, details = self._classes.get(class_id), all_details.get(name, NO_DETAILS)
            if present and (present.name, present.snapshots, present.details) == (name, snapshots, details):
                del unconfirmed[name]
            elif is_class_name(name):
                fresh[class_id] = GalleryClass(name, snapshots, details)
            else:
                raise damaged(self._path)
        return Changes([name for name in unconfirmed if name in self.class_ids], fresh)

    def adopt(self, changes: Changes) -> None:
        """Make `gallery` show what was read. Classes that did not change stay the same objects."""
        outdated = [self._classes.pop(self.class_ids.pop(name)) for name in changes.outdated]
        self._classes |= changes.fresh
        self.class_ids |= {entry.name: class_id for class_id, entry in changes.fresh.items()}
        if outdated or changes.fresh:
            self.gallery = Gallery(tuple(map(self._classes.__getitem__, sorted(self._classes))))
        if dropped := {each.digest for entry in outdated for each in entry.snapshots}:
            erase_features(dropped - {each.digest for entry in changes.fresh.values() for each in entry.snapshots})

    def write(self, remove: list[Row], add: list[Row]) -> list[Row]:
        """Take present rows out of the file and put others in. Returns those that were not in it already."""
        for row in remove:
            row.crop.hold(self._database)  # for undo, and for threads that still work with the old gallery
            self._database.execute("DELETE FROM snapshot WHERE id = ?", (row.id,))
            self._database.execute(_DROP_CLASS, {"id": row.class_id})
        added = [row for row in add if self._insert(row)]
        if remove:
            rewrite(self._database, "class")
            if self._database.executemany(_DROP_CROP, [{"digest": row.crop.digest} for row in remove]).rowcount:
                rewrite(self._database, "snapshot")
            if any(row.crop.solid for row in remove):
                self._database.execute("DELETE FROM solid WHERE digest NOT IN (SELECT digest FROM crop)")
                rewrite(self._database, "solid")
        return added

    def follow(self, remove: list[Row], add: list[Row], wanted: Mapping[str, Details]) -> DetailChanges:
        """After `write`, give classes the `wanted` details, and let counts and other details follow the rows.

        A name that stays in use keeps its details. One that does not hands them on, as in renaming and merging.
        """
        targets = {row.crop.digest: row.name for row in add}
        moved = {(row.name, row.crop.digest): targets[row.crop.digest] for row in remove if row.crop.digest in targets}
        deleted = {(row.name, row.crop.digest) for row in remove} - moved.keys()
        enrolled = {row.name for row in add} - self.class_ids.keys() - set(moved.values())
        recounted = follow_edit(self._database, moved, deleted, enrolled)
        self.revision += recounted

        sources = {row.name for row in remove}
        after = {name: NO_DETAILS for name in sources if not self._has_class(name)}
        for (old, _), new in moved.items():
            if old in after and new not in sources:
                after[new] = after.get(new, self.details_of(new)).filled_from(self.details_of(old))
        after |= {name: details for name, details in wanted.items() if self._has_class(name)}
        changes = {name: (self.details_of(name), new) for name, new in after.items() if new != self.details_of(name)}
        if changes:
            write_details(self._database, changes)
        if remove and is_current(self._database):
            for table in ["detail"] * bool(changes) + ["entry"] * recounted:
                rewrite(self._database, table)
        return changes

    def _has_class(self, name: str) -> bool:
        return bool(self._database.execute("SELECT 1 FROM class WHERE name = ?", (name,)).fetchall())

    def _solid_digests(self) -> set[object] | None:
        """None for an earlier version, which marks none."""
        if not is_current(self._database):
            return None
        return {digest for (digest,) in self._database.execute("SELECT digest FROM solid")}

    def _snapshot(
        self, record: tuple[object, object, object, object], hold: bool, solid: set[object] | None
    ) -> Snapshot:
        crop = StoredCrop(self._path, *record, record[0] in (solid or ()))
        if solid is None and len(crop.outline) > 4:  # its release named any shape in a room too, as the model now does
            crop.solid = corners_of(crop.outline) is None and not is_round(crop.outline)
        if hold:
            crop.hold(self._database)
        return crop.snapshot()

    def _insert(self, row: Row) -> bool:
        run, crop = self._database.execute, row.crop
        if not run("SELECT 1 FROM crop WHERE digest = ?", (crop.digest,)).fetchall():
            assert crop.image, "new rows and removed rows hold their pixels"
            if crop.image.startswith(JPEG_START):
                admit_jpeg(self._database)
            elif has_alpha(crop.image):
                migrate(self._database)
            # The padding pushes the pixels onto pages of their own, of which SQLite leaves no stale copies.
            run(_ADD_CROP, (crop.digest, zlib.crc32(crop.image), crop.image))
            if crop.solid:
                migrate(self._database)
                run("INSERT OR IGNORE INTO solid VALUES (?)", (crop.digest,))
        for class_id in (row.class_id or None, None):  # its old place, unless another class has taken that
            if not self._has_class(row.name):
                run("INSERT OR IGNORE INTO class VALUES (?, ?)", (class_id, row.name))
        values = (crop.digest, crop.width, crop.height, crop.outline.tobytes(), row.name)
        return any(run(_ADD_SNAPSHOT, (snapshot_id, *values)).rowcount for snapshot_id in (row.id or None, None))
