"""The two buttons that turn a snapshot by a quarter turn."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from cardcam.gui.widgets import action, action_button, row

LEFT_KEYS, RIGHT_KEYS = "Ctrl+Shift+T", "Ctrl+T"


class TurnButtons(QWidget):
    def __init__(self, turn: Callable[[int], object]) -> None:
        """`turn` is given 1 for clockwise, or −1. The keys work within any widget that adds these `actions()`."""
        super().__init__()
        left = action(self, "Turn left", partial(turn, -1), LEFT_KEYS)
        right = action(self, "Turn right", partial(turn, 1), RIGHT_KEYS)
        for command in (left, right):
            command.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            self.addAction(command)
        buttons = action_button(left, "flat", icon="turn-left"), action_button(right, "flat", icon="turn-right")
        self.setLayout(row(*buttons, gap=0))
