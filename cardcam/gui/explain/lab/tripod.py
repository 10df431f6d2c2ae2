"""A view through a window that stays where it is, as in the paper's experiment on a tripod."""

from dataclasses import replace

import cv2
import numpy as np

from cardcam.recognition.method import Sighting
from cardcam.vision.arrays import Picture
from cardcam.vision.light import to_light
from cardcam.vision.view import SIDE, View

SAMPLES = 2 * SIDE  # per axis, averaged in linear light


def fixed_view(picture: Picture, before: Sighting) -> View:
    """What `picture` shows where `before` had its view.

    `flatten` would not do: it takes an object that has left its outline for a thumb or a neighbor, and paints it out.
    """
    found, view = before.found, before.view
    axis = (np.arange(SAMPLES) + 0.5) * SIDE / SAMPLES - SIDE / 2
    steps = np.dstack(np.meshgrid(axis, axis))
    if view.bending is not None:
        steps += cv2.resize(view.bending, (SAMPLES, SAMPLES))
    middle = found.center if found.corners is None else found.corners.mean(axis=0)
    places = (steps @ view.to_frame.T + middle).astype(np.float32)
    samples = cv2.remap(picture, places[..., 0], places[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    light = cv2.resize(to_light(samples), (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    rim = np.median(np.concatenate([light[0], light[-1], light[:, 0], light[:, -1]]), axis=0)
    # Taking a light table off a dark card would leave less than no light.
    return replace(view, light=light if found.dark else light - rim)
