"""Classes' details in the gallery's file. The caller holds the transaction."""

import json
import sqlite3
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from cardcam.gallery.attachments import Attachment, drop_unused
from cardcam.gallery.database import damaged, is_current, migrate
from cardcam.gallery.details import NO_DETAILS, Details


def read_details(database: sqlite3.Connection, path: Path, names: Iterable[str] | None) -> dict[str, Details]:
    """Of the classes with these names, or of all. Those that have none are left out."""
    if not is_current(database):
        return {}
    if names is None:
        rows = database.execute("SELECT * FROM detail").fetchall()
    else:
        rows = [row for name in names for row in database.execute("SELECT * FROM detail WHERE class = ?", (name,))]
    return {
        name: Details(_fields(text, path), Attachment.stored(path, picture), Attachment.stored(path, sound))
        for name, text, picture, sound in rows
    }


def write_details(database: sqlite3.Connection, changes: Mapping[str, tuple[Details, Details]]) -> None:
    """Takes each class's details before and after."""
    migrate(database)
    earlier = [each for before, _ in changes.values() for each in (before.picture, before.sound) if each]
    for attachment in earlier:
        attachment.hold(database)
    for name, (_, after) in changes.items():
        database.execute("DELETE FROM detail WHERE class = ?", (name,))
        if after != NO_DETAILS:
            for attachment in filter(None, (after.picture, after.sound)):
                attachment.store(database)
            digests = (each and each.digest for each in (after.picture, after.sound))
            fields = json.dumps(dict(after.fields), ensure_ascii=False)
            database.execute("INSERT INTO detail VALUES (?, ?, ?, ?)", (name, fields, *digests))
    if earlier:
        drop_unused(database)


def _fields(text: str, path: Path) -> dict[str, str]:
    try:
        # A catalog's classes share their field names.
        fields = {sys.intern(name): value for name, value in json.loads(text).items()}
        "".join([*fields, *fields.values()]).encode()  # fails on anything but text
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise damaged(path) from error
    return fields
