"""Events with what the tally keeps of their frames, so that counting needs no frame and can wait its turn."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from cardcam.gallery.model import Gallery, Snapshot, take_snapshot
from cardcam.recognition.events import Event
from cardcam.recognition.result import RecognizedObject, Result
from cardcam.sources.source import Frame

LIKELIEST = 3  # classes that an unknown object offers


@dataclass(frozen=True)
class Observation:
    event: Event
    crop: Snapshot | None = None
    candidates: tuple[str, ...] = ()
    """As an Entry's."""


def observe(events: Iterable[Event], frame: Frame, result: Result) -> list[Observation]:
    return [_observation(event, frame, result) if event.kind == "appeared" else Observation(event) for event in events]


def _observation(event: Event, frame: Frame, result: Result) -> Observation:
    """The event may be from an earlier frame, if the object was there before counting began."""
    there = (each for each in result.objects if each.track == event.track or each.found.center == event.center)
    seen = next((each for each in there if each.label == event.label), None)
    if event.label is None:
        return Observation(event, event.snapshot, _likeliest(seen, result.gallery) if seen else ())
    if seen is None:
        return Observation(event, None, event.alternatives)
    return Observation(event, take_snapshot(frame.picture, seen.found), seen.alternatives)


def _likeliest(seen: RecognizedObject, gallery: Gallery) -> tuple[str, ...]:
    nearest = [gallery.names[place] for place in np.argsort(seen.verdict.distances)[:LIKELIEST]]
    return tuple(dict.fromkeys(filter(None, [seen.nearest, *nearest])))[:LIKELIEST]
