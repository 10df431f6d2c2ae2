"""Hold and turn: a thing's sides appear beside the picture while it is turned, and are enrolled under one name."""

import threading
import time
from collections.abc import Iterator, Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QProgressBar

from cardcam.enrolling.turning import TURNING_SECONDS, collect_sides
from cardcam.errors import CardcamError
from cardcam.gallery.model import Snapshot, class_name
from cardcam.gallery.portrait import portrait
from cardcam.gui.gallery import edits
from cardcam.gui.gallery.completer import ClassCompleter
from cardcam.gui.gallery.thumbnails import thumbnail
from cardcam.gui.live.side import Guest
from cardcam.gui.session import Session
from cardcam.gui.tasks import post, run_task
from cardcam.gui.widgets import PADDING, STRETCH, button, column, label, row, set_role
from cardcam.progress import Progress
from cardcam.sources.capture import Capture
from cardcam.sources.source import Frame
from cardcam.wording import counted

TITLE = "Hold and turn"
TURN = "Turn it slowly, so that the camera sees every side."
NOTHING = "Nothing was outlined. Hold it nearer, and try again."
SIDE = QSize(72, 72)
_POLL_SECONDS = 0.03
_STEPS = 1000


class TurningPanel(Guest):
    def __init__(self, session: Session, name: str = "") -> None:
        super().__init__()
        self._session, self._own = session, not session.feed.is_demo
        self._sides: Sequence[Snapshot] = ()
        self._enough = threading.Event()
        self.collecting = self._accepted = False
        self.prompt = label(wrap=True)
        self.prompt.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self._time = QProgressBar(textVisible=False, maximum=_STEPS)
        self._time.setAccessibleName("Time")
        self.pictures = QListWidget()
        self.pictures.setIconSize(SIDE)
        self.pictures.setGridSize(SIDE + QSize(24, 8))
        self.pictures.setAccessibleName("Sides")
        self.pictures.setViewMode(QListWidget.ViewMode.IconMode)
        self.pictures.setMovement(QListWidget.Movement.Static)
        self.pictures.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.pictures.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.pictures.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # after a click, typing still goes to the name
        self.field = QLineEdit(name, placeholderText="Name")
        self.field.setAccessibleName("Name")
        self.field.selectAll()
        self.field.returnPressed.connect(self.accept)
        ClassCompleter(self.field, lambda: session.gallery)
        self._again = button("Again", self._collect)
        buttons = row(
            self._again, STRETCH, button("Cancel", self.finished.emit), button("Enroll", self.accept, "primary")
        )
        parts = label(TITLE, "title"), self.prompt, self._time, self.pictures, self.field
        keys = label("Enter enrolls. Esc cancels.", "muted")
        self.setLayout(column(*parts, keys, buttons, margin=PADDING, gap=PADDING))
        self.setFocusProxy(self.field)
        self._collect()

    def accept(self) -> None:
        """Stop collecting, and store the sides that are ticked."""
        self._enough.set()
        self._accepted = self.collecting
        ticked = [
            side
            for place, side in enumerate(self._sides)
            if self.pictures.item(place).checkState() == Qt.CheckState.Checked
        ]
        if ticked and not self.collecting:
            try:
                edits.enroll_sides(self._session, class_name(self.field.text()), ticked, own=self._own)
            except CardcamError as error:
                self._say(str(error) if self.field.text().strip() else "Type its name first.", "warning")
            else:
                self.finished.emit()

    def _collect(self) -> None:
        capture, region, enough = self._session.feed.capture, self._session.region, self._enough

        def work(progress: Progress) -> None:
            for sides in collect_sides(_frames(capture, enough, progress), region) if capture else ():
                post(self, partial(self._show, sides))

        enough.clear()
        self.collecting = True
        self._again.setEnabled(False)
        self._show(())
        self._say(TURN)
        run_task(self, work, self._end, self._fail, lambda done, _: self._time.setValue(done))

    def _show(self, sides: Sequence[Snapshot]) -> None:
        if tuple(sides[: len(self._sides)]) != tuple(self._sides):
            self.pictures.clear()
        self._sides = sides
        for side in sides[self.pictures.count() :]:
            image = thumbnail(portrait(side), SIDE, self.devicePixelRatioF())
            item = QListWidgetItem(QIcon(QPixmap.fromImage(image)), "", self.pictures)
            item.setData(Qt.ItemDataRole.AccessibleTextRole, f"Side {self.pictures.count()}")
            item.setCheckState(Qt.CheckState.Checked)

    def _end(self, _: None) -> None:
        self.collecting = False
        self._again.setEnabled(True)
        self._time.setValue(_STEPS)
        if self._sides:
            self._say(f"{counted(len(self._sides), 'side')}. Clear the box of any that shows something else.")
        else:
            self._say(NOTHING, "warning")
        if self._accepted:
            self.accept()

    def _say(self, words: str, role: str = "") -> None:
        self.prompt.setText(words)
        set_role(self.prompt, role)

    def _fail(self, problem: str) -> None:
        self._session.failed.emit(problem)
        self.finished.emit()


def _frames(capture: Capture, enough: threading.Event, progress: Progress) -> Iterator[Frame]:
    """The newest frame whenever one is wanted, until the time is up."""
    start, last = time.monotonic(), None
    while (share := (time.monotonic() - start) / TURNING_SECONDS) < 1 and not enough.wait(_POLL_SECONDS):
        progress(round(share * _STEPS), _STEPS)
        if (frame := capture.newest) and frame is not last:
            yield (last := frame)
