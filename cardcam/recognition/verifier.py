"""The default method, `verified`: a gallery made ready for matching."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from cardcam.finding.keypoints import KeypointIndex, keypoints_of
from cardcam.finding.proposal import Proposal
from cardcam.folders import cache_folder
from cardcam.gallery.model import Gallery, Snapshot
from cardcam.gallery.row_file import RowFile
from cardcam.imaging.arrays import Floats, Integers, Picture
from cardcam.imaging.geometry import mapped, signed_area
from cardcam.imaging.networks import network
from cardcam.imaging.pyramid import Pyramid
from cardcam.matching.closeup import Original
from cardcam.matching.contest import Contest, Matcher
from cardcam.matching.evidence import Evidence
from cardcam.matching.index import ENTRY, Index, entry_of
from cardcam.matching.pose import ROUGH, SIDE
from cardcam.matching.ranking import Ranker
from cardcam.matching.signature import PLANES, TILE_PADDED
from cardcam.matching.template import Form, Template, face_corners, is_colorless, pixels_of
from cardcam.matching.window import Sight
from cardcam.progress import Progress
from cardcam.recognition.detection import FARTHEST, Detection
from cardcam.recognition.feature_cache import features_as_they_come
from cardcam.recognition.feature_table import LARGE_GALLERY, FeatureTable
from cardcam.recognition.method import Classifier, Sighting
from cardcam.recognition.pieces import Pieces
from cardcam.recognition.reprints import Printing, Reprints
from cardcam.recognition.result import Verdict
from cardcam.recognition.wisdom import plan_transforms

DETAILED_SNAPSHOTS = 500  # so many have keypoints and pieces: the newest
DETAILED_IN_A_CATALOG = 60  # in a LARGE_GALLERY, room for a deck of one's own; each takes half a megabyte
TEMPLATES_KEPT, ORIGINALS_KEPT = 120, 54
ENTRY_SECONDS, KEYPOINT_SECONDS = 0.003, 0.025  # for one snapshot
ENTRY_RECIPE = "signature"
AXIS = 1.0  # where the plot of distances ends


class Verifier:
    def __init__(
        self, gallery: Gallery, progress: Progress, earlier: Classifier | None, *, searches: bool = True
    ) -> None:
        """One that never `searches` a frame, and only judges what is found, needs no keypoints and no pieces."""
        before = earlier if isinstance(earlier, Verifier) else None
        self.snapshots, self._names = gallery.snapshots, gallery.names
        self._numbers = np.arange(len(self.snapshots))
        self.classes = np.repeat(np.arange(len(gallery.classes)), [len(entry.snapshots) for entry in gallery.classes])
        is_first = np.diff(self.classes, prepend=-1) > 0
        self._starts, self._later = np.flatnonzero(is_first), np.flatnonzero(~is_first)
        is_large = len(self.snapshots) >= LARGE_GALLERY
        self.entries: RowFile | Floats
        self._table: FeatureTable | None = None
        if is_large and (on_disk := _entries_on_disk(self.snapshots, progress)):
            self.entries = on_disk
        else:
            self._table = FeatureTable(
                self.snapshots, ENTRY_RECIPE, entry_in, progress, before._table if before else None
            )
            self.entries = self._table.rows
        self.index = Index(self.entries)
        self.reprints: Reprints = Reprints(gallery, self.index, self.classes, self._starts)
        count = DETAILED_IN_A_CATALOG if is_large else DETAILED_SNAPSHOTS
        chosen = self._numbers[-count:] if searches else self._numbers[:0]
        chosen = chosen[[not self.snapshots[i].solid for i in chosen]]  # the backbone names the others
        detailed, busy = [self.snapshots[i] for i in chosen], chosen[self.index.busy[chosen]].tolist()
        self._keypoints: FeatureTable = FeatureTable(
            [self.snapshots[i] for i in busy],
            "keypoints",
            _keypoints,
            progress,
            before._keypoints if before else None,
            KEYPOINT_SECONDS,
        )
        keypoints = dict(zip(busy, self._keypoints.arrays, strict=True))
        self.keypoints = KeypointIndex(keypoints, self.index.lengths) if busy else None
        self._pixels: FeatureTable = FeatureTable(
            detailed, "template", _pixels, progress, before._pixels if before else None
        )
        pixels = dict(zip(chosen.tolist(), self._pixels.arrays, strict=True))
        self._original = lru_cache(ORIGINALS_KEPT)(partial(_original, self.snapshots))
        self._template = lru_cache(TEMPLATES_KEPT)(partial(_template, self.snapshots, self.index.forms, pixels))
        cards = chosen[self.index.has_telling_corners[chosen]]
        self.pieces: Pieces | None = (
            Pieces(self.snapshots, cards, progress, before.pieces if before else None) if len(cards) else None
        )
        if searches:
            network("judge")
            plan_transforms(
                (9 * PLANES, TILE_PADDED, TILE_PADDED),
                (ROUGH, ROUGH),
                (2, ROUGH, ROUGH),
                (SIDE, SIDE),
                (2, SIDE, SIDE),
                (4, SIDE, SIDE),
            )

    def matcher(self, pyramid: Pyramid) -> Matcher:
        colorless = is_colorless(pyramid.picture)
        return Matcher(
            Ranker(self.index, Sight(pyramid), colorless),
            lru_cache(lambda number: self._template(number, colorless).on_ground_of(pyramid)),
            self._numbers,
            self.classes,
            self._names,
            partial(self.index.kinship, classes=self.classes),
            self._original,
        )

    def judge(self, sighting: Sighting) -> Verdict:
        """Name an object that is already found."""
        found, pyramid = sighting.found, Pyramid(sighting.picture)
        proposals = [Proposal(found.outline, 1, is_card=False)] * bool(found.corners is None or self.index.has_solids)
        proposals += [] if found.corners is None else [Proposal(found.corners, 1)]
        matcher = self.matcher(pyramid)
        detections = [
            Detection.of(
                each, pyramid.size, self.reprints.merged(matcher.contest(each, matcher.ranker.shortlist(each)))
            )
            for each in proposals
        ]
        return self.verdict(replace(max(reversed(detections), key=lambda each: each.enrolled), found=found), pyramid)

    def verdict(
        self,
        detection: Detection,
        pyramid: Pyramid,
        locked_set: str | None = None,
        printing: Printing | None = None,
        seconds: float = 0.0,
    ) -> Verdict:
        """Give a detection's verdict, with its printing. `printing` is what the object's earlier frames have left."""
        verdict, best = self._verdict(detection, pyramid), detection.best
        if not (best and verdict.accepted):
            return verdict
        view = None if detection.is_piece else (pyramid, detection.face)
        return self.reprints.settled(verdict, best.snapshot, view, locked_set, printing or Printing(), seconds)

    def _verdict(self, detection: Detection, pyramid: Pyramid) -> Verdict:
        """Give a detection's distance to each class, and what is known of the likeliest."""
        found, best = detection.found, detection.best
        contest = detection.contest or Contest(self.matcher(pyramid).ranker.shortlist(detection.proposal), [])
        measured = contest.shortlist.distances.copy()
        for candidate in contest.candidates:
            own = self.classes[candidate.snapshot]
            measured[slice(*self.classes.searchsorted([own, own + 1]))] = np.inf
            measured[candidate.snapshot] = candidate.distance
        distances, by_pbtis = map(self._per_class, (measured, self.index.pbti_distances(contest.shortlist.pbtis)))
        if best is None:
            nearest = self.snapshots[int(measured.argmin())]
            return Verdict(distances, FARTHEST, AXIS, False, nearest, 0, by_pbtis, confidence=0.0)
        fit, first_corner = best.fit, mapped(best.fit.pose.corners[:1], detection.motion)
        return Verdict(
            distances,
            FARTHEST,
            AXIS,
            detection.name is not None,
            self.snapshots[best.snapshot],
            0 if found.corners is None else int(np.hypot(*(found.corners - first_corner).T).argmin()),
            by_pbtis,
            fit.kernel.described(found.width) if detection.name is not None else None,
            Evidence(best.opinion, fit.kernel, fit.pose),
            detection.confidence,
            detection.enrolled,
            int(self.classes[best.snapshot]),
            signed_area(fit.pose.corners) < 0,
        )

    def _per_class(self, distances: Floats) -> Floats:
        """The least of each class's snapshots. In a catalog, few classes have a second."""
        least = distances[self._starts]
        np.minimum.at(least, self.classes[self._later], distances[self._later])
        return least


