"""The Enroll menu. Each command opens a panel beside the picture."""

from collections.abc import Sequence

from PySide6.QtCore import QObject
from PySide6.QtGui import QImage

from cardcam.enrolling.hands_free import EnrollingRun
from cardcam.enrolling.outlining import offered_box
from cardcam.enrolling.subject import main_object
from cardcam.gui.choices import own_gallery
from cardcam.gui.enroll import correcting
from cardcam.gui.enroll.hands_free import HandsFreePanel
from cardcam.gui.enroll.name_list import NameListPanel
from cardcam.gui.enroll.naming import Candidate, NamingPanel
from cardcam.gui.enroll.shots import Appearance, appearances
from cardcam.gui.live.side import SidePanel
from cardcam.gui.picture import from_qimage
from cardcam.gui.session import Session
from cardcam.gui.tasks import run_task
from cardcam.gui.widgets import action
from cardcam.gui.worker import Region
from cardcam.imaging.arrays import Picture
from cardcam.progress import Progress
from cardcam.recognition.result import RecognizedObject
from cardcam.wording import counted


class EnrollCommands(QObject):
    def __init__(self, session: Session, side: SidePanel) -> None:
        super().__init__(side)
        self._session, self._side = session, side
        self.enroll = action(self, "Enroll selected object", self._enroll, "Space")
        self.enroll.setAutoRepeat(False)
        self.enroll_all = action(self, "Enroll all objects", self._enroll_all, "Shift+Space")
        self.correct = action(self, correcting.TITLE, self._correct, "C")
        self.hands_free = action(self, "Enroll hands-free…", self._choose_names, "H")
        session.updated.connect(self._follow)
        side.changed.connect(self._follow)
        self._follow()

    def name_picture(self, image: QImage) -> None:
        """Enroll the main object of a pasted picture."""
        recognizer = self._session.recognizer

        def find(_: Progress) -> Candidate:
            picture = from_qimage(image)
            found = main_object(picture)
            if found is None:
                return _box_to_drag(picture)
            known_as = recognizer.identify(picture, found).label if recognizer else None
            return Candidate([(picture, found)], known_as, known_as)

        def name(candidate: Candidate) -> None:
            self._side.host(NamingPanel(self._session, "Name the picture", [candidate], own=True))

        run_task(self, find, name, self._session.failed.emit)

    def add_snapshot(self, name: str) -> None:
        if selected := self._session.selected:
            self._name("Add a snapshot", Candidate(self._appearances(), selected.label, name))
        elif frame := self._session.frame:
            self._name("Add a snapshot", _box_to_drag(frame.picture, self._session.region, name))
        else:
            self._session.told.emit("There is no picture; choose a source first.")

    def _follow(self) -> None:
        session, panel, on_screen = self._session, self._side.guest, self._side.isVisible()
        free = on_screen and not isinstance(panel, NamingPanel | NameListPanel | HandsFreePanel)
        # Not `selected`, which is None for a moment after every edit: the buttons would flicker.
        count = len(session.recent[-1].result.objects) if session.recent else 0
        self.enroll.setEnabled(
            (free and bool(session.recent) and not session.opening)
            or (count > 0 and on_screen and isinstance(panel, HandsFreePanel))
        )
        self.enroll_all.setEnabled(free and count > 1)
        self.correct.setEnabled(free and count > 0 and bool(session.gallery.classes))
        self.hands_free.setEnabled(not isinstance(panel, HandsFreePanel))

    def _enroll(self) -> None:
        if isinstance(panel := self._side.guest, HandsFreePanel):
            panel.runner.capture_now()
        elif selected := self._session.selected:
            known_as = None if self._session.answers_hidden else selected.label
            self._name("Name this object", Candidate(self._appearances(), known_as, known_as))
        elif self._session.frame and self._session.result:
            self._name("Outline and name it", _box_to_drag(self._session.frame.picture, self._session.region))

    def _correct(self) -> None:
        session = self._session
        if session.selected:
            candidate, own = Candidate(self._appearances(), suggestion=""), not session.feed.is_demo
            wrong = session.gallery.by_name.get(session.selected.label or "")
            if wrong and not (own and session.keeper.kept.is_demo):
                self._side.host(correcting.CorrectingPanel(session, candidate, wrong, own=own))
            else:
                self._name(correcting.TITLE, candidate)

    def _appearances(self) -> list[Appearance]:
        """Of the selected object: in the last few frames, or only in the one that is frozen."""
        session = self._session
        assert session.selected
        return appearances(session.selected, list(session.recent)[-1 if session.frozen else 0 :])

    def _enroll_all(self) -> None:
        frame, result = self._session.frame, self._session.result
        if frame and result and result.objects:
            candidates = [
                Candidate([(frame.picture, each.found)], each.label, "" if each.label else None, each.track)
                for each in in_reading_order(result.objects, mirrored=self._session.mirrored)
            ]
            self._name(f"Name {counted(len(candidates), 'object')}", *candidates)

    def _name(self, title: str, *candidates: Candidate) -> None:
        self._side.host(NamingPanel(self._session, title, candidates, own=not self._session.feed.is_demo))

    def _choose_names(self) -> None:
        session = self._session
        if session.keeper.kept.is_demo and not session.feed.is_demo:
            # The list leaves out what is enrolled, so the gallery that the run will fill must be open first.
            session.keeper.edit(lambda *_: None, lambda _: self._list_names(), instead_of_demo=own_gallery(session))
        else:
            self._list_names()

    def _list_names(self) -> None:
        panel = NameListPanel(self._session)
        panel.started.connect(self._start_run)
        self._side.host(panel)

    def _start_run(self, names: list[str], cards: bool) -> None:
        self._side.host(HandsFreePanel(self._session, EnrollingRun(names, cards=cards)))


def _box_to_drag(picture: Picture, region: Region | None = None, name: str = "") -> Candidate:
    """It suggests no name of its own, so that a stray Enter cannot store a piece of the room."""
    height, width = picture.shape[:2]
    return Candidate([(picture, offered_box((width, height), region))], suggestion=name, offered=True)


def in_reading_order(objects: Sequence[RecognizedObject], *, mirrored: bool) -> list[RecognizedObject]:
    """Row by row and left to right, as they lie on screen."""
    rows: list[list[RecognizedObject]] = []
    for each in sorted(objects, key=lambda each: each.found.center[1]):
        if not rows or each.found.center[1] - rows[-1][0].found.center[1] > each.found.width / 2:
            rows.append([])
        rows[-1].append(each)
    return [each for row in rows for each in sorted(row, key=lambda each: each.found.center, reverse=mirrored)]
