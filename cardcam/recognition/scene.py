"""What is known so far of the frame that is being searched."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from cardcam.finding.finder import Marks, marks_in
from cardcam.finding.outlines import COARSE, fills_the_frame, finer_marks, refined_with
from cardcam.finding.proposal import PLAIN, WHOLE, Proposal
from cardcam.imaging.arrays import Points
from cardcam.imaging.geometry import length_of, overlap, upright
from cardcam.imaging.pyramid import Pyramid
from cardcam.imaging.region import OwnershipMap, Region
from cardcam.matching.contest import SAME_CARD, Matcher
from cardcam.matching.fit import CLOSE
from cardcam.matching.window import Sight
from cardcam.recognition.detection import Detection
from cardcam.recognition.tracker import Tracker
from cardcam.recognition.verifier import Verifier

FINDER_COST, REFINER_COST = 0.5e-3, 0.55  # units of work, for a cell of its maps and for an outline
VIEW_COST = 0.18  # the same, for each of several places that are ranked together
SAME_OUTLINE = 0.92  # intersection over union
SURELY_WHOLE, LIKE_PROPORTIONS = 0.93, 0.16  # a score, and a logarithm
EXPLAINED = 0.7  # share of a proposal that others own
COVERING = 0.04  # the same, for one that lies on it


class Scene:
    def __init__(self, pyramid: Pyramid, verifier: Verifier | None, tracker: Tracker, followed: Sequence[Detection]):
        """The `followed` objects are known from earlier frames."""
        self.pyramid, self.verifier, self.schedule = pyramid, verifier, tracker.schedule
        self.followed, self.vacated = list(followed), tracker.vacated
        self.detections: list[Detection] = []
        """The readings of this frame, clutter among them."""
        self.outlined: list[Proposal] = []
        """What the refiner is sure of."""
        self.refined: list[Points] = []
        """The rough outlines that it has looked at."""

    @cached_property
    def owned(self) -> OwnershipMap[Detection]:
        """The pixels of the objects that a template accounts for."""
        owned = OwnershipMap[Detection](self.pyramid.size)
        for each in filter(lambda each: each.is_fitted, [*self.followed, *self.detections]):
            owned.claim(each, each.region)
        return owned

    @cached_property
    def coarse_marks(self) -> Marks:
        return self._paid_for([marks_in(self.pyramid, COARSE)])[0]

    @cached_property
    def marks(self) -> list[Marks]:
        """At every scale, coarsest first."""
        return [self.coarse_marks, *self._paid_for(finer_marks(self.pyramid))]

    @cached_property
    def matcher(self) -> Matcher:
        assert self.verifier
        return replace(self.verifier.matcher(self.pyramid), outlined=self.outlined)

    @property
    def whole_cards(self) -> list[Proposal]:
        """The outlines that are surely one card, which must fit whole. Cards that touch have other proportions."""
        sure = [each for each in self.outlined if each.is_card and each.score > SURELY_WHOLE and each.visible > WHOLE]
        usual = self.verifier.index.usual_length if self.verifier else 1
        return [each for each in sure if abs(math.log(length_of(upright(each.outline)) / usual)) < LIKE_PROPORTIONS]

    def spend(self, work: float) -> None:
        self.schedule.budget -= work

    def refine(self, outlines: Sequence[Points]) -> list[Proposal]:
        if not outlines:
            return []
        self.spend(REFINER_COST * len(outlines))
        self.refined += outlines
        # A frame that is outlined as a whole may be a scan, if it fits one, but it is no unknown object.
        proposals = [
            replace(each, score=min(each.score, PLAIN)) if fills_the_frame(each, self.pyramid.size) else each
            for each in refined_with(self.coarse_marks, self.pyramid, outlines)
        ]
        self.outlined += [each for each in proposals if each.score > PLAIN]
        return proposals

    def add(self, detection: Detection) -> None:
        if detection.is_fitted:
            self.owned.claim(detection, detection.region)
        self.detections.append(detection)

    def is_explained(self, proposal: Proposal) -> bool:
        """Whether fitted objects own most of it, it is a piece of a whole card, or that very outline has been tried.

        The twin of an enrolled card may yet be named by its keypoints, or as a shape.
        """
        if proposal.is_piece and any(
            each.region.holds(proposal.outline.mean(axis=0)[None])[0] for each in self.whole_cards
        ):
            return True
        by_print = proposal.is_card and not (proposal.hypotheses and proposal.hypotheses[0].keypoints)
        owners = self.owned.shares(proposal.region.places)
        if sum(share for owner, share in owners.items() if by_print or owner.name is not None) > EXPLAINED:
            return True
        return any(_repeats(proposal, each.proposal, each.proposal.hull) for each in self.detections) or any(
            _repeats(proposal, each.proposal, each.found.hull) for each in self.followed if each.is_examined
        )

    def matcher_at(self, proposal: Proposal) -> Matcher:
        """One that passes over the fitted objects which lie on this proposal."""
        if proposal.is_piece or not self.owned.owners:
            return self.matcher
        places = Region.within(proposal.outline).places
        hidden = places if proposal.mask is None else places[~proposal.mask.holds(places)]
        by_keypoints = bool(proposal.hypotheses and proposal.hypotheses[0].keypoints)
        covers = [
            owner.found.outline
            for owner, share in self.owned.shares(hidden).items()
            if share * len(hidden) > COVERING * len(places) / (1 + 3 * owner.is_piece)
            and overlap(owner.found.hull, proposal.hull) < SAME_CARD
            and not (by_keypoints and owner.best and owner.best.agreement < CLOSE)  # that may be a misread part of it
        ]
        return replace(self.matcher, ranker=replace(self.matcher.ranker, sight=Sight(self.pyramid, covers)))

    def _paid_for(self, scales: list[Marks]) -> list[Marks]:
        self.spend(FINDER_COST * sum(each.card.size for each in scales))
        return scales


def _repeats(proposal: Proposal, tried: Proposal, tried_at: Points) -> bool:
    """Whether it asks the same question in the same place."""

    def question(each: Proposal) -> object:
        return each.is_card, each.is_piece, [(first.template, first.keypoints > 0) for first in each.hypotheses[:1]]

    least = SAME_CARD if proposal.is_piece else SAME_OUTLINE
    return question(proposal) == question(tried) and overlap(proposal.hull, tried_at) > least
