"""Four distances to the same views, as one degradation grows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cardcam.imaging.arrays import Floats
from cardcam.imaging.view import SIDE
from cardcam.progress import Progress
from cardcam.recognition.method import MethodOptions
from cardcam.recognition.methods import momi, pbti
from cardcam.recognition.nearest import Invariants
from cardcam.teaching.lab.conditions import Conditions, Knob
from cardcam.teaching.lab.rivals import nearest_other
from cardcam.teaching.lab.trial import Specimen, Trial

FEATURES = {
    "pixels": Invariants("pixels", lambda gray: gray.reshape(*gray.shape[:-2], -1) / SIDE),  # root mean square
    "momi": momi.invariants(MethodOptions()),
    "pbti": pbti.invariants(MethodOptions()),
}
CONTENDERS = (*FEATURES, "verified")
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

    def wrong_spans(self, contender: str) -> list[tuple[float, float]]:
        """The stretches of the knob in which it is wrong. Each ends halfway to a step at which it is right."""
        edges = np.r_[self.values[0], (self.values[:-1] + self.values[1:]) / 2, self.values[-1]]
        wrong = np.logical_not([True, *self.holds[contender], True])
        return [(start, end) for start, end in edges[np.flatnonzero(np.diff(wrong))].reshape(-1, 2).tolist()]

    def curves(self, contender: str) -> Floats:
        """3 × steps: the distances to the own class and to the nearest other, and the limit; NaN for none."""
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

    @cached_property
    def plotted(self) -> Sweep:
        """The sweep with the present value among its steps, so that a plot cannot contradict the present answer."""
        value = getattr(self.trial.conditions, self.sweep.knob.field)
        at = dict(zip(self.sweep.values.tolist(), self.sweep.standings, strict=True)) | {value: self.now}
        return replace(self.sweep, values=np.array(sorted(at), float), standings=[at[each] for each in sorted(at)])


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
        for name, invariants in FEATURES.items():
            found[name] = standing(match.rivals.distances(invariants, trial.tried, progress))
    if verdict := trial.verdict(progress):
        judged = standing(verdict.distances, verdict.nearest)
        found["verified"] = replace(judged, refused=not verdict.accepted, limit=verdict.limit)
    return found
