"""How well a calibration's probabilities hold, for each kind of gallery."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from cardcam.recognition.confidence import NAMING_CONFIDENCE, Calibration, probabilities, terms
from models.contests import Answered
from models.drawing.trials import GALLERIES

BINS = (0, 0.1, 0.4, 0.7, 0.9, 0.97, 1)


@dataclass(frozen=True)
class Outcome:
    """The surest reading of one object, or of one picture's clutter."""

    gallery: str
    confidence: float
    is_right: bool
    could_be_named: bool
    """Whether its own class was among the candidates."""


def outcomes(contests: Sequence[Answered], calibration: Calibration) -> list[Outcome]:
    places: dict[tuple[str, str], list[tuple[float, bool, bool]]] = {}
    for each in contests:
        chances = probabilities(calibration.log_odds(*terms(each.candidates)))
        reading = float(chances.max()), int(chances.argmax()) == each.right, each.right is not None
        places.setdefault((each.gallery, each.place), []).append(reading)
    return [Outcome(gallery, *max(own)[:2], any(each[2] for each in own)) for (gallery, _), own in places.items()]


def reliability_table(results: Sequence[Outcome]) -> str:
    """Per range of confidence: its mean in %, how many % were right, and of how many."""

    def cell(gallery: str, low: float, high: float) -> str:
        within = [each for each in results if each.gallery == gallery and low < each.confidence <= high]
        if not within:
            return ""
        said, right = 100 * np.mean([(each.confidence, each.is_right) for each in within], axis=0)
        return f"{said:.1f} → {right:.1f} of {len(within)}"

    rows = {f"{low:g} to {high:g}": [cell(each, low, high) for each in GALLERIES] for low, high in pairwise(BINS)}
    return _table("Confidence", rows)


def naming_table(results: Mapping[str, Sequence[Outcome]]) -> str:
    """Per set: the objects that are named rightly, of those whose class was fitted; and the wrong names, of all."""

    def cell(own: list[Outcome]) -> str:
        named = [each.is_right for each in own if each.confidence >= NAMING_CONFIDENCE]
        return f"{sum(named)} of {sum(each.could_be_named for each in own)}; {named.count(False)} of {len(own)} wrong"

    rows = {
        name: [cell([each for each in own if each.gallery == gallery]) for gallery in GALLERIES]
        for name, own in results.items()
    }
    return _table("Named", rows)


def _table(title: str, rows: Mapping[str, Sequence[str]]) -> str:
    lines = [[title, *GALLERIES], ["---", *len(GALLERIES) * ["--:"]], *([name, *cells] for name, cells in rows.items())]
    return "\n".join("| " + " | ".join(line) + " |" for line in lines)
