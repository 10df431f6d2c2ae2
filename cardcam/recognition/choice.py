"""The one place that says which objects a frame shows."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from cardcam.finding.survey import coincide
from cardcam.imaging.geometry import mapped, overlap, shared_area
from cardcam.matching.kernel import SHARP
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
    if not (shared := overlap(first.found.hull, second.found.hull)):
        return False
    if not (first.named and second.named) and shared > ONE_CARD:
        return True
    if first.template == second.template and (first.is_part or second.is_part) and _is_one_card(first, second):
        return True
    ghost = max(each.fit.kernel.spread for each in (first.best, second.best)) > 2 * SHARP  # either end of one smear
    if first.template == second.template and not (first.is_part and second.is_part) and shared > ONE_CARD / (1 + ghost):
        return True
    if not (first.is_part or second.is_part) and shared > ONE_PLACE:
        return True
    return any(
        b.fits_closely >= a.fits_closely and _share_shown_by(a, b) > 0.75 for a, b in ((first, second), (second, first))
    )


def _is_one_card(first: Detection, second: Detection) -> bool:
    """Of a piece and another reading of its class. The same corner twice is two copies in a fan."""
    piece, other = (first, second) if first.is_part else (second, first)
    if not other.is_part:
        return other.found.contains(*piece.claim.mean(axis=0).tolist())
    ours, theirs = (each.claim[2] - each.claim[0] for each in (piece, other))
    return overlap(piece.found.hull, other.found.hull) > ONE_CARD and bool(ours @ theirs < 0.8 * (ours @ ours))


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
