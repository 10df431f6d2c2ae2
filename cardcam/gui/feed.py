"""The current source, as the GUI thread sees it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from cardcam.gui.tasks import post
from cardcam.sources.addresses import public_name, scheme_of
from cardcam.sources.camera import Camera
from cardcam.sources.capture import Capture, Status
from cardcam.sources.demo.source import DEMO_SPECS
from cardcam.sources.opening import CAMERA_PREFIX
from cardcam.sources.source import Frame, Source

DEMO_TITLES = {"demo": "Demo: ordinary deck", "demo:pictures": "Demo: picture cards"}
_NO_SOURCE = Status("failed", "Press Use my camera, or open a video or a folder of pictures from the Source menu.")


class Feed(QObject):
    changed = Signal()
    """The source, its status or its pause."""
    interrupted = Signal()
    """The frames so far are void: the source was switched or lost."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.spec = ""
        """What was opened, less any password."""
        self.can_reopen = False
        """Whether `spec` is enough to open it again."""
        self.status = _NO_SOURCE
        self.capture: Capture | None = None
        self.taps: list[Callable[[Frame | None], None]] = []
        """Each is called with every frame, on the capture thread, and with None at an interruption. Be quick."""
        self._closings = 0  # tells a closed source's last words from the open one's

    @property
    def source(self) -> Source | None:
        """None until it is open."""
        return self.capture.source if self.capture else None

    @property
    def camera(self) -> Camera | None:
        return self.source if isinstance(self.source, Camera) else None

    @property
    def length(self) -> int:
        """How many frames there are to seek among; 0 for a source that cannot seek."""
        return (self.source and self.source.length) or 0

    @property
    def is_demo(self) -> bool:
        return self.spec in DEMO_SPECS

    @property
    def is_camera(self) -> bool:
        return self.spec.startswith(CAMERA_PREFIX)

    @property
    def title(self) -> str:
        if self.is_camera:
            return self.source.name if self.source else "Camera"
        return DEMO_TITLES.get(self.spec) or (self.spec if scheme_of(self.spec) else Path(self.spec).name) or "Source"

    @property
    def paused(self) -> bool:
        return bool(self.capture and self.capture.paused)

    def open(self, source: str | Source) -> None:
        """Returns at once; `status` tells how it goes."""
        self.close()
        self.spec = public_name(source) if isinstance(source, str) else source.name
        self.can_reopen = source == self.spec
        self.status = Status("opening")
        self.capture = Capture(source, self._pass_on, partial(self._heard, self._closings))
        self.interrupted.emit()
        self.changed.emit()

    def show_nothing(self) -> None:
        self.close()
        self.spec, self.can_reopen, self.status = "", False, _NO_SOURCE
        self.interrupted.emit()
        self.changed.emit()

    def set_paused(self, paused: bool) -> None:
        if self.capture:
            self.capture.pause() if paused else self.capture.play()
        self.changed.emit()

    def step(self, frames: int) -> None:
        if self.capture and self.length:
            self.capture.step(frames)
            self.changed.emit()

    def seek(self, position: int) -> None:
        if self.capture:
            self.capture.seek(position)

    def close(self) -> None:
        if self.capture:
            self.capture.stop()
        self.capture = None
        self._closings += 1
        self._pass_on(None)

    def _pass_on(self, frame: Frame | None) -> None:
        for tap in tuple(self.taps):
            tap(frame)

    def _heard(self, closings: int, status: Status) -> None:
        lost = status.phase in ("retrying", "failed")
        if lost:
            self._pass_on(None)

        def take() -> None:
            if closings == self._closings:
                self.status = status
                if lost:
                    self.interrupted.emit()
                self.changed.emit()

        post(self, take)
