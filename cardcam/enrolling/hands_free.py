"""Hands-free enrolling: told what each frame shows, a run gives the names of a list to one new object after another.

Names are given by order, so one missed card would shift all that follow. A run that may have missed one stops.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from cardcam.enrolling.faces import IN_ANY_POSE, Likeness, likeness, trade_ink
from cardcam.enrolling.lookout import Lookout
from cardcam.enrolling.misses import Misses
from cardcam.enrolling.quality import Flaw
from cardcam.enrolling.stays import Glimpse, Stay, follow, shift
from cardcam.gallery.cache import erase_features
from cardcam.gallery.model import Snapshot, take_snapshot
from cardcam.imaging.arrays import Picture
from cardcam.imaging.found import FoundObject

HOLD_SECONDS = 0.25  # At a card a second, each lies still for about 0.6 s, which a slow computer sees only a few times.
UNMOVED = 0.015  # object widths
RIVAL_AREA = 0.5  # of the largest new object; with a second this large, the name could be meant for either
WATCHED_OBJECTS = 6  # the largest; whatever is being shown is among them
BACK = "the back"


@dataclass(frozen=True, eq=False)
class Capture:
    snapshot: Snapshot
    found: FoundObject
    face: Picture
    flaws: tuple[Flaw, ...]

    @classmethod
    def of(cls, glimpse: Glimpse) -> "Capture":
        return cls(take_snapshot(glimpse.picture, glimpse.found), glimpse.found, glimpse.face, glimpse.quality.flaws)


@dataclass(frozen=True)
class Step:
    name: str
    is_back: bool = False
    capture: Capture | None = None
    """None for a step that was skipped."""


class EnrollingRun:
    """For one thread. A frame takes milliseconds, and an object that has come to rest is recognized once."""

    def __init__(self, names: Sequence[str], *, cards: bool) -> None:
        """With `cards`, the run starts by asking for a card's back, and passes over whatever is not a card."""
        self.steps = [Step(BACK, is_back=True)] * cards + [Step(name) for name in names]
        self.done: list[Step] = []
        self.hint = ""
        """Why nothing is being captured, or what to do next."""
        self.held = 0.0
        """How much of the wait for stillness is over, 0 to 1."""
        self.stopped = False
        """Whether it may have missed an object, and captures nothing until `resume`."""
        self._cards = cards
        self._lookout = Lookout()
        self._captured: dict[Capture, Step] = {}  # backs too, oldest first
        self._stays: list[Stay] = []
        self._time: float | None = None
        self._misses = Misses(0.0)

    @property
    def current(self) -> Step | None:
        """None once the list is finished."""
        return self.steps[len(self.done)] if len(self.done) < len(self.steps) else None

    def see(self, picture: Picture, objects: Mapping[int, FoundObject], now: float) -> Step | None:
        """Take in a frame's objects, by track, and its time stamp. Gives the step that this completes."""
        if self._time is None:
            self._time, self._misses = now, Misses(now)
        elif now <= self._time:
            return None
        stays = follow(self._stays, self._watched(picture, objects), self._time, now)
        self._misses.observe(self._stays, stays, self._time, now)
        self._stays, self._time = stays, now
        stay = None if self.stopped or self.current is None else self._ready()
        if stay is None:
            return None
        capture, misses = Capture.of(stay.best), self._misses
        if self.done and (misses.suspected or any(self._was_another(each, capture) for each in misses.passers)):
            self.stopped, self.held = True, 0.0
            return None
        return self._advance(capture)

    def capture_now(self, picture: Picture, found: FoundObject) -> Step | None:
        """Take an object whatever it looks like."""
        self.resume()
        return self._advance(Capture.of(Glimpse(picture, found)))

    def resume(self) -> None:
        """The user vouches that the next new object is the one that `current` asks for."""
        self.stopped = False
        self._attend()

    def skip(self) -> None:
        self._attend()
        self._advance(None)

    def go_back(self, *, was_a_back: bool = False) -> Step | None:
        """Ask for the last name again. Returns its step, whose snapshot the caller takes out of the gallery."""
        self._attend()
        step = self.done.pop() if self.done else None
        if step and step.capture:
            if was_a_back:
                self._captured[step.capture] = Step(BACK, True, step.capture)
            else:
                self._forget(step.capture)
            for stay in self._stays:
                if stay.known_as == step.name:
                    stay.known_as = BACK if was_a_back else ""
        return step

    def close(self) -> None:
        for capture in [capture for capture, step in self._captured.items() if step.is_back]:
            self._forget(capture)

    def _forget(self, capture: Capture) -> None:
        del self._captured[capture]
        erase_features([capture.snapshot.digest])  # No gallery would: a back is in none.

    def _attend(self) -> None:
        """Whoever presses a key is watching, and has seen to what came before."""
        self._misses = Misses(self._time or 0.0)

    def _advance(self, capture: Capture | None) -> Step | None:
        if self.current is None:
            return None
        step = replace(self.current, capture=capture)
        self.done.append(step)
        self.held = 0.0
        if capture:
            below = [old for old, taken in list(self._captured.items())[-1:] if not taken.is_back]
            covers = any(old.found.contains(*capture.found.center) for old in below)
            self._misses = Misses(self._time or 0.0, on_a_pile=covers and not self._misses.was_bare)
            self._captured[capture] = step
            if stay := min(self._stays, key=lambda stay: shift(capture.found, stay.place), default=None):
                stay.judged, stay.known_as = True, step.name
        return step

    def _watched(self, picture: Picture, objects: Mapping[int, FoundObject]) -> list[Glimpse]:
        """Largest first, and of a pile only the top card."""
        glimpses = [
            Glimpse(picture, found, track)
            for track, found in objects.items()
            if found.corners is not None or not self._cards
        ]
        captures = list(self._captured)
        # The last capture is on top while all its face shows. After that, whatever lies where no capture does.
        tops = [
            each
            for each in glimpses
            for last in captures[-1:]
            if shift(last.found, each.found) <= UNMOVED and likeness(last.face, each.face) is Likeness.SAME
        ] or [each for each in glimpses if all(shift(old.found, each.found) > UNMOVED for old in captures)]
        shown = [
            each for each in glimpses if each in tops or not any(top.found.contains(*each.found.center) for top in tops)
        ]
        return sorted(shown, key=lambda each: -each.found.area)[:WATCHED_OBJECTS]

    def _ready(self) -> Stay | None:
        """The one object that is new, still and sharp. Sets `hint` and `held`."""
        for stay in self._stays:
            if stay.seconds >= HOLD_SECONDS and not stay.judged:
                stay.judged, stay.known_as = True, self._known_as(stay.best)
        new = sorted((stay for stay in self._stays if stay.known_as is None), key=lambda stay: stay.place.cut_off)
        obstacle = self._obstacle(new) if new else self._waiting_hint()
        self.hint = obstacle or "Hold it still…"
        self.held = 0.0 if obstacle else min(new[0].seconds / HOLD_SECONDS, 1.0)
        return new[0] if not obstacle and new[0].judged else None

    def _known_as(self, glimpse: Glimpse) -> str | None:
        if last := next(reversed(self._captured), None):
            alike = likeness(last.face, glimpse.face)
            in_place = alike is Likeness.COVERED and shift(last.found, glimpse.found) <= UNMOVED
            if alike is Likeness.SAME or (in_place and not trade_ink(last.face, glimpse.face)):
                return self._captured[last].name
        if match := self._match(glimpse, list(self._captured)):
            self._misses.suspected |= self._may_be_twin(glimpse, match)
            return self._captured[match].name
        return None

    def _was_another(self, passer: Glimpse, new: Capture) -> bool:
        """Whether what left uncaptured was neither the new object, nor an earlier one, nor too small to be meant."""
        if passer.found.area < RIVAL_AREA * new.found.area:
            return False
        captures = [*self._captured, new]
        if any(likeness(each.face, passer.face, IN_ANY_POSE) is not Likeness.OTHER for each in captures[-2:]):
            return False
        match = self._match(passer, captures)
        return match is None or self._may_be_twin(passer, match)

    def _match(self, glimpse: Glimpse, captures: Sequence[Capture]) -> Capture | None:
        snapshot = self._lookout.match(glimpse, [each.snapshot for each in captures]) if captures else None
        return next((each for each in captures if each.snapshot == snapshot), None)

    def _may_be_twin(self, glimpse: Glimpse, match: Capture) -> bool:
        """A recognizer that has never seen the 8♥ can take it for the 7♥."""
        is_back = match in self._captured and self._captured[match].is_back
        if is_back or glimpse.found.corners is None or set(glimpse.quality.flaws) - {Flaw.GLARE}:
            return False
        return likeness(match.face, glimpse.face, IN_ANY_POSE) is Likeness.OTHER

    @staticmethod
    def _obstacle(new: Sequence[Stay]) -> str:
        """What keeps the largest new object from being captured, if anything."""
        if any(not stay.place.cut_off and stay.place.area > RIVAL_AREA * new[0].place.area for stay in new[1:]):
            return "Show one new object at a time, or set a region of interest."
        # Glare may be unavoidable in this room, so it earns a warning but does not hold up the run.
        return next((flaw.value for flaw in new[0].best.quality.flaws if flaw is not Flaw.GLARE), "")

    def _waiting_hint(self) -> str:
        thing = "card" if self._cards else "object"
        if not self._stays:
            return f"Hold the {thing} up, with all of it in view."
        if known_as := self._stays[0].known_as:
            return f"That is {known_as}. Show the next {thing}."
        return f"Take this {thing} away, then show the next."
