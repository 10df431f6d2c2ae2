"""Full screen with nobody at the keyboard: recordings loop, and a source that fails is opened again."""

from PySide6.QtCore import QObject, QTimer, Signal

from cardcam.gui.presenting.full_screen import FullScreen
from cardcam.gui.session import Session

REOPEN_AFTER = 5000  # milliseconds; cameras and streams also reconnect by themselves, sooner
INVITATION = "Show me a card"


class Kiosk(QObject):
    changed = Signal(bool)

    def __init__(self, session: Session, full_screen: FullScreen) -> None:
        super().__init__(full_screen)
        self.on = False
        self._feed, self._full_screen = session.feed, full_screen
        self._started: object = None
        self._reopening = QTimer(self, singleShot=True)
        self._reopening.timeout.connect(lambda: self._feed.open(self._feed.spec))
        session.feed.changed.connect(self._keep_playing)
        full_screen.changed.connect(self._follow_screen)

    def set_on(self, on: bool) -> None:
        self.on, self._started = on, None
        self._full_screen.lasting = on
        self._full_screen.set_on(on)
        self._keep_playing()
        self.changed.emit(on)

    def _follow_screen(self, full: bool) -> None:
        if self.on and not full:
            self.set_on(False)
        elif audience := self._full_screen.audience:
            audience.view.invitation = INVITATION if self.on else ""

    def _keep_playing(self) -> None:
        feed = self._feed
        self._reopening.stop()
        if not self.on:
            return
        cannot_rewind = feed.status.phase == "ended" and not feed.length
        if feed.can_reopen and (cannot_rewind or feed.status.phase == "failed"):
            self._reopening.start(0 if cannot_rewind else REOPEN_AFTER)
            return
        # A folder opens paused. A later pause is the user's.
        is_new = feed.source is not None and feed.capture is not self._started
        if is_new or feed.status.phase == "ended":
            self._started = feed.capture
            if feed.paused and feed.length != 1:
                feed.set_paused(False)
