"""The simulated table as a source."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

from cardcam.folders import MODELS
from cardcam.imaging.arrays import Picture
from cardcam.sources.demo import art, show
from cardcam.sources.demo.pen import Color
from cardcam.sources.demo.table import CLOTH, PlacedCard, render
from cardcam.sources.source import Frame, Source

FPS = 30
DEMO_FRAMES = round(show.ROUND_SECONDS * FPS)
DEMO_SPECS = {"demo": art.DECK_NAMES, "demo:pictures": art.PICTURE_NAMES}
"""The cards that each demo shows."""
READY_GALLERIES: dict[str, Path] = {"demo": MODELS / "deck.cardcam", "demo:pictures": MODELS / "pictures.cardcam"}

Script = Callable[[float], Sequence[PlacedCard]]
"""Gives the cards on the table at a time in seconds."""


class Demo(Source):
    """Frames are rendered, and recognized like any camera's. The same index always gives the same frame."""

    fps = FPS

    def __init__(self, spec: str = "demo", *, endless: bool = False) -> None:
        self.name = spec
        self.names = DEMO_SPECS[spec]
        self._endless = endless
        self._script: Script | None = None
        self._table: Color | Picture = CLOTH

    def hold(self, cards: Sequence[PlacedCard] | Script | None, table: Color | Picture = CLOTH) -> None:
        """From the next frame, lay these cards or this script's on the table; None resumes the show. For any thread."""
        self._table = table
        self._script = cards if cards is None or callable(cards) else lambda seconds: cards

    def truth(self, index: int) -> Sequence[PlacedCard]:
        """The cards in the frame with this index, given what is held now."""
        script = self._script
        return script(index / FPS) if script else show.cards_at(index / FPS, self.names)

    def read(self) -> Frame | None:
        if self.position >= DEMO_FRAMES and not self._endless:
            return None
        script, seconds = self._script, self.position / FPS
        layers = script(seconds) if script else show.layers_at(seconds, self.names)
        table = self._table if script else show.table_at(seconds)
        picture = render(layers, background=table, seed=self.position, exact=False)
        self.position += 1
        return Frame(picture, self.name, self.position - 1, time.perf_counter(), moving=True, played=seconds)

    def close(self) -> None:
        """Nothing is held open."""
