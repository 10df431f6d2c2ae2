"""Lists of names, for enrolling one object after another."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from cardcam.errors import CardcamError, unopenable
from cardcam.gallery.model import class_name
from cardcam.sources.text_file import encoding_of

MAX_LIST_BYTES = 2**22  # 10,000 names of the greatest length, in any script
RANKS = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")
SUITS = "♠♥♦♣"
_TITLE_ROWS = 5  # A spreadsheet may have a title and notes above its headings.
_DELIMITERS = "\t;,"
# The surest first: in a table with "Class" and "Name", the class is a kind of card.
_HEADINGS = [
    re.compile(f"({words})s?:?", re.IGNORECASE)
    for words in ("name", "(card|class|object|item)[ _]?name", "card|label|title|object|item", "class|classe")
]
_SURE_HEADINGS = 2  # These are nobody's name for a thing, so they are headings even below a title.
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)

Table = list[list[str]]
Tell = Callable[[str], object]
"""Hears a sentence about each cell that was not taken for a name."""


def _untold(sentence: str) -> None:
    """For a caller that shows nothing."""


def standard_deck() -> list[str]:
    """A♠ to K♣, suit by suit."""
    return [rank + suit for suit in SUITS for rank in RANKS]


def numbers(count: int, start: int = 1) -> list[str]:
    return [str(number) for number in range(start, start + count)]


def as_text(names: Sequence[str]) -> str:
    """Text that `parse_names` reads back as these very names."""
    plain = "\n".join(names)
    with suppress(CardcamError):
        if parse_names(plain) == list(names):
            return plain
    quoted = ('"' + name.replace('"', '""') + '"' for name in names)
    return "\n".join(["Name", *quoted]) if names else ""


def parse_names(text: str, tell: Tell = _untold, *, spreadsheet: bool = False) -> list[str]:
    """Names one per line, in one row, or in a table's column with a heading such as "Name".

    A comma within one of several lines belongs to the name, unless they have headings or come from a `spreadsheet`.
    """
    text = re.sub(r"\Asep=.\s", "", text)  # Excel's hint at the delimiter
    lines = [line for line in text.splitlines() if line.strip()]
    for delimiter in _DELIMITERS:
        with suppress(csv.Error):
            table = _table(text, delimiter)
            if (heading := _heading(table)) and len(table[heading[0]]) > 1 and len(lines) > 1:
                return _names(table, tell)
    if not (spreadsheet or "\t" in text or len(lines) == 1):
        return _names([[_unquoted(line.strip())] for line in text.splitlines()], tell)
    delimiter = "\t" if "\t" in text else max(",;", key=re.sub(r'"[^"]*"', "", text).count)
    try:
        return _names(_table(text, delimiter), tell)
    except csv.Error as error:
        raise CardcamError("The list has a quotation mark out of place; put one name on each line.") from error


def read_names(path: Path, tell: Tell = _untold) -> list[str]:
    """The names in a text file, or in a spreadsheet saved as CSV."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_LIST_BYTES + 1)
    except OSError as error:
        raise unopenable(path, error) from error
    if len(data) > MAX_LIST_BYTES:
        raise CardcamError(f"{path} is larger than {MAX_LIST_BYTES // 2**20} MB; choose a plain list of names.")
    try:
        text = data.decode(encoding_of(data))
    except UnicodeError as error:
        raise CardcamError(f"{path} is not Unicode text; save it as UTF-8 text or as “CSV UTF-8”.") from error
    return parse_names(text, tell, spreadsheet=path.suffix.lower() in (".csv", ".tsv"))


def _table(text: str, delimiter: str) -> Table:
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
    return [[cell.strip() for cell in row] for row in rows]


def _unquoted(line: str) -> str:
    """A spreadsheet quotes a name with a comma even when it saves plain text."""
    return line[1:-1].replace('""', '"') if re.fullmatch(r'"([^"]|"")*"', line) else line


def _heading(table: Table) -> tuple[int, int] | None:
    """The row and column of the cell that heads the names."""
    filled = [(y, sum(map(bool, row))) for y, row in enumerate(table) if any(row)]
    filled = list(itertools.dropwhile(lambda row: table[row[0]][0].startswith("# "), filled))  # an exporter's notes
    if not filled:
        return None
    # A word such as "Label" is a heading only where one belongs: atop the table, or below a title that is set off.
    top = next((y for y, count in filled if count > 1), filled[0][0])
    rows = [y for y, _ in filled[: _TITLE_ROWS + 1]]
    titled = len(rows) > 2 and rows[1] > rows[0] + 1 and rows[2] == rows[1] + 1
    one_row = len(filled) == 1 and filled[0][1] > 1
    for rank, words in enumerate(_HEADINGS[:_SURE_HEADINGS] if one_row else _HEADINGS):
        for y in rows:
            columns = [x for x, cell in enumerate(table[y]) if words.fullmatch(cell)]
            if columns and (rank < _SURE_HEADINGS or y == top or (titled and y == rows[1])):
                if columns[1:]:
                    raise CardcamError("Several columns could hold the names; head only the right one “Name”.")
                return y, columns[0]
    return None


def _names(table: Table, tell: Tell) -> list[str]:
    """The only row, the only column, or the column under a heading."""
    cells = [(y, x, cell) for y, row in enumerate(table) for x, cell in enumerate(row) if cell]
    several_columns = len({x for _, x, _ in cells}) > 1
    if heading := _heading(table):
        top, column = heading
        remedy = "" if several_columns else " If it is a name, put the line “Name” first."
        if several_columns or any(y < top for y, _, _ in cells) or not _HEADINGS[0].fullmatch(table[top][column]):
            tell(f"The names are those under “{table[top][column]}”.{remedy}")
        last_row = [cell for y, _, cell in cells if y == cells[-1][0]]
        if several_columns and _TOTAL.fullmatch(last_row[0]):
            tell(f"The last row, “{last_row[0]}”, is left out.")
            cells = cells[: -len(last_row)]
        cells = [(y, x, cell) for y, x, cell in cells if x == column and y > top]
    elif several_columns and len({y for y, _, _ in cells}) > 1:
        raise CardcamError("The list has several columns; keep only the names, or head their column “Name”.")
    names = [class_name(cell) for _, _, cell in cells]
    if not names:
        raise CardcamError("The list is empty; put one name on each line.")
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise CardcamError(f"The list has {name} more than once; give each class a name of its own.")
    return names
