"""Find each class's row in catalogs: by its picture's file name, by an id, or else by name."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum

from cardcam.errors import CardcamError
from cardcam.gallery.catalog.reading import Catalog
from cardcam.gallery.catalog.rows import Row, key_of, path_keys
from cardcam.gallery.details import Details, tidy_fields
from cardcam.progress import Progress, unwatched

LISTED = 10  # rows without a class that are remembered by name
_LONG_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<![^\W_])\d{4,}(?![^\W_])", re.IGNORECASE)


class _By(IntEnum):
    """How a row can match a class, the surest first."""

    TWO_FOLDERS = 0
    FOLDER = 1
    FILE = 2
    ID = 3
    SET_AND_NUMBER = 4
    NAME = 5
    ID_IN_NAME = 6


_BY_DEPTH = _By.FILE, _By.FOLDER, _By.TWO_FOLDERS


@dataclass
class Matches:
    fields: dict[str, dict[str, str]] = field(default_factory=dict)
    """By class."""
    ambiguous: list[str] = field(default_factory=list)
    """The classes that differing rows fit equally well. They get only the fields on which those agree."""
    matched_rows: dict[Catalog, int] = field(default_factory=dict)
    spare_rows: dict[Catalog, list[str]] = field(default_factory=dict)
    """The first few rows that matched no class."""


@dataclass
class _Best:
    by: _By
    fields: dict[str, str]
    rows: list[tuple[Catalog, int]]
    guesses_folder: bool
    """Whether the row names a folder, and the picture lies in another."""
    agreed: bool = True


def match(
    catalogs: Sequence[Catalog], pictures: Mapping[str, Sequence[str]], progress: Progress = unwatched
) -> Matches:
    """`pictures` has each class, with the paths that it was enrolled from as far as they are known."""
    index, best = _index(pictures), dict[str, _Best]()
    for catalog in catalogs:
        for number, row in enumerate(catalog):
            progress(number, catalog.length)
            for name, by in _classes_of(row, index).items():
                if name not in best or by < best[name].by:
                    best[name] = _Best(
                        by, row.fields, [], by is _By.FILE and any(path_keys(each)[1:] for each in row.files)
                    )
                if by is (held := best[name]).by:
                    held.rows.append((catalog, number))
                    held.agreed &= held.fields == row.fields
                    held.fields = {key: text for key, text in held.fields.items() if row.fields.get(key) == text}
    if any(each.by < _By.FILE for each in best.values()):  # folders matter here, so another one is another card
        best = {name: each for name, each in best.items() if not each.guesses_folder}
    used = {row for each in best.values() for row in each.rows}
    counts = Counter(catalog for catalog, _ in used)
    return Matches(
        {name: _tidied(name, each) for name, each in best.items()},
        [name for name, each in best.items() if not each.agreed],
        {catalog: counts[catalog] for catalog in catalogs},
        {catalog: _spare(catalog, used) for catalog in catalogs},
    )


def _index(pictures: Mapping[str, Sequence[str]]) -> dict[tuple[_By, str], set[str]]:
    """The classes that each key fits."""
    index: dict[tuple[_By, str], set[str]] = defaultdict(set)
    for name, paths in pictures.items():
        label = key_of(name.removesuffix("_hires"))
        for path in paths:
            for by, key in zip(_BY_DEPTH, path_keys(path), strict=False):
                index[by, key].add(name)
        for by in (*_BY_DEPTH, _By.ID, _By.NAME):
            index[by, label].add(name)
        # A class may be called by its picture's folder and name together.
        for stem in {label, *(stem for path in paths for stem in path_keys(path)[:1] if label.endswith(f" {stem}"))}:
            index[_By.ID, stem].add(name)
            index[_By.SET_AND_NUMBER, " ".join(stem.split()[:2])].add(name)
        for long_id in _LONG_ID.findall(name):
            index[_By.ID_IN_NAME, key_of(long_id)].add(name)
    # A file name that two classes share says nothing of either.
    return {(by, key): names for (by, key), names in index.items() if by > _By.FILE or len(names) == 1}


def _classes_of(row: Row, index: Mapping[tuple[_By, str], set[str]]) -> dict[str, _By]:
    keys = sorted((key for key in _keys_of(row) if key in index), reverse=True)
    return {name: key[0] for key in keys for name in index[key]}


def _keys_of(row: Row) -> Iterator[tuple[_By, str]]:
    for file in row.files:
        yield from zip(_BY_DEPTH, path_keys(file), strict=False)
    for key in filter(None, map(key_of, row.ids)):
        yield from ((_By.ID, key), (_By.ID_IN_NAME, key))
    details = Details(row.fields)
    if details.get("set") and details.get("number"):  # Scryfall saves a picture as set-number-name
        yield _By.SET_AND_NUMBER, key_of(f"{details.get('set')} {details.get('number')}")
    for name in filter(None, map(key_of, {row.name, row.name.partition(" // ")[0]})):
        yield _By.NAME, name


def _tidied(name: str, best: _Best) -> dict[str, str]:
    try:
        return tidy_fields(best.fields)
    except CardcamError as error:
        raise CardcamError(f"The row for {name} in {best.rows[0][0].name} cannot be used. {error}") from error


def _spare(catalog: Catalog, used: set[tuple[Catalog, int]]) -> list[str]:
    captions = []
    for number, row in enumerate(catalog):
        if (catalog, number) not in used:
            captions.append(row.caption)
        if len(captions) == LISTED:
            break
    return captions
