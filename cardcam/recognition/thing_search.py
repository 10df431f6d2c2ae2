"""Run the backbone beside the flat path. It takes several frames' time, so its answers come late."""

import math
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np

from cardcam.imaging.arrays import Picture, Points
from cardcam.imaging.pyramid import Pyramid
from cardcam.recognition.schedule import LastRun, beside
from cardcam.recognition.thing_following import ThingLook, small_copy
from cardcam.recognition.things import ThingDetection, Things
from cardcam.things.regions import Survey
from cardcam.things.search import survey_of

ANSWER_AFTER = 0.3  # seconds of a recording, from the frame that is searched to the one that takes the answer
REST = 0.2  # seconds between the starts of two searches of a live source
RETRACED_FRAMES = 6  # at most, on the way from the one frame to the other

_BESIDE = ThreadPoolExecutor(1, "things")


@dataclass(eq=False)
class _Question:
    answer: Future[list[ThingDetection]]
    seconds: float
    frames: list[Picture] = field(default_factory=list)
    """Small copies, from the one that is searched on."""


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
            return things.detections_in(pyramid.picture, survey.result(), cards)
        news = None
        if question := self._question:
            question.frames.append(small_copy(pyramid))
            if question.answer.done() if self._live else seconds - question.seconds >= ANSWER_AFTER:
                news, self._question = _brought_up(question.answer.result(), question.frames), None
        has_rested = self._question is None and seconds - self._last.seconds >= REST
        if has_rested and self._last.is_outdated(pyramid, beside(cards, pyramid.size)):
            self._note(pyramid, seconds)
            answer = _BESIDE.submit(_searched, things, pyramid.picture.copy(), cards)
            self._question = _Question(answer, seconds, [small_copy(pyramid)])
        return news

    def _note(self, pyramid: Pyramid, seconds: float) -> None:
        self._last.seconds = seconds
        self._last.renew(pyramid, beside([], pyramid.size))


def _searched(things: Things, picture: Picture, cards: Sequence[Points]) -> list[ThingDetection]:
    return things.detections_in(picture, survey_of(picture), cards)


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
