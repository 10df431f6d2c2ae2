"""The Enroll menu. Each command opens a panel beside the picture."""

from collections.abc import Sequence

from PySide6.QtCore import QObject
from PySide6.QtGui import QImage

from cardcam.enrolling.frame_subject import Located
from cardcam.enrolling.hands_free import EnrollingRun
from cardcam.enrolling.outlining import offered_box
from cardcam.enrolling.subject import find_subject, main_object
from cardcam.enrolling.transparent import cut_out_mask, trimmed
from cardcam.gui.choices import own_gallery
from cardcam.gui.enroll import correcting, turning
from cardcam.gui.enroll.another_side import AnotherSide
from cardcam.gui.enroll.hands_free import HandsFreePanel
from cardcam.gui.enroll.name_list import NameListPanel
from cardcam.gui.enroll.naming import NamingPanel
from cardcam.gui.enroll.shots import Candidate, newest_candidate
from cardcam.gui.live.side import SidePanel
from cardcam.gui.model_download import with_model
from cardcam.gui.picture import from_qimage
from cardcam.gui.session import Session
from cardcam.gui.tasks import run_task
from cardcam.gui.widgets import action
from cardcam.imaging.alpha import flattened
from cardcam.imaging.arrays import Picture, Pixels
from cardcam.imaging.found import FoundObject
from cardcam.recognition.recognizer import Recognizer
from cardcam.recognition.result import RecognizedObject
from cardcam.things.download import ModelMissing
from cardcam.wording import counted

TITLE = "Name this object"


class EnrollCommands(QObject):
    def __init__(self, session: Session, side: SidePanel) -> None:
        super().__init__(side)
        self._session, self._side = session, side
        self.enroll = action(self, "Enroll object", self._enroll, "Space")
        self.enroll.setAutoRepeat(False)
        self.enroll_all = action(self, "Enroll all objects", self._enroll_all, "Shift+Space")
        self.correct = action(self, correcting.TITLE, self._correct, "C")
        self.hands_free = action(self, "Enroll hands-free…", self._choose_names, "H")
        self.turn = action(self, f"{turning.TITLE}…", lambda: with_model(side, session, self._turn), "O")
        self.another_side = AnotherSide(self, session)
        self.another_side.doubted.connect(lambda candidate: self._name(TITLE, candidate))
        self.download = action(self, "Download the model for solid things…", self._download)
        session.updated.connect(self._follow)
        session.feed.changed.connect(self._follow)
        side.changed.connect(self._follow)
        self._follow()

    def name_picture(self, image: QImage) -> None:
        """Enroll the main object of a pasted picture."""
        session = self._session

        def name(pixels: Pixels) -> None:
            candidate = Candidate(pixels, lambda: _subject_in(pixels, session.recognizer), pasted=True)
            self._side.host(NamingPanel(session, "Name the picture", [candidate], own=True))

        run_task(self, lambda _: trimmed(from_qimage(image)), name, session.failed.emit)

    def add_snapshot(self, name: str) -> None:
        if candidate := newest_candidate(self._session, name):
            self._name("Add a snapshot", candidate)
        else:
            self._session.told.emit("There is no picture; choose a source first.")

    def take_box(self, picture: Picture, box: FoundObject) -> None:
        """A box that was dragged on the big picture is the outline of what is being named, or else starts a naming."""
        panel = self._side.guest
        if isinstance(panel, NamingPanel):
            panel.entries[0].pane.place(box)
        else:
            self._name(TITLE, Candidate.at(picture, Located(box), suggestion=""))

    def take_click(self, x: float, y: float) -> None:
        """A click on the captured picture chooses another object in it."""
        if isinstance(panel := self._side.guest, NamingPanel):
            panel.choose_at(x, y)

    def _follow(self) -> None:
        session, panel, on_screen = self._session, self._side.guest, self._side.isVisible()
        free = on_screen and not isinstance(panel, NamingPanel | NameListPanel | HandsFreePanel | turning.TurningPanel)
        # Not `selected`, which is None for a moment after every edit: the buttons would flicker.
        count = len(session.recent[-1].result.objects) if session.recent else 0
        capturing = on_screen and isinstance(panel, HandsFreePanel)
        self.enroll.setEnabled(bool(session.recent) and (capturing or (free and not session.opening)))
        self.enroll_all.setEnabled(free and count > 1)
        self.correct.setEnabled(free and count > 0 and bool(session.gallery.classes))
        ready = free and bool(session.recent) and not session.opening
        self.turn.setEnabled(ready and session.recent[-1].frame.moving and not session.frozen)
        self.another_side.add.setEnabled(ready and bool(self.another_side.name))
        self.hands_free.setEnabled(not isinstance(panel, HandsFreePanel))

    def _enroll(self) -> None:
        if isinstance(panel := self._side.guest, HandsFreePanel):
            panel.runner.capture_now()
        elif candidate := newest_candidate(self._session):
            self._name(TITLE, candidate)

    def _turn(self) -> None:
        session, selected = self._session, self._session.selected
        is_thing = selected and selected.found.corners is None and not session.answers_hidden
        self._side.host(turning.TurningPanel(session, selected.label or "" if selected and is_thing else ""))

    def _download(self) -> None:
        with_model(self._side, self._session, lambda: self._session.told.emit("The model for solid things is here."))

    def _correct(self) -> None:
        """It is about the answer on screen, so it takes the frame on screen."""
        session = self._session
        if session.frame and session.selected:
            candidate = Candidate.at(session.frame.picture, Located(session.selected.found), suggestion="")
            own = not session.feed.is_demo
            wrong = session.gallery.by_name.get(session.selected.label or "")
            if wrong and not (own and session.keeper.kept.is_demo):
                self._side.host(correcting.CorrectingPanel(session, candidate, wrong, own=own))
            else:
                self._name(correcting.TITLE, candidate)

    def _enroll_all(self) -> None:
        frame, result = self._session.frame, self._session.result
        if frame and result and result.objects:
            candidates = [
                Candidate.at(frame.picture, Located(each.found, each.label), "" if each.label else None, each.track)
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


def _subject_in(pixels: Pixels, recognizer: Recognizer | None) -> Located:
    picture, opaque, needs_model = flattened(pixels), cut_out_mask(pixels), False
    try:
        found = find_subject(picture, opaque)
    except ModelMissing:
        found, needs_model = main_object(picture, opaque), True
    if found is None:
        return Located(offered_box((picture.shape[1], picture.shape[0])), offered=True, needs_model=needs_model)
    return Located(found, recognizer.identify(picture, found).label if recognizer else None, needs_model=needs_model)


def in_reading_order(objects: Sequence[RecognizedObject], *, mirrored: bool) -> list[RecognizedObject]:
    """Row by row and left to right, as they lie on screen."""
    rows: list[list[RecognizedObject]] = []
    for each in sorted(objects, key=lambda each: each.found.center[1]):
        if not rows or each.found.center[1] - rows[-1][0].found.center[1] > each.found.width / 2:
            rows.append([])
        rows[-1].append(each)
    return [each for row in rows for each in sorted(row, key=lambda each: each.found.center, reverse=mirrored)]
