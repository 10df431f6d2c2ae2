"""Pictures into a gallery from files, folders and zips, and out of it as a folder per class."""

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, PngImagePlugin

from cardcam.errors import CardcamError, reason
from cardcam.gallery.crops import is_fit_outline
from cardcam.gallery.file_names import file_name
from cardcam.gallery.labelled import LabelledPicture, labelled_pictures
from cardcam.gallery.model import Gallery, Snapshot, class_name, take_snapshot
from cardcam.gallery.store import GalleryFile
from cardcam.progress import Progress, unwatched
from cardcam.sources.image_file import open_image, picture_of
from cardcam.sources.stills import is_clutter
from cardcam.vision.arrays import Picture
from cardcam.vision.segment import find_objects, main_object
from cardcam.wording import counted

_NOTE_KEY = "cardcam"  # the PNG text chunk in which an exported snapshot keeps its outline and exact name


@dataclass
class Imported:
    added: dict[str, int] = field(default_factory=dict)
    """How many new snapshots each class got."""
    known: int = 0
    """Pictures that their class already had."""
    skipped: list[str] = field(default_factory=list)
    """A sentence for each input that could not be used, naming it."""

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


def import_pictures(
    file: GalleryFile, paths: Iterable[Path], name: str | None = None, progress: Progress = unwatched
) -> Imported:
    """Enroll the main object of every picture, as one edit. Bad inputs are skipped, and the rest go on.

    A picture is a class named by its stem, and a subfolder or zip a class named after it. With `name`, all go there.
    """
    imported = Imported()
    file.add_all(new_snapshots(file.gallery, paths, name, imported, progress), "Import")
    return imported


def new_snapshots(
    gallery: Gallery, paths: Iterable[Path], name: str | None, imported: Imported, progress: Progress = unwatched
) -> Iterator[tuple[str, Snapshot]]:
    """What `import_pictures` would add to this gallery. The account is kept in `imported`."""
    name = None if name is None else class_name(name)
    owners: dict[str, list[str]] = {}
    for entry in gallery.classes:
        for snapshot in entry.snapshots:
            owners.setdefault(snapshot.digest, []).append(entry.name)
    with ExitStack() as open_zips:
        pictures = labelled_pictures(paths, open_zips, imported.skipped.append)
        for done, picture in enumerate(pictures):
            progress(done, len(pictures))
            try:
                label, snapshot, exported = _read(picture, name)
            except CardcamError as error:
                imported.skipped.append(str(error))
                continue
            known_as = owners.setdefault(snapshot.digest, [])
            if label in known_as:
                imported.known += 1
            elif known_as and not exported:  # Two classes with one picture could never be told apart.
                imported.skipped.append(f"{picture.origin} is already enrolled as {known_as[0]}; rename that instead.")
            else:
                known_as.append(label)
                imported.added[label] = imported.added.get(label, 0) + 1
                yield label, snapshot
        progress(len(pictures), len(pictures))


def snapshot_of(picture: Picture, origin: str = "The picture") -> Snapshot:
    """A snapshot of the object that a picture was taken of."""
    found = main_object(picture)
    if found is None:
        advice = find_objects(picture).advice
        cause = f" ({advice})" if advice else ""
        raise CardcamError(f"{origin} shows no object{cause}; take it against a plain, darker background.")
    return take_snapshot(picture, found)


def export_gallery(gallery: Gallery, folder: Path, progress: Progress = unwatched) -> None:
    """Write a subfolder of PNG files per class into a new or empty folder. Importing it gives the same gallery."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(not is_clutter(path.name) for path in folder.iterdir()):
            raise CardcamError(f"The folder {folder} is not empty; export to a new one.")
        taken: set[str] = set()
        for done, entry in enumerate(gallery.classes):
            progress(done, len(gallery.classes))
            subfolder = folder / file_name(entry.name, taken)
            subfolder.mkdir()
            for number, snapshot in enumerate(entry.snapshots, 1):
                _write(subfolder / f"{number}.png", entry.name, snapshot)
    except OSError as error:
        raise CardcamError(f"Cannot export to {folder} ({reason(error)}); choose another folder.") from error
    progress(len(gallery.classes), len(gallery.classes))


def _write(path: Path, name: str, snapshot: Snapshot) -> None:
    note = {"class": name, "folder": path.parent.name, "digest": snapshot.digest, "outline": snapshot.outline.tolist()}
    chunks = PngImagePlugin.PngInfo()
    chunks.add_text(_NOTE_KEY, json.dumps(note))
    Image.fromarray(cv2.cvtColor(snapshot.load(), cv2.COLOR_BGR2RGB)).save(path, pnginfo=chunks, compress_level=1)


def _read(picture: LabelledPicture, name: str | None) -> tuple[str, Snapshot, bool]:
    """The picture's class and snapshot, and whether it is an exported one."""
    with open_image(picture.content(), picture.origin) as image:
        pixels, text = picture_of(image), image.info.get(_NOTE_KEY)
    label, snapshot = picture.label, None
    # A picture that was edited, or whose note is broken, counts as any other picture.
    with suppress(TypeError, ValueError, KeyError, OverflowError, RecursionError):
        note = json.loads(text or "")
        outline = np.array(note["outline"], float)
        if is_fit_outline(outline) and (kept := Snapshot.of(pixels, outline)).digest == note["digest"]:
            snapshot = kept
        if class_name(label) == class_name(str(note["folder"])):  # Renaming the folder renames the class.
            label = str(note["class"])
    return name or class_name(label), snapshot or snapshot_of(pixels, picture.origin), snapshot is not None
