"""How well a gallery and a method do on the user's own labelled pictures."""

from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from cardcam.enrolling.exported import Sample, class_name_for, read_sample
from cardcam.enrolling.labelled import ListedPicture, labelled_pictures
from cardcam.enrolling.layout import Filing, Given
from cardcam.enrolling.subject import find_subject, main_object
from cardcam.enrolling.zips import Zips
from cardcam.errors import CardcamError
from cardcam.gallery.model import Gallery, Snapshot, class_name, take_snapshot
from cardcam.processes import on_threads
from cardcam.progress import Progress, unwatched
from cardcam.recognition.recognizer import Recognizer
from cardcam.teaching.experiments.figure import Figure
from cardcam.teaching.experiments.report import UNKNOWN, Block, Report, Section, Table, confusion_table
from cardcam.wording import counted

MAX_PICTURED = 200  # mistakes of each kind; the CSV file lists them all
MAX_MATRIX_CLASSES = 60  # a deck with its jokers; beyond it, the matrix keeps the classes with the most mistakes

Outcome = Literal["right", "wrong", "unknown"]


@dataclass(frozen=True)
class Trial:
    """The main object of one picture, judged."""

    origin: str
    truth: str
    enrolled: bool
    """Whether the gallery has that class. If not, the right answer is no label."""
    label: str | None
    nearest: str | None
    """None if no object was found."""
    distance: float | None

    @property
    def outcome(self) -> Outcome:
        if self.label == (self.truth if self.enrolled else None):
            return "right"
        return "wrong" if self.label else "unknown"

    def __str__(self) -> str:
        if self.label:
            return f"{self.truth} named {self.label}"
        return f"{self.truth} left unknown (nearest {self.nearest})" if self.nearest else f"{self.truth} not found"


@dataclass(frozen=True)
class Evaluation:
    method: str
    trials: list[Trial]
    figures: dict[Outcome, list[Figure]]
    """Pictures of the mistakes."""

    @property
    def strangers(self) -> list[str]:
        """The folders that are not classes of the gallery."""
        return list(dict.fromkeys(trial.truth for trial in self.trials if not trial.enrolled))

    def rates(self) -> list[tuple[Outcome, int, float]]:
        """Each outcome's count and share."""
        counts = Counter(trial.outcome for trial in self.trials)
        return [(outcome, counts[outcome], counts[outcome] / len(self.trials)) for outcome in get_args(Outcome)]

    def report(self) -> Report:
        shares = ", ".join(f"{share:.1%} {outcome}" for outcome, _, share in self.rates())
        rates: list[Block] = [
            Table(
                ["Outcome", "Pictures", "Share"], [[name, str(n), f"{share:.1%}"] for name, n, share in self.rates()]
            ),
            "The main object of each picture is judged. A picture in which none is found counts as unknown.",
        ]
        if self.strangers:
            rates.append(f"Not in the gallery, so right only if given no label: {', '.join(self.strangers)}.")
        sections = [Section("Rates", rates), Section("Confusion matrix", self._matrix())]
        for outcome, count, _ in self.rates():
            if figures := self.figures.get(outcome):
                more = [f"These are {len(figures)} of {count}."] if count > len(figures) else []
                sections.append(Section("Wrong names" if outcome == "wrong" else "Left unknown", [*more, figures]))
        if unfound := [trial for trial in self.trials if trial.outcome == "unknown" and trial.nearest is None]:
            rows = [[Path(trial.origin).name, trial.truth] for trial in unfound[:MAX_PICTURED]]
            why = "These are not pictured, since a whole frame may show people."
            sections.append(Section("No object found", [why, Table(["Picture", "Class"], rows)]))
        return Report("Evaluation", f"{counted(len(self.trials), 'picture')}, by {self.method}: {shares}.", sections)

    def save(self, folder: Path) -> Path:
        """Write evaluation.csv and evaluation.html, and return the latter."""
        header = ("picture", "truth", "outcome", "label", "nearest", "distance")
        rows = [(t.origin, t.truth, t.outcome, t.label, t.nearest, t.distance) for t in self.trials]
        return self.report().save(folder / "evaluation.html", {folder / "evaluation.csv": [header, *rows]})

    def _matrix(self) -> list[Block]:
        mistakes = Counter(dict.fromkeys((trial.truth for trial in self.trials), 0))
        mistakes.update(trial.truth for trial in self.trials if trial.outcome != "right")
        shown = dict(mistakes.most_common(MAX_MATRIX_CLASSES))
        trials = sorted((trial for trial in self.trials if trial.truth in shown), key=lambda trial: not trial.enrolled)
        table = confusion_table((trial.truth if trial.enrolled else UNKNOWN, trial.label) for trial in trials)
        return [f"The {len(shown)} classes with the most mistakes.", table] if len(shown) < len(mistakes) else [table]


