"""Name what was just captured, beside the picture, while recognition runs on."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QCursor, QHideEvent, QMouseEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QListView, QWidget

from cardcam.enrolling.frame_subject import Located
from cardcam.enrolling.pointing import subject_at
from cardcam.errors import CardcamError
from cardcam.gallery.model import Gallery, Snapshot, class_name
from cardcam.gui.enroll.shot_pane import ShotPane
from cardcam.gui.enroll.shot_view import ShotView
from cardcam.gui.enroll.shots import Candidate, Shot, feedback, take_shot
from cardcam.gui.gallery import edits
from cardcam.gui.gallery.completer import ClassCompleter
from cardcam.gui.live.side import Guest
from cardcam.gui.model_download import ModelOffer, ask_for_model
from cardcam.gui.picture import PictureView
from cardcam.gui.session import Session
from cardcam.gui.tasks import post, run_task
from cardcam.gui.turn_buttons import TurnButtons
from cardcam.gui.widgets import PADDING, STRETCH, button, column, label, row, scrolled
from cardcam.recognition.recognizer import Recognizer
from cardcam.things.download import ModelMissing, is_downloaded

SMALL_SHOT = (68, 68)  # pixels
NEEDS_MODEL = "A mug, a toy or another solid thing needs a model, once."
NOTHING_THERE = "Nothing stands out there; drag a box around it."


class _Suggestions(QListView):
    """The list of names. It closes when the pointer moves on a picture, or it would swallow the start of a drag."""

    def __init__(self) -> None:
        super().__init__(uniformItemSizes=True)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setMouseTracking(True)
        self._resting_at = QCursor.pos()

    def showEvent(self, event: QShowEvent) -> None:
        self._resting_at = QCursor.pos()
        super().showEvent(event)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent):
            place = event.globalPosition().toPoint()
            moved = (place - self._resting_at).manhattanLength() > QApplication.startDragDistance()
            if moved and isinstance(QApplication.widgetAt(place), PictureView):
                self.hide()
        return super().event(event)


class _Entry(QWidget):
    def __init__(self, session: Session, candidate: Candidate, *, alone: bool, leaves_demo: bool) -> None:
        super().__init__()
        self._session, self._candidate, self._leaves_demo = session, candidate, leaves_demo
        self.known_as: str | None = None
        self.pane = ShotPane(candidate.pixels)
        self.pane.changed.connect(self._comment)
        self.field = QLineEdit(placeholderText="Name" if alone else "No name: skipped")
        self.field.setAccessibleName("Name")
        ClassCompleter(self.field, lambda: session.gallery).setPopup(_Suggestions())
        self.field.textChanged.connect(self._comment)
        self.effect, self.warning = label(role="muted", wrap=True), label(role="warning", wrap=True)
        words = column(self.field, self.effect, self.warning, STRETCH, gap=4)
        view, turning = ShotView(*SMALL_SHOT), TurnButtons(self.pane.turn)
        self.addActions(turning.actions())
        self.pane.changed.connect(lambda: view.show_picture(self.shot.portrait if self.shot else None))
        if alone:
            self.setLayout(column(self.pane, row(words, column(view, turning, STRETCH, gap=2)), gap=PADDING))
        else:
            self.outline = button("Outline…", self._toggle_pane)
            self.pane.hide()
            self.setLayout(column(row(view, words, column(self.outline, turning, STRETCH, gap=2)), self.pane))
        self._comment()

    def take(self, located: Located, shot: Shot) -> None:
        """A mere box suggests no name, so that a stray Enter cannot store a piece of the room."""
        was_known, self.known_as = self.known_as, None if self._leaves_demo else located.known_as
        untyped = self._candidate.suggestion is None and not self.field.isModified()
        if untyped and (located.known_as or located.offered or was_known):
            self.field.setText(located.known_as or "")
            self.field.selectAll()
        self.pane.take(shot, offered=located.offered)

    @property
    def shot(self) -> Shot | None:
        return self.pane.shot

    def name(self) -> str:
        """Empty for none. Raises CardcamError for a name that a gallery cannot keep."""
        return class_name(self.field.text()) if self.field.text().strip() else ""

    def _toggle_pane(self) -> None:
        self.pane.setVisible(self.pane.isHidden())

    def _comment(self) -> None:
        try:
            name = self.name()
            warnings = feedback(self.shot.flaws if self.shot else (), self.known_as, name)
        except CardcamError as error:
            name, warnings = "", [str(error)]
        known = name in self._session.gallery.by_name
        effect = "Adds a snapshot to this class." if known else "A new class."
        self.effect.setText("Goes into your own gallery, not the demo’s." if self._leaves_demo else effect)
        self.effect.setVisible(bool(name))
        self.warning.setText("\n".join(warnings))
        self.warning.setVisible(bool(warnings))


class NamingPanel(Guest):
    """It shows at once, so that no keystroke is lost; the search and the shots follow."""

    changed = Signal()
    """A name or an outline."""

    def __init__(self, session: Session, title: str, candidates: Sequence[Candidate], *, own: bool) -> None:
        """`own` says that they are from the user's own source."""
        super().__init__()
        self._session, self.candidates, self._own = session, candidates, own
        leaves_demo = own and session.keeper.kept.is_demo
        self._accepted = self._needs_model = False
        self._tracks = [each.track for each in candidates]
        numbered = (f"Object {number}" for number in itertools.count(1))
        unused: Iterator[str] = (name for name in numbered if name not in session.gallery.by_name)
        if leaves_demo:  # The gallery that is not open yet may have an Object 1, which would gain this snapshot.
            unused = itertools.repeat("")
        self.entries = [
            _Entry(session, each, alone=len(candidates) == 1, leaves_demo=leaves_demo) for each in candidates
        ]
        for entry, candidate in zip(self.entries, candidates, strict=True):
            entry.field.setText(next(unused) if candidate.suggestion is None else candidate.suggestion)
            entry.field.selectAll()
            entry.field.returnPressed.connect(partial(self._enter, entry))
            entry.field.textChanged.connect(self._show_drafts)
            entry.pane.editor.entered.connect(partial(self._leave_editor, entry))
            entry.field.textChanged.connect(self.changed)
            entry.pane.changed.connect(self.changed)
            entry.pane.changed.connect(self._accept_if_waiting)
            entry.pane.editor.pointed.connect(self.choose_at)
            entry.pane.failed.connect(self._fail)
        self.offer = ModelOffer(session, NEEDS_MODEL)
        self._search()
        session.model_arrived.connect(self._search_with_model)

        self.body = column(*self.entries, STRETCH, gap=PADDING)
        scroll = scrolled(self.body)
        buttons = row(STRETCH, button("Cancel", self.finished.emit), button("Enroll", self.accept, "primary"))
        keys = label("Enter enrolls. Esc cancels.", "muted")
        self.setLayout(column(label(title, "title"), self.offer, scroll, keys, buttons, margin=PADDING, gap=PADDING))
        self.setFocusProxy(self.entries[0].field)

    def accept(self) -> None:
        """Store what has a name, as soon as the shots are there."""
        pane = self.entries[0].pane
        if self._needs_model and pane.is_untouched and (pane.offered or not self._session.model_declined):
            self._wait(False)
            ask_for_model(self, self._session, None if pane.offered else self._accept_without_model)
            return
        self._wait(not all(entry.shot for entry in self.entries))
        try:
            snapshots = [(name, entry.shot.snapshot) for entry in self.entries if entry.shot and (name := entry.name())]
        except CardcamError:
            return  # the entry says what is wrong
        if snapshots and not self._accepted:
            self._store(snapshots)
            self.finished.emit()

    def choose_at(self, x: float, y: float) -> None:
        """Take the object at this point of the picture in place of the one that is outlined."""
        session, entry = self._session, self.entries[0]
        if len(self.entries) > 1 or not (shot := entry.shot):
            return
        present = Located(shot.found, entry.known_as, entry.pane.offered)

        def locate() -> Located:
            try:
                located = subject_at(shot.picture, (x, y), session.recognizer or Recognizer(Gallery()), shot.found)
            except ModelMissing:
                return replace(present, needs_model=True)
            if located is None:
                post(self, partial(session.told.emit, NOTHING_THERE))
                return present
            return replace(located, known_as=None) if session.answers_hidden else located

        self.candidates = [replace(self.candidates[0], locate=locate)]
        entry.pane.forget()
        self._search()

    def showEvent(self, event: QShowEvent) -> None:
        self._show_drafts()

    def hideEvent(self, event: QHideEvent) -> None:
        self._session.set_drafts({})

    def _accept_without_model(self) -> None:
        self._session.model_declined = True
        self.accept()

    def _search(self) -> None:
        candidates = self.candidates
        run_task(self, lambda _: [_first_shot(each) for each in candidates], self._take, self._fail)

    def _search_with_model(self) -> None:
        if not self.offer.isHidden():
            self.offer.hide()
            self._needs_model = False
            self.entries[0].pane.forget()
            self._search()

    def _store(self, snapshots: list[tuple[str, Snapshot]]) -> None:
        edits.enroll(self._session, snapshots, own=self._own)

    def _show_drafts(self) -> None:
        typed = zip(self._tracks, (entry.field.text().strip() for entry in self.entries), strict=True)
        self._session.set_drafts({track: text for track, text in typed if track is not None and text})

    def _enter(self, entry: _Entry) -> None:
        if later := self.entries[self.entries.index(entry) + 1 :]:
            later[0].field.setFocus(Qt.FocusReason.TabFocusReason)
        elif self.isVisible():
            self.accept()

    def _leave_editor(self, entry: _Entry) -> None:
        entry.field.setFocus(Qt.FocusReason.TabFocusReason)

    def _wait(self, accepted: bool) -> None:
        """Keys that follow Enter are no part of the name."""
        self._accepted = accepted
        for entry in self.entries:
            entry.field.setReadOnly(accepted)

    def _take(self, shots: list[tuple[Located, Shot]]) -> None:
        self._needs_model = shots[0][0].needs_model
        if self._needs_model:
            self.offer.show()
        elif len(shots) == 1 and shots[0][0].found.corners is None:  # with the model, a shape is named anywhere
            run_task(self, lambda _: is_downloaded(), self.offer.setHidden)
        else:
            self.offer.hide()
        if any(located.offered for located, _ in shots):  # Enter came before anyone saw that nothing was outlined.
            self._wait(False)
        for entry, (located, shot) in zip(self.entries, shots, strict=True):
            entry.take(located, shot)

    def _accept_if_waiting(self) -> None:
        if self._accepted:
            self.accept()

    def _fail(self, problem: str) -> None:
        self._session.failed.emit(problem)
        self.finished.emit()


def _first_shot(candidate: Candidate) -> tuple[Located, Shot]:
    located = candidate.locate()
    return located, take_shot(candidate.pixels, located.found)
