"""Lists of names, for enrolling one object after another."""

import codecs
import csv
import io
import re
from collections import Counter
from pathlib import Path

from cardcam.errors import CardcamError, unopenable
from cardcam.gallery.model import class_name

MAX_LIST_BYTES = 2**22  # 10,000 names of the greatest length, in any script
RANKS = ("A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K")
SUITS = "♠♥♦♣"
_TITLE_ROWS = 5  # A spreadsheet may have a title and notes above its headings.
_HEADINGS = {"name", "names", "class", "classes", "label", "labels", "class name", "card name"}


def standard_deck() -> list[str]:
    """A♠ to K♣, suit by suit."""
    return [rank + suit for suit in SUITS for rank in RANKS]


def numbers(count: int, start: int = 1) -> list[str]:
    return [str(number) for number in range(start, start + count)]


def parse_names(text: str) -> list[str]:
    """Names as typed or pasted: one per line, a column or row of a spreadsheet, or one line with commas."""
    lines = [line for line in text.splitlines() if line.strip()]
    if "\t" in text:
        return _names(_table(text, "\t"), _TITLE_ROWS)
    return _names(_table(text.strip()) if len(lines) == 1 else [[line] for line in lines])


def read_names(path: Path) -> list[str]:
    """The names in a text file, or in a spreadsheet saved as CSV."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_LIST_BYTES + 1)
    except OSError as error:
        raise unopenable(path, error) from error
    if len(data) > MAX_LIST_BYTES:
        raise CardcamError(f"{path} is larger than {MAX_LIST_BYTES // 2**20} MB; choose a plain list of names.")
    try:
        text = data.decode("utf-16" if data[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8-sig")
    except UnicodeError as error:
        raise CardcamError(f"{path} is not Unicode text; save it as UTF-8 text or as “CSV UTF-8”.") from error
    if path.suffix.lower() not in (".csv", ".tsv"):
        return parse_names(text)
    return _names(_table(text), _TITLE_ROWS)


def _table(text: str, delimiters: str = ",;\t") -> list[list[str]]:
    delimiter = max(delimiters, key=re.sub(r'"[^"]*"', "", text).count)
    try:
        return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise CardcamError("The list has a quotation mark out of place; put one name on each line.") from error


def _names(table: list[list[str]], last_heading_row: int = 0) -> list[str]:
    """The only row, the only column, or the column under a heading such as "Name"."""
    cells = [(y, x, cell) for y, row in enumerate(table) for x, cell in enumerate(row) if cell.strip()]
    heading = next(
        ((y, x) for y, x, cell in cells if y <= last_heading_row and cell.strip().casefold() in _HEADINGS), None
    )
    if heading:
        cells = [(y, x, cell) for y, x, cell in cells if x == heading[1] and y > heading[0]]
    if len({y for y, _, _ in cells}) > 1 and len({x for _, x, _ in cells}) > 1:
        raise CardcamError("The list has several columns; keep only the names, or head their column “Name”.")
    names = [class_name(cell) for _, _, cell in cells]
    if not names:
        raise CardcamError("The list is empty; put one name on each line.")
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise CardcamError(f"The list has {name} more than once; give each class a name of its own.")
    return names
