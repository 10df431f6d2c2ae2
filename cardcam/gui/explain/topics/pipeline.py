"""From frame to the paper's PBTIs of the whole view, stage by stage."""

import math
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QSlider

from cardcam.gui import theme
from cardcam.gui.explain.dials import CLASS_COLOR, Dials
from cardcam.gui.explain.figure import PictureFigure
from cardcam.gui.explain.probe import Probe
from cardcam.gui.explain.spectrum import SpectrumFigure
from cardcam.gui.explain.topics.topic import SYMMETRIC, Job, Topic, key_label, key_text, show_frame
from cardcam.gui.turns import update_in_turn
from cardcam.gui.widgets import GAP, PADDING, Panel, column, label, row
from cardcam.invariants.phase import PAPER_RADIUS, frequencies
from cardcam.teaching.lab.stages import Stages, magnitude_picture, phase_picture, radii, stages

RADII = radii(7)  # up to 74 dials, which still fit a projector
PICTURES_SHARE = 0.54  # of the height, at most


class PipelineTopic(Topic):
    title = "Pipeline"

    def __init__(self) -> None:
        super().__init__()
        self.stages: Stages | None = None
        self.frame, self.foreground, self.view = (PictureFigure(title) for title in ("Frame", "Mask", "Flattened view"))
        self.spectra = [SpectrumFigure(title) for title in ("Magnitude", "Phase φ", "Doubled phase 2φ")]
        self.dials, self.probe = Dials(), Probe()
        self.summary = key_label()
        self.summary.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.radius = QSlider(Qt.Orientation.Horizontal)
        self.radius.setMaximum(len(RADII) - 1)
        self.radius.setPageStep(1)
        self.radius.setAccessibleName("Frequency radius")
        self.radius.setFixedWidth(100)
        self.set_radius(PAPER_RADIUS)
        self.radius.valueChanged.connect(self.changed)
        for spectrum in self.spectra:
            spectrum.pointed.connect(self.point_at)
            spectrum.radius_dragged.connect(self.set_radius)
        self.dials.pointed.connect(self.point_at)

        self._pictures = Panel(row(self.frame, self.foreground, self.view, *self.spectra, margin=GAP))
        heading = row(self.summary, label("Radius", "muted"), self.radius)
        heading.setStretch(0, 1)
        below = row(Panel(column(heading, self.dials, margin=GAP, gap=2)), Panel(row(self.probe, margin=PADDING)))
        below.setStretch(0, 5)
        below.setStretch(1, 3)
        layout = column(self._pictures, below)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def set_radius(self, radius: float) -> None:
        self.radius.setValue(int(np.abs(np.subtract(RADII, radius)).argmin()))

    def job(self) -> Job:
        return partial(stages, radius=RADII[self.radius.value()])

    def present(self, outcome: Stages) -> None:
        self.stages = outcome
        tripod = outcome.trial.conditions.tripod
        show_frame(self.frame, outcome.trial, "outline held still" if tripod else "around the object")
        self.foreground.show_picture(outcome.mask)
        self.foreground.describe("inside the outline")
        self.view.show_picture(outcome.view)
        self.view.describe(SYMMETRIC if outcome.trial.specimen.symmetric else "what the outline holds")

        magnitude, phase, doubled = self.spectra
        magnitude.show_picture(magnitude_picture(outcome.phases.shown))
        magnitude.describe("drag the ring")
        angles = np.angle(outcome.phases.shown)
        phase.show_picture(phase_picture(angles))
        doubled.show_picture(phase_picture(2 * angles))
        phase.marked, doubled.marked = outcome.flipped, outcome.doubled_flipped
        for figure, key in ((phase, "pale 0°, dark 180°"), (doubled, "blue 90°, red 270°")):
            figure.describe(f"dots: {figure.marked.mean():.0%} flipped" if outcome.flipped.any() else key)
        for spectrum in self.spectra:
            spectrum.radius = outcome.radius

        u, against = frequencies(outcome.radius), outcome.comparison
        self.dials.show_angles(u, outcome.phases.pbti(u), against.phases.pbti(u) if against else None)
        self.summary.setText(self._summary(outcome, len(u)))
        self.point_at(*self.dials.frequency)

    def point_at(self, u1: int, u2: int) -> None:
        widgets: list[Dials | SpectrumFigure] = [self.dials, *self.spectra]
        for widget in widgets:
            widget.frequency = (u1, u2)
            update_in_turn(widget)
        if self.stages:
            against = self.stages.comparison
            self.probe.show_frequency((u1, u2), self.stages, self.named(against.name) if against else "")

    def resizeEvent(self, event: QResizeEvent) -> None:
        side = (self.width() - 7 * GAP) / 6
        self._pictures.setMaximumHeight(
            min(self.frame.fitting_height(side) + 2 * GAP, math.floor(PICTURES_SHARE * self.height()))
        )

    def _summary(self, outcome: Stages, count: int) -> str:
        entries = [(theme.colors().accent, "▬", f"{count} PBTIs of the whole view")]
        if against := outcome.comparison:
            entries.append((CLASS_COLOR, "▬", f"{self.named(against.name)}, at distance {against.distance:.1f}"))
            if against.other:
                entries.append(("", "", f"Nearest rival: {self.named(against.other[0])}, at {against.other[1]:.1f}"))
        return key_text(*entries)
