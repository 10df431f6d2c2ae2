"""The one place that says which objects a frame shows."""

from collections.abc import Sequence

import numpy as np

from cardcam.finding.survey import coincide
from cardcam.imaging.geometry import mapped
from cardcam.recognition.detection import Detection

MAX_OBJECTS = 64  # per frame; the surest are kept
ONE_CARD = 0.55  # intersection over union of two readings of one card, when some of it is covered


def choose(detections: Sequence[Detection], outlined: Sequence[Detection]) -> list[Detection]:
    """Explain the frame front to back, each pixel once; largest first.

    Named objects go first, the surest leading. Then come twins of enrolled classes, and last what is `outlined`:
    plainly an object, whatever the gallery holds. Anything else is clutter.
    """
    explaining = sorted(
        (each for each in detections if each.explains), key=lambda each: (not each.named, -each.odds.max())
    )
    chosen: list[Detection] = []
    for detection in [*explaining, *outlined]:
        if len(chosen) < MAX_OBJECTS and not any(_compete(detection, other) for other in chosen):
            chosen.append(detection)
    return sorted(chosen, key=lambda each: -each.found.area)


def _compete(first: Detection, second: Detection) -> bool:
    """Whether they claim the same pixels."""
    if not coincide(first.found.hull, second.found.hull):
        return False
    if not (first.best and second.best and first.explains):
        return True
    shown = first.best.shown_places()
    if not len(shown):
        return True
    return bool(second.best.shows_at(mapped(shown, np.linalg.inv(second.motion) @ first.motion)).mean() > 0.5)
