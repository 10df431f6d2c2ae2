"""What the guided run does to its source: it deals the demo's cards, and takes a camera out of focus."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider

from cardcam.sources.camera import Camera
from cardcam.sources.demo import art
from cardcam.sources.demo.source import FPS, Demo
from cardcam.sources.demo.table import SIZE
from cardcam.teaching.experiments.card_run.guide import Guide
from cardcam.teaching.experiments.card_run.shots import Slot, Square
from cardcam.teaching.experiments.card_run.staging import arriving, staged

DEAL_SECONDS = 0.4
NUDGE_SECONDS = 2.0  # a card that the guide has not taken by then is placed afresh, as a person would


class Dealer:
    """Lays on the demo's table whatever the guide asks for. The guide still has to find it in the frames."""

    def __init__(self) -> None:
        self._demo: Demo | None = None
        self._slot: Slot | None = None
        self._placed = 0.0
        self._rng = np.random.default_rng()

    def serve(self, demo: Demo, guide: Guide) -> None:
        name = guide.run.cards[guide.slot.card]
        slot = None if guide.awaits_swap or name not in art.DECK_NAMES + art.PICTURE_NAMES else guide.slot
        now = demo.position / FPS
        if (demo, slot) == (self._demo, self._slot) and now < self._placed + NUDGE_SECONDS:
            return
        if slot is None:
            demo.hold([])
        else:
            card = staged(name, slot, Square.of(SIZE[::-1]), self._rng)
            dealt = now - (DEAL_SECONDS if self._slot else 0)
            demo.hold(lambda seconds: [arriving(card, (seconds - dealt) / DEAL_SECONDS)])
        self._demo, self._slot, self._placed = demo, slot, now

    def leave(self) -> None:
        if self._demo:
            self._demo.hold(None)
        self._demo = self._slot = None


class FocusSlider(QSlider):
    """Holds the focus of the defocused shots. For every other shot, the camera gets its own setting back."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setAccessibleName("Focus")
        self.setMaximum(100)
        self._held: tuple[Camera, float | None] | None = None
        self._placed = False
        self.valueChanged.connect(self._apply)

    def hold(self, camera: Camera | None) -> None:
        """Take over this camera's focus, or with None give it back."""
        if camera is (self._held[0] if self._held else None):
            return
        if self._held:
            earlier, focus = self._held
            earlier.apply(replace(earlier.settings, focus=focus))
        self._held = (camera, camera.settings.focus) if camera else None
        if camera and not self._placed:
            self._placed = True
            self.setValue(round(self.maximum() * (camera.readout.focus or 0)))
        self._apply()

    def _apply(self) -> None:
        if self._held:
            camera = self._held[0]
            camera.apply(replace(camera.settings, focus=self.value() / self.maximum()))
