"""The tables of a gallery file, mirrored in memory. The caller holds the lock and the transaction."""

import sqlite3
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from weakref import WeakValueDictionary

from cardcam.gallery.cache import erase_features
from cardcam.gallery.connection import Connection
from cardcam.gallery.crops import StoredCrop
from cardcam.gallery.database import PAGE_BYTES, damaged
from cardcam.gallery.model import Gallery, GalleryClass, is_class_name
from cardcam.progress import breathing

_SELECT = """SELECT name, class.id, snapshot.id, digest, width, height, outline
             FROM class JOIN snapshot ON snapshot.class = class.id {} ORDER BY snapshot.id"""
_ADD_SNAPSHOT = "INSERT OR IGNORE INTO snapshot SELECT ?, id, ?, ?, ?, ? FROM class WHERE name = ?"
_DROP_CLASS = "DELETE FROM class WHERE id = :id AND NOT EXISTS (SELECT 1 FROM snapshot WHERE class = :id)"
_DROP_CROP = "DELETE FROM crop WHERE digest = :digest AND NOT EXISTS (SELECT 1 FROM snapshot WHERE digest = :digest)"


@dataclass(frozen=True)
class Row:
    """One snapshot in one class. The ids give their order, and are 0 until the file has chosen them."""

    name: str
    crop: StoredCrop
    class_id: int = 0
    id: int = 0


class Contents:
    def __init__(self, connection: Connection) -> None:
        self._path, self._connection = connection.path, connection
        self.gallery = Gallery()
        self.rows: dict[str, list[Row]] = {}
        self._classes: dict[int, GalleryClass] = {}
        # One object per digest, so that holding its pixels serves every Gallery that was ever handed out.
        self._crops: WeakValueDictionary[str, StoredCrop] = WeakValueDictionary()

    @property
    def _database(self) -> sqlite3.Connection:
        return self._connection.database

    def find(self, row: Row) -> Row | None:
        """The present row with this one's name and snapshot."""
        return next((held for held in self.rows.get(row.name, ()) if held.crop.digest == row.crop.digest), None)

    def read(self, names: Iterable[str] | None = None) -> dict[str, list[Row]]:
        """What the file has under these names, or under any. A class that is gone has no rows."""
        rows: dict[str, list[Row]] = {name: [] for name in (self.rows if names is None else names)}
        if names is None:
            records = self._database.execute(_SELECT.format("")).fetchall()
        else:
            query = _SELECT.format("WHERE name = ?")
            records = [record for name in rows for record in self._database.execute(query, (name,))]
        small = self._connection.is_small()
        for name, class_id, snapshot_id, digest, *shape in breathing(records):
            if name not in self.rows and not is_class_name(name):
                raise damaged(self._path)
            crop = self._crops.get(digest) or self._crops.setdefault(digest, StoredCrop(self._path, digest, *shape))
            if small:
                crop.hold(self._database)
            rows.setdefault(name, []).append(Row(name, crop, class_id, snapshot_id))
        return rows

    def adopt(self, read: dict[str, list[Row]]) -> None:
        """Make `gallery` show what was read. Classes that did not change stay the same objects."""
        changed = {name: rows for name, rows in read.items() if rows != self.rows.get(name, [])}
        dropped = {row.crop.digest for name in changed for row in self.rows.get(name, ())}
        for name in changed.keys() & self.rows.keys():
            del self._classes[self.rows.pop(name)[0].class_id]
        for name, rows in breathing(changed.items()):
            if rows:
                self.rows[name] = rows
                self._classes[rows[0].class_id] = GalleryClass(name, tuple(row.crop.snapshot() for row in rows))
        if changed:
            self.gallery = Gallery(tuple(self._classes[key] for key in sorted(self._classes)))
        erase_features(dropped - {row.crop.digest for rows in changed.values() for row in rows})

    def write(self, remove: list[Row], add: list[Row]) -> list[Row]:
        """Take present rows out of the file and put others in. Returns those that were not in it already."""
        for row in remove:
            row.crop.hold(self._database)  # for undo, and for threads that still work with the old gallery
            self._database.execute("DELETE FROM snapshot WHERE id = ?", (row.id,))
            self._database.execute(_DROP_CLASS, {"id": row.class_id})
        added = [row for row in add if self._insert(row)]
        self._database.executemany(_DROP_CROP, [{"digest": row.crop.digest} for row in remove])
        if remove:
            self._rewrite("class")
            self._rewrite("snapshot")
        return added

    def _rewrite(self, table: str) -> None:
        """`secure_delete` erases a row, but not the copies left in a page from which the row was once moved."""
        records = self._database.execute(f"SELECT * FROM {table}").fetchall()
        self._database.execute(f"DELETE FROM {table}")
        if records:
            self._database.executemany(f"INSERT INTO {table} VALUES ({','.join('?' * len(records[0]))})", records)

    def _insert(self, row: Row) -> bool:
        run, crop = self._database.execute, row.crop
        if not run("SELECT 1 FROM crop WHERE digest = ?", (crop.digest,)).fetchall():
            assert crop.png, "new rows and removed rows hold their pixels"
            # The padding pushes the pixels onto pages of their own, of which SQLite leaves no stale copies.
            run(
                "INSERT INTO crop VALUES (?, ?, ?, ?)", (crop.digest, zlib.crc32(crop.png), bytes(PAGE_BYTES), crop.png)
            )
        for class_id in (row.class_id or None, None):  # its old place, unless another class has taken that
            if not run("SELECT 1 FROM class WHERE name = ?", (row.name,)).fetchall():
                run("INSERT OR IGNORE INTO class VALUES (?, ?)", (class_id, row.name))
        values = (crop.digest, crop.width, crop.height, crop.outline.tobytes(), row.name)
        return any(run(_ADD_SNAPSHOT, (snapshot_id, *values)).rowcount for snapshot_id in (row.id or None, None))
