"""Find new snapshots that show a thing which is already enrolled under another name."""

from collections.abc import Collection
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from cardcam.gallery.model import Gallery, GalleryClass, Snapshot
from cardcam.gallery.store import GalleryFile
from cardcam.imaging.arrays import Floats, Integers, Mask
from cardcam.imaging.found import FoundObject
from cardcam.processes import in_process
from cardcam.progress import Progress
from cardcam.recognition.feature_table import LARGE_GALLERY, FeatureTable
from cardcam.recognition.method import Sighting
from cardcam.recognition.recognizer import Recognizer
from cardcam.recognition.result import RecognizedObject

MOST_CHECKED = 200  # each check ranks the whole gallery, and nobody reads more warnings
SURE = 0.9  # the confidence with which a snapshot gets its own name, unless another class shows the same
CERTAIN = 0.997  # with which two photographs of one card pass for each other; one card in two languages stays below
THUMBNAIL_SIDE = 8  # pixels
THUMBNAIL_SECONDS = 0.003
NEIGHBORS = 4


def enrolled_twice(file: GalleryFile, new: Collection[str], progress: Progress) -> list[tuple[str, str]]:
    """(digest, other class) for those of the `new` digests that the recognizer cannot tell from another class."""
    if len(file.gallery.classes) < 2 or not new:
        return []
    if len(file.gallery.snapshots) < LARGE_GALLERY:
        return _duplicates(file.gallery, new, progress)
    return in_process(partial(_duplicates_in_file, file.path, set(new)), progress)


def _duplicates_in_file(path: Path, new: Collection[str], progress: Progress) -> list[tuple[str, str]]:
    with GalleryFile(path) as file:
        return _duplicates(file.gallery, new, progress)


def _duplicates(gallery: Gallery, new: Collection[str], progress: Progress) -> list[tuple[str, str]]:
    classes = np.repeat(np.arange(len(gallery.classes)), [len(entry.snapshots) for entry in gallery.classes])
    is_new = np.array([snapshot.digest in new for snapshot in gallery.snapshots])
    suspects = np.flatnonzero(is_new)
    if len(suspects) > MOST_CHECKED:
        suspects = _likeliest(gallery, classes, is_new, progress)
    recognizer = Recognizer(gallery, progress=progress)
    pairs: dict[frozenset[str], tuple[str, str]] = {}
    for done, place in enumerate(suspects[::-1].tolist()):  # of two new pictures, the later is the duplicate
        progress(done, len(suspects))
        snapshot, own = gallery.snapshots[place], int(classes[place])
        if other := _same_as(recognizer, snapshot, own):
            pairs.setdefault(frozenset((gallery.names[own], other)), (snapshot.digest, other))
    return list(reversed(pairs.values()))


def _same_as(recognizer: Recognizer, snapshot: Snapshot, own: int) -> str | None:
    """The class that shows the same thing as this snapshot of class number `own`, if any.

    That the nearest class would name it is not enough: a twin does so too, until both are enrolled.
    """
    gallery, seen = recognizer.gallery, _identified(recognizer, snapshot)
    if own in seen.verdict.printings:  # reprints are named, and told apart or listed
        return None
    distances = np.where(np.arange(len(gallery.classes)) == own, np.inf, seen.verdict.distances)
    rival = gallery.classes[int(distances.argmin())]
    as_rival = _identified(Recognizer(Gallery((rival,)), earlier=recognizer), snapshot)
    if not as_rival.label:
        return None
    if seen.label != gallery.names[own] or _confidence(seen) < SURE:
        return rival.name
    # A snapshot fits itself better than another photograph does, though any third view would fit both alike.
    if _confidence(as_rival) > CERTAIN and as_rival.verdict.snapshot:
        alone = Recognizer(Gallery((GalleryClass(gallery.names[own], (snapshot,)),)), earlier=recognizer)
        if _confidence(_identified(alone, as_rival.verdict.snapshot)) > CERTAIN:
            return rival.name
    return None


def _identified(recognizer: Recognizer, snapshot: Snapshot) -> RecognizedObject:
    return recognizer.identify(snapshot.load(), FoundObject.of(snapshot.outline, solid=snapshot.solid))


def _confidence(seen: RecognizedObject) -> float:
    return seen.confidence or 0.0


def _likeliest(gallery: Gallery, classes: Integers, is_new: Mask, progress: Progress) -> Integers:
    """The new snapshots whose thumbnails lie nearest to an older one of another class, without trying all pairs."""
    thumbnails = FeatureTable(gallery.snapshots, "thumbnail", _thumbnail, progress, None, THUMBNAIL_SECONDS).rows
    own = np.flatnonzero(is_new)[:, None]
    cv2.setRNGSeed(0)
    trees = cv2.flann.Index(thumbnails, {"algorithm": 1, "trees": 4})
    neighbors, apart = trees.knnSearch(thumbnails[is_new], min(NEIGHBORS, len(thumbnails)), params={"checks": 48})
    near = np.asarray(neighbors, np.intp)
    rival = (classes[near] != classes[own]) & ~(is_new[near] & (near > own))
    return np.sort(own[np.argsort(np.where(rival, apart, np.inf).min(axis=1))[:MOST_CHECKED], 0])


def _thumbnail(sighting: Sighting) -> Floats:
    """A few numbers that neither exposure nor a half turn changes."""
    small = cv2.resize(sighting.view.light, (THUMBNAIL_SIDE, THUMBNAIL_SIDE), interpolation=cv2.INTER_AREA)
    folded = np.sqrt(np.maximum(small + small[::-1, ::-1], 0))[: THUMBNAIL_SIDE // 2].ravel()
    return np.asarray(folded / max(np.linalg.norm(folded), 1e-6), np.float32)
