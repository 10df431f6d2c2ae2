"""From a moment to moment invariants, and from those to LDA."""

from functools import partial

from PySide6.QtWidgets import QComboBox

from cardcam.gui import theme
from cardcam.gui.explain.bars import BarsFigure
from cardcam.gui.explain.dials import CLASS_COLOR
from cardcam.gui.explain.figure import PictureFigure
from cardcam.gui.explain.split import SplitFigure
from cardcam.gui.explain.topics.topic import Job, Topic, key_label, key_text
from cardcam.gui.widgets import PADDING, STRETCH, Panel, column, label, row
from cardcam.teaching.lab.ranking import Place
from cardcam.teaching.lab.weighing import ORDERS, Weighing, weighing

CAPTION_LINES = 2
FIRST_ORDER = (2, 0)
_LOWERED = str.maketrans("0123", "₀₁₂₃")
_POWERS = ("", "", "²", "³")


def moment_name(order: tuple[int, int]) -> str:
    return "m{}{}".format(*order).translate(_LOWERED)


def moment_sum(order: tuple[int, int]) -> str:
    """Such as "m₂₀ = Σ x² f"."""
    factors = [f"{axis}{_POWERS[power]}" for axis, power in zip("xy", order, strict=True) if power]
    return f"{moment_name(order)} = Σ {' '.join([*factors, 'f'])}"


class MomentsTopic(Topic):
    title = "Moments"

    def __init__(self) -> None:
        super().__init__()
        self.view = PictureFigure("The light, f", caption_lines=CAPTION_LINES)
        self.terms = PictureFigure("A moment", caption_lines=CAPTION_LINES)
        self.changes = BarsFigure("Moved by the sliders", caption_lines=CAPTION_LINES, square=True, shares=True)
        self.split = SplitFigure("What LDA does", caption_lines=CAPTION_LINES)
        self.order = QComboBox()
        self.order.setAccessibleName("The moment to show")
        self.order.addItems([f"{moment_name(order)}, {meaning}" for order, meaning in ORDERS.items()])
        self.order.setCurrentIndex(list(ORDERS).index(FIRST_ORDER))
        self.order.currentIndexChanged.connect(self.changed)
        self.key = key_label()
        heading = row(label("Show the moment", "heading"), self.order, STRETCH, self.key)
        figures = row(self.view, self.terms, self.changes, self.split, gap=PADDING)
        for place, stretch in enumerate((1, 1, 1, 2)):
            figures.setStretch(place, stretch)
        self.setLayout(column(Panel(column(heading, figures, margin=PADDING))))

    def job(self) -> Job:
        return partial(weighing, order=list(ORDERS)[self.order.currentIndex()])

    def present(self, outcome: Weighing) -> None:
        trial, split = outcome.trial, outcome.split
        self.view.show_picture(trial.sighting.view.picture(trial.turns))
        self.view.describe("x and y are measured from the center of the light")
        self.terms.show_picture(outcome.terms)
        value = f"{outcome.value:.3g}".replace("-", "−")
        self.terms.describe(
            "each pixel's term: orange adds, and blue subtracts", title=f"{moment_sum(outcome.order)} = {value}"
        )
        least = min(outcome.changes.values())
        places = [Place(name, change, change == least) for name, change in outcome.changes.items()]
        self.changes.show_places(places, "MOMIs ignore blur; AMIs ignore turn, size and slant")
        self.split.split = split
        if split is None:
            self.key.clear()
            self.split.describe("It needs two classes. Enroll them on the Live page, or pick a lesson")
            return
        own, rival = (f"copies of {self.named(name)}" for name in (trial.match.name, split.rival))
        self.key.setText(key_text((theme.colors().accent, "●", own), (CLASS_COLOR, "●", rival)))
        self.split.describe(
            "Two classes, by the two AMIs on which LDA gains most. "
            "The live ranking uses an LDA too, of the tiles' PBTIs and more"
        )
