"""Image files and folders of them, as a source."""

import os
import re
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path, PurePath

from cardcam.errors import CardcamError
from cardcam.sources.image_file import PICTURE_SUFFIXES, PageReader, pages_of, read_picture
from cardcam.sources.source import Frame, Source

# Listed with the pictures, so that they are named as unreadable instead of being passed over in silence.
RAW_SUFFIXES = {".arw", ".cr2", ".cr3", ".dng", ".jxl", ".nef", ".orf", ".psd", ".raf", ".rw2"}
STILL_SUFFIXES = PICTURE_SUFFIXES | RAW_SUFFIXES
_PAGED_SUFFIXES = {".heic", ".heif", ".hif", ".tif", ".tiff"}
_SYSTEM_FOLDERS = {"__MACOSX", "$RECYCLE.BIN", "System Volume Information", "@eaDir"}


class Stills(Source):
    """One frame per picture or page. `read` raises for a bad file, and the next `read` goes on after it."""

    def __init__(self, path: Path | Sequence[Path]) -> None:
        """Takes a picture, a folder (subfolders included) or a list of pictures."""
        if isinstance(path, Path):
            self.paths = files_in(path, skip=self._warn) if path.is_dir() else [path]
            self.name = path.name or str(path)
        else:
            self.paths = list(path)
            self.name = f"{len(path)} pictures"
        if not self.paths:
            raise CardcamError(f"There are no pictures in {path}; choose a folder of JPEG, PNG or HEIC files.")
        alone = len(self.paths) == 1  # looking into every file of a large folder would delay its first picture
        self._pictures = [
            (path, index, page)
            for path in self.paths
            for index, page in enumerate(_pages(path) if alone or path.suffix.lower() in _PAGED_SUFFIXES else [None])
        ]
        self.length = len(self._pictures)
        self._pages: PageReader | None = None

    def read(self) -> Frame | None:
        if self.position >= len(self._pictures):
            self.close()
            return None
        path, index, page = self._pictures[self.position]
        self.position += 1
        if self._pages and self._pages.path != path:
            self.close()
        if page is None:
            picture = read_picture(path)
        else:
            self._pages = self._pages or PageReader(path)
            picture = self._pages.read(page, f"Page {index + 1} of {path}")
        return Frame(picture, str(path), index, time.perf_counter(), moving=False)

    def seek(self, position: int) -> None:
        self.position = min(max(position, 0), len(self._pictures) - 1)

    def position_of(self, path: Path) -> int:
        """Where the first page of one of its `paths` is."""
        return next(position for position, (each, _, _) in enumerate(self._pictures) if each == path)

    def close(self) -> None:
        if self._pages:
            self._pages.close()
        self._pages = None

    def _warn(self, sentence: str) -> None:
        self.warning = sentence


def files_in(
    folder: Path, suffixes: Collection[str] = STILL_SUFFIXES, skip: Callable[[str], None] | None = None
) -> list[Path]:
    """The files with these lowercase suffixes, at any depth, in natural order.

    `skip` is told of each subfolder that cannot be read. Without it, such a one is an error.
    """
    return sorted((path for path in _walk(folder, set(), skip) if path.suffix.lower() in suffixes), key=natural_order)


def is_clutter(name: str) -> bool:
    """Whether a file or folder is one that operating systems leave beside people's own."""
    return name.startswith(".") or name in _SYSTEM_FOLDERS


def natural_order(path: PurePath) -> list[tuple[list[str | int], str]]:
    """A sort key that puts card2 before card10, as file managers do."""
    return [
        ([int(run) if odd % 2 else run.casefold() for odd, run in enumerate(re.split(r"(\d{1,18})", part))], part)
        for part in path.parts
    ]


def _pages(path: Path) -> Sequence[int | None]:
    """A camera's raw file is a TIFF too, whose pages are previews of one picture."""
    return (path.suffix.lower() not in RAW_SUFFIXES and pages_of(path)) or [None]


def _walk(folder: Path, above: set[str], skip: Callable[[str], None] | None) -> Iterator[Path]:
    real = os.path.realpath(folder)
    if real in above:  # a link to a folder that holds it
        return
    try:
        entries = [(path, path.is_dir()) for path in folder.iterdir() if not is_clutter(path.name)]
    except OSError as error:
        sentence = f"The folder {folder} cannot be read; check its name and permissions."
        if not (above and skip):
            raise CardcamError(sentence) from error
        skip(sentence)
        return
    for path, is_folder in entries:
        yield from _walk(path, above | {real}, skip) if is_folder else [path]
