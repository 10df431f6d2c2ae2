"""The one synchronous recognizer behind the window, the command line and the Python API."""

import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from cardcam.gallery.model import Gallery
from cardcam.imaging.arrays import Picture
from cardcam.imaging.found import FoundObject
from cardcam.progress import Progress, unwatched
from cardcam.recognition.method import Classifier, MethodOptions, Sighting
from cardcam.recognition.methods import DEFAULT_METHOD, method_named
from cardcam.recognition.result import RecognizedObject, Result, Verdict
from cardcam.recognition.tracking import HURRIED_LOOK_EVERY, Look, Track, Tracker
from cardcam.vision.flatten import flatten, glance

SAME_AT_A_GLANCE = 0.9  # correlation; below it an object is judged at once, out of turn

_NO_CLASSES = Verdict(np.empty(0), limit=0.0, axis=1.0, accepted=False)


class Recognizer:
    """Names the objects in pictures, by one method and one gallery.

    Making one can take long: it computes or loads every snapshot's features. Afterwards it never changes, and any
    thread may use it. After an edit, pass the old recognizer as `earlier`, and only what changed is computed.
    """

    def __init__(
        self,
        gallery: Gallery,
        method: str = DEFAULT_METHOD,
        options: MethodOptions | None = None,
        *,
        progress: Progress = unwatched,
        earlier: "Recognizer | None" = None,
    ) -> None:
        self.gallery: Gallery = gallery
        self.method: str = method
        self.options: MethodOptions = options or MethodOptions()
        prepare, self._thorough = method_named(method).prepare, method_named(method).thorough
        reusable = (
            earlier.classifier if earlier and (earlier.method, earlier.options) == (method, self.options) else None
        )
        self.classifier: Classifier | None = (
            prepare(gallery, self.options, progress, reusable) if gallery.classes else None
        )

    def recognize(
        self,
        picture: Picture,
        tracker: Tracker | None = None,
        *,
        region: tuple[int, int, int, int] | None = None,
        early: Callable[[Result], object] | None = None,
        hurried: Callable[[], bool] = lambda: False,
    ) -> Result:
        """Find and name every object.

        Give the frames of a moving source one `tracker`; without one, each picture is judged alone. With `region`
        (left, top, width, height), only that part is searched; coordinates stay those of the whole picture.

        `early` gets a result before the routine checks of tracked objects that look as they did. Those take most of
        the time and seldom change a name, so a display need not wait for them. While `hurried` says so, up to half
        of them wait for a later frame.
        """
        start = time.perf_counter()
        tracker = tracker or Tracker()
        scene = tracker.find(picture, region)
        tracks = tracker.follow(scene.objects, self.classifier)

        def result_of(named: list[list[RecognizedObject]]) -> Result:
            objects = _each_once(tracks, named)
            return Result(objects, self.gallery, self.method, 1000 * (time.perf_counter() - start), scene.advice)

        named = [self._name(picture, track) for track in tracks]
        if early:
            early(result_of(named))
        waiting = sorted((place for place, track in enumerate(tracks) if track.due), key=lambda at: -tracks[at].due)
        for done, place in enumerate(waiting):
            if done >= len(tracks) / HURRIED_LOOK_EVERY and hurried():
                break
            named[place], tracks[place].due = self._name(picture, tracks[place], checking=True), 0
        return result_of(named)

    def identify(self, picture: Picture, found: FoundObject) -> RecognizedObject:
        """Name one object that is already found."""
        return self._name(picture, Track(0, found))[0]

    def _name(self, picture: Picture, track: Track, *, checking: bool = False) -> list[RecognizedObject]:
        """The object as segmented or, if the gallery knows only other readings of those pixels, those."""
        first = self._judge(picture, track, 0, checking)
        named: list[RecognizedObject] = []
        if first.label is None and self.classifier and self._thorough:
            for reading, found in enumerate(track.found.alternatives, 1):
                if any(other.found.contains(*found.center) or found.contains(*other.found.center) for other in named):
                    continue
                if (other := self._judge(picture, track, reading, checking)).label is not None:
                    named.append(replace(other, track=track.number + reading) if named else other)
        return named or [first]

    def _judge(self, picture: Picture, track: Track, reading: int, checking: bool) -> RecognizedObject:
        found, last = (track.found, *track.found.alternatives)[reading], track.looks.get(reading)
        if last and last.frame == track.frames:
            return last.seen
        now = glance(picture, found)
        if self._thorough and last and not checking and float(np.vdot(now, last.glance)) > SAME_AT_A_GLANCE:
            return replace(last.seen, found=found)
        view = flatten(picture, found)
        seen = RecognizedObject(found, view, _NO_CLASSES, None, None, None, track.number)
        if self.classifier:
            verdict = self.classifier.judge(Sighting(picture, found, view), last.seen.verdict if last else None)
            index = int(verdict.distances.argmin())
            name = self.gallery.names[index]
            label = name if verdict.accepted else None
            seen = RecognizedObject(found, view, verdict, label, name, float(verdict.distances[index]), track.number)
        track.looks[reading] = Look(seen, now, track.frames)
        return seen


def _each_once(tracks: list[Track], named: list[list[RecognizedObject]]) -> tuple[RecognizedObject, ...]:
    """A smeared stripe can cut a card in two. If the gallery knows the whole, that stands for both halves."""
    wholes: list[RecognizedObject] = []
    kept = []
    for track, objects in zip(tracks, named, strict=True):
        for each in objects:
            if each.found is track.found:
                kept.append(each)
            elif not any(whole.found.contains(*each.found.center) for whole in wholes):
                kept.append(each)
                wholes.append(each)
    return tuple(
        each for each in kept if each.label or not any(whole.found.contains(*each.found.center) for whole in wholes)
    )
