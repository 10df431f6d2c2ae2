"""The degraded copies of every class, before and after LDA, with the object moving among them."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox

from cardcam.gui import theme
from cardcam.gui.explain.clouds import CLASS_COLORS, ScatterFigure
from cardcam.gui.explain.figure import PictureFigure
from cardcam.gui.explain.topics.topic import Job, Topic, key_label, key_text, show_frame
from cardcam.gui.widgets import PADDING, STRETCH, Panel, check_box, column, label, row
from cardcam.teaching.lab.scatter import LEARNED_METHODS, Scatter, hues_apart, scatter


class LearningTopic(Topic):
    title = "Learning"

    def __init__(self) -> None:
        super().__init__()
        self.frame = PictureFigure("Frame")
        self.plots = [ScatterFigure("Without learning (PCA)"), ScatterFigure("After learning (LDA, then PCA)")]
        self.method = QComboBox()
        self.method.setAccessibleName("The invariants to learn from")
        for name, text in LEARNED_METHODS.items():
            self.method.addItem(text, name)
        self.method.currentIndexChanged.connect(self.changed)
        self.solid = check_box("Three axes (drag to turn)", False)
        self.solid.toggled.connect(self.changed)
        for plot in self.plots:
            plot.turned.connect(self._turn)
        self.key = key_label()
        heading = row(label("Learn from", "heading"), self.method, self.solid, STRETCH, self.key)
        figures = row(self.frame, *self.plots, gap=PADDING)
        for place, stretch in enumerate((1, 2, 2)):
            figures.setStretch(place, stretch)
        self.setLayout(column(Panel(column(heading, figures, margin=PADDING))))

    def learn_from(self, method: str) -> None:
        self.method.setCurrentIndex(self.method.findData(method))

    def job(self) -> Job:
        return partial(scatter, method=self.method.currentData(), axes=3 if self.solid.isChecked() else 2)

    def present(self, outcome: Scatter) -> None:
        show_frame(self.frame, outcome.trial)
        match, colors = outcome.trial.match, theme.colors()
        names, best = (
            ((), None) if self.answers_hidden else (tuple(map(self.named, match.rivals.gallery.names)), match.index)
        )
        for plot, cloud, spot in zip(self.plots, outcome.clouds, outcome.spots, strict=True):
            plot.hues = hues_apart(outcome.clouds, len(CLASS_COLORS))
            plot.setCursor(Qt.CursorShape.OpenHandCursor if len(spot) == 3 else Qt.CursorShape.ArrowCursor)
            plot.show_cloud(cloud, spot, names, best)
        copies = "degraded copies" if self.answers_hidden else f"degraded copies of {self.named(match.name)}"
        self.key.setText(key_text((colors.text, "◯", "the object"), (colors.accent, "●", copies)))

    def _turn(self, turn: float, tilt: float) -> None:
        if self.solid.isChecked():
            for plot in self.plots:
                plot.look_from(turn, tilt)
