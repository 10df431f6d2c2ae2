"""Show the picture or the moment of a video in which something was counted, with that object selected."""

from pathlib import Path

from PySide6.QtCore import QObject

from cardcam.gui.choices import choose_source
from cardcam.gui.session import Session
from cardcam.gui.worker import Reading
from cardcam.sources.stills import Stills
from cardcam.tally.entries import Seen


class Revisit(QObject):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._wanted: Seen | None = None
        self._position: int | None = None
        self._capture: object = None
        session.feed.changed.connect(self._seek)
        session.read.connect(self._select)

    def show(self, seen: Seen) -> None:
        """A folder that is open stays so, if the picture is one of its own."""
        feed, position = self._session.feed, seen.frame
        if isinstance(source := feed.source, Stills) and Path(seen.source) in source.paths:
            position = source.position_of(Path(seen.source)) + seen.frame
        elif feed.spec != seen.source:
            choose_source(self._session, seen.source)
        self._wanted, self._position, self._capture = seen, position, feed.capture
        feed.set_paused(True)

    def _seek(self) -> None:
        feed = self._session.feed
        if feed.capture is not self._capture:
            self._wanted = self._position = None
        elif self._position is not None and feed.length:
            feed.seek(self._position)
            self._position = None

    def _select(self, reading: Reading) -> None:
        wanted = self._wanted
        if wanted and (reading.frame.source, reading.frame.index) == (wanted.source, wanted.frame):
            self._wanted = None
            self._session.select_at(*wanted.center)
