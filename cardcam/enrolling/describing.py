"""The fields, pictures and sounds that an import gives its classes: from catalogs, exports and other galleries."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from cardcam.enrolling.labelled import ListedPicture
from cardcam.enrolling.layout import Given
from cardcam.errors import CardcamError
from cardcam.gallery.catalog.matching import LISTED, Matches, match
from cardcam.gallery.catalog.reading import Catalog
from cardcam.gallery.details import NO_DETAILS, Details
from cardcam.gallery.model import Gallery
from cardcam.progress import Progress
from cardcam.wording import counted

MOST_FOUND = 300  # catalogs among the pictures; more are notes on single pictures


@dataclass
class Descriptions:
    reports: list[str] = field(default_factory=list)
    """How many rows of the catalogs matched."""
    remarks: list[str] = field(default_factory=list)
    """What did not match, and which catalogs were not used."""
    matched: int = 0
    """Classes that got fields from a catalog."""
    for_all: bool = False
    """Whether catalogs came without pictures, and so are meant for the whole gallery."""
    _catalogs: list[Catalog] = field(default_factory=list, repr=False)
    _pictures: dict[str, list[str]] = field(default_factory=dict, repr=False)
    _brought: dict[str, Details] = field(default_factory=dict, repr=False)

    def read(
        self, given: Iterable[Path], found: Sequence[ListedPicture], skip: Callable[[str], None], progress: Progress
    ) -> None:
        """A `given` catalog that cannot be used raises. Of those `found` among the paths, the user may have named some.

        The ones that merely lie among the pictures serve only if there is no other.
        """
        self._catalogs = [Catalog(path, progress=progress) for path in dict.fromkeys(given)]
        known = {os.path.realpath(each.name) for each in self._catalogs}
        found = [each for each in found if os.path.realpath(each.path) not in known]
        named = [each for each in found if each.given is Given.FILE]
        others = [each for each in found if each.path not in {one.path for one in named}]
        if others and (known or named or len(others) > MOST_FOUND):
            files = _listed([each.origin for each in others], len(others))
            self.remarks.append(f"These lie among the pictures, and were not used as catalogs: {files}.")
            others = []
        for listed, tell in ((named, skip), (others, self.remarks.append)):
            for each in listed:
                try:
                    self._catalogs.append(Catalog(each.content(), each.origin, progress))
                except CardcamError as error:
                    tell(str(error))

    def note(self, label: str, path: str = "", details: Details = NO_DETAILS) -> None:
        """A class is part of this import, with a picture from `path` that brought these `details`."""
        if self._catalogs:
            self._pictures.setdefault(label, []).extend(filter(None, [path]))
        if details != NO_DETAILS:
            self._brought[label] = self._brought.get(label, NO_DETAILS).filled_from(details)

    def changes(self, gallery: Gallery, progress: Progress) -> dict[str, Details]:
        """A catalog's fields replace those of the same names. What other galleries bring only fills gaps."""
        held = gallery.by_name
        changes = {name: held[name].details.filled_from(new) for name, new in self._brought.items() if name in held}
        if self._catalogs:
            pictures = {
                name: self._pictures.get(name, []) for name in gallery.names if self.for_all or name in self._pictures
            }
            matches = match(self._catalogs, pictures, progress)
            self._report(matches, [name for name in pictures if name not in matches.fields])
            for name, fields in matches.fields.items():
                details = changes.get(name, held[name].details)
                changes[name] = replace(details, fields=fields).filled_from(details)
        return changes

    def _report(self, matches: Matches, without_row: list[str]) -> None:
        catalogs, self.matched = self._catalogs, len(matches.fields)
        rows, matched = sum(each.length for each in catalogs), sum(matches.matched_rows.values())
        source = catalogs[0].name if len(catalogs) == 1 else f"{len(catalogs):,} catalogs"
        self.reports.append(
            f"{matched:,} of {counted(rows, 'row')} in {source} matched {counted(self.matched, 'class')}."
        )
        if without_row:
            self.remarks.append(
                f"No row fits {counted(len(without_row), 'class')}: {_listed(without_row, len(without_row))}. "
                "A row needs the picture's file name, an id or the class's name."
            )
        if doubtful := matches.ambiguous:
            self.remarks.append(
                f"Several rows fit {_listed(doubtful, len(doubtful))}, so only what they share was taken; "
                "name each picture by its id."
            )
        if spare := [caption for each in catalogs for caption in matches.spare_rows[each]]:
            self.remarks.append(f"No class fits {counted(rows - matched, 'row')}: {_listed(spare, rows - matched)}.")


def _listed(names: Sequence[str], count: int) -> str:
    return ", ".join(names[:LISTED]) + f" and {count - LISTED:,} more" * (count > LISTED)
