"""Put a frame's proposals to the gallery, the most promising first, until nothing is left to explain."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from cardcam.finding.corners import Corner, single_corners
from cardcam.finding.finder import Marks
from cardcam.finding.proposal import Proposal
from cardcam.finding.survey import Survey, shows_more
from cardcam.imaging.arrays import Points
from cardcam.imaging.geometry import area, filled, overlap, shared_area
from cardcam.imaging.pyramid import Pyramid
from cardcam.matching.contest import Contest, Matcher, Shortlist
from cardcam.matching.window import Sight
from cardcam.recognition.detection import Detection
from cardcam.recognition.pieces import Pieces
from cardcam.recognition.verifier import Verifier

BEST_DISTANCE = 0.25  # hoped for, of a proposal that is not ranked yet
LEAST_PROMISE = -0.22  # a proposal's strength less its distance
EXPLAINED = 0.7  # share of a proposal that known objects take
TRIED = 0.8  # intersection over union with a proposal that failed
TRIES_IN_ONE_PLACE = 4
WHOLE_CARD = 0.8  # strength
CORNERS_RANKED = 4  # for each failure that is allowed, and each card that is known
FARTHEST_PIECE = 0.68
BUSY = 0.004  # share of a frame that must be unexplained edges, for keypoints to be worth their time


@dataclass(frozen=True)
class Effort:
    failures: int
    """How many more proposals may come to nothing than to something."""
    keypoints: bool


THOROUGH = Effort(10, keypoints=True)


class Search:
    def __init__(
        self, verifier: Verifier, pyramid: Pyramid, known: Sequence[Detection], failed: Sequence[Points] = ()
    ) -> None:
        """`known` objects and `failed` places are not looked at again."""
        self.detections: list[Detection] = []
        self.failed = list(failed)
        self._verifier, self._matcher = verifier, verifier.matcher(pyramid)
        self._settled = list(known)
        self._whole: list[Points] = []

    def is_done_with(self, glanced: Survey) -> bool:
        """Ask about what is plain at a glance. Most frames show nothing else."""
        if self._verifier.index.solid.any():
            return False
        for proposal in glanced.objects:
            if proposal.strength > WHOLE_CARD and not (self._is_explained(proposal) or self._was_tried(proposal)):
                self.ask(proposal)
        explained = [each.found.outline for each in self._settled]
        return not shows_more(self._matcher.sight.pyramid, glanced, explained)

    def run(self, seen: Survey, effort: Effort) -> None:
        solid = self._verifier.index.solid
        self._whole = [each.outline for each in seen.objects if each.is_card and each.strength > WHOLE_CARD]
        self._best_first(seen.cards * (not solid.all()) + seen.shapes * bool(solid.any()), effort.failures)
        # Heavy blur spoils the ranking, so what is plainly a card is fitted however far it ranks.
        for proposal in seen.objects * (not solid.all()):
            if (
                proposal.is_card
                and not self._is_explained(proposal)
                and not any(overlap(proposal.hull, each) > TRIED for each in self.failed if len(each) == 4)
            ):
                self.ask(proposal)
        marks, pyramid = seen.marks[-1], self._matcher.sight.pyramid
        if False and self._verifier.pieces and _shows_more_cards(
            marks, [each.found.outline for each in self._settled if each.is_whole]
        ):
            self._by_corners(self._verifier.pieces, seen, effort.failures)
        explained = [each.found.outline for each in self._settled if each.named and not each.is_part]
        cornerless = not explained or solid.any() or _shows_more_cards(marks, explained)
        if effort.keypoints and cornerless and _is_busy(pyramid, explained):
            for proposal in self._verifier.keypoints.proposals(pyramid, explained)[: effort.failures]:
                if not self._is_explained(proposal, by_named=True):
                    self.ask(proposal)

    def ask(self, proposal: Proposal, shortlist: Shortlist | None = None) -> Detection:
        matcher = self._behind_others(proposal)
        if shortlist is None or matcher.sight.covers:
            shortlist = matcher.shortlist(proposal)
        detection = Detection.of(proposal, matcher.contest(proposal, shortlist), matcher.sight)
        if detection.explains and any(_has_slid_off(detection, card) for card in self._whole):
            detection = Detection.of(proposal, Contest(shortlist, []), matcher.sight)
        self.detections.append(detection)
        if detection.explains:
            self._settled.append(detection)
        else:
            self.failed.append(proposal.hull)
        return detection

    def outlined(self, proposal: Proposal) -> Detection:
        """An object that nothing explains, with its distances: from a contest that was held there, or a ranking."""
        tried = [each for each in self.detections if each.contest and overlap(each.found.hull, proposal.hull) > TRIED]
        contest = tried[0].contest if tried else Contest(self._matcher.shortlist(proposal), [])
        return Detection.of(proposal, contest, self._matcher.sight)

    def _best_first(self, proposals: list[Proposal], failures: int) -> None:
        queue: list[tuple[float, int, Shortlist | None]] = [
            (BEST_DISTANCE - each.strength, place, None) for place, each in enumerate(proposals)
        ]
        heapq.heapify(queue)
        while queue and failures and -queue[0][0] > LEAST_PROMISE:
            _, place, shortlist = heapq.heappop(queue)
            proposal = proposals[place]
            if self._is_explained(proposal) or self._was_tried(proposal):
                continue
            if shortlist is None:
                shortlist = self._behind_others(proposal).shortlist(proposal)
                heapq.heappush(queue, (shortlist.hypotheses[0].distance - proposal.strength, place, shortlist))
            else:
                failures += 1 if self.ask(proposal, shortlist).explains else -1

    def _by_corners(self, pieces: Pieces, seen: Survey, failures: int) -> None:
        """A card that shows whole must fit whole, so its corners are not asked alone."""

        def is_free(corner: Corner) -> bool:
            known = [each for each in self._settled if each.named or each.is_whole]
            if any(
                corner.belongs_to(outline)
                for outline in [*self._whole, *(each.found.outline for each in known), *tried]
            ):
                return False
            return not any(each.fits_closely and each.shows_at(corner.inside) for each in known)

        tried = [each for each in self.failed if len(each) == 1]
        free = [corner for corner in single_corners(seen.marks) if is_free(corner)]
        free = free[: CORNERS_RANKED * (failures + len(self._settled))]
        self.failed += [corner.inside[None] for corner in free]
        ranked = [(pieces.shortlist(corner, self._size_near(corner), self._matcher), corner) for corner in free]
        for shortlist, corner in sorted(ranked, key=lambda each: each[0].hypotheses[0].distance):
            if not failures or shortlist.hypotheses[0].distance > FARTHEST_PIECE:
                break
            if is_free(corner) and (held := pieces.contest(corner, shortlist, self._matcher)):
                detection = Detection.of(*held, self._matcher.sight)
                self.detections.append(detection)
                self._settled += [detection] * detection.named
                failures += 1 if detection.named else -1

    def _size_near(self, corner: Corner) -> float | None:
        """The cards of a fan or a column are alike in size."""
        whole = [each.found for each in self._settled if each.is_whole and not each.is_solid]
        nearest = min(whole, key=lambda found: math.dist(found.center, corner.at), default=None)
        size = math.sqrt(nearest.area) if nearest else 0
        return (
            size
            if nearest and math.dist(nearest.center, corner.at) < 4 * size and 0.4 < corner.size / size < 2
            else None
        )

    def _is_explained(self, proposal: Proposal, *, by_named: bool = False) -> bool:
        """Whether known objects take most of it, or it is drawn around one."""
        settled = [each for each in self._settled if each.named or not by_named]
        if proposal.is_card:  # a box may be enrolled as a card, and look like a solid thing's twin
            settled = [
                each
                for each in settled
                if not each.is_solid or overlap(proposal.hull, each.found.hull) < TRIED or by_named
            ]
        shared = np.array([shared_area(proposal.hull, each.found.hull) for each in settled])
        around = shared > 0.9 * np.array([each.found.area for each in settled])
        return bool(around.any() or shared.sum() > EXPLAINED * area(proposal.hull))

    def _was_tried(self, proposal: Proposal) -> bool:
        if not proposal.is_card:
            return False
        overlaps = np.array([overlap(proposal.hull, each) for each in self.failed if len(each) == 4])
        return bool((overlaps > TRIED).any() or (overlaps > 0.5).sum() >= TRIES_IN_ONE_PLACE)

    def _behind_others(self, proposal: Proposal) -> Matcher:
        touching = [
            each for each in self._settled if shared_area(proposal.hull, each.found.hull) > 0.05 * area(proposal.hull)
        ]
        covers = [each.found.outline for each in touching if each.best is None or each.best.shows_within(proposal.hull)]
        return replace(self._matcher, sight=Sight(self._matcher.sight.pyramid, covers))


def _has_slid_off(detection: Detection, card: Points) -> bool:
    """Whether it takes its evidence from a card that shows whole, but lies elsewhere: a 4 on the lower pips of a 5."""
    found = detection.found
    if detection.is_solid or not 0.67 < area(card) / found.area < 1.5 or overlap(found.hull, card) > TRIED:
        return False
    on_card = [cv2.pointPolygonTest(card, place, False) > 0 for place in detection.shown_places().tolist()]
    return sum(on_card) > 0.7 * len(on_card)


def _shows_more_cards(marks: Marks, explained: Sequence[Points]) -> bool:
    """Whether the finder sees a good part of a card that is not explained."""
    if not explained:
        return bool(marks.card.max() > 0.7)
    taken = np.max([filled((outline + 0.5) / marks.cell - 0.5, marks.card.shape) for outline in explained], axis=0)
    left = (marks.card > 0.7) & (cv2.dilate(taken, np.ones((3, 3), np.uint8)) == 0)
    return bool(left.sum() > 0.08 * taken.sum() / len(explained))


def _is_busy(pyramid: Pyramid, explained: Sequence[Points]) -> bool:
    scale = 240 / max(pyramid.size)
    small = pyramid.resized((max(round(pyramid.size[0] * scale), 1), max(round(pyramid.size[1] * scale), 1)))
    taken = np.zeros(small.shape[:2], np.uint8)
    for outline in explained:
        taken |= filled(outline * scale, taken.shape)
    edges = cv2.Canny(small, 40, 100)[cv2.dilate(taken, np.ones((9, 9), np.uint8)) == 0]
    return bool(np.count_nonzero(edges) > BUSY * taken.size)
