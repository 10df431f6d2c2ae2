"""The one synchronous recognizer behind the window, the command line and the Python API."""

import time
from dataclasses import replace

import numpy as np

from cardcam.errors import CardcamError
from cardcam.gallery.model import Gallery
from cardcam.imaging.arrays import Picture
from cardcam.imaging.found import FoundObject
from cardcam.imaging.geometry import mapped
from cardcam.imaging.given import as_picture
from cardcam.imaging.pyramid import Pyramid
from cardcam.imaging.view import View, flatten
from cardcam.matching.template import Form
from cardcam.progress import Progress, unwatched
from cardcam.recognition.arguments import AnyGallery, checked_frame, checked_gallery
from cardcam.recognition.choice import MAX_OBJECTS
from cardcam.recognition.coins import Coins
from cardcam.recognition.frame import tracks_in
from cardcam.recognition.method import Classifier, MethodOptions, Sighting
from cardcam.recognition.methods import DEFAULT_METHOD, method_named
from cardcam.recognition.result import RecognizedObject, Result, Verdict
from cardcam.recognition.schedule import Schedule
from cardcam.recognition.things import ThingDetection, Things
from cardcam.recognition.tracker import Tracker
from cardcam.recognition.verifier import Verifier
from cardcam.recognition.zones import Zones, checked_zones, zone_at
from cardcam.sources.source import Frame
from cardcam.stopwatch import timing
from cardcam.things.download import ModelMissing, is_downloaded

SMALLEST_PICTURE = 16  # pixels a side
MOST_SHAPES = 500  # a larger catalog of them is not worth the backbone's time and memory
DARK_FRAME = 30  # codes; a brightest part below this explains why nothing was found

_NO_CLASSES = Verdict(np.empty(0), limit=0.0, axis=1.0, accepted=False)


