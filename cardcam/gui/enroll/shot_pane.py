"""One capture that waits for its name, with the correction of its outline and of its turn."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from cardcam.gui.enroll.outline_editor import KEYS, OutlineEditor
from cardcam.gui.enroll.shots import Shot, take_shot
from cardcam.gui.tasks import Task, run_task
from cardcam.gui.widgets import button, column, label, row
from cardcam.imaging.arrays import Pixels
from cardcam.imaging.found import FoundObject

FOUND_HINT = "If the outline is wrong, drag its corners. If the object is not flat, click it."
THING_HINT = "If this is the wrong thing, click the right one."
OFFERED_HINT = "Nothing was outlined. Click a solid thing, or drag a box around a flat one."


class ShotPane(QWidget):
    changed = Signal()
    failed = Signal(str)

    def __init__(self, pixels: Pixels) -> None:
        super().__init__()
        self.shot: Shot | None = None
        """None while it is being taken, at first and after each correction."""
        self.offered = False
        """Whether the outline is still only a box to start from."""
        self._pixels = pixels
        self._first: Shot | None = None
        self._first_offered = False
        self._found: FoundObject | None = None
        self._turns = 0
        self._retaking: Task | None = None
        self.editor = OutlineEditor()
        self._hint = label(FOUND_HINT, "muted", wrap=True)
        self._hint.setMinimumHeight(
            2 * self.fontMetrics().lineSpacing()
        )  # so that the name does not move as it is typed
        self._start_over = button("Start over", self.start_over)
        self._start_over.setEnabled(False)
        below = row(self._hint, self._start_over)
        below.setStretch(0, 1)
        self.setLayout(column(self.editor, below, gap=4))
        self.editor.corrected.connect(self._correct)
        self.editor.focused.connect(self._show_hint)

    @property
    def is_untouched(self) -> bool:
        """Whether the outline is still the one that was found."""
        return self._first is not None and self._found is self._first.found

    def take(self, shot: Shot, *, offered: bool) -> None:
        """Show the first shot. A box or a turn that came before it is applied now."""
        self._first, self._first_offered = shot, offered
        self.editor.edit(shot.picture, shot.found, whole=offered)
        if self._found:
            self.editor.place(self._found)
        else:
            self._correct(shot.found)

    def forget(self) -> None:
        """Another object is being looked for, whose first shot will take the place of all corrections."""
        if self._retaking:
            self._retaking.cancel()
        self.shot = self._first = self._found = None

    def place(self, box: FoundObject) -> None:
        """Take a box that was drawn elsewhere for the outline."""
        self._found = box
        if self._first:
            self.editor.place(box)

    def turn(self, turns: int) -> None:
        """Clockwise, by quarter turns."""
        self._turns = (self._turns + turns) % 4
        if self._first and self._found:
            self._correct(self._found)

    def start_over(self) -> None:
        self._turns = 0
        self.editor.start_over()

    def _correct(self, found: FoundObject) -> None:
        if not self._first:
            self._found = found
            return
        if self._first.found.solid and not found.solid:  # a box around a thing is no card
            found = replace(found, corners=None, solid=True)
        pixels, turns, untouched = self._pixels, self._turns, found is self._first.found
        self.shot, self._found, self.offered = None, found, untouched and self._first_offered
        self._start_over.setEnabled(bool(turns) or not untouched)
        self._show_hint(self.editor.hasFocus())
        if self._retaking:
            self._retaking.cancel()
        if untouched and not turns:
            self._show(self._first)
        else:
            self._retaking = run_task(self, lambda _: take_shot(pixels, found, turns), self._show, self.failed.emit)

    def _show(self, shot: Shot) -> None:
        self.shot = shot
        self.changed.emit()

    def _show_hint(self, focused: bool) -> None:
        found = THING_HINT if self._found and self._found.solid else FOUND_HINT
        self._hint.setText(KEYS if focused else OFFERED_HINT if self.offered else found)
