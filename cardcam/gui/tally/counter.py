"""The open gallery's tally: it counts while it is switched on, and is saved after every change."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib import import_module

from PySide6.QtCore import QObject, Signal

from cardcam.gallery.model import Snapshot, class_name
from cardcam.gui.announcer import Announcer
from cardcam.gui.session import Session
from cardcam.gui.tasks import Task, post, run_task
from cardcam.progress import Progress
from cardcam.recognition.batch import recognize_sources
from cardcam.recognition.events import Event, EventDetector
from cardcam.tally.counting import Counting, Place, place_of
from cardcam.tally.tally import MAX_WAITING, Tally
from cardcam.tally.tally_folder import TallyFolder


class Counter(QObject):
    changed = Signal()

    def __init__(self, session: Session, announcer: Announcer) -> None:
        super().__init__(session)
        self.tally = Tally(session.gallery)
        self.ready = False
        """False until the gallery's tally has been read."""
        self.on = False
        self._session, self._announcer = session, announcer
        self._counting = Counting(self.tally)
        self._folder: TallyFolder | None = None
        self._lane = ThreadPoolExecutor(1, "cardcam tally")
        self._loading: Task | None = None
        self._chiming: Task | None = None
        self._starting = self._silent = self._closed = False
        self._problem = ""
        announcer.happened.connect(self._take_live)
        session.keeper.changed.connect(self._follow_gallery)
        session.closing.connect(self._close)
        self._follow_gallery()

    def set_on(self, on: bool) -> None:
        """What is in view counts too, unless it has been counted."""
        if on:
            self._announcer.catch_up()
        self.on = self._starting = on and self.ready
        self._take_live([])
        self._save()

    def edit(self, change: Callable[[Tally], object]) -> None:
        if self.ready:
            change(self.tally)
            self._save()

    def clear(self) -> None:
        self.on, self._counting = False, Counting(self.tally)
        self.edit(Tally.clear)

    def name_unknown(self, snapshot: Snapshot, text: str) -> None:
        """A new name is enrolled too. A known class gains no snapshot, since this one may be blurred or covered."""
        session = self._session

        def count(name: str) -> None:
            self.edit(lambda tally: tally.name_unknown(snapshot, name))

        def enrolled(_: object) -> None:
            count(name := class_name(text))
            session.told.emit(f"Enrolled and counted {name}.")

        if (tidy := " ".join(text.split())) in session.gallery.by_name:
            count(tidy)
        elif tidy:
            session.keeper.edit(lambda file, _: file.add(text, snapshot), enrolled)

    def counting_all(self) -> Callable[[Progress], list[str]]:
        """Work for a task: count the whole folder or video, passing over no frame. It returns what it had to skip."""
        recognizer, spec, counting = self._session.recognizer, self._session.feed.spec, Counting(self.tally)
        assert recognizer
        self.set_on(False)

        def work(progress: Progress) -> list[str]:
            detector, skipped = EventDetector(unknowns=True), list[str]()
            for frame, result in recognize_sources(recognizer, [spec], skipped.append, progress):
                post(self, partial(self._take, counting, detector.update(frame, result), place_of(frame)))
            post(self, self._save)
            return skipped

        return work

    def _take_live(self, events: list[Event]) -> None:
        if self.on and (frame := self._announcer.frame):
            events, self._starting = events + self._announcer.present * self._starting, False
            self._take(self._counting, events, place_of(frame) if self._session.feed.length else None)

    def _take(self, counting: Counting, events: list[Event], place: Place | None) -> None:
        if counting.take(events, place):
            self._chime()
        if counting.overflowed:
            counting.overflowed = False
            self._session.told.emit(f"{MAX_WAITING} unknown objects are waiting; name or dismiss some, to list more.")
        if events:
            self._save()

    def _chime(self) -> None:
        def fail(problem: str) -> None:
            self._silent = True
            self._session.told.emit(problem)

        if self._session.settings.now.chime and not (self._silent or (self._chiming and self._chiming.running)):
            self._chiming = run_task(self, lambda _: import_module("cardcam.presenting.chime").play(), failed=fail)

    def _save(self) -> None:
        if self.ready and self._folder and not self._closed:
            save = self._folder.saver(self.tally)
            run_task(self, lambda _: save(), failed=self._fail, lane=self._lane)
        self.changed.emit()

    def _fail(self, problem: str) -> None:
        if problem != self._problem:
            self._problem = problem
            self._session.failed.emit(problem)

    def _follow_gallery(self) -> None:
        kept = self._session.keeper.kept
        # A demo's gallery moves on its first edit, and its tally should not.
        folder = kept.path and TallyFolder(kept.path.name if kept.is_demo else str(kept.path.resolve()))
        if folder and not self._closed and (self._folder is None or folder.path != self._folder.path):
            self._save()
            self._folder, self.tally, self.ready, self.on = folder, Tally(kept.gallery), False, False
            if self._loading:
                self._loading.cancel()
            self._loading = run_task(
                self, lambda _: folder.load(kept.gallery), self._adopt, self._start_anew, lane=self._lane
            )
        self.tally.gallery = kept.gallery
        self.changed.emit()

    def _adopt(self, tally: Tally) -> None:
        self.tally, self._counting, self.ready = tally, Counting(tally), True
        self._follow_gallery()

    def _start_anew(self, problem: str) -> None:
        self._fail(problem)
        self._adopt(self.tally)

    def _close(self) -> None:
        self._save()
        self._closed = True
        self._lane.shutdown(wait=False)
