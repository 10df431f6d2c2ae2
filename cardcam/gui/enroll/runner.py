"""Drives a hands-free run on a thread of its own, and stores what it captures."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from cardcam.enrolling.hands_free import EnrollingRun, Step
from cardcam.gallery.portrait import portrait
from cardcam.gui.choices import own_gallery
from cardcam.gui.enroll.shots import feedback, newest_candidate
from cardcam.gui.session import Session
from cardcam.gui.tasks import post, run_task
from cardcam.gui.worker import Reading
from cardcam.imaging.arrays import Picture

T = TypeVar("T")

MAX_WAITING = 30  # frames; beyond that they are dropped, and the run notices the gap
NOTHING_TO_CAPTURE = "Nothing is outlined; show all of the object, and press Space again."


@dataclass(frozen=True)
class RunState:
    """What the GUI thread may know of a run."""

    done: tuple[Step, ...]
    current: Step | None
    hint: str
    held: float
    stopped: bool

    @classmethod
    def of(cls, run: EnrollingRun) -> "RunState":
        return cls(tuple(run.done), run.current, run.hint, run.held, run.stopped)


@dataclass(frozen=True, eq=False)
class Taken:
    step: Step
    portrait: Picture
    warnings: list[str]


class Runner(QObject):
    """Frames and keys wait their turn, so that no frame is lost while the run recognizes a card."""

    changed = Signal()
    failed = Signal()

    def __init__(self, parent: QObject, session: Session, run: EnrollingRun) -> None:
        super().__init__(parent)
        self.state = RunState.of(run)
        self.last: Taken | None = None
        """The latest capture, unless it was taken back."""
        self._session, self._run = session, run
        self._waiting = 0
        self._gallery_opened = session.keeper.openings
        self._lane = ThreadPoolExecutor(1, "cardcam hands-free")
        self.destroyed.connect(partial(_end, self._lane, run))

    @property
    def outdated(self) -> bool:
        """Whether another gallery was opened since the run began."""
        return self._session.keeper.openings != self._gallery_opened

    def see(self, reading: Reading) -> None:
        if self.state.current and self._waiting < MAX_WAITING:
            self._capturing(partial(self._watch, reading))

    def capture_now(self) -> None:
        candidate = newest_candidate(self._session)
        if candidate is None:
            return

        def work() -> Taken | None:
            located = candidate.locate()
            if located.offered:
                post(self, partial(self._session.told.emit, NOTHING_TO_CAPTURE))
                return None
            return _taken(self._run.capture_now(candidate.pixels, located.found), located.known_as)

        self._capturing(work)

    def resume(self) -> None:
        self._in_turn(self._run.resume)

    def skip(self) -> None:
        self._in_turn(self._run.skip)

    def go_back(self, *, was_a_back: bool = False) -> None:
        self._in_turn(partial(self._run.go_back, was_a_back=was_a_back), self._take_back)

    def _watch(self, reading: Reading) -> Taken | None:
        frame, objects = reading.frame, reading.result.objects
        step = self._run.see(frame.picture, {each.track: each.found for each in objects}, frame.captured)
        if not (step and (capture := step.capture)):
            return None
        return _taken(step, next((each.label for each in objects if each.found.contains(*capture.found.center)), None))

    def _capturing(self, work: Callable[[], Taken | None]) -> None:
        self._in_turn(work, partial(self._store, own=not self._session.feed.is_demo))

    def _store(self, taken: Taken, *, own: bool) -> None:
        self.last, step, session = taken, taken.step, self._session
        if (capture := step.capture) and not step.is_back:
            session.keeper.edit(
                lambda file, _: file.add(step.name, capture.snapshot),
                failed=self._fail,
                instead_of_demo=own_gallery(session) if own else None,
            )

    def _fail(self, problem: str) -> None:
        self._session.failed.emit(problem)
        post(self, self.failed.emit)  # The run may be over by the time a write fails.

    def _take_back(self, step: Step) -> None:
        self.last = None
        if (capture := step.capture) and not step.is_back:
            name, snapshot = step.name, capture.snapshot
            self._session.keeper.edit(
                lambda file, _: file.remove_snapshot(name, snapshot) if name in file.gallery.by_name else None
            )

    def _in_turn(self, work: Callable[[], T | None], then: Callable[[T], object] = lambda _: None) -> None:
        def done(outcome: tuple[T | None, RunState]) -> None:
            self._waiting -= 1
            value, self.state = outcome
            if value is not None and not self.outdated:
                then(value)
            self.changed.emit()

        run = self._run
        self._waiting += 1
        run_task(self, lambda _: (work(), RunState.of(run)), done, self._fail, lane=self._lane)


def _taken(step: Step | None, known_as: str | None) -> Taken | None:
    if not (step and (capture := step.capture)):
        return None
    return Taken(step, portrait(capture.snapshot), [] if step.is_back else feedback(capture.flaws, known_as, step.name))


def _end(lane: ThreadPoolExecutor, run: EnrollingRun) -> None:
    with suppress(RuntimeError):  # Python is ending
        lane.submit(run.close)
    lane.shutdown(wait=False)
