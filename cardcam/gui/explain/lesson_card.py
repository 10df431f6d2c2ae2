"""A lesson's few sentences and its question."""

from PySide6.QtCore import Qt, Signal

from cardcam.gui.widgets import GAP, PADDING, STRETCH, Panel, button, column, label, row
from cardcam.teaching.lab.lessons import Lesson


class LessonCard(Panel):
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("lesson")
        self.setAccessibleName("Lesson")
        self.title, self.text = label(role="heading"), label(wrap=True)
        self.question, self.answer = label(role="heading", wrap=True), label(wrap=True)
        self.reveal = button("Show the answer", self._reveal)
        leave = button("Leave the lesson", self.closed.emit, "flat", icon="close")
        asking = column(self.question, self.answer, self.reveal, STRETCH, gap=2)
        asking.setAlignment(self.reveal, Qt.AlignmentFlag.AlignLeft)
        layout = row(column(self.title, self.text, STRETCH, gap=2), asking, column(leave, STRETCH), gap=2 * PADDING)
        layout.setContentsMargins(PADDING, GAP, GAP, GAP)
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def show_lesson(self, lesson: Lesson) -> None:
        self.title.setText(lesson.title)
        self.text.setText(lesson.text)
        self.question.setText(lesson.question)
        self.answer.setText(lesson.answer)
        self.answer.hide()
        self.reveal.show()
        self.show()

    def _reveal(self) -> None:
        self.reveal.hide()
        self.answer.show()
