"""The file in the cache folder that holds what was computed from snapshots, and erasing a snapshot from it.

A feature can be a picture of the object, so it must not outlive its snapshot.
"""

import sqlite3
import time
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from cardcam.folders import cache_folder

FILES = "features-*.sqlite"
BARRED_SECONDS = 600  # Work that began before a deletion may end after it, and would store the features again.
_ERASING_WAIT = 2.0  # seconds, for another process's write
_PAGE_BYTES = 4096

_SCHEMA = f"""PRAGMA page_size = {_PAGE_BYTES}; PRAGMA synchronous = OFF; PRAGMA secure_delete = ON;
    PRAGMA cache_size = -16000;
    CREATE TABLE IF NOT EXISTS features (key TEXT PRIMARY KEY, layout TEXT, crc32 INTEGER, padding BLOB, data BLOB);
    CREATE TABLE IF NOT EXISTS barred (digest TEXT PRIMARY KEY, until REAL)"""
_STORE = """INSERT OR REPLACE INTO features SELECT :key, :layout, :crc32, zeroblob(:padding), :data
    WHERE NOT EXISTS (SELECT 1 FROM barred WHERE digest = :digest AND until > :now)"""


def key_of(digest: str, recipe: str) -> str:
    return f"{digest} {recipe}"


@contextmanager
def open_cache(path: Path, wait: float) -> Iterator[sqlite3.Connection]:
    """One transaction."""
    with closing(sqlite3.connect(path, timeout=wait)) as database, database:
        database.executescript(_SCHEMA)
        yield database


def store(database: sqlite3.Connection, recipe: str, features: Mapping[str, tuple[str, bytes]]) -> None:
    """Takes each feature's layout and data, by digest."""
    now = time.time()
    for digest, (layout, data) in features.items():
        # As in a gallery, the padding pushes pictures onto pages of which SQLite leaves no stale copies.
        padding = _PAGE_BYTES if len(data) > _PAGE_BYTES else 0
        row = {"key": key_of(digest, recipe), "layout": layout, "crc32": checksum(layout, data), "data": data}
        database.execute(_STORE, row | {"padding": padding, "digest": digest, "now": now})


def checksum(layout: str, data: bytes) -> int:
    return zlib.crc32(data, zlib.crc32(layout.encode()))


def erase_features(digests: Collection[str]) -> None:
    """Erase all that was computed from these snapshots. A cache that cannot be edited is deleted."""
    now = time.time()
    with suppress(OSError):
        for path in cache_folder().glob(FILES) if digests else ():
            try:
                with open_cache(path, _ERASING_WAIT) as database:
                    database.execute("DELETE FROM barred WHERE until < ?", (now,))
                    for digest in digests:
                        database.execute("INSERT OR REPLACE INTO barred VALUES (?, ?)", (digest, now + BARRED_SECONDS))
                        keys = key_of(digest, ""), key_of(digest, "\U0010ffff")
                        database.execute("DELETE FROM features WHERE key BETWEEN ? AND ?", keys)
            except sqlite3.Error:
                path.unlink(missing_ok=True)
