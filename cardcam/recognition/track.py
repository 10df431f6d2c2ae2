"""One physical object through many frames, and how likely a new detection is to be that object."""

import math
from dataclasses import dataclass, field

import numpy as np

from cardcam.finding.proposal import PLAIN
from cardcam.imaging.arrays import Points
from cardcam.imaging.found import FoundObject, apart
from cardcam.recognition.detection import Detection
from cardcam.recognition.following import Look
from cardcam.recognition.result import RecognizedObject

CONTRADICTED = -1.5  # log odds in one frame, below which earlier frames count for nothing
AT_REST = 0.25  # object widths a second
SMOOTHING = 0.1  # seconds over which a velocity is averaged
# Object widths between where a track should be and a detection of it:
EXACTLY = 0.04  # no card is dealt so exactly onto another
NEARLY = 0.2  # for one that is found again under others
ROUGHLY = 0.9  # for one that moves; twice that under its own name
OTHER_SIZE = 2.0  # times its area
# Seconds out of sight:
AT_ONCE = 0.11  # so short that no other can have taken its place
COASTS_FOR = 0.3
RETURNS_WITHIN = 5.0  # later, a card in the same place is another copy


@dataclass(eq=False)
class Track:
    number: int
    detection: Detection
    """As last examined, and moved along since."""
    look: Look | None
    """As it was then. None while it is out of sight."""
    first_seen: float
    last_seen: float
    name: str | None = None
    """The last that it had. Under another name, it would be another object."""
    velocity: Points = field(default_factory=lambda: np.zeros(2))
    """In pixels a second."""
    step: Points = field(default_factory=lambda: np.zeros(2))
    """The same, between the last two frames alone."""
    change: float = 0.0
    """Of its look."""
    unrest: float = 0.0
    """How much its look has lately changed in one frame, without being another object's."""
    unchecked: int = 0
    """Frames since it was examined."""
    place: FoundObject | None = None
    """Where it was last seen."""
    under: "Track | None" = None
    """The object that has taken its place."""
    reported: RecognizedObject | None = None
    """What was last said of it, while that still holds."""

    @property
    def speed(self) -> float:
        """In its own widths a second."""
        return float(np.hypot(*self.velocity)) / max(self.detection.found.width, 1)

    @property
    def is_resting(self) -> bool:
        return self.speed < AT_REST and self.last_seen > self.first_seen

    def see(self, detection: Detection, seconds: float) -> None:
        """Take this frame's reading of it."""
        gap = seconds - self.last_seen
        if gap > 0 and self.place:
            jumped = gap > COASTS_FOR or detection.is_piece != self.detection.is_piece
            self.step = np.subtract(detection.found.center, self.place.center) / gap * (not jumped)
            self.velocity = self.velocity + (self.step - self.velocity) * min(gap / SMOOTHING, 1)
        self.detection, self.place, self.last_seen, self.under = detection, detection.found, seconds, None
        self.name = detection.name or self.name

    def cost(self, detection: Detection, seconds: float) -> float:
        """How unlikely it is that a detection is this object, from 0 to 1; infinite if it cannot be."""
        found, before, gap = detection.found, self.place or self.detection.found, seconds - self.last_seen
        if not 1 / OTHER_SIZE < found.area / before.area < OTHER_SIZE or self._is_contradicted_by(detection):
            return math.inf
        same_name = self.name is not None and detection.name == self.name
        by_corner = detection.is_piece or self.detection.is_piece  # its outline is then only a guess

        def distance(shift: Points | float) -> float:
            if by_corner:
                return float(np.hypot(*(before.outline + shift)[:, None].__sub__(found.outline).T).min() / before.width)
            return apart(before, found, shift)

        off = min(distance(0.0), distance(self.step * min(gap, COASTS_FOR)))
        if same_name and detection.covers:  # what lies under others was not just dealt
            reach = NEARLY if self.look is None else ROUGHLY
        elif self.under or gap > RETURNS_WITHIN:
            reach = EXACTLY * (same_name and by_corner)
        elif (self.look and (same_name or not self.is_resting)) or (same_name and gap < AT_ONCE):
            reach = ROUGHLY * (1 + same_name)
        else:
            reach = min(
                EXACTLY * (1 + by_corner + bool(self.look)) + 3 * self.speed * gap * (not self.is_resting), ROUGHLY
            )
        return (off / 2 if same_name else off + NEARLY) + NEARLY * (self.look is None) if off < reach else math.inf

    def _is_contradicted_by(self, detection: Detection) -> bool:
        """Whether it has another name, or is a clear view of a stranger."""
        if self.name is None or detection.name is not None:
            return self.name not in (None, detection.name)
        odds = {each.name: odds for each, odds in zip(detection.candidates, detection.odds, strict=True)}
        is_clear = detection.contest and detection.is_whole and not detection.is_blurred
        return bool(
            is_clear
            and (detection.is_fitted or detection.proposal.score > PLAIN)
            and odds.get(self.name, -math.inf) < CONTRADICTED
        )
