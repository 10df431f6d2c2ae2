"""What a method must offer the recognizer."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

from cardcam.errors import CardcamError
from cardcam.gallery.model import Gallery, Snapshot
from cardcam.imaging.alpha import alpha_of, flattened
from cardcam.imaging.arrays import Mask, Picture
from cardcam.imaging.found import FoundObject
from cardcam.imaging.view import View, flatten
from cardcam.invariants.moments import momi_indices
from cardcam.invariants.phase import frequencies
from cardcam.progress import Progress
from cardcam.recognition.result import Verdict

DEGRADATIONS = ("rotation", "scale", "shift", "defocus", "motion", "noise", "shading")
MAX_RADIUS = 14  # cycles per view; beyond it, any blur worth the name leaves only noise
OPTION_RANGES = {"invariants": (2, len(frequencies(MAX_RADIUS))), "slices": (1, 4), "strength": (0.1, 3.0)}


@dataclass(frozen=True)
class MethodOptions:
    """The choices that the papers leave open. Each method reads those that it lists in `Method.options`."""

    invariants: int = 18
    """At least this many are used: whole rings of frequencies, or whole orders of moments. The papers use 10 and 18."""
    slices: int = 1
    """Bispectrum slices k = 1, 2, ... up to this one. Each gives a full set of invariants."""
    degradations: tuple[str, ...] = DEGRADATIONS
    """The kinds of damage in the copies that a learned method trains on."""
    strength: float = 1.0
    """Multiplies the size of that damage."""

    def __post_init__(self) -> None:
        for name, (least, most) in OPTION_RANGES.items():
            if not least <= getattr(self, name) <= most:
                raise CardcamError(f"The {name} cannot be {getattr(self, name)}; choose from {least} to {most}.")
        if not self.degradations or not set(self.degradations) <= set(DEGRADATIONS):
            raise CardcamError(f"Choose one or more degradations from {', '.join(DEGRADATIONS)}.")

    @property
    def radius(self) -> float:
        """The smallest frequency radius that holds this many invariants."""
        return math.hypot(*frequencies(MAX_RADIUS)[self.invariants - 1])

    @property
    def order(self) -> int:
        """The lowest moment order that gives this many invariants."""
        return next(order for order in itertools.count(3, 2) if len(momi_indices(order)) >= self.invariants)


@dataclass(frozen=True, eq=False)
class Sighting:
    """One object in one frame."""

    picture: Picture
    found: FoundObject
    alpha: Mask | None = field(default=None, kw_only=True)
    """Of a snapshot that has transparent parts."""

    @classmethod
    def of(cls, snapshot: Snapshot) -> "Sighting":
        pixels = snapshot.stored()
        return cls(flattened(pixels), FoundObject.of(snapshot.outline, solid=snapshot.solid), alpha=alpha_of(pixels))

    @cached_property
    def view(self) -> View:
        return flatten(self.picture, self.found)


class Classifier(Protocol):
    """A method made ready for one gallery, which has at least one class."""

    def judge(self, sighting: Sighting) -> Verdict: ...


@dataclass(frozen=True)
class Method:
    summary: str
    """One line, for the method chooser and `--help`."""
    prepare: Callable[[Gallery, MethodOptions, Progress, Classifier | None], Classifier]
    """May be slow. The last argument is this method's classifier for an earlier gallery, whose work may be reused."""
    options: tuple[str, ...] = ()
    """The fields of `MethodOptions` that apply."""
