"""The gallery's classes as tiles that can be renamed and deleted in place."""

from PySide6.QtCore import QAbstractItemModel, QPoint, QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QListView, QMenu, QWidget

from cardcam.gallery.portrait import portrait
from cardcam.gallery.search import search
from cardcam.gui.gallery import edits
from cardcam.gui.gallery.questions import ask_to_merge
from cardcam.gui.gallery.tiles import Index, TileDelegate, Tiles
from cardcam.gui.session import Session
from cardcam.gui.widgets import action, menu_text

EMPTY = "Nothing is enrolled yet. Show an object on the Live page and press Space, or drop pictures here."


class _Renamer(TileDelegate):
    renamed = Signal(str, str)

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        # The list changes only when the gallery has.
        if isinstance(editor, QLineEdit):
            self.renamed.emit(index.data(), editor.text())


class ClassList(Tiles):
    def __init__(self, session: Session, tile: QSize, *, wrap: bool) -> None:
        super().__init__("Classes", tile, portrait, wrap=wrap)
        self._session = session
        self._search = ""
        self.setItemDelegate(renamer := _Renamer(self))
        renamer.renamed.connect(self._rename)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setEditTriggers(QListView.EditTrigger.DoubleClicked | QListView.EditTrigger.EditKeyPressed)
        self.addActions([action(self, "Rename", self.rename_current), action(self, "Delete", self.delete_selected)])
        session.gallery_changed.connect(self._follow)
        self._follow()

    @property
    def current_name(self) -> str | None:
        return self.captions[row] if (row := self.currentIndex().row()) >= 0 else None

    def text_at(self, row: int) -> str:
        return self._session.gallery.title_of(self.captions[row])

    def tip_at(self, row: int) -> str:
        enrolled = self._session.gallery.by_name.get(self.captions[row])
        return enrolled.caption if enrolled else ""

    def name_at(self, position: QPoint) -> str | None:
        """The class at this position on the screen."""
        index = self.indexAt(point := self.viewport().mapFromGlobal(position))
        return self.captions[index.row()] if index.isValid() and self.viewport().rect().contains(point) else None

    def search(self, text: str) -> None:
        self._search = text.strip()
        self._follow()

    def rename_current(self) -> None:
        if self.currentIndex().isValid():
            self.edit(self.currentIndex())

    def delete_selected(self) -> None:
        if names := [self.captions[index.row()] for index in self.selectedIndexes()]:
            edits.remove(self._session, names)

    def offer_rearranging(self, menu: QMenu) -> None:
        """Adds what can be done with the selected classes. A single one stands for the run from it to the end."""
        session, names = self._session, [self.captions[index.row()] for index in sorted(self.selectedIndexes())]
        first = names[0] if len(names) > 1 else "the first"
        run = names if len(names) != 1 else self.captions[self.captions.index(names[0]) :]
        span = f" ({run[0]} to {run[-1]})" if len(run) > 1 else ""
        for text, change, possible in (
            (f"Merge the selected classes into {first}", lambda: edits.merge(session, names[1:], first), names[1:]),
            ("Swap the two selected names", lambda: edits.swap(session, *names), len(names) == 2),
            (f"Give each the next name{span}", lambda: edits.shift(session, run, 1), span),
            (f"Give each the name before{span}", lambda: edits.shift(session, run, -1), span),
        ):
            menu.addAction(entry := action(menu, menu_text(text), change))
            entry.setEnabled(bool(possible))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.delete_selected()
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.selectedIndexes():
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.addActions(self.actions())
            menu.addSeparator()
            self.offer_rearranging(menu)
            menu.popup(event.globalPos())

    def _rename(self, old: str, new: str) -> None:
        if (taken := " ".join(new.split())) != old and taken in self._session.gallery.by_name:
            ask_to_merge(self, self._session, old, taken)
        else:
            edits.rename(self._session, old, new)

    def _follow(self) -> None:
        gallery = self._session.gallery
        classes = list(search(gallery, self._search)) if self._search else gallery.classes
        self.placeholder = "No class has that in its name or fields." if gallery.classes else EMPTY
        self.show_tiles([entry.name for entry in classes], [entry.snapshots for entry in classes])
