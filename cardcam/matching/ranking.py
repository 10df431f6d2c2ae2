"""From a place in a frame to the few templates that are worth fitting there."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from cardcam.finding.proposal import Hypothesis, Proposal
from cardcam.imaging.arrays import Floats, Picture, Points
from cardcam.imaging.geometry import box_around, is_round, oriented, signed_area
from cardcam.imaging.light import to_light, to_picture
from cardcam.imaging.region import Region
from cardcam.matching.fit import CLOSE, Fit
from cardcam.matching.index import Index
from cardcam.matching.kernel import Kernel
from cardcam.matching.pose import ROUGH, to_pixels, window_around
from cardcam.matching.signature import VIEW, signatures_of
from cardcam.matching.template import Form
from cardcam.matching.views import ON_THE_DISC, card_view, in_view, round_view, shape_view
from cardcam.matching.window import Sight, Window, everywhere
from cardcam.stopwatch import stage

TURNS = 6  # of a shape, in a quarter turn
MIRROR_COST = 0.035  # added to a mirrored distance, so that a symmetric print is taken the right way round
LONGEST = 6  # templates in a shortlist
SLACK = 0.25  # how much farther than the nearest a template may rank, and still be listed
UNCOVERED = 0.97  # share of a card
FAINTEST_COVER = 0.2  # where less of the light is the object's, taking off the background would only leave noise


@dataclass(frozen=True, eq=False)
class Shortlist:
    hypotheses: list[Hypothesis]
    """Nearest first."""
    distances: Floats
    """Per template, in its best orientation."""
    pbtis: Floats
    """For `Index.pbti_distances`."""

    def distance_to(self, template: int) -> float:
        return float(self.distances[template])


class _View(NamedTuple):
    picture: Picture
    corners: Points
    visible: Floats | None = None
    form: Form = Form.CARD


@dataclass(frozen=True, eq=False)
class Ranker:
    """An index, and the frame whose places it ranks."""

    index: Index
    sight: Sight
    colorless: bool
    orientations: int = 8
    """How many are tried. A piece shows which way round it lies, and needs only the first."""

    @stage("rank")
    def shortlist(self, proposal: Proposal) -> Shortlist:
        """Rank a card by what shows within its corners, and any other shape at many turns."""
        if not proposal.is_card:
            return self._shortlist(list(self._turns_of(proposal.outline, may_be_solid=proposal.mask is None)))
        return self._shortlist(self._cards_at([proposal.outline], proposal.mask))

    @stage("rank")
    def at_one_of(self, places: Sequence[Points], shown: Region | None = None) -> Shortlist:
        """Rank a card that lies at one of these, by what is `shown` there."""
        return self._shortlist(self._cards_at(places, shown))

    @stage("rank")
    def after_fit(self, fit: Fit, proposed: Points) -> Shortlist:
        """Rank again. A first fit, even of the wrong template, tells the blur and takes the background out of it."""
        seen, window, corners = fit.seen[0], fit.pose.window, fit.pose.corners
        own = np.maximum(seen - fit.lighting.background[0] * (1 - fit.cover), FAINTEST_COVER * seen)
        share = in_view(own / (seen * np.maximum(fit.cover, FAINTEST_COVER) + 1e-6), window, corners)
        cleaned = to_picture(to_light(card_view(self.sight.pyramid, corners)) * share[..., None])
        shown = in_view(fit.visible * np.minimum(0.1 + 2 * fit.trust, 1), window, corners)
        views = [_View(cleaned, corners, shown)]
        if fit.agreement < CLOSE:
            as_proposed = card_view(self.sight.pyramid, proposed)
            views.append(_View(as_proposed, proposed, in_view(fit.visible, window, proposed)))
        return self._shortlist(views, fit.kernel)

    def _cards_at(self, places: Sequence[Points], shown: Region | None) -> list[_View]:
        """What lies in the frame at these nearby places, under no known cover, and within `shown` but for its rim."""
        window = Window(self.sight, window_around(places[0] if len(places) == 1 else box_around(np.vstack(places))))
        visible = window.visible
        if shown:
            to_window = to_pixels(ROUGH) @ cv2.invert(window.to_frame)[1] @ shown.to_frame
            own = cv2.warpPerspective(shown.mask.astype(np.float32), to_window, (ROUGH, ROUGH))
            visible = visible * cv2.dilate(own, np.ones((3, 3), np.uint8))

        def visible_at(corners: Points) -> Floats | None:
            own = None if visible is everywhere(ROUGH) else in_view(visible, window.to_frame, corners)
            return None if own is None or cv2.mean(own)[0] > UNCOVERED else own

        return [_View(card_view(self.sight.pyramid, corners), corners, visible_at(corners)) for corners in places]

    def _turns_of(self, outline: Points, *, may_be_solid: bool) -> Iterator[_View]:
        """Views of a shape, for each form of template that it may have. The refiner outlines no solids."""
        pyramid, as_round = self.sight.pyramid, self.index.has_rounds and (not may_be_solid or is_round(outline))
        for angle in np.arange(TURNS) * math.pi / 2 / TURNS:
            if as_round:
                yield _View(*round_view(pyramid, outline, angle), ON_THE_DISC, Form.ROUND)
            if (may_be_solid and self.index.has_solids) or not (as_round or angle):
                yield _View(*shape_view(pyramid, outline, angle), None, Form.SOLID if may_be_solid else Form.ROUND)

    def _shortlist(self, views: list[_View], kernel: Kernel | None = None) -> Shortlist:
        visible = None
        if any(view.visible is not None for view in views):
            visible = np.array([everywhere(VIEW) if view.visible is None else view.visible for view in views])
        signatures = signatures_of(np.array([view.picture for view in views]), visible)
        ranking = self.index.ranked(signatures, kernel, colorless=self.colorless, orientations=self.orientations)
        distances, measured = ranking.distances, ranking.distances.min(axis=(0, 1))
        distances[:, np.s_[4:] if signed_area(views[0].corners) > 0 else np.s_[:4]] += MIRROR_COST
        for own, view in zip(distances, views, strict=True):
            own[:, self.index.unlike[view.form]] = np.inf
        distances = distances.reshape(-1, distances.shape[2])
        nearest = distances.min(axis=0)
        hypotheses, within = [], np.flatnonzero(nearest < nearest.min() + SLACK)
        for template in within[np.argsort(nearest[within])[:LONGEST]].tolist():
            number, orientation = divmod(int(distances[:, template].argmin()), self.orientations)
            corners = self.index.face(template, oriented(views[number].corners, orientation))
            hypotheses.append(Hypothesis(template, corners, float(nearest[template])))
        return Shortlist(hypotheses, measured, ranking.pbtis)
