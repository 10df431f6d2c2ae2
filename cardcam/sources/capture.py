"""The capture thread: it opens a source, plays it at its own pace, and keeps only the newest frame."""

import atexit
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from cardcam.errors import OUT_OF_MEMORY, CardcamError
from cardcam.sources.camera import ask_permission
from cardcam.sources.opening import CAMERA_PREFIX, open_source
from cardcam.sources.reconnecting import ended, retry_seconds
from cardcam.sources.source import Frame, Source, SourceUnavailable

SLIDE_SECONDS = 1.5  # for each picture, when a folder is played
_EXIT_SECONDS = 0.3  # to finish a frame; Python aborts if a thread comes back from OpenCV while it shuts down


@dataclass(frozen=True)
class Status:
    phase: Literal["opening", "playing", "paused", "ended", "retrying", "failed"]
    """While "opening", "retrying" or "failed" there is no frame. A folder can still step past a file that failed."""
    message: str | None = None
    """What is wrong and what to do, in one sentence."""


class Capture:
    """Starts at once. No method blocks, and any thread may call them.

    The callbacks run on the capture thread and must be quick. Stills open paused, on their first picture. A camera
    or stream that fails is opened again until it works.
    """

    def __init__(
        self,
        source: str | Source,
        on_frame: Callable[[Frame], None] = lambda frame: None,
        on_status: Callable[[Status], None] = lambda status: None,
    ) -> None:
        """Takes what `open_source` does, or an open source, which it will close."""
        self.source: Source | None = None
        """Once it is open. Use it for its name, length and own controls, but do not read from it."""
        self.newest: Frame | None = None
        self.position = 0
        """Where `newest` is in the source, from 0 to `source.length` − 1."""
        self.status = Status("opening")
        self._on_frame, self._on_status = on_frame, on_status
        self._changed = threading.Condition()
        self._stopped = self._paused = self._ended = False
        self._sought: int | None = None
        if isinstance(source, str) and source.startswith(CAMERA_PREFIX):
            ask_permission()
        self._thread = threading.Thread(target=self._run, args=(source,), name="cardcam-capture", daemon=True)
        _running.add(self)
        self._thread.start()

    @property
    def paused(self) -> bool:
        return self._paused

    def pause(self) -> None:
        """Hold the present frame. A live source runs on unseen, so that it resumes with a fresh frame."""
        with self._changed:
            self._paused = True
            self._changed.notify()

    def play(self) -> None:
        """Go on, or start over after the end."""
        with self._changed:
            self._paused = False
            if self._ended and self._sought is None:
                self.seek(0)
            self._changed.notify()

    def seek(self, position: int) -> None:
        """Show this frame next, even while paused. It does nothing on a source without a `length`."""
        with self._changed:
            if self.source and self.source.length:
                self._sought = min(max(position, 0), self.source.length - 1)
                self._changed.notify()

    def step(self, frames: int = 1) -> None:
        """Pause, and move forward or back."""
        with self._changed:
            self.pause()
            self.seek((self.position if self._sought is None else self._sought) + frames)

    def stop(self) -> None:
        """No callback comes after this returns. The source is closed in the background."""
        with self._changed:
            self._stopped = True
            self._changed.notify()

    def join(self, seconds: float) -> bool:
        """After `stop`, wait until the source is closed. False if it still hangs."""
        self._thread.join(seconds)
        return not self._thread.is_alive()

    def _run(self, wanted: str | Source) -> None:
        try:
            self._keep_playing(wanted)
        except CardcamError as error:
            self._report(Status("failed", str(error)))
        except MemoryError:
            self._report(Status("failed", OUT_OF_MEMORY))
        except Exception:
            self._report(Status("failed", "The source stopped with an unexpected error; open it again."))
            raise
        finally:
            if self.source:
                self.source.close()
            _running.discard(self)

    def _keep_playing(self, wanted: str | Source) -> None:
        failures = 0
        while True:
            try:
                if self.source:
                    self.source.reconnect()
                else:
                    self.source = open_source(wanted, endless=True) if isinstance(wanted, str) else wanted
                    if not self.source.live and self.source.fps is None:
                        self.pause()
                self._play(self.source)
            except SourceUnavailable as error:
                failures = failures + 1 if self.status.phase == "retrying" else 0
                self._report(Status("retrying", str(error)))
            with self._changed:
                if self._changed.wait_for(lambda: self._stopped, retry_seconds(failures)):
                    return

    def _play(self, source: Source) -> None:
        usual_interval = 1 / source.fps if source.fps else 0 if source.live else SLIDE_SECONDS
        due = time.perf_counter()
        while not self._stopped:
            self._show_next(source)
            interval = source.frame_seconds or usual_interval
            due = max(due + interval, time.perf_counter() - interval)  # make up for one late frame, but never rush
            with self._changed:
                while not self._stopped and self._sought is None:
                    if self.status.phase in ("playing", "paused"):
                        self._report(Status("paused" if self._paused else "playing", source.notice))
                    if self._ended or (self._paused and not source.live):
                        self._changed.wait()
                    elif not self._changed.wait(max(due - time.perf_counter(), 0)):
                        break
                sought, self._sought = self._sought, None
                if sought is not None:
                    self.position, self._ended, due = sought, False, time.perf_counter()
            if sought is not None:
                source.seek(sought)

    def _show_next(self, source: Source) -> None:
        position = source.position
        try:
            frame = source.read()
        except CardcamError as error:
            if source.position == position:
                raise
            self.position = position
            self._report(Status("failed", str(error)))
            return
        if frame is None and source.live:
            raise ended(source)
        with self._changed:
            if frame is None:
                self._ended = self._paused = True
                self.position = min(self.position, max(position - 1, 0))
                self._report(Status("ended", source.warning))
            elif not self._stopped and not (source.live and self._paused and self.newest):
                self.newest, self.position = frame, position
                self._report(Status("paused" if self._paused else "playing", source.notice))
                self._on_frame(frame)

    def _report(self, status: Status) -> None:
        with self._changed:
            if status.phase in ("retrying", "failed"):
                self.newest = None
            if status != self.status and not self._stopped:
                self.status = status
                self._on_status(status)


_running: set[Capture] = set()


@atexit.register
def _stop_all() -> None:
    deadline = time.monotonic() + _EXIT_SECONDS
    for capture in list(_running):
        capture.stop()
        capture.join(deadline - time.monotonic())
