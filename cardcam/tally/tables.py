"""A tally's records in the tables of a gallery's file. The caller holds the transaction."""

import json
import math
import sqlite3
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from cardcam.errors import CardcamError
from cardcam.gallery.attachments import Attachment, drop_unused
from cardcam.gallery.crops import is_fit_outline
from cardcam.gallery.database import damaged, is_current, migrate, rewrite
from cardcam.gallery.model import is_class_name
from cardcam.tally.entries import CONDITIONS, Entry, Seen
from cardcam.tally.tally import Records

K = TypeVar("K")
V = TypeVar("V")

_PUT_LIST = "INSERT INTO list VALUES (?, ?) ON CONFLICT DO UPDATE SET name = excluded.name"


def read_records(database: sqlite3.Connection, path: Path) -> Records:
    if not is_current(database):
        return Records()
    try:
        lists = {_text(list_id): _name(name) for list_id, name in database.execute("SELECT * FROM list ORDER BY rowid")}
        entries = [_entry(path, *row) for row in database.execute("SELECT * FROM entry ORDER BY time, rowid")]
        watched = {
            (_text(list_id), json.loads(recording)): tuple((int(first), int(last)) for first, last in json.loads(spans))
            for list_id, recording, spans in database.execute("SELECT * FROM watched")
        }
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
        raise damaged(path) from error
    return Records(lists, {entry.id: entry for entry in entries}, watched)


def write_changes(database: sqlite3.Connection, before: Records, after: Records) -> None:
    """`before` is what the tables hold."""
    migrate(database)
    run = database.execute
    for list_id, name in differences(before.lists, after.lists).items():
        run(*(("DELETE FROM list WHERE id = ?", (list_id,)) if name is None else (_PUT_LIST, (list_id, name))))
    for (list_id, recording), spans in differences(before.watched, after.watched).items():
        key = list_id, json.dumps(recording)  # a file's name need not be valid text
        run("DELETE FROM watched WHERE list = ? AND recording = ?", key)
        if spans:
            run("INSERT INTO watched VALUES (?, ?, ?)", (*key, json.dumps(spans)))
    changes = differences(before.entries, after.entries)
    for entry_id, entry in changes.items():
        if entry:
            run("REPLACE INTO entry VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", _row(database, entry))
        else:
            if (seen := before.entries[entry_id].seen) and seen.picture:
                seen.picture.hold(database)  # for undo
            run("DELETE FROM entry WHERE id = ?", (entry_id,))
    if None in changes.values():
        drop_unused(database)
        rewrite(database, "entry")


def differences(before: Mapping[K, V], after: Mapping[K, V]) -> dict[K, V | None]:
    """What is new or changed, and None for what is gone."""
    changed = {key: value for key, value in after.items() if (old := before.get(key)) is not value and old != value}
    return {key: None for key in before if key not in after} | changed


def as_stored(entry: Entry, path: Path) -> Entry:
    """With its picture left in the file, and no longer in memory."""
    if not (entry.seen and entry.seen.picture):
        return entry
    return replace(entry, seen=replace(entry.seen, picture=Attachment.stored(path, entry.seen.picture.digest)))


def _row(database: sqlite3.Connection, entry: Entry) -> tuple[object, ...]:
    seen = picture = None
    if entry.seen:
        seen = json.dumps({key: getattr(entry.seen, key) for key in ("source", "frame", "center", "outline", "solid")})
        if entry.seen.picture:
            with suppress(CardcamError):  # a picture that is gone must not cost the count
                entry.seen.picture.store(database)
                picture = entry.seen.picture.digest
    what = entry.label, entry.digest, entry.count, entry.foil, entry.condition, json.dumps(entry.candidates)
    return entry.id, entry.list_id, entry.time, *what, seen, picture


def _entry(path: Path, *row: Any) -> Entry:
    entry_id, list_id, time, label, digest, count, foil, condition, candidates, seen, picture = row
    if not (math.isfinite(time) and isinstance(count, int) and count > 0 and condition in ("", *CONDITIONS)):
        raise ValueError("not an entry")
    return Entry(
        _text(list_id),
        time,
        None if label is None else _name(label),
        _text(digest),
        count,
        bool(foil),
        condition,
        tuple(map(_name, json.loads(candidates))),
        None if seen is None else _seen(json.loads(seen), Attachment.stored(path, picture)),
        _text(entry_id),
    )


def _seen(saved: dict[str, Any], picture: Attachment | None) -> Seen:
    (x, y), outline = saved["center"], tuple((float(x), float(y)) for x, y in saved["outline"])
    picture = picture if is_fit_outline(np.array(outline)) else None
    solid = bool(saved.get("solid"))
    return Seen(_text(saved["source"]), int(saved["frame"]), (float(x), float(y)), outline, picture, solid)


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError("not text")
    return value


def _name(value: object) -> str:
    if not is_class_name(value):
        raise ValueError("not a name")
    return _text(value)
