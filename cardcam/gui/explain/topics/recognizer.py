"""The default method's steps, from outline to answer: first what needs no blur estimate, and then what does."""

from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from cardcam.gui import theme
from cardcam.gui.explain.bars import BarsFigure
from cardcam.gui.explain.fans import FansFigure
from cardcam.gui.explain.figure import PictureFigure, paint_fitted, pen
from cardcam.gui.explain.topics.topic import Job, Topic, grouped
from cardcam.gui.overlays import polygon
from cardcam.gui.widgets import GAP, PADDING, FittedLabel, Panel, check_box, column, label, row
from cardcam.imaging.arrays import Picture
from cardcam.teaching.lab.insides import Outlines
from cardcam.teaching.lab.ranking import Place
from cardcam.teaching.lab.steps import Steps, steps

CAPTION_LINES = 4
SWITCHED_OFF = "Switched off"


class OutlinesFigure(PictureFigure):
    outlines = Outlines(None, [])

    def paint_picture(self, painter: QPainter, area: QRectF, picture: Picture) -> None:
        to_screen = paint_fitted(painter, area, picture)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(pen(theme.UNKNOWN, area.width() / 130, Qt.PenStyle.DashLine))
        for other in self.outlines.others:
            painter.drawPolygon(to_screen.map(polygon(other.outline)))
        if self.outlines.chosen:
            painter.setPen(pen(theme.NAMED, area.width() / 80))
            painter.drawPolygon(to_screen.map(polygon(self.outlines.chosen.outline)))


class RecognizerTopic(Topic):
    title = "Recognizer"

    def __init__(self) -> None:
        super().__init__()
        self.steps: Steps | None = None
        self.outlined = OutlinesFigure("1 Outlined", caption_lines=CAPTION_LINES)
        self.tiles = FansFigure("2 The tiles' PBTIs", caption_lines=CAPTION_LINES)
        self.by_pbtis, self.ranked, self.judged = (
            BarsFigure(title, caption_lines=CAPTION_LINES, square=True)
            for title in ("3 By PBTIs alone", "4 Ranked", "6 After the fit")
        )
        self.blur = PictureFigure("5 The fitted blur", caption_lines=CAPTION_LINES)
        self.decision = FittedLabel(role="heading")
        self.use_pbtis = check_box("Use the PBTIs", True)
        self.use_pbtis.setToolTip("Without them, the ranking has only the pattern and the color")
        self.use_pbtis.toggled.connect(self.changed)
        parts = {
            "Invariance: the blur is not known": (self.outlined, self.tiles, self.by_pbtis, self.ranked),
            "Estimating the blur": (self.blur, self.judged),
        }
        heading, halves = row(self.decision, self.use_pbtis), row(gap=2 * PADDING)
        heading.setStretch(0, 1)
        for name, figures in parts.items():
            banner = label(name, "hint")
            halves.addWidget(grouped(column(banner, row(*figures, gap=GAP))), len(figures))
        self.setLayout(column(Panel(column(heading, halves, margin=PADDING))))

    def job(self) -> Job:
        return partial(steps, pbtis=self.use_pbtis.isChecked())

    def present(self, outcome: Steps) -> None:
        self.steps, checked, off = outcome, outcome.verification, not self.use_pbtis.isChecked()
        self.decision.setText(self.decided(checked) if checked else outcome.obstacle)
        self.outlined.outlines = outcome.outlines
        self.outlined.show_picture(outcome.trial.picture)
        self.outlined.describe("One small network finds the corners, and another corrects them")
        self.tiles.show_tiles(outcome.tiles)
        self.tiles.describe(SWITCHED_OFF if off else "A needle for each PBTI of each tile: the longer, the surer")
        self._show(self.by_pbtis, outcome.by_pbtis, SWITCHED_OFF if off else "The gray tiles, weighed by LDA")
        self._show(self.ranked, outcome.first_ranking, f"{'Pattern' if off else 'PBTIs, pattern'} and color, by LDA")
        self.blur.show_picture(checked.kernel if checked else None)
        amount = f": {checked.verdict.blur}" if checked and checked.verdict.blur else ""
        self.blur.describe(f"What became of a point of light{amount}")
        self._show(self.judged, outcome.after_fit, "The best few are blurred to match, and measured again")

    def _show(self, figure: BarsFigure, places: list[Place], caption: str) -> None:
        misled = bool(places) and not places[0].own
        figure.show_places(places, f"{caption}\n{self.standing(places)}".strip(), self.named, warning=misled)
