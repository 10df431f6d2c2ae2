"""The two edits that ask first: where a snapshot goes, and whether two classes become one."""

from PySide6.QtCore import QStringListModel, Qt
from PySide6.QtWidgets import QComboBox, QInputDialog, QListView, QWidget

from cardcam.gallery.model import Snapshot
from cardcam.gui.dialogs import ask
from cardcam.gui.gallery import edits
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
    dialog.setLabelText("Choose its class, or type a new name.")
    dialog.setComboBoxEditable(True)
    dialog.setComboBoxItems([""])
    for box in dialog.findChildren(QComboBox):  # left to itself, it would copy and measure every name
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        box.setView(QListView(uniformItemSizes=True))
        box.setModel(QStringListModel(["", *(name for name in session.gallery.names if name != old)], box))
    dialog.setOkButtonText("Move")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.textValueSelected.connect(lambda new: edits.move_snapshots(session, old, [snapshot], new.strip()))
    dialog.open()
