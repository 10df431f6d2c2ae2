"""Pictures into a gallery from files, folders and zips."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Literal

from cardcam.enrolling.catalogs import scan_sizes
from cardcam.enrolling.company import Company
from cardcam.enrolling.describing import Descriptions
from cardcam.enrolling.duplicates import MOST_CHECKED, enrolled_twice
from cardcam.enrolling.exported import class_name_for
from cardcam.enrolling.file_snapshots import Doubtful, InDoubt, Outcome, Subject, Taken, seconds_to_take, take
from cardcam.enrolling.labelled import ListedPicture, labelled_pictures
from cardcam.enrolling.layout import UNASKED, Doubt, Filing, Reading, could_be_filed_as
from cardcam.enrolling.numbering import SheetNumbers
from cardcam.enrolling.quality import Flaw
from cardcam.enrolling.subject import subject_of
from cardcam.enrolling.transparent import cut_out_mask, snapshot_in, trimmed
from cardcam.enrolling.turning import clips_among, new_sides, sides_in_clip
from cardcam.enrolling.zips import Zips
from cardcam.errors import CardcamError
from cardcam.gallery.model import Gallery, Snapshot, class_name
from cardcam.gallery.store import SUFFIX, GalleryFile
from cardcam.imaging.alpha import flattened
from cardcam.imaging.arrays import Pixels
from cardcam.processes import finished_on_threads, on_all_cores
from cardcam.progress import Progress, unwatched
from cardcam.recognition.feature_cache import storing
from cardcam.recognition.verifier import ENTRY_RECIPE
from cardcam.things.download import ModelMissing, weights_path
from cardcam.wording import counted, first_of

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
    needs_model: bool = False
    """Whether pictures were skipped for lack of the model for solid things."""
    descriptions: Descriptions = field(default_factory=Descriptions, repr=False)
    origins: dict[str, str] = field(default_factory=dict, repr=False)
    """Where each newly taken snapshot came from, by digest."""
    moved: list[tuple[str, Snapshot]] = field(default_factory=list, repr=False)
    """The snapshots that another reading of the same folders had enrolled, each with the class that it leaves."""
    _doubts: dict[Doubt, dict[str, None]] = field(default_factory=dict, repr=False)

    @property
    def assumed(self) -> list[str]:
        """What was assumed where the folders could be read in two ways, and how to get the other reading."""
        return [doubt.value.format(first_of(list(names))) for doubt, names in self._doubts.items()]

    @property
    def unmatched(self) -> list[str]:
        """Sentences that name the classes and rows that did not match, and catalogs that were not used."""
        return self.descriptions.remarks

    def note(self, doubt: Doubt, name: str) -> None:
        self._doubts.setdefault(doubt, {})[name] = None

    def __str__(self) -> str:
        if self.descriptions.for_all and self.descriptions.reports:  # only a catalog was given
            return " ".join(self.descriptions.reports)
        parts = ["Nothing new was enrolled"]
        if self.added:
            classes = next(iter(self.added)) if len(self.added) == 1 else counted(len(self.added), "class")
            parts = [f"Enrolled {counted(sum(self.added.values()), 'snapshot')} of {classes}"]
        if self.moved:
            parts.append(f"moved {len(self.moved):,} of them from {first_of(list(dict(self.moved)))}")
        if self.known:
            parts.append(f"the gallery already had {counted(self.known, 'picture')}")
        if self.skipped:
            parts.append(f"skipped {len(self.skipped)}")
        return " ".join(["; ".join(parts) + ".", *self.descriptions.reports])


def import_pictures(
    file: GalleryFile,
    paths: Iterable[Path | str] | Path | str,
    name: str | None = None,
    progress: Progress = unwatched,
    *,
    subject: Subject = "main",
    class_per: Literal["picture", "folder"] | None = None,
    namesakes: Literal["join", "apart"] | None = None,
    catalog: Iterable[Path | str] | Path | str = (),
) -> Imported:
    """Enroll the main object of every picture, as one edit. Bad inputs are skipped, and the rest go on.

    Files and folders give the classes their names, as `layout.py` says. With `name`, all pictures go to that class.
    `class_per` and `namesakes` settle what the layout leaves open. Another gallery is merged in.
    A video gives the different sides of the thing that is turned in it.
    A `catalog`, or several, gives the classes fields; if one cannot be used, nothing is enrolled.
    """
    if not isinstance(file, GalleryFile):
        raise CardcamError("Pictures go into an open gallery; give cardcam.GalleryFile(path, create=True) first.")
    paths, catalogs = _as_paths(paths), _as_paths(catalog)
    if class_per not in (None, "picture", "folder") or namesakes not in (None, "join", "apart"):
        raise CardcamError('Give class_per as "picture" or "folder", and namesakes as "join" or "apart".')
    imported, reading = Imported(), Reading(class_per, namesakes)
    file.add_all(new_snapshots(file.gallery, paths, name, imported, progress, subject, reading, catalogs), "Import")
    finish_import(file, imported, progress)
    return imported


def _as_paths(given: Iterable[Path | str] | Path | str) -> list[Path]:
    paths = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not all(isinstance(path, Path | str) for path in paths):
        raise CardcamError("Give the paths of files or folders; for an array, use file.add(name, snapshot_of(array)).")
    return list(map(Path, paths))


def new_snapshots(
    gallery: Gallery,
    paths: Iterable[Path],
    name: str | None,
    imported: Imported,
    progress: Progress = unwatched,
    subject: Subject = "main",
    reading: Reading = UNASKED,
    catalogs: Iterable[Path] = (),
) -> Iterator[tuple[str, Snapshot]]:
    """What `import_pictures` would add to this gallery. The account is kept in `imported`."""
    name = None if name is None else class_name(name)
    owners: dict[str, list[str]] = {}
    for entry in gallery.classes:
        for snapshot in entry.snapshots:
            owners.setdefault(snapshot.digest, []).append(entry.name)
    paths = list(paths)
    galleries = [path for path in paths if path.suffix.lower() == SUFFIX and not path.is_dir()]
    clips = clips_among(paths)
    with closing(Zips()) as zips, storing(ENTRY_RECIPE) as keep_entry:
        others = [path for path in paths if path not in galleries and path not in clips]
        found, skip = list[ListedPicture](), imported.skipped.append
        pictures = labelled_pictures(others, zips, skip, reading, gallery.names, found.append)
        imported.descriptions.read(catalogs, found, skip, progress)
        imported.descriptions.for_all = not (pictures or galleries or clips or imported.skipped)
        for path in galleries:
            yield from _merged(path, name, owners, imported, progress)
        for path in clips:
            yield from _turned(path, name, gallery, imported, progress)
        numbers, digests_in = SheetNumbers(gallery.names), lru_cache(1)(partial(_digests, gallery))
        for picture, filing, taken in _taken(pictures, gallery, name, subject, progress):
            try:
                if isinstance(taken, CardcamError):
                    raise taken
                label = class_name_for(picture, name or taken.exported_as or filing.label)
                labels = [label]
                is_shared = bool(name) or (filing.by_folder and not taken.exported_as)
                if len(taken.shots) > 1 or (subject == "each" and is_shared):
                    numbered = (numbers.name(label, owners.get(shot.snapshot.digest, ())) for shot in taken.shots)
                    labels = [class_name_for(picture, each) for each in numbered]
            except ModelMissing as error:
                imported.needs_model = True
                imported.skipped.append(f"{picture.origin}: {error}")
                continue
            except CardcamError as error:
                imported.skipped.append(str(error))
                continue
            if taken.left_out:
                imported.skipped.append(taken.left_out)
            for label, shot in zip(labels, taken.shots, strict=True):
                known_as = owners.setdefault(digest := shot.snapshot.digest, [])
                imported.descriptions.note(label, str(picture.path) * (len(labels) == 1), taken.details)
                if reading != UNASKED and not taken.is_export:
                    for old in [each for each in known_as if each != label and digest in digests_in(each)]:
                        if could_be_filed_as(picture.path, old):
                            known_as.remove(old)
                            imported.moved.append((old, shot.snapshot))
                if label in known_as:
                    imported.known += 1
                elif known_as and not taken.is_export:  # Two classes with one picture could never be told apart.
                    imported.skipped.append(
                        f"{picture.origin} is already enrolled as {known_as[0]}; rename that instead."
                    )
                else:
                    known_as.append(label)
                    imported.added[label] = imported.added.get(label, 0) + 1
                    imported.warnings += [f"{picture.origin} {_FLAWS[flaw]}" for flaw in shot.flaws if flaw in _FLAWS]
                    if not taken.is_export:
                        imported.origins[digest] = picture.origin
                    for doubt in () if name or taken.exported_as or subject == "each" else filing.doubts:
                        imported.note(*doubt)
                    yield label, shot.snapshot
                    if shot.entry is not None:
                        keep_entry(digest, shot.entry)


def _taken(
    pictures: Sequence[tuple[ListedPicture, Filing]],
    gallery: Gallery,
    name: str | None,
    subject: Subject,
    progress: Progress,
) -> Iterator[tuple[ListedPicture, Filing, Outcome]]:
    sizes = scan_sizes([picture for picture, _ in pictures], progress) if subject == "main" else frozenset()
    digests_in = lru_cache(1)(partial(_digests, gallery))  # a class's pictures come together
    jobs = ((picture.unpacked(), digests_in(name or filing.label)) for picture, filing in pictures)
    progress(0, len(pictures))
    seconds_each = seconds_to_take(pictures[0][0]) if pictures else 0
    outcomes = on_all_cores(lambda job: take(*job, subject, sizes), jobs, len(pictures), seconds_each)
    company, fetch = Company([picture for picture, _ in pictures]), cache(partial(_failure_to_fetch, progress))

    def rest_of(listed: tuple[ListedPicture, Filing], taken: Outcome) -> Outcome | Callable[[], Outcome]:
        """A picture's outcome, or what is left to do for it. The thread that reports progress downloads."""

        def again(in_doubt: InDoubt) -> Callable[[], Outcome]:
            return partial(take, listed[0].unpacked(), digests_in(name or listed[1].label), subject, sizes, in_doubt)

        if isinstance(taken, Taken) and taken.is_on_white and company.is_a_shops:
            return again("product")
        if not isinstance(taken, Doubtful):
            return taken
        if company.has_scans_like(taken.size):
            return again("scan")
        return (fetch() if taken.needs_a_look else None) or again("look")

    settled: Iterator[Outcome] = finished_on_threads(map(rest_of, pictures, outcomes))
    for done, ((picture, filing), taken) in enumerate(zip(pictures, settled, strict=True), 1):
        yield picture, filing, taken
        progress(done, len(pictures))


