"""One reading of one place in a frame: where the object is, and how likely each class."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np

from cardcam.finding.proposal import Proposal
from cardcam.gallery.model import Snapshot
from cardcam.imaging.arrays import Floats, Integers, Points
from cardcam.imaging.found import FoundObject
from cardcam.imaging.geometry import area, filled, from_unit_square, mapped
from cardcam.matching.candidate import Candidate
from cardcam.matching.contest import Contest
from cardcam.matching.evidence import Evidence
from cardcam.matching.fit import CLOSE
from cardcam.matching.window import Sight
from cardcam.recognition.confidence import NAMING_CONFIDENCE, log_odds, probabilities
from cardcam.recognition.result import Verdict

FARTHEST = 0.6  # the rejection line
AXIS = 1.0
SURE = 2.8  # log odds

_UNMOVED = np.eye(3)


@dataclass(frozen=True, eq=False)
class Detection:
    found: FoundObject
    contest: Contest | None = None
    """None if no gallery was asked."""
    odds: Floats = field(default_factory=lambda: np.empty(0))
    """Each candidate's log odds against "unknown"."""
    covers: tuple[Points, ...] = ()
    credit: float = 0.0
    """Up to 1: how sure it was on this frame's evidence alone. It fades with each check that is less so."""
    motion: Floats = field(default_factory=lambda: _UNMOVED)
    """The homography by which it has moved since the contest."""
    uncovered: float = 1.0
    """The share that nothing has come in front of since then."""

    @classmethod
    def of(cls, proposal: Proposal, contest: Contest | None, sight: Sight, prior: Floats | float = 0.0) -> "Detection":
        odds = log_odds(contest.candidates) + prior if contest and contest.candidates else np.empty(0)
        best = contest.candidates[int(odds.argmax())] if contest and len(odds) else None
        fitted = best and proposal.is_card and (best.is_akin or best.fit.template.part or odds.max() > 0)
        outline = best.outline if best and fitted else proposal.outline
        return cls(
            FoundObject.of(outline, sight.pyramid.size),
            contest,
            odds,
            tuple(sight.covers),
            min(float(np.max(odds - prior, initial=0)) / SURE, 1),
        )

    @cached_property
    def best(self) -> Candidate | None:
        return self.contest.candidates[int(self.odds.argmax())] if self.contest and len(self.odds) else None

    @property
    def template(self) -> int | None:
        return self.best.hypothesis.template if self.best and self.named else None

    @property
    def fits_closely(self) -> bool:
        """Whether it explains all that the judge takes to show. White cards hide each other without a trace."""
        return bool(self.best and self.best.agreement > CLOSE)

    @property
    def is_whole(self) -> bool:
        return self.fits_closely and self.shown_area > 0.8 * self.found.area

    @property
    def has_moved(self) -> bool:
        """Whether it was judged in an earlier frame, and followed since."""
        return self.motion is not _UNMOVED

    @property
    def is_solid(self) -> bool:
        return bool(self.best and self.best.fit.template.solid)

    @property
    def is_part(self) -> bool:
        return bool(self.best and self.best.fit.template.part)

    @cached_property
    def claim(self) -> Points:
        """The convex outline of what it accounts for. The rest of a covered card shows other things."""
        return mapped(self.best.fit.pose.corners, self.motion) if self.best and self.is_part else self.found.hull

    @property
    def far_corners(self) -> Points:
        """Of a card that is known by one corner: the other three."""
        if not self.is_part:
            return np.empty((0, 2))
        return np.asarray(self.found.outline[np.argsort(np.hypot(*(self.found.outline - self.claim[0]).T))[1:]])

    @cached_property
    def shown_area(self) -> float:
        """In pixels: what the judge saw of it."""
        if not (self.best and self.explains):
            return self.found.area
        fit = self.best.fit
        return min(self.best.visible, 1) * (area(fit.pose.corners) if fit.template.part else self.found.area)

    def share_shown(self, covers: Sequence[Points]) -> float:
        """Of a card that is known by a corner alone, whatever no other covers is taken to show."""
        judged = self.uncovered * self.shown_area / max(self.found.area, 1)
        if not (self.best and self.best.fit.template.part):
            return judged
        to_cells = np.linalg.inv(from_unit_square(self.found.outline))
        hidden = [filled(mapped(cover, to_cells) * 32 - 0.5, (32, 32)) for cover in covers]
        return max(judged, 1 - float(np.max(hidden, axis=0).mean())) if covers else judged

    def shows_at(self, point: Points) -> bool:
        assert self.best
        return bool(self.best.shows_at(mapped(point[None], np.linalg.inv(self.motion)))[0] > 0.4)

    def shown_within(self, other: FoundObject) -> float:
        """In pixels: how much of it shows inside the other's hull."""
        places = self.shown_places[:: len(self.shown_places) // 24 + 1].tolist()
        inside = sum(cv2.pointPolygonTest(other.hull, place, False) >= 0 for place in places)
        return inside / max(len(places), 1) * self.shown_area

    @cached_property
    def shown_places(self) -> Points:
        """Points spread over what shows of it."""
        places = self.best.shown_places if self.best and self.explains else np.empty((0, 2))
        return mapped(places, self.motion) if len(places) else places

    def moved(self, homography: Floats, size: tuple[int, int]) -> "Detection":
        """The same reading, of an object that has moved."""
        found = FoundObject.of(mapped(self.found.outline, homography), size)
        covers = tuple(mapped(cover, homography) for cover in self.covers)
        return replace(self, found=found, covers=covers, motion=homography @ self.motion)

    @cached_property
    def confidence(self) -> float:
        return float(probabilities(self.odds).max(initial=0))

    @cached_property
    def enrolled(self) -> float:
        """The probability that it is some class of the gallery."""
        return float(probabilities(self.odds).sum())

    @cached_property
    def named(self) -> bool:
        return self.best is not None and self.confidence >= NAMING_CONFIDENCE and self.best.distance < FARTHEST

    @cached_property
    def explains(self) -> bool:
        """Whether an object is surely here: a named one, or the twin of one."""
        return self.named or (self.best is not None and self.best.is_akin)

    def verdict(
        self, snapshots: Sequence[Snapshot], classes: Integers, starts: Integers, found: FoundObject
    ) -> Verdict:
        """`classes` has one number for each snapshot, and `starts` the first snapshot of each class."""
        assert self.contest
        shortlist, best = self.contest.shortlist, self.best
        measured = shortlist.distances.copy()
        for candidate in self.contest.candidates:
            measured[classes == classes[candidate.hypothesis.template]] = np.inf
            measured[candidate.hypothesis.template] = candidate.distance
        distances, tiles = (np.fmin.reduceat(each, starts) for each in (measured, shortlist.tile_distances))
        if best is None:
            return Verdict(
                distances, FARTHEST, AXIS, False, snapshots[int(measured.argmin())], 0, tiles, confidence=0.0
            )
        fit, corners = best.fit, best.fit.pose.corners
        return Verdict(
            distances,
            FARTHEST,
            AXIS,
            self.named,
            snapshots[best.hypothesis.template],
            0 if found.corners is None else int(np.hypot(*(found.corners - corners[0]).T).argmin()),
            tiles,
            fit.kernel.described(found.width) if self.named else None,
            Evidence(best.opinion, fit.kernel, fit.pose),
            self.confidence,
            self.enrolled,
            int(classes[best.hypothesis.template]),
        )
