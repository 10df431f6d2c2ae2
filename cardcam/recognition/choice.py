"""The one place that says which objects a frame shows."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from cardcam.finding.survey import coincide
from cardcam.imaging.geometry import mapped, overlap, shared_area
from cardcam.recognition.detection import Detection

MAX_OBJECTS = 64  # per frame; the surest are kept
ONE_PLACE = 0.75  # intersection over union
ONE_CARD = 0.55  # intersection over union of two readings of one card, when some of it is covered


def choose(detections: Sequence[Detection], outlined: Sequence[Detection]) -> list[Detection]:
    """Explain the frame front to back, each pixel once; largest first.

    Named objects go first, the surest leading. Then come twins of enrolled classes, and last what is `outlined`:
    plainly an object, whatever the gallery holds. Anything else is clutter.
    """
    explaining = sorted(
        (each for each in detections if each.explains),
        key=lambda each: (not each.named, not each.is_whole, -each.odds.max()),
    )
    chosen: list[Detection] = []
    for detection in [*explaining, *outlined]:
        if len(chosen) < MAX_OBJECTS and not any(_compete(detection, other) for other in chosen):
            chosen.append(detection)
    return sorted(chosen, key=lambda each: -each.found.area)


def _compete(first: Detection, second: Detection) -> bool:
    """Whether they claim the same pixels."""
    if first.has_moved and second.has_moved and first.named and second.named:  # that was settled when they were judged
        return False
    if not (first.best and second.best and first.explains and second.explains):
        return coincide(first.claim, second.claim)
    if not (first.named or (first.is_whole and not first.found.cut_off)):
        return coincide(first.claim, second.claim)
    if not shared_area(first.found.hull, second.found.hull):
        return False
    if not (first.named and second.named) and overlap(first.found.hull, second.found.hull) > ONE_CARD:
        return True
    if first.template == second.template and overlap(first.found.hull, second.found.hull) > ONE_CARD:
        # Two corners of one card, unless it is the same corner twice: those are two copies in a fan.
        pieces = [each.best.fit.pose.corners for each in (first, second) if each.best and each.best.fit.template.part]
        if len(pieces) < 2 or np.dot(*(piece[2] - piece[0] for piece in pieces)) < 0.8 * np.sum(
            np.square(pieces[0][2] - pieces[0][0])
        ):
            return True
    if not (first.is_part or second.is_part) and overlap(first.found.hull, second.found.hull) > ONE_PLACE:
        return True
    return any(
        b.fits_closely >= a.fits_closely and _share_shown_by(a, b) > 0.75 for a, b in ((first, second), (second, first))
    )


def _share_shown_by(first: Detection, second: Detection) -> float:
    places = first.shown_places
    assert second.best
    return float(second.best.shows_at(mapped(places, np.linalg.inv(second.motion))).mean()) if len(places) else 1.0


def lying_on(chosen: Sequence[Detection]) -> list[list[int]]:
    """For each, the places of those that lie on it. Of two that overlap, the upper one shows more of the overlap."""
    above: list[list[int]] = [[] for _ in chosen]
    for (i, first), (j, second) in combinations(enumerate(chosen), 2):
        a, b = first.found, second.found
        overlapping = a.is_near(b.center, b.area) and shared_area(a.hull, b.hull) > 0.03 * min(a.area, b.area)
        if overlapping and (lead := first.shown_within(b) - second.shown_within(a)):
            above[j if lead > 0 else i].append(i if lead > 0 else j)
    return above
