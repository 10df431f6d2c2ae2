"""Find what to enroll in one frame of a source."""

from dataclasses import dataclass

import numpy as np

from cardcam.enrolling.outlining import Region, offered_box, window_of
from cardcam.enrolling.subject import flat_guess
from cardcam.imaging.found import FoundObject
from cardcam.imaging.geometry import overlap
from cardcam.recognition.recognizer import Recognizer
from cardcam.sources.source import Frame
from cardcam.things.download import ModelMissing

SAME_PLACE = 0.3  # intersection over union, of an object's outlines a few frames apart


@dataclass(frozen=True, eq=False)
class Located:
    """Where the object to enroll is."""

    found: FoundObject
    known_as: str | None = None
    """The name that the gallery already gives it."""
    offered: bool = False
    """Whether nothing was outlined, and `found` is only a box to drag."""
    needs_model: bool = False
    """Whether it seems to be a solid thing, which the missing model would outline better."""


def subject_in_frame(frame: Frame, region: Region | None, recognizer: Recognizer) -> Located:
    """The main object of a frame, or of a region of it. Only a still picture can be a scan, and so be taken whole."""
    left, top, width, height = window_of(region, size := _size_of(frame))
    searched = np.ascontiguousarray(frame.picture[top : top + height, left : left + width])
    guess = flat_guess(searched, scan_possible=not frame.moving and region is None)
    try:
        found, needs_model = guess.settled(searched), False
    except ModelMissing:
        found, needs_model = guess.found, True
    if found is None:
        return Located(offered_box(size, region), offered=True, needs_model=needs_model)
    found = found.moved(np.array([[1.0, 0, left], [0, 1, top], [0, 0, 1]]))
    return Located(found, recognizer.identify(frame.picture, found).label, needs_model=needs_model)


def chosen_in_frame(frame: Frame, region: Region | None, recognizer: Recognizer, chosen: FoundObject) -> Located:
    """What now lies where the user chose an object in an earlier frame. If nothing does, that place is offered."""
    objects = recognizer.recognize(frame.picture, region=window_of(region, _size_of(frame))).objects
    nearest = max(objects, key=lambda each: overlap(each.found.hull, chosen.hull), default=None)
    if nearest is None or overlap(nearest.found.hull, chosen.hull) < SAME_PLACE:
        return Located(chosen, offered=True)
    return Located(nearest.found, nearest.label)


def _size_of(frame: Frame) -> tuple[int, int]:
    return frame.picture.shape[1], frame.picture.shape[0]
