"""A snapshot as a PNG file of its own. A text chunk keeps its outline and its class's exact name.

One that is stored as JPEG has that in another chunk, so that it comes back as the same snapshot, and as small.
"""

import io
import json
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import PngImagePlugin

from cardcam.enrolling.exported_details import detail_chunks, details_in
from cardcam.enrolling.labelled import ListedPicture
from cardcam.enrolling.transparent import cut_out_mask, trimmed
from cardcam.errors import CardcamError
from cardcam.gallery.crops import JPEG_START, StoredCrop, has_alpha, is_fit_outline, png_of
from cardcam.gallery.details import NO_DETAILS, Details
from cardcam.gallery.model import Snapshot, class_name
from cardcam.imaging.alpha import flattened
from cardcam.imaging.arrays import Mask, Picture, Pixels
from cardcam.sources.image_file import open_image, pages_of, pixels_in
from cardcam.sources.stills import RAW_SUFFIXES

_NOTE_KEY = "cardcam"
_PNG_HEADER_BYTES = 33
_JPEG_CHUNK = b"jpEG"  # the last capital tells an editor to drop it


@dataclass(frozen=True, eq=False)
class Sample:
    content: Path | bytes
    pixels: Pixels
    picture: Picture
    """The same with any alpha flattened."""
    exported_as: str | None
    """Its class, if the file is an export and its folder is called as it was then."""
    snapshot: Snapshot | None
    """If the file is an exported snapshot that nobody has edited."""
    opaque: Mask | None
    """If the picture is a cut-out."""
    left_out: str | None = None
    """A sentence, if the file has more pages than this one."""
    details: Details = NO_DETAILS
    """Of its class, if the file is an export."""


def write_snapshot(path: Path, name: str, snapshot: Snapshot, details: Details = NO_DETAILS) -> None:
    note: dict[str, object] = {
        "class": name,
        "folder": path.parent.name,
        "digest": snapshot.digest,
        "outline": snapshot.outline.tolist(),
    }
    note |= {"solid": True} if snapshot.solid else {}
    pixels, chunks = snapshot.stored(), io.BytesIO()  # which also shows that it is not damaged
    image = snapshot.stored.encoded() if isinstance(snapshot.stored, StoredCrop) else png_of(pixels)
    PngImagePlugin.putchunk(chunks, b"tEXt", f"{_NOTE_KEY}\0{json.dumps(note)}".encode())
    if image.startswith(JPEG_START):
        PngImagePlugin.putchunk(chunks, _JPEG_CHUNK, image)
        image = png_of(pixels)
    elif has_alpha(image):  # A program that ignores alpha would show black ink on black.
        colors = np.where(pixels[..., 3:] > 0, pixels[..., :3], flattened(pixels))
        image = png_of(np.dstack([colors, pixels[..., 3]]))
    path.write_bytes(image[:_PNG_HEADER_BYTES] + chunks.getvalue() + detail_chunks(details) + image[_PNG_HEADER_BYTES:])


def read_sample(file: ListedPicture) -> Sample:
    """Decode any picture, exported or not."""
    content = file.content()
    pages = len(pages_of(content)) if file.path.suffix.lower() not in RAW_SUFFIXES else 1
    left_out = f"{file.origin} has {pages} pages, and only one was used; save each as a file." if pages > 1 else None
    with open_image(content, file.origin) as image:
        details = details_in(getattr(image, "private_chunks", ()))
        pixels, text = pixels_in(image), image.info.get(_NOTE_KEY)
        jpeg = next((data for kind, data, *_ in getattr(image, "private_chunks", ()) if kind == _JPEG_CHUNK), None)
    exported_as = snapshot = None
    with suppress(TypeError, ValueError, KeyError, OverflowError, RecursionError):  # no note, or a broken one
        note = json.loads(text or "")
        outline = np.array(note["outline"], float)
        if is_fit_outline(outline):
            snapshot = _unedited(Snapshot.of(pixels, outline, solid=note.get("solid") is True), jpeg, note["digest"])
        if unicodedata.normalize("NFC", file.path.parent.name) == note["folder"]:  # Renaming it renames the class.
            exported_as = str(note["class"])
    pixels = trimmed(pixels)
    return Sample(content, pixels, flattened(pixels), exported_as, snapshot, cut_out_mask(pixels), left_out, details)


def _unedited(shown: Snapshot, jpeg: bytes | None, digest: object) -> Snapshot | None:
    if jpeg is None:
        return shown if shown.digest == digest else None
    with suppress(CardcamError):
        stored = StoredCrop.of_jpeg(jpeg, shown).snapshot()
        if stored.digest == digest and np.array_equal(stored.load(), shown.load()):
            return stored
    return None


def class_name_for(file: ListedPicture, text: str) -> str:
    """`class_name`, with errors that name the file."""
    try:
        return class_name(text)
    except CardcamError as error:
        raise CardcamError(f"{file.origin}: {error}") from error
