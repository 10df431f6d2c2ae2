"""Which class a picture belongs to, judging by where it lies and what it is called.

A subfolder is a class. Directly in what the user gave, a picture is named by its file or, if the files are only
numbered, by their folder. Classes that would share a name are told apart by the folders above them.
Where a layout can be read in two ways, a `Reading` settles it.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import PurePath
from typing import Literal
from unicodedata import normalize

_SAMPLES = re.compile(r"(?<=.)-samples( ?\(\d+\)|[ -]\d+)?$")  # Teachable Machine's Cat-samples, maybe fetched twice
_TAKE_NUMBER = re.compile(r"[\W_]+\d+\W*$")  # as in left_2
_COUNTING_WORDS = re.compile(
    r"img|image|dsc[fn]?|pxl|photo|pic(ture)?|scan|frame|snapshot|screen ?shot|whatsapp|win|pro|copy|at|[ap]m|[\d_\W]"
)

SMALLEST_SET = 12  # pictures; a folder of so many, called 1, 2 and so on, may be a set of cards


@dataclass(frozen=True)
class Reading:
    """The user's answers to what a layout leaves open. None takes the likelier one."""

    class_per: Literal["picture", "folder"] | None = None
    namesakes: Literal["join", "apart"] | None = None
    """For one name in several folders, and for names that differ only in case."""


UNASKED = Reading()


class Given(Enum):
    """How the user pointed at a picture's folder."""

    FILE = auto()  # only at the picture itself
    ALONE = auto()
    AMONG_OTHERS = auto()
    ZIP = auto()
    SUBFOLDER = auto()


class Doubt(Enum):
    """What was assumed of a layout that can be read in two ways, and how to get the other reading."""

    NUMBERS_APART = "Each numbered picture in {0} became a class. If they show one thing, add --class-per folder."
    NUMBERS_JOINED = (
        "The numbered pictures in {0} became one class. If each shows another thing, add --class-per picture."
    )
    NAMES_APART = "Each picture in {0} became a class. If they show one thing, add --class-per folder."
    NAMES_JOINED = (
        "The pictures in {0} became one class, though they have names of their own. "
        "If each shows another thing, add --class-per picture."
    )
    NAMESAKES_APART = (
        "Namesakes in different folders became different classes, such as {0}. "
        "If they show one thing, add --namesakes join."
    )
    DOWNLOADS_JOINED = (
        "Several downloads called {0} became one class. If they show different things, add --namesakes apart."
    )
    CASES_JOINED = (
        "Names that differ only in case became one class, such as {0}. "
        "If they show different things, add --namesakes apart."
    )

    @property
    def is_of_names(self) -> bool:
        """Whether `Reading.namesakes` settles it. `Reading.class_per` settles the others."""
        return self in (Doubt.NAMESAKES_APART, Doubt.DOWNLOADS_JOINED, Doubt.CASES_JOINED)


@dataclass(frozen=True)
class Filing:
    path: PurePath
    """Of the class: its folder, or its picture less the suffix."""
    by_folder: bool
    depth: int = 1
    """How many parts of `path` make the name."""
    doubts: tuple[tuple[Doubt, str], ...] = ()
    """Each with the name to quote in it."""
    respelled: str | None = None
    """The name of the class that it joins, which differs from its own only in case."""

    @property
    def label(self) -> str:
        return self.respelled or " ".join(self.path.parts[-self.depth :])

    def doubted(self, doubt: Doubt) -> "Filing":
        return replace(self, doubts=(*self.doubts, (doubt, self.label)))


