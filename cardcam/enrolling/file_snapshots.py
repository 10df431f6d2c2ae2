"""From one picture file to snapshots that are ready to be stored. Other processes do this, for a large import."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import cv2

from cardcam.enrolling.exported import Sample, read_sample
from cardcam.enrolling.jpeg import as_jpeg
from cardcam.enrolling.labelled import ListedPicture
from cardcam.enrolling.quality import Flaw
from cardcam.enrolling.subject import Doubt, Guess, each_object, flat_guess, required, whole_picture
from cardcam.enrolling.transparent import flaws_in, snapshot_in
from cardcam.errors import CardcamError, unopenable
from cardcam.gallery.crops import StoredCrop
from cardcam.gallery.details import Details
from cardcam.gallery.model import SNAPSHOT_MARGIN, Snapshot
from cardcam.imaging.arrays import Floats, Picture
from cardcam.imaging.found import FoundObject
from cardcam.recognition.method import Sighting
from cardcam.recognition.verifier import entry_in

Subject = Literal["main", "whole", "each"]
"""What to enroll of a picture: its main object, all of it, or each object as a class of its own."""

InDoubt = Literal["tell", "scan", "product", "look"]

Size = tuple[int, ...]

_SECONDS_A_PICTURE, _SECONDS_A_MEGABYTE = 0.015, 0.1


@dataclass(frozen=True)
class Shot:
    snapshot: Snapshot
    flaws: tuple[Flaw, ...] = ()
    entry: Floats | None = None
    """Its row of the index, computed while the pixels are at hand."""


@dataclass(frozen=True)
class Taken:
    shots: list[Shot]
    exported_as: str | None
    is_export: bool
    left_out: str | None
    details: Details
    is_on_white: bool
    """Whether it was taken for a flat thing on painted white. A box that is seen from the front looks so too."""


Outcome = Taken | CardcamError


class Doubtful(CardcamError):
    """A picture may show a solid thing. The backbone is left to the importing process, which alone may fetch it."""

    def __init__(self, size: Size, needs_a_look: bool) -> None:
        super().__init__(size, needs_a_look)
        self.size, self.needs_a_look = size, needs_a_look


def take(
    file: ListedPicture,
    known: Collection[str],
    subject: Subject,
    scan_sizes: Collection[Size],
    in_doubt: InDoubt = "tell",
) -> Outcome:
    """`known` are the digests that its class has already. Pictures of the `scan_sizes` are taken whole.

    What may be a solid thing is told as `Doubtful`, taken for a scan or a product, or looked at by the backbone.
    """
    try:
        sample, guess = read_sample(file), Guess(None)
        if sample.snapshot and subject == "main":
            shots = [Shot(StoredCrop.of(sample.snapshot).snapshot())]
        elif subject == "each":
            shots = [_shot(sample, found, known) for found in each_object(sample.picture, file.origin, sample.opaque)]
        elif subject == "whole" or (sample.opaque is None and sample.picture.shape in scan_sizes):
            shots = [_shot(sample, whole_picture(sample.picture), known)]
        else:
            guess = flat_guess(sample.picture, sample.opaque)
            shots = [_shot(sample, required(_settled(guess, sample.picture, in_doubt), file.origin), known)]
    except CardcamError as error:
        return error
    except OSError as error:
        return unopenable(file.origin, error)
    is_export = sample.snapshot is not None
    return Taken(shots, sample.exported_as, is_export, sample.left_out, sample.details, guess.is_on_white)


def seconds_to_take(file: ListedPicture) -> float:
    """Roughly. A phone's photograph takes many times as long as a catalog's scan."""
    size = 0
    with suppress(CardcamError, OSError):
        content = file.content()
        size = content.stat().st_size if isinstance(content, Path) else len(content)
    return _SECONDS_A_PICTURE + min(size / 1e6, 2) * _SECONDS_A_MEGABYTE


def _settled(guess: Guess, picture: Picture, in_doubt: InDoubt) -> FoundObject | None:
    is_solid = guess.found is not None and guess.found.solid
    if in_doubt == "tell" and (guess.needs_a_look or is_solid):
        raise Doubtful(picture.shape, guess.needs_a_look)
    if in_doubt == "scan" and (guess.doubt is Doubt.GRAVE or is_solid):
        return whole_picture(picture)
    if in_doubt == "product" and guess.found:
        return FoundObject.of(guess.found.outline, solid=True)
    return guess.settled(picture) if in_doubt == "look" else guess.found


def _shot(sample: Sample, found: FoundObject, known: Collection[str]) -> Shot:
    snapshot = snapshot_in(sample.pixels, found)
    pixels = snapshot.stored()
    content = jpeg = None
    if snapshot.digest not in known and _holds_nothing_else(sample.picture, found):
        content = sample.content.read_bytes() if isinstance(sample.content, Path) else sample.content
        jpeg = as_jpeg(content, pixels)
    stored = (StoredCrop.of_jpeg(jpeg, snapshot) if jpeg else StoredCrop.of(snapshot)).snapshot()
    if stored.digest in known:
        return Shot(stored)
    is_exact = jpeg in (None, content)
    sighting = Sighting.of(snapshot if is_exact else stored)
    return Shot(stored, flaws_in(sample.pixels, found), entry_in(sighting))


def _holds_nothing_else(picture: Picture, found: FoundObject) -> bool:
    """Whether all of the picture is the object or its margin."""
    outline, corners = found.outline.astype("float32"), whole_picture(picture).outline.tolist()
    return all(cv2.pointPolygonTest(outline, corner, True) >= -SNAPSHOT_MARGIN * found.width for corner in corners)
