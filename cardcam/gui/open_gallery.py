"""The open gallery file. All its reading and writing happens in order on one thread, never the GUI's."""

import itertools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from cardcam.errors import CardcamError
from cardcam.folders import MODELS, data_folder
from cardcam.gallery.model import Gallery
from cardcam.gallery.store import GalleryFile
from cardcam.gui.tasks import Task, post, run_task
from cardcam.progress import Cancelled, Progress
from cardcam.tally.store import TallyFile
from cardcam.tally.tally import Tally

T = TypeVar("T")

POLL_INTERVAL = 500  # milliseconds between looks for another program's edits


def default_gallery() -> Path:
    return data_folder() / "My gallery.cardcam"


def copies_folder() -> Path:
    """Where the ready galleries are copied on their first edit."""
    return data_folder() / "demo"


def unused_path(path: Path) -> Path:
    """`path`, or if that is taken, the same with a number."""
    numbered = (path.with_stem(f"{path.stem} {number}") for number in itertools.count(2))
    return next(each for each in itertools.chain([path], numbered) if not each.exists())


def is_ready_made(path: Path) -> bool:
    return path.parent == MODELS


def is_demo_gallery(path: Path) -> bool:
    return is_ready_made(path) or path.parent == copies_folder()


@dataclass(frozen=True)
class Kept:
    """The file as it was after the last job."""

    path: Path | None = None
    gallery: Gallery = field(default_factory=Gallery)
    undo_title: str | None = None
    redo_title: str | None = None

    @property
    def is_demo(self) -> bool:
        return self.path is not None and is_demo_gallery(self.path)

    @property
    def title(self) -> str:
        if self.path is None:
            return "No gallery"
        if self.is_demo:
            return f"Demo {self.path.stem}" + ("" if is_ready_made(self.path) else " (your copy)")
        return self.path.stem


