"""Which pictures a file, folder or zip holds, each with the class that its place files it under."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePath

from cardcam.enrolling.layout import UNASKED, Filing, Given, Reading, file_under_classes
from cardcam.enrolling.zips import Zips
from cardcam.errors import CardcamError, unopenable
from cardcam.gallery.catalog.reading import LAST_SUFFIXES, is_catalog_name
from cardcam.sources.stills import STILL_SUFFIXES, files_in, is_clutter, natural_order

_NAMELESS_FOLDERS = {"photos", "pictures", "images", "dcim", "new folder", "untitled folder"}


@dataclass(frozen=True)
class ListedPicture:
    path: PurePath
    """Absolute, with a zip as a folder."""
    given: Given
    origin: str
    """Where it is, for messages."""
    content: Callable[[], Path | bytes]
    """For `read_picture`."""

    def unpacked(self) -> "ListedPicture":
        """A copy that needs no open zip, for another process."""
        try:
            return replace(self, content=partial(_given, self.content()))
        except CardcamError as error:
            return replace(self, content=partial(_given, CardcamError(str(error))))


def _given(content: Path | bytes | CardcamError) -> Path | bytes:
    if isinstance(content, CardcamError):
        raise content
    return content


def labelled_pictures(
    paths: Iterable[Path],
    zips: Zips,
    skip: Callable[[str], None],
    reading: Reading = UNASKED,
    enrolled: Collection[str] = (),
    note_catalog: Callable[[ListedPicture], None] = lambda _: None,
) -> list[tuple[ListedPicture, Filing]]:
    """List pictures without decoding any. Close `zips` once they are read. `note_catalog` hears of those."""
    paths = list(paths)
    pictures: list[ListedPicture] = []
    as_folder = Given.ALONE if sum(not is_catalog_name(path) for path in paths) == 1 else Given.AMONG_OTHERS

    def take(path: Path, given: Given) -> None:
        try:
            if path.is_dir():
                files = files_in(path, STILL_SUFFIXES | {".zip"} | LAST_SUFFIXES, skip)
                files = [file for file in files if file.suffix.lower() != ".gz" or is_catalog_name(file)]
                if not files:
                    raise CardcamError(f"There are no pictures in {path}; choose a folder of JPEG, PNG or HEIC files.")
                for file in files:
                    take(file, as_folder if file.parent == path else Given.SUBFOLDER)
            elif path.suffix.lower() == ".zip":
                pictures.extend(_zipped_pictures(path, zips))
            else:
                pictures.append(ListedPicture(_absolute(path), given, str(path), path.absolute))
        except CardcamError as error:
            skip(str(error))
        except OSError as error:
            skip(str(unopenable(path, error)))

    for path in paths:
        take(path, Given.FILE)
    for listed in pictures:
        if is_catalog_name(listed.path):
            note_catalog(listed)
    pictures = [each for each in pictures if not is_catalog_name(each.path)]
    filings = file_under_classes([(each.path, each.given) for each in pictures], reading, enrolled)
    return list(zip(pictures, filings, strict=True))


def _zipped_pictures(path: Path, zips: Zips) -> Iterator[ListedPicture]:
    members = {
        member.relative_to(member.root): entry
        for member, entry in zips.members(path).items()
        if (member.suffix.lower() in STILL_SUFFIXES or is_catalog_name(member))
        and not any(map(is_clutter, member.parts))
    }
    if not members:
        raise CardcamError(f"There are no pictures in {path}; choose a zip of JPEG, PNG or HEIC files.")
    # Zipping a folder wraps everything in that folder, which then stands for the zip.
    tops = {member.parts[0] if member.parent.name else "" for member in members if not is_catalog_name(member)}
    wrapper = tops.pop() if len(tops) == 1 else ""
    root = _absolute(path).parent / path.stem
    if wrapper.casefold() not in {*_NAMELESS_FOLDERS, root.name.casefold()}:
        root /= wrapper
    for member in sorted(members, key=natural_order):
        inner = member.relative_to(wrapper) if member.is_relative_to(wrapper) else member
        origin = f"{member} in {path}"
        given = Given.SUBFOLDER if inner.parent.name else Given.ZIP
        yield ListedPicture(root / inner, given, origin, partial(zips.unpack, path, members[member], origin))


def _absolute(path: Path) -> PurePath:
    """Without following links: the names that the user sees are the ones that count."""
    return PurePath(os.path.abspath(path))  # noqa: PTH100
