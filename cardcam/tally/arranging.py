"""Search and sort a tally's lines, and put them in words."""

from collections.abc import Callable, Iterable
from pathlib import PurePath
from typing import Any

from cardcam.gallery.search import matches
from cardcam.sources.addresses import scheme_of
from cardcam.sources.stills import natural_order
from cardcam.tally.entries import Entry, Line
from cardcam.tally.prices import money, price_of


def _by_set(line: Line) -> object:
    printing = line.enrolled.printing if line.enrolled else ""
    return not printing, _naturally(printing), _by_name(line)


def _by_name(line: Line) -> object:
    return _naturally(line.title)


def _naturally(text: str) -> object:
    return natural_order(PurePath(text.replace("/", " ").replace("\\", " ")))


ORDERS: dict[str, Callable[[Line], Any]] = {
    "Newest": lambda line: 0,
    "Name": _by_name,
    "Count": lambda line: -line.count,
    "Set": _by_set,
    "Price": lambda line: -price[0] if (price := price_of(line)) else 1,
}


def arranged(lines: Iterable[Line], typed: str, order: str) -> list[Line]:
    """Those that match what is typed, in one of the ORDERS. Unknown objects come last."""
    found = [line for line in lines if matches(typed, _texts(line))] if typed.strip() else lines
    key = ORDERS[order]
    return sorted(found, key=lambda line: (line.label is None, key(line)))


def particulars(line: Line) -> str:
    """What sets a line apart besides its title, such as "lea 161 · foil · $2.50"."""
    enrolled = line.enrolled
    printing = enrolled.printing or enrolled.name * (enrolled.name != enrolled.title) if enrolled else ""
    price = price_of(line)
    return " · ".join(filter(None, [printing, "foil" * line.foil, line.condition, price and money(*price)]))


def copy_caption(entry: Entry) -> str:
    """Where it comes from, such as "page-001.jpg"."""
    if not (entry.seen and entry.seen.source):
        return f"{entry.count:,} with no picture"
    name = entry.seen.source if scheme_of(entry.seen.source) else PurePath(entry.seen.source).name
    return f"{name}, frame {entry.seen.frame:,}" if entry.seen.frame else name


def _texts(line: Line) -> list[str]:
    fields = line.enrolled.fields.values() if line.enrolled else ()
    return [line.label or "unknown", *fields, "foil" * line.foil, line.condition]
