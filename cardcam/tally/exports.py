"""A tally as a table: with all its fields, or as Moxfield's CSV."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

from cardcam.gallery.details import NO_DETAILS
from cardcam.reporting.outputs import is_replaceable
from cardcam.reporting.records import CsvFile, csv_signature, spreadsheet_safe
from cardcam.tally.entries import Line

Format = Literal["cardcam", "moxfield"]

COLUMNS = ("label", "count")
# Archidekt reads these by position, so all of them are written.
MOXFIELD_COLUMNS = (
    "Count", "Tradelist Count", "Name", "Edition", "Condition", "Language", "Foil", "Tags", "Last Modified",
    "Collector Number", "Alter", "Proxy", "Purchase Price",
)  # fmt: skip
_LANGUAGES = {
    "en": "English", "es": "Spanish", "fr": "French", "de": "German", "it": "Italian", "pt": "Portuguese",
    "ja": "Japanese", "ko": "Korean", "ru": "Russian", "zhs": "Simplified Chinese", "zht": "Traditional Chinese",
}  # fmt: skip
_SIGNED_NAME = re.compile(r"[+-]\d+ [A-Za-z ]+")  # such as the card "+2 Mace", which can run nothing

Table = list[Sequence[object]]


def table_of(lines: Iterable[Line]) -> Table:
    """With a header: label, count, the fields, and then foil, condition and alternatives where any line has them."""
    merged: dict[object, Line] = {}
    for line in lines:
        earlier = merged.get(key := (line.label, line.foil, line.condition))
        merged[key] = Line(line.label, earlier.entries + line.entries, line.enrolled) if earlier else line
    lines = list(merged.values())
    fields = list(dict.fromkeys(name for line in lines if line.enrolled for name in line.enrolled.fields))
    notes = [_notes(line) for line in lines]
    noted = [name for name in ("foil", "condition", "alternatives") if any(each[name] for each in notes)]
    table: Table = [[*COLUMNS, *(f"{name} (field)" if name in (*COLUMNS, *noted) else name for name in fields), *noted]]
    for line, note in zip(lines, notes, strict=True):
        values = line.enrolled.fields if line.enrolled else {}
        table.append([line.label, line.count, *(values.get(name, "") for name in fields), *map(note.get, noted)])
    return table


def moxfield_table(lines: Iterable[Line]) -> Table:
    """A line whose printing is in doubt names no set and no number, and is tagged."""
    table: Table = [MOXFIELD_COLUMNS]
    for line in lines:
        details, sure = line.enrolled.details if line.enrolled else NO_DETAILS, not line.candidates
        language = details.get("language") or "English"
        cells = {
            "Count": line.count,
            "Tradelist Count": 0,
            "Name": details.get("name") or line.label,
            "Edition": details.get("set") * sure,
            "Condition": line.condition or "Near Mint",
            "Language": _LANGUAGES.get(language.lower(), language),
            "Foil": "foil" * line.foil,
            "Tags": "" if sure else "check printing",
            "Collector Number": details.get("number") * sure,
            "Alter": "False",
            "Proxy": "False",
            "Purchase Price": details.fields.get("purchase price", ""),
        }
        table.append([cells.get(column, "") for column in MOXFIELD_COLUMNS])
    return table


def write_csv(path: Path, lines: Iterable[Line], kind: Format = "cardcam") -> None:
    if kind == "moxfield":
        # A site would take a byte order mark for part of the first column's name.
        header, *rows = moxfield_table(lines)
        file = CsvFile(path, header, encoding="utf-8", safe=_safe_for_a_site)
    else:
        header, *rows = table_of(lines)
        file = CsvFile(path, header)
    with file:
        file.write(rows)


def may_replace(path: Path) -> bool:
    """Whether writing there would lose nothing but an earlier export."""
    plain = csv_signature(COLUMNS)
    signatures = plain, plain.rstrip() + b",", ",".join(MOXFIELD_COLUMNS).encode() + b"\r\n"
    return any(is_replaceable(path, signature) for signature in signatures)


def as_text(lines: Iterable[Line]) -> str:
    """With tabs between the cells, as spreadsheets paste it."""
    text = io.StringIO()
    rows = (map(spreadsheet_safe, row) for row in table_of(lines))
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    return text.getvalue()


def _notes(line: Line) -> dict[str, str]:
    return {"foil": "foil" * line.foil, "condition": line.condition, "alternatives": " | ".join(line.candidates)}


def _safe_for_a_site(cell: object) -> object:
    return cell if isinstance(cell, str) and _SIGNED_NAME.fullmatch(cell) else spreadsheet_safe(cell)
