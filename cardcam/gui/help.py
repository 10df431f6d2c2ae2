"""The Help menu's two windows."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QGridLayout, QMenu, QMessageBox, QWidget

from cardcam import __version__
from cardcam.gui import keys
from cardcam.gui.turn_buttons import LEFT_KEYS, RIGHT_KEYS
from cardcam.gui.widgets import STRETCH, column, label, row

COLUMNS = 3


def _outside_menus() -> dict[str, list[tuple[str, str]]]:
    classes = {"Rename": keys.rename(), "Delete": keys.delete(), "Search": "Ctrl+F"}
    return {
        "In the picture": [("Select the next object", "Tab"), ("Go on to the controls", "F6"), ("Step", "← →")],
        "Classes": [(what, keys.shown(key)) for what, key in classes.items()],
        "A snapshot": [("Turn right", keys.shown(RIGHT_KEYS)), ("Turn left", keys.shown(LEFT_KEYS))],
        "In the tally's list": [("Correct a count", "+ −"), ("Type a count or name", "Enter")],
        "Hands-free": [("Skip a name", "→"), ("Go back", "←"), ("That was a back", "B"), ("Stop", "Esc")],
    }


def shortcuts(menus: dict[str, QMenu]) -> dict[str, list[tuple[str, str]]]:
    """(what, keys) under each heading. They are read from the menus, so the list cannot fall behind."""
    listed = {
        title: [
            (action.iconText().rstrip("…"), action.shortcut().toString(QKeySequence.SequenceFormat.NativeText))
            for action in menu.actions()
            if not action.shortcut().isEmpty()
        ]
        for title, menu in menus.items()
    }
    return {title: entries for title, entries in listed.items() if entries} | _outside_menus()


def show_shortcuts(parent: QWidget, menus: dict[str, QMenu]) -> None:
    groups = shortcuts(menus)
    lines_in_all = sum(len(entries) + 1 for entries in groups.values())
    grids = [QGridLayout() for _ in range(COLUMNS)]
    lines = 0
    for title, entries in groups.items():
        grid = grids[COLUMNS * (lines + len(entries) // 2) // lines_in_all]
        heading = label(title, "heading")
        heading.setContentsMargins(0, 10, 0, 0)
        grid.addWidget(heading, grid.rowCount(), 0)
        for what, pressed in entries:
            grid.addWidget(label(what), line := grid.rowCount(), 0)
            grid.addWidget(label(pressed, "muted"), line, 1, Qt.AlignmentFlag.AlignRight)
        lines += len(entries) + 1
    dialog = QDialog(parent)
    dialog.setWindowTitle("Keyboard shortcuts")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for grid in grids:
        grid.setHorizontalSpacing(20)
        grid.setVerticalSpacing(6)
    dialog.setLayout(row(*(column(grid, STRETCH) for grid in grids), margin=20, gap=40))
    dialog.show()


def show_about(parent: QWidget) -> None:
    QMessageBox.about(
        parent,
        "About cardcam",
        f"<h3>cardcam {__version__}</h3>"
        "<p>Show a camera an object once, and cardcam names it live, at any angle, through heavy blur.</p>"
        "<p>It builds on the phase blur-translation invariants of Ojansivu and Heikkilä, "
        "and on learning from degraded copies as in Almoosa, Bae and Juang.</p>"
        "<p>Solid things are named with DINOv2, by Oquab and others at Meta AI, under the Apache License 2.0.</p>"
        "<p>Everything runs on this computer. No picture leaves it.</p>",
    )
