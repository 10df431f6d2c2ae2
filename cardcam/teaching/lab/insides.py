"""What the recognizer computes on its way and does not report. No other lesson code reaches into it."""

from dataclasses import dataclass

import numpy as np

from cardcam.finding.outlines import each_pixel_once, proposals_in
from cardcam.imaging.arrays import Picture, Points, Spectrum
from cardcam.imaging.found import FoundObject
from cardcam.imaging.geometry import box_around, from_unit_square, mapped, oriented
from cardcam.imaging.pyramid import Pyramid
from cardcam.matching.signature import GRAY_TILES, TILE, TILE_STEP, VIEW, signature_of
from cardcam.matching.views import card_view

ZOOM = 4  # a tile is shown this many times finer than it is measured


@dataclass(frozen=True, eq=False)
class Offer:
    """A proposer's outline."""

    outline: Points
    strength: float
    """From 0 to 1."""


@dataclass(frozen=True, eq=False)
class Offers:
    cards: list[Offer]
    shapes: list[Offer]
    objects: list[Offer]
    """Those of both that are plainly something, whatever the gallery holds."""


@dataclass(frozen=True, eq=False)
class Tiles:
    """Row by row."""

    pictures: list[Picture]
    pbtis: Spectrum
    """Tiles × frequencies. The angle is the PBTI, and the length its weight, which is 1 for the surest."""


def offers_in(picture: Picture) -> Offers:
    pyramid = Pyramid(picture)
    cards, shapes = proposals_in(pyramid)
    kinds = (cards, shapes, each_pixel_once([*cards, *shapes], pyramid.size))
    return Offers(*([Offer(each.outline, each.score) for each in kind] for kind in kinds))


def tiles_of(picture: Picture, found: FoundObject, turns: int = 0) -> Tiles:
    """After `turns` quarter turns. A shape without corners is taken with the box around it."""
    pyramid = Pyramid(picture)
    corners = oriented(box_around(found.outline) if found.corners is None else found.corners, turns)
    axis = (np.arange(ZOOM * VIEW, dtype=np.float32) + 0.5) / (ZOOM * VIEW)
    face = pyramid.sample(mapped(np.dstack(np.meshgrid(axis, axis)), from_unit_square(corners)))
    spans = [slice(ZOOM * start, ZOOM * (start + TILE)) for start in range(0, VIEW - TILE + 1, TILE_STEP)]
    pictures = [face[down, across] for down in spans for across in spans]
    pbtis = signature_of(card_view(pyramid, corners))[GRAY_TILES].view(np.complex64).reshape(len(pictures), -1)
    return Tiles(pictures, pbtis / (np.abs(pbtis).max() + 1e-9))
