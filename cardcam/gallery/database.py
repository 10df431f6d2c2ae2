"""The SQLite file under a gallery: its layout, and creating and opening it safely. See docs/gallery-format.md."""

import os
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from cardcam.errors import CardcamError, reason

SUFFIX = ".cardcam"
APPLICATION_ID = int.from_bytes(b"Ccam")
FORMAT_VERSION = 3
BUSY_TIMEOUT = 10.0  # seconds to wait for another program's edit
PAGE_BYTES = 2048  # every crop is padded by a page, and a small scan has only a few
READING_CACHE, WRITING_CACHE = 2000, 40_000  # kilobytes; a page is read once, but an edit may rewrite a whole table
MAX_VALUE_BYTES = 4 * 2**20  # twice the largest crop, stored raw

# Ids are never used again, so an undone deletion gets its old place back.
_VERSION_2_SCHEMA = (
    "CREATE TABLE class (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE)",
    "CREATE TABLE crop (digest TEXT PRIMARY KEY NOT NULL, crc32 INTEGER NOT NULL, padding BLOB, image BLOB NOT NULL)",
    "CREATE TABLE snapshot (id INTEGER PRIMARY KEY AUTOINCREMENT, class INTEGER NOT NULL REFERENCES class,"
    " digest TEXT NOT NULL REFERENCES crop, width INTEGER NOT NULL, height INTEGER NOT NULL, outline BLOB NOT NULL,"
    " UNIQUE (class, digest))",
    "CREATE INDEX snapshot_digest ON snapshot (digest)",
)
_VERSION_3_TABLES = (
    "CREATE TABLE attachment (digest TEXT PRIMARY KEY NOT NULL, padding BLOB, content BLOB NOT NULL)",
    "CREATE TABLE detail (class TEXT PRIMARY KEY NOT NULL REFERENCES class (name), fields TEXT NOT NULL,"
    " picture TEXT REFERENCES attachment, sound TEXT REFERENCES attachment)",
    "CREATE TABLE list (id TEXT PRIMARY KEY NOT NULL, name TEXT NOT NULL)",
    "CREATE TABLE entry (id TEXT PRIMARY KEY NOT NULL, list TEXT NOT NULL, time REAL NOT NULL, label TEXT,"
    " snapshot TEXT NOT NULL, count INTEGER NOT NULL, foil INTEGER NOT NULL, condition TEXT NOT NULL,"
    " candidates TEXT NOT NULL, seen TEXT, picture TEXT REFERENCES attachment)",
    "CREATE TABLE watched (list TEXT NOT NULL, recording TEXT NOT NULL, spans TEXT NOT NULL,"
    " PRIMARY KEY (list, recording))",
    "CREATE TABLE solid (digest TEXT PRIMARY KEY NOT NULL)",
)
SCHEMA = _VERSION_2_SCHEMA + _VERSION_3_TABLES
_SCHEMAS = {
    1: {statement.replace(" image ", " png ") for statement in _VERSION_2_SCHEMA},
    2: set(_VERSION_2_SCHEMA),
    3: set(SCHEMA),
}


