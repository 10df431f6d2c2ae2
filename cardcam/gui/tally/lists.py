"""A button that chooses among the tally's lists, and makes, renames and deletes them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog, QMenu, QWidget

from cardcam.gui.tally.counter import Counter
from cardcam.gui.widgets import INDENT, action, button, column, menu_text
from cardcam.tally.tally import Tally

LONGEST_NAME = 130  # pixels


class ListChooser(QWidget):
    def __init__(self, counter: Counter) -> None:
        super().__init__()
        self._counter = counter
        self.button = button("List", role="menu")
        self.menu = QMenu("Lists", self)
        self.menu.aboutToShow.connect(self._fill)
        self.button.setMenu(self.menu)
        self.setLayout(column(self.button))
        counter.changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        tally = self._counter.tally
        name = self.fontMetrics().elidedText(tally.lists[tally.current], Qt.TextElideMode.ElideRight, LONGEST_NAME)
        self.button.setText(INDENT + menu_text(name))
        self.button.setAccessibleName(f"List: {name}")
        self.setEnabled(self._counter.ready)

    def _fill(self) -> None:
        menu, tally, edit = self.menu, self._counter.tally, self._counter.edit
        menu.clear()
        for list_id, name in tally.lists.items():
            menu.addAction(
                action(menu, menu_text(name), partial(self._choose, list_id), checked=list_id == tally.current)
            )
        menu.addSeparator()
        current = tally.lists[tally.current]
        menu.addAction(action(menu, "New list…", partial(self._ask, "New list", "", Tally.add_list)))
        menu.addAction(action(menu, "Rename this list…", partial(self._ask, "Rename list", current, Tally.rename_list)))
        menu.addAction(action(menu, "Delete this list", partial(edit, Tally.delete_list)))

    def _choose(self, list_id: str, _checked: bool) -> None:
        self._counter.edit(lambda tally: tally.choose_list(list_id))

    def _ask(self, title: str, name: str, change: Callable[[Tally, str], None]) -> None:
        dialog = QInputDialog(self.window())
        dialog.setWindowTitle(title)
        dialog.setLabelText("Name")
        dialog.setTextValue(name)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.textValueSelected.connect(lambda text: self._counter.edit(lambda tally: change(tally, text)))
        dialog.open()
