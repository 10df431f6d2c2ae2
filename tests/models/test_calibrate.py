"""The calibration finds the probabilities that contests were made with, and writes what the recognizer reads."""

import json

import numpy as np
import pytest

from cardcam.folders import MODELS
from cardcam.recognition import confidence
from cardcam.recognition.confidence import CIRCUMSTANCES, EVIDENCE, calibration, probabilities, terms
from models.calibrate import fitted, written
from models.contests import Answered

MIDDLING = {name: sum(ends) / 2 for name, ends in (CIRCUMSTANCES | EVIDENCE).items()}


def chance(weights, **measured):
    return probabilities(weights.log_odds(*terms([MIDDLING | measured])))[0]


def test_a_judge_that_counts_only_for_parts_is_found_out():
    rng, contests = np.random.default_rng(0), []
    for judge, part in zip(rng.uniform(-4, 4, 3000), rng.integers(2, size=3000), strict=True):
        is_right = rng.random() < 1 / (1 + np.exp(-judge * part))
        contests.append(Answered("whole", [MIDDLING | {"judge": judge, "part": part}], 0 if is_right else None, ""))
    weights = fitted(contests)
    assert chance(weights, judge=2, part=1) == pytest.approx(1 / (1 + np.exp(-2)), abs=0.04)
    assert chance(weights, judge=2, part=0) == pytest.approx(0.5, abs=0.08)


def test_the_shipped_file_is_as_the_command_writes_it():
    text = (MODELS / "confidence.json").read_text("utf-8")
    assert written(calibration()) == text
    assert list(json.loads(text)["weights"])[: len(EVIDENCE)] == list(EVIDENCE)


@pytest.mark.parametrize("name", sorted(EVIDENCE.keys() - CIRCUMSTANCES.keys()))
def test_better_evidence_never_lowers_a_confidence(name):
    worst, best = (chance(confidence.calibration(), **{name: end}) for end in EVIDENCE[name])
    assert worst < best
