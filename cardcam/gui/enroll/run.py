"""Hands-free enrolling as a state machine: told what is in view, it says what to capture. It knows no Qt."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from cardcam.enrolling.quality import Flaw, Quality
from cardcam.gallery.model import Snapshot
from cardcam.imaging.arrays import Picture
from cardcam.imaging.found import FoundObject

HOLD_SECONDS = 0.5  # long enough that a card on its way past is not taken, short enough for a deck in two minutes
STILL_WITHIN = 0.05  # object widths; a steady hand drifts less than this in that time
RIVAL_AREA = 0.5  # of the largest new object; with a second this large, the name could be meant for either
BACK = "the back"


@dataclass(frozen=True, eq=False)
class Glimpse:
    """One object in one frame."""

    picture: Picture
    found: FoundObject
    quality: Quality
    seen_as: str | None = None
    """What it was captured as earlier in this run: a name, or `BACK`."""

    def is_near(self, other: "Glimpse") -> bool:
        moved = math.dist(self.found.center, other.found.center) + abs(self.found.width - other.found.width)
        return moved <= STILL_WITHIN * other.found.width


@dataclass(frozen=True)
class Step:
    name: str
    is_back: bool = False
    snapshot: Snapshot | None = None
    """None for a step that was skipped."""


class EnrollingRun:
    def __init__(self, names: Sequence[str], *, cards: bool) -> None:
        """With `cards`, the run starts by asking for a card's back, and passes over whatever is not a card."""
        self.steps = [Step(BACK, is_back=True)] * cards + [Step(name) for name in names]
        self.done: list[Step] = []
        self.hint = ""
        """Why nothing is being captured, or what to do next."""
        self.held = 0.0
        """How much of the wait for stillness is over, 0 to 1."""
        self._cards = cards
        self._other_backs: list[Step] = []
        self._holding: list[tuple[float, Glimpse]] = []
        self._spent: Glimpse | None = None
        self._spent_is_known = False

    @property
    def current(self) -> Step | None:
        """None once the list is finished."""
        return self.steps[len(self.done)] if len(self.done) < len(self.steps) else None

    @property
    def seen(self) -> tuple[tuple[str, Snapshot], ...]:
        """What must not be captured again."""
        return tuple((step.name, step.snapshot) for step in self.done + self._other_backs if step.snapshot)

    def see(self, glimpses: Sequence[Glimpse], now: float) -> Glimpse | None:
        """Take in one frame's objects, largest first. Returns one that is new, still and sharp, for `advance`."""
        glimpses = [each for each in glimpses if each.found.corners is not None or not self._cards]
        # The last capture is known by its place until it moves, or until it is known by its looks: the next card may
        # be dealt onto that very place.
        unmoved = [each for each in glimpses if self._spent and each.is_near(self._spent)]
        if not unmoved:
            self._spent = None
        self._spent_is_known |= any(each.seen_as for each in unmoved)
        new = [each for each in glimpses if not each.seen_as and (self._spent_is_known or each not in unmoved)]
        new.sort(key=lambda each: each.found.cut_off)
        obstacle = self._obstacle(new) if new else self._waiting_hint(glimpses)
        if obstacle or self.current is None:
            self._holding, self.held, self.hint = [], 0.0, obstacle
            return None
        good = new[0]
        if self._holding and not good.is_near(self._holding[0][1]):
            self._holding = []
        self._holding.append((now, good))
        self.held = min((now - self._holding[0][0]) / HOLD_SECONDS, 1.0)
        self.hint = "Hold it still…"
        return min((each for _, each in self._holding), key=lambda each: each.quality.blur) if self.held == 1 else None

    def advance(self, snapshot: Snapshot | None = None, glimpse: Glimpse | None = None) -> None:
        """Go on to the next name, having captured `snapshot` from `glimpse`, or having skipped this one."""
        if self.current:
            self.done.append(Step(self.current.name, self.current.is_back, snapshot))
            self._holding, self.held, self._spent = [], 0.0, glimpse or self._spent
            self._spent_is_known = False

    def go_back(self, *, was_a_back: bool = False) -> Step | None:
        """Ask for the last name again. Returns its step, whose snapshot the caller takes out of the gallery."""
        step = self.done.pop() if self.done else None
        if step and was_a_back:
            self._other_backs.append(Step(BACK, True, step.snapshot))
        self._holding, self.held, self._spent_is_known = [], 0.0, False
        return step

    @staticmethod
    def _obstacle(new: Sequence[Glimpse]) -> str:
        """What keeps the largest new object from being captured, if anything."""
        if any(not each.found.cut_off and each.found.area > RIVAL_AREA * new[0].found.area for each in new[1:]):
            return "Show one new object at a time, or set a region of interest."
        # Glare may be unavoidable in this room, so it earns a warning but does not hold up the run.
        return next((flaw.value for flaw in new[0].quality.flaws if flaw is not Flaw.GLARE), "")

    def _waiting_hint(self, glimpses: Sequence[Glimpse]) -> str:
        thing = "card" if self._cards else "object"
        if not glimpses:
            return f"Hold the {thing} against something dark."
        if seen_as := glimpses[0].seen_as:
            return f"That is {seen_as}. Show the next {thing}."
        return f"Take this {thing} away, then show the next."
