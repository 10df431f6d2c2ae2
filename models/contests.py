"""Real contests with their right answers, from drawn scenes and from labelled photographs."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from cardcam.enrolling.subject import main_object
from cardcam.gallery.model import Gallery, GalleryClass, take_snapshot
from cardcam.imaging.arrays import Picture
from cardcam.imaging.found import FoundObject
from cardcam.matching.candidate import Candidate
from cardcam.recognition.confidence import measurements
from cardcam.recognition.detection import Detection
from cardcam.recognition.recognizer import Recognizer
from cardcam.recognition.schedule import Schedule
from cardcam.recognition.tracker import Tracker
from cardcam.sources.image_file import read_picture
from models.drawing import camera, pairs, tokens
from models.drawing.families import Family

TOKENS = 0.3  # share of the drawn families
HALVED_EVERY = 2  # pictures; so about one object in five is a stranger

Label = tuple[str, float, float]
"""A class, or nothing for a stranger, and a point on the object."""


@dataclass(frozen=True)
class Answered:
    candidates: list[dict[str, float]]
    """Each one's measurements."""
    right: int | None
    """None if "unknown" is right."""


def drawn(families: int, seed: int) -> Iterator[Answered]:
    """Per family, a chain of five twins, of which four are enrolled."""
    for number in range(families):
        rng = np.random.default_rng([seed, number])
        family, members = Family.any(rng, tokens.KINDS if rng.random() < TOKENS else ()), []
        for _ in range(5):
            members.append(family.twin(rng, members[-1]) if members else family.member(rng))
        faces, length, cornerless = (
            {str(each): family.face(each) for each in members},
            min(family.length, 4),
            family.kind.cornerless,
        )
        shining = partial(camera.glossy, rng) if family.kind in tokens.KINDS else np.copy
        snapshots = {
            name: pairs.snapshot(rng, shining(face), length, solid=cornerless)[:2]
            for name, face in list(faces.items())[:4]
        }
        recognizer = Recognizer(
            _gallery({name: (picture, FoundObject.of(at)) for name, (picture, at) in snapshots.items()})
        )
        for name, face in faces.items():
            neighbor = family.face(family.member(rng))
            shot = pairs.shown(rng, shining(face), length, neighbor, None, loose=False, solid=cornerless)
            yield from _answered(recognizer, shot.picture, [(name, *shot.corners.mean(axis=0))], complete=False)


def photographed(suite: Path) -> Iterator[Answered]:
    """With the whole gallery, and now and then with half of it, which makes strangers of many twins."""
    pictures = {path.stem: read_picture(path) for path in sorted((suite / "enroll").iterdir())}
    whole = _gallery({name: (picture, found) for name, picture in pictures.items() if (found := main_object(picture))})
    galleries = [Recognizer(whole), Recognizer(half_of(whole))]
    stills = defaultdict(list)
    with (suite / "truth.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            stills[suite / (row.get("folder") or row["case"]) / row["file"]].append(row)
    for number, (path, rows) in enumerate(stills.items()):
        if path.suffix != ".mp4":
            labels = [(row["label"], float(row["x"]), float(row["y"])) for row in rows]
            picture, complete = read_picture(path), rows[0].get("complete") != "no"
            for recognizer in galleries[: 1 + (number % HALVED_EVERY == 0)]:
                yield from _answered(recognizer, picture, labels, complete=complete)


def half_of(gallery: Gallery) -> Gallery:
    kept = np.sort(np.random.default_rng(0).permutation(len(gallery.classes))[::2])
    return Gallery(tuple(gallery.classes[place] for place in kept))


def _gallery(shots: dict[str, tuple[Picture, FoundObject]]) -> Gallery:
    return Gallery(tuple(GalleryClass(name, (take_snapshot(*shot),)) for name, shot in shots.items()))


class _Recorder(Tracker):
    """Keeps every reading of a still picture, those that are not chosen too."""

    def __init__(self) -> None:
        super().__init__(Schedule.for_a_still())
        self.detections: list[Detection] = []

    def with_evidence(self, detection: Detection) -> Detection:
        self.detections.append(detection)
        return detection


def _answered(recognizer: Recognizer, picture: Picture, labels: list[Label], *, complete: bool) -> Iterator[Answered]:
    def names_under(candidate: Candidate) -> list[str]:
        hull = cv2.convexHull(candidate.outline)
        return [name for name, x, y in labels if cv2.pointPolygonTest(hull, (x, y), False) >= 0]

    recognizer.recognize(picture, recorder := _Recorder())
    for candidates in (each.candidates for each in recorder.detections):
        if candidates and (complete or names_under(candidates[0])):
            right = [each.name in names_under(each) for each in candidates]
            yield Answered([measurements(each) for each in candidates], right.index(True) if any(right) else None)
