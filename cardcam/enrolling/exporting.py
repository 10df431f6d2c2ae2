"""A gallery as a folder per class."""

from dataclasses import replace
from pathlib import Path

from cardcam.enrolling.exported import write_snapshot
from cardcam.enrolling.file_names import FileNames
from cardcam.errors import CardcamError, reason
from cardcam.gallery.model import Gallery, GalleryClass
from cardcam.processes import on_all_cores
from cardcam.progress import Progress, unwatched
from cardcam.sources.stills import is_clutter
from cardcam.wording import counted

_EXPORT_SECONDS = 0.003  # for one snapshot


def export_gallery(gallery: Gallery, folder: Path | str, progress: Progress = unwatched) -> None:
    """Write a subfolder of PNG files per class into a new or empty folder. Importing it gives the same gallery.

    If some snapshots cannot be read, it rescues the others and then raises.
    """
    folder = Path(folder)
    unread: list[CardcamError] = []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(not is_clutter(path.name) for path in folder.iterdir()):
            raise CardcamError(f"The folder {folder} is not empty; export to a new one.")
        names, root = FileNames(), folder.absolute()  # another process may be in another folder
        jobs, count = ((root / names.take(entry.name), entry) for entry in gallery.classes), len(gallery.classes)
        seconds_each = _EXPORT_SECONDS * len(gallery.snapshots) / max(count, 1)
        progress(0, count)
        for done, errors in enumerate(on_all_cores(lambda job: _export_class(*job), jobs, count, seconds_each), 1):
            unread += errors
            progress(done, count)
    except OSError as error:
        raise CardcamError(f"Cannot export to {folder} ({reason(error)}); choose another folder.") from error
    if unread:
        lacking = f"{len(unread):,} of {counted(len(gallery.snapshots), 'snapshot')}"
        raise CardcamError(f"The export in {folder} lacks {lacking}. {unread[0]}") from unread[0]


def _export_class(folder: Path, entry: GalleryClass) -> list[CardcamError]:
    """Returns an error for each snapshot that cannot be read."""
    unread, details = [], entry.details
    folder.mkdir()
    for number, snapshot in enumerate(entry.snapshots, 1):
        try:
            write_snapshot(folder / f"{number}.png", entry.name, snapshot, details)
            details = replace(details, picture=None, sound=None)  # once is enough for these
        except CardcamError as error:
            unread.append(error)
    return unread
