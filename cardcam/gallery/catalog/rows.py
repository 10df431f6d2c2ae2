"""One row of a catalog, whatever the file's format: its fields, and the keys by which it finds its class."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import NamedTuple
from urllib.parse import unquote

from cardcam.gallery.details import Details, field_name
from cardcam.sources.image_file import PICTURE_SUFFIXES

_FILE = re.compile(r"(file|image|picture|photo|img|scan)s?( ?(file|file ?name|name|path|url))?|path|url")
_LABEL = re.compile(r"label|class name")
_ID = re.compile(r"((card|item|object|product|scryfall) ?)?id|uuid|sku|code|passcode")
_NAME = re.compile(r"(card ?)?name|title")
_PICTURE = re.compile(rf"({'|'.join(map(re.escape, PICTURE_SUFFIXES))})(\?\S*)?$", re.IGNORECASE)
_SEPARATORS = re.compile(r"[\s_\-/\\.,:'’\"?*<>|]+")  # file names replace or drop these
_PADDING = re.compile(r"\b0+(?=\d)")


class Row(NamedTuple):
    place: str
    """Such as "line 12"."""
    fields: dict[str, str]
    files: tuple[str, ...] = ()
    """Paths or addresses of its pictures."""
    ids: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return Details(self.fields).get("name")

    @property
    def caption(self) -> str:
        """For a message."""
        return f"“{next(filter(None, [*self.files, self.name, *self.ids]), '')[:60]}” ({self.place})"


def key_of(text: str) -> str:
    """What is left of a name or an id once case, punctuation and leading zeros do not count."""
    folded = unicodedata.normalize("NFC", text.removesuffix(".0")).casefold()
    return _PADDING.sub("", _SEPARATORS.sub(" ", folded)).strip()


def path_keys(path: str) -> list[str]:
    """A picture's name without its suffix, then with its folder before that, then with two."""
    path = _PICTURE.sub("", unquote(path) if "://" in path else path).removesuffix("_hires")
    parts = [key for part in re.split(r"[/\\]", path)[-3:] if (key := key_of(part))]
    return [" ".join(parts[-depth:]) for depth in range(1, len(parts) + 1)]


def is_picture_name(text: str) -> bool:
    return bool(_PICTURE.search(text))


def is_key_heading(heading: str) -> bool:
    """Whether a column of this name tells which picture a row is about."""
    return any(words.fullmatch(_plain(heading)) for words in (_FILE, _LABEL, _ID, _NAME))


class Columns:
    """Makes rows of a user's own table, in which any column may hold the file names."""

    def __init__(self) -> None:
        self._kinds: dict[str, tuple[str, str]] = {}

    def row(self, place: str, cells: Mapping[str, str], ids: Iterable[str] = ()) -> Row:
        """With no column of files or ids, the first one stands for an id."""
        fields, files, ids = {}, [], list(ids)
        for heading, text in cells.items():
            name, kind = self._kinds.get(heading) or self._kinds.setdefault(heading, _name_and_kind(heading))
            if not (text := text.strip()):
                continue
            if kind == "file" or is_picture_name(text):
                files.append(text)
            elif kind == "label":
                ids.append(text)
            else:
                ids += [text] * (kind == "id")
                fields[name] = text
        if not (files or ids) and cells and not is_key_heading(first := next(iter(cells))):
            ids.append(cells[first])
        return Row(place, fields, tuple(files), tuple(ids))


def _name_and_kind(heading: str) -> tuple[str, str]:
    kinds = {"file": _FILE, "label": _LABEL, "id": _ID}
    kind = next((kind for kind, words in kinds.items() if words.fullmatch(_plain(heading))), "")
    return field_name(heading).rstrip(" :*") or heading, kind


def _plain(heading: str) -> str:
    return " ".join(re.sub(r"[_\-:*.]", " ", heading.lower()).split())
