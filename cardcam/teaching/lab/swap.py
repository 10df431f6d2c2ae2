"""Give one card's magnitudes another card's phases."""

from dataclasses import dataclass

import cv2
import numpy as np

from cardcam.errors import CardcamError
from cardcam.imaging.arrays import Light, Picture
from cardcam.imaging.fft import irfft2, rfft2
from cardcam.imaging.light import to_picture
from cardcam.progress import Progress
from cardcam.teaching.lab.rivals import view_of
from cardcam.teaching.lab.trial import Trial

WHITE_PERCENTILE = 98  # a mixture has a few bright specks, which must not set the exposure


@dataclass(frozen=True, eq=False)
class Swap:
    partner: str
    choices: tuple[str, ...]
    """The classes that could be the partner."""
    pictures: tuple[Picture, Picture, Picture, Picture]
    """The object; the partner; the object's magnitudes with the partner's phases; and the other way around."""


def swap(trial: Trial, progress: Progress, *, partner: str) -> Swap:
    """With no class called `partner`, the one after the best class takes its place."""
    gallery = trial.match.rivals.gallery
    if len(gallery.classes) < 2:
        raise CardcamError("Swapping needs a second class. Enroll one on the Live page, or pick a lesson.")
    index = gallery.names.index(partner) if partner in gallery.names else trial.match.index + 1
    entry = gallery.classes[index % len(gallery.classes)]
    view = view_of(entry.snapshots[0])
    a, b = trial.gray, view.gray
    size = view.picture().shape[1::-1]
    shown = [_for_people(gray, size) for gray in (a, b, mix(a, b), mix(b, a))]
    return Swap(entry.name, gallery.names, (shown[0], shown[1], shown[2], shown[3]))


def mix(magnitudes_of: Light, phases_of: Light) -> Light:
    return irfft2(np.abs(rfft2(magnitudes_of)) * np.exp(1j * np.angle(rfft2(phases_of))), phases_of.shape[1])


def _for_people(gray: Light, size: tuple[int, ...]) -> Picture:
    return cv2.resize(to_picture(gray / max(float(np.percentile(gray, WHITE_PERCENTILE)), 1e-3)), size)
