"""From the source's newest frame to a snapshot, with what is wrong with it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from cardcam.enrolling.frame_subject import Located, chosen_in_frame, subject_in_frame
from cardcam.enrolling.quality import Flaw
from cardcam.enrolling.transparent import flaws_in, snapshot_in
from cardcam.gallery.model import Gallery, Snapshot
from cardcam.gallery.portrait import portrait, turned_snapshot
from cardcam.gui.session import Session
from cardcam.imaging.alpha import flattened
from cardcam.imaging.arrays import Picture, Pixels
from cardcam.imaging.found import FoundObject
from cardcam.recognition.recognizer import Recognizer


@dataclass(frozen=True, eq=False)
class Candidate:
    """An object that is to be named."""

    pixels: Pixels
    """The whole frame, so that the outline can be corrected. It is never stored."""
    locate: Callable[[], Located]
    """It may search the frame, so call it off the GUI thread."""
    suggestion: str | None = None
    """What the name field starts with; None for the name that it is known by, or else one like "Object 7"."""
    track: int | None = None
    """Of the object in the picture, which then shows the name as it is typed."""
    pasted: bool = False

    @classmethod
    def at(
        cls, pixels: Pixels, located: Located, suggestion: str | None = None, track: int | None = None
    ) -> "Candidate":
        """One that needs no search."""
        return cls(pixels, lambda: located, suggestion, track)


@dataclass(frozen=True, eq=False)
class Shot:
    snapshot: Snapshot
    portrait: Picture
    flaws: tuple[Flaw, ...]
    picture: Picture
    """The whole frame."""
    found: FoundObject


def newest_candidate(session: Session, suggestion: str | None = None) -> Candidate | None:
    """What the source shows this instant, which may be later than the last result. None if it shows nothing.

    That is the object that the user chose, or else the frame's main one.
    """
    frame = session.feed.capture.newest if session.feed.capture else None
    if frame is None:
        return None
    chosen, region, hidden = session.chosen, session.region, session.answers_hidden
    is_current = frame is session.frame

    def locate() -> Located:
        recognizer = session.recognizer or Recognizer(Gallery())
        if chosen is None:
            located = subject_in_frame(frame, region, recognizer)
        elif is_current:
            located = Located(chosen.found, chosen.label)
        else:
            located = chosen_in_frame(frame, region, recognizer, chosen.found)
        return replace(located, known_as=None) if hidden else located

    return Candidate(frame.picture, locate, suggestion)


def take_shot(pixels: Pixels, found: FoundObject, turns: int = 0) -> Shot:
    """With the snapshot turned clockwise by quarter turns. It takes some milliseconds: call it off the GUI thread."""
    picture, snapshot = flattened(pixels), turned_snapshot(snapshot_in(pixels, found), turns)
    return Shot(snapshot, portrait(snapshot), flaws_in(pixels, found), picture, found)


def feedback(flaws: Sequence[Flaw], known_as: str | None, name: str) -> list[str]:
    """What to tell the user about a shot that is to be called `name`."""
    taken = [f"Already enrolled as {known_as}."] if known_as not in (None, name) else []
    return taken + [flaw.value for flaw in flaws]
