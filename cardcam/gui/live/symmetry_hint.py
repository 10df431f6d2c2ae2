"""Says why the chosen method leaves an ordinary deck unknown, and offers two ways on."""

from PySide6.QtWidgets import QWidget

from cardcam.gui.choices import choose_source
from cardcam.gui.session import Session
from cardcam.gui.tasks import Task, run_task
from cardcam.gui.widgets import button, column, label, row
from cardcam.teaching.symmetric_deck import BLIND_METHODS, REMEDY, why_it_fails


class SymmetryHint(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._trainer = session.trainer
        self._task: Task | None = None
        self.reason = label(role="warning", wrap=True)
        self.tiles = button("Use tiles", lambda: session.trainer.set_method(REMEDY))
        self.pictures = button("Show the picture cards", lambda: choose_source(session, "demo:pictures"))
        self.setLayout(column(self.reason, row(self.tiles, self.pictures), gap=4))
        self.hide()
        session.trainer.changed.connect(self._follow)

    def _follow(self) -> None:
        if self._task:
            self._task.cancel()
        method, gallery = self._trainer.method, self._trainer.gallery
        if method not in BLIND_METHODS:
            self.hide()
        elif self._trainer.recognizer:
            self._task = run_task(self, lambda _: why_it_fails(method, gallery), self._tell, lambda _: self.hide())

    def _tell(self, reason: str | None) -> None:
        self.reason.setText(reason or "")
        self.setVisible(reason is not None)
