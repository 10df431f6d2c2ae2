"""Erase from the feature cache what belonged to galleries that have since been deleted or replaced.

The cache folder has a note of each gallery that was opened, with the stamp that its file had when cardcam last had it.
"""

import hashlib
import json
import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from cardcam.folders import cache_folder
from cardcam.gallery.cache import keep_only
from cardcam.gallery.connection import Stamp, stamp_of
from cardcam.gallery.database import connect, set_waiting


def remember(gallery: Path, stamp: Stamp | None) -> None:
    note = _folder() / f"{hashlib.sha256(os.fsencode(gallery)).hexdigest()[:16]}.json"
    with suppress(OSError):
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(json.dumps([str(gallery), stamp]), "ascii")


def sweep(opened: Path) -> None:
    """If any gallery has changed behind cardcam's back, keep only the features of snapshots that some gallery has.

    `opened` counts as one, so a gallery that was only moved keeps its features.
    """
    with suppress(OSError, sqlite3.OperationalError):  # such as a gallery that is busy: the next sweep makes up for it
        notes = {note: _read(note) for note in _folder().glob("*.json")}
        stamps = {gallery: stamp_of(gallery) for gallery, _ in notes.values()} | {opened: stamp_of(opened)}
        changed = {note: gallery for note, (gallery, stamp) in notes.items() if not stamp or stamps[gallery] != stamp}
        if changed:
            keep_only({digest for gallery in stamps for digest in _digests_in(gallery)})
        for note, gallery in changed.items():
            note.unlink(missing_ok=True)
            if stamps[gallery] and gallery.is_file():
                remember(gallery, stamps[gallery])
        if opened not in (gallery for gallery, _ in notes.values()):
            remember(opened, stamps[opened])


def _folder() -> Path:
    return cache_folder() / "galleries"


def _read(note: Path) -> tuple[Path, Stamp]:
    """A damaged note is one of a gallery that is gone."""
    try:
        gallery, stamp = json.loads(note.read_bytes())
        return Path(gallery), tuple(stamp)
    except (ValueError, TypeError):
        return Path(), ()


def _digests_in(gallery: Path) -> list[str]:
    """None for what is no gallery any more."""
    if not gallery.is_file():
        return []
    try:
        with closing(connect(gallery, "mode=ro")) as database:
            set_waiting(database, False)
            return [digest for (digest,) in database.execute("SELECT digest FROM crop")]
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
            raise
        return []
