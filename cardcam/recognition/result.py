"""What recognition says about a frame. Everything here is immutable, so it can cross threads."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from cardcam.gallery.model import Gallery, Snapshot
from cardcam.gallery.portrait import shown_turns
from cardcam.imaging.arrays import Floats, Picture, Points
from cardcam.imaging.blur import Blur
from cardcam.imaging.found import FoundObject
from cardcam.imaging.geometry import top_left_of
from cardcam.imaging.sheet import sheet_html
from cardcam.imaging.view import View
from cardcam.matching.evidence import Evidence
from cardcam.wording import counted

LISTED_OBJECTS = 6  # in a result's repr


@dataclass(frozen=True, eq=False)
class Verdict:
    """One method's opinion of one object."""

    distances: Floats = field(repr=False)
    """One per class, in the gallery's order."""
    limit: float
    """The rejection line: nothing farther away is named."""
    axis: float
    """Where a plot's distance axis should end. It does not change from frame to frame."""
    accepted: bool
    """Whether the nearest class is the answer. Doubt can make it False even within the limit."""
    snapshot: Snapshot | None = field(default=None, repr=False)
    """The nearest class's snapshot that matched."""
    turns: int = 0
    """`np.rot90(view.light, turns)` stands as that snapshot's view does."""
    pbti_distances: Floats | None = field(default=None, repr=False)
    """From a method that uses more than PBTIs: the distance per class by them alone, on the same axis."""
    blur: Blur | None = None
    """Only of a named object, since it is measured against the snapshot."""
    evidence: Evidence | None = field(default=None, repr=False)
    confidence: float | None = None
    """The probability that the nearest class is right, from a method that is calibrated."""
    enrolled: float = 0.0
    """From such a method, the probability that it is any enrolled class at all."""
    favorite: int | None = None
    """From a method that checks its nearest few: the class that came out ahead."""
    mirrored: bool = False
    """Whether it shows as in a mirror."""
    printings: tuple[int, ...] = ()
    """Of a card that has several: their classes."""
    alternatives: tuple[int, ...] = ()
    """Those of them, besides the nearest, that the picture does not rule out."""

    @property
    def is_enrolled(self) -> bool:
        """Whether it is one of the classes, even if it is too close to call which."""
        if self.confidence is not None:
            return self.enrolled > 0.5
        return bool(len(self.distances) and self.distances.min() <= self.limit)

    @property
    def nearest(self) -> int | None:
        """The index of the nearest class; None in an empty gallery."""
        if self.favorite is not None:
            return self.favorite
        return int(self.distances.argmin()) if len(self.distances) else None


@dataclass(frozen=True, eq=False)
class RecognizedObject:
    found: FoundObject
    view: View
    verdict: Verdict
    label: str | None
    """None for an unknown object."""
    nearest: str | None
    """The closest class, named or not; None in an empty gallery."""
    distance: float | None
    track: int
    """Stays the same while a moving source shows this object."""
    visible: float = 1.0
    """The share of it that shows."""
    covers: tuple[Points, ...] = ()
    """The outlines of the objects that lie on it."""
    fields: Mapping[str, str] = field(default_factory=dict)
    """Those of its class."""
    alternatives: tuple[str, ...] = ()
    """The other printings that cannot be ruled out."""
    zone: str | None = None

    @property
    def center(self) -> tuple[float, float]:
        return self.found.center

    @property
    def angle(self) -> float | None:
        """Degrees clockwise from upright, 0 to 360: from how its snapshot is shown. None if it has no corners."""
        if (corners := self.found.corners) is None:
            return None
        snapshot = self.verdict.snapshot if self.label else None
        first = 0
        if snapshot:  # in a mirror, the snapshot's corners go round the other way
            first = self.verdict.turns + (
                -1 - shown_turns(snapshot) if self.verdict.mirrored else shown_turns(snapshot)
            )
        top_left, top_right, bottom_right, bottom_left = (corners[(first + place) % 4] for place in range(4))
        across, down = top_left + top_right - bottom_left - bottom_right
        return math.degrees(math.atan2(across, -down)) % 360

    @property
    def confidence(self) -> float | None:
        return self.verdict.confidence

    def picture(self) -> Picture:
        """It, flattened: a named one stands as its snapshot is shown, and an unknown one as it is held."""
        if self.label and self.verdict.snapshot:
            return self.view.picture(self.verdict.turns + shown_turns(self.verdict.snapshot))
        return self.view.picture(0 if self.found.corners is None else top_left_of(self.found.corners))

    def __repr__(self) -> str:
        x, y = self.found.center
        return f"<{self._summary()}, at ({x:.0f}, {y:.0f})>"

    def _summary(self) -> str:
        parts = [self.label or "unknown"]
        if self.nearest and not self.label:
            parts.append(f"nearest {self.nearest}")
        if self.confidence is not None:
            parts.append(f"confidence {self.confidence:.2f}")
        elif self.distance is not None:
            parts.append(f"distance {self.distance:.3g}")
        return ", ".join(parts)


@dataclass(frozen=True, eq=False)
class Result:
    objects: tuple[RecognizedObject, ...]
    """Largest first."""
    gallery: Gallery
    """The gallery that the distances refer to."""
    method: str
    ms: float
    """From decoded frame to result."""
    advice: str | None = None
    """What the user should change, such as "too dark: add light"."""
    stages: Mapping[str, float] = field(default_factory=dict)
    """The milliseconds of each stage that ran."""

    def __repr__(self) -> str:
        lines = [self._summary(), *map(repr, self.objects[:LISTED_OBJECTS])]
        if more := len(self.objects[LISTED_OBJECTS:]):
            lines.append(f"and {more} more")
        return "<Result: " + "\n  ".join(lines) + ">"

    def _repr_html_(self) -> str:
        """A notebook shows each object, flattened. A result does not keep its frame."""
        pictures = ((each.picture(), each._summary()) for each in self.objects)
        return sheet_html(self._summary(), pictures)

    def _summary(self) -> str:
        advice = f"; {self.advice}" if self.advice else ""
        return f"{counted(len(self.objects), 'object')}, by {self.method} in {self.ms:.0f} ms{advice}"
