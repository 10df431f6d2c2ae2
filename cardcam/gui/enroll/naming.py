"""Name what was just captured, beside the picture, while recognition runs on."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from cardcam.errors import CardcamError
from cardcam.gallery.model import Snapshot, class_name
from cardcam.gui.enroll.shot_pane import ShotPane
from cardcam.gui.enroll.shot_view import ShotView
from cardcam.gui.enroll.shots import Appearance, Shot, best_shot, feedback
from cardcam.gui.gallery import edits
from cardcam.gui.gallery.completer import ClassCompleter
from cardcam.gui.live.side import Guest
from cardcam.gui.session import Session
from cardcam.gui.tasks import run_task
from cardcam.gui.widgets import PADDING, STRETCH, button, column, label, row, scrolled

SMALL_SHOT = (68, 68)  # pixels, for one of several objects


@dataclass(frozen=True)
class Candidate:
    appearances: Sequence[Appearance]
    known_as: str | None = None
    suggestion: str | None = None
    """What the name field starts with; None for a name like "Object 7"."""
    track: int | None = None
    """Of the object in the picture, which then shows the name as it is typed."""
    offered: bool = False
    """Whether nothing was outlined, and its outline is only a box to drag."""


class _Entry(QWidget):
    def __init__(self, session: Session, candidate: Candidate, *, alone: bool, leaves_demo: bool) -> None:
        super().__init__()
        self._session, self._known_as = session, None if leaves_demo else candidate.known_as
        self._leaves_demo = leaves_demo
        self.pane = ShotPane(offered=candidate.offered)
        self.pane.changed.connect(self._comment)
        self.field = QLineEdit(placeholderText="Name" if alone else "No name: skipped")
        self.field.setAccessibleName("Name")
        ClassCompleter(self.field, lambda: session.gallery)
        self.field.textChanged.connect(self._comment)
        self.effect, self.warning = label(role="muted", wrap=True), label(role="warning", wrap=True)
        words = column(self.field, self.effect, self.warning, STRETCH, gap=4)
        if alone:
            self.setLayout(column(self.pane, words, gap=PADDING))
        else:
            view, self.outline = ShotView(*SMALL_SHOT), button("Outline…", self._toggle_pane)
            self.pane.changed.connect(lambda: view.show_picture(self.shot.portrait if self.shot else None))
            self.pane.hide()
            self.setLayout(column(row(view, words, column(self.outline, STRETCH)), self.pane))
        self._comment()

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
            warnings = feedback(self.shot.flaws if self.shot else (), self._known_as, name)
        except CardcamError as error:
            name, warnings = "", [str(error)]
        known = name in self._session.gallery.by_name
        effect = "Adds a snapshot to this class." if known else "A new class."
        self.effect.setText("Goes into your own gallery, not the demo’s." if self._leaves_demo else effect)
        self.effect.setVisible(bool(name))
        self.warning.setText("\n".join(warnings))
        self.warning.setVisible(bool(warnings))


class NamingPanel(Guest):
    """It shows at once, so that no keystroke is lost; the shots follow."""

    def __init__(self, session: Session, title: str, candidates: Sequence[Candidate], *, own: bool) -> None:
        """`own` says that they are from the user's own source."""
        super().__init__()
        self._session, self.candidates, self._own = session, candidates, own
        leaves_demo = own and session.keeper.kept.is_demo
        self._accepted = False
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
            entry.pane.changed.connect(self._accept_if_waiting)
            entry.pane.failed.connect(self._fail)
        run_task(self, lambda _: [best_shot(each.appearances) for each in candidates], self._take, self._fail)

        self.body = column(*self.entries, STRETCH, gap=PADDING)
        scroll = scrolled(self.body)
        buttons = row(STRETCH, button("Cancel", self.finished.emit), button("Enroll", self.accept, "primary"))
        keys = label("Enter enrolls. Esc cancels.", "muted")
        self.setLayout(column(label(title, "title"), scroll, keys, buttons, margin=PADDING, gap=PADDING))
        self.setFocusProxy(self.entries[0].field)

    def accept(self) -> None:
        try:
            named = [(name, entry.shot) for entry in self.entries if (name := entry.name())]
        except CardcamError:
            return  # the entry says what is wrong
        snapshots = [(name, shot.snapshot) for name, shot in named if shot]
        self._accepted = len(snapshots) < len(named)
        if snapshots and not self._accepted:
            self._store(snapshots)
            self.finished.emit()

    def showEvent(self, event: QShowEvent) -> None:
        self._show_drafts()

    def hideEvent(self, event: QHideEvent) -> None:
        self._session.set_drafts({})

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

    def _take(self, shots: list[Shot]) -> None:
        for entry, shot in zip(self.entries, shots, strict=True):
            entry.pane.take(shot)

    def _accept_if_waiting(self) -> None:
        if self._accepted:
            self.accept()

    def _fail(self, problem: str) -> None:
        self._session.failed.emit(problem)
        self.finished.emit()
