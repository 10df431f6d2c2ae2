"""Pictures into a gallery from files, folders and zips, and out of it as a folder per class."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from cardcam.enrolling.exported import Sample, class_name_for, read_sample, write_snapshot
from cardcam.enrolling.file_names import FileNames
from cardcam.enrolling.labelled import labelled_pictures
from cardcam.enrolling.layout import Doubt
from cardcam.enrolling.namesakes import enrolled_twice
from cardcam.enrolling.quality import Flaw, assess
from cardcam.enrolling.subject import each_object, subject_of, whole_picture
from cardcam.enrolling.zips import Zips
from cardcam.errors import CardcamError, reason
from cardcam.gallery.model import Gallery, Snapshot, class_name, take_snapshot
from cardcam.gallery.store import SUFFIX, GalleryFile
from cardcam.imaging.arrays import Picture
from cardcam.progress import Progress, unwatched
from cardcam.sources.stills import is_clutter
from cardcam.wording import counted

Subject = Literal["main", "whole", "each"]
"""What to enroll of a picture: its main object, all of it, or each object as a class of its own."""

_FLAWS = {
    Flaw.CUT_OFF: "is cut off by the picture's edge; take it again with all of it showing.",
    Flaw.TOO_SMALL: "shows a very small object; take it again from nearer.",
    Flaw.BLURRED: "is blurred, so it may go unnamed; take it again.",
}


@dataclass
class Imported:
    added: dict[str, int] = field(default_factory=dict)
    """How many new snapshots each class got."""
    known: int = 0
    """Pictures that their class already had."""
    skipped: list[str] = field(default_factory=list)
    """A sentence for each input that could not be used, naming it."""
    warnings: list[str] = field(default_factory=list)
    """A sentence for each picture that was enrolled, but is blurred, cut off, or enrolled under another name too."""
    origins: dict[str, str] = field(default_factory=dict, repr=False)
    """Where each newly taken snapshot came from, by digest."""
    _doubts: dict[Doubt, dict[str, None]] = field(default_factory=dict, repr=False)

    @property
    def assumed(self) -> list[str]:
        """What was assumed where the folders could be read in two ways, and how to get the other reading."""
        return [doubt.value.format(_first_of(list(names))) for doubt, names in self._doubts.items()]

    def note(self, doubt: Doubt, name: str) -> None:
        self._doubts.setdefault(doubt, {})[name] = None

    def __str__(self) -> str:
        parts = ["Nothing new was enrolled"]
        if self.added:
            classes = next(iter(self.added)) if len(self.added) == 1 else counted(len(self.added), "class")
            parts = [f"Enrolled {counted(sum(self.added.values()), 'snapshot')} of {classes}"]
        if self.known:
            parts.append(f"the gallery already had {counted(self.known, 'picture')}")
        if self.skipped:
            parts.append(f"skipped {len(self.skipped)}")
        return "; ".join(parts) + "."


def _first_of(names: list[str]) -> str:
    return f"“{names[0]}”" + (f" (and {len(names) - 1:,} more)" if names[1:] else "")


def import_pictures(
    file: GalleryFile,
    paths: Iterable[Path | str] | Path | str,
    name: str | None = None,
    progress: Progress = unwatched,
    *,
    subject: Subject = "main",
) -> Imported:
    """Enroll the main object of every picture, as one edit. Bad inputs are skipped, and the rest go on.

    Files and folders give the classes their names, as `layout.py` says. With `name`, all pictures go to that class.
    Another gallery is merged in.
    """
    if not isinstance(file, GalleryFile):
        raise CardcamError("Pictures go into an open gallery; give cardcam.GalleryFile(path, create=True) first.")
    paths = list(paths) if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
    if not all(isinstance(path, Path | str) for path in paths):
        raise CardcamError("Give the paths of files or folders; for an array, use file.add(name, snapshot_of(array)).")
    imported = Imported()
    file.add_all(new_snapshots(file.gallery, map(Path, paths), name, imported, progress, subject), "Import")
    warn_of_namesakes(file.gallery, imported, progress)
    return imported


def new_snapshots(
    gallery: Gallery,
    paths: Iterable[Path],
    name: str | None,
    imported: Imported,
    progress: Progress = unwatched,
    subject: Subject = "main",
) -> Iterator[tuple[str, Snapshot]]:
    """What `import_pictures` would add to this gallery. The account is kept in `imported`."""
    name = None if name is None else class_name(name)
    owners: dict[str, list[str]] = {}
    for entry in gallery.classes:
        for snapshot in entry.snapshots:
            owners.setdefault(snapshot.digest, []).append(entry.name)
    paths = list(paths)
    galleries = [path for path in paths if path.suffix.lower() == SUFFIX and not path.is_dir()]
    for path in galleries:
        yield from _merged(path, name, owners, imported, progress)
    with closing(Zips()) as zips:
        pictures = labelled_pictures([path for path in paths if path not in galleries], zips, imported.skipped.append)
        for done, (picture, filing) in enumerate(pictures):
            progress(done, len(pictures))
            try:
                sample = read_sample(picture)
                label = class_name_for(picture, name or sample.exported_as or filing.label)
                taken = _snapshots(sample, picture.origin, subject)
                labels = (
                    [class_name_for(picture, f"{label} {n + 1}") for n in range(len(taken))] if taken[1:] else [label]
                )
            except CardcamError as error:
                imported.skipped.append(str(error))
                continue
            if sample.left_out:
                imported.skipped.append(sample.left_out)
            for label, (snapshot, flaws) in zip(labels, taken, strict=True):
                known_as = owners.setdefault(snapshot.digest, [])
                if label in known_as:
                    imported.known += 1
                elif known_as and not sample.snapshot:  # Two classes with one picture could never be told apart.
                    imported.skipped.append(
                        f"{picture.origin} is already enrolled as {known_as[0]}; rename that instead."
                    )
                else:
                    known_as.append(label)
                    imported.added[label] = imported.added.get(label, 0) + 1
                    imported.warnings += [f"{picture.origin} {_FLAWS[flaw]}" for flaw in flaws if flaw in _FLAWS]
                    if not sample.snapshot:
                        imported.origins[snapshot.digest] = picture.origin
                    if filing.doubt and not (name or sample.exported_as):
                        imported.note(*filing.doubt)
                    yield label, snapshot
        progress(len(pictures), len(pictures))


def _merged(
    path: Path, name: str | None, owners: dict[str, list[str]], imported: Imported, progress: Progress
) -> Iterator[tuple[str, Snapshot]]:
    """Another gallery's snapshots, as they are. Classes of the same name become one."""
    try:
        with GalleryFile(path) as file:
            classes = file.gallery.classes
    except CardcamError as error:
        imported.skipped.append(str(error))
        return
    if not classes:
        imported.skipped.append(f"The gallery {path} is empty; choose another.")
    for done, entry in enumerate(classes):
        progress(done, len(classes))
        label, origin = name or entry.name, f"{entry.name} in {path.name}"
        for snapshot in entry.snapshots:
            known_as = owners.setdefault(snapshot.digest, [])
            if label in known_as:
                imported.known += 1
            elif known_as:
                imported.skipped.append(f"{origin} is already enrolled as {known_as[0]}; rename that instead.")
            else:
                known_as.append(label)
                imported.added[label] = imported.added.get(label, 0) + 1
                imported.origins[snapshot.digest] = origin
                yield label, snapshot


