"""The gallery as a strip of thumbnails, with the classes in view lit."""

from PySide6.QtCore import QSize, Qt, Signal

from cardcam.gui.gallery.class_list import ClassList
from cardcam.gui.gallery.tiles import INSET
from cardcam.gui.session import Session
from cardcam.gui.widgets import action

TILE = QSize(66, 94)
WIDEST_TILE = 124  # pixels; tiles widen to hold their names
MEASURED_NAMES = 200
SCROLL_BAR = 10  # pixels


class Strip(ClassList):
    snapshot_wanted = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__(session, TILE, wrap=False)
        self.setFixedHeight(TILE.height() + SCROLL_BAR)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        add = action(
            self, "Add a snapshot of the selected object", lambda: self.snapshot_wanted.emit(self.current_name)
        )
        self.insertAction(self.actions()[0], add)
        self._revealed: str | None = None
        self._count = 0
        session.updated.connect(self._mark)
        session.gallery_changed.connect(self._fit_names)
        session.gallery_changed.connect(self._reveal_new)
        self._fit_names()

    def _fit_names(self) -> None:
        titles = map(self.text_at, range(min(len(self.captions), MEASURED_NAMES)))
        needed = max(map(self.fontMetrics().horizontalAdvance, titles), default=0) + 2 * INSET
        if (width := min(max(needed, TILE.width()), WIDEST_TILE)) != self.tile.width():
            self.tile = QSize(width, TILE.height())
            self.doItemsLayout()

    def _mark(self) -> None:
        session = self._session
        objects = session.result.objects if session.result and not session.answers_hidden else ()
        marked = frozenset(each.label for each in objects if each.label)
        if marked != self.marked:
            self.marked = marked
            self.viewport().update()
        label = session.selected.label if session.selected and marked else None
        in_use = self.underMouse() or self.hasFocus() or self.state() == self.State.EditingState
        if label and label != self._revealed and not in_use and label in self.captions:
            self._revealed = label
            self.reveal(self.captions.index(label))

    def _reveal_new(self) -> None:
        if len(self.captions) == self._count + 1:
            self.reveal(self._count)
        self._count = len(self.captions)
