"""Which templates could be the object at one place: rank them all, fit the best few, and judge those."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cardcam.finding.proposal import Lead, Proposal
from cardcam.imaging.arrays import Floats, Integers, Mask, Points
from cardcam.imaging.geometry import oriented, overlap, signed_area
from cardcam.imaging.light import to_light, to_picture
from cardcam.matching import kernel as kernels
from cardcam.matching.candidate import Candidate, Hypothesis
from cardcam.matching.fit import Fit, Sight, correlation, fine_fit, rough_fit, sharp_fit
from cardcam.matching.index import Index, Ranking, card_view, shape_view
from cardcam.matching.judge import judged
from cardcam.matching.pose import MARGIN, ROUGH, Pose
from cardcam.matching.signature import Signature
from cardcam.matching.template import Template

SHAPE_ANGLES = 5  # in a quarter turn
MIRROR_COST = 0.035  # added to a mirrored distance, so that a symmetric print is taken the right way round
ROUGH_FITS = 6
RANKING_SLACK = 0.16  # how much farther than the nearest a template may rank, and still be fitted
HOPELESS = 0.4  # a rough fit that agrees less is not pursued
NEARLY_SYMMETRIC = 0.6  # correlation with its own half turn
MANY_KEYPOINTS = 20
SAME_CARD = 0.8  # intersection over union
FINE_FITS = 3
MISFIT_SLACK = 2.0  # times the best rough fit's disagreement

_FACE = np.s_[..., MARGIN // 2 : -MARGIN // 2, MARGIN // 2 : -MARGIN // 2]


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
    """How many are tried. A corner shows which way round its piece lies, and needs only the first."""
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
                pose = Pose(outline)
                visible = self.sight.visible(pose, pose.places(ROUGH))[_FACE]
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
        first, best = max(fits, key=lambda pair: pair[1].agreement, default=(None, None))
        if first and best and not best.template.solid:
            shortlist = self._shortlist_again(best, first.corners)
            fits = [
                (replace(each, distance=float(shortlist.distances[each.template])), fit)
                for each, fit in fits
                if each.keypoints
            ]
            for each in shortlist.hypotheses:
                fits.append((each, self.rough(each)))
                if len(fits) > 1 and max(fit.agreement for _, fit in fits) < HOPELESS:
                    break
        return Contest(shortlist, self._finalists(fits))

    def candidates(self, fits: Sequence[tuple[Hypothesis, Fit]]) -> list[Candidate]:
        fine = [fine_fit(self.sight, rough) for _, rough in fits]
        rows = zip((each for each, _ in fits), fine, judged(fine), strict=True)
        return [
            Candidate(each, fit, opinion, self.index.spacing(each.template, self.classes), self._needs_color(each, fit))
            for each, fit, opinion in rows
        ]

    def _needs_color(self, hypothesis: Hypothesis, fit: Fit) -> bool:
        if not self.colorless:
            return False
        view = Signature.of(card_view(self.sight.pyramid, fit.pose.corners))
        return self.index.has_color_twin(hypothesis.template, self.classes, view)

    def rough(self, hypothesis: Hypothesis) -> Fit:
        template, pose = self.template(hypothesis.template), Pose(hypothesis.corners)
        if hypothesis.keypoints:
            return sharp_fit(self.sight, template, pose)
        return rough_fit(self.sight, template, pose, hypothesis.kernel)

    def _finalists(self, fits: list[tuple[Hypothesis, Fit]]) -> list[Candidate]:
        most = max([1, *(each.keypoints for each, _ in fits)])

        nearest = min((each.distance for each, _ in fits), default=0)

        def misfit(pair: tuple[Hypothesis, Fit]) -> float:
            """The rough fit is gray, so the ranking speaks for color."""
            each, fit = pair
            lacking = (1 - each.keypoints / most) * (most > MANY_KEYPOINTS)
            return 1.02 - fit.agreement + 0.15 * (each.distance - nearest) + 0.5 * lacking

        # A fit that slid onto the card in front would be judged by a sliver of that very card.
        fits = [pair for pair in fits if not self._slid_under(pair[1])]
        best: dict[int, tuple[Hypothesis, Fit]] = {}
        for pair in sorted(fits, key=misfit):
            best.setdefault(int(self.classes[pair[0].template]), pair)
        ahead = [
            pair for pair in best.values() if pair[1].agreement > HOPELESS / (1 + (pair[0].keypoints > MANY_KEYPOINTS))
        ][:FINE_FITS]
        close = [self._right_way_up(*pair) for pair in ahead if misfit(pair) < MISFIT_SLACK * misfit(ahead[0])]
        return self.candidates(close) if close else []

    def _slid_under(self, fit: Fit) -> bool:
        return any(overlap(fit.pose.flat, cover) > SAME_CARD for cover in self.sight.covers if len(cover) == 4)

    def _right_way_up(self, hypothesis: Hypothesis, fit: Fit) -> tuple[Hypothesis, Fit]:
        """Only a fit can tell which way up a nearly symmetric print lies."""
        expected = fit.details[1]
        if self.orientations == 1 or correlation(expected, np.rot90(expected, 2), fit.inside) < NEARLY_SYMMETRIC:
            return hypothesis, fit
        other = replace(hypothesis, corners=oriented(fit.pose.corners, 2), kernel=kernels.reoriented(fit.kernel, 2))
        return max((hypothesis, fit), (other, self.rough(other)), key=lambda pair: pair[1].agreement)

    def _shortlist_again(self, fit: Fit, proposed: Points) -> Shortlist:
        """A first fit, even of the wrong template, tells the blur and takes the background out of it."""
        seen = to_light(self.sight.pyramid.sample(fit.pose.places(fit.side)))
        own = np.maximum(fit.seen[0] - fit.lighting.background[0] * (1 - fit.cover), 0.2 * fit.seen[0])
        cleaned = to_picture((seen * (own / (fit.seen[0] * np.maximum(fit.cover, 0.2) + 1e-6))[..., None])[_FACE[1:]])
        shown = (fit.visible * np.minimum(0.1 + 2 * fit.trust, 1))[_FACE]
        as_proposed = Signature.of(card_view(self.sight.pyramid, proposed), fit.visible[_FACE])
        views = [(Signature.of(cleaned, shown), fit.pose.corners), (as_proposed, proposed)]
        rankings = [(self.index.ranked(view, fit.kernel, colorless=self.colorless), corners) for view, corners in views]
        return self._shortlist(rankings, solid=False, kernel=fit.kernel)

    def _shortlist(
        self, rankings: list[tuple[Ranking, Points]], *, solid: bool, kernel: Floats | None = None
    ) -> Shortlist:
        distances = np.stack([ranking.distances for ranking, _ in rankings])
        measured, tiles = distances.min(axis=(0, 1)), np.min([ranking.tiles for ranking, _ in rankings], axis=(0, 1))
        distances[:, np.s_[4:] if signed_area(rankings[0][1]) > 0 else np.s_[:4]] += MIRROR_COST
        distances[..., self.index.solid != solid] = np.inf
        if self.left_out is not None:
            distances[..., self.left_out] = np.inf
        distances[:, self.orientations :] = np.inf
        views, nearest = distances.argmin(axis=0), distances.min(axis=0)
        places = np.argpartition(nearest, min(8 * ROUGH_FITS, nearest.size - 1), axis=None)[: 8 * ROUGH_FITS]
        hypotheses: list[Hypothesis] = []
        for place in places[np.argsort(nearest.flat[places])]:
            orientation, template = divmod(int(place), nearest.shape[1])
            distance = float(nearest[orientation, template])
            if len(hypotheses) == ROUGH_FITS or not distance < nearest.min() + RANKING_SLACK * (1 + solid):
                break
            if all(each.template != template for each in hypotheses):
                corners = self.index.face(template, oriented(rankings[views[orientation, template]][1], orientation))
                blur = None if kernel is None else kernels.reoriented(kernel, orientation)
                hypotheses.append(Hypothesis(template, corners, distance, kernel=blur))
        return Shortlist(hypotheses, measured, tiles)


def _led(lead: Lead, shortlist: Shortlist) -> Hypothesis:
    return Hypothesis(lead.template, lead.corners, min(float(shortlist.distances[lead.template]), 0.6), lead.keypoints)
