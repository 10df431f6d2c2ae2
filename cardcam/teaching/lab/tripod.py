"""A view through a window that stays where it is, as in the paper's experiment on a tripod."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from cardcam.imaging.light import to_light, to_picture
from cardcam.imaging.view import SIDE, View
from cardcam.recognition.method import Sighting
from cardcam.teaching.lab.conditions import Conditions, degrade

SAMPLES = 2 * SIDE  # per axis, averaged in linear light


@dataclass(frozen=True, eq=False)
class FixedSighting(Sighting):
    fixed: View

    @property
    def view(self) -> View:
        return self.fixed


def fixed_view(before: Sighting, conditions: Conditions) -> View:
    """Put the view back in its place in an otherwise black frame, degrade that, and look at the same place again.

    Starting from the view leaves neighbors out. Ending with `flatten` would not do: it takes whatever has left the
    outline for a neighbor, and paints it out.
    """
    view, step = before.view, before.view.to_frame * SIDE / SAMPLES
    to_frame = np.column_stack([step, before.found.center - step @ np.full(2, (SAMPLES - 1) / 2)])
    alone = to_picture(
        cv2.warpAffine(cv2.resize(view.light, (SAMPLES, SAMPLES)), to_frame, before.picture.shape[1::-1])
    )
    degraded = to_light(degrade(alone, before.found, conditions))
    samples = cv2.warpAffine(degraded, to_frame, (SAMPLES, SAMPLES), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    return replace(view, developed=lambda: cv2.resize(samples, (SIDE, SIDE), interpolation=cv2.INTER_AREA))
