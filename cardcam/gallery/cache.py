"""The file in the cache folder that holds what was computed from snapshots, and erasing a snapshot from it.

Features lie side by side in blocks, so that a large gallery's are read in a few hundred pieces.
A feature can be a picture of the object, so it must not outlive its snapshot.
"""

import json
import sqlite3
import time
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from cardcam.folders import cache_folder

FILES = "features-*.sqlite"
BARRED_SECONDS = 600  # Work that began before a deletion may end after it, and would store the features again.
_ERASING_WAIT = 2.0  # seconds, for another process's write
_PAGE_BYTES = 4096
_NAMES_AT_ONCE = 500

# A block never changes and its key is never used again, so reading needs no lock from one statement to the next.
_SCHEMA = f"""PRAGMA page_size = {_PAGE_BYTES}; PRAGMA synchronous = OFF; PRAGMA secure_delete = ON;
    PRAGMA cache_size = -16000;
    CREATE TABLE IF NOT EXISTS features (
        key INTEGER PRIMARY KEY AUTOINCREMENT, layout TEXT, count INTEGER, crc32 INTEGER, padding BLOB, data BLOB);
    CREATE TABLE IF NOT EXISTS slots (feature TEXT PRIMARY KEY, block INTEGER, slot INTEGER) WITHOUT ROWID;
    CREATE INDEX IF NOT EXISTS slots_block ON slots (block);
    CREATE TABLE IF NOT EXISTS barred (digest TEXT PRIMARY KEY, until REAL)"""
_LOCATE = """SELECT json_group_array(wanted.key), json_group_array(block), json_group_array(slot)
    FROM json_each(?) AS wanted CROSS JOIN slots ON feature = wanted.value"""


@contextmanager
def open_cache(path: Path, wait: float) -> Iterator[sqlite3.Connection]:
    """One transaction."""
    with closing(sqlite3.connect(path, timeout=wait)) as database, database:
        database.executescript(_SCHEMA)
        yield database


def locate(database: sqlite3.Connection, recipe: str, digests: Sequence[str]) -> dict[int, dict[int, int]]:
    """For each block that has some of these features: their slots in it, by their places in `digests`."""
    found: dict[int, dict[int, int]] = defaultdict(dict)
    for start in range(0, len(digests), _NAMES_AT_ONCE):
        names = json.dumps([_name(digest, recipe) for digest in digests[start : start + _NAMES_AT_ONCE]])
        (columns,) = database.execute(_LOCATE, (names,)).fetchall()
        for place, block, slot in zip(*map(json.loads, columns), strict=True):
            found[block][start + place] = slot
    return found


def read_block(database: sqlite3.Connection, block: int) -> tuple[str, int, bytes] | None:
    """Its features' layout, their number and their data. None if it is gone or damaged."""
    query = "SELECT layout, count, data, crc32 FROM features WHERE key = ?"
    for layout, count, data, crc32 in database.execute(query, (block,)).fetchall():
        if isinstance(data, bytes) and _checksum(layout, count, data) == crc32:
            return layout, count, data
    return None


def store(database: sqlite3.Connection, recipe: str, layout: str, features: Mapping[str, bytes]) -> None:
    """Takes features of one layout, by digest."""
    database.execute("DELETE FROM barred WHERE until < ?", (time.time(),))  # which also takes the lock
    is_barred = "SELECT 1 FROM barred WHERE digest = ?"
    if digests := [digest for digest in features if not database.execute(is_barred, (digest,)).fetchall()]:
        names = [_name(digest, recipe) for digest in digests]
        _erase(database, zip(names, names, strict=True))
        block = _add_block(database, layout, len(digests), b"".join(features[digest] for digest in digests))
        rows = [(name, block, slot) for slot, name in enumerate(names)]
        database.executemany("INSERT INTO slots VALUES (?, ?, ?)", rows)


def erase_features(digests: Collection[str]) -> None:
    """Erase all that was computed from these snapshots."""
    until = time.time() + BARRED_SECONDS

    def erase(database: sqlite3.Connection) -> None:
        database.executemany("INSERT OR REPLACE INTO barred VALUES (?, ?)", [(digest, until) for digest in digests])
        _erase(database, map(_names_of, digests))

    if digests:
        _edit_or_delete(erase)


def keep_only(digests: Collection[str]) -> None:
    """Erase all that was computed from any other snapshots."""

    def erase(database: sqlite3.Connection) -> None:
        present = database.execute("SELECT DISTINCT substr(feature, 1, instr(feature, ' ') - 1) FROM slots").fetchall()
        _erase(database, (_names_of(digest) for (digest,) in present if digest not in digests))

    _edit_or_delete(erase)


def _edit_or_delete(edit: Callable[[sqlite3.Connection], None]) -> None:
    """A cache that cannot be edited is deleted."""
    with suppress(OSError):
        for path in cache_folder().glob(FILES):
            try:
                with open_cache(path, _ERASING_WAIT) as database:
                    edit(database)
            except sqlite3.Error:
                path.unlink(missing_ok=True)


def _names_of(digest: str) -> tuple[str, str]:
    """The range of names of a snapshot's features."""
    return _name(digest, ""), _name(digest, "\U0010ffff")


def _erase(database: sqlite3.Connection, name_ranges: Iterable[tuple[str, str]]) -> None:
    """Each block that had such a feature gives way to a copy with zeros in its place."""
    emptied = defaultdict(list)
    for names in name_ranges:
        for block, slot in database.execute("SELECT block, slot FROM slots WHERE feature BETWEEN ? AND ?", names):
            emptied[block].append(slot)
    for block, slots in emptied.items():
        content = read_block(database, block)
        database.execute("DELETE FROM features WHERE key = ?", (block,))
        database.executemany("DELETE FROM slots WHERE block = ? AND slot = ?", [(block, slot) for slot in slots])
        if content and database.execute("SELECT 1 FROM slots WHERE block = ? LIMIT 1", (block,)).fetchall():
            layout, count, data = content
            rest, size = bytearray(data), len(data) // count
            for slot in slots:
                rest[slot * size : (slot + 1) * size] = bytes(size)
            copy = _add_block(database, layout, count, bytes(rest))
            database.execute("UPDATE slots SET block = ? WHERE block = ?", (copy, block))


def _add_block(database: sqlite3.Connection, layout: str, count: int, data: bytes) -> int | None:
    # As in a gallery, the padding pushes the data onto pages of which SQLite leaves no stale copies.
    row = layout, count, _checksum(layout, count, data), _PAGE_BYTES, data
    return database.execute("INSERT INTO features VALUES (NULL, ?, ?, ?, zeroblob(?), ?)", row).lastrowid


def _name(digest: str, recipe: str) -> str:
    return f"{digest} {recipe}"


def _checksum(layout: object, count: object, data: bytes) -> int:
    return zlib.crc32(data, zlib.crc32(f"{layout} {count}".encode()))
