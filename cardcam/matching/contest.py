"""Which templates could be the object at one place: rank them all, fit the best few, and judge those."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from cardcam.finding.proposal import Lead, Proposal
from cardcam.imaging.arrays import Floats, Integers, Mask, Points
from cardcam.imaging.geometry import UNIT_SQUARE, from_unit_square, mapped, oriented, overlap, signed_area
from cardcam.imaging.light import to_light, to_picture
from cardcam.matching.candidate import Candidate, Hypothesis
from cardcam.matching.fit import CLOSE, TRUSTED, Fit, fine_fit, finished, rival_fit, rough_fit, sharp_fit
from cardcam.matching.index import Index, Ranking, card_view, in_view, shape_view
from cardcam.matching.judge import judged
from cardcam.matching.kernel import SHARP
from cardcam.matching.pose import window_around
from cardcam.matching.signature import Signature
from cardcam.matching.template import Template
from cardcam.matching.window import Sight, Window

SHAPE_ANGLES = 5  # in a quarter turn
MIRROR_COST = 0.035  # added to a mirrored distance, so that a symmetric print is taken the right way round
ROUGH_FITS = 6
RANKING_SLACK = 0.16  # how much farther than the nearest a template may rank, and still be fitted
NECK_AND_NECK = 0.04  # the same, if the judge is then sure
SURE = 4.0  # the judge's log odds
UNLIKE = -1.0  # the same, of the best fit: unless it is close, the others are not judged
HOPELESS = 0.62  # a card's rough fit that agrees less is not pursued
NEARLY_SYMMETRIC = 0.4  # correlation with its own half turn
MANY_KEYPOINTS = 20
SAME_CARD = 0.8  # intersection over union
SAME_POSE = 0.08  # of a side
FINE_FITS = 3
MISFIT_SLACK = 2.0  # times the best rough fit's disagreement

Tried = tuple[Hypothesis, Fit]


@dataclass(frozen=True, eq=False)
class Shortlist:
    hypotheses: list[Hypothesis]
    """Nearest first."""
    distances: Floats
    """Per template, in its best orientation."""
    tile_distances: Floats


@dataclass(frozen=True, eq=False)
class Contest:
    shortlist: Shortlist
    candidates: list[Candidate]
    """At most one per class; none if nothing fits at all."""


@dataclass(frozen=True, eq=False)
class Matcher:
    """A gallery, ready to be compared with one frame."""

    index: Index
    template: Callable[[int], Template]
    classes: Integers
    """Of each template."""
    sight: Sight
    colorless: bool
    orientations: int = 8
    """How many are tried. A piece shows which way round it lies, and needs only the first."""
    left_out: Mask | None = None
    """Templates that are never shortlisted."""

    def shortlist_at(self, places: Sequence[Points]) -> Shortlist:
        """Of a card that lies at one of these."""
        views = [(Signature.of(card_view(self.sight.pyramid, corners)), corners) for corners in places]
        return self._shortlist(
            [(self.index.ranked(view, colorless=self.colorless), at) for view, at in views], solid=False
        )

    def shortlist(self, proposal: Proposal) -> Shortlist:
        pyramid, outline, visible = self.sight.pyramid, proposal.outline, None
        if proposal.is_card:
            views = [(card_view(pyramid, outline), outline)]
            if self.sight.covers or outline.min() < 0 or (outline > pyramid.size).any():
                window = Window(self.sight, window_around(outline))
                visible = in_view(window.visible, window.to_frame, outline)
        else:
            views = [shape_view(pyramid, outline, turn * math.pi / 2 / SHAPE_ANGLES) for turn in range(SHAPE_ANGLES)]
        rankings = [
            (self.index.ranked(Signature.of(view, visible), colorless=self.colorless), at) for view, at in views
        ]
        return self._shortlist(rankings, solid=not proposal.is_card)

    def contest(self, proposal: Proposal, shortlist: Shortlist) -> Contest:
        hypotheses = [_led(lead, shortlist) for lead in proposal.leads[:ROUGH_FITS]]
        if not proposal.is_card:
            hypotheses = shortlist.hypotheses
        fits = [(each, self.rough(each)) for each in hypotheses or shortlist.hypotheses[:1]]
        first, best = max(fits, key=_agreement, default=(None, None))
        if not (first and best) or best.template.solid:
            return Contest(shortlist, self._finalists(fits))
        near = [each for each in shortlist.hypotheses[1:] if each.distance < first.distance + NECK_AND_NECK]
        if best.template.part:
            rivals = [each for each in shortlist.hypotheses[1:] if each.distance < first.distance + RANKING_SLACK]
            rivals = near if best.agreement > CLOSE else rivals
            return Contest(shortlist, self._finalists(self._with_rivals(fits, rivals)))
        if not hypotheses and best.agreement > CLOSE and best.kernel.spread < SHARP:
            fits = self._with_rivals(fits, near)
            candidates = self.candidates(self._ahead(fits))
            if candidates and max(each.opinion.same for each in candidates) > SURE:
                return Contest(shortlist, candidates)
        if best.agreement > TRUSTED and best.kernel.spread > 2 * SHARP:  # a shake must be known before ranking again
            best = finished(best)
            fits = [(each, best if each is first else fit) for each, fit in fits]
        shortlist = self._shortlist_again(best, first.corners)
        fits = [(replace(each, distance=float(shortlist.distances[each.template])), fit) for each, fit in fits]
        return Contest(shortlist, self._finalists(self._with_rivals(fits, shortlist.hypotheses)))

    def candidates(self, fits: Sequence[Tried]) -> list[Candidate]:
        return [self._candidate(each, finished(rough)) for each, rough in fits]

    def rough(self, hypothesis: Hypothesis) -> Fit:
        fit = sharp_fit if hypothesis.keypoints else rough_fit
        return fit(self.sight, self.template(hypothesis.template), hypothesis.corners)

    def _candidate(self, hypothesis: Hypothesis, rough: Fit) -> Candidate:
        fit, template = fine_fit(rough), hypothesis.template
        needs_color = self.colorless and self.index.has_color_twin(
            template, self.classes, Signature.of(card_view(self.sight.pyramid, fit.pose.corners))
        )
        return Candidate(hypothesis, rough, fit, judged(fit), self.index.spacing(template, self.classes), needs_color)

    def _with_rivals(self, fits: list[Tried], hypotheses: Sequence[Hypothesis]) -> list[Tried]:
        fits = list(fits)
        for each in hypotheses:
            if any(each.template == other.template and _lies_at(fit, each.corners) for other, fit in fits):
                continue
            lead = max(fits, key=_agreement)[1]
            if len(fits) > 1 and lead.agreement < TRUSTED:
                break
            fits.append((each, _shared(lead, self.template(each.template), each.corners) or self.rough(each)))
        return fits

    def _finalists(self, fits: list[Tried]) -> list[Candidate]:
        finalists: list[Candidate] = []
        ahead = self._ahead(fits)
        for each, fit in ahead:
            # One that was fitted before the best pose was known gets the same chance as the others.
            if fit.window is not ahead[0][1].window and not (each.keypoints or fit.template.solid):
                fit = max(fit, _shared(ahead[0][1], fit.template, fit.pose.corners) or fit, key=lambda f: f.agreement)
            finalists += self.candidates([self._right_way_up(each, fit)])
            if (
                not (each.keypoints or fit.template.solid)
                and fit.agreement < CLOSE
                and finalists[0].opinion.same < UNLIKE
            ):
                break
        return finalists

    def _ahead(self, fits: list[Tried]) -> list[Tried]:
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
        ahead = [pair for pair in best.values() if _has_hope(*pair)][:FINE_FITS]
        return [pair for pair in ahead if misfit(pair) < MISFIT_SLACK * misfit(ahead[0])]

    def _slid_under(self, fit: Fit) -> bool:
        return any(overlap(fit.pose.corners, cover) > SAME_CARD for cover in self.sight.covers if len(cover) == 4)

    def _right_way_up(self, hypothesis: Hypothesis, fit: Fit) -> Tried:
        """Only a fit can tell which way up a nearly symmetric print lies."""
        if self.orientations == 1 or fit.template.symmetry < NEARLY_SYMMETRIC:
            return hypothesis, fit
        return max(
            (hypothesis, fit), (hypothesis, rival_fit(fit, fit.template, oriented(UNIT_SQUARE, 2))), key=_agreement
        )

    def _shortlist_again(self, fit: Fit, proposed: Points) -> Shortlist:
        """A first fit, even of the wrong template, tells the blur and takes the background out of it."""
        seen, window, corners = fit.seen[0], fit.pose.window, fit.pose.corners
        own = np.maximum(seen - fit.lighting.background[0] * (1 - fit.cover), 0.2 * seen)
        share = in_view(own / (seen * np.maximum(fit.cover, 0.2) + 1e-6), window, corners)
        cleaned = to_picture(to_light(card_view(self.sight.pyramid, corners)) * share[..., None])
        shown = in_view(fit.visible * np.minimum(0.1 + 2 * fit.trust, 1), window, corners)
        views = [(Signature.of(cleaned, shown), corners)]
        if fit.agreement < CLOSE:
            as_proposed = card_view(self.sight.pyramid, proposed), in_view(fit.visible, window, proposed)
            views.append((Signature.of(*as_proposed), proposed))
        rankings = [(self.index.ranked(view, fit.kernel, colorless=self.colorless), at) for view, at in views]
        return self._shortlist(rankings, solid=False)

    def _shortlist(self, rankings: list[tuple[Ranking, Points]], *, solid: bool) -> Shortlist:
        distances = np.array([ranking.distances for ranking, _ in rankings])
        measured, tiles = distances.min(axis=(0, 1)), np.fmin.reduce([ranking.tiles for ranking, _ in rankings])
        distances[:, np.s_[4:] if signed_area(rankings[0][1]) > 0 else np.s_[:4]] += MIRROR_COST
        distances = distances[:, : self.orientations].reshape(-1, distances.shape[2])
        nearest = distances.min(axis=0)
        nearest[self.index.solid != solid] = np.inf
        if self.left_out is not None:
            nearest[self.left_out] = np.inf
        hypotheses, within = [], np.flatnonzero(nearest < nearest.min() + RANKING_SLACK * (1 + solid))
        for template in within[np.argsort(nearest[within])[:ROUGH_FITS]].tolist():
            view, orientation = divmod(int(distances[:, template].argmin()), self.orientations)
            corners = self.index.face(template, oriented(rankings[view][1], orientation))
            hypotheses.append(Hypothesis(template, corners, float(nearest[template])))
        return Shortlist(hypotheses, measured, tiles)


def _shared(lead: Fit, template: Template, corners: Points) -> Fit | None:
    """A fit that starts from the lead's, if that is good and lies about there."""
    in_lead = mapped(corners, cv2.invert(from_unit_square(lead.pose.corners))[1])
    near = np.abs(np.abs(in_lead - 0.5) - 0.5).max() < SAME_POSE
    return rival_fit(lead, template, in_lead.round()) if near and lead.agreement > TRUSTED else None


def _has_hope(hypothesis: Hypothesis, fit: Fit) -> bool:
    """A solid thing shows other sides as it turns, and keypoints speak for themselves."""
    return fit.agreement > HOPELESS - 0.2 * (fit.template.solid + (hypothesis.keypoints > MANY_KEYPOINTS))


def _agreement(pair: Tried) -> float:
    return pair[1].agreement


def _lies_at(fit: Fit, corners: Points) -> bool:
    return bool(np.abs(fit.pose.corners - corners).max() < 0.04 * math.dist(corners[0], corners[2]))


def _led(lead: Lead, shortlist: Shortlist) -> Hypothesis:
    return Hypothesis(lead.template, lead.corners, min(float(shortlist.distances[lead.template]), 0.6), lead.keypoints)
