"""Find new snapshots that show a thing which is already enrolled under another name."""

from collections.abc import Collection
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from cardcam.enrolling.lookalikes import lookalikes
from cardcam.gallery.model import Gallery, GalleryClass
from cardcam.gallery.store import GalleryFile
from cardcam.imaging.arrays import Mask
from cardcam.matching.template import Form
from cardcam.processes import in_process, on_threads
from cardcam.progress import Progress, unwatched
from cardcam.recognition.feature_table import LARGE_GALLERY
from cardcam.recognition.method import Sighting
from cardcam.recognition.result import Verdict
from cardcam.recognition.things import Things
from cardcam.recognition.verifier import Verifier
from cardcam.things.download import ModelMissing

MOST_CHECKED = 200  # each check ranks the whole gallery, and nobody reads more warnings
SAME_PRINT = 0.04  # a distance; two photographs of one card stay below half of it
SURE = 0.9  # the confidence with which a snapshot gets its own name, unless another class shows the same
CERTAIN = 0.997  # with which two photographs of one card pass for each other; one card in two languages stays below


class Duplicates(NamedTuple):
    pairs: list[tuple[str, str]]
    """A new snapshot's digest, and the other class."""
    unchecked: int = 0
    """How many suspects there were beyond the MOST_CHECKED."""


def enrolled_twice(file: GalleryFile, new: Collection[str], progress: Progress) -> Duplicates:
    """Those of the `new` digests that the recognizer cannot tell from another class."""
    if len(file.gallery.classes) < 2 or not new:
        return Duplicates([])
    if len(file.gallery.snapshots) < LARGE_GALLERY:
        return _duplicates(file.gallery, new, progress)
    return in_process(partial(_duplicates_in_file, file.path, set(new)), progress)


def _duplicates_in_file(path: Path, new: Collection[str], progress: Progress) -> Duplicates:
    with GalleryFile(path) as file:
        return _duplicates(file.gallery, new, progress)


def _duplicates(gallery: Gallery, new: Collection[str], progress: Progress) -> Duplicates:
    verifier = Verifier(gallery, progress, None, searches=False)
    suspects = _suspects(verifier, np.array([snapshot.digest in new for snapshot in gallery.snapshots]))
    places = sorted(list(suspects)[:MOST_CHECKED], reverse=True)  # of two new pictures, the later is the duplicate
    solids, things = np.flatnonzero([snapshot.solid for snapshot in gallery.snapshots]), None
    if len(set(verifier.classes[solids])) > 1 and np.isin(places, solids).any():
        with suppress(ModelMissing):
            things = Things(gallery, solids, progress, None)
    check = _Check(gallery, verifier, things)
    pairs: dict[frozenset[str], tuple[str, str]] = {}
    for done, other in enumerate(on_threads(lambda place: check.same_as(place, suspects[place]), places)):
        progress(done, len(places))
        if other:
            own, snapshot = gallery.names[verifier.classes[places[done]]], gallery.snapshots[places[done]]
            pairs.setdefault(frozenset((own, other)), (snapshot.digest, other))
    return Duplicates(list(reversed(pairs.values())), len(suspects) - len(places))


def _suspects(verifier: Verifier, is_new: Mask) -> dict[int, int | None]:
    """The new snapshots that are worth a check, likeliest first, each with the class whose print is like its own.

    Only a card's row of the index shows that. Any other shape may lie at any turn, and is always a suspect.
    """
    nearest, distances = lookalikes(np.asarray(verifier.entries), verifier.classes, is_new, SAME_PRINT)
    new, is_alike = np.flatnonzero(is_new), np.isfinite(distances)
    is_card = (verifier.index.forms[new] == Form.CARD) & [not verifier.snapshots[place].solid for place in new]
    likeliest = np.argsort(distances, kind="stable")
    return {
        int(new[each]): int(verifier.classes[nearest[each]]) if is_card[each] else None
        for each in likeliest[(is_alike | ~is_card)[likeliest]]
    }


class _Check:
    def __init__(self, gallery: Gallery, verifier: Verifier, things: Things | None) -> None:
        self._gallery, self._verifier, self._things = gallery, verifier, things

    def same_as(self, place: int, lookalike: int | None) -> str | None:
        """The class that shows the same thing as the snapshot at this place, if any.

        That the nearest class would name it is not enough: a twin does so too, until both are enrolled.
        """
        classes, own = self._gallery.classes, int(self._verifier.classes[place])
        snapshot = self._gallery.snapshots[place]
        sighting = Sighting.of(snapshot)
        as_rival = None if lookalike is None else self._among(classes[lookalike], sighting)
        if as_rival and not as_rival.accepted:
            return None
        seen = (self._things if self._things and snapshot.solid else self._verifier).judge(sighting)
        if own in seen.printings:  # reprints are named, and told apart or listed
            return None
        rival = int(np.where(np.arange(len(classes)) == own, np.inf, seen.distances).argmin())
        if as_rival is None or rival != lookalike:
            as_rival = self._among(classes[rival], sighting)
        if not as_rival.accepted:
            return None
        if not seen.accepted or seen.nearest != own or _confidence(seen) < SURE:
            return classes[rival].name
        # A snapshot fits itself better than another photograph does, though any third view would fit both alike.
        if _confidence(as_rival) > CERTAIN and as_rival.snapshot:
            as_own = self._among(GalleryClass(classes[own].name, (snapshot,)), Sighting.of(as_rival.snapshot))
            if _confidence(as_own) > CERTAIN:
                return classes[rival].name
        return None

    def _among(self, entry: GalleryClass, sighting: Sighting) -> Verdict:
        """The verdict of a gallery that has only this class."""
        alone, solids = Gallery((entry,)), np.flatnonzero([snapshot.solid for snapshot in entry.snapshots])
        if self._things and sighting.found.solid and len(solids):
            return Things(alone, solids, unwatched, self._things).judge(sighting)
        return Verifier(alone, unwatched, self._verifier, searches=False).judge(sighting)


def _confidence(verdict: Verdict) -> float:
    return verdict.confidence or 0.0
