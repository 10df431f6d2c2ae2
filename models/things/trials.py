"""Labelled photographs of things, read against several galleries each, so that many of them are strangers."""

import csv
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from cardcam.enrolling.subject import find_subject
from cardcam.gallery.model import take_snapshot
from cardcam.imaging.arrays import Floats, Picture
from cardcam.imaging.found import FoundObject
from cardcam.imaging.region import OwnershipMap, Region
from cardcam.recognition.choice import LEAST_FREE
from cardcam.recognition.confidence import NAMING_CONFIDENCE
from cardcam.sources.image_file import read_picture
from cardcam.things.appearance import TURNS, Appearance
from cardcam.things.backbone import backbone
from cardcam.things.confidence import log_odds
from cardcam.things.index import ThingIndex
from cardcam.things.search import Spotted, spotted_in, survey_of
from cardcam.things.sides import side_in

SUBSETS = {"": slice(None), "even": slice(0, None, 2), "odd": slice(1, None, 2), "few": slice(0, None, 6)}
FRAGMENT = 0.15  # the weight of a region that is a part of a thing, or holds several
NEAR = 0.35  # of its size; a labelled point so near to the middle of an outline counts as within it

Labelled = tuple[str, float, float]
Pictures = Sequence[tuple[str, Path]]


@dataclass(frozen=True, eq=False)
class Case:
    """One region of a photograph, and the classes that it may be."""

    file: Path
    found: FoundObject
    held: list[Labelled]
    weight: float
    names: list[str]
    measurements: list[dict[str, float]]

    @property
    def right(self) -> int | None:
        return next(
            (place for place, name in enumerate(self.names) if any(name == each[0] for each in self.held)), None
        )


@dataclass(frozen=True, eq=False)
class Trial:
    gallery: str
    is_full: bool
    enrolled: Pictures
    truth: Mapping[Path, list[Labelled]]
    cases: list[Case]

    @property
    def shown(self) -> tuple[int, int]:
        """How many enrolled things, and how many strangers."""
        known = [label in dict(self.enrolled) for labelled in self.truth.values() for label, _, _ in labelled]
        return sum(known), len(known) - sum(known)

    def score(self, weights: Mapping[str, float]) -> tuple[int, int]:
        """How many labelled objects get their own name, and how many another."""
        right = wrong = 0
        for file, labelled in self.truth.items():
            named = list(self.named_in(file, weights))
            for each in labelled:
                own = [(name, case) for name, case in named if each in case.held]
                is_right = any(name == each[0] for name, _ in own)
                right += is_right
                wrong += not is_right and any(name not in [label for label, _, _ in case.held] for name, case in own)
        return right, wrong

    def named_in(self, file: Path, weights: Mapping[str, float]) -> Iterator[tuple[str, Case]]:
        """The surest claim their pixels first."""
        odds = {case: log_odds(case.measurements, weights) for case in self.cases if case.file == file}
        owned = OwnershipMap[Case](_picture(file).shape[1::-1])
        for case in sorted(odds, key=lambda each: -odds[each].max()):
            confidence = math.exp(odds[case].max() - np.logaddexp.reduce(odds[case], initial=0))
            region = Region.within(case.found.outline)
            if confidence >= NAMING_CONFIDENCE and not owned.is_taken(region, LEAST_FREE):
                owned.claim(case, region)
                yield case.names[odds[case].argmax()], case


def trials_of(folder: Path) -> Iterator[Trial]:
    """With the suite's own gallery, and with one of the first photographs that show each class alone."""
    truth: dict[Path, list[Labelled]] = defaultdict(list)
    with (folder / "truth.csv").open(encoding="utf-8", newline="") as rows:
        for row in csv.DictReader(rows):
            if row.get("case", "whole") == "whole":
                truth[folder / row["folder"] / row["file"]].append((row["label"], float(row["x"]), float(row["y"])))
    files = sorted((folder / "enroll").rglob("*.*"))
    yield from _trials(
        "given", [(each.stem if each.parent.name == "enroll" else each.parent.name, each) for each in files], truth
    )
    first = {
        labelled[0][0]: file for file, labelled in reversed(truth.items()) if len(labelled) == 1 and labelled[0][0]
    }
    if len(first) > 1:
        rest = {file: labelled for file, labelled in truth.items() if file not in first.values()}
        yield from _trials("own", sorted(first.items()), rest)


def nearest_embedding(trial: Trial) -> tuple[int, int]:
    """Right and wrong, if each photograph takes the name of the enrolled one whose class token is nearest."""
    tokens, right, wrong = np.array([_token(file) for _, file in trial.enrolled]), 0, 0
    for file, labelled in trial.truth.items():
        is_right = trial.enrolled[(tokens @ _token(file)).argmax()][0] in [label for label, _, _ in labelled]
        right, wrong = right + is_right, wrong + (not is_right)
    return right, wrong


def _trials(gallery: str, pictures: Pictures, truth: Mapping[Path, list[Labelled]]) -> Iterator[Trial]:
    sides = {file: side for _, file in pictures if (side := _side(file))}
    classes = sorted({name for name, file in pictures if file in sides})
    everything = ThingIndex(list(sides.values()), np.arange(len(sides)))
    regions = {file: _regions(file, truth[file], everything) for file in truth}
    for subset, chosen in SUBSETS.items():
        enrolled = [(name, file) for name, file in pictures if name in classes[chosen] and file in sides]
        index = ThingIndex(
            [sides[file] for _, file in enrolled], np.array([classes.index(name) for name, _ in enrolled])
        )
        cases = []
        for file, found in regions.items():
            for spotted, held, weight in found:
                match = index.match(spotted.appearance)
                names = [enrolled[side][0] for side in match.sides]
                cases.append(Case(file, FoundObject(spotted.outline), held, weight, names, match.measurements))
        yield Trial(f"{gallery} {subset}", not subset, enrolled, truth, cases)


def _side(file: Path) -> Appearance | None:
    if (found := find_subject(_picture(file))) is None:
        return None
    snapshot = take_snapshot(_picture(file), found)
    return side_in(snapshot.load(), snapshot.outline, TURNS)


def _regions(file: Path, labelled: list[Labelled], index: ThingIndex) -> list[tuple[Spotted, list[Labelled], float]]:
    """Those that hold a labelled point, with those points and their weight. What any other shows is not known."""
    spotted = spotted_in(_picture(file), survey_of(_picture(file)), index)
    found = sorted(((FoundObject(each.outline), each) for each in spotted), key=lambda each: -each[0].area)
    regions: list[tuple[Spotted, list[Labelled], float]] = []
    for place, each in found:
        reach = NEAR * math.sqrt(np.ptp(place.outline, axis=0).prod())
        if held := [one for one in labelled if place.contains(*one[1:]) or math.dist(place.center, one[1:]) < reach]:
            is_whole = len(held) == 1 and all(held != other for _, other, _ in regions)
            regions.append((each, held, 1 if is_whole else FRAGMENT))
    return regions


@cache
def _picture(file: Path) -> Picture:
    return read_picture(file.read_bytes(), file.name)


@cache
def _token(file: Path) -> Floats:
    return backbone().patches(_picture(file), np.ones((16, 16), bool)).token