class GalleryKeeper(QObject):
    changed = Signal()
    tally_changed = Signal()
    failed = Signal(str)
    opening_began = Signal()
    opening_ended = Signal()
    """The gallery that was last asked for is open, or cannot be."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.kept = Kept()
        self.tally = Tally(self.kept.gallery)
        """A copy of the gallery's tally as it was after the last job."""
        self.tally_owner = ""
        """Tells one gallery's tally from another's; empty while none is open."""
        self.openings = 0
        """How many times a gallery has been asked for; an edit that leaves a demo's does not count."""
        self._file: GalleryFile | None = None  # only the lane touches it, and the next
        self._tallies: TallyFile | None = None
        self._lane = ThreadPoolExecutor(1, "cardcam gallery")
        self._poll_task: Task | None = None
        self._poll_error = ""
        self._timer = QTimer(self, interval=POLL_INTERVAL)
        self._timer.timeout.connect(self._poll)
        self._timer.start()

    def open(self, path: Path, *, create: bool = False, failed: Callable[[str], object] | None = None) -> Task:
        """If it cannot be opened, the gallery that is open stays so."""
        self.openings += 1
        opening = self.openings

        def end() -> None:
            if opening == self.openings:
                self.opening_ended.emit()

        def fail(problem: str) -> None:
            end()
            (failed or self.failed.emit)(problem)

        def switch(_: Progress) -> None:
            real = path.resolve()  # a ready gallery stays unchanged by whatever path it is reached
            self._switch_to(GalleryFile(real if is_ready_made(real) else path, create=create))

        self.opening_began.emit()
        return self._run(switch, lambda _: end(), fail)

    def edit(
        self,
        change: Callable[[GalleryFile, Progress], T],
        done: Callable[[T], object] | None = None,
        failed: Callable[[str], object] | None = None,
        progress: Callable[[int, int], object] | None = None,
        *,
        instead_of_demo: Path | None = None,
    ) -> Task:
        """Call `change` with the file, off the GUI thread. `kept` is up to date by the time of `done`.

        If a demo's gallery is open, `instead_of_demo` is opened in its place first.
        """
        return self._run(lambda report: change(self._editable(instead_of_demo), report), done, failed, progress)

    def edit_tally(
        self,
        owner: str,
        change: Callable[[Tally], T],
        done: Callable[[T], object],
        failed: Callable[[str], object] | None = None,
    ) -> None:
        """Like `edit`, unless another gallery than `owner`'s has been opened by its turn."""

        def edit(_: Progress) -> T:
            if not (self._tallies and self._tallies.owner == owner):
                raise Cancelled
            return self._tallies.edit(change)

        if self._timer.isActive():
            self._run(edit, done, failed)

    def note_in_tally(self, owner: str, change: Callable[[Tally], object]) -> None:
        """For a change that can wait to be written with the next edit, or on closing."""

        def note(_: Progress) -> None:
            if self._tallies and self._tallies.owner == owner:
                change(self._tallies.tally)

        if self._timer.isActive():
            run_task(self, note, lane=self._lane)

    def save_copy(self, path: Path, done: Callable[[None], object]) -> None:
        """The gallery that is open stays so."""
        self._run(lambda _: self._file.copy_to(path).close() if self._file else None, done, None)

    def close(self) -> None:
        """Edits that were asked for still finish."""
        if self._timer.isActive():
            self._timer.stop()
            self._lane.submit(self._switch_to, None)
            self._lane.shutdown(wait=False)

    def _run(
        self,
        job: Callable[[Progress], T],
        done: Callable[[T], object] | None,
        failed: Callable[[str], object] | None,
        progress: Callable[[int, int], object] | None = None,
    ) -> Task:
        def work(report: Progress) -> T:
            try:
                return job(report)
            finally:  # a cancelled or failed import keeps what it had added
                if file := self._file:
                    kept = Kept(file.path, file.gallery, file.undo_title, file.redo_title)
                    # Or the GUI thread would list these.
                    _ = kept.gallery.names, kept.gallery.snapshots, kept.gallery.by_name, kept.gallery.sets
                    post(self, lambda: self._take(kept))
                if tallies := self._tallies:
                    with suppress(CardcamError):  # the poll of the gallery, or the next count, tells of it
                        tallies.refresh()
                    post(self, partial(self._take_tally, tallies.owner, tallies.tally.copy()))

        return run_task(self, work, done, failed or self.failed.emit, progress, lane=self._lane)

    def _take(self, kept: Kept) -> None:
        if kept != self.kept and self._timer.isActive():
            self.kept = kept
            self.changed.emit()

    def _take_tally(self, owner: str, tally: Tally) -> None:
        if (owner != self.tally_owner or not tally.looks_like(self.tally)) and self._timer.isActive():
            self.tally_owner, self.tally = owner, tally
            self.tally_changed.emit()

    def _switch_to(self, file: GalleryFile | None) -> None:
        if self._file and self._tallies:
            self._tallies.close()
            self._file.close()
        self._file, self._tallies = file, None
        if file:
            # A demo's gallery moves on its first edit, and its tally goes along.
            owner = file.path.name if is_demo_gallery(file.path) else None
            self._tallies = TallyFile(file, owner, read_only=is_ready_made(file.path))
            try:
                self._tallies.open()
            except CardcamError as error:
                post(self, partial(self.failed.emit, str(error)))

    def _editable(self, instead_of_demo: Path | None) -> GalleryFile:
        if self._file is None:
            raise CardcamError("No gallery is open; choose File > New gallery or Open gallery.")
        if instead_of_demo and is_demo_gallery(self._file.path):
            own = instead_of_demo if os.path.lexists(instead_of_demo) else default_gallery()
            self._switch_to(GalleryFile(own, create=True))
        elif is_ready_made(self._file.path):
            self._switch_to(self._file.copy_to(unused_path(copies_folder() / self._file.path.name)))
        return self._file

    def _poll(self) -> None:
        if not (self._poll_task and self._poll_task.running):
            self._poll_task = self._run(lambda _: self._file and self._file.refresh(), None, self._poll_failed)

    def _poll_failed(self, message: str) -> None:
        if message != self._poll_error:
            self._poll_error = message
            self.failed.emit(message)
