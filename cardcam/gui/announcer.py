"""The session's readings as events, for the tally, the voice and the server."""

from PySide6.QtCore import QObject, Signal

from cardcam.gui.session import Session
from cardcam.gui.worker import Reading
from cardcam.recognition.events import Event, EventDetector


class Announcer(QObject):
    happened = Signal(list)
    """For every frame, even with no event. Nothing happens while the answers are hidden."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._detector = EventDetector(unknowns=True)
        self._tracked: object = None
        self._hidden = False
        self._last: Reading | None = None
        session.read.connect(self._read)
        session.updated.connect(self._follow_hiding)
        session.feed.interrupted.connect(self._finish)

    @property
    def present(self) -> list[Event]:
        return self._detector.present

    @property
    def reading(self) -> Reading | None:
        """The one that `present` describes; None until the present source has been read by the present gallery."""
        return self._last if self._last and self._last.result.gallery is self._session.gallery else None

    def catch_up(self) -> None:
        """A frozen picture has no next frame to confirm what it shows."""
        if self._session.frozen and self._session.recent:
            self._read(self._session.recent[-1], at_once=True)

    def _read(self, reading: Reading, *, at_once: bool = False) -> None:
        session = self._session
        # While a recognizer is being prepared, objects are only outlined, and would all be unknown.
        if reading.result.gallery is session.gallery and not session.answers_hidden:
            if (tracked := (reading.scene, session.region)) != self._tracked:
                self._tracked = tracked
                self._detector.renumber()
            self._last = reading
            self.happened.emit(self._detector.update(reading.frame, reading.result, at_once=at_once))

    def _follow_hiding(self) -> None:
        if self._hidden != self._session.answers_hidden:
            self._hidden = self._session.answers_hidden
            self._finish() if self._hidden else self.catch_up()

    def _finish(self) -> None:
        self._last = None
        self.happened.emit(self._detector.finish())
