"""The PBTIs of the whole view beside those of its tiles, and the classes that each puts first."""

from dataclasses import dataclass

import numpy as np

from cardcam.imaging.arrays import Light
from cardcam.imaging.light import to_picture
from cardcam.invariants.phase import pbti
from cardcam.progress import Progress
from cardcam.recognition.methods import pbti_tiles
from cardcam.teaching.lab.contest import FEATURES
from cardcam.teaching.lab.insides import Tiles
from cardcam.teaching.lab.ranking import Place, ranking
from cardcam.teaching.lab.rivals import view_of
from cardcam.teaching.lab.trial import Trial


@dataclass(frozen=True, eq=False)
class Tiling:
    trial: Trial
    whole: Tiles
    """The view as a single tile, with the paper's PBTIs."""
    tiles: Tiles
    snapshot_tiles: Tiles
    by_whole: list[Place]
    by_tiles: list[Place]


def tiling(trial: Trial, progress: Progress) -> Tiling:
    """By the methods `pbti` and `pbti-tiles`, on one and the same view."""
    match = trial.match
    by_whole, by_tiles = (
        ranking(match.rivals.gallery.names, match.rivals.distances(invariants, trial.tried, progress), match.index)
        for invariants in (FEATURES["pbti"], pbti_tiles.INVARIANTS)
    )
    whole = Tiles([trial.sighting.view.picture(trial.turns)], np.exp(1j * pbti(trial.gray))[None])
    return Tiling(trial, whole, _tiles(trial.gray), _tiles(view_of(match.snapshot).gray), by_whole, by_tiles)


def _tiles(gray: Light) -> Tiles:
    face = gray[pbti_tiles.FACE]
    return Tiles.of(to_picture(face / max(float(face.max()), 1e-3)), pbti_tiles.of_faces(face))