class Recognizer:
    """Names the objects in pictures, by one method and one gallery.

    Making one can take long: it computes or loads every snapshot's features. Afterwards it never changes, and any
    thread may use it. After an edit, pass the old recognizer as `earlier`, and only what changed is computed.
    """

    def __init__(
        self,
        gallery: AnyGallery,
        method: str = DEFAULT_METHOD,
        options: MethodOptions | None = None,
        *,
        progress: Progress = unwatched,
        earlier: "Recognizer | None" = None,
        locked_set: str | None = None,
    ) -> None:
        gallery = checked_gallery(gallery, options)
        self.gallery: Gallery = gallery
        if locked_set is not None and not (isinstance(locked_set, str) and gallery.has_set(locked_set)):
            raise CardcamError(f"No class has the set {locked_set}; check the spelling in their fields.")
        self.locked_set = locked_set
        """A card that has a printing in this set is taken for that one."""
        self.method: str = method
        self.options: MethodOptions = options or MethodOptions()
        prepare = method_named(method).prepare
        reusable = (
            earlier.classifier if earlier and (earlier.method, earlier.options) == (method, self.options) else None
        )
        self.classifier: Classifier | None = (
            prepare(gallery, self.options, progress, reusable) if gallery.classes else None
        )
        self._verifier = self.classifier if isinstance(self.classifier, Verifier) else None
        self.model_missing: str | None = None
        """Why the gallery's solid things cannot be named, and the remedy. Cards are named all the same."""
        self.things: Things | None = self._prepared_things(progress, earlier)
        rounds = np.flatnonzero(self._verifier.index.forms == Form.ROUND).tolist() if self._verifier else []
        self._coins = Coins(gallery, rounds, progress)

    def _prepared_things(self, progress: Progress, earlier: "Recognizer | None") -> Things | None:
        """Shapes on a plain background need no model, but it looks for them too if it is there."""
        if self._verifier is None:
            return None
        is_solid = np.array([each.solid for each in self.gallery.snapshots])
        forms = self._verifier.index.forms
        is_shape = (forms != Form.CARD) & (np.count_nonzero(forms != Form.CARD) <= MOST_SHAPES)  # a disc may be a ball
        if not (is_solid.any() or ((forms[is_shape] == Form.SOLID).any() and is_downloaded())):
            return None
        try:
            return Things(
                self.gallery, np.flatnonzero(is_solid | is_shape), progress, earlier.things if earlier else None
            )
        except ModelMissing as error:
            self.model_missing = str(error)
            return None

    def recognize(
        self,
        picture: Picture | Frame,
        tracker: Tracker | None = None,
        *,
        region: tuple[int, int, int, int] | None = None,
        zones: Zones | None = None,
    ) -> Result:
        """Find and name every object.

        Give the frames of a moving source one `tracker`; without one, each picture is judged alone. A
        `Frame` tells the tracker its time; bare pictures are taken to come 30 a second. With `region`
        (left, top, width, height), only that part is searched; coordinates stay those of the whole picture.
        `zones` are such boxes by name, and each object gets the one that holds its middle.
        """
        seconds = picture.seconds if isinstance(picture, Frame) else None
        is_still = isinstance(picture, Frame) and not picture.moving
        picture, region = checked_frame(picture, tracker, region)
        zones, size = checked_zones({} if zones is None else zones), (picture.shape[1], picture.shape[0])
        start, left, top = time.perf_counter(), 0, 0
        if region:
            left, top = max(region[0], 0), max(region[1], 0)
            picture = picture[top : max(region[1] + region[3], 0), left : max(region[0] + region[2], 0)]
        objects, advice, stages = [], None, dict[str, float]()
        if min(picture.shape[:2]) >= SMALLEST_PICTURE:
            pyramid = Pyramid(np.ascontiguousarray(picture))
            with timing() as stages:
                objects = self._objects(pyramid, tracker or Tracker(Schedule.for_a_still()), seconds, is_still)
            advice = _advice(pyramid, objects)
        if left or top:
            shift = np.array([[1.0, 0, left], [0, 1, top], [0, 0, 1]])
            objects = [
                replace(
                    each, found=each.found.moved(shift), covers=tuple(mapped(cover, shift) for cover in each.covers)
                )
                for each in objects
            ]
        if zones:
            objects = [replace(each, zone=zone_at(zones, each.center, size)) for each in objects]
        return Result(
            tuple(objects), self.gallery, self.method, 1000 * (time.perf_counter() - start), advice, dict(stages)
        )

    def identify(self, picture: Picture, found: FoundObject) -> RecognizedObject:
        """Name one object that is already found."""
        sighting = Sighting(as_picture(picture), found)
        judge = self.things if self.things and found.solid else self.classifier
        as_coin = self._coins.verdict(Pyramid(sighting.picture), found.outline)
        return self._object(found, sighting.view, as_coin or (judge.judge(sighting) if judge else _NO_CLASSES))

    def _objects(
        self, pyramid: Pyramid, tracker: Tracker, seconds: float | None, is_still: bool
    ) -> list[RecognizedObject]:
        tracker.advance(self, seconds)
        tracker.is_frozen |= is_still
        tracker.follow_edits(self.gallery)
        objects = []
        for track in tracks_in(pyramid, self.classifier, self.things, self._coins, self.gallery.names, tracker):
            detection = track.detection
            if track.reported is None and isinstance(detection, ThingDetection):
                verdict = detection.as_verdict(len(self.gallery.classes))
                track.reported = self._object(detection.found, flatten(pyramid, detection.found), verdict)
            elif track.reported is None or detection.verdict:
                verdict = detection.verdict or (
                    self._verifier.verdict(detection, pyramid, self.locked_set, track.printing, tracker.seconds)
                    if self._verifier
                    else _NO_CLASSES
                )
                track.reported = self._object(detection.found, flatten(pyramid, detection.found), verdict)
            found, visible, covers = detection.found, detection.visible, detection.covers
            objects.append(replace(track.reported, found=found, track=track.number, visible=visible, covers=covers))
        return objects

    def _object(self, found: FoundObject, view: View, verdict: Verdict) -> RecognizedObject:
        if verdict.nearest is None:
            return RecognizedObject(found, view, verdict, None, None, None, 0)
        name, distance = self.gallery.names[verdict.nearest], float(verdict.distances[verdict.nearest])
        if not verdict.accepted:
            return RecognizedObject(found, view, verdict, None, name, distance, 0)
        fields = self.gallery.classes[verdict.nearest].fields
        others = tuple(self.gallery.names[place] for place in verdict.alternatives)
        return RecognizedObject(found, view, verdict, name, name, distance, 0, fields=fields, alternatives=others)


def _advice(pyramid: Pyramid, objects: list[RecognizedObject]) -> str | None:
    if len(objects) == MAX_OBJECTS:
        return f"too many objects: only {MAX_OBJECTS} are shown"
    if not objects and pyramid.resized((32, 32)).max() < DARK_FRAME:
        return "too dark: add light"
    return (
        "cut off by the edge: move it toward the middle"
        if objects and all(each.found.cut_off and not each.label for each in objects)
        else None
    )
