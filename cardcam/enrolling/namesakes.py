"""Find new snapshots that show a thing which is already enrolled under another name."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from cardcam.finding.proposal import Proposal
from cardcam.gallery.model import Gallery
from cardcam.gallery.store import GalleryFile
from cardcam.imaging.arrays import Floats, Integers, Mask
from cardcam.imaging.found import FoundObject
from cardcam.imaging.pyramid import Pyramid
from cardcam.matching.contest import Contest
from cardcam.processes import in_process
from cardcam.progress import Progress
from cardcam.recognition.detection import Detection
from cardcam.recognition.feature_table import LARGE_GALLERY, FeatureTable
from cardcam.recognition.verifier import ENTRY_RECIPE, Verifier, entry_in

NEAR = 0.2  # by the ranking; two snapshots of one thing are nearer, so most pictures need no fit at all
MOST_CHECKED = 200  # each check ranks the whole gallery, and nobody reads more warnings
SKETCH = 48  # numbers that stand in for an entry, in the search for suspects
NEIGHBORS = 4
_ROWS_AT_ONCE = 4096


def enrolled_twice(file: GalleryFile, new: Collection[str], progress: Progress) -> list[tuple[str, str]]:
    """(digest, other class) for those of the `new` digests that an older snapshot of another class would name."""
    if len(file.gallery.classes) < 2 or not new:
        return []
    if len(file.gallery.snapshots) < LARGE_GALLERY:
        return list(_confirmed(file.gallery, new, progress))
    return in_process(partial(_confirmed_in_file, file.path, set(new)), progress)


def _confirmed_in_file(path: Path, new: Collection[str], progress: Progress) -> list[tuple[str, str]]:
    with GalleryFile(path) as file:
        return list(_confirmed(file.gallery, new, progress))


def _confirmed(gallery: Gallery, new: Collection[str], progress: Progress) -> Iterator[tuple[str, str]]:
    is_new = np.array([snapshot.digest in new for snapshot in gallery.snapshots])
    suspects = np.flatnonzero(is_new) if is_new.sum() <= MOST_CHECKED else _likeliest(gallery, is_new, progress)
    verifier = Verifier(gallery, progress, None)
    for done, own in enumerate(suspects.tolist()):
        progress(done, len(suspects))
        snapshot = gallery.snapshots[own]
        later = is_new & (np.arange(len(is_new)) > own)
        matcher = replace(
            verifier.matcher(Pyramid(snapshot.load())), left_out=later | (verifier.classes == verifier.classes[own])
        )
        found = FoundObject.of(snapshot.outline)
        proposal = Proposal(found.outline, 1, is_card=False) if found.corners is None else Proposal(found.corners, 1)
        shortlist = matcher.shortlist(proposal)
        if shortlist.hypotheses and shortlist.hypotheses[0].distance < NEAR:
            nearest = shortlist.hypotheses[0]
            contest = Contest(shortlist, matcher.candidates([(nearest, matcher.rough(nearest))]))
            if Detection.of(proposal, contest, matcher.sight).named:
                yield snapshot.digest, gallery.names[verifier.classes[nearest.template]]


def _likeliest(gallery: Gallery, is_new: Mask, progress: Progress) -> Integers:
    """The new snapshots whose entries lie nearest to an older one of another class, found without trying all pairs."""
    sketches = _sketches(FeatureTable(gallery.snapshots, ENTRY_RECIPE, entry_in, progress, None).rows)
    classes = np.repeat(np.arange(len(gallery.classes)), [len(entry.snapshots) for entry in gallery.classes])
    own = np.flatnonzero(is_new)[:, None]
    cv2.setRNGSeed(0)
    trees = cv2.flann.Index(sketches, {"algorithm": 1, "trees": 4})
    neighbors, apart = trees.knnSearch(sketches[is_new], min(NEIGHBORS, len(sketches)), params={"checks": 48})
    near = np.asarray(neighbors, np.intp)
    rival = (classes[near] != classes[own]) & ~(is_new[near] & (near > own))
    return np.sort(own[np.argsort(np.where(rival, apart, np.inf).min(axis=1))[:MOST_CHECKED], 0])


def _sketches(entries: Floats) -> Floats:
    """A random projection keeps distances roughly as they are."""
    axes = np.random.default_rng(0).standard_normal((entries.shape[1], SKETCH), np.float32)
    parts = np.split(entries, range(_ROWS_AT_ONCE, len(entries), _ROWS_AT_ONCE))
    return np.concatenate([part.astype(np.float32) @ axes for part in parts])
