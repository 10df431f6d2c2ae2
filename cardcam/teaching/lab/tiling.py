"""The PBTIs of the whole view beside those of its tiles, and the classes that each puts first."""

from dataclasses import dataclass

import numpy as np

from cardcam.errors import CardcamError
from cardcam.invariants.phase import pbti
from cardcam.progress import Progress
from cardcam.recognition.method import Sighting
from cardcam.teaching.lab.insides import Tiles, tiles_of
from cardcam.teaching.lab.ranking import Place, ranking
from cardcam.teaching.lab.trial import LOST, Trial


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
    match, verdict = trial.match, trial.verdict(progress)
    if verdict is None or trial.found is None or verdict.pbti_distances is None:
        raise CardcamError(LOST)
    snapshot, names = Sighting.of(match.snapshot), match.rivals.gallery.names
    # Another class's verdict says nothing of how this snapshot stands.
    turns = verdict.turns if verdict.snapshot == match.snapshot else trial.turns_of(trial.found)
    return Tiling(
        trial,
        Tiles([trial.sighting.view.picture(trial.turns)], np.exp(1j * pbti(trial.gray))[None]),
        tiles_of(trial.picture, trial.found, turns),
        tiles_of(snapshot.picture, snapshot.found),
        ranking(names, match.rivals.judge("pbti", trial.sighting, progress).distances, match.index),
        ranking(names, verdict.pbti_distances, match.index),
    )
