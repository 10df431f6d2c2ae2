"""The default method, `verified`: a gallery made ready for matching."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from cardcam.finding.keypoints import KeypointIndex, keypoints_of
from cardcam.finding.proposal import Lead, Proposal
from cardcam.gallery.model import Gallery, Snapshot
from cardcam.imaging.arrays import Floats
from cardcam.imaging.geometry import clockwise, mapped
from cardcam.imaging.networks import network
from cardcam.imaging.pyramid import Pyramid
from cardcam.matching.contest import Contest, Matcher
from cardcam.matching.fit import Sight
from cardcam.matching.index import Index, entry_of
from cardcam.matching.pose import ROUGH, SIDE
from cardcam.matching.template import Template, is_colorless
from cardcam.progress import Progress
from cardcam.recognition.detection import Detection
from cardcam.recognition.feature_table import FeatureTable
from cardcam.recognition.method import Classifier, Sighting
from cardcam.recognition.result import Verdict
from cardcam.recognition.wisdom import plan_transforms

KEYPOINT_SNAPSHOTS = 500  # a larger gallery has keypoints for this many: its solid things first, then its newest
SURE = 3.0  # log odds
LOYALTY = 2.0  # log odds that a name gains from having been given in the last frame


class Verifier:
    def __init__(self, gallery: Gallery, progress: Progress, earlier: Classifier | None) -> None:
        before = earlier if isinstance(earlier, Verifier) else None
        self.snapshots = gallery.snapshots
        self.classes = np.repeat(np.arange(len(gallery.classes)), [len(entry.snapshots) for entry in gallery.classes])
        self._entries = FeatureTable(self.snapshots, "signature", _entry, progress, before and before._entries)
        self.index = Index(self._entries.rows)
        chosen = np.sort(np.argsort(self.index.solid, kind="stable")[-KEYPOINT_SNAPSHOTS:])
        self._keypoints = FeatureTable(
            [self.snapshots[i] for i in chosen], "keypoints", _keypoints, progress, before and before._keypoints
        )
        self.keypoints = KeypointIndex(
            dict(zip(chosen.tolist(), self._keypoints.arrays, strict=True)), self.index.lengths
        )
        network("judge")
        plan_transforms((ROUGH, ROUGH), (2, ROUGH, ROUGH), (SIDE, SIDE), (2, SIDE, SIDE), (4, SIDE, SIDE))

    def matcher(self, pyramid: Pyramid) -> Matcher:
        colorless = is_colorless(pyramid.picture)
        return Matcher(
            self.index, lambda i: _template(self.snapshots[i], colorless), self.classes, Sight(pyramid), colorless
        )

    def checked(self, before: Detection, pyramid: Pyramid) -> Detection:
        """A tracked object, looked at again. While its own template still leaves no doubt, no other is fitted."""
        assert before.contest and before.best
        best, matcher = before.best, self.matcher(pyramid)
        matcher = replace(matcher, sight=Sight(pyramid, before.covers))
        corners = mapped(best.fit.pose.flat, before.motion)
        own = replace(best.hypothesis, corners=corners, kernel=None)
        proposal = Proposal(clockwise(corners), 1)
        contest = Contest(before.contest.shortlist, matcher.candidates([(own, matcher.rough(own))]))
        again = Detection.of(proposal, contest, matcher.sight)
        if again.odds[0] > max(SURE, before.odds.max() - SURE) and before.named:
            return again
        proposal = replace(proposal, leads=(Lead(own.template, corners, own.keypoints),))
        contest = matcher.contest(proposal, before.contest.shortlist)
        kept = np.array([each.hypothesis.template == before.template for each in contest.candidates])
        return Detection.of(proposal, contest, matcher.sight, LOYALTY * kept)

    def judge(self, sighting: Sighting) -> Verdict:
        """Of an object that is already found."""
        found, matcher = sighting.found, self.matcher(Pyramid(sighting.picture))
        proposals = [Proposal(found.outline, 1, is_card=False)] * bool(found.corners is None or self.index.solid.any())
        proposals += [] if found.corners is None else [Proposal(found.corners, 1)]
        detections = [
            Detection.of(each, matcher.contest(each, matcher.shortlist(each)), matcher.sight) for each in proposals
        ]
        return max(reversed(detections), key=lambda each: each.enrolled).verdict(self.snapshots, self.classes, found)


def _entry(sighting: Sighting) -> Floats:
    return entry_of(sighting.picture, sighting.found.outline)


def _keypoints(sighting: Sighting) -> Floats:
    return keypoints_of(sighting.picture, sighting.found.outline, Template.corners_in(sighting.found.outline))


@lru_cache(160)
def _template(snapshot: Snapshot, colorless: bool) -> Template:
    template = Template.of(snapshot.load(), snapshot.outline)
    return template.in_gray() if colorless else template
