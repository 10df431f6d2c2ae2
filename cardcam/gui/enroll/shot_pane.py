"""One capture that waits for its name, and the correction of its outline."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from cardcam.gui.enroll.outline_editor import KEYS, OutlineEditor
from cardcam.gui.enroll.shots import Shot, best_shot
from cardcam.gui.tasks import run_task
from cardcam.gui.widgets import button, column, label, row
from cardcam.imaging.found import FoundObject

FOUND_HINT = "If the outline is wrong, drag its corners."
OFFERED_HINT = "Nothing was outlined. Drag a box around the object, then its corners."


class ShotPane(QWidget):
    changed = Signal()
    failed = Signal(str)

    def __init__(self, *, offered: bool) -> None:
        """`offered` says that the outline is only a box to start from."""
        super().__init__()
        self.shot: Shot | None = None
        """None while it is being taken, at first and after each correction."""
        self._offered = offered
        self._first: Shot | None = None
        self._wanted: FoundObject | None = None
        self.editor = OutlineEditor()
        hint = OFFERED_HINT if offered else FOUND_HINT
        self._hint = label(hint, "muted", wrap=True)
        self._start_over = button("Start over", self.editor.start_over)
        self._start_over.setEnabled(False)
        below = row(self._hint, self._start_over)
        below.setStretch(0, 1)
        self.setLayout(column(self.editor, below, gap=4))
        self.editor.corrected.connect(self._correct)
        self.editor.focused.connect(lambda focused: self._hint.setText(KEYS if focused else hint))

    def take(self, shot: Shot) -> None:
        self.shot = self._first = shot
        self.editor.edit(shot.picture, shot.found, whole=self._offered)
        self.changed.emit()

    def _correct(self, found: FoundObject) -> None:
        assert self._first
        picture = self._first.picture
        self.shot, self._wanted = None, found
        self._start_over.setEnabled(found is not self._first.found)
        run_task(self, lambda _: best_shot([(picture, found)]), self._retake, self.failed.emit)

    def _retake(self, shot: Shot) -> None:
        if shot.found is self._wanted:
            self.shot = shot
            self.changed.emit()
