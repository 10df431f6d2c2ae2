"""Put a frame's proposals to the gallery, the most promising first, until nothing is left to explain."""

import heapq
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import cv2
import numpy as np

from cardcam.finding.corners import Corner, single_corners
from cardcam.finding.finder import Marks
from cardcam.finding.proposal import Proposal
from cardcam.finding.survey import Survey, coincide, shows_more
from cardcam.imaging.arrays import Points
from cardcam.imaging.geometry import area, overlap, shared_area
from cardcam.imaging.pyramid import Pyramid
from cardcam.matching.contest import Contest, Matcher, Shortlist
from cardcam.matching.fit import EXCELLENT
from cardcam.matching.window import Sight
from cardcam.recognition.detection import Detection
from cardcam.recognition.pieces import Clue, Pieces
from cardcam.recognition.verifier import Verifier

BEST_DISTANCE = 0.2  # hoped for, of a proposal that is not ranked yet
GOOD_PROMISE, LEAST_PROMISE = 0.2, -0.22  # a proposal's strength less its distance
RANKINGS_EACH = 6  # for each failure that is allowed
EXPLAINED = 0.7  # share of a proposal that known objects take
TRIED, SAME_OUTLINE = 0.8, 0.93  # intersection over union with a proposal that failed
TRIES_IN_ONE_PLACE = 3
WHOLE_CARD, PLAINLY_WHOLE = 0.75, 0.86  # strengths
WEAK_CORNER = 0.3
FARTHEST_PIECE = 0.6
FAR_CORNER = 0.35  # of a card's size


@dataclass(frozen=True)
class Effort:
    failures: int
    """How many more proposals may come to nothing than to something."""
    thorough: bool
    """Whether the slow proposers are asked too: single corners, and keypoints."""


STILL = Effort(6, thorough=True)