def file_under_classes(
    pictures: Sequence[tuple[PurePath, Given]], reading: Reading = UNASKED, enrolled: Collection[str] = ()
) -> list[Filing]:
    """Takes absolute paths, in which a zip is a folder, and the names of the classes that are `enrolled` already."""
    stems: dict[tuple[PurePath, Given], list[str]] = defaultdict(list)
    for path, given in pictures:
        stems[path.parent, given].append(path.stem)
    scattered = sum(given is Given.FILE for _, given in stems) > 1  # as from cards/*/*.jpg
    with_subfolders = {above for folder, _ in stems for above in folder.parents}
    groupings = {}
    downloads: dict[PurePath, set[PurePath]] = defaultdict(set)
    for (folder, given), names in stems.items():
        read_as = Given.AMONG_OTHERS if scattered and given is Given.FILE else given
        by_folder, doubt = _likelier_grouping(folder.name, read_as, names)
        if reading.class_per == "picture":
            by_folder, doubt = by_folder and len(names) == 1, None
        elif reading.class_per == "folder":  # Loose pictures beside the classes' folders keep their own names.
            by_folder, doubt = by_folder or (read_as is not Given.FILE and folder not in with_subfolders), None
        is_set = read_as in (Given.SUBFOLDER, Given.AMONG_OTHERS) and _are_numbered(names, folder.name)
        groupings[folder, given] = by_folder, doubt, 2 if is_set and not by_folder else 1
        downloads[_class_folder(folder)].add(folder)

    filings = []
    for path, given in pictures:
        by_folder, doubt, depth = groupings[path.parent, given]
        folder = _class_folder(path.parent)
        doubts = [doubt] if doubt else []
        if by_folder and len(downloads[folder]) > 1:
            folder = path.parent if reading.namesakes == "apart" else folder
            doubts += [] if reading.namesakes else [Doubt.DOWNLOADS_JOINED]
        class_path = folder if by_folder else folder / path.stem
        filings.append(Filing(class_path, by_folder, depth, tuple((each, folder.name) for each in doubts)))
    if reading.namesakes != "join":
        filings = _told_apart(filings, in_doubt=not reading.namesakes)
    if reading.namesakes != "apart":
        filings = _in_one_case(filings, enrolled, in_doubt=not reading.namesakes)
    return filings


def could_be_filed_as(picture: PurePath, name: str) -> bool:
    """Whether some reading would give the picture's class this name."""
    endings = (picture.stem, picture.parent.name, _class_folder(picture.parent).name)
    return any(f" {name}".casefold().endswith(f" {_spelling(ending)}".casefold()) for ending in endings)


def _likelier_grouping(folder: str, given: Given, stems: Sequence[str]) -> tuple[bool, Doubt | None]:
    """Whether the pictures of one folder are one class."""
    if given is Given.FILE:
        return False, None
    several = len(set(stems)) > 1
    numbered = _are_numbered(stems, folder)
    if _SAMPLES.search(folder) and (numbered or given is Given.SUBFOLDER):
        return True, None
    if given is Given.SUBFOLDER:
        if sum(map(str.isdigit, stems)) >= SMALLEST_SET:
            return True, Doubt.NUMBERS_JOINED
        one_name = len({_TAKE_NUMBER.sub("", stem) for stem in stems}) == 1
        return True, None if numbered or one_name else Doubt.NAMES_JOINED
    if not numbered:
        return False, Doubt.NAMES_APART if given is Given.ZIP and several else None
    if given is Given.ALONE:  # as likely a numbered deck, and keeping things apart is the safer mistake
        return False, Doubt.NUMBERS_APART
    return True, Doubt.NUMBERS_JOINED if several else None


def _are_numbered(stems: Sequence[str], folder: str) -> bool:
    return all(_only_counts(stem, folder) for stem in stems)


def _only_counts(stem: str, folder: str) -> bool:
    """Such as 7, IMG_0042, or in the folder mug, mug (2)."""
    rest = stem.casefold().removeprefix(folder.casefold())
    return not _COUNTING_WORDS.sub("", rest) and (any(map(str.isdigit, rest)) or not rest)


def _class_folder(folder: PurePath) -> PurePath:
    return folder.parent / _SAMPLES.sub("", folder.name)


def _told_apart(filings: list[Filing], *, in_doubt: bool) -> list[Filing]:
    """Namesakes take the names of the folders above them."""
    plain = filings
    while True:
        paths: dict[str, set[PurePath]] = defaultdict(set)
        for filing in filings:
            paths[_spelling(filing.label)].add(filing.path)
        longer = [_lengthened(filing) if len(paths[_spelling(filing.label)]) > 1 else filing for filing in filings]
        if longer == filings:
            break
        filings = longer
    return [
        filing.doubted(Doubt.NAMESAKES_APART) if in_doubt and filing.depth > before.depth else filing
        for filing, before in zip(filings, plain, strict=True)
    ]


def _lengthened(filing: Filing) -> Filing:
    return replace(filing, depth=min(filing.depth + 1, len(filing.path.parts)))


def _in_one_case(filings: list[Filing], enrolled: Collection[str], *, in_doubt: bool) -> list[Filing]:
    """A name that differs from an enrolled or earlier one only in case takes that one's spelling."""
    exact = set(enrolled)
    spellings = {name.casefold(): name for name in enrolled}
    joined = []
    for filing in filings:
        name = _spelling(filing.label)
        first = spellings.setdefault(name.casefold(), name)
        if first != name and name not in exact and len(name) > 1:  # A and a are different letter cards.
            filing = replace(filing, respelled=first)
            filing = filing.doubted(Doubt.CASES_JOINED) if in_doubt else filing
        joined.append(filing)
    return joined


def _spelling(text: str) -> str:
    return " ".join(normalize("NFC", text).split())
