"""Two cards, each with the other's phases."""

from functools import partial

from PySide6.QtWidgets import QComboBox

from cardcam.gui.explain.figure import PictureFigure, short
from cardcam.gui.explain.topics.topic import Job, Topic
from cardcam.gui.widgets import PADDING, STRETCH, Panel, column, label, row
from cardcam.teaching.lab.swap import Swap, swap

TITLES = ("Card A", "Card B", "Magnitude of A, phase of B", "Magnitude of B, phase of A")


class SwapTopic(Topic):
    title = "Swap"

    def __init__(self) -> None:
        super().__init__()
        self.figures = [PictureFigure(title) for title in TITLES]
        self.partner = ""
        self._choices: tuple[str, ...] = ()
        self.chooser = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.chooser.setAccessibleName("Card B")
        self.chooser.activated.connect(self._choose)
        heading = row(label("Swap with", "heading"), self.chooser, STRETCH)
        self.setLayout(column(Panel(column(heading, row(*self.figures, gap=PADDING), margin=PADDING))))

    def job(self) -> Job:
        return partial(swap, partner=self.partner)

    def present(self, outcome: Swap) -> None:
        if outcome.choices != self._choices:
            self._choices = outcome.choices
            self.chooser.clear()
            self.chooser.addItems([short(self.spelled(name)) for name in outcome.choices])
        if self.chooser.currentIndex() != (index := self._choices.index(outcome.partner)):
            self.chooser.setCurrentIndex(index)
        self.partner = outcome.partner
        for place, (figure, picture) in enumerate(zip(self.figures, outcome.pictures, strict=True)):
            figure.show_picture(None if self.answers_hidden and place >= 2 else picture)
        self.figures[0].describe("the object, as the sliders leave it")
        self.figures[1].describe(f"the snapshot of {short(self.spelled(outcome.partner))}")

    def _choose(self, index: int) -> None:
        self.partner = self._choices[index]
        self.changed.emit()
