"""The recognition thread. It always takes the newest frame, and passes on only its newest reading."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QObject

from cardcam.enrolling.outlining import Region, window_of
from cardcam.errors import CardcamError
from cardcam.gui.tasks import post, raise_on_gui_thread
from cardcam.recognition.recognizer import Recognizer
from cardcam.recognition.result import Result
from cardcam.recognition.tracker import Tracker
from cardcam.recognition.zones import Zones
from cardcam.sources.source import Frame

LONGEST_SKIP = 15  # frames; a longer jump is a seek or a pause, and what was tracked may be gone


@dataclass(frozen=True, eq=False)
class Setup:
    """How frames are to be read. A reading made under any setup but the current one is thrown away."""

    recognizer: Recognizer
    region: Region | None = None
    zones: Zones | None = None

    def recognize(self, frame: Frame, tracker: Tracker) -> Result:
        height, width = frame.picture.shape[:2]
        region = window_of(self.region, (width, height)) if self.region else None
        return self.recognizer.recognize(frame, tracker if frame.moving else None, region=region, zones=self.zones)


@dataclass(frozen=True, eq=False)
class Reading:
    """A result with the very frame that it describes."""

    frame: Frame
    result: Result
    scene: int = 0
    """Changes at every cut: a seek, a long pause, another still or another source."""


class Worker:
    def __init__(
        self, owner: QObject, setup: Setup, deliver: Callable[[Reading], None], searched: Callable[[Reading], None]
    ) -> None:
        """Both are called on the GUI thread; `searched` once for every frame searched, under whatever setup."""
        self._owner, self._deliver, self._searched = owner, deliver, searched
        self._setup = setup
        self._frame: Frame | None = None
        self._finished: tuple[Setup, Reading] | None = None
        self._scene = 0
        self._due = self._stopped = self._held = False
        self._changed = threading.Condition()
        threading.Thread(target=self._run, name="cardcam worker", daemon=True).start()

    def offer(self, frame: Frame | None) -> None:
        """From any thread. None withdraws the last frame."""
        with self._changed:
            # Cuts are found here, where every frame passes: the frames that a slow computer skips are no cut.
            if frame is not self._frame and not (frame and self._frame and _continues(self._frame, frame)):
                self._scene += 1
            self._frame, self._due = frame, True
            self._changed.notify()

    def set_setup(self, setup: Setup) -> None:
        """The last frame is read again, so a frozen picture follows every edit."""
        with self._changed:
            self._setup = setup
            self.read_again()

    def read_again(self) -> None:
        with self._changed:
            self.offer(self._frame)

    def set_held(self, held: bool) -> None:
        """While it is held, the newest frame waits."""
        with self._changed:
            self._held = held
            self._changed.notify()

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify()

    def _run(self) -> None:
        tracker = Tracker(live=True)
        tracked: tuple[Region | None, int] | None = None
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._stopped or (self._due and not self._held))
                if self._stopped:
                    return
                setup, frame, scene, self._due = self._setup, self._frame, self._scene, False
            if tracked != (setup.region, scene):
                tracker, tracked = Tracker(live=True), (setup.region, scene)
            if frame is None:
                continue
            try:
                result = setup.recognize(frame, tracker)
            except CardcamError:  # Another program has changed a large gallery, which is about to be read again.
                result = self._after_failure(setup, "a snapshot cannot be read")
            except Exception as error:  # One frame's fault must not end recognition, nor leave the last label up.
                raise_on_gui_thread(error)
                result = self._after_failure(setup, "recognition failed")
            reading = Reading(frame, result, scene)
            with self._changed:
                self._finished = setup, reading
            post(self._owner, self._hand_over)
            post(self._owner, partial(self._searched, reading))

    def _after_failure(self, setup: Setup, advice: str) -> Result:
        """An empty result. The tracker may be halfway through the frame, so the next one starts a new scene."""
        with self._changed:
            self._scene += 1
        return Result((), setup.recognizer.gallery, setup.recognizer.method, 0.0, advice)

    def _hand_over(self) -> None:
        with self._changed:
            finished, self._finished = self._finished, None
        if finished and finished[0] is self._setup and not self._stopped:
            self._deliver(finished[1])


def _continues(earlier: Frame, later: Frame) -> bool:
    """Whether `later` shows the same scene a moment on."""
    same = (earlier.source, earlier.picture.shape) == (later.source, later.picture.shape)
    return same and later.moving and 0 < later.index - earlier.index <= LONGEST_SKIP
