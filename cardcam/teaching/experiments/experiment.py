"""What every experiment is given, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from cardcam.imaging.arrays import Floats, Integers
from cardcam.progress import Progress
from cardcam.recognition.nearest import Distance
from cardcam.teaching.experiments.report import Note, Report, Section

PAPER_COUNTS = (10, 18)  # invariants; in every family the 10 are the first of the 18
MOMI_CAVEAT = (
    "The papers do not say how MOMIs are normalized, and the choice changes their accuracy. "
    "Here each is divided by m00 (N/2)^(p+q), where N is the image's side."
)


@dataclass(frozen=True)
class Request:
    quick: bool = False
    """Fewer repeats of the same protocol."""
    seed: int = 0
    own: Path | None = None
    """The user's own material, for an experiment that takes some."""
    skip: Callable[[str], None] = lambda sentence: None
    """Is told of each of the user's files that cannot be used."""


@dataclass(frozen=True)
class Measurement:
    method: str
    invariants: int | None
    setting: dict[str, Any]
    value: float
    unit: str = "%"
    paper: float | None = None
    """The paper's value, where it prints one."""

    def record(self) -> dict[str, Any]:
        """One line of `cardcam experiment --json`."""
        return vars(self) | {"value": float(f"{self.value:.5g}")}


@dataclass(frozen=True)
class Findings:
    name: str
    """The stem of its files."""
    measurements: Sequence[Measurement]
    report: Report
    details: dict[str, Sequence[Sequence[object]]] = field(default_factory=dict)
    """Further tables to save, by name, each with its header first."""

    def save(self, folder: Path) -> Path:
        """Write the CSV files and the HTML report, and return the report's path."""
        keys = list(dict.fromkeys(key for each in self.measurements for key in each.setting))
        header = ["method", "invariants", *keys, "value", "unit", "paper"]
        rows = [
            [m.method, m.invariants, *map(m.setting.get, keys), m.record()["value"], m.unit, m.paper]
            for m in self.measurements
        ]
        details = {folder / f"{self.name}-{name}.csv": table for name, table in self.details.items()}
        return self.report.save(folder / f"{self.name}.html", {folder / f"{self.name}.csv": [header, *rows], **details})


Run = Callable[[Request, Progress], Findings]


@dataclass(frozen=True)
class Claim:
    """Something a paper says, checked against this very run."""

    paper: str
    here: str
    holds: bool


def beside_the_paper(*claims: Claim) -> Section:
    blocks = [
        f"✓ The paper: {claim.paper} Here: {claim.here}"
        if claim.holds
        else Note(f"We disagree. The paper: {claim.paper} Here: {claim.here}")
        for claim in claims
    ]
    return Section("Beside the paper", blocks)


def values(measurements: Sequence[Measurement], method: str, invariants: int | None = None, **setting: Any) -> Floats:
    """The values of one method, in the order measured, where the setting has these entries."""
    chosen = (m for m in measurements if m.method == method and invariants in (None, m.invariants))
    return np.array([m.value for m in chosen if setting.items() <= m.setting.items()])


def nearest(shown: Floats, enrolled: Floats, distance: Distance) -> Integers:
    """For features [..., n], the index of the nearest row of `enrolled`."""
    return np.asarray(distance(shown[..., None, :], enrolled).argmin(axis=-1))
