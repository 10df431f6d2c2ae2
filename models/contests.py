"""Real contests with their right answers, from the drawn benchmark and from labelled photographs."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import cv2
import numpy as np

from cardcam.gallery.model import Gallery
from cardcam.matching.candidate import Candidate
from cardcam.recognition.detection import Detection
from cardcam.recognition.measurements import measurements
from cardcam.recognition.recognizer import Recognizer
from cardcam.recognition.schedule import Schedule
from cardcam.recognition.tracker import Tracker
from cardcam.recognition.verifier import Verifier
from models.drawing.trials import GALLERIES, Label, Trial, View
from models.photographs import gallery_in, views_in

FAMILIES = 80 * [Trial.any] + 40 * [Trial.of_twins]
VIEWS = 16  # for each gallery of a drawn family
PARTIAL = ("half", "half", "half", "three")  # the galleries that photographs take turns to meet, beside the whole one


@dataclass(frozen=True)
class Answered:
    gallery: str
    """One of GALLERIES."""
    candidates: list[dict[str, float]]
    """Each one's measurements."""
    right: int | None
    """None if "unknown" is right."""
    place: str
    """The same for all contests over one object."""
    weight: float = 1.0


def kept(path: Path, contests: Iterable[Answered]) -> list[Answered]:
    """Those in this file. If it is missing, the contests are held, and written there."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps([asdict(each) for each in contests]), "utf-8")
    return [Answered(**each) for each in json.loads(path.read_bytes())]


def drawn(seed: int, number: int) -> Iterator[Answered]:
    """The contests of one family."""
    trial, recognizer = FAMILIES[number](np.random.default_rng([seed, number])), None
    for gallery, size in GALLERIES.items():
        recognizer = Recognizer(trial.gallery(size), earlier=recognizer)
        for view in range(VIEWS):
            yield from _answered(recognizer, gallery, trial.view(size), f"{number}/{view}")


def photographed(folder: Path) -> Iterator[Answered]:
    """Each picture meets the whole gallery and a part of it, which makes strangers of many twins."""
    whole, rng, views = Recognizer(gallery_in(folder)), np.random.default_rng(0), list(views_in(folder))
    shown, classes = {label.name for view in views for label in view.labels}, whole.gallery.classes
    partial = []
    for gallery in PARTIAL:
        pool = [each for each in classes if each.name in shown or gallery == "half"]
        kept = np.sort(rng.permutation(len(pool))[: (len(pool) + 1) // 2 if gallery == "half" else 3])
        partial.append((Recognizer(Gallery(tuple(pool[place] for place in kept)), earlier=whole), gallery))
    for number, view in enumerate(views):
        yield from _answered(whole, "whole", view, str(number))
        yield from _answered(*partial[number % len(partial)], view, str(number))


class _Recorder(Tracker):
    """Keeps every reading of a still picture, those that are not chosen too."""

    def __init__(self) -> None:
        super().__init__(Schedule.for_a_still())
        self.detections: list[Detection] = []

    def with_evidence(self, detection: Detection) -> Detection:
        self.detections.append(detection)
        return detection


def _answered(recognizer: Recognizer, gallery: str, view: View, number: str) -> Iterator[Answered]:
    def under(candidate: Candidate) -> list[Label]:
        hull = cv2.convexHull(candidate.outline)
        held = (each for each in view.labels if cv2.pointPolygonTest(hull, each.point, False) >= 0)
        return sorted(held, key=lambda each: np.hypot(*(candidate.fit.pose.corners.mean(axis=0) - each.point)))

    def namesakes(candidate: Candidate) -> list[Label]:
        """Reprints share their probability, so any of them will do."""
        verifier = recognizer.classifier
        assert isinstance(verifier, Verifier)
        names = [recognizer.gallery.names[each] for each in verifier.classes[verifier.reprints.of(candidate.snapshot)]]
        return [each for each in under(candidate) if each.name in names]

    recognizer.things = None  # the backbone's readings have a calibration of their own
    recognizer.recognize(view.picture, recorder := _Recorder())
    for candidates in (each.candidates for each in recorder.detections):
        if candidates and (view.is_complete or under(candidates[0])):
            right = next((place for place, each in enumerate(candidates) if namesakes(each)), None)
            labels = under(candidates[0]) if right is None else namesakes(candidates[right])
            place = f"{view.kind} {number} {view.labels.index(labels[0]) if labels else ''}"
            yield Answered(gallery, [measurements(each) for each in candidates], right, place)
