"""A gallery as recognition sees it: immutable, so that any thread may hold one."""

import hashlib
import math
import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from cardcam.card_names import is_deck, with_suit
from cardcam.errors import CardcamError
from cardcam.gallery.details import NO_DETAILS, Details
from cardcam.imaging.alpha import flattened, shrunk, tidied
from cardcam.imaging.arrays import Picture, Pixels, Points
from cardcam.imaging.found import FoundObject
from cardcam.imaging.given import described
from cardcam.imaging.sheet import sheet_html
from cardcam.wording import counted

SNAPSHOT_MARGIN = 0.25  # of the object's width: room for a blur's spill, but not for the face behind it
MAX_CROP_SIDE = 800  # pixels; the object stays about three times as wide as its view, and a snapshot under 2 MB
MAX_OUTLINE_POINTS = 1024
MAX_NAME_LENGTH = 100  # characters
LISTED_CLASSES, PICTURED_CLASSES = 8, 60  # in a gallery's repr, and in a notebook

_NOT_TEXT = re.compile(r"[\x00-\x1f\x7f-\x9f]")


@dataclass(frozen=True, slots=True)
class Snapshot:
    """The unflattened crop of one object and its margin. Snapshots with the same content are equal."""

    digest: str
    """SHA-256 of the crop and the outline; it keys the feature cache."""
    outline: Points = field(compare=False, repr=False)
    """Where the object is in the crop."""
    stored: Callable[[], Pixels] = field(compare=False, repr=False)
    """Gives the crop with any alpha, on any thread. Large galleries do not fit in memory, so it may decode the file.

    It raises CardcamError if the crop is damaged, or another program has meanwhile deleted it from such a gallery.
    """
    solid: bool = field(default=False, compare=False, repr=False)
    """Whether it shows a solid thing, for which the gallery needs the backbone."""

    def load(self) -> Picture:
        """The stored crop as a plain picture. One with alpha lies on a ground against which it shows."""
        return flattened(self.stored())

    @classmethod
    def of(cls, crop: Pixels, outline: Points, *, solid: bool = False) -> "Snapshot":
        """A larger crop than MAX_CROP_SIDE is scaled down, with its outline."""
        size = np.array(crop.shape[1::-1])
        if size.max() > MAX_CROP_SIDE:
            smaller = np.maximum(np.round(size * MAX_CROP_SIDE / size.max()), 1).astype(int)
            crop = shrunk(crop, tuple(smaller.tolist()))
            outline = (outline + 0.5) * smaller / size - 0.5
        crop = np.array(tidied(crop), order="C")
        outline = np.array(outline[:: math.ceil(len(outline) / MAX_OUTLINE_POINTS)], "<f4", order="C")
        crop.flags.writeable = False
        return cls(digest_of(crop, outline), outline, lambda: crop, solid)


def digest_of(crop: Pixels, outline: Points) -> str:
    """Of a snapshot that is stored without loss. Both are as `Snapshot.of` keeps them."""
    digest = hashlib.sha256(repr(crop.shape).encode())
    digest.update(crop.data)
    digest.update(outline.tobytes())
    return digest.hexdigest()


def checked_snapshot(given: object) -> Snapshot:
    if not isinstance(given, Snapshot):
        raise CardcamError(f"The snapshot is {described(given)}; make one with cardcam.snapshot_of(picture).")
    return given


