"""What can be written while recognition runs: raw video, annotated video, and a log."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from cardcam.gui.session import Session
from cardcam.gui.tasks import Task, run_task
from cardcam.gui.worker import Reading
from cardcam.recognition.result import Result
from cardcam.reporting.annotate import annotate
from cardcam.reporting.labels import Labeller
from cardcam.reporting.records import CSV_COLUMNS, CsvFile, csv_rows
from cardcam.sources.source import Frame

if TYPE_CHECKING:
    from cardcam.sources.recording import Recorder

REPEAT_INTERVAL = 200  # milliseconds without a reading, after which the last one is recorded again


class Take(QObject):
    """One file in the making. It is opened, written and closed in turn on a thread of its own."""

    ended = Signal()
    """It takes no more: it was stopped, or it failed."""
    saved = Signal()

    def __init__(self, session: Session, path: Path) -> None:
        super().__init__(session)
        self.path = path
        self.started = time.monotonic()
        self.running = True
        self.closing: Task | None = None
        self._session = session
        self._failed = False
        self._lane = ThreadPoolExecutor(1, "cardcam take")
        self._in_turn(self._open, self._begin)

    def stop(self) -> None:
        if self.running:
            self.running = False
            self.closing = self._in_turn(self._close, self._saved)
            self._lane.shutdown(wait=False)
            self.ended.emit()

    def _begin(self) -> None:
        """A frozen or still picture gives no new reading, so the one on show is the first."""
        session = self._session
        if self.running:
            session.read.connect(self._read)
            self.ended.connect(lambda: session.read.disconnect(self._read))
            if session.frame and session.result:
                self._read(Reading(replace(session.frame, captured=time.perf_counter()), session.result))

    def _in_turn(self, work: Callable[[], object], done: Callable[[], object] = lambda: None) -> Task:
        return run_task(self, lambda _: work(), lambda _: done(), self._fail, lane=self._lane)

    def _fail(self, problem: str) -> None:
        if not self._failed:
            self._failed = True
            self.stop()
            self._session.failed.emit(problem)

    def _saved(self) -> None:
        if not self._failed:
            self._session.told.emit(f"Saved {self.path}")
            self.saved.emit()

    def _open(self) -> None:
        raise NotImplementedError

    def _read(self, reading: Reading) -> None:
        raise NotImplementedError

    def _close(self) -> None:
        raise NotImplementedError


class _Video(Take):
    _recorder: "Recorder | None" = None

    def _open(self) -> None:
        from cardcam.sources.recording import Recorder  # loading FFmpeg would slow every launch

        self._recorder = Recorder(self.path)

    def _close(self) -> None:
        if self._recorder:
            self._recorder.close()


class RawVideo(_Video):
    """Every frame of the source, also those that recognition had no time for."""

    _tapped = False

    def _read(self, reading: Reading) -> None:
        if not self._tapped:
            self._tapped = True
            self._write(reading.frame)
            taps = self._session.feed.taps
            taps.append(self._write)
            self.ended.connect(lambda: taps.remove(self._write))

    def _write(self, frame: Frame | None) -> None:
        if frame and self._recorder:
            self._recorder.write(frame.picture, frame.captured)


class AnnotatedVideo(_Video):
    """What the room saw, for as long as it saw it: a frozen picture too, and the moment its answer is revealed."""

    def __init__(self, session: Session, path: Path) -> None:
        super().__init__(session, path)
        self._drawing: Task | None = None
        self._reading: Reading | None = None
        self._labeller = Labeller()
        self._repeater = QTimer(self, interval=REPEAT_INTERVAL)
        self._repeater.timeout.connect(self._draw)
        self.ended.connect(self._repeater.stop)

    def _read(self, reading: Reading) -> None:
        self._reading = reading
        self._repeater.start()
        self._draw()

    def _draw(self) -> None:
        reading, recorder, now = self._reading, self._recorder, time.perf_counter()
        if reading and recorder and not (self._drawing and self._drawing.running):
            result = without_answers(reading.result) if self._session.answers_hidden else reading.result
            self._drawing = self._in_turn(
                lambda: recorder.write(annotate(reading.frame.picture, result, self._labeller), now)
            )


class Log(Take):
    _file: CsvFile | None = None

    def _open(self) -> None:
        self._file = CsvFile(self.path, ("time", *CSV_COLUMNS))

    def _read(self, reading: Reading) -> None:
        # While a recognizer is being prepared, objects are only outlined, and would be logged as unknown.
        if reading.result.gallery is self._session.gallery:
            now = datetime.now().isoformat(" ", "milliseconds")
            self._in_turn(lambda: self._write([[now, *row] for row in csv_rows(reading.frame, reading.result)]))

    def _write(self, rows: list[list[object]]) -> None:
        # A file that fails closes itself, and more rows may already be waiting.
        if file := self._file:
            self._file = None
            file.write(rows)
            self._file = file

    def _close(self) -> None:
        if self._file:
            self._file.close()


def without_answers(result: Result) -> Result:
    return replace(result, objects=tuple(replace(each, label="?") for each in result.objects))
