"""Why the parts of a card tell what the whole cannot."""

from cardcam.gui.explain.bars import BarsFigure
from cardcam.gui.explain.dials import CLASS_COLOR
from cardcam.gui.explain.fans import FansFigure
from cardcam.gui.explain.topics.topic import Job, Topic, grouped
from cardcam.gui.widgets import PADDING, Panel, column, row
from cardcam.teaching.lab.tiling import Tiling, tiling


class TilesTopic(Topic):
    title = "Tiles"

    def __init__(self) -> None:
        super().__init__()
        self.whole = FansFigure("The whole view's PBTIs", caption_lines=2)
        self.tiles = FansFigure("Each tile's PBTIs", caption_lines=2)
        self.snapshot = FansFigure("The snapshot's tiles", CLASS_COLOR, caption_lines=2)
        self.rankings = [BarsFigure(f"Distances by {what}", caption_lines=1) for what in ("the whole", "tiles")]
        figures = row(
            self.whole, self.tiles, self.snapshot, grouped(column(*self.rankings)), gap=PADDING, margin=PADDING
        )
        for place in range(figures.count()):
            figures.setStretch(place, 1)
        self.setLayout(column(Panel(figures)))

    def job(self) -> Job:
        return tiling

    def present(self, outcome: Tiling) -> None:
        self.whole.show_tiles(outcome.whole)
        self.whole.describe("a needle for each; straight up is zero, which says nothing")
        self.tiles.show_tiles(outcome.tiles)
        self.tiles.describe("the tiles overlap; the longer a needle, the more it counts")
        self.snapshot.show_tiles(None if self.answers_hidden else outcome.snapshot_tiles)
        self.snapshot.describe(f"of {self.named(outcome.trial.match.name)}, taken sharp")
        for figure, places in zip(self.rankings, (outcome.by_whole, outcome.by_tiles), strict=True):
            figure.show_places(places, self.standing(places), self.named, warning=not places[0].own)
