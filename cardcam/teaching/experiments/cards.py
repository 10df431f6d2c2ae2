"""The phase paper's third experiment: ten similar playing cards, blurred past reading (its Table 1)."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from cardcam.enrolling.subject import main_object
from cardcam.errors import CardcamError
from cardcam.gallery.model import Gallery, GalleryClass, take_snapshot
from cardcam.imaging.arrays import Light, Picture
from cardcam.imaging.light import to_gray, to_light
from cardcam.imaging.view import flatten
from cardcam.progress import Progress
from cardcam.recognition.recognizer import Recognizer
from cardcam.sources.demo.art import PICTURE_NAMES
from cardcam.sources.demo.table import render
from cardcam.teaching.experiments.blur_invariants import answers
from cardcam.teaching.experiments.card_run.folder import CardRun
from cardcam.teaching.experiments.card_run.shots import BLURRED_KINDS, SHOT_SIDE, Slot, Square, slots
from cardcam.teaching.experiments.card_run.staging import DEFOCUS, GROWTH, MOTION, TURN, staged
from cardcam.teaching.experiments.card_run.symmetry import asymmetry, symmetry_warning
from cardcam.teaching.experiments.charts import beside_paper_chart
from cardcam.teaching.experiments.experiment import MOMI_CAVEAT, Claim, Findings, Measurement, Request, beside_the_paper
from cardcam.teaching.experiments.figure import Figure
from cardcam.teaching.experiments.report import Block, Note, Report, Section, Table, confusion_table
from cardcam.wording import counted

PAPER_SIDE = 130
PAPER: dict[tuple[str, int | None], float] = {("pbti", 18): 95, ("pbti", 10): 73, ("momi", 18): 48, ("momi", 10): 45}
FLATTENED = {"pbti": ("pbti-flattened", 18), "verified": ("verified", None)}
_BLACK_CLOTH = (14, 14, 14)
_FIGURE_WIDTH = 116


@dataclass(frozen=True)
class _Shots:
    cards: tuple[str, ...]
    pictures: dict[Slot, Picture]
    """Every blurred shot here has its card's sharp one."""
    simulated: set[Slot]
    origin: Block

    @property
    def sharp(self) -> list[Slot]:
        return [slot for slot in self.pictures if slot.kind == "sharp"]

    @property
    def blurred(self) -> list[Slot]:
        return [slot for slot in self.pictures if slot.kind != "sharp"]

    def caption(self, slot: Slot) -> str:
        take = "" if slot.kind == "sharp" else f" {slot.take}"
        return f"{self.cards[slot.card]}, {slot.kind}{take}{' (simulated)' if slot in self.simulated else ''}"


@dataclass(frozen=True)
class _Column:
    """One method's answers to the blurred shots."""

    method: str
    invariants: int | None
    nearest: dict[Slot, str | None]
    """None where no card was found."""
    labels: dict[Slot, str | None] | None = None
    """From a method that may answer "unknown"."""

    @property
    def title(self) -> str:
        own = {"pbti-flattened": "pbti, flattened", "verified": "verified"}
        return own.get(self.method, f"{self.method.upper()}s {self.invariants}")


def run(request: Request, progress: Progress) -> Findings:
    shots = _replayed(CardRun.open(request.own), request.skip) if request.own else _simulated(request.seed, progress)
    columns = _paper_columns(shots)
    gallery, warning = _gallery(shots)
    columns += [_flattened_column(shots, gallery, method, progress) for method in FLATTENED]

    measured = [
        Measurement(c.method, c.invariants, {}, _share(shots, c.nearest), paper=PAPER.get((c.method, c.invariants)))
        for c in columns
    ]
    header = ["shot", "card", "kind", "simulated", *(column.title for column in columns)]
    rows = [
        [slot.stem, shots.cards[slot.card], slot.kind, slot in shots.simulated, *(c.nearest[slot] for c in columns)]
        for slot in shots.blurred
    ]
    return Findings("cards", measured, _report(shots, columns, measured, warning), {"shots": [header, *rows]})


