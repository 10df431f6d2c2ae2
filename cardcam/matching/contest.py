"""Which class is the object at one place: fit the templates that rank first, and judge them."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from cardcam.finding.proposal import Hypothesis, Proposal
from cardcam.imaging.arrays import Integers, Points
from cardcam.imaging.geometry import UNIT_SQUARE, from_unit_square, mapped, oriented, overlap
from cardcam.matching.candidate import Candidate
from cardcam.matching.closeup import Original, closer_look, is_worth_a_closer_look
from cardcam.matching.fit import CLOSE, TRUSTED, Fit, fine_fit, finished, rival_fit, rough_fit, sharp_fit
from cardcam.matching.index import Kinship
from cardcam.matching.judge import judged
from cardcam.matching.kernel import BLURRED, SHARP
from cardcam.matching.ranking import Ranker, Shortlist
from cardcam.matching.signature import signature_of
from cardcam.matching.template import Form, Template
from cardcam.matching.views import card_view
from cardcam.matching.window import Sight
from cardcam.stopwatch import stage

# A rival is fitted if it trails a closely fitting leader, in the ranking, by less than:
NECK_AND_NECK = 0.06  # always
WITHIN_REACH = 0.12  # unless the judge is SURE of one
FAR = 0.7  # a ranking distance, beyond which neither a rival nor a mere guess is fitted
SURE, LIKELY, UNLIKE = 4.0, 2.0, -1.0  # the judge's log odds; while none is LIKELY, all rivals are fitted
TWIN = 0.8  # a fit that agrees so well may be a twin in another color, so the next is judged even if it is UNLIKE
HOPELESS, PIECE_HOPELESS = 0.62, 0.8  # a rough fit that agrees less is not pursued
MOST_STRETCH = math.log(3)  # which a slant of 70 degrees gives
NEARLY_SYMMETRIC = 0.4  # correlation with its own half turn
EITHER_WAY = 0.002  # agreements that differ by less cannot tell which way up a print lies
MANY_KEYPOINTS = 20
FEW_SIGNS = 0.25  # share of a face that is bare, from which one sign may be all that sets its class apart
SAME_CARD = 0.8  # intersection over union
SAME_POSE = 0.08  # of a side
RIVALS, FINE_FITS = 5, 3  # the most that are fitted after the leader, and that are judged once one is the same
SUITS = 4  # are judged while none is the same; heavy blur makes all of them fit alike
MISFIT_SLACK = 2.0  # times the best rough fit's disagreement

Tried = tuple[Hypothesis, Fit]


@dataclass(frozen=True, eq=False)
class Contest:
    shortlist: Shortlist
    candidates: list[Candidate]
    """At most one per class; none if nothing fits at all."""
    fits: int = 0
    """How many templates were fitted."""


@dataclass(frozen=True, eq=False)
class Matcher:
    """A gallery, ready to be compared with one frame."""

    ranker: Ranker
    template: Callable[[int], Template]
    snapshots: Integers
    """The one that each template is cut from."""
    classes: Integers
    """Of each template."""
    names: Sequence[str]
    """Of each class."""
    kinship: Callable[[int], Kinship]
    """Of a template."""
    original: Callable[[int], Original]
    outlined: Sequence[Proposal] = ()
    """What the refiner has found in the frame."""
    _judged: dict[Fit, Candidate] = field(default_factory=dict)

    @property
    def sight(self) -> Sight:
        return self.ranker.sight

    @stage("fit")
    def contest(self, proposal: Proposal, shortlist: Shortlist) -> Contest:
        """Fit the leader, then the rivals that can still win, and judge the best of those."""
        given = [
            replace(each, distance=each.distance or shortlist.distance_to(each.template))
            for each in proposal.hypotheses
        ]
        leaders = (given or shortlist.hypotheses)[
            : 1 if proposal.is_piece or not (given or not proposal.is_card) else None
        ]
        fits = [(each, self.rough(each)) for each in leaders]
        first, best = max(fits, key=_agreement, default=(None, None))
        if not (first and best and best.template.form == Form.CARD):
            return Contest(shortlist, self._finalists(fits), len(fits))
        is_close, rivals = best.agreement > CLOSE, given[1:] if proposal.is_piece else shortlist.hypotheses
        near = _nearer_than(first.distance + NECK_AND_NECK, rivals)
        if proposal.is_piece:
            fits = self._with_rivals(fits, near if is_close else rivals)
            return Contest(shortlist, self._finalists(fits), len(fits))
        if is_close and not first.keypoints and (given or best.kernel.spread < SHARP):
            fits = self._with_rivals(fits, near)
            if _surest(candidates := self.candidates(self._ahead(fits))) > SURE:
                return Contest(shortlist, candidates, len(fits))

        shortlist = self.ranker.after_fit(best, first.corners)
        fits = [(replace(each, distance=shortlist.distance_to(each.template)), fit) for each, fit in fits]
        rivals = _nearer_than(FAR, shortlist.hypotheses[:RIVALS])
        near = _nearer_than(shortlist.distance_to(first.template) + WITHIN_REACH, rivals) if is_close else rivals
        finalists = self._finalists(fits := self._with_rivals(fits, near))
        if len(near) < len(rivals) and _surest(finalists) < LIKELY:
            finalists = self._finalists(fits := self._with_rivals(fits, rivals[len(near) :]))
        return Contest(shortlist, finalists, len(fits))

    def candidates(self, fits: Sequence[Tried]) -> list[Candidate]:
        """Finish these fits in color, and judge them, each once."""
        for each, rough in fits:
            if rough not in self._judged:
                self._judged[rough] = self._candidate(each, finished(rough))
        return [replace(self._judged[rough], hypothesis=each) for each, rough in fits]

    def rough(self, hypothesis: Hypothesis) -> Fit:
        fit = sharp_fit if hypothesis.keypoints else rough_fit
        return fit(self.sight, self.template(hypothesis.template), hypothesis.corners)

    def _candidate(self, hypothesis: Hypothesis, rough: Fit) -> Candidate:
        fit, template = fine_fit(rough), hypothesis.template
        needs_color = self.ranker.colorless and self.ranker.index.has_color_twin(
            template, self.classes, signature_of(card_view(self.sight.pyramid, fit.pose.corners))
        )
        snapshot, name = int(self.snapshots[template]), self.names[self.classes[template]]
        opinion, kinship, closer = judged(fit), self.kinship(template), None
        if kinship.blank > FEW_SIGNS and is_worth_a_closer_look(fit, opinion):
            closer = closer_look(fit, opinion, self.original(snapshot), colorless=self.ranker.colorless)
        return Candidate(
            hypothesis, snapshot, name, rough, fit, opinion, closer, kinship, needs_color, tuple(self.outlined)
        )

    def _with_rivals(self, fits: list[Tried], hypotheses: Sequence[Hypothesis]) -> list[Tried]:
        """Add a fit for each of these that is new, starting from the leader's pose and blur."""
        fits = list(fits)
        for each in hypotheses:
            if any(each.template == other.template and _lies_at(fit, each.corners) for other, fit in fits):
                continue
            lead = max(fits, key=_agreement)[1]
            if len(fits) > 1 and lead.agreement < TRUSTED:
                break
            fits.append((each, _shared(lead, self.template(each.template), each.corners) or self.rough(each)))
        return _on_equal_terms(fits)

    def _finalists(self, fits: list[Tried]) -> list[Candidate]:
        """Judge the fits that are ahead, and those behind them too while the judge finds none the same.

        It stops if the first shows that there is nothing alike here. What is also loose, as a blank card is on an arm,
        is then no candidate.
        """
        finalists: list[Candidate] = []
        close, ahead = self._ahead(fits), self._ahead(fits, math.inf, SUITS)
        for each, fit in ahead:
            if finalists and (each, fit) not in close and _surest(finalists) > 0:
                break
            finalists += self.candidates([(each, _right_way_up(fit))])
            by_print = not each.keypoints and fit.template.form == Form.CARD
            if by_print and fit.agreement < TWIN and finalists[0].opinion.same < UNLIKE:
                finalists = [each for each in finalists if each.agreement > TRUSTED or each.opinion.same > UNLIKE]
                break
        return [self._either_way_up(finalists[0])] if len(finalists) == 1 else finalists

    def _either_way_up(self, lone: Candidate) -> Candidate:
        """A blurred print that fits alike either way up, and has beaten no rival, must pass the judge both ways."""
        rough = lone.rough
        if rough.kernel.spread < BLURRED or not (0 < lone.opinion.same < LIKELY and _is_nearly_symmetric(rough)):
            return lone
        turned = self.rough(replace(lone.hypothesis, corners=oriented(rough.pose.corners, 2)))
        others = self.candidates([(lone.hypothesis, turned)] * (turned.agreement > rough.agreement - EITHER_WAY))
        return min([lone, *others], key=lambda each: each.opinion.same)

    def _ahead(self, fits: list[Tried], slack: float = MISFIT_SLACK, count: int = FINE_FITS) -> list[Tried]:
        """The best fit of each class that can still win, best first."""
        most = max([1, *(each.keypoints for each, _ in fits)])
        nearest = min((each.distance for each, _ in fits), default=0)

        def misfit(pair: Tried) -> float:
            """The rough fit is gray, so the ranking speaks for color."""
            each, fit = pair
            lacking = (1 - each.keypoints / most) * (most > MANY_KEYPOINTS)
            return 1.02 - fit.agreement + 0.15 * (each.distance - nearest) + 0.5 * lacking

        # A fit that slid onto the card in front would be judged by a sliver of that very card.
        best: dict[int, Tried] = {}
        for pair in sorted((pair for pair in fits if not self._slid_under(pair[1])), key=misfit):
            best.setdefault(int(self.classes[pair[0].template]), pair)
        ahead = [pair for pair in best.values() if _has_hope(*pair)][:count]
        return [pair for pair in ahead if misfit(pair) < slack * misfit(ahead[0])]

    def _slid_under(self, fit: Fit) -> bool:
        return any(overlap(fit.pose.corners, cover) > SAME_CARD for cover in self.sight.covers if len(cover) == 4)


