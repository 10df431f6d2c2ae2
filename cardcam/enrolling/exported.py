"""A snapshot as a PNG file of its own. A text chunk keeps its outline and its class's exact name."""

import json
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, PngImagePlugin

from cardcam.enrolling.labelled import LabelledPicture
from cardcam.errors import CardcamError
from cardcam.gallery.crops import is_fit_outline
from cardcam.gallery.model import Snapshot, class_name
from cardcam.imaging.arrays import Picture
from cardcam.sources.image_file import open_image, picture_of

_NOTE_KEY = "cardcam"


@dataclass(frozen=True, eq=False)
class Sample:
    label: str
    picture: Picture
    snapshot: Snapshot | None
    """If the file is an exported snapshot that nobody has edited."""


def write_snapshot(path: Path, name: str, snapshot: Snapshot) -> None:
    note = {"class": name, "folder": path.parent.name, "digest": snapshot.digest, "outline": snapshot.outline.tolist()}
    chunks = PngImagePlugin.PngInfo()
    chunks.add_text(_NOTE_KEY, json.dumps(note))
    Image.fromarray(cv2.cvtColor(snapshot.load(), cv2.COLOR_BGR2RGB)).save(path, pnginfo=chunks, compress_level=1)


def read_sample(file: LabelledPicture, name: str | None = None) -> Sample:
    """Decode any picture, exported or not. `name` overrides the class that it is filed under."""
    with open_image(file.content(), file.origin) as image:
        picture, text = picture_of(image), image.info.get(_NOTE_KEY)
    label, snapshot = file.label, None
    with suppress(TypeError, ValueError, KeyError, OverflowError, RecursionError):  # no note, or a broken one
        note = json.loads(text or "")
        outline = np.array(note["outline"], float)
        if is_fit_outline(outline) and (kept := Snapshot.of(picture, outline)).digest == note["digest"]:
            snapshot = kept
        if unicodedata.normalize("NFC", label) == note["folder"]:  # Renaming the folder renames the class.
            label = str(note["class"])
    try:
        return Sample(name or class_name(label), picture, snapshot)
    except CardcamError as error:
        raise CardcamError(f"{file.origin}: {error}") from error
