"""One reading of one place in a frame: where the object is, and how likely each class."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np

from cardcam.finding.proposal import PLAIN, WHOLE, Proposal
from cardcam.imaging.arrays import Floats, Points
from cardcam.imaging.found import FoundObject
from cardcam.imaging.geometry import box_around, mapped
from cardcam.imaging.pyramid import Pyramid
from cardcam.imaging.region import Region
from cardcam.matching.candidate import Candidate
from cardcam.matching.contest import Contest
from cardcam.matching.fit import CLOSE
from cardcam.matching.kernel import BLURRED
from cardcam.recognition.confidence import NAMING_CONFIDENCE, log_odds, probabilities
from cardcam.recognition.result import Verdict
from cardcam.stopwatch import stage

FARTHEST = 0.6  # the rejection line

_UNMOVED = np.eye(3)


@dataclass(frozen=True, eq=False)
class Detection:
    found: FoundObject
    size: tuple[int, int]
    """Of the frame."""
    proposal: Proposal
    contest: Contest | None = None
    """None if no gallery was asked."""
    odds: Floats = field(default_factory=lambda: np.empty(0))
    """Each candidate's log odds against "unknown"."""
    motion: Floats = field(default_factory=lambda: _UNMOVED)
    """The homography by which it has moved since it was proposed."""
    covers: tuple[Points, ...] = ()
    """The outlines of the objects that lie on it, once they are chosen."""
    verdict: Verdict | None = None
    """From one of the papers' methods, which hold no contest."""
    verdict_name: str | None = None
    leans_on_the_past: bool = False
    """Whether its own frame spoke against its name, and only earlier ones for it."""
    is_examined: bool = True
    """False while it waits for a frame whose budget reaches it."""
    is_put_off: bool = False
    """Whether it has been ranked, and its fit is left to a later frame."""
    earlier_face: Points | None = None
    """That of a reading which has been forgotten."""

    @classmethod
    def of(cls, proposal: Proposal, size: tuple[int, int], contest: Contest | None = None) -> "Detection":
        """In a frame of this size."""
        odds = log_odds(contest.candidates) if contest and contest.candidates else np.empty(0)
        return cls(FoundObject.of(proposal.outline, size), size, proposal, contest).with_odds(odds)

    def with_odds(self, odds: Floats) -> "Detection":
        """A card that a template is likely to be gets that template's outline, which is more exact."""
        best = self.candidates[int(odds.argmax())] if len(odds) else None
        if best and self.proposal.is_card and (best.is_akin or self.is_piece or odds.max() > 0):
            return replace(self, found=FoundObject.of(best.outline, self.size), odds=odds)
        return replace(self, odds=odds)

    @stage("refine")
    def exact(self, pyramid: Pyramid) -> "Detection":
        """With its outline on the edges, for an object that no template accounts for."""
        return replace(self, found=FoundObject.of(self.proposal.exact(pyramid).outline, self.size))

    def moved_to(self, face: Points) -> "Detection":
        """The same reading, of an object whose `face` has moved to these corners."""
        homography = cv2.getPerspectiveTransform(self.face, face)
        found = FoundObject.of(mapped(self.found.outline, homography), self.size)
        covers = tuple(mapped(cover, homography) for cover in self.covers)
        return replace(self, found=found, covers=covers, motion=homography @ self.motion)

    def unread(self) -> "Detection":
        """The same object, with nothing known of its class."""
        found = self.found
        outline = found.outline if found.corners is None else found.corners  # a card's proposal has four points
        score = 1 if self.is_fitted else self.proposal.score
        proposal = Proposal(outline, score, found.corners is not None, mask=self.region)
        return Detection(found, self.size, proposal, is_examined=False, earlier_face=self.face)

    @property
    def candidates(self) -> list[Candidate]:
        return self.contest.candidates if self.contest else []

    @cached_property
    def best(self) -> Candidate | None:
        return self.candidates[int(self.odds.argmax())] if self.candidates else None

    @cached_property
    def confidence(self) -> float:
        return float(probabilities(self.odds).max(initial=0))

    @property
    def enrolled(self) -> float:
        """The probability that it is some class of the gallery."""
        return float(probabilities(self.odds).sum())

    @cached_property
    def name(self) -> str | None:
        if self.best and self.confidence >= NAMING_CONFIDENCE and self.best.distance < FARTHEST:
            return self.best.name
        return self.verdict_name

    @cached_property
    def is_fitted(self) -> bool:
        """Whether a template accounts for it: its own, or its twin's."""
        return self.best is not None and (self.name is not None or self.best.is_akin)

    @property
    def is_object(self) -> bool:
        """Whatever is neither fitted nor plainly outlined is clutter."""
        return self.is_fitted or self.proposal.score > PLAIN

    @property
    def is_piece(self) -> bool:
        return self.proposal.is_piece

    @property
    def is_blurred(self) -> bool:
        return self.best is not None and self.best.fit.kernel.spread > BLURRED

    @property
    def is_whole(self) -> bool:
        """Whether all of it shows. White cards hide each other without a trace, so a fit must also agree closely."""
        agrees = not (self.best and self.is_fitted) or self.best.agreement > CLOSE
        return agrees and not self.is_piece and self.visible > WHOLE

    @cached_property
    def region(self) -> Region:
        """What shows of it: as the judge sees it, or else as the refiner does."""
        shown = self.best.region if self.best and self.is_fitted else self.proposal.region
        return shown if self.motion is _UNMOVED else shown.moved(self.motion)

    @cached_property
    def visible(self) -> float:
        """The share of it that shows. Of a card that is known by a piece, that is whatever no other covers."""
        if self.is_piece and self.covers:
            places = Region.within(self.found.outline).places
            hidden = np.any([Region.within(cover).holds(places) for cover in self.covers], axis=0)
            return max(1 - float(hidden.mean()), self.region.area / self.found.area)
        if self.best and self.is_fitted and not self.is_piece:
            return self.best.visible
        return min(self.region.area / max(self.found.area, 1), 1)

    @cached_property
    def face(self) -> Points:
        """The corners of the template or piece that fits it; or else its own, or those of the box around it."""
        if self.best and self.is_fitted:
            return mapped(self.best.fit.pose.corners, self.motion)
        if self.earlier_face is not None:
            return mapped(self.earlier_face, self.motion)
        return box_around(self.found.outline) if self.found.corners is None else self.found.corners
