"""Which class a picture belongs to, judging by where it lies and what it is called.

A subfolder is a class. Directly in what the user gave, a picture is named by its file or, if the files are only
numbered, by their folder. Classes that would share a name are told apart by the folders above them.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import PurePath
from unicodedata import normalize

_SAMPLES = re.compile(r"(?<=.)-samples( ?\(\d+\)|[ -]\d+)?$")  # Teachable Machine's Cat-samples, maybe fetched twice
_TAKE_NUMBER = re.compile(r"[\W_]+\d+\W*$")  # as in left_2
_COUNTING_WORDS = re.compile(
    r"img|image|dsc[fn]?|pxl|photo|pic(ture)?|scan|frame|snapshot|screen ?shot|whatsapp|win|pro|copy|at|[ap]m|[\d_\W]"
)


class Given(Enum):
    """How the user pointed at a picture's folder."""

    FILE = auto()  # only at the picture itself
    ALONE = auto()
    AMONG_OTHERS = auto()
    ZIP = auto()
    SUBFOLDER = auto()


class Doubt(Enum):
    """What was assumed of a layout that can be read in two ways, and how to get the other reading."""

    NUMBERS_APART = (
        "Each numbered picture in {0} became a class. If they show one thing, use --name, or enroll the folder above."
    )
    NUMBERS_JOINED = (
        "The numbered pictures in {0} became one class. If each shows another thing, enroll them as a folder by itself."
    )
    NAMES_APART = "Each picture in {0} became a class. If they show one thing, use --name, or drop them on its class."
    NAMES_JOINED = (
        "The pictures in {0} became one class, though they have names of their own. "
        "If each shows another thing, enroll that folder itself."
    )
    NAMESAKES_APART = (
        "Namesakes in different folders became different classes, such as {0}. "
        "If they show one thing, enroll those folders one after the other."
    )
    DOWNLOADS_JOINED = "Several downloads called {0} became one class. If they show different things, rename them."


@dataclass(frozen=True)
class Filing:
    path: PurePath
    """Of the class: its folder, or its picture less the suffix."""
    by_folder: bool
    depth: int = 1
    """How many parts of `path` make the name."""
    doubt: tuple[Doubt, str] | None = None
    """With the name to quote in it."""

    @property
    def label(self) -> str:
        return " ".join(self.path.parts[-self.depth :])


def file_under_classes(pictures: Sequence[tuple[PurePath, Given]]) -> list[Filing]:
    """Takes absolute paths, in which a zip is a folder."""
    stems: dict[tuple[PurePath, Given], list[str]] = defaultdict(list)
    for path, given in pictures:
        stems[path.parent, given].append(path.stem)
    scattered = sum(given is Given.FILE for _, given in stems) > 1  # as from cards/*/*.jpg
    readings = {}
    downloads: dict[PurePath, set[PurePath]] = defaultdict(set)
    for (folder, given), names in stems.items():
        read_as = Given.AMONG_OTHERS if scattered and given is Given.FILE else given
        readings[folder, given] = _reading(folder.name, read_as, names)
        downloads[_class_folder(folder)].add(folder)

    filings = []
    for path, given in pictures:
        by_folder, doubt = readings[path.parent, given]
        folder = _class_folder(path.parent)
        if by_folder and len(downloads[folder]) > 1:
            doubt = Doubt.DOWNLOADS_JOINED
        class_path = folder if by_folder else folder / path.stem
        filings.append(Filing(class_path, by_folder, doubt=(doubt, folder.name) if doubt else None))
    return _told_apart(filings)


def _reading(folder: str, given: Given, stems: Sequence[str]) -> tuple[bool, Doubt | None]:
    """Whether the pictures of one folder are one class."""
    if given is Given.FILE:
        return False, None
    several = len(set(stems)) > 1
    numbered = all(_only_counts(stem, folder) for stem in stems)
    if _SAMPLES.search(folder) and (numbered or given is Given.SUBFOLDER):
        return True, None
    if given is Given.SUBFOLDER:
        one_name = len({_TAKE_NUMBER.sub("", stem) for stem in stems}) == 1
        return True, None if numbered or one_name else Doubt.NAMES_JOINED
    if not numbered:
        return False, Doubt.NAMES_APART if given is Given.ZIP and several else None
    if given is Given.ALONE:  # as likely a numbered deck, and keeping things apart is the safer mistake
        return False, Doubt.NUMBERS_APART
    return True, Doubt.NUMBERS_JOINED if several else None


def _only_counts(stem: str, folder: str) -> bool:
    """Such as 7, IMG_0042, or in the folder mug, mug (2)."""
    rest = stem.casefold().removeprefix(folder.casefold())
    return not _COUNTING_WORDS.sub("", rest) and (any(map(str.isdigit, rest)) or not rest)


def _class_folder(folder: PurePath) -> PurePath:
    return folder.parent / _SAMPLES.sub("", folder.name)


def _told_apart(filings: list[Filing]) -> list[Filing]:
    while True:
        paths: dict[str, set[PurePath]] = defaultdict(set)
        for filing in filings:
            paths[_spelling(filing)].add(filing.path)
        longer = [_lengthened(filing) if len(paths[_spelling(filing)]) > 1 else filing for filing in filings]
        if longer == filings:
            return filings
        filings = longer


def _spelling(filing: Filing) -> str:
    return " ".join(normalize("NFC", filing.label).split())


def _lengthened(filing: Filing) -> Filing:
    if filing.depth == len(filing.path.parts):
        return filing
    longer = replace(filing, depth=filing.depth + 1)
    if filing.doubt and filing.doubt[0] in (Doubt.NAMES_JOINED, Doubt.NUMBERS_JOINED):
        return longer  # The new name speaks for itself; a merge does not.
    return replace(longer, doubt=(Doubt.NAMESAKES_APART, longer.label))
