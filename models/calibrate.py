"""Fit the weights behind `confidence`, and write confidence.json. From the repository's root:

    python -m models.calibrate [SET...]

It holds real contests over the drawn benchmark, and over each SET of labelled photographs (see `photographs.py`), and
keeps them in the work folder. Empty that after any change to the recognizer.

It prints how well the probabilities hold. Every figure is held out: each set, and each quarter of the drawn families,
is judged by weights that were fitted without it.
"""

import argparse
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from cardcam.folders import MODELS
from cardcam.imaging.arrays import Floats, Integers
from cardcam.recognition.confidence import CIRCUMSTANCES, EVIDENCE, LEADS, Calibration, terms
from models.contests import FAMILIES, Answered, drawn, kept, photographed
from models.reliability import Outcome, naming_table, outcomes, reliability_table

SEED, DRAWN_PARTS = 1, 4
STRANGERS = {"whole": 1, "half": 1.5, "three": 2}
"""The weight of a contest that "unknown" should win. The smaller a gallery, the more of what it is shown it lacks."""
DRAWN = 0.55  # the weight of a drawn contest; drawn twins differ more plainly than real ones
SHRINKAGE = 0.8  # of each weight toward the same in all circumstances
PLACES = 3  # decimals


@dataclass(frozen=True)
class Table:
    """Contests as arrays, with a row for each candidate."""

    evidence: Floats
    circumstances: Floats
    contest: Integers
    is_right: Floats

    @classmethod
    def of(cls, contests: Sequence[Answered]) -> "Table":
        evidence, circumstances = map(np.concatenate, zip(*(terms(each.candidates) for each in contests), strict=True))
        numbers = np.repeat(np.arange(len(contests)), [len(each.candidates) for each in contests])
        is_right = [place == each.right for each in contests for place in range(len(each.candidates))]
        return cls(evidence, circumstances, numbers, np.array(is_right, float))


def fitted(contests: Sequence[Answered]) -> Calibration:
    """The weights under which the right answers are likeliest."""
    table = Table.of(contests)
    usual, count = table.evidence.mean(axis=0), table.circumstances.shape[1]
    evidence, circumstances = table.evidence - usual, table.circumstances
    importance = np.array([each.weight * (STRANGERS[each.gallery] if each.right is None else 1) for each in contests])

    def unpacked(numbers: Floats) -> Calibration:
        return Calibration(usual, *np.split(numbers.reshape(-1, count), [len(usual)]))

    def loss(numbers: Floats) -> tuple[float, Floats]:
        trial = unpacked(numbers)
        odds = np.minimum(trial.log_odds(table.evidence, circumstances), 50)
        totals = 1 + np.bincount(table.contest, np.exp(odds))
        surprise = importance @ (np.log(totals) - np.bincount(table.contest, odds * table.is_right))
        errors = ((np.exp(odds) / totals[table.contest] - table.is_right) * importance[table.contest])[:, None]
        slopes = np.hstack([expit(circumstances @ trial.weights.T) * evidence, circumstances])
        gradient = ((errors * slopes).T @ circumstances).ravel()
        return surprise + shrinkage @ numbers**2, gradient + 2 * shrinkage * numbers

    shrinkage = SHRINKAGE * np.tile([0.1, *(count - 1) * [1]], len(usual) + count)
    return unpacked(minimize(loss, np.zeros(len(shrinkage)), jac=True, method="L-BFGS-B", tol=1e-7).x)


def held_out(sets: Mapping[str, Sequence[Answered]]) -> dict[str, list[Outcome]]:
    """Each set's outcomes under the weights that the others give."""
    return {
        name: outcomes(own, fitted([each for other in sets.values() if other is not own for each in other]))
        for name, own in sets.items()
    }


def written(calibration: Calibration) -> str:
    """As JSON, a row to a line."""
    evidence, circumstances = [*EVIDENCE, *(f"lead in {name}" for name in LEADS)], ["always", *CIRCUMSTANCES]
    tables = []
    for name, rows in {"usual": evidence, "weights": evidence, "prior": circumstances}.items():
        values = getattr(calibration, name).round(PLACES).tolist()
        lines = (f"    {json.dumps(row)}: {json.dumps(value)}" for row, value in zip(rows, values, strict=True))
        tables.append(f'  "{name}": {{\n' + ",\n".join(lines) + "\n  }")
    return "{\n" + ",\n".join(tables) + "\n}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", nargs="*", type=Path, metavar="SET")
    parser.add_argument("--work", type=Path, default=MODELS / "work")
    chosen = parser.parse_args()
    cv2.setNumThreads(1)

    families = [
        kept(chosen.work / f"drawn-{SEED}-{number}.json", drawn(SEED, number)) for number in range(len(FAMILIES))
    ]
    parts = {
        f"drawn {part}": [replace(each, weight=DRAWN) for own in families[part::DRAWN_PARTS] for each in own]
        for part in range(DRAWN_PARTS)
    }
    photographs = {each.name: kept(chosen.work / f"{each.name}.json", photographed(each)) for each in chosen.sets}
    everything = [each for own in (parts | photographs).values() for each in own]
    (MODELS / "confidence.json").write_text(written(fitted(everything)), "utf-8")

    results = held_out(parts | photographs)
    for title, names in (("Drawn", parts), ("Photographs", photographs)):
        if names:
            print(title, reliability_table([each for name in names for each in results[name]]), sep="\n\n", end="\n\n")
    print(naming_table(results))


if __name__ == "__main__":
    main()
