"""Suggestions under a field in which a class's name is typed. They are found by name and by any field."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QCompleter, QLineEdit

from cardcam.gallery.model import Gallery
from cardcam.gallery.search import suggestions

MOST_SUGGESTED = 30


class ClassCompleter(QCompleter):
    def __init__(self, field: QLineEdit, gallery: Callable[[], Gallery]) -> None:
        super().__init__(field, completionRole=Qt.ItemDataRole.UserRole)
        self._gallery, self._suggested = gallery, QStandardItemModel(self)
        self.setModel(self._suggested)
        field.textEdited.connect(self._suggest)
        field.setCompleter(self)

    def splitPath(self, path: str) -> list[str]:
        """Qt would keep only the names that start with what is typed."""
        return [""]

    def _suggest(self, typed: str) -> None:
        self._suggested.clear()
        for each in suggestions(self._gallery(), typed, MOST_SUGGESTED) if typed.strip() else ():
            self._suggested.appendRow(item := QStandardItem(each.caption))
            item.setData(each.name, Qt.ItemDataRole.UserRole)
