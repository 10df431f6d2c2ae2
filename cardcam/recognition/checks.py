"""The proposers that start from an object which is already known."""

import itertools
import math
from dataclasses import replace

import numpy as np

from cardcam.finding.proposal import Proposal
from cardcam.imaging.arrays import Points
from cardcam.imaging.found import apart
from cardcam.imaging.geometry import UNIT_SQUARE, clockwise, from_unit_square, mapped, side_lengths
from cardcam.matching.contest import FAR
from cardcam.matching.template import Form, face_corners
from cardcam.recognition.choice import COVERING
from cardcam.recognition.detection import Detection
from cardcam.recognition.scene import EXPLAINED, VIEW_COST, Scene
from cardcam.recognition.track import NEARLY, ROUGHLY, Track

UNREFINED = 0.6  # the highest score of an outline that is only carried along, so that the refiner's goes first
CLEARLY = 0.02  # a ranking distance
INSET, AT_THE_EDGE = 0.15, 0.08  # of a side
SLEEVES = (0, 0.025)  # the room around a card, of a side
FORESHORTENINGS = (0.85, 0.91, 0.97, 1.03, 1.1)  # what a slant may make of a card's length

# One side, or two that meet, are moved in or out.
_INSETS = [
    UNIT_SQUARE + by * INSET * np.multiply(way, np.less(way, 0) == UNIT_SQUARE)
    for way in itertools.product((-1, 0, 1), repeat=2)
    for by in (1, -1)
    if any(way) and (by > 0 or not all(way))
]


def by_outline(scene: Scene, track: Track) -> list[Proposal]:
    """What the refiner outlines where a track should be. A template that has been followed there needs no outline."""
    tracked = track.detection
    if tracked.is_piece or (tracked.best and tracked.is_fitted and track.is_followed):
        return []
    proposals = scene.refine([clockwise(tracked.face if tracked.is_fitted else face_corners(tracked.found.outline))])
    if track.is_followed and (tracked.proposal.mask is None or not tracked.is_examined):
        score = min(tracked.proposal.score, UNREFINED)
        outline = face_corners(tracked.found.outline) if tracked.proposal.is_card else tracked.found.outline
        proposals.append(Proposal(outline, score, tracked.proposal.is_card))
    return proposals


def by_template(scene: Scene, track: Track) -> list[Proposal]:
    """A track's own template, where it should be."""
    tracked = track.detection
    if not (tracked.best and tracked.is_fitted) or _is_found(scene, track):
        return []
    is_card = tracked.best.fit.template.form == Form.CARD
    own = replace(tracked.best.hypothesis, corners=tracked.face, distance=0)
    outline = clockwise(tracked.face) if is_card else tracked.found.outline
    return [Proposal(outline, 0, is_card, (own,), is_piece=tracked.is_piece)]


def by_corners(scene: Scene, track: Track) -> list[Proposal]:
    """The pieces of a named card, which may be all that still shows of it."""
    tracked, pieces = track.detection, scene.verifier and scene.verifier.pieces
    if not (pieces and tracked.best) or tracked.name is None or tracked.is_piece or _is_found(scene, track):
        return []
    return pieces.of_card(tracked.best.snapshot, tracked.face)


def uncovered(scene: Scene, piece: Detection) -> list[Proposal]:
    """The whole of a card that is known by a piece, if nothing is known to lie on it."""
    whole = Proposal(piece.found.outline, 0)
    shares = scene.owned.shares(whole.region.places)
    return [] if any(each.name != piece.name and share > COVERING for each, share in shares.items()) else [whole]


def inset(scene: Scene, unnamed: Detection) -> list[Proposal]:
    """A part of an outline that ranks clearly nearer than all of it. A thick tile is often outlined with a side."""
    return _clearly_nearer(
        scene, unnamed, [mapped(each, from_unit_square(unnamed.proposal.outline)) for each in _INSETS]
    )


def cut_by_the_frame(scene: Scene, unnamed: Detection) -> list[Proposal]:
    """The whole of a card that runs out of the frame. The refiner ends such a one too soon."""
    outline, usual = unnamed.proposal.outline, scene.matcher.ranker.index.usual_length
    depths = np.minimum(outline, np.subtract(scene.pyramid.size, outline)).min(axis=1) / side_lengths(outline).min()
    outer = int(np.maximum(depths, np.roll(depths, -1)).argmin())
    if max(depths[outer], depths[(outer + 1) % 4]) > AT_THE_EDGE:
        return []
    corners = np.roll(outline, 2 - outer, axis=0)
    sides = corners[[3, 2]] - corners[:2]
    shown = np.hypot(*sides.T)[:, None]
    lengths = math.dist(*corners[:2]) * np.outer((usual, 1 / usual), FORESHORTENINGS).ravel()
    cards = [
        np.vstack([corners[:2], (corners[:2] + sides / shown * each)[::-1]]) for each in lengths if each > shown.mean()
    ]
    places = [
        mapped(UNIT_SQUARE + by * (1 - 2 * UNIT_SQUARE), from_unit_square(each)) for each in cards for by in SLEEVES
    ]
    return _clearly_nearer(scene, unnamed, places)


def _clearly_nearer(scene: Scene, unnamed: Detection, places: list[Points]) -> list[Proposal]:
    """The place that ranks nearest, if that is clearly nearer than the outline, and nothing has named it since."""
    assert unnamed.contest
    owners = scene.owned.shares(unnamed.region.places)
    if not places or sum(share for owner, share in owners.items() if owner.name is not None) > EXPLAINED:
        return []
    scene.spend(VIEW_COST * len(places))
    nearest = scene.matcher.ranker.at_one_of(places).hypotheses[:1]
    bound = min(float(unnamed.contest.shortlist.distances.min()) - CLEARLY, FAR)
    return [Proposal(clockwise(each.corners), 0) for each in nearest if each.distance < bound]


def _is_found(scene: Scene, track: Track) -> bool:
    """Whether this frame has already named it."""
    reach = NEARLY if track.is_resting or track.is_followed else 2 * ROUGHLY
    named = (each for each in scene.detections if each.name is not None and each.name == track.name)
    return any(apart(track.detection.found, each.found) < reach for each in named)
