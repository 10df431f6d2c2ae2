"""The real window, with a stopwatch on what it paints."""

import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer

from cardcam.gui import preflight, responsiveness
from cardcam.gui.app import application
from cardcam.gui.main_window import MainWindow
from cardcam.gui.session import Session
from cardcam.gui.session_view import SessionView
from cardcam.imaging.arrays import Picture
from cardcam.sources.demo.source import FPS, Demo, Script
from cardcam.sources.source import Frame, Source

_PATIENCE_SECONDS = 120
_HEARTBEAT_MS = 2
# A busy virtual machine may stand still as a whole. A process that only sleeps shows how long it did.
_BYSTANDER = """
import sys, threading, time
(told_to_end := threading.Thread(target=sys.stdin.read)).start()
print(flush=True)
longest = 0
while told_to_end.is_alive():
    start = time.perf_counter()
    time.sleep(0.002)
    longest = max(longest, time.perf_counter() - start)
print(longest)
"""


@dataclass(frozen=True, order=True)
class Block:
    ms: float
    """The longest that the GUI thread left a due timer waiting."""
    bystander_ms: float
    """The longest that another, idle process was kept waiting meanwhile."""


@dataclass(frozen=True)
class Painted:
    index: int
    captured: float
    shown: float
    labels: frozenset[str | None]


class Loop(Source):
    """Plays frames that were drawn beforehand. Drawing many cards would take a core, which no camera does."""

    name, fps = "loop", FPS

    def __init__(self, pictures: Sequence[Picture]) -> None:
        self._pictures = pictures

    def read(self) -> Frame:
        picture = self._pictures[self.position % len(self._pictures)].copy()
        self.position += 1
        return Frame(picture, self.name, self.position - 1, time.perf_counter(), moving=True)

    def close(self) -> None:
        """Nothing is held open."""


class PaintWatch(QObject):
    """Tells of each result once it is on the screen."""

    def __init__(self, window: MainWindow, tell: Callable[[Painted], object]) -> None:
        super().__init__(window)
        self._session, self._tell = window.session, tell
        self._last: object = None
        for view in window.findChildren(SessionView):
            view.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        frame, result = self._session.frame, self._session.result
        if event.type() != QEvent.Type.Paint or not frame or not result:
            return False
        labels = frozenset(each.label for each in result.objects)
        if (frame.captured, labels) != self._last:
            self._last = frame.captured, labels
            # A timer fires only after the whole window is painted and handed to the display.
            QTimer.singleShot(0, lambda: self._tell(Painted(frame.index, frame.captured, time.perf_counter(), labels)))
        return False


class Stage:
    """Starts the window as `cardcam gui` does, with the demo as its camera. One per process."""

    def __init__(self, gallery: Path, script: Script | None = None) -> None:
        preflight.check()
        self._app = application()
        responsiveness.keep_responsive(self._app)
        self.session = Session()
        self.window = MainWindow(self.session)
        self.window.show()
        self.painted: list[Painted] = []
        PaintWatch(self.window, self.painted.append)
        self.demo = Demo(endless=True)
        self.demo.hold(script)
        self.open(gallery)

    def open(self, gallery: Path) -> None:
        self.session.keeper.open(gallery)
        self.until(lambda: self.session.keeper.kept.path == gallery.absolute())
        if not self.session.feed.capture:  # the window leaves the demo's table for a gallery of one's own
            self.session.feed.open(self.demo)
        self.until(self.is_recognizing)

    def is_recognizing(self) -> bool:
        return bool(self.session.result and self.session.result.gallery is self.session.keeper.kept.gallery)

    def watch(self, seconds: float) -> list[Painted]:
        """Let the window run, and return what it painted meanwhile."""
        self.painted.clear()
        loop = QEventLoop()
        timer = QTimer(singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(loop.quit)
        timer.start(round(1000 * seconds))
        loop.exec()
        return list(self.painted)

    def until(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError("The window never got there.")
            self.watch(0.02)

    def longest_block(self, actions: Callable[[], object]) -> Block:
        command = [sys.executable, "-c", _BYSTANDER]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as bystander:
            assert bystander.stdout
            bystander.stdout.readline()
            beats = [time.perf_counter()]
            timer = QTimer(interval=_HEARTBEAT_MS, timerType=Qt.TimerType.PreciseTimer)
            timer.timeout.connect(lambda: beats.append(time.perf_counter()))
            timer.start()
            actions()
            self.watch(0.5)
            timer.stop()
            stalled = float(bystander.communicate()[0])
        return Block(1000 * max(later - earlier for earlier, later in pairwise(beats)), 1000 * stalled)

    def __enter__(self) -> "Stage":
        return self

    def __exit__(self, *_: object) -> None:
        self.window.close()
        self.until(lambda: not any(thread.name.startswith("cardcam") for thread in threading.enumerate()))
