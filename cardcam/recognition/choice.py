"""The one place that says which objects a frame shows."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cardcam.finding.outlines import MOSTLY_FREE, prominence
from cardcam.finding.proposal import Proposal
from cardcam.imaging.geometry import overlap, shared_area
from cardcam.imaging.region import SURROUNDED, OwnershipMap, Region
from cardcam.recognition.detection import Detection
from cardcam.stopwatch import stage

MAX_OBJECTS = 64  # per frame; the surest are kept
LEAST_FREE = 0.3  # share of what a named object shows, which no surer one may own
ONE_CARD = 0.55  # intersection over union of two readings of one card; half that for the two ends of one smear
AT_A_CORNER = 0.4  # widths; a fit to a card that is partly covered may be so far off
SAME_WAY = math.pi / 4  # between the first sides of two pieces; a card's next corner turns by twice that
ABUTTING = 0.08  # share of a card by which it is grown, and of a shape that it then covers
COVERING = 0.03  # share of an outline that another owns, if that one lies on it


@stage("choose")
def choose(detections: Sequence[Detection], size: tuple[int, int]) -> dict[Detection, Detection]:
    """Explain a frame of this size front to back, each pixel once.

    Gives the detections that are its objects, largest first, each with a copy that knows what covers it.
    """
    owned = OwnershipMap[Detection](size)
    objects = [each for each in detections if each.is_object]
    outlined = [each.proposal for each in objects if not each.is_fitted]
    for detection in sorted(objects, key=lambda each: _sureness(each, outlined), reverse=True):
        least_free = MOSTLY_FREE if detection.name is None else LEAST_FREE
        if len(owned.owners) < MAX_OBJECTS and not (
            owned.is_taken(detection.region, least_free)
            or any(_is_same(detection, each) or _shows_behind(detection, each) for each in owned.owners)
        ):
            owned.claim(detection, detection.region)
    return {each: _covered(each, owned) for each in sorted(owned.owners, key=lambda each: -each.found.area)}


def _sureness(detection: Detection, outlined: list[Proposal]) -> tuple[float, ...]:
    """Named objects go first, then twins of enrolled classes, and last what is only outlined."""
    if detection.is_fitted:
        return 1 + (detection.name is not None), detection.is_whole, not detection.is_piece, detection.odds.max()
    return 0, *prominence(detection.proposal, outlined)


def _is_same(new: Detection, chosen: Detection) -> bool:
    """Whether they are two readings of one card, although they claim different pixels."""
    if not (chosen.name is not None and new.found.is_near(chosen.found.center, chosen.found.area)):
        return False
    shared = overlap(new.found.hull, chosen.found.hull)
    if new.name is None:  # a panel of a named card, or the outline of one that a piece has named
        is_panel = shared_area(new.found.hull, chosen.found.hull) > SURROUNDED * new.found.area and shared < ONE_CARD
        return is_panel or (chosen.is_piece and bool(new.region.holds(chosen.face.mean(axis=0)[None])[0]))
    if new.name != chosen.name:
        return False
    if new.is_piece and chosen.is_piece:  # the same corner twice is two copies in a fan
        ours, theirs = (complex(*each.face[1] - each.face[0]) for each in (new, chosen))
        return shared > ONE_CARD / 2 and abs(cmath.phase(ours / theirs)) > SAME_WAY
    if new.is_piece:  # away from that card's corners, it belongs to a copy that lies on it
        is_at_a_corner = np.hypot(*(chosen.face - new.face[0]).T).min() < AT_A_CORNER * chosen.found.width
        has_shrunk = shared_area(new.found.hull, chosen.found.hull) > SURROUNDED * chosen.found.area
        return bool(is_at_a_corner or has_shrunk)
    return shared > ONE_CARD / (1 + (new.is_blurred or chosen.is_blurred))


def _shows_behind(new: Detection, card: Detection) -> bool:
    """Whether it is a mere shape that a larger card cuts off, such as the hair of whoever holds that."""
    if new.name is not None or new.proposal.is_card or new.proposal.mask is not None or card.found.corners is None:
        return False
    grown = card.found.corners + ABUTTING * (card.found.corners - card.found.corners.mean(axis=0))
    return new.found.area < card.found.area and shared_area(new.found.hull, grown) > ABUTTING * new.found.area


def _covered(detection: Detection, owned: OwnershipMap[Detection]) -> Detection:
    shares = (
        {}
        if detection.is_whole and detection.visible > 1 - COVERING
        else owned.shares(Region.within(detection.found.outline).places)
    )
    covers = tuple(
        other.found.outline
        for other, share in shares.items()
        if other is not detection and share > COVERING / (1 + 3 * other.is_piece)
    )
    return replace(detection, covers=covers) if covers or detection.covers else detection
