"""From what is on screen to a snapshot, with what is wrong with it."""

from collections.abc import Sequence
from dataclasses import dataclass

from cardcam.enrolling.quality import Flaw, assess
from cardcam.gallery.model import Snapshot, take_snapshot
from cardcam.gallery.portrait import portrait
from cardcam.gui.session import successor
from cardcam.gui.worker import Reading
from cardcam.imaging.arrays import Picture
from cardcam.imaging.found import FoundObject
from cardcam.recognition.result import RecognizedObject

Appearance = tuple[Picture, FoundObject]


@dataclass(frozen=True, eq=False)
class Shot:
    snapshot: Snapshot
    portrait: Picture
    flaws: tuple[Flaw, ...]
    picture: Picture
    """The whole frame, so that the outline can be corrected. It is never stored."""
    found: FoundObject


def appearances(chosen: RecognizedObject, readings: Sequence[Reading]) -> list[Appearance]:
    """`chosen`, which is in the last reading, followed back through the others while it is surely the same."""
    found = [(readings[-1].frame.picture, chosen.found)]
    for reading in reversed(readings[:-1]):
        earlier = successor(chosen, reading.result)
        if earlier is None or (earlier.track, earlier.nearest) != (chosen.track, chosen.nearest):
            break
        found.append((reading.frame.picture, earlier.found))
    return found


def best_shot(candidates: Sequence[Appearance]) -> Shot:
    """The sharpest, of those that are whole. It takes some milliseconds for each, so call it off the GUI thread."""
    judged = [(assess(picture, found), picture, found) for picture, found in candidates]
    quality, picture, found = min(judged, key=lambda each: (each[2].cut_off, each[0].blur))
    snapshot = take_snapshot(picture, found)
    return Shot(snapshot, portrait(snapshot), quality.flaws, picture, found)


def feedback(flaws: Sequence[Flaw], known_as: str | None, name: str) -> list[str]:
    """What to tell the user about a shot that is to be called `name`."""
    taken = [f"Already enrolled as {known_as}."] if known_as not in (None, name) else []
    return taken + [flaw.value for flaw in flaws]
