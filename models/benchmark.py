"""Score the recognizer on drawn scenes that no weight was fitted on. From the repository's root:

    python -m models.benchmark [FAMILIES]

It needs no photographs. Its scenes are far harsher than most real ones, so its figures serve to compare two versions.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from cardcam.recognition.recognizer import Recognizer
from cardcam.recognition.result import Result
from cardcam.recognition.tracker import Tracker
from models.drawing.trials import GALLERIES, Trial, View

SEED = 2  # the calibration has another
FAMILIES, VIEWS = 40, 16
MOSTLY_SHOWN = 0.7  # share; an object that shows less need not be named

Scores = dict[tuple[str, str], Counter[str]]
"""By gallery and kind of view: the objects that were `shown`, `wanted`, and named `right`, and the `wrong` names."""


def scored(trials: Iterable[Trial], views: int) -> Scores:
    """Ask each kind of gallery of each family so many views, and a clip."""
    scores: Scores = defaultdict(Counter)
    for trial in trials:
        recognizer = None
        for gallery, size in GALLERIES.items():
            recognizer, tracker = Recognizer(trial.gallery(size), earlier=recognizer), Tracker()
            recognizer.things = None  # so that the figures are the same with and without the backbone
            for view in [*(trial.view(size) for _ in range(views)), *trial.clip(size)]:
                result = recognizer.recognize(view.picture, tracker if view.kind == "clip" else None)
                scores[gallery, view.kind].update(score(result, view))
    return scores


def score(result: Result, view: View) -> Counter[str]:
    named = [each for each in result.objects if each.label]
    hits = {
        (place, label)
        for place, each in enumerate(named)
        for label in view.labels
        if label.name == each.label and each.found.contains(*label.point)
    }
    wanted = {each for each in view.labels if each.name in result.gallery.by_name and each.visible > MOSTLY_SHOWN}
    return Counter(
        shown=max(len(view.labels), 1),
        wanted=len(wanted),
        right=len(wanted & {label for _, label in hits}),
        wrong=len(named) - len({place for place, _ in hits}),
    )


def table(scores: Scores) -> str:
    """% right of the enrolled objects that mostly show / % wrong of everything shown."""
    lines = ["| Views | " + " | ".join(GALLERIES) + " |", "|---|" + "--:|" * len(GALLERIES)]
    for kind in sorted({kind for _, kind in scores}):
        cells = [_cell(scores[gallery, kind]) for gallery in GALLERIES]
        lines.append(f"| {kind} | " + " | ".join(cells) + " |")
    return "\n".join(lines)


def _cell(counts: Counter[str]) -> str:
    right = f"{100 * counts['right'] / counts['wanted']:.1f}" if counts["wanted"] else "–"
    return f"{right} / {100 * counts['wrong'] / max(counts['shown'], 1):.1f} of {counts['shown']}"


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else FAMILIES
    print(table(scored((Trial.any(np.random.default_rng([SEED, each])) for each in range(count)), VIEWS)))
