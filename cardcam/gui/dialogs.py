"""Message and progress boxes. None of them runs an event loop of its own, and users' text stays text."""

from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QProgressDialog, QWidget

from cardcam.gui.tasks import Task
from cardcam.gui.widgets import label

QUIET_TIME = 400  # milliseconds; work that ends sooner shows no box
LISTED_DETAILS = 5


def warn(parent: QWidget, text: str, details: Sequence[str] = ()) -> None:
    more = ["…and more, under Show Details."] * (len(details) > LISTED_DETAILS)
    box = QMessageBox(QMessageBox.Icon.Warning, "cardcam", "", QMessageBox.StandardButton.Ok, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText("\n\n".join([text, *details[:LISTED_DETAILS], *more]))
    if more:
        box.setDetailedText("\n".join(details))
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


def ask(
    parent: QWidget,
    text: str,
    answers: Mapping[str, Callable[[], object]],
    cancelled: Callable[[], object] = lambda: None,
) -> None:
    """A button for each answer, and Cancel. Enter gives the first."""
    box = QMessageBox(QMessageBox.Icon.Question, "cardcam", "", QMessageBox.StandardButton.Cancel, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    buttons = [box.addButton(title, QMessageBox.ButtonRole.AcceptRole) for title in answers]
    for button, chosen in zip(buttons, answers.values(), strict=True):
        button.clicked.connect(lambda _=False, chosen=chosen: chosen())
    box.button(QMessageBox.StandardButton.Cancel).clicked.connect(lambda: cancelled())
    box.setDefaultButton(buttons[0])
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


class Waiting(QProgressDialog):
    """Shows a task's progress, and lets the user cancel it."""

    def __init__(self, parent: QWidget, text: str, *, unit: str = "") -> None:
        """With a `unit`, it also says how many steps are done."""
        super().__init__(parent, minimumDuration=QUIET_TIME, autoClose=False, autoReset=False)
        self.setWindowTitle("cardcam")
        self._text, self._unit = text, unit
        self.setLabel(label(text))
        self.setMinimumWidth(360)
        self.setValue(0)

    def watch(self, task: Task) -> None:
        self.canceled.connect(self.then(task.cancel))

    def report(self, done: int, total: int) -> None:
        if self._unit:
            self.setLabelText(f"{self._text} {done:,} of {total:,} {self._unit}")
        self.setMaximum(total)
        self.setValue(done)

    def then(self, callback: Callable[..., object]) -> Callable[..., None]:
        """`callback`, preceded by this box going away."""

        def finish(*values: object) -> None:
            self.reset()
            self.hide()
            self.deleteLater()
            callback(*values)

        return finish
