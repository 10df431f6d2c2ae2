"""Events with what the tally keeps of their frames, so that counting needs no frame and can wait its turn."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cardcam.gallery.model import Gallery, Snapshot, take_snapshot
from cardcam.imaging.found import FoundObject
from cardcam.recognition.events import Event
from cardcam.recognition.result import RecognizedObject, Result
from cardcam.sources.source import Frame

LIKELIEST = 3  # classes that an unknown object offers
_SAME_PLACE = 0.25  # object widths
_PATIENCE = 2.0  # seconds for which a hand may hide it, and in which it must be named again


@dataclass(frozen=True)
class Observation:
    event: Event
    center: tuple[float, float] = (0, 0)
    crop: Snapshot | None = None
    candidates: tuple[str, ...] = ()
    """As an Entry's."""


@dataclass(eq=False)
class _Shown:
    """A named object, where it last was."""

    event: Event
    found: FoundObject
    seen_at: float
    """When something last lay there, in the source's seconds."""
    without: Gallery | None = None
    """Once its class has been deleted: the first gallery without that."""
    has_left: bool = False
    missing_at: float = 0.0
    """When its class was last missing."""


class Observer:
    """Takes one detector's events, for every frame.

    To a detector, a card whose class is deleted leaves, and another one appears if that is undone. Here it stays one.
    """

    def __init__(self, *, pictures: bool = True) -> None:
        """Without `pictures`, named objects are not cut out of their frames."""
        self._pictures = pictures
        self._shown: dict[int, _Shown] = {}
        self._first_numbers: dict[int, int] = {}
        self._gallery: Gallery | None = None
        self._source = ""

    def observe(self, events: Sequence[Event], frame: Frame, result: Result) -> list[Observation]:
        if frame.source != self._source:
            self._source, self._shown = frame.source, {}
        self._follow(result, frame.seconds)
        observations, spare = [], list(result.objects)
        for event in events:
            seen = _object_of(event, spare) if event.kind == "appeared" else None
            orphan = seen and self._orphan_at(seen)
            if orphan and event.label is None:
                continue
            if orphan and orphan.without and event.label not in orphan.without.by_name:
                self._first_numbers[event.number] = self._shown.pop(orphan.event.number).event.number
            event = replace(event, number=self._first_numbers.get(event.number, event.number))
            if seen and event.label:
                self._shown[event.number] = _Shown(event, seen.found, frame.seconds)
            elif event.kind == "left" and event.number in self._shown:
                self._shown[event.number].has_left = True
            observations.append(_observation(event, seen, frame if self._pictures else None, result.gallery))
        return observations

    def _follow(self, result: Result, now: float) -> None:
        if result.gallery is not self._gallery and self._shown:
            enrolled = set(result.gallery.snapshots)
            for shown in self._shown.values():
                is_missing = shown.event.label not in result.gallery.by_name and shown.event.snapshot not in enrolled
                if is_missing and not shown.has_left:
                    shown.without = shown.without or result.gallery
        self._gallery = result.gallery
        for number, shown in list(self._shown.items()):
            if shown.event.label not in result.gallery.by_name:
                shown.missing_at = now
            elif now - shown.missing_at > _PATIENCE:
                shown.without = None
            # A place that stayed empty for a while is no longer its own, unless it is named there again.
            held = now - shown.seen_at <= _PATIENCE
            candidates = (each.found for each in result.objects if held or each.label == shown.event.label)
            if near := [found for found in candidates if _is_at(found, shown.found)]:
                shown.found = min(near, key=lambda found: math.dist(found.center, shown.found.center))
                shown.seen_at = now
            if shown.has_left and not shown.without:
                del self._shown[number]

    def _orphan_at(self, seen: RecognizedObject) -> _Shown | None:
        return next((each for each in self._shown.values() if each.without and each.found is seen.found), None)


def _is_at(found: FoundObject, place: FoundObject) -> bool:
    return math.dist(found.center, place.center) < _SAME_PLACE * place.width


def _object_of(event: Event, spare: list[RecognizedObject]) -> RecognizedObject | None:
    """Takes it out of `spare`."""
    named = [each for each in spare if each.label == event.label]
    seen = min(named, key=lambda each: (each.track != event.track, each.confidence != event.confidence), default=None)
    if seen:
        spare.remove(seen)
    return seen


def _observation(event: Event, seen: RecognizedObject | None, frame: Frame | None, gallery: Gallery) -> Observation:
    if seen is None:
        return Observation(event, crop=None if event.label else event.snapshot)
    if event.label is None:
        return Observation(event, seen.found.center, event.snapshot, _likeliest(seen, gallery))
    return Observation(event, seen.found.center, take_snapshot(frame.picture, seen.found) if frame else None)


def _likeliest(seen: RecognizedObject, gallery: Gallery) -> tuple[str, ...]:
    nearest = [gallery.names[place] for place in np.argsort(seen.verdict.distances)[:LIKELIEST]]
    return tuple(dict.fromkeys(filter(None, [seen.nearest, *nearest])))[:LIKELIEST]
