"""The default method, `verified`: a gallery made ready for matching."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from cardcam.finding.keypoints import KeypointIndex, keypoints_of
from cardcam.finding.proposal import Lead, Proposal
from cardcam.gallery.model import Gallery, Snapshot
from cardcam.imaging.arrays import Floats, Mask, Picture
from cardcam.imaging.found import FoundObject
from cardcam.imaging.geometry import clockwise, mapped
from cardcam.imaging.networks import network
from cardcam.imaging.pyramid import Pyramid
from cardcam.matching.contest import Contest, Matcher
from cardcam.matching.fit import rough_fit, sharp_fit
from cardcam.matching.index import Index, entry_of
from cardcam.matching.kernel import SHARP
from cardcam.matching.pose import ROUGH, SIDE
from cardcam.matching.signature import TILE_PADDED
from cardcam.matching.template import Template, face_corners, is_colorless, pixels_of
from cardcam.matching.window import Sight
from cardcam.progress import Progress
from cardcam.recognition.detection import SURE, Detection
from cardcam.recognition.feature_table import FeatureTable
from cardcam.recognition.method import Classifier, Sighting
from cardcam.recognition.pieces import Pieces
from cardcam.recognition.result import Verdict
from cardcam.recognition.wisdom import plan_transforms

DETAILED_SNAPSHOTS = 500  # so many have keypoints and pieces: solid things first, then the newest
TEMPLATES_KEPT = 120
KEYPOINT_SECONDS = 0.025  # for one snapshot
ENTRY_RECIPE = "signature"
LOYALTY = 1.5  # log odds that a name gains from having been sure a moment ago


class Verifier:
    def __init__(self, gallery: Gallery, progress: Progress, earlier: Classifier | None) -> None:
        before = earlier if isinstance(earlier, Verifier) else None
        self.snapshots = gallery.snapshots
        self.classes = np.repeat(np.arange(len(gallery.classes)), [len(entry.snapshots) for entry in gallery.classes])
        self._starts = np.flatnonzero(np.diff(self.classes, prepend=-1))
        self._entries: FeatureTable = FeatureTable(
            self.snapshots, ENTRY_RECIPE, entry_in, progress, before._entries if before else None
        )
        self.index = Index(self._entries.rows)
        chosen = np.sort(np.argsort(self.index.solid, kind="stable")[-DETAILED_SNAPSHOTS:])
        detailed = [self.snapshots[i] for i in chosen]
        self._keypoints: FeatureTable = FeatureTable(
            detailed, "keypoints", _keypoints, progress, before._keypoints if before else None, KEYPOINT_SECONDS
        )
        self._pixels: FeatureTable = FeatureTable(
            detailed, "template", _pixels, progress, before._pixels if before else None
        )
        keypoints, pixels = (
            dict(zip(chosen.tolist(), table.arrays, strict=True)) for table in (self._keypoints, self._pixels)
        )
        self.keypoints = KeypointIndex(keypoints, self.index.lengths)
        self._template = lru_cache(TEMPLATES_KEPT)(partial(_template, self.snapshots, self.index.solid, pixels))
        cards = chosen[~self.index.solid[chosen]]
        self.pieces: Pieces | None = (
            Pieces(self.snapshots, cards, progress, before.pieces if before else None) if len(cards) else None
        )
        network("judge")
        plan_transforms(
            (9, TILE_PADDED, TILE_PADDED),
            (ROUGH, ROUGH),
            (2, ROUGH, ROUGH),
            (SIDE, SIDE),
            (2, SIDE, SIDE),
            (4, SIDE, SIDE),
        )

    def matcher(self, pyramid: Pyramid) -> Matcher:
        colorless = is_colorless(pyramid.picture)
        template = lru_cache(lambda number: self._template(number, colorless).on_ground_of(pyramid))
        return Matcher(self.index, template, self.classes, Sight(pyramid), colorless)

    def checked(self, before: Detection, pyramid: Pyramid, *, resting: bool) -> Detection:
        """A tracked object, looked at again. While its own template still leaves no doubt, no other is fitted."""
        assert before.contest and before.best
        best, matcher = before.best, replace(self.matcher(pyramid), sight=Sight(pyramid, before.covers))
        corners = mapped(best.fit.pose.corners, before.motion)
        own, proposal = replace(best.hypothesis, corners=corners), Proposal(clockwise(corners), 1)
        is_sharp = best.fit.kernel.spread < SHARP
        rough = (sharp_fit if own.keypoints or (resting and is_sharp) else rough_fit)(
            matcher.sight, best.fit.template, corners
        )
        (now,) = matcher.candidates([(own, rough)])
        alone = Contest(before.contest.shortlist, [now])
        again = Detection.of(proposal, alone, matcher.sight)
        if before.named and again.odds[0] > SURE:
            return again
        proposal = replace(proposal, leads=(Lead(own.template, corners, own.keypoints),))
        contest = alone if before.is_part else matcher.contest(proposal, before.contest.shortlist)
        kept = np.array([each.hypothesis.template == before.template for each in contest.candidates])
        again = Detection.of(proposal, contest, matcher.sight, LOYALTY * before.credit * kept)
        return (
            replace(again, credit=max(again.credit, 0.7 * before.credit))
            if again.template == before.template
            else again
        )

    def judge(self, sighting: Sighting) -> Verdict:
        """Of an object that is already found."""
        found, matcher = sighting.found, self.matcher(Pyramid(sighting.picture))
        proposals = [Proposal(found.outline, 1, is_card=False)] * bool(found.corners is None or self.index.solid.any())
        proposals += [] if found.corners is None else [Proposal(found.corners, 1)]
        detections = [
            Detection.of(each, matcher.contest(each, matcher.shortlist(each)), matcher.sight) for each in proposals
        ]
        return self.verdict(max(reversed(detections), key=lambda each: each.enrolled), found)

    def verdict(self, detection: Detection, found: FoundObject) -> Verdict:
        return detection.verdict(self.snapshots, self.classes, self._starts, found)


def entry_in(sighting: Sighting) -> Floats:
    return entry_of(sighting.picture, sighting.found.outline, sighting.alpha)


def _keypoints(sighting: Sighting) -> Floats:
    return keypoints_of(sighting.picture, sighting.found.outline, face_corners(sighting.found.outline))


def _pixels(sighting: Sighting) -> Picture:
    return pixels_of(sighting.picture, sighting.found.outline, sighting.alpha)


def _template(
    snapshots: Sequence[Snapshot], solid: Mask, cut: Mapping[int, Picture], number: int, colorless: bool
) -> Template:
    pixels = cut[number] if number in cut else _pixels(Sighting.of(snapshots[number]))
    template = Template.of(pixels, snapshots[number].outline, solid=bool(solid[number]))
    return template.in_gray() if colorless else template
