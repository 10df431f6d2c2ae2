"""The default method's steps on one object: propose, measure the tiles, rank, fit and judge."""

from dataclasses import dataclass

from cardcam.errors import CardcamError
from cardcam.progress import Progress
from cardcam.teaching.lab.insides import Offers, Tiles, offers_in, tiles_of
from cardcam.teaching.lab.ranking import Place, ranking
from cardcam.teaching.lab.trial import Trial
from cardcam.teaching.lab.verification import Verification, pictured


@dataclass(frozen=True, eq=False)
class Steps:
    """A step that was never reached is None, or empty."""

    trial: Trial
    offers: Offers
    tiles: Tiles | None
    ranking: list[Place]
    verification: Verification | None
    obstacle: str
    """Why it stopped short, if it did."""


def steps(trial: Trial, progress: Progress) -> Steps:
    verdict = trial.verdict(progress) if trial.specimen.match else None
    tiles = tiles_of(trial.picture, trial.found, verdict.turns if verdict else 0) if trial.found else None
    places = ranking(trial.match.rivals.gallery.names, verdict.distances, verdict.nearest) if verdict else []
    try:
        checked, obstacle = pictured(trial, verdict), ""
    except CardcamError as error:
        checked, obstacle = None, str(error)
    return Steps(trial, offers_in(trial.picture), tiles, places, checked, obstacle)
