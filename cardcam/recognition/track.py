"""One physical object through many frames, and how likely a new detection is to be that object."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from cardcam.imaging.arrays import Points
from cardcam.imaging.found import FoundObject, apart
from cardcam.imaging.pyramid import Pyramid
from cardcam.recognition.detection import Detection
from cardcam.recognition.following import Look
from cardcam.recognition.reprints import Printing
from cardcam.recognition.result import RecognizedObject
from cardcam.recognition.thing_following import ThingLook, small_copy

CONTRADICTED = -1.5  # log odds in one frame, below which earlier frames count for nothing
CHECK_EVERY = 3  # frames, for an object whose look drifts
AT_REST = 0.25  # object widths a second
OTHER_SIZE = 2.0  # times its area
# Changes of its look:
UNCHANGED = 0.004  # below this it needs no check, since no twin is so alike,
CHANGED = 0.1  # beyond this the alignment may have been dragged off by something in front,
LOST = 0.3  # and beyond this it is something else, unless a check says otherwise
# Object widths between where it should be and a detection of it:
EXACTLY = 0.04  # no card is dealt so exactly onto another
NEARLY = 0.2  # for one that is found again under others
ROUGHLY = 0.9  # for one that moves; twice that under its own name
# Seconds:
AT_ONCE = 0.11  # so short that no other can have taken its place unseen; its velocity is a mean over as long
BURIES_AFTER = 0.2  # a newcomer that lasts so long is more than a misreading of what lay there
COASTS_FOR = 0.3  # out of sight, it keeps its course and its evidence
THING_UNSEEN = 1.0  # a solid thing may miss two searches
RETURNS_WITHIN = 5.0  # later, a card in the same place is another copy


@dataclass(eq=False)
class Track:
    number: int
    detection: Detection
    """As last examined, and moved along since."""
    place: FoundObject
    """Where it was last seen."""
    first_seen: float
    last_seen: float
    name: str | None = None
    """The last that it had. Under another name, it would be another object."""
    named_at: Points | None = None
    """Its corners when it was last named as a whole card."""
    look: Look | ThingLook | None = None
    """As it was when last examined. None while it is out of sight."""
    change: float = 0.0
    """Of its look, since then."""
    unrest: float = 0.0
    """How much its look has lately changed in one frame, without being another object's."""
    unchecked: int = 0
    """Frames since it was examined."""
    is_due: bool = False
    """Whether it must be examined as soon as the budget allows."""
    step: Points = field(default_factory=lambda: np.zeros(2))
    """Its velocity between the last two frames, in pixels a second."""
    velocity: Points = field(default_factory=lambda: np.zeros(2))
    """The same, smoothed."""
    under: "Track | None" = None
    """The object that has taken its place."""
    reported: RecognizedObject | None = None
    """What was last said of it, while that still holds."""
    printing: Printing = field(default_factory=Printing)

    @classmethod
    def of(cls, number: int, detection: Detection, seconds: float) -> "Track":
        return cls(number, detection, detection.found, seconds, seconds)

    @property
    def speed(self) -> float:
        """In its own widths a second."""
        return float(np.hypot(*self.velocity)) / max(self.place.width, 1)

    @property
    def is_resting(self) -> bool:
        return self.speed < AT_REST and self.last_seen > self.first_seen

    @property
    def is_followed(self) -> bool:
        """Whether its look vouches for it in this frame."""
        return self.change < (CHANGED if self.is_resting else LOST)

    @property
    def is_drifting(self) -> bool:
        """Whether it should be examined when its turn comes."""
        is_in_doubt = self.detection.leans_on_the_past or self.detection.is_put_off
        return (self.change > UNCHANGED or is_in_doubt) and self.unchecked >= CHECK_EVERY

    def follow(self, pyramid: Pyramid, guesses: Iterator[Points]) -> None:
        """Move it to where its look is found, or else to the first guess. A swap shows as a jump in the look."""
        assert self.look
        expected = next(guesses)
        now = self.look.found_in(pyramid, itertools.chain([expected], guesses))
        jump, self.change = now.change - self.change, now.change
        self.is_due |= jump > min(UNCHANGED + 3 * self.unrest, CHANGED) or not self.is_followed
        self.unrest, self.unchecked = max(min(jump, CHANGED), 0.8 * self.unrest), self.unchecked + 1
        self.detection = self.detection.moved_to(now.corners if self.is_followed else expected)

    def examined(self, detection: Detection, pyramid: Pyramid) -> None:
        """Take its look anew, for a fresh reading."""
        if detection.found.solid:
            self.look = ThingLook(small_copy(pyramid), detection)
        else:
            self.look = Look.at(pyramid, detection.face, detection.region, piece=detection.is_piece)
        self.change, self.unchecked, self.reported, self.is_due = 0, 0, None, not detection.is_examined
        may_be_named = detection.name is None and detection.odds.max(initial=-math.inf) > CONTRADICTED
        self.unrest *= detection.name == self.name and not may_be_named

    def see(self, detection: Detection, seconds: float) -> None:
        """It shows in this frame."""
        if (gap := seconds - self.last_seen) > 0:
            has_jumped = gap > COASTS_FOR or detection.is_piece != self.detection.is_piece
            self.step = np.subtract(detection.found.center, self.place.center) / gap * (not has_jumped)
            self.velocity = self.velocity + (self.step - self.velocity) * min(gap / AT_ONCE, 1)
        self.detection, self.place, self.last_seen, self.under = detection, detection.found, seconds, None
        self.name = detection.name or self.name
        if detection.name is not None and not detection.is_piece:
            self.named_at = detection.found.corners

    def miss(self, in_view: Sequence["Track"], seconds: float) -> None:
        """It does not show in this frame. While another card lies in its place, it is buried."""
        self.look = self.reported = None
        if self.detection.contest and seconds - self.last_seen > COASTS_FOR:
            self.detection = self.detection.unread()
        if self.under and self.under in in_view and not self.under._lies_at(self.place):
            self.under, self.last_seen = None, seconds  # that one was lifted off
        for other in () if self.under else in_view:
            is_another = other.first_seen <= self.last_seen or seconds - other.first_seen > BURIES_AFTER
            if is_another and other._lies_at(self.place):
                self.under = other

    def forget_name(self) -> None:
        self.detection, self.name, self.reported, self.is_due = self.detection.unread(), None, None, True

    def is_contradicted_by(self, detection: Detection) -> bool:
        """Whether that has another name, or is a clear view of a stranger."""
        if self.name is None or detection.name is not None:
            return self.name not in (None, detection.name)
        if detection.contest is None:
            return False
        odds = {each.name: own for each, own in zip(detection.candidates, detection.odds, strict=True)}
        is_clear = detection.is_whole and not detection.is_blurred
        return bool(is_clear and odds.get(self.name, -math.inf) < CONTRADICTED)

    def cost(self, detection: Detection, seconds: float) -> float:
        """How unlikely it is that a detection is this object; infinite if it cannot be."""
        found, gap = detection.found, seconds - self.last_seen
        if found.solid or self.place.solid:
            return self._cost_as_a_thing(detection, gap)
        if not 1 / OTHER_SIZE < found.area / self.place.area < OTHER_SIZE or self.is_contradicted_by(detection):
            return math.inf
        off = min(self._distance(detection, shift) for shift in (0 * self.step, self.step * min(gap, COASTS_FOR)))
        if off >= self._reach(detection, gap):
            return math.inf
        return (off / 2 if self._is_named_by(detection) else off + NEARLY) + NEARLY * (self.look is None)

    def _cost_as_a_thing(self, detection: Detection, gap: float) -> float:
        """A solid thing changes its outline as it turns, and may go unnamed for a while."""
        found, has_its_name = detection.found, self._is_named_by(detection)
        off = math.dist(found.center, self.place.center) / math.sqrt(max(found.area, self.place.area, 1))
        if not has_its_name and (self.is_contradicted_by(detection) or (detection.name and not found.solid)):
            return math.inf
        is_recent = gap < (THING_UNSEEN if self.under or not has_its_name else RETURNS_WITHIN)
        is_near = off < ROUGHLY * (2 if has_its_name else 0.5)
        return off + NEARLY * (not has_its_name) if is_recent and is_near else math.inf

    def _is_named_by(self, detection: Detection) -> bool:
        """Whether that reading gives its name, or favors it without contradicting it."""
        leans_to = detection.best.name if detection.best and detection.odds.max() > CONTRADICTED else None
        return self.name is not None and self.name == (detection.name or leans_to)

    def _distance(self, detection: Detection, shift: Points) -> float:
        """In widths. Of a card that is known by a piece, only one corner is sure."""
        if not (detection.is_piece or self.detection.is_piece):
            return apart(self.place, detection.found, shift)
        pairs = (self.place.outline + shift)[:, None] - detection.found.outline
        return float(np.linalg.norm(pairs, axis=2).min() / self.place.width)

    def _reach(self, detection: Detection, gap: float) -> float:
        """How far off a detection may be, `gap` seconds after this object was last seen."""
        has_its_name, was_in_view = self._is_named_by(detection), self.look is not None
        by_a_corner = detection.is_piece or self.detection.is_piece
        if has_its_name and (detection.covers or detection.is_piece):  # what lies under others was not just dealt
            return ROUGHLY if was_in_view or gap < AT_ONCE else NEARLY
        if has_its_name and by_a_corner and gap < COASTS_FOR:  # a corner comes and goes while its card is put down
            return ROUGHLY
        if self.under or gap > (AT_ONCE if self._has_left() else RETURNS_WITHIN):
            return EXACTLY * (has_its_name and by_a_corner)
        if (was_in_view and not self.is_resting) or (has_its_name and (was_in_view or gap < AT_ONCE)):
            return ROUGHLY * (1 + has_its_name)
        # No hand deals a copy within a few frames, but a doubtful card's outline wavers.
        least = NEARLY if has_its_name and gap < COASTS_FOR else EXACTLY * (1 + by_a_corner + was_in_view)
        return min(least + 3 * self.speed * gap * (not self.is_resting), ROUGHLY)

    def _has_left(self) -> bool:
        """Whether it was on its way out of the frame."""
        ahead = self.place.center + self.velocity * COASTS_FOR
        return self.look is None and bool(ahead.min() < 0 or (ahead > self.detection.size).any())

    def _lies_at(self, place: FoundObject) -> bool:
        """Whether it is a whole object over the middle of that place. A shapeless unknown may be a hand."""
        is_object = self.name is not None or self.place.corners is not None
        return is_object and not self.detection.is_piece and self.place.contains(*place.center)
