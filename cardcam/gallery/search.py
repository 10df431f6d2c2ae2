"""Find classes by what is typed of their names and fields, whatever the case and accents."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import compress, islice, repeat
from operator import contains
from weakref import WeakKeyDictionary

from cardcam.gallery.model import Gallery, GalleryClass

_ACCENTS = re.compile("[\u0300-\u036f]")
_texts: WeakKeyDictionary[Gallery, list[str]] = WeakKeyDictionary()


def matches(typed: str, texts: Iterable[str]) -> bool:
    """Whether every typed word occurs in one of the texts."""
    folded = _folded(" ".join(texts))
    return all(word in folded for word in _folded(typed).split())


def search(gallery: Gallery, typed: str) -> Iterator[GalleryClass]:
    """The classes that have every typed word, in the gallery's order."""
    return _holding(gallery, _folded(typed).split())


def called(gallery: Gallery, typed: str) -> list[GalleryClass]:
    """The class of that very name, or else all whose `name` field it is."""
    if (name := " ".join(unicodedata.normalize("NFC", typed).split())) in gallery.by_name:
        return [gallery.by_name[name]]
    titled = _holding(gallery, [f"\0{_folded(name)}\0"])
    return [entry for entry in titled if entry.title != entry.name and _folded(entry.title) == _folded(name)]


def suggestions(gallery: Gallery, typed: str, most: int) -> list[GalleryClass]:
    """Those that are called so come first, then those whose names start so, then the rest of `search`."""
    start = _folded(" ".join(typed.split()))
    passes = [[f"\0{start}\0"], [f"\0{start}"]]
    if len(start) > 1 or not start.isascii():  # one letter is in nearly every class
        passes.append(start.split())
    found = {entry.name: entry for words in passes for entry in islice(_holding(gallery, words), most)}
    return list(found.values())[:most]


def _holding(gallery: Gallery, words: list[str]) -> Iterator[GalleryClass]:
    if gallery not in _texts:  # a mark stands before and after each name
        _texts[gallery] = [
            _folded(f"\0{each.name}\0{each.title}\0 {' '.join(each.fields.values())}") for each in gallery.classes
        ]
    has_word = (map(contains, _texts[gallery], repeat(word)) for word in words or [""])
    return compress(gallery.classes, map(all, zip(*has_word, strict=True)))  # no Python code runs for each class


def _folded(text: str) -> str:
    return text.lower() if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