def entry_in(sighting: Sighting) -> Floats:
    return entry_of(sighting.picture, sighting.found.outline, sighting.alpha)


def _entries_on_disk(snapshots: Sequence[Snapshot], progress: Progress) -> RowFile | None:
    """None if the cache folder has no room for them."""
    try:
        entries = RowFile(cache_folder(), ENTRY, len(snapshots))
        for places, rows in features_as_they_come(snapshots, ENTRY_RECIPE, entry_in, progress, ENTRY_SECONDS):
            entries.put(places, rows)
    except OSError:
        return None
    return entries


def _keypoints(sighting: Sighting) -> Floats:
    return keypoints_of(sighting.picture, sighting.found.outline, face_corners(sighting.found.outline))


def _pixels(sighting: Sighting) -> Picture:
    return pixels_of(sighting.picture, sighting.found.outline, sighting.alpha)


def _original(snapshots: Sequence[Snapshot], number: int) -> Original:
    return Original.of(snapshots[number].load(), snapshots[number].outline)


def _template(
    snapshots: Sequence[Snapshot], forms: Integers, cut: Mapping[int, Picture], number: int, colorless: bool
) -> Template:
    pixels = cut[number] if number in cut else _pixels(Sighting.of(snapshots[number]))
    template = Template.of(pixels, snapshots[number].outline, Form(forms[number]))
    return template.in_gray() if colorless else template