def create(path: Path, original: sqlite3.Connection | None = None) -> None:
    """Make an empty gallery, or a copy of `original`, unless the file exists. It appears whole or not at all."""
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    journal = path.with_name(f"{path.name}-journal")
    with explained(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        if journal.exists() and not path.exists():
            journal.unlink()  # SQLite would play a deleted gallery's journal back into the new one.
        draft.touch()
        try:
            with closing(sqlite3.connect(draft, isolation_level=None)) as database:
                database.execute("PRAGMA fullfsync = ON")
                if original:
                    original.backup(database)
                else:
                    database.executescript(
                        f"PRAGMA page_size = {PAGE_BYTES}; PRAGMA auto_vacuum = FULL; BEGIN;"
                        f"PRAGMA application_id = {APPLICATION_ID};"
                        f"PRAGMA user_version = {FORMAT_VERSION}; {';'.join(SCHEMA)}; COMMIT"
                    )
            try:
                os.link(draft, path)  # Unlike a rename, this never replaces what another program just made.
            except OSError:
                if not path.exists():  # Memory sticks have no links.
                    draft.rename(path)
        finally:
            draft.unlink(missing_ok=True)


def open_checked(path: Path, *, wait: bool = True) -> sqlite3.Connection:
    """Connect to a gallery of this format or an earlier one. Any other file is refused and left untouched."""
    with explained(path):
        if not path.exists():
            raise CardcamError(f"There is no gallery {path}; check the name, or enroll something to create it.")
        if not path.is_file():
            raise _foreign(path)
        _check_header(path)
        database = connect(path)
        try:
            set_waiting(database, wait)
            # A trigger or view would be someone else's code, run by our queries.
            with transaction(database, write=False):
                layout = database.execute(
                    "SELECT sql FROM sqlite_master WHERE sql NOT NULL AND name != 'sqlite_sequence'"
                )
                if {sql for (sql,) in layout.fetchall()} != _SCHEMAS.get(_version(database)):
                    raise damaged(path)
            database.executescript("PRAGMA secure_delete = ON; PRAGMA synchronous = EXTRA")
            # A large gallery's tables are rewritten in memory, and leave nothing in a temporary file.
            database.execute("PRAGMA temp_store = MEMORY")
        except BaseException:
            database.close()
            raise
        return database


def is_current(database: sqlite3.Connection) -> bool:
    """Whether it has the tables of details, of the tally and of solid things."""
    return _version(database) == FORMAT_VERSION


def migrate(database: sqlite3.Connection) -> None:
    """Bring an earlier version up to date, as part of the caller's transaction. No row changes."""
    if _version(database) == 1:
        database.execute("ALTER TABLE crop RENAME COLUMN png TO image")
    if not is_current(database):
        for statement in _VERSION_3_TABLES:
            database.execute(statement)
        database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def admit_jpeg(database: sqlite3.Connection) -> None:
    """Version 1 holds only PNGs."""
    if _version(database) == 1:
        migrate(database)


def rewrite(database: sqlite3.Connection, table: str) -> None:
    """`secure_delete` erases a row, but not the copies left in a page from which the row was once moved."""
    database.execute(f"CREATE TEMP TABLE kept AS SELECT * FROM {table}")
    database.execute(f"DELETE FROM {table}")
    database.execute(f"INSERT INTO {table} SELECT * FROM kept")
    database.execute("DROP TABLE kept")


def _version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def set_waiting(database: sqlite3.Connection, wait: bool) -> None:
    """Whether to wait for another program's edit to end, or to fail at once."""
    database.execute(f"PRAGMA busy_timeout = {1000 * BUSY_TIMEOUT if wait else 0:.0f}")


def check_whole(path: Path, database: sqlite3.Connection) -> None:
    """Read every page, and refuse a file whose tables do not fit together."""
    if database.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
        raise damaged(path)
    if database.execute("PRAGMA foreign_key_check").fetchall():
        raise damaged(path)


def connect(path: Path, query: str = "mode=rw") -> sqlite3.Connection:
    """Never creates a file. SQLite falls back to reading where it may not write."""
    path = path.absolute()
    # The empty authority lets a Windows network path (//server/share) through.
    uri = "file:////" + path.as_uri()[7:] if path.drive.startswith("\\\\") else path.as_uri()
    database = sqlite3.connect(
        f"{uri}?{query}", timeout=BUSY_TIMEOUT, isolation_level=None, check_same_thread=False, uri=True
    )
    database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)
    database.execute("PRAGMA trusted_schema = OFF")
    database.execute("PRAGMA fullfsync = ON")  # without it, macOS leaves an edit in the drive's cache
    return database


@contextmanager
def transaction(database: sqlite3.Connection, *, write: bool) -> Iterator[None]:
    database.execute(f"PRAGMA cache_size = -{WRITING_CACHE if write else READING_CACHE}")
    database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
    try:
        yield
        database.commit()
    finally:
        database.rollback()


class Busy(CardcamError):
    """Another program holds the gallery."""


def damaged(path: Path) -> CardcamError:
    return CardcamError(f"The gallery {path} is damaged; restore it from a backup, or enroll into a new one.")


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn SQLite's and the system's errors into ones that name the gallery and the remedy."""
    try:
        yield
    except OSError as error:
        raise CardcamError(f"The gallery {path} cannot be kept there ({reason(error)}); use another folder.") from error
    except sqlite3.ProgrammingError:
        raise
    except (sqlite3.Error, UnicodeDecodeError) as error:
        raise _explanation(path, getattr(error, "sqlite_errorname", "")) from error


def _explanation(path: Path, code: str) -> CardcamError:
    gallery = f"The gallery {path}"
    if code == "SQLITE_NOTADB":
        return _foreign(path)
    if code.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        return Busy(f"{gallery} is held by another program; try again when that has finished.")
    if code == "SQLITE_READONLY_DBMOVED":
        return CardcamError(f"{gallery} was moved or deleted; open it again from its new place.")
    if code.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM")):
        return CardcamError(f"{gallery} or its folder is read-only or protected; copy it to a folder of your own.")
    if code.startswith(("SQLITE_FULL", "SQLITE_IOERR")) and code != "SQLITE_IOERR_SHORT_READ":
        return CardcamError(f"{gallery} cannot be written: its disk is full or failing; free some space and retry.")
    return damaged(path)


def _foreign(path: Path) -> CardcamError:
    return CardcamError(f"{path} is not a cardcam gallery; choose a {SUFFIX} file that cardcam made.")


def _check_header(path: Path) -> None:
    # An ordinary connection would replay another program's journal or merge its log; an immutable one cannot.
    with closing(connect(path, "mode=ro&immutable=1")) as database:
        # While an edit is being written, the header counts pages that are not there yet. This overlooks that.
        database.execute("PRAGMA writable_schema = ON")
        (application,) = database.execute("PRAGMA application_id").fetchone()
        (version,) = database.execute("PRAGMA user_version").fetchone()
    if application != APPLICATION_ID:
        raise _foreign(path)
    if version > FORMAT_VERSION:
        raise CardcamError(f"The gallery {path} has a newer format (version {version}); update cardcam to open it.")
    if version < 1:
        raise damaged(path)
