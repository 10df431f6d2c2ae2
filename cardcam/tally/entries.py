"""What a tally is made of: an entry for each object that was counted, and the lines that sum them up."""

import os
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field

import cv2
import numpy as np

from cardcam.gallery.attachments import Attachment
from cardcam.gallery.model import GalleryClass, Snapshot
from cardcam.sources.image_file import read_picture

CONDITIONS = ("Mint", "Near Mint", "Lightly Played", "Moderately Played", "Heavily Played", "Damaged")
MAX_COUNT = 999_999
PICTURE_SIDE = 480  # pixels; enough to read a card's set symbol, in some 30 kB
_JPEG_QUALITY = 80

Outline = tuple[tuple[float, float], ...]


def new_id() -> str:
    """Random, so that two windows never choose the same."""
    return uuid.uuid4().hex


@dataclass(frozen=True)
class Seen:
    """Where an object was seen, and how it looked."""

    source: str
    """A file's path, or else the name of a camera or stream."""
    frame: int
    center: tuple[float, float]
    """In that frame."""
    outline: Outline = ()
    """In `picture`."""
    picture: Attachment | None = None
    """The object and its margin, and never the whole frame."""
    solid: bool = False

    @property
    def is_in_file(self) -> bool:
        """Whether its picture or video is still there."""
        return os.path.isabs(self.source) and os.path.isfile(self.source)  # noqa: PTH113, PTH117 (Path's may raise)

    @property
    def snapshot(self) -> Snapshot | None:
        if (picture := self.picture) is None or not self.outline:
            return None
        outline = np.array(self.outline, np.float32)
        return Snapshot(
            picture.digest, outline, lambda: read_picture(picture.content(), "The tally's picture"), self.solid
        )


def packed(snapshot: Snapshot, *, lossless: bool) -> tuple[Outline, Attachment]:
    """A snapshot as `Seen` keeps it. An unknown object's must be `lossless`, since it may yet be enrolled."""
    crop, outline = snapshot.load(), snapshot.outline
    if not lossless and (scale := PICTURE_SIDE / max(crop.shape[:2])) < 1:
        size = [max(round(side * scale), 1) for side in crop.shape[1::-1]]
        crop, outline = cv2.resize(crop, size, interpolation=cv2.INTER_AREA), (outline + 0.5) * scale - 0.5
    encoded = (
        cv2.imencode(".png", crop)
        if lossless
        else cv2.imencode(".jpg", crop, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])
    )
    return tuple((x, y) for x, y in outline.tolist()), Attachment.of(encoded[1].tobytes())


@dataclass(frozen=True)
class Entry:
    """One object that was seen, or several that were added by hand."""

    list_id: str
    time: float
    """Orders the lines."""
    label: str | None
    """None for an unknown object."""
    digest: str = ""
    """Of a snapshot of its class. The count goes wherever an edit of the gallery takes that."""
    count: int = 1
    foil: bool = False
    condition: str = ""
    candidates: tuple[str, ...] = ()
    """The other printings that it may be. Of an unknown object, the likeliest classes."""
    seen: Seen | None = None
    id: str = field(default_factory=new_id)


@dataclass(frozen=True)
class Line:
    """The entries of one class that are alike in foil and condition, or one unknown object."""

    label: str | None
    entries: tuple[Entry, ...] = ()
    """The newest first."""
    enrolled: GalleryClass | None = None
    """None for an unknown object, and for a class that the gallery no longer has."""
    spelled: Callable[[str], str] = field(default=str, compare=False, repr=False)
    """How the gallery shows a name."""

    @property
    def count(self) -> int:
        return sum(entry.count for entry in self.entries)

    @property
    def foil(self) -> bool:
        return bool(self.entries) and self.entries[0].foil

    @property
    def condition(self) -> str:
        return self.entries[0].condition if self.entries else ""

    @property
    def candidates(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for entry in self.entries for name in entry.candidates))

    @property
    def needs_review(self) -> bool:
        return self.label is None or bool(self.candidates)

    @property
    def title(self) -> str:
        return self.spelled(self.enrolled.title if self.enrolled else self.label or "Unknown")

    @property
    def snapshot(self) -> Snapshot | None:
        """Its class's, or else its own."""
        if self.enrolled:
            return self.enrolled.snapshots[0]
        return next((entry.seen.snapshot for entry in self.entries if entry.seen), None)

    @property
    def key(self) -> object:
        """Stays the same while only its count changes."""
        return line_key(self.entries[0]) if self.entries else (self.label, False, "", False)


def line_key(entry: Entry) -> object:
    return entry.id if entry.label is None else (entry.label, entry.foil, entry.condition, bool(entry.candidates))
