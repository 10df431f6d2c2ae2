"""The open gallery's tally: it counts while it is switched on, and every change is on disk at once."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module

from PySide6.QtCore import QObject, Signal

from cardcam.gallery.model import Snapshot, class_name
from cardcam.gallery.store import GalleryFile
from cardcam.gui.announcer import Announcer
from cardcam.gui.session import Session
from cardcam.gui.tasks import Task, post, run_task
from cardcam.gui.worker import Setup
from cardcam.progress import Progress
from cardcam.recognition.batch import results_of
from cardcam.recognition.events import Event, EventDetector
from cardcam.sources.stills import Stills
from cardcam.tally.counting import Counting
from cardcam.tally.entries import Entry
from cardcam.tally.observing import Observation, observe
from cardcam.tally.recordings import Place, place_of
from cardcam.tally.tally import MAX_WAITING, Tally


class Counter(QObject):
    changed = Signal()

    def __init__(self, session: Session, announcer: Announcer) -> None:
        super().__init__(session)
        self.on = False
        self._session, self._keeper, self._announcer = session, session.keeper, announcer
        self._countings: dict[str, Counting] = defaultdict(Counting)  # by list; only the gallery's thread calls them
        self._shown = self._keeper.tally_owner, self.tally.current
        self._chiming: Task | None = None
        self._starting = self._silent = False
        self._problem = ""
        announcer.happened.connect(self._take_live)
        self._keeper.tally_changed.connect(self._follow)

    @property
    def tally(self) -> Tally:
        """A copy, as of the last change. `edit` changes the real one."""
        return self._keeper.tally

    @property
    def ready(self) -> bool:
        """False until a gallery is open."""
        return bool(self._keeper.tally_owner)

    def set_on(self, on: bool) -> None:
        """What is in view counts too, unless it has been counted."""
        if on:
            self._announcer.catch_up()
        self.on = self._starting = on and self.ready
        self._take_live([])
        self.changed.emit()

    def edit(self, change: Callable[[Tally], object], done: Callable[[], object] = lambda: None) -> None:
        self._keeper.edit_tally(self._keeper.tally_owner, change, lambda _: done())

    def clear(self) -> None:
        self.on = False
        self._countings.pop(self.tally.current, None)
        self.edit(Tally.clear)

    def give(self, entries: Sequence[Entry], label: str) -> None:
        """The class gains no snapshot, since these may be blurred or covered."""
        self.edit(lambda tally: tally.give(entries, label))

    def enroll_unknown(self, entry: Entry, snapshot: Snapshot, text: str) -> None:
        """Make a new class of an unknown object, and count it."""

        def enrolled(_: object) -> None:
            self.give([entry], name := class_name(text))
            self._session.told.emit(f"Enrolled and counted {name}.")

        def add(file: GalleryFile, _: Progress) -> None:
            file.add(text, Snapshot.of(snapshot.load(), snapshot.outline, solid=snapshot.solid))

        self._keeper.edit(add, enrolled)

    def counting_all(self) -> Callable[[Progress], list[str]]:
        """Work for a task: count all that the source can show, passing over no frame. It returns what it skipped."""
        session, source = self._session, self._session.feed.source
        assert session.recognizer
        setup, take = (
            Setup(session.recognizer, session.region),
            partial(self._take, self._keeper.tally_owner, Counting()),
        )
        specs = list(map(str, source.paths)) if isinstance(source, Stills) else [session.feed.spec]
        self.set_on(False)

        def work(progress: Progress) -> list[str]:
            detector, skipped = EventDetector(unknowns=True), list[str]()
            for frame, result in results_of(setup.recognize, specs, skipped.append, progress):
                post(
                    self,
                    partial(take, observe(detector.update(frame, result), frame, result), place_of(frame)),
                )
            return skipped

        return work

    def _take_live(self, events: list[Event]) -> None:
        if self.on and (reading := self._announcer.reading):
            events, self._starting = events + self._announcer.present * self._starting, False
            observations = observe(events, reading.frame, reading.result)
            place = place_of(reading.frame) if self._session.feed.length else None
            if observations or place:
                self._take(self._keeper.tally_owner, self._countings[self.tally.current], observations, place)

    def _take(self, owner: str, counting: Counting, observations: list[Observation], place: Place | None) -> None:
        def take(tally: Tally) -> tuple[int, bool]:
            counting.overflowed = False
            return counting.take(tally, observations, place), counting.overflowed

        if observations:
            self._keeper.edit_tally(owner, take, lambda outcome: self._report(*outcome), self._fail)
        else:
            self._keeper.note_in_tally(owner, take)

    def _report(self, counted: int, overflowed: bool) -> None:
        if counted:
            self._chime()
        if overflowed:
            self._session.told.emit(f"{MAX_WAITING} unknown objects are waiting; name or dismiss some, to list more.")

    def _chime(self) -> None:
        def fail(problem: str) -> None:
            self._silent = True
            self._session.told.emit(problem)

        if self._session.settings.now.chime and not (self._silent or (self._chiming and self._chiming.running)):
            self._chiming = run_task(self, lambda _: import_module("cardcam.presenting.sounds").chime(), failed=fail)

    def _fail(self, problem: str) -> None:
        if problem != self._problem:
            self._problem = problem
            self._session.failed.emit(f"{problem} Until then, new counts are only in this window; export them.")

    def _follow(self) -> None:
        """Counting pauses for another gallery or list."""
        before, self._shown = self._shown, (self._keeper.tally_owner, self.tally.current)
        self.on &= before == self._shown
        if before[0] != self._shown[0]:
            self._countings.clear()
        self.changed.emit()
