"""Add another side: one key gives what the camera shows now to the thing that was last enrolled."""

from PySide6.QtCore import QObject, Signal

from cardcam.enrolling.frame_subject import Located
from cardcam.gallery.model import Snapshot, take_snapshot
from cardcam.gui.enroll.shots import Candidate, newest_candidate
from cardcam.gui.gallery import edits
from cardcam.gui.session import Session
from cardcam.gui.tasks import run_task
from cardcam.gui.widgets import action, menu_text
from cardcam.progress import Progress

TITLE = "Add another side"


class AnotherSide(QObject):
    doubted = Signal(Candidate)
    """Nothing was outlined, or something of another name: the user should see it first."""

    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        self._enrolled = self._named = self.name = ""
        """The class that gains the side: the thing that was last enrolled or clicked, or else last named."""
        self.add = action(self, TITLE, self._add, "A")
        self.add.setAutoRepeat(False)
        session.thing_enrolled.connect(self._note)
        session.updated.connect(self._follow)

    def _note(self, name: str) -> None:
        self._enrolled = name
        self._follow()

    def _follow(self) -> None:
        session, selected = self._session, self._session.selected
        if selected and selected.label and (matched := selected.verdict.snapshot) and matched.solid:
            self._named = selected.label
            self._enrolled = selected.label if session.chosen else self._enrolled
        name = next((each for each in (self._enrolled, self._named) if each in session.gallery.by_name), "")
        if (name := "" if session.answers_hidden else name) != self.name:
            self.name = name
            self.add.setText(f"{TITLE} of {menu_text(session.gallery.title_of(name))}" if name else TITLE)

    def _add(self) -> None:
        session, name = self._session, self.name
        if not (candidate := newest_candidate(session, name)):
            return

        def take(_: Progress) -> tuple[Located, Snapshot]:
            located = candidate.locate()
            return located, take_snapshot(candidate.pixels, located.found)

        def store(taken: tuple[Located, Snapshot]) -> None:
            located, snapshot = taken
            if located.found.solid and located.known_as in (None, name):
                edits.enroll_sides(session, name, [snapshot], own=not session.feed.is_demo)
            else:
                self.doubted.emit(Candidate.at(candidate.pixels, located, name))

        run_task(self, take, store, session.failed.emit)
