"""What recognition says about a frame. Everything here is immutable, so it can cross threads."""

from dataclasses import dataclass

from cardcam.gallery.model import Gallery, Snapshot
from cardcam.imaging.arrays import Floats, Light
from cardcam.imaging.blur import Blur
from cardcam.imaging.found import FoundObject
from cardcam.imaging.view import View


@dataclass(frozen=True, eq=False)
class Evidence:
    """What the verifier saw. The pictures are squares of one size, turned as the view is, with white at about 1."""

    seen: Light
    expected: Light
    """The snapshot, blurred and lit to match."""
    residual: Floats
    """Per pixel, 0 where the two agree and about 1 where they plainly differ."""
    kernel: Floats
    """The estimated blur, centered, in pixels of the view."""


@dataclass(frozen=True, eq=False)
class Verdict:
    """One method's opinion of one object."""

    distances: Floats
    """One per class, in the gallery's order."""
    limit: float
    """The rejection line: nothing farther away is named."""
    axis: float
    """Where a plot's distance axis should end. It does not change from frame to frame."""
    accepted: bool
    """Whether the nearest class is the answer. A close runner-up can make it False even within the limit."""
    snapshot: Snapshot | None = None
    """The nearest class's snapshot that matched."""
    turns: int = 0
    """`np.rot90(view.light, turns)` stands as that snapshot's view does."""
    pbti_distances: Floats | None = None
    """From a method that ranks by PBTIs and then checks: the ranking distance per class, on the same axis."""
    blur: Blur | None = None
    evidence: Evidence | None = None
    memory: object = None
    """What the classifier wants to know again at the next frame."""

    @property
    def nearest(self) -> int | None:
        """The index of the nearest class; None in an empty gallery."""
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


@dataclass(frozen=True, eq=False)
class Result:
    objects: tuple[RecognizedObject, ...]
    gallery: Gallery
    """The gallery that the distances refer to."""
    method: str
    ms: float
    """From decoded frame to result."""
    advice: str | None = None
    """What the user should change, such as "background too bright"."""
