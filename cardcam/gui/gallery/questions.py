"""The two edits that ask first: where a snapshot goes, and whether two classes become one."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog, QLineEdit, QWidget

from cardcam.gallery.model import Snapshot
from cardcam.gui.dialogs import ask
from cardcam.gui.gallery import edits
from cardcam.gui.gallery.completer import ClassCompleter
from cardcam.gui.session import Session


def ask_to_merge(parent: QWidget, session: Session, old: str, new: str) -> None:
    ask(
        parent,
        f"There is already a class called {new}.\n\nMerge {old} into it, or swap the two names?",
        {"Merge": lambda: edits.merge(session, [old], new), "Swap": lambda: edits.swap(session, old, new)},
    )


def ask_where_to_move(parent: QWidget, session: Session, old: str, snapshot: Snapshot) -> None:
    dialog = QInputDialog(parent)
    dialog.setWindowTitle("Move snapshot")
    dialog.setLabelText("Search for its class, or type a new name.")
    dialog.setInputMode(QInputDialog.InputMode.TextInput)
    dialog.setTextValue("")
    for field in dialog.findChildren(QLineEdit):
        ClassCompleter(field, lambda: session.gallery)
    dialog.setOkButtonText("Move")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.textValueSelected.connect(lambda new: edits.move_snapshots(session, old, [snapshot], new.strip()))
    dialog.open()
