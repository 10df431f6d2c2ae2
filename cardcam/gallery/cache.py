"""The file in the cache folder that holds what was computed from snapshots, and erasing a snapshot from it.

A feature can be a picture of the object, so it must not outlive its snapshot.
"""

import sqlite3
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from cardcam.folders import cache_folder
from cardcam.gallery.database import PAGE_BYTES

FILES = "features-*.sqlite"
BARRED_SECONDS = 600  # Work that began before a deletion may end after it, and would store the features again.
_ERASING_WAIT = 2.0  # seconds, for another process's write

_SCHEMA = """PRAGMA synchronous = OFF; PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS features (key TEXT PRIMARY KEY, padding BLOB, data BLOB);
    CREATE TABLE IF NOT EXISTS barred (digest TEXT PRIMARY KEY, until REAL)"""
_STORE = """INSERT OR REPLACE INTO features SELECT :key, zeroblob(:padding), :data
    WHERE NOT EXISTS (SELECT 1 FROM barred WHERE digest = :digest AND until > :now)"""


def key_of(digest: str, recipe: str) -> str:
    return f"{digest} {recipe}"


@contextmanager
def open_cache(path: Path, wait: float) -> Iterator[sqlite3.Connection]:
    """One transaction."""
    with closing(sqlite3.connect(path, timeout=wait)) as database, database:
        database.executescript(_SCHEMA)
        yield database


def store(database: sqlite3.Connection, features: Mapping[tuple[str, str], bytes]) -> None:
    """Takes each feature by digest and recipe."""
    now = time.time()
    for (digest, recipe), data in features.items():
        # As in a gallery, the padding pushes pictures onto pages of which SQLite leaves no stale copies.
        padding = PAGE_BYTES if len(data) > PAGE_BYTES else 0
        row = {"key": key_of(digest, recipe), "padding": padding, "data": data, "digest": digest, "now": now}
        database.execute(_STORE, row)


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
