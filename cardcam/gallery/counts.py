"""Keeps the tally's entries with their classes, in the transaction that edits those.

An entry names a class and one of its snapshots. It goes wherever that snapshot goes.
"""

import sqlite3
from collections.abc import Collection, Mapping

from cardcam.gallery.attachments import drop_unused
from cardcam.gallery.database import is_current

_SAME_OR_FIRST = """SELECT digest FROM snapshot JOIN class ON snapshot.class = class.id
                    WHERE name = ? ORDER BY digest != ?, snapshot.id LIMIT 1"""

Member = tuple[str, str]
"""A class's name, and the digest of a snapshot."""


def follow_edit(
    database: sqlite3.Connection, moved: Mapping[Member, str], deleted: Collection[Member], enrolled: Collection[str]
) -> bool:
    """Takes the snapshots' new classes, the deleted snapshots, and the new classes. Tells whether an entry changed.

    A deleted class leaves its counts, without their pictures. A new class of that name takes them over.
    """
    if not is_current(database):
        return False
    changed = False
    for entry, label, digest in database.execute("SELECT id, label, snapshot FROM entry").fetchall():
        if (label, digest) in moved:
            database.execute("UPDATE entry SET label = ? WHERE id = ?", (moved[label, digest], entry))
        elif (label, digest) not in deleted and label not in enrolled:
            continue
        elif snapshot := database.execute(_SAME_OR_FIRST, (label, digest)).fetchone():
            database.execute("UPDATE entry SET snapshot = ? WHERE id = ?", (*snapshot, entry))
        else:
            database.execute("UPDATE entry SET picture = NULL WHERE id = ?", (entry,))
        changed = True
    if changed and deleted:
        drop_unused(database)
    return changed
