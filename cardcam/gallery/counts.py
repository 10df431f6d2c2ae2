"""Keeps the tally's entries with their classes, in the transaction that edits those.

An entry names a class and one of its snapshots. It goes wherever that snapshot goes.
"""

import json
import sqlite3
from collections.abc import Collection, Mapping

from cardcam.gallery.attachments import drop_unused
from cardcam.gallery.database import is_current, rewrite

_SAME_OR_FIRST = """SELECT digest FROM snapshot JOIN class ON snapshot.class = class.id
                    WHERE name = ? ORDER BY digest != ?, snapshot.id LIMIT 1"""

Member = tuple[str, str]
"""A class's name, and the digest of a snapshot."""


def follow_edit(
    database: sqlite3.Connection, moved: Mapping[Member, str], deleted: Collection[Member], enrolled: Collection[str]
) -> bool:
    """Takes the snapshots' new classes, the deleted snapshots, and the new classes. Tells whether an entry changed.

    A deleted class leaves its counts, without their pictures and paths. A new class of that name takes them over.
    """
    if not is_current(database):
        return False
    changed = _follow_candidates(database, moved, deleted)
    for entry, label, digest in database.execute("SELECT id, label, snapshot FROM entry").fetchall():
        if (label, digest) in moved:
            database.execute("UPDATE entry SET label = ? WHERE id = ?", (moved[label, digest], entry))
        elif (label, digest) not in deleted and label not in enrolled:
            continue
        elif snapshot := database.execute(_SAME_OR_FIRST, (label, digest)).fetchone():
            database.execute("UPDATE entry SET snapshot = ? WHERE id = ?", (*snapshot, entry))
        else:
            database.execute("UPDATE entry SET picture = NULL, seen = NULL WHERE id = ?", (entry,))
        changed = True
    if changed and deleted:
        drop_unused(database)
        rewrite(database, "entry")
    return changed


def _follow_candidates(database: sqlite3.Connection, moved: Mapping[Member, str], deleted: Collection[Member]) -> bool:
    """Rename or drop the classes that are gone, where an entry lists them as what it may be."""
    successors = {name: None for name, _ in deleted} | {name: new for (name, _), new in moved.items()}
    listing = database.execute("SELECT id, candidates FROM entry WHERE candidates != '[]'").fetchall()
    changed = False
    for entry, listed in listing if successors else ():
        try:
            names = json.loads(listed)
            gone = {name for name in names if name in successors and not _exists(database, name)}
        except (ValueError, TypeError, RecursionError):  # the tally itself tells of damage
            continue
        if gone:
            now = dict.fromkeys(filter(None, (successors[name] if name in gone else name for name in names)))
            database.execute("UPDATE entry SET candidates = ? WHERE id = ?", (json.dumps(list(now)), entry))
            changed = True
    return changed


def _exists(database: sqlite3.Connection, name: str) -> bool:
    return database.execute(_SAME_OR_FIRST, (name, "")).fetchone() is not None