def evaluate(
    recognizer: Recognizer, folder: Path, skip: Callable[[str], None], progress: Progress = unwatched
) -> Evaluation:
    """Judge every picture of a folder that has a subfolder per class. `skip` is told of each that cannot be used."""
    trials = []
    figures: dict[Outcome, list[Figure]] = {"wrong": [], "unknown": []}
    with closing(Zips()) as zips:
        files = labelled_pictures([folder], zips, skip, enrolled=recognizer.gallery.names)
        jobs = ((file.unpacked(), filing) for file, filing in files)
        progress(0, len(files))
        for done, judged in enumerate(on_threads(lambda job: _judged(recognizer, *job), jobs), 1):
            progress(done, len(files))
            if judged.complaint:
                skip(judged.complaint)
            if trial := judged.trial:
                trials.append(trial)
                if judged.mistaken and trial.outcome != "right" and len(figures[trial.outcome]) < MAX_PICTURED:
                    figures[trial.outcome].append(_figure(judged.mistaken, trial))
    return Evaluation(recognizer.method, trials, figures)


class _Judged(NamedTuple):
    complaint: str | None
    trial: Trial | None = None
    mistaken: Snapshot | None = None
    """Only the object and its margin: reports are passed on, and frames have faces in them."""


def _judged(recognizer: Recognizer, file: ListedPicture, filing: Filing) -> _Judged:
    try:
        sample = read_sample(file)
        truth = _truth(file, filing, sample, recognizer.gallery)
    except CardcamError as error:
        return _Judged(str(error))
    found = (find_subject if recognizer.things else main_object)(sample.picture, sample.opaque)
    seen = recognizer.identify(sample.picture, found) if found else None
    answer = (seen.label, seen.nearest, seen.distance) if seen else (None, None, None)
    trial = Trial(file.origin, truth, truth in recognizer.gallery.by_name, *answer)
    mistaken = take_snapshot(sample.picture, seen.found) if seen and trial.outcome != "right" else None
    return _Judged(sample.left_out, trial, mistaken)


def _truth(file: ListedPicture, filing: Filing, sample: Sample, gallery: Gallery) -> str:
    """The gallery settles what the layout leaves open: monday/QH and tuesday/QH are both QH, if it has that class."""
    if sample.exported_as:
        return class_name_for(file, sample.exported_as)
    parts = filing.path.parts
    readings = [" ".join(parts[-depth:]) for depth in (filing.depth, 1, 2)]
    if not filing.by_folder:
        readings.append(filing.path.parent.name)
    for reading in readings:
        with suppress(CardcamError):
            if (name := class_name(reading)) in gallery.by_name:
                return name
    if not filing.by_folder and file.given is not Given.ZIP:
        raise CardcamError(f"{file.origin} has no class; move it into a subfolder named after what it shows.")
    return class_name_for(file, filing.label)


def _figure(snapshot: Snapshot, trial: Trial) -> Figure:
    return Figure.of(snapshot.load(), f"{trial}: {Path(trial.origin).name}")
