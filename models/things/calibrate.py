"""Fit the weights behind a solid thing's confidence, and write thing_confidence.json. From the repository's root:

    python -m models.things.calibrate SUITE...

A SUITE is a folder of photographs: `enroll/`, with a picture or folder per class, and `truth.csv`, with a row per
object. Its columns are `folder` and `file`, which find the picture, `label` (empty for a stranger), and `x` and `y`,
a point on the object. It prints each suite's figures under weights that were fitted without that suite.
"""

import json
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from cardcam.imaging.arrays import Floats
from cardcam.things.confidence import WEIGHTS, printedness, terms
from cardcam.things.index import CANDIDATES
from models.things.trials import Case, Trial, nearest_embedding, trials_of

SHRINKAGE = 1.0  # on terms of unit spread
LEAST_SPREAD = 0.02  # a term that the suites hardly exercise must not get a wild weight
SMALLER_GALLERY = 0.4  # the weight of its cases
# The weight of strangers. The smaller galleries make most things strangers, while people mostly show what they have
# enrolled; but a product's twins stand on the same shelf.
STRANGERS, PRINTED_STRANGERS = 0.3, 2.0


def fitted(trials: Sequence[Trial]) -> dict[str, float]:
    """Multinomial logistic regression, with "unknown" as one answer. No weight but the constants is negative."""
    cases = [
        (case, _weight(case) * (1 if trial.is_full else SMALLER_GALLERY)) for trial in trials for case in trial.cases
    ]
    names = list(terms(cases[0][0].measurements)[0])
    values, absent = np.zeros((len(cases), CANDIDATES + 1, len(names))), np.full((len(cases), CANDIDATES + 1), -np.inf)
    for row, (case, _) in enumerate(cases):
        values[row, 1 : len(case.names) + 1] = [list(each.values()) for each in terms(case.measurements)]
        absent[row, : len(case.names) + 1] = 0
    answers = np.eye(CANDIDATES + 1)[[0 if case.right is None else case.right + 1 for case, _ in cases]]
    counts, spreads = np.array([weight for _, weight in cases]), values[:, 1].std(axis=0)

    is_constant = np.array([name.endswith("constant") for name in names])

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = values @ (weights / scales)
        total = np.logaddexp.reduce(odds + absent, axis=1)
        errors = (np.exp(odds + absent - total[:, None]) - answers) * counts[:, None]
        penalty = SHRINKAGE * weights * ~is_constant
        surprise = counts @ (total - (odds * answers).sum(axis=1))
        return surprise + penalty @ weights, np.tensordot(errors, values) / scales + 2 * penalty

    scales, bounds = (
        np.where(is_constant, 0.1, np.maximum(spreads, LEAST_SPREAD)),
        [(None if each else 0, None) for each in is_constant],
    )
    best = minimize(loss, np.zeros(len(names)), jac=True, bounds=bounds, options={"ftol": 1e-12}).x / scales
    return dict(zip(names, best.round(3).tolist(), strict=True))


def _weight(case: Case) -> float:
    as_stranger = np.interp(printedness(case.measurements), (0, 1), (STRANGERS, PRINTED_STRANGERS))
    return case.weight * (float(as_stranger) if case.right is None else 1)


def report(suites: Mapping[Path, Sequence[Trial]]) -> None:
    print(
        f"{'suite':10}{'gallery':10}{'enrolled':>9}{'strangers':>10}{'right':>7}{'wrong':>7}   whole-picture embedding"
    )
    for folder, trials in suites.items():
        weights = fitted([each for other in suites if other != folder for each in suites[other]])
        for trial in trials:
            counts = (*trial.shown, *trial.score(weights))
            line = "{:10}{:10}{:9}{:10}{:7}{:7}".format(folder.name, trial.gallery, *counts)
            print(line + ("   {} right, {} wrong".format(*nearest_embedding(trial)) if trial.is_full else ""))


def main(folders: Sequence[str]) -> None:
    if len(folders) < 2:
        sys.exit(__doc__)
    suites = {folder: list(trials_of(folder)) for folder in map(Path, folders)}
    report(suites)
    WEIGHTS.write_text(json.dumps(fitted([each for trials in suites.values() for each in trials]), indent=1) + "\n")


if __name__ == "__main__":
    main(sys.argv[1:])
