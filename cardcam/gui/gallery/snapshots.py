"""The snapshots of one class, or of a pair to compare, as they were taken."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeySequence, QShortcut

from cardcam.gallery.model import Snapshot
from cardcam.gui import keys
from cardcam.gui.gallery import edits
from cardcam.gui.gallery.questions import ask_where_to_move
from cardcam.gui.gallery.tiles import Tiles
from cardcam.gui.session import Session
from cardcam.gui.turn_buttons import TurnButtons
from cardcam.gui.widgets import PADDING, STRETCH, ElidedLabel, Panel, button, column, label, row
from cardcam.wording import counted

TILE = QSize(160, 172)


class SnapshotsPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._names: tuple[str, ...] = ()
        self._shown: list[tuple[str, Snapshot]] = []
        self._title, self._count = ElidedLabel(role="title"), label(role="muted")
        self.tiles = Tiles("Snapshots", TILE, lambda snapshot: snapshot.load(), wrap=True)
        self.tiles.placeholder = "Select a class to see its snapshots."
        self.tiles.setMinimumHeight(TILE.height())
        self.tiles.selectionModel().currentChanged.connect(self._follow_selection)
        self._move = button("Move to…", self.move_current)
        self._delete = button("Delete snapshot", self.delete_current)
        self.turning = TurnButtons(self.turn_current)
        key = QShortcut(self.tiles)
        key.setContext(Qt.ShortcutContext.WidgetShortcut)
        key.setKeys([QKeySequence(each) for each in keys.DELETE])
        key.activated.connect(self.delete_current)
        buttons = row(self._count, STRETCH, self._move, self._delete)
        heading = row(self._title, self.turning)
        heading.setStretch(0, 1)
        self.setLayout(column(heading, self.tiles, buttons, margin=PADDING))
        session.gallery_changed.connect(self._follow)
        self._follow()

    def show_classes(self, *names: str) -> None:
        self._names = names
        self._follow()

    def delete_current(self) -> None:
        if (place := self.tiles.currentIndex().row()) >= 0:
            edits.remove_snapshot(self._session, *self._shown[place])

    def move_current(self) -> None:
        if (place := self.tiles.currentIndex().row()) >= 0:
            ask_where_to_move(self, self._session, *self._shown[place])

    def turn_current(self, turns: int) -> None:
        """With none selected, it turns the first, which stands for its class."""
        if self._shown:
            name, snapshot = self._shown[max(self.tiles.currentIndex().row(), 0)]
            edits.turn_snapshot(
                self._session, name, self._session.gallery.by_name[name].snapshots.index(snapshot), turns
            )

    def _follow(self) -> None:
        by_name = self._session.gallery.by_name
        classes = [by_name[name] for name in self._names if name in by_name]
        self._shown = [(entry.name, snapshot) for entry in classes for snapshot in entry.snapshots]
        captions = [f"{entry.name} · {number + 1}" for entry in classes for number in range(len(entry.snapshots))]
        self.tiles.show_tiles(captions, [(snapshot,) for _, snapshot in self._shown])
        self._title.setText(" and ".join(entry.name for entry in classes) or "Snapshots")
        self._count.setText(counted(len(self._shown), "snapshot") if classes else "")
        self.turning.setEnabled(bool(self._shown))
        self._follow_selection()

    def _follow_selection(self) -> None:
        for command in (self._move, self._delete):
            command.setEnabled(self.tiles.currentIndex().isValid())