def _simulated(seed: int, progress: Progress) -> _Shots:
    rng = np.random.default_rng(seed)
    wanted, pictures = slots(len(PICTURE_NAMES)), {}
    for done, slot in enumerate(wanted):
        progress(done, 3 * len(wanted))
        card = staged(PICTURE_NAMES[slot.card], slot, Square(0, 0, SHOT_SIDE), rng)
        pictures[slot] = render([card], (SHOT_SIDE,) * 2, background=_BLACK_CLOTH, seed=int(rng.integers(1 << 16)))
    origin = Note(
        f"These shots are simulated (seed {seed}): the demo's picture cards, placed to within {TURN:g}° and "
        f"{GROWTH:.0%} in size, smeared over {MOTION[0]} to {MOTION[1]} card widths or defocused with a radius of "
        f"{DEFOCUS[0]} to {DEFOCUS[1]}. The paper's were photographs, which are harder. The guided run in the "
        "window takes real ones."
    )
    return _Shots(PICTURE_NAMES, pictures, set(wanted), origin)


def _replayed(saved: CardRun, skip: Callable[[str], None]) -> _Shots:
    pictures: dict[Slot, Picture] = {}
    for slot in saved.slots:
        if slot in saved.shots and (slot.kind == "sharp" or Slot(slot.card) in pictures):
            try:
                pictures[slot] = saved.picture(slot)
            except CardcamError as error:
                skip(str(error))
    simulated = {slot for slot in pictures if saved.shots[slot].simulated}
    told = f"These are {len(pictures)} of the {len(saved.slots)} shots of the run “{saved.folder.resolve().name}”."
    if saved.demo:
        told += " All are simulated: the run was taken with the demo."
    elif simulated:
        told += f" The blur of {len(simulated)} of them is simulated, on top of sharp photographs, which is easier."
    shots = _Shots(saved.cards, pictures, simulated, Note(told) if simulated else told)
    if len(shots.sharp) < 2 or not shots.blurred:
        raise CardcamError(f"The run in {saved.folder} has too few shots to score; resume it in the window.")
    return shots


def _as_in_the_paper(light: Light) -> Light:
    """130 × 130 gray, not flattened. The cloth's level is taken off, since moments assume black."""
    gray = cv2.resize(to_gray(light), (PAPER_SIDE, PAPER_SIDE), interpolation=cv2.INTER_AREA)
    return np.asarray(gray - np.median([gray[0], gray[-1], gray[:, 0], gray[:, -1]]))


def _paper_columns(shots: _Shots, decode: Callable[[Picture], Light] = to_light) -> list[_Column]:
    sharp, blurred = (
        np.stack([_as_in_the_paper(decode(shots.pictures[slot])) for slot in part])
        for part in (shots.sharp, shots.blurred)
    )
    names = [shots.cards[slot.card] for slot in shots.sharp]
    return [
        _Column(method, count, {slot: names[index] for slot, index in zip(shots.blurred, indices, strict=True)})
        for method in ("pbti", "momi")
        for count, indices in reversed(answers(method, sharp, blurred).items())
    ]


def _gallery(shots: _Shots) -> tuple[Gallery, str | None]:
    """The sharp shots, enrolled, and a warning if they are symmetric."""
    classes, asymmetries = [], {}
    for slot in shots.sharp:
        name, picture = shots.cards[slot.card], shots.pictures[slot]
        if found := main_object(picture):
            classes.append(GalleryClass(name, (take_snapshot(picture, found),)))
            asymmetries[name] = asymmetry(flatten(picture, found))
    return Gallery(tuple(classes)), symmetry_warning(asymmetries)


def _flattened_column(shots: _Shots, gallery: Gallery, method: str, progress: Progress) -> _Column:
    recognizer = Recognizer(gallery, method)
    nearest, labels = {}, {}
    for done, slot in enumerate(shots.blurred, (1 + list(FLATTENED).index(method)) * len(shots.blurred)):
        progress(done, 3 * len(shots.blurred))
        found = main_object(shots.pictures[slot])
        seen = recognizer.identify(shots.pictures[slot], found) if found else None
        nearest[slot], labels[slot] = (seen.nearest, seen.label) if seen else (None, None)
    return _Column(*FLATTENED[method], nearest, labels)


def _share(shots: _Shots, answered: dict[Slot, str | None], kind: str | None = None) -> float:
    """The percentage of right answers, among the shots of one kind or all."""
    right = [answer == shots.cards[slot.card] for slot, answer in answered.items() if kind in (None, slot.kind)]
    return 100 * sum(right) / len(right)


