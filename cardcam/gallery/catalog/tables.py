"""A catalog that is a spreadsheet saved as CSV, with any of the usual separators."""

import csv
import itertools
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TextIO

from cardcam.gallery.catalog.rows import Columns, Row, is_key_heading, is_picture_name
from cardcam.gallery.details import field_name

MAX_LINE_LENGTH = 2**17  # characters
_TOP_LINES = 30  # a title and notes may stand above the headings
_DELIMITERS = "\t;,|"
_EXCEL_HINT = re.compile(r'"?sep=."?\s*', re.IGNORECASE)
_KEPT_AS_TEXT = re.compile(r"""="([^"]*)"|'( *[=+\-@].*)""", re.DOTALL)  # as spreadsheets are told to


def table_rows(text: TextIO) -> Iterator[Row]:
    """Raises ValueError, with what is wrong as the end of a sentence."""
    lines = _Lines(text)
    top = list(itertools.islice(lines, _TOP_LINES))
    delimiter, above = _find_headings(top)
    table = csv.reader(itertools.chain(top[above:], lines), delimiter=delimiter, skipinitialspace=True, strict=True)
    columns, read, widths = Columns(), 0, set[int]()
    try:
        headings = _told_apart(first := next(table))
        read = table.line_num
        for cells in table:
            place, read = f"line {above + read + 1:,}", table.line_num
            if any(cell.strip() for cell in cells[len(headings) :]):
                raise ValueError(f"{place} has more cells than there are headings; quote text that holds “{delimiter}”")
            if widths == {len(headings)} and 1 < len(cells) < len(headings) and above + read == lines.unended:
                raise ValueError(f"it seems cut off in {place}; complete that row, or save it again")
            widths |= {len(cells)} - {0}
            if cells != first and any(map(str.strip, cells)):
                yield columns.row(place, dict(zip(headings, map(_unescaped, cells), strict=False)))
    except csv.Error as error:
        raise ValueError(f"line {above + read + 1:,} has a quotation mark out of place; correct it") from error


class _Lines:
    def __init__(self, text: TextIO) -> None:
        self._text, self._number = text, 0
        self.unended = 0
        """The number of the last line, once it is known to have no line break."""

    def __iter__(self) -> Iterator[str]:
        while line := self._text.readline(MAX_LINE_LENGTH):
            self._number += 1
            if "\0" in line or len(line) == MAX_LINE_LENGTH:
                raise ValueError(f"line {self._number:,} is not a table's row; save it as “CSV UTF-8”")
            self.unended = 0 if line.endswith(("\n", "\r")) else self._number
            yield "\n" if self._number == 1 and _EXCEL_HINT.fullmatch(line) else line.removesuffix("\x1a")


def _find_headings(top: list[str]) -> tuple[str, int]:
    """The delimiter, and how many lines stand above the headings: the first row that is most like headings."""
    candidates = []
    for delimiter in _DELIMITERS:
        table, above = csv.reader(top, delimiter=delimiter, skipinitialspace=True), 0
        with suppress(csv.Error):
            for cells in table:
                filled = [cell for cell in map(str.strip, cells) if cell]
                if any(map(is_picture_name, filled)):  # the rows have begun
                    break
                if len(filled) > 1:
                    candidates.append((sum(map(is_key_heading, filled)), len(filled), -above, delimiter))
                above = table.line_num
    if not candidates:
        raise ValueError("it has no row of headings; put one first, such as “file,name,set”")
    _, _, above, delimiter = max(candidates)
    return delimiter, -above


def _told_apart(headings: Iterable[str]) -> list[str]:
    names: dict[str, None] = {}
    for number, heading in enumerate(headings, 1):
        name = field_name(_unescaped(heading)) or f"column {number}"
        names[f"{name} (column {number})" if name in names else name] = None
    return list(names)


def _unescaped(cell: str) -> str:
    return (kept[1] or kept[2] or "") if (kept := _KEPT_AS_TEXT.fullmatch(cell)) else cell
