"""One class's fields as a table that is edited in place, and its own picture and sound."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QAbstractItemModel, QSize, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QKeySequence, QPixmap, QShortcut, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import (
    QFileDialog,
    QHeaderView,
    QLineEdit,
    QMenu,
    QPushButton,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from cardcam.gallery.attachments import Attachment
from cardcam.gallery.details import MAX_FIELD_LENGTH, NO_DETAILS, Details, field_name
from cardcam.gallery.own_media import SOUND_SUFFIXES, decoded_picture, own_picture, own_sound
from cardcam.gui import keys, theme
from cardcam.gui.gallery import edits
from cardcam.gui.gallery.thumbnails import thumbnail
from cardcam.gui.gallery.tiles import Index
from cardcam.gui.presenting.player import Player
from cardcam.gui.session import Session
from cardcam.gui.tasks import Task, run_task
from cardcam.gui.widgets import INDENT, PADDING, action, button, column, label, row
from cardcam.sources.image_file import PICTURE_SUFFIXES

NEW_FIELD = "Add a field…"
USUAL_FIELDS = ("name", "description")  # listed even while they are empty
NAME_WIDTH = 110  # pixels
ICON = QSize(20, 20)
_CLASS = Qt.ItemDataRole.UserRole + 1


class _Cells(QStyledItemDelegate):
    """The table changes only when the gallery has."""

    typed = Signal(str, str, bool, str)
    """The class, the field, whether it is the field's name that was typed, and the text."""

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        return QLineEdit(parent, maxLength=MAX_FIELD_LENGTH)

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        if isinstance(editor, QLineEdit) and not editor.isModified():
            editor.setText(index.data(Qt.ItemDataRole.UserRole))

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        if isinstance(editor, QLineEdit) and editor.text() != index.data(Qt.ItemDataRole.UserRole):
            self.typed.emit(*_subject_of(index), index.column() == 0, editor.text())


def _subject_of(index: Index) -> tuple[str, str]:
    """The class and the field of a cell. A click on another class may come before its editor has closed."""
    heading = index.sibling(index.row(), 0)
    return heading.data(_CLASS) or "", heading.data(Qt.ItemDataRole.UserRole) or ""


class FieldsPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._player = session, Player(session)
        self._name: str | None = None
        self._details = NO_DETAILS
        self._blank: list[str] = []
        self._rows: list[str] = []
        self._drawing: Task | None = None
        self._model = QStandardItemModel(0, 2, self)
        self.table = table = QTableView(showGrid=False)
        table.setTabKeyNavigation(False)
        table.setAccessibleName("Fields")
        table.setProperty("role", "plain")
        table.setModel(self._model)
        table.setItemDelegate(cells := _Cells(table))
        table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        table.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        table.setColumnWidth(0, NAME_WIDTH)
        table.horizontalHeader().setStretchLastSection(True)
        table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        for header in (table.horizontalHeader(), table.verticalHeader()):
            header.hide()
        cells.typed.connect(self._take, Qt.ConnectionType.QueuedConnection)  # once its editor has closed
        table.activated.connect(self._edit_cell)
        key = QShortcut(table)
        key.setContext(Qt.ShortcutContext.WidgetShortcut)
        key.setKeys([QKeySequence(each) for each in keys.DELETE])
        key.activated.connect(lambda: self._take(*_subject_of(table.currentIndex()), False, ""))

        self.picture, self.sound = button("Picture", role="menu"), button("Sound", role="menu")
        self._play = action(self, "Play", lambda: self._player.play(self._details.sound))
        self._removals = [action(self, "Remove", partial(self._attach, kind, None)) for kind in ("picture", "sound")]
        choose_picture = partial(self._choose, "picture", sorted(PICTURE_SUFFIXES), own_picture)
        choose_sound = partial(self._choose, "sound", SOUND_SUFFIXES, own_sound)
        self._menu(self.picture).addActions([action(self, "Choose a picture…", choose_picture), self._removals[0]])
        self._menu(self.sound).addActions(
            [action(self, "Choose a sound…", choose_sound), self._play, self._removals[1]]
        )
        hint = label(
            "Double-click to edit. The kiosk and the overlay page use the name, description, picture and sound.",
            "muted",
            wrap=True,
        )
        self.setLayout(column(table, hint, row(self.picture, self.sound), margin=PADDING))
        session.gallery_changed.connect(self._follow)
        theme.changed.connect(self._fill)
        self._fill()

    def show_class(self, name: str | None) -> None:
        if name != self._name:
            self._name, self._blank = name, []
            self._follow(anew=True)

    @staticmethod
    def _menu(owner: QPushButton) -> QMenu:
        owner.setMenu(menu := QMenu(owner))
        return menu

    def _follow(self, *, anew: bool = False) -> None:
        enrolled = self._session.gallery.by_name.get(self._name or "")
        details = enrolled.details if enrolled else NO_DETAILS
        if anew or details != self._details:
            self._details = details
            self._fill()

    def _fill(self) -> None:
        details, current = self._details, self.table.currentIndex()
        place, usual = (current.row(), current.column()), [name for name in USUAL_FIELDS if not details.get(name)]
        self._rows = list(
            dict.fromkeys([*(name for name in usual if name == "name"), *details.fields, *usual, *self._blank])
        )
        self._model.setRowCount(0)
        for name in [*self._rows, ""] if self._name else ():
            text = details.fields.get(name, "")
            heading, value = QStandardItem(name or NEW_FIELD), QStandardItem(text)
            heading.setForeground(QColor(theme.colors().muted if name else theme.colors().accent))
            heading.setData(self._name, _CLASS)
            for item, content in ((heading, name), (value, text)):
                item.setData(content, Qt.ItemDataRole.UserRole)
            value.setEnabled(bool(name))
            self._model.appendRow([heading, value])
        self.table.setCurrentIndex(self._model.index(*place))
        self._show_media()

    def _show_media(self) -> None:
        picture, sound = self._details.picture, self._details.sound
        for chooser, noun, attached in ((self.picture, "picture", picture), (self.sound, "sound", sound)):
            chooser.setText(INDENT + (f"Own {noun}" if attached else f"No {noun}"))
            chooser.setEnabled(self._name is not None)
        for command, attached in zip((*self._removals, self._play), (picture, sound, sound), strict=True):
            command.setEnabled(attached is not None)
        if self._drawing:
            self._drawing.cancel()
        self.picture.setIcon(QIcon())
        if picture:
            self._drawing = run_task(
                self,
                lambda _: thumbnail(decoded_picture(picture), ICON, 2),
                lambda image: self.picture.setIcon(QPixmap.fromImage(image)),
            )

    def _edit_cell(self, index: Index) -> None:
        if self.table.state() != QTableView.State.EditingState:
            self.table.edit(index)

    def _take(self, name: str, old: str, is_heading: bool, text: str) -> None:
        """`old` is the field's name, and empty in the last row."""
        if not (name and (old or is_heading)):
            return
        if not is_heading:
            edits.describe(self._session, name, lambda details: details.with_field(old, text))
        elif old in self._details.fields or name != self._name:
            edits.describe(self._session, name, lambda details: details.with_field_renamed(old, text))
        elif new := field_name(text):  # a field is stored once it has a value
            self._blank.append(new)
            self._fill()
            self.table.setCurrentIndex(value := self._model.index(self._rows.index(new), 1))
            self.table.edit(value)

    def _choose(self, kind: str, suffixes: Sequence[str], read: Callable[[Path], Attachment]) -> None:
        kinds = f"{kind.title()}s ({' '.join(f'*{suffix}' for suffix in suffixes)})"
        if chosen := QFileDialog.getOpenFileName(self, f"Choose a {kind}", filter=kinds)[0]:
            self._attach(kind, partial(read, Path(chosen)))

    def _attach(self, kind: str, read: Callable[[], Attachment] | None) -> None:
        def change(details: Details) -> Details:
            attachment = read() if read else None
            return replace(details, picture=attachment) if kind == "picture" else replace(details, sound=attachment)

        if self._name:
            edits.describe(self._session, self._name, change)