def _table_one(shots: _Shots, columns: list[_Column]) -> Table:
    def row(name: str, value: Callable[[_Column], float | None]) -> list[str]:
        return [name, *("–" if (share := value(column)) is None else f"{share:.0f}%" for column in columns)]

    def misnamed(labels: dict[Slot, str | None]) -> float:
        return 100 * sum(label not in (None, shots.cards[slot.card]) for slot, label in labels.items()) / len(labels)

    rows = [
        row("Here", lambda c: _share(shots, c.nearest)),
        row("The paper", lambda c: PAPER.get((c.method, c.invariants))),
    ]
    for kind in BLURRED_KINDS:
        if any(slot.kind == kind for slot in shots.blurred):
            rows.append([f"Here, {kind} only", *(f"{_share(shots, c.nearest, kind):.0f}%" for c in columns)])
    encoded = _paper_columns(shots, lambda picture: picture / np.float32(255))
    rows.append(["Here, gamma left in", *(f"{_share(shots, c.nearest):.0f}%" for c in encoded), "–", "–"])
    rows.append(row("Live: named rightly", lambda c: _share(shots, c.labels) if c.labels else None))
    rows.append(row("Live: named wrongly", lambda c: misnamed(c.labels) if c.labels else None))
    return Table(["Nearest card is right", *(column.title for column in columns)], rows)


def _mistakes(shots: _Shots, columns: list[_Column]) -> list[Block]:
    figures = []
    for slot in shots.blurred:
        wrong: dict[str, list[str]] = {}
        for column in columns:
            if (answer := column.nearest[slot]) != shots.cards[slot.card]:
                wrong.setdefault(f"Taken for {answer}" if answer else "Not found", []).append(column.title)
        if wrong:
            told = " ".join(f"{answer} by {'; '.join(titles)}." for answer, titles in wrong.items())
            figures.append(Figure.of(shots.pictures[slot], f"{shots.caption(slot)}. {told}", 170))
    return [figures] if figures else ["No method made a mistake."]


def _report(shots: _Shots, columns: list[_Column], measured: list[Measurement], warning: str | None) -> Report:
    pbti, fewer_pbtis, momi = (_share(shots, column.nearest) for column in columns[:3])
    results: list[Block] = [
        _table_one(shots, columns),
        [beside_paper_chart(measured, [column.title for column in columns], "Accuracy beside the paper's Table 1")],
        "The first four columns are the paper's Table 1: 130 × 130 gray pixels in linear light, not flattened. The "
        "last two are cardcam's live methods on the same shots. As in the paper, every method must pick the nearest "
        "card; live, it may also answer “unknown”. Blur is a convolution only in linear light, and the row with "
        "gamma left in shows what it costs to forget that.",
        shots.origin,
        *([Note(warning)] if warning else []),
    ]
    claims = beside_the_paper(
        Claim("18 PBTIs name 95% of the blurred cards.", f"{pbti:.0f}%.", pbti >= 90),
        Claim(
            "18 PBTIs do far better than 10, which name 73%.", f"10 name {fewer_pbtis:.0f}%.", pbti > fewer_pbtis + 5
        ),
        Claim("18 MOMIs name only 48%, about half as many.", f"{momi:.0f}%.", momi < 0.75 * pbti),
    )
    confusion = confusion_table((shots.cards[slot.card], answer) for slot, answer in columns[0].nearest.items())
    first_card = [slot for slot in shots.blurred if slot.card == shots.blurred[0].card]
    samples: list[Block] = [
        [Figure.of(shots.pictures[slot], shots.caption(slot), _FIGURE_WIDTH) for slot in part]
        for part in (shots.sharp, first_card)
    ]
    sections = [
        Section("Table 1", results),
        claims,
        Section("Confusion matrix of 18 PBTIs", [confusion]),
        Section("The shots", [*samples, MOMI_CAVEAT]),
        Section("Every mistake", _mistakes(shots, columns)),
    ]
    summary = f"Of {counted(len(shots.blurred), 'blurred shot')}, 18 PBTIs name {pbti:.0f}% and 18 MOMIs {momi:.0f}%."
    return Report("Playing cards", summary, sections)
