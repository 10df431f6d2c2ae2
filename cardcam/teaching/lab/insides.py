"""What the recognizer computes on its way and does not report. No other lesson code reaches into it."""

import copy
from dataclasses import dataclass

import numpy as np

from cardcam.finding.finder import marks_in
from cardcam.finding.outlines import COARSE, each_pixel_once, proposals_in
from cardcam.finding.proposal import Proposal
from cardcam.imaging.arrays import Floats, Picture, Points, Spectrum
from cardcam.imaging.found import FoundObject
from cardcam.imaging.geometry import box_around, from_unit_square, mapped, oriented, overlap
from cardcam.imaging.pyramid import Pyramid
from cardcam.matching.signature import GRAY_TILES, TILE, TILE_STEP, VIEW, signature_of
from cardcam.matching.views import card_view
from cardcam.recognition.verifier import Verifier

ZOOM = 4  # a tile is shown this many times finer than it is measured
SAME_OBJECT = 0.7  # intersection over union


@dataclass(frozen=True, eq=False)
class Outlines:
    """What the networks outline, before any gallery is asked."""

    chosen: Proposal | None
    """Of the object in question."""
    others: list[Proposal]


@dataclass(frozen=True, eq=False)
class Tiles:
    """Row by row."""

    pictures: list[Picture]
    pbtis: Spectrum
    """Tiles × frequencies. The angle is the PBTI, and the length its weight, which is 1 for the surest."""

    @classmethod
    def of(cls, face: Picture, pbtis: Spectrum) -> "Tiles":
        """The face is square."""
        starts = range(0, VIEW - TILE + 1, TILE_STEP)
        spans = [
            slice(start * len(face) // VIEW, start * len(face) // VIEW + TILE * len(face) // VIEW) for start in starts
        ]
        pictures = [face[down, across] for down in spans for across in spans]
        return cls(pictures, pbtis.reshape(len(pictures), -1) / (np.abs(pbtis).max() + 1e-9))


def outlines_in(picture: Picture, found: FoundObject | None) -> Outlines:
    """An object that they miss, such as a card deep in a fan, keeps the outline that it was found with."""
    pyramid = Pyramid(picture)
    cards, shapes = proposals_in(pyramid, marks_in(pyramid, COARSE))
    objects = each_pixel_once([*cards, *shapes], pyramid.size)
    if found is None:
        return Outlines(None, objects)
    given = Proposal(found.outline, 1, is_card=False) if found.corners is None else Proposal(found.corners, 1)
    same = [each for each in objects if each.is_card == given.is_card and overlap(each.hull, found.hull) > SAME_OBJECT]
    return Outlines(same[0] if same else given, [each for each in objects if each not in same])


def tiles_of(picture: Picture, proposal: Proposal, top_left: Points) -> Tiles:
    """Turned to start at the corner nearest this point. A shape without corners is taken with the box around it."""
    pyramid, corners = Pyramid(picture), proposal.outline if proposal.is_card else box_around(proposal.outline)
    corners = oriented(corners, int(np.hypot(*(corners - top_left).T).argmin()))
    axis = (np.arange(ZOOM * VIEW, dtype=np.float32) + 0.5) / (ZOOM * VIEW)
    face = pyramid.sample(mapped(np.dstack(np.meshgrid(axis, axis)), from_unit_square(corners)))
    return Tiles.of(face, signature_of(card_view(pyramid, corners))[GRAY_TILES].view(np.complex64))


def first_distances(verifier: Verifier, picture: Picture, proposal: Proposal) -> tuple[Floats, Floats]:
    """Per snapshot, before anything is fitted: by the gray tiles' PBTIs alone, and by the whole ranking."""
    shortlist = verifier.matcher(Pyramid(picture)).ranker.shortlist(proposal)
    return verifier.index.pbti_distances(shortlist.pbtis), shortlist.distances


def without_pbtis(verifier: Verifier) -> Verifier:
    """The same recognizer, ranking by pattern and color alone."""
    other = copy.copy(verifier)
    other.index = verifier.index.without_pbtis()
    return other
