"""Signs that an object went by, since the last capture of a hands-free run, without being captured."""

from collections.abc import Sequence

from cardcam.enrolling.faces import IN_ANY_POSE, Likeness, likeness
from cardcam.enrolling.quality import Flaw
from cardcam.enrolling.stays import Glimpse, Stay

PAUSE_SECONDS = 0.1  # A card that is still for less is on its way.
UNSEEN_SECONDS = 0.6  # A card may come and go unseen in this time.
MAX_PASSERS = 8  # each holds a frame


class Misses:
    def __init__(self, since: float, *, on_a_pile: bool = False) -> None:
        """Whatever came at `since` or before is accounted for."""
        self.suspected = False
        self.passers: list[Glimpse] = []
        """What paused and left. Each is harmless if it turns out to be an earlier object, or the next."""
        self.was_bare = False
        """Whether nothing was in view for a while, as between objects that are held up one by one."""
        self._since = self._last_sight = since
        self._on_a_pile = on_a_pile

    def observe(self, before: Sequence[Stay], after: Sequence[Stay], last: float, now: float) -> None:
        """Takes the stays of two frames in a row, and their time stamps."""
        if now - last > UNSEEN_SECONDS and not (before and set(before) == set(after)):
            self.suspected = True
        if any(not stay.place.cut_off for stay in after):
            self._last_sight = now
        elif now - self._last_sight > UNSEEN_SECONDS:
            self.was_bare = True
            self.suspected |= self._on_a_pile  # A pile does not vanish: its top card was not found.
        for stay in before:
            if stay not in after and stay.known_as is None and not stay.place.cut_off and stay.since > self._since:
                self._note_leaving(stay, now)

    def _note_leaving(self, stay: Stay, now: float) -> None:
        seldom_seen = now - stay.after > UNSEEN_SECONDS and Flaw.BLURRED not in stay.best.quality.flaws
        if stay.seconds < PAUSE_SECONDS and not seldom_seen:
            return
        if all(likeness(stay.best.face, other.face, IN_ANY_POSE) is Likeness.OTHER for other in self.passers):
            self.suspected |= len(self.passers) == MAX_PASSERS
            self.passers = [*self.passers, stay.best][-MAX_PASSERS:]
