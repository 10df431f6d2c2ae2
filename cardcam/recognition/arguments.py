"""What a `Recognizer` accepts from a caller, and what it says of the rest."""

import os

import numpy as np

from cardcam.errors import CardcamError
from cardcam.gallery.model import Gallery
from cardcam.gallery.store import GalleryFile
from cardcam.imaging.arrays import Picture
from cardcam.imaging.given import as_numbers, as_picture, described
from cardcam.recognition.method import MethodOptions
from cardcam.recognition.tracker import Tracker
from cardcam.sources.demo.source import READY_GALLERIES
from cardcam.sources.source import Frame

AnyGallery = Gallery | GalleryFile | str | os.PathLike[str]
Region = tuple[int, int, int, int]


def as_gallery(given: object) -> Gallery:
    """From a gallery, an open file, a file's path, or the name of one of the demo's."""
    if isinstance(given, Gallery):
        return given
    if isinstance(given, GalleryFile):
        return given.gallery
    if isinstance(given, str | os.PathLike):
        with GalleryFile(READY_GALLERIES.get(path := os.fspath(given), path)) as file:
            return file.gallery
    raise CardcamError(f"The gallery is {described(given)}; give a GalleryFile, its `gallery` or its path.")


def checked_gallery(gallery: object, options: object) -> Gallery:
    if not isinstance(options, MethodOptions | None):
        raise CardcamError(f"The options are {described(options)}; give cardcam.MethodOptions(...).")
    return as_gallery(gallery)


def checked_frame(picture: object, tracker: object, region: object) -> tuple[Picture, Region | None]:
    if not isinstance(tracker, Tracker | None):
        raise CardcamError(f"The tracker is {described(tracker)}; give a cardcam.Tracker(), or leave it out.")
    picture = as_picture(picture.picture if isinstance(picture, Frame) else picture)
    if region is None:
        return picture, None
    if (sides := as_numbers(region, "The region")).shape != (4,):
        raise CardcamError("The region must be four numbers; give (left, top, width, height) in pixels.")
    left, top, width, height = np.rint(sides).astype(int).tolist()
    return picture, (left, top, width, height)