def warn_of_namesakes(gallery: Gallery, imported: Imported, progress: Progress = unwatched) -> None:
    """Once the new snapshots are in the gallery."""
    for digest, other in enrolled_twice(gallery, imported.origins, progress):
        imported.warnings.append(
            f"{imported.origins[digest]} is already enrolled as {other}; remove one, or neither will be named."
        )


def _snapshots(sample: Sample, origin: str, subject: Subject) -> list[tuple[Snapshot, tuple[Flaw, ...]]]:
    picture = sample.picture
    if sample.snapshot and subject == "main":
        return [(sample.snapshot, ())]
    if subject == "each":
        objects = each_object(picture, origin, sample.opaque)
    else:
        objects = [whole_picture(picture) if subject == "whole" else subject_of(picture, origin, sample.opaque)]
    # A scan has no edge to measure its blur by.
    photographed = sample.opaque is None and objects[0].area < 0.98 * picture[..., 0].size
    return [(take_snapshot(picture, found), assess(picture, found).flaws if photographed else ()) for found in objects]


def snapshot_of(picture: Picture, origin: str = "The picture") -> Snapshot:
    """A snapshot of the object that a picture was taken of."""
    return take_snapshot(picture, subject_of(picture, origin))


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
        names = FileNames()
        for done, entry in enumerate(gallery.classes):
            progress(done, len(gallery.classes))
            subfolder = folder / names.take(entry.name)
            subfolder.mkdir()
            for number, snapshot in enumerate(entry.snapshots, 1):
                try:
                    write_snapshot(subfolder / f"{number}.png", entry.name, snapshot)
                except CardcamError as error:
                    unread.append(error)
    except OSError as error:
        raise CardcamError(f"Cannot export to {folder} ({reason(error)}); choose another folder.") from error
    if unread:
        lacking = f"{len(unread):,} of {counted(len(gallery.snapshots), 'snapshot')}"
        raise CardcamError(f"The export in {folder} lacks {lacking}. {unread[0]}") from unread[0]
    progress(len(gallery.classes), len(gallery.classes))
