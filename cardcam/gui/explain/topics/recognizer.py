"""The steps by which the Live page got its answer."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from cardcam.gui import theme
from cardcam.gui.explain.bars import BarsFigure
from cardcam.gui.explain.fans import FansFigure
from cardcam.gui.explain.figure import PictureFigure, paint_fitted, pen
from cardcam.gui.explain.topics.topic import Job, Topic
from cardcam.gui.overlays import polygon
from cardcam.gui.widgets import PADDING, FittedLabel, Panel, column, row
from cardcam.imaging.arrays import Picture
from cardcam.teaching.lab.insides import Offers
from cardcam.teaching.lab.steps import Steps, steps
from cardcam.wording import counted

CAPTION_LINES = 4
FAINTEST = 0.25  # the opacity of a proposal of no strength


class OffersFigure(PictureFigure):
    """The stronger a proposal, the brighter its line."""

    offers = Offers([], [], [])

    def paint_picture(self, painter: QPainter, area: QRectF, picture: Picture) -> None:
        to_screen = paint_fitted(painter, area, picture)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for offers, color, width, style in (
            (self.offers.cards, theme.SERIES[6], 1 / 240, Qt.PenStyle.SolidLine),
            (self.offers.shapes, theme.SERIES[3], 1 / 130, Qt.PenStyle.DashLine),
            (self.offers.objects, theme.NAMED, 1 / 80, Qt.PenStyle.SolidLine),
        ):
            for offer in offers:
                line, shade = pen(color, width * area.width(), style), QColor(color)
                shade.setAlphaF(min(FAINTEST + offer.strength, 1))
                line.setColor(shade)
                painter.setPen(line)
                painter.drawPolygon(to_screen.map(polygon(offer.outline)))


class RecognizerTopic(Topic):
    title = "Recognizer"

    def __init__(self) -> None:
        super().__init__()
        self.steps: Steps | None = None
        self.proposed = OffersFigure("1 Proposed", caption_lines=CAPTION_LINES)
        self.tiles = FansFigure("2 The tiles' PBTIs", caption_lines=CAPTION_LINES)
        self.ranked = BarsFigure("3 Ranked", caption_lines=CAPTION_LINES, square=True)
        self.blur = PictureFigure("4 The fitted blur", caption_lines=CAPTION_LINES)
        self.judged = PictureFigure("5 Judged", caption_lines=CAPTION_LINES)
        self.decision = FittedLabel(role="heading")
        figures = row(self.proposed, self.tiles, self.ranked, self.blur, self.judged, gap=PADDING)
        self.setLayout(column(Panel(column(self.decision, figures, margin=PADDING))))

    def job(self) -> Job:
        return steps

    def present(self, outcome: Steps) -> None:
        self.steps, offers, checked = outcome, outcome.offers, outcome.verification
        self.decision.setText(self.decided(checked) if checked else outcome.obstacle)
        self.proposed.offers = offers
        self.proposed.show_picture(outcome.trial.picture)
        self.proposed.describe(
            f"{counted(len(offers.cards), 'guess')} at a card, in yellow, and {len(offers.shapes)} at a shape, dashed. "
            "Blue is plainly an object"
        )
        self.tiles.show_tiles(outcome.tiles)
        self.tiles.describe("A needle for each PBTI of each overlapping tile: the longer, the surer")
        caption = "The nearest classes by tiles, print and color, as the Live page plots them"
        self.ranked.show_places(outcome.ranking, caption, self.named)
        self.blur.show_picture(checked.kernel if checked else None)
        amount = f": {checked.verdict.blur}" if checked and checked.verdict.blur else ""
        self.blur.describe(f"What became of a point of light, between the snapshot and this view{amount}")
        # The map shows where the snapshot has other print, so it would give the answer away.
        self.judged.show_picture(checked.differs if checked and not self.answers_hidden else None)
        nowhere = ": here, nowhere" if checked and checked.same_print else ""
        self.judged.describe(f"Glows where the judge sees the print differ from the blurred snapshot's{nowhere}")
