"""Plays classes' own sounds, one at a time."""

from importlib import import_module

from PySide6.QtCore import QObject

from cardcam.gallery.attachments import Attachment
from cardcam.gui.session import Session
from cardcam.gui.tasks import Task, run_task


class Player(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._told = session.told
        self._playing: Task | None = None
        session.closing.connect(self.stop)

    def play(self, sound: Attachment | None) -> None:
        """It ends the one before."""
        if sound:
            self.stop()
            self._playing = run_task(
                self,
                lambda progress: import_module("cardcam.presenting.sounds").play(sound.content(), progress),
                failed=self._told.emit,
            )

    def stop(self) -> None:
        if self._playing:
            self._playing.cancel()
