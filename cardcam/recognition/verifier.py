"""The default method, `verified`: a gallery made ready for matching."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from cardcam.finding.corners import Corner, part_of_face
from cardcam.finding.keypoints import KeypointIndex, keypoints_of
from cardcam.finding.proposal import Lead, Proposal
from cardcam.gallery.model import Gallery, Snapshot
from cardcam.imaging.arrays import Floats
from cardcam.imaging.geometry import clockwise, mapped
from cardcam.imaging.networks import network
from cardcam.imaging.pyramid import Pyramid
from cardcam.matching.contest import Contest, Matcher
from cardcam.matching.fit import Sight, rough_fit
from cardcam.matching.index import Index, entry_of, part_entry_of
from cardcam.matching.pose import ROUGH, SIDE, Pose
from cardcam.matching.template import Template, is_colorless
from cardcam.progress import Progress
from cardcam.recognition.detection import Detection
from cardcam.recognition.feature_table import FeatureTable
from cardcam.recognition.method import Classifier, Sighting
from cardcam.recognition.result import Verdict
from cardcam.recognition.wisdom import plan_transforms

DETAILED_SNAPSHOTS = (
    500  # a larger gallery has keypoints and corners for this many: its solid things first, then its newest
)
SURE = 3.0  # log odds
LOYALTY = 2.0  # log odds that a name gains from having been given in the last frame


class Verifier:
    def __init__(self, gallery: Gallery, progress: Progress, earlier: Classifier | None) -> None:
        before = earlier if isinstance(earlier, Verifier) else None
        self.snapshots = gallery.snapshots
        self.classes = np.repeat(np.arange(len(gallery.classes)), [len(entry.snapshots) for entry in gallery.classes])
        self._entries = FeatureTable(self.snapshots, "signature", _entry, progress, before and before._entries)
        self.index = Index(self._entries.rows)
        chosen = np.sort(np.argsort(self.index.solid, kind="stable")[-DETAILED_SNAPSHOTS:])
        self._keypoints = FeatureTable(
            [self.snapshots[i] for i in chosen], "keypoints", _keypoints, progress, before and before._keypoints
        )
        self.keypoints = KeypointIndex(
            dict(zip(chosen.tolist(), self._keypoints.arrays, strict=True)), self.index.lengths
        )
        self._cards = chosen[~self.index.solid[chosen]]
        self._parts = FeatureTable(
            [self.snapshots[i] for i in self._cards], "parts", _parts, progress, before and before._parts
        )
        self._part_index = Index(np.concatenate(self._parts.arrays)) if len(self._cards) else None
        network("judge")
        plan_transforms((ROUGH, ROUGH), (2, ROUGH, ROUGH), (SIDE, SIDE), (2, SIDE, SIDE), (4, SIDE, SIDE))

    def matcher(self, pyramid: Pyramid) -> Matcher:
        colorless = is_colorless(pyramid.picture)
        return Matcher(
            self.index, lambda i: _template(self.snapshots[i], colorless), self.classes, Sight(pyramid), colorless
        )

    def corner_contest(self, corner: Corner, matcher: Matcher, farthest: float) -> tuple[Proposal, Contest] | None:
        """Which card has this corner. None if no piece ranks nearer than `farthest`."""
        if self._part_index is None:
            return None
        owners = np.repeat(self._cards, 4)
        pieces = Matcher(
            self._part_index,
            lambda i: _template(self.snapshots[owners[i]], matcher.colorless, i % 4),
            self.classes[owners],
            matcher.sight,
            matcher.colorless,
            orientations=1,
        )
        shortlist = pieces.shortlist_at(corner.parts(float(np.median(self.index.lengths[self._cards]))))
        if shortlist.hypotheses[0].distance > farthest:
            return None
        candidates = pieces.contest(Proposal(shortlist.hypotheses[0].corners, corner.strength), shortlist).candidates
        if not candidates:
            return None
        whole = Proposal(clockwise(candidates[0].outline), corner.strength)
        owned = [
            replace(c, hypothesis=replace(c.hypothesis, template=int(owners[c.hypothesis.template])))
            for c in candidates
        ]
        return whole, Contest(matcher.shortlist(whole), owned)

    def checked(self, before: Detection, pyramid: Pyramid) -> Detection:
        """A tracked object, looked at again. While its own template still leaves no doubt, no other is fitted."""
        assert before.contest and before.best
        best, matcher = before.best, self.matcher(pyramid)
        matcher = replace(matcher, sight=Sight(pyramid, before.covers))
        corners = mapped(best.fit.pose.flat, before.motion)
        own = replace(best.hypothesis, corners=corners, kernel=None)
        proposal = Proposal(clockwise(corners), 1)
        rough = rough_fit(matcher.sight, best.fit.template, Pose(corners))
        again = Detection.of(
            proposal, Contest(before.contest.shortlist, matcher.candidates([(own, rough)])), matcher.sight
        )
        if best.fit.template.part or (before.named and again.odds[0] > max(SURE, before.odds.max() - SURE)):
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


def _parts(sighting: Sighting) -> Floats:
    return np.stack([part_entry_of(sighting.picture, sighting.found.outline, part_of_face(i)) for i in range(4)])


@lru_cache(160)
def _template(snapshot: Snapshot, colorless: bool, corner: int | None = None) -> Template:
    crop, outline = snapshot.load(), snapshot.outline
    template = Template.of(crop, outline) if corner is None else Template.of_part(crop, outline, part_of_face(corner))
    return template.in_gray() if colorless else template
