"""A connection to whatever gallery is at a path now.

SQLite notices edits by a counter in the file. It misses a copy that is put in the file's place, as sync services do,
and would write its remembered pages into that.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cardcam.gallery.database import check_whole, explained, open_checked, set_waiting, transaction

HELD_BYTES = 64 * 2**20  # A file up to this size is checked whole and held in memory; a larger one is read on demand.

Stamp = tuple[int, ...]


def stamp_of(path: Path) -> Stamp | None:
    """Changes whenever the file is written or replaced. None while there is no file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


class Connection:
    def __init__(self, path: Path) -> None:
        self.stamp = stamp_of(path)
        """Of the file as this connection last knew it."""
        self.database: sqlite3.Connection = open_checked(path)
        self.path = path.absolute()
        self._data_version: int | None = None

    def is_small(self) -> bool:
        (pages,) = self.database.execute("PRAGMA page_count").fetchone()
        (page_bytes,) = self.database.execute("PRAGMA page_size").fetchone()
        return bool(pages * page_bytes <= HELD_BYTES)

    @contextmanager
    def transaction(self, *, write: bool, wait: bool = True) -> Iterator[bool]:
        """Yields whether anyone else may have changed the file since the last transaction that succeeded."""
        with explained(self.path):
            set_waiting(self.database, wait)
            if (stamp := stamp_of(self.path)) and stamp != self.stamp:
                fresh = open_checked(self.path, wait=wait)
                self.database.close()
                self.database, self.stamp, self._data_version = fresh, stamp, None
            with transaction(self.database, write=write):
                if self._data_version is None and self.is_small():
                    check_whole(self.path, self.database)
                (version,) = self.database.execute("PRAGMA data_version").fetchone()
                yield version != self._data_version
            self._data_version = version
            if write:
                self.stamp = stamp_of(self.path)
