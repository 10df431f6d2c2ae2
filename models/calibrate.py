"""Fit the weights behind `confidence`, and write confidence.json. From the repository's root:

    python -m models.calibrate [SUITE...]

Without arguments it uses drawn scenes alone. Each SUITE adds photographs: a folder with `enroll/`, one picture per
class, and `truth.csv`, with a row per object. Its columns are `folder` and `file`, which find the picture, `label`
(empty for a stranger), and `x` and `y`, a point on the object.

It prints how well the probabilities hold, each suite under weights that were fitted without it.
"""

import json
import sys
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from cardcam.folders import MODELS
from cardcam.imaging.arrays import Floats
from cardcam.matching.contest import FINE_FITS
from cardcam.recognition.confidence import caution, probabilities, terms, weighed
from models.contests import Answered, drawn, photographed

DRAWN_FAMILIES = 150
STRANGERS = 1.5  # their weight; users' galleries lack more of what they show than these do
SHRINKAGE = 0.3
BINS = (0, 0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.97, 0.99, 1.001)


def fitted(suites: Mapping[str, Sequence[Answered]]) -> dict[str, float]:
    """Multinomial logistic regression. The contests of a large suite count for less."""
    cases = [
        (each, (150 / max(len(suite), 50)) ** 0.3 * (STRANGERS if each.right is None else 1))
        for suite in suites.values()
        for each in suite
    ]
    names = list(terms(cases[0][0].candidates)[0])
    values, absent = np.zeros((len(cases), FINE_FITS + 1, len(names))), np.full((len(cases), FINE_FITS + 1), -np.inf)
    for row, (contest, _) in enumerate(cases):
        values[row, 1 : len(contest.candidates) + 1] = [list(each.values()) for each in terms(contest.candidates)]
        absent[row, : len(contest.candidates) + 1] = [0, *(-caution(each) for each in contest.candidates)]
    answers = np.eye(FINE_FITS + 1)[[0 if contest.right is None else contest.right + 1 for contest, _ in cases]]
    counts, scales = np.array([weight for _, weight in cases]), values[:, 1].std(axis=0) + 0.05

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = values @ (weights / scales)
        total = np.logaddexp.reduce(odds + absent, axis=1)
        errors = (np.exp(odds + absent - total[:, None]) - answers) * counts[:, None]
        surprise = counts @ (total - (odds * answers).sum(axis=1))
        return surprise + SHRINKAGE * weights @ weights, np.tensordot(errors, values) / scales + 2 * SHRINKAGE * weights

    best = (
        minimize(
            loss,
            np.zeros(len(names)),
            jac=True,
            bounds=[(None if name.endswith("constant") else 0, None) for name in names],
        ).x
        / scales
    )
    return dict(zip(names, best.round(3).tolist(), strict=True))


def left_out(suites: Mapping[str, Sequence[Answered]]) -> dict[str, dict[str, float]]:
    """For each suite, the weights that the others give."""
    return {name: fitted({other: suite for other, suite in suites.items() if other != name}) for name in suites}


def reliability(suites: Mapping[str, Sequence[Answered]], weights: Mapping[str, Mapping[str, float]]) -> str:
    rows = []
    for name, suite in suites.items():
        for contest in suite:
            odds = weighed(contest.candidates, weights[name])
            rows.append((probabilities(odds).max(), odds.argmax() == contest.right))
    said, right = np.array(rows).T
    lines = ["| Confidence | Contests | Mean confidence | Right |", "|---|--:|--:|--:|"]
    for low, high in pairwise(BINS):
        if (within := (said >= low) & (said < high)).any():
            shares = f"{said[within].mean():.1%} | {right[within].mean():.1%}"
            lines.append(f"| {low:g} to {min(high, 1):g} | {within.sum()} | {shares} |")
    return "\n".join(lines)


def main(folders: list[str]) -> None:
    photographs = {folder: list(photographed(Path(folder))) for folder in folders}
    suites = {"drawn": list(drawn(DRAWN_FAMILIES, seed=1)), **photographs}
    (MODELS / "confidence.json").write_text(json.dumps(fitted(suites), indent=2) + "\n", "utf-8")
    if photographs:
        print(reliability(photographs, left_out(suites)))


if __name__ == "__main__":
    main(sys.argv[1:])