def _failure_to_fetch(progress: Progress) -> ModelMissing | None:
    try:
        weights_path(progress)
    except ModelMissing as error:
        return error
    return None


def _digests(gallery: Gallery, label: str) -> frozenset[str]:
    entry = gallery.by_name.get(label)
    return frozenset(snapshot.digest for snapshot in entry.snapshots) if entry else frozenset()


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
        imported.descriptions.note(label, details=entry.details)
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


def _turned(
    path: Path, name: str | None, gallery: Gallery, imported: Imported, progress: Progress
) -> Iterator[tuple[str, Snapshot]]:
    """The sides of the thing in a clip that its class does not have yet."""
    try:
        label, sides = name or class_name(path.stem), sides_in_clip(path, progress)
        new = new_sides(sides, gallery.by_name[label].snapshots if label in gallery.by_name else ())
    except CardcamError as error:
        imported.skipped.append(str(error))
        imported.needs_model |= isinstance(error, ModelMissing)
        return
    imported.descriptions.note(label, str(path))
    imported.known += len(sides) - len(new)
    for snapshot in new:
        imported.added[label] = imported.added.get(label, 0) + 1
        yield label, snapshot


def finish_import(file: GalleryFile, imported: Imported, progress: Progress = unwatched) -> None:
    """Once the new snapshots are in: describe their classes, take out those that moved, and find duplicates."""
    if details := imported.descriptions.changes(file.gallery, progress):
        file.set_details(details, "Import", with_last=bool(imported.added))
    leaving = Counter(old for old, _ in imported.moved)
    emptied = {old for old, count in leaving.items() if count == len(_digests(file.gallery, old))}
    if emptied:
        file.remove(*emptied)
    for old, snapshot in imported.moved:
        if old not in emptied:
            file.remove_snapshot(old, snapshot)
    twice = enrolled_twice(file, imported.origins.keys(), progress)
    for digest, other in twice.pairs:
        imported.warnings.append(
            f"{imported.origins[digest]} is already enrolled as {other}; remove one, or it gets either name or none."
        )
    if twice.pairs and twice.unchecked:
        imported.warnings.append(f"Only the {MOST_CHECKED} likeliest pictures were checked; there may be more.")


def snapshot_of(pixels: Pixels, origin: str = "The picture") -> Snapshot:
    """A snapshot of the object that a picture was taken of."""
    pixels = trimmed(pixels)
    return snapshot_in(pixels, subject_of(flattened(pixels), origin, cut_out_mask(pixels)))
