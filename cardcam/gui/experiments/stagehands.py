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
from cardcam.teaching.experiments.card_run.shots import Pose, Slot, Square
from cardcam.teaching.experiments.card_run.staging import arriving, staged

DEAL_SECONDS = 0.4
AFRESH_SECONDS = 2.5  # a card that the guide has not taken by then is picked up and placed afresh, as a person would
FEWEST_LOOKS = 3  # that the guide gets at a card, however slow the computer


class Dealer:
    """Lays on the demo's table whatever the guide asks for. The guide still has to find it in the frames."""

    def __init__(self, rng: np.random.Generator | None = None) -> None:
        self._demo: Demo | None = None
        self._slot: Slot | None = None
        """None while the table is being cleared."""
        self._wanted: Slot | None = None
        self._placed, self._looks = 0.0, 0
        self._rng = rng or np.random.default_rng()

    def serve(self, demo: Demo, guide: Guide, *, empty: bool) -> bool:
        """Call it for every frame that is read; `empty` says that no object was found there.

        Returns whether that frame can show the card that was dealt. One from before may show the demo's own.
        """
        name, now = guide.run.cards[guide.slot.card], demo.position / FPS
        wanted = None if guide.awaits_swap or name not in art.DECK_NAMES + art.PICTURE_NAMES else guide.slot
        self._looks += 1
        overdue = wanted == self._slot and now > self._placed + AFRESH_SECONDS and self._looks > FEWEST_LOOKS
        if demo is not self._demo or wanted is None or overdue:
            demo.hold([])
            self._demo, self._slot = demo, None
        elif wanted != self._slot and (self._slot or empty):
            # A second try goes by the outline, which lies elsewhere if the first shot was taken askew.
            aim = guide.ghost if wanted == self._wanted else Pose()
            card = staged(name, wanted, Square.of(SIZE[::-1]), self._rng, aim)
            dealt = now - (DEAL_SECONDS if self._slot else 0)
            demo.hold(lambda seconds: [arriving(card, (seconds - dealt) / DEAL_SECONDS)])
            self._slot = self._wanted = wanted
            self._placed, self._looks = now, 0
        return self._slot is not None

    def leave(self) -> None:
        if self._demo:
            self._demo.hold(None)
        self._demo = self._slot = self._wanted = None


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
