"""Four distances to the same views, as one degradation grows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cardcam.imaging.arrays import Floats
from cardcam.imaging.view import each_turn
from cardcam.progress import Progress
from cardcam.teaching.lab.conditions import Conditions, Knob
from cardcam.teaching.lab.rivals import nearest_other
from cardcam.teaching.lab.trial import Specimen, Trial

CONTENDERS = ("pixels", "momi", "pbti", "verified")
STEPS = 11  # along a knob's range


@dataclass(frozen=True, eq=False)
class Standing:
    """One distance's opinion of one trial."""

    own: float
    """To the best class of the undegraded picture."""
    other: float
    """To the nearest of the rest; infinite if there is none."""
    nearest: str
    """The class that it favors. For `verified`, that is the likeliest, which need not have the least distance."""
    favors_own: bool
    refused: bool = False
    """Whether `verified` would answer "unknown". The others are judged by the nearest class alone, as in the paper."""
    limit: float = np.inf
    """Beyond this, it refuses."""

    @property
    def right(self) -> bool:
        return self.favors_own and not self.refused


Standings = dict[str, Standing]
"""By contender. One that needs the object found, when it was not, is missing."""


@dataclass(frozen=True, eq=False)
class Sweep:
    specimen: Specimen
    others: Conditions
    """The other knobs, with this one at its lowest."""
    knob: Knob
    values: Floats
    standings: list[Standings]

    def curves(self, contender: str) -> Floats:
        """3 × STEPS: the distances to the own class and to the nearest other, and the limit; NaN for none."""
        each = (at.get(contender) for at in self.standings)
        points = np.array([(one.own, one.other, one.limit) if one else 3 * (np.nan,) for one in each])
        return np.where(np.isfinite(points), points, np.nan).T

    @cached_property
    def holds(self) -> dict[str, list[bool]]:
        """By contender, whether it is right at each value."""
        return {name: [name in at and at[name].right for at in self.standings] for name in CONTENDERS}


@dataclass(frozen=True, eq=False)
class Contest:
    trial: Trial
    now: Standings
    sweep: Sweep


def contest(trial: Trial, progress: Progress, *, knob: Knob, earlier: Sweep | None = None) -> Contest:
    """While only `knob` moves, the `earlier` sweep stays true, and only the present standings are computed."""
    now = standings(trial, progress)
    others = trial.conditions.changed(knob.field, knob.low)
    if earlier and (earlier.specimen, earlier.others, earlier.knob) == (trial.specimen, others, knob):
        return Contest(trial, now, earlier)
    values = np.linspace(knob.low, knob.high, STEPS)
    swept: list[Standings] = []
    for value in values.tolist():
        progress(len(swept), STEPS)
        swept.append(standings(Trial(trial.specimen, others.changed(knob.field, value)), progress))
    return Contest(trial, now, Sweep(trial.specimen, others, knob, values, swept))


def standings(trial: Trial, progress: Progress) -> Standings:
    match, found = trial.match, {}

    def standing(distances: Floats, favorite: int | None = None) -> Standing:
        rival = nearest_other(distances, match.index)
        own, other = float(distances[match.index]), np.inf if rival is None else float(distances[rival])
        name = match.rivals.gallery.names[distances.argmin() if favorite is None else favorite]
        return Standing(own, other, name, own <= other if favorite is None else favorite == match.index)

    if trial.outlined:
        found["pixels"] = standing(_pixel_distances(trial, progress))
        for method in ("momi", "pbti"):
            found[method] = standing(match.rivals.judge(method, trial.sighting, progress).distances)
    if verdict := trial.verdict(progress):
        judged = standing(verdict.distances, verdict.nearest)
        found["verified"] = replace(judged, refused=not verdict.accepted, limit=verdict.limit)
    return found


def _pixel_distances(trial: Trial, progress: Progress) -> Floats:
    """The root mean square difference of the gray views, at the best of four turns."""
    rivals = trial.match.rivals
    known = rivals.grays(progress)
    squares = [np.square(known - each).mean(axis=(1, 2)) for each in each_turn(trial.gray)]
    return rivals.per_class(np.sqrt(np.min(squares, axis=0)))
