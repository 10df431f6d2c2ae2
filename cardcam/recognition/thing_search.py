"""Run the backbone beside the flat path. It takes several frames' time, so its answers come late."""

import math
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue

import numpy as np

from cardcam.imaging.arrays import Picture, Points
from cardcam.imaging.pyramid import Pyramid
from cardcam.recognition.schedule import LastRun, beside
from cardcam.recognition.thing_following import ThingLook, small_copy
from cardcam.recognition.things import ThingDetection, Things
from cardcam.recognition.track import CONTRADICTED
from cardcam.things.regions import Survey
from cardcam.things.search import survey_of

STEP = 0.1  # seconds of a recording that are allowed for the survey, for each thing, and for finding no more
REST = 0.2  # seconds between the starts of two searches of a live source
RETRACED_FRAMES = 6  # at most, on the way from the one frame to the other

_BESIDE = ThreadPoolExecutor(1, "things")


class _Question:
    """One search, on the other thread."""

    def __init__(self, things: Things, pyramid: Pyramid, seconds: float, cards: Sequence[Points]) -> None:
        self.frames = [small_copy(pyramid)]
        """Small copies, from the one that is searched on."""
        self._awaited = seconds
        self._goes_on: SimpleQueue[bool] = SimpleQueue()
        self.answer = _BESIDE.submit(self._search, things, pyramid.picture.copy(), cards)

    def is_over_by(self, seconds: float) -> bool:
        """Wait for the steps that are due by this time of a recording, so that no frame waits for all of them."""
        while seconds - self._awaited > STEP - 1e-6:  # a frame that is just on time counts
            self._awaited += STEP
            if not self._goes_on.get():
                return True
        return False

    def _search(self, things: Things, picture: Picture, cards: Sequence[Points]) -> list[ThingDetection]:
        detections = []
        try:
            survey = survey_of(picture)
            self._goes_on.put(True)
            for each in things.detections_in(picture, survey, cards):
                if each.is_object or each.odds.max() > CONTRADICTED:  # no past could make any other count
                    detections.append(each)
                self._goes_on.put(True)
        finally:
            self._goes_on.put(False)
        return detections


class ThingSearch:
    """The searches of one source for one gallery's things."""

    def __init__(self, *, live: bool) -> None:
        """A `live` source never waits. Any other takes each answer at a fixed frame, and so is read alike anywhere."""
        self._live = live
        self._last = LastRun()
        self._question: _Question | None = None
        self._survey: Future[Survey] | None = None

    def begin(self, pyramid: Pyramid, *, is_frozen: bool) -> None:
        """Call it before the flat path. A frame that cannot leave its answer to the next is surveyed meanwhile."""
        is_first = self._last.seconds == -math.inf and not self._live
        if is_first or (is_frozen and (self._question or self._last.is_outdated(pyramid, beside([], pyramid.size)))):
            self._question, self._survey = None, _BESIDE.submit(survey_of, pyramid.picture)

    def answer(
        self, things: Things, pyramid: Pyramid, seconds: float, cards: Sequence[Points]
    ) -> list[ThingDetection] | None:
        """Call it after the flat path, with the named cards. Gives this frame's things, or None if there is no news."""
        if survey := self._survey:
            self._survey = None
            self._note(pyramid, seconds)
            return list(things.detections_in(pyramid.picture, survey.result(), cards))
        news = None
        if question := self._question:
            question.frames.append(small_copy(pyramid))
            if question.answer.done() if self._live else question.is_over_by(seconds):
                news, self._question = _brought_up(question.answer.result(), question.frames), None
        has_rested = self._question is None and seconds - self._last.seconds >= REST
        if has_rested and self._last.is_outdated(pyramid, beside(cards, pyramid.size)):
            self._note(pyramid, seconds)
            self._question = _Question(things, pyramid, seconds, cards)
        return news

    def _note(self, pyramid: Pyramid, seconds: float) -> None:
        self._last.seconds = seconds
        self._last.renew(pyramid, beside([], pyramid.size))


def _brought_up(detections: Sequence[ThingDetection], frames: Sequence[Picture]) -> list[ThingDetection]:
    """Follow readings of the first frame into the last. Those that have gone meanwhile are left out."""
    steps = np.linspace(0, len(frames) - 1, min(len(frames), RETRACED_FRAMES + 1)).round().astype(int)
    present = []
    for detection in detections:
        look = ThingLook(frames[0], detection)
        followed = [look.found_in_copy(frames[step]) for step in steps[1:]][-1]
        if not followed.change:
            present.append(detection.moved_to(followed.corners))
    return present