class Search:
    def __init__(self, verifier: Verifier, pyramid: Pyramid, known: Sequence[Detection], failed: list[Points]) -> None:
        """`known` objects and `failed` places are not looked at again. New failures are added to that list."""
        self.detections: list[Detection] = []
        self.failed = failed
        self._verifier, self._matcher, self._pyramid = verifier, verifier.matcher(pyramid), pyramid
        self._settled = list(known)
        self._plain: list[Proposal] = []

    def is_done_with(self, glanced: Survey, effort: Effort) -> bool:
        """Ask about what is plain at a glance. Most frames show nothing else."""
        if self._verifier.index.has_solids:
            return False
        self._plain = glanced.objects
        for proposal in glanced.objects:
            if proposal.strength > WHOLE_CARD and self._is_open(proposal):
                self.ask(proposal)
        self._best_first(_queued(glanced.cards), GOOD_PROMISE, 1)
        self._try_whole()
        strangers = [] if effort.thorough else self._whole()
        return not shows_more(self._pyramid, glanced, [*strangers, *(each.found.outline for each in self._settled)])

    def run(self, seen: Survey, effort: Effort) -> None:
        solid, pieces, marks = self._verifier.index.solid, self._verifier.pieces, seen.marks
        self._plain = [each for each in seen.objects if each.is_card and not solid.all()]
        queue = _queued(seen.cards * (not solid.all()) + seen.shapes * bool(solid.any()))
        for proposal in [] if solid.all() else seen.blurred:
            if self._is_open(proposal, math.inf, SAME_OUTLINE):
                self.ask(proposal)
        self._best_first(queue, GOOD_PROMISE, effort.failures)
        if pieces and self._shows_more_cards(marks):
            self._by_ink(pieces, seen, effort.failures)
            self._try_whole()
        self._best_first(queue, LEAST_PROMISE, effort.failures)
        # Heavy blur spoils the ranking, so what is plainly a card is fitted however far it ranks.
        for proposal in self._plain:
            if self._is_open(proposal, tries=math.inf):
                self.ask(proposal)
        if not effort.thorough:
            return
        if pieces and self._shows_more_cards(marks):
            self._by_corners(pieces, seen, effort.failures)
        if solid.any() or self._shows_more_cards(marks):
            self._by_keypoints(marks[-1], effort)

    def ask(self, proposal: Proposal, shortlist: Shortlist | None = None) -> Detection:
        matcher = self._behind_others(proposal)
        if shortlist is None or matcher.sight.covers:
            shortlist = matcher.shortlist(proposal)
        detection = Detection.of(proposal, matcher.contest(proposal, shortlist), matcher.sight)
        plain = (
            self._whole() if detection.named else [each.outline for each in self._plain if each.strength > WHOLE_CARD]
        )
        sure = detection.best and detection.named and detection.is_whole and detection.best.agreement > EXCELLENT
        if detection.explains and not sure and any(_has_slid_off(detection, card) for card in plain):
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
        return Detection.of(proposal.on_edges(self._pyramid), contest, self._matcher.sight)

    def _best_first(self, queue: "_Queue", least_promise: float, failures: int) -> None:
        rankings, unranked = RANKINGS_EACH * failures, _Queue()
        while queue and failures and -queue[0][0] > least_promise:
            _, place, proposal, shortlist = heapq.heappop(queue)
            if not (shortlist or rankings):
                unranked.append((BEST_DISTANCE - proposal.strength, place, proposal, None))
            elif not self._is_open(proposal):
                continue
            elif shortlist is None:
                rankings -= 1
                shortlist = self._behind_others(proposal).shortlist(proposal)
                heapq.heappush(
                    queue, (shortlist.hypotheses[0].distance - proposal.strength, place, proposal, shortlist)
                )
            elif self.ask(proposal, shortlist).explains:
                failures, rankings = failures + 1, rankings + RANKINGS_EACH
            else:
                failures -= 1
        queue[:] = sorted(queue + unranked)

    def _try_whole(self) -> None:
        """A card that is known by a piece, with nothing known on top of it, may well show whole."""
        for part in [each for each in self._settled if each.is_part]:
            found, others = part.found, [each.claim for each in self._settled if each is not part]
            if any(shared_area(found.hull, claim) > 0.02 * found.area for claim in others) or any(
                len(place) == 4 and overlap(place, found.hull) > TRIED for place in self.failed
            ):
                continue
            proposal = Proposal(found.outline, 1)
            contest = self._matcher.contest(proposal, self._matcher.shortlist(proposal))
            whole = Detection.of(proposal, contest, self._matcher.sight)
            if whole.template == part.template and whole.is_whole:
                self.detections.append(whole)
                self._settled[self._settled.index(part)] = whole
            else:
                self.failed.append(found.hull)

    def _by_keypoints(self, marks: Marks, effort: Effort) -> None:
        solids = self._verifier.index.has_solids
        explained = [each.found.outline for each in self._settled if each.named or not solids]
        if not (solids or effort is STILL):  # a card that is shown to be enrolled would stall the picture
            explained += self._whole()
        where = marks.beside(explained, 3)
        if explained and not solids:
            where &= cv2.dilate(cv2.medianBlur(marks.card, 5), np.ones((5, 5), np.uint8)) > 0.5
        for proposal in self._verifier.keypoints.proposals(self._pyramid, where)[: effort.failures]:
            if not self._is_explained(proposal, by_named=True):
                self.ask(proposal)

    def _by_ink(self, pieces: Pieces, seen: Survey, failures: int) -> None:
        whole, marks = [each.found for each in self._settled if each.is_whole], seen.marks[-1]
        sizes = [math.sqrt(found.area) for found in whole] or [
            each.size for each in islice(single_corners(seen.marks), 9)
        ]
        if sizes:
            on_cards = cv2.dilate(marks.card, np.ones((3, 3), np.uint8)) > 0.5
            where = on_cards & marks.beside([found.outline for found in whole], 1)
            self._follow(pieces, marks, pieces.by_ink(self._pyramid, marks, where, float(np.median(sizes))), failures)

    def _by_corners(self, pieces: Pieces, seen: Survey, failures: int) -> None:
        corners = list(islice(filter(self._is_free, single_corners(seen.marks)), 2 * failures))
        clues = [pieces.at_corner(corner, self._size_near(corner), self._matcher) for corner in corners]
        near = [clue for clue in clues if clue.hypotheses[0].distance < FARTHEST_PIECE]
        self._follow(pieces, seen.marks[-1], sorted(near, key=lambda clue: clue.hypotheses[0].distance), failures // 2)

    def _follow(self, pieces: Pieces, marks: Marks, clues: Iterable[Clue], failures: int) -> None:
        for clue in 2 * list(clues):  # what looks like one whole card may turn out to be a heap
            if not failures:
                break
            if self._is_free(clue.corner, clue.owner):
                held = pieces.contest(clue, self._matcher, marks)
                found = [Detection.of(*held, self._matcher.sight)] if held else []
                self.detections += found
                if found and found[0].named:
                    self._settled += found
                else:
                    self.failed.append(clue.corner.inside[None])
                failures += 1 if found and found[0].fits_closely else -1

    def _is_free(self, corner: Corner, owner: int | None = None) -> bool:
        """A card that shows whole must fit whole, so its corners are not asked alone.

        A covered card's corner may hide another's, so it is taken only for its own class, if the `owner` is known.
        """
        known = [
            each
            for each in self._settled
            if (each.named or each.is_whole) and each.found.is_near(corner.at.tolist(), 0.1 * corner.size**2)
        ]
        own = [each for each in known if owner in (None, each.template)]
        taken = [*self._whole(), *(each.found.outline for each in own), *(at for at in self.failed if len(at) == 1)]
        return not (
            any(corner.belongs_to(outline) for outline in taken)
            or any(each.fits_closely and each.shows_at(corner.inside) for each in known)
            # A piece tells only roughly where its card's other corners are.
            or any(
                math.dist(at, corner.inside) < FAR_CORNER * corner.size
                for each in own
                if owner is not None
                for at in each.far_corners
            )
        )

    def _whole(self) -> list[Points]:
        """Cards that plainly show whole, whatever they are. The outline around two cards is less plain."""
        pieces = [each.claim for each in self._settled if each.is_part]
        plainest = [each.outline for each in self._plain if each.strength > PLAINLY_WHOLE]
        strangers = [outline for outline in plainest if not any(coincide(outline, piece) for piece in pieces)]
        return [*strangers, *(each.found.outline for each in self._settled if each.is_whole and not each.is_solid)]

    def _size_near(self, corner: Corner) -> float | None:
        """The cards of a fan or a column are alike in size."""
        whole = [each.found for each in self._settled if each.is_whole and not each.is_solid]
        nearest = min(whole, key=lambda found: math.dist(found.center, corner.at), default=None)
        if nearest is None:
            return None
        size = math.sqrt(nearest.area)
        return size if math.dist(nearest.center, corner.at) < 4 * size and 0.4 < corner.size / size < 2 else None

    def _shows_more_cards(self, scales: Sequence[Marks]) -> bool:
        """Whether the finder sees part of a card that is not explained. Clutter has such parts too, but no corners."""
        known = [each.found for each in self._settled if each.named or each.is_whole]
        free = [marks.beside([found.outline for found in known], 3) for marks in scales]
        left = np.count_nonzero((scales[-1].card > 0.7) & free[-1]) * scales[-1].cell.prod()
        if not known:
            return bool(left)
        cornered = any(marks.strongest_corner(where) > WEAK_CORNER for marks, where in zip(scales, free, strict=True))
        return cornered and bool(left > 0.06 * sum(found.area for found in known) / len(known))

    def _is_open(self, proposal: Proposal, tries: float = TRIES_IN_ONE_PLACE, tried: float = TRIED) -> bool:
        if self._is_explained(proposal):
            return False
        overlaps = [overlap(proposal.hull, each) for each in self.failed if len(each) == 4 and proposal.is_card]
        return max(overlaps, default=0) <= tried and sum(each > 0.5 for each in overlaps) < tries

    def _is_explained(self, proposal: Proposal, *, by_named: bool = False) -> bool:
        """Whether known objects take most of it, or it is drawn around one."""
        taken = 0.0
        for each in reversed(self._settled):
            shared = shared_area(proposal.hull, each.found.hull)
            if not shared or (by_named and not each.named):
                continue
            # A box may be enrolled as a card, and look like a solid thing's twin.
            if proposal.is_card and each.is_solid and not by_named and overlap(proposal.hull, each.found.hull) > TRIED:
                continue
            taken += shared
            if shared > 0.9 * each.found.area or taken > EXPLAINED * proposal.area:
                return True
        return False

    def _behind_others(self, proposal: Proposal) -> Matcher:
        touching = [
            each for each in self._settled if shared_area(proposal.hull, each.found.hull) > 0.05 * proposal.area
        ]
        touching = [each for each in touching if not each.is_solid or overlap(proposal.hull, each.found.hull) < TRIED]
        covers = [each.found.outline for each in touching if each.best is None or each.best.shows_within(proposal.hull)]
        return replace(self._matcher, sight=Sight(self._pyramid, covers))


_Queue = list[tuple[float, int, Proposal, Shortlist | None]]


def _queued(proposals: Sequence[Proposal]) -> _Queue:
    return sorted((BEST_DISTANCE - each.strength, place, each, None) for place, each in enumerate(proposals))


def _has_slid_off(detection: Detection, card: Points) -> bool:
    """Whether it takes its evidence from a card that shows whole, but lies elsewhere: a 4 on the lower pips of a 5."""
    found = detection.found
    if detection.is_solid or not 0.67 < area(card) / found.area < 2.5 or not 0 < overlap(found.hull, card) < TRIED:
        return False
    on_card = [cv2.pointPolygonTest(card, place, False) > 0 for place in detection.shown_places.tolist()]
    return sum(on_card) > 0.6 * len(on_card)
