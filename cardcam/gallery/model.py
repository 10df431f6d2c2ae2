"""A gallery as recognition sees it: immutable, so that any thread may hold one."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from cardcam.vision.arrays import Picture, Points
from cardcam.vision.found import FoundObject

SNAPSHOT_MARGIN = 0.25  # of the object's width: room for a blur's spill, but not for the face behind it


@dataclass(frozen=True)
class Snapshot:
    """The unflattened crop of one object and its margin. Snapshots with the same content are equal."""

    digest: str
    """SHA-256 of the pixels and the outline; it keys the feature cache."""
    outline: Points = field(compare=False, repr=False)
    """Where the object is in the crop."""
    load: Callable[[], Picture] = field(compare=False, repr=False)
    """Gives the crop, on any thread. Large galleries do not fit in memory, so it may decode from the file."""

    @classmethod
    def of(cls, crop: Picture, outline: Points) -> "Snapshot":
        crop, outline = np.array(crop, order="C"), np.array(outline, "<f4", order="C")
        crop.flags.writeable = False
        digest = hashlib.sha256(repr(crop.shape).encode() + crop.tobytes() + outline.tobytes()).hexdigest()
        return cls(digest, outline, lambda: crop)


def take_snapshot(picture: Picture, found: FoundObject) -> Snapshot:
    """Cut one object and its margin out of a frame."""
    margin = SNAPSHOT_MARGIN * found.width
    left, top = np.maximum(found.outline.min(axis=0) - margin, 0).astype(int)
    right, bottom = np.ceil(found.outline.max(axis=0) + margin).astype(int)
    return Snapshot.of(picture[top : bottom + 1, left : right + 1], found.outline - (left, top))


@dataclass(frozen=True)
class GalleryClass:
    name: str
    snapshots: tuple[Snapshot, ...]
    """At least one, oldest first."""


@dataclass(frozen=True, eq=False)
class Gallery:
    """The classes at one moment. Every edit makes a new Gallery, so `is` tells whether a result is outdated."""

    classes: tuple[GalleryClass, ...] = ()

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(entry.name for entry in self.classes)

    @cached_property
    def snapshots(self) -> tuple[Snapshot, ...]:
        """Every snapshot, class by class."""
        return tuple(snapshot for entry in self.classes for snapshot in entry.snapshots)