def take_snapshot(picture: Pixels, found: FoundObject) -> Snapshot:
    """Cut one object and its margin out of a frame."""
    margin = SNAPSHOT_MARGIN * found.width
    left, top = np.maximum(found.outline.min(axis=0) - margin, 0).astype(int)
    right, bottom = np.ceil(found.outline.max(axis=0) + margin).astype(int)
    crop, outline = picture[top : bottom + 1, left : right + 1], found.outline - (left, top)
    # An upright crop of a slanted object reaches far past the margin. Those corners get the margin's own color.
    center, sides, angle = cv2.minAreaRect(outline.astype(np.float32))
    box, kept = (
        cv2.fillConvexPoly(
            np.zeros(crop.shape[:2], np.uint8),
            np.rint(cv2.boxPoints((center, (sides[0] + 2 * reach, sides[1] + 2 * reach), angle))).astype(np.int32),
            (1,),
        )
        for reach in (margin / 2, margin + 2)
    )
    around = np.flatnonzero(kept > box)
    samples = crop[np.divmod(around[:: len(around) // 1000 + 1], crop.shape[1])]
    ground = np.median(samples, axis=0) if len(around) else np.zeros(crop.shape[2])
    plain = cv2.rectangle(np.empty(crop.shape, np.uint8), (0, 0), crop.shape[1::-1], ground.astype(int).tolist(), -1)
    return Snapshot.of(cv2.copyTo(crop, kept, plain), outline, solid=found.solid)


@dataclass(frozen=True, slots=True)
class GalleryClass:
    name: str
    snapshots: tuple[Snapshot, ...]
    """At least one, oldest first."""
    details: Details = NO_DETAILS

    @property
    def fields(self) -> Mapping[str, str]:
        return self.details.fields

    @property
    def title(self) -> str:
        """What people are shown and told: its `name` field, or else its own name."""
        own = self.details.fields and " ".join(self.details.get("name").split())[:MAX_NAME_LENGTH]
        return own or self.name

    @property
    def caption(self) -> str:
        """Tells it from every other class, as in "Lightning Bolt · lea 161"."""
        return self.name if self.title == self.name else f"{self.title} · {self.printing or self.name}"

    def is_in(self, card_set: str) -> bool:
        """By the set's code or its name, in any case."""
        own = self.details.get("set"), self.fields.get("set name", "")
        return card_set.strip().casefold() in map(str.casefold, filter(None, own))

    @property
    def printing(self) -> str:
        """Its set and number, such as "lea 161"; empty if it has neither."""
        return " ".join(f"{self.details.get('set')} {self.details.get('number')}".split())


@dataclass(frozen=True, eq=False)
class Gallery:
    """The classes at one moment. Every edit makes a new Gallery, so `is` tells whether a result is outdated."""

    classes: tuple[GalleryClass, ...] = ()

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple([entry.name for entry in self.classes])

    @cached_property
    def snapshots(self) -> tuple[Snapshot, ...]:
        """Every snapshot, class by class."""
        return tuple([snapshot for entry in self.classes for snapshot in entry.snapshots])

    @cached_property
    def needs_model(self) -> bool:
        """Whether it holds a solid thing."""
        return any(snapshot.solid for snapshot in self.snapshots)

    @cached_property
    def by_name(self) -> dict[str, GalleryClass]:
        return {entry.name: entry for entry in self.classes}

    @cached_property
    def sets(self) -> list[str]:
        """In alphabetical order."""
        return sorted({entry.details.get("set") for entry in self.classes} - {""}, key=str.casefold)

    def has_set(self, card_set: str) -> bool:
        return any(entry.is_in(card_set) for entry in self.classes)

    def name_now(self, name: str, digest: str) -> str:
        """What the class is called that had this name and snapshot before an edit."""
        if (enrolled := self.by_name.get(name)) and any(each.digest == digest for each in enrolled.snapshots):
            return name  # as a rule, which spares a large gallery the search below
        return next((each.name for each in self.classes for one in each.snapshots if one.digest == digest), name)

    def title_of(self, name: str) -> str:
        """Also of a class that is no longer there."""
        return self.spelled(self.by_name[name].title if name in self.by_name else name)

    def spelled(self, name: str) -> str:
        """A name as people are shown it: in a deck of playing cards, with its suit's symbol."""
        return with_suit(name) if self._is_deck else name

    @cached_property
    def _is_deck(self) -> bool:
        return is_deck(self.names)

    def __repr__(self) -> str:
        names = [*map(repr, self.names[:LISTED_CLASSES]), *["…"] * (len(self.classes) > LISTED_CLASSES)]
        return f"<Gallery of {self._size()}{': ' * bool(names)}{', '.join(names)}>"

    def _repr_html_(self) -> str:
        """A notebook shows each class's first snapshot."""
        from cardcam.gallery.portrait import portrait  # it imports this module

        shown = self.classes[:PICTURED_CLASSES]
        heading = self._size() + f"; these are the first {len(shown)}" * (len(shown) < len(self.classes))
        return sheet_html(heading, ((portrait(entry.snapshots[0]), entry.name) for entry in shown))

    def _size(self) -> str:
        return f"{counted(len(self.classes), 'class')}, {counted(len(self.snapshots), 'snapshot')}"


def class_name(text: str) -> str:
    """The name as a gallery keeps it: accents composed, since macOS takes them apart, and spaces tidied."""
    if not isinstance(text, str):
        raise CardcamError(f"A class's name is {described(text)}; give it as text.")
    readable = text.encode(errors="surrogateescape").decode(errors="backslashreplace")  # file names are any bytes
    name = " ".join(unicodedata.normalize("NFC", readable).split())
    if not name:
        raise CardcamError("A class needs a name; type at least one character.")
    if len(name) > MAX_NAME_LENGTH:
        raise CardcamError(f"The name “{name[:20]}…” is longer than {MAX_NAME_LENGTH} characters; shorten it.")
    if _NOT_TEXT.search(name):
        raise CardcamError(f"The name {name!r} holds a control character; use plain text.")
    return name


def is_class_name(name: object) -> bool:
    """Whether a value read from a file is fit to be shown as a name."""
    return isinstance(name, str) and 0 < len(name) <= MAX_NAME_LENGTH and not _NOT_TEXT.search(name)
