"""Choose the names for a hands-free run."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QComboBox, QFileDialog, QListView, QPlainTextEdit

from cardcam.enrolling import name_lists
from cardcam.errors import CardcamError
from cardcam.gui.live.side import Guest
from cardcam.gui.session import Session
from cardcam.gui.tasks import run_task
from cardcam.gui.widgets import PADDING, STRETCH, button, check_box, column, label, row, set_role
from cardcam.sources.demo.art import DECK_NAMES
from cardcam.wording import counted

IN_SYMBOLS = "Standard deck as A♠ to K♣"
LISTS = {
    "Standard deck": list(DECK_NAMES),
    IN_SYMBOLS: name_lists.standard_deck(),
    "Numbers": name_lists.numbers(100),
    "My own names": [],
}


class NameListPanel(Guest):
    started = Signal(list, bool)
    """The names, and whether the objects are cards."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._names: list[str] = []
        self.lists = QComboBox()
        self.lists.setAccessibleName("Name list")
        self.lists.addItems(list(LISTS))
        if any(name in session.gallery.by_name for name in LISTS[IN_SYMBOLS]):  # or AS would become a twin of A♠
            self.lists.setCurrentText(IN_SYMBOLS)
        self.text = QPlainTextEdit(placeholderText="Type or paste names, one on each line.", tabChangesFocus=True)
        self.text.setAccessibleName("Names")
        self.cards = check_box("They are cards with a back", True)
        self._only_new = check_box("Leave out names that are enrolled", True)
        self._count, self.remarks = label(wrap=True), label(role="warning", wrap=True)
        self._file_remarks: list[str] = []
        self.as_read = QStringListModel(self)
        self._preview = QListView(uniformItemSizes=True)
        self._preview.setAccessibleName("Names as read")
        self._preview.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self._preview.setModel(self.as_read)
        self.start = button("Start", lambda: self.started.emit(self._names, self.cards.isChecked()), "primary")
        how = "Show one after another, in this order. Each is captured once it is new, still and sharp."
        choice = row(self.lists, button("From file…", self._read_file))
        choice.setStretch(0, 1)
        buttons = row(STRETCH, button("Cancel", self.finished.emit), self.start)
        reading = self.remarks, self._count, self._preview
        words = label("Hands-free enrolling", "title"), label(how, "muted", wrap=True)
        self.setLayout(column(*words, choice, self.text, *reading, self.cards, self._only_new, buttons, margin=PADDING))
        self.setFocusProxy(self.start)
        self.lists.textActivated.connect(lambda title: self._fill(LISTS[title]))
        self.text.textChanged.connect(self._parse)
        self._only_new.toggled.connect(self._parse)
        self._fill(LISTS[self.lists.currentText()])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.start.click()
        else:
            super().keyPressEvent(event)

    def _fill(self, names: list[str], remarks: Sequence[str] = ()) -> None:
        self._file_remarks = list(remarks)
        self.text.setPlainText(name_lists.as_text(names))
        if not names:
            self.text.setFocus()

    def _read_file(self) -> None:
        if path := QFileDialog.getOpenFileName(self, "Names", filter="Lists (*.txt *.csv *.tsv);;All files (*)")[0]:
            self.lists.setCurrentIndex(len(LISTS) - 1)
            remarks: list[str] = []
            run_task(
                self,
                lambda _: name_lists.read_names(Path(path), remarks.append),
                lambda names: self._fill(names, remarks),
                self._session.failed.emit,
            )

    def _parse(self) -> None:
        text = self.text.toPlainText()
        remarks = [] if self.text.document().isUndoAvailable() else list(self._file_remarks)
        try:
            enrolled = self._session.gallery.by_name if self._only_new.isChecked() else {}
            self._names = [name for name in name_lists.parse_names(text, remarks.append) if name not in enrolled]
            self._count.setText(f"{counted(len(self._names), 'name')} to enroll")
        except CardcamError as error:
            self._names = []
            self._count.setText(str(error))
        set_role(self._count, "muted" if self._names else "warning")
        self.remarks.setText(" ".join(remarks))
        self.remarks.setVisible(bool(remarks))
        self.as_read.setStringList(self._names)
        self._preview.setVisible(bool(self._names) and self._names != text.strip().splitlines())
        self.start.setEnabled(bool(self._names))