def _right_way_up(fit: Fit) -> Fit:
    """Try a nearly symmetric print upside down too. Only a fit can tell which way up it lies."""
    if not _is_nearly_symmetric(fit):
        return fit
    return max(fit, rival_fit(fit, fit.template, oriented(UNIT_SQUARE, 2)), key=lambda each: each.agreement)


def _is_nearly_symmetric(fit: Fit) -> bool:
    return not fit.template.part and fit.template.symmetry >= NEARLY_SYMMETRIC


def _shared(lead: Fit, template: Template, corners: Points) -> Fit | None:
    """A fit that starts from the lead's, if that is good and lies about there."""
    in_lead = mapped(corners, cv2.invert(from_unit_square(lead.pose.corners))[1])
    near = np.abs(np.abs(in_lead - 0.5) - 0.5).max() < SAME_POSE
    return rival_fit(lead, template, in_lead.round()) if near and lead.agreement > TRUSTED else None


def _on_equal_terms(fits: list[Tried]) -> list[Tried]:
    """Fit again, from the lead's pose, what started from a poorer one and trails by far although it ranks ahead."""
    place = int(np.argmax([fit.agreement for _, fit in fits]))
    leader, lead = fits[place]

    def best_fit(each: Hypothesis, fit: Fit) -> Fit:
        trails = lead.agreement > CLOSE and 1 - fit.agreement > MISFIT_SLACK * (1 - lead.agreement)
        again = _shared(lead, fit.template, fit.pose.corners) if trails and each.distance < leader.distance else None
        return again if again and again.agreement > fit.agreement else fit

    return [(each, best_fit(each, fit)) for each, fit in fits[:place]] + fits[place:]


def _has_hope(hypothesis: Hypothesis, fit: Fit) -> bool:
    """No slant makes a phone of a ruler. Keypoints speak for a poor fit."""
    if not fit.template.part and fit.template.stretch(fit.pose.corners) > MOST_STRETCH:
        return False
    hopeless = PIECE_HOPELESS if fit.template.part else HOPELESS
    return fit.agreement > hopeless - 0.2 * (hypothesis.keypoints > MANY_KEYPOINTS)


def _nearer_than(distance: float, hypotheses: Sequence[Hypothesis]) -> list[Hypothesis]:
    return [each for each in hypotheses if each.distance < distance]


def _surest(candidates: Sequence[Candidate]) -> float:
    return max((each.opinion.same for each in candidates), default=-math.inf)


def _agreement(pair: Tried) -> float:
    return pair[1].agreement


def _lies_at(fit: Fit, corners: Points) -> bool:
    return bool(np.abs(fit.pose.corners - corners).max() < 0.04 * math.dist(corners[0], corners[2]))
