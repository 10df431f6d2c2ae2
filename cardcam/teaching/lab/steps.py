"""The default method's steps on one object, and what each gave: outline, tiles, ranking, fit and judge."""

from dataclasses import dataclass

from cardcam.errors import CardcamError
from cardcam.imaging.geometry import box_around
from cardcam.progress import Progress
from cardcam.recognition.method import Sighting
from cardcam.recognition.verifier import Verifier
from cardcam.teaching.lab.insides import Outlines, Tiles, first_distances, outlines_in, tiles_of, without_pbtis
from cardcam.teaching.lab.ranking import Place, ranking
from cardcam.teaching.lab.trial import Trial
from cardcam.teaching.lab.verification import Verification, pictured


@dataclass(frozen=True, eq=False)
class Steps:
    """A step that was never reached, or is switched off, is None or empty."""

    trial: Trial
    outlines: Outlines
    tiles: Tiles | None
    by_pbtis: list[Place]
    first_ranking: list[Place]
    """Before anything is fitted."""
    after_fit: list[Place]
    """As the Live page plots them."""
    verification: Verification | None
    obstacle: str
    """Why it stopped short, if it did."""


def steps(trial: Trial, progress: Progress, *, pbtis: bool = True) -> Steps:
    found, match = trial.found, trial.specimen.match
    outlines, verdict, tiles = outlines_in(trial.picture, found), None, None
    by_pbtis: list[Place] = []
    first = last = by_pbtis
    if match and found and outlines.chosen:
        rivals, verifier = match.rivals, match.rivals.recognizer("verified", progress).classifier
        assert isinstance(verifier, Verifier)
        verifier = verifier if pbtis else without_pbtis(verifier)
        verdict = trial.verdict(progress) if pbtis else verifier.judge(Sighting(trial.picture, found))
        assert verdict is not None
        before_fit = map(rivals.per_class, first_distances(verifier, trial.picture, outlines.chosen))
        by_pbtis, first, last = (
            ranking(rivals.gallery.names, distances, match.index) for distances in (*before_fit, verdict.distances)
        )
    if pbtis and found and outlines.chosen:
        corners = box_around(found.outline) if found.corners is None else found.corners
        tiles = tiles_of(trial.picture, outlines.chosen, corners[verdict.turns if verdict else 0])
    try:
        checked, obstacle = pictured(trial, verdict), ""
    except CardcamError as error:
        checked, obstacle = None, str(error)
    return Steps(trial, outlines, tiles, by_pbtis if pbtis else [], first, last, checked, obstacle)
