"""The proposers that start from an object which is already known."""

from collections.abc import Iterator
from dataclasses import replace

from cardcam.finding.proposal import Proposal
from cardcam.imaging.geometry import clockwise
from cardcam.matching.template import Form, face_corners
from cardcam.recognition.detection import Detection
from cardcam.recognition.scene import Scene

UNREFINED = 0.6  # the highest score of an outline that is only carried along, so that the refiner's goes first


def in_place(scene: Scene, tracked: Detection, *, is_followed: bool) -> Iterator[Proposal]:
    """A tracked object where it should be: as the refiner outlines it there, and under its own template."""
    best = tracked.best if tracked.is_fitted else None
    if not (tracked.is_piece or (is_followed and best)):
        yield from scene.refine([clockwise(tracked.face if best else face_corners(tracked.found.outline))])
    if best:
        is_card = best.fit.template.form == Form.CARD
        own = replace(best.hypothesis, corners=tracked.face, distance=0)
        outline = clockwise(tracked.face) if is_card else tracked.found.outline
        yield Proposal(outline, 0, is_card, (own,), is_piece=tracked.is_piece)
    elif is_followed and (tracked.proposal.mask is None or not tracked.is_examined):
        yield Proposal(tracked.found.outline, min(tracked.proposal.score, UNREFINED), tracked.proposal.is_card)


def by_corners(scene: Scene, tracked: Detection) -> list[Proposal]:
    """The pieces of a tracked card, which may be all that still shows of it."""
    if not (scene.verifier and scene.verifier.pieces and tracked.best):
        return []
    return scene.verifier.pieces.of_card(tracked.best.snapshot, tracked.face)


def uncovered(scene: Scene, piece: Detection) -> list[Proposal]:
    """The whole of a card that is known by a piece, if nothing is known to lie on it."""
    whole = Proposal(piece.found.outline, 0)
    return [] if set(scene.owned.shares(whole.region.places)) - {piece} else [whole]
