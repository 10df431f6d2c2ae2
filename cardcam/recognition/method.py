"""What a method must offer the recognizer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from cardcam.gallery.model import Gallery, Snapshot
from cardcam.progress import Progress
from cardcam.recognition.result import Verdict
from cardcam.vision.arrays import Picture
from cardcam.vision.flatten import View, flatten
from cardcam.vision.found import FoundObject
from cardcam.vision.segment import object_at


@dataclass(frozen=True)
class MethodOptions:
    """The choices that the papers leave open. Each method reads those that it lists in `Method.options`."""

    invariants: int = 18


@dataclass(frozen=True, eq=False)
class Sighting:
    """One object in one frame."""

    picture: Picture
    found: FoundObject
    view: View

    @classmethod
    def of(cls, snapshot: Snapshot) -> "Sighting":
        crop = snapshot.load()
        found = object_at(crop, snapshot.outline)
        return cls(crop, found, flatten(crop, found))


class Classifier(Protocol):
    """A method made ready for one gallery, which has at least one class."""

    def judge(self, sighting: Sighting, previous: Verdict | None) -> Verdict:
        """`previous` is this classifier's verdict on the same object a frame earlier, to reuse or ignore."""


@dataclass(frozen=True)
class Method:
    summary: str
    """One line, for the method chooser and `--help`."""
    prepare: Callable[[Gallery, MethodOptions, Progress, Classifier | None], Classifier]
    """May be slow. The last argument is this method's classifier for an earlier gallery, whose work may be reused."""
    options: tuple[str, ...] = ()
    """The fields of `MethodOptions` that apply."""
