"""From frame to the paper's PBTIs of the whole view, stage by stage."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QSlider

from cardcam.gui.explain.dials import Dials
from cardcam.gui.explain.figure import PictureFigure
from cardcam.gui.explain.probe import Probe
from cardcam.gui.explain.spectrum import SpectrumFigure
from cardcam.gui.explain.topics.topic import SYMMETRIC, Job, Topic, grouped, show_frame
from cardcam.gui.time_slicing import update_in_turn
from cardcam.gui.widgets import GAP, PADDING, Panel, column, label, row
from cardcam.invariants.phase import PAPER_RADIUS, frequencies
from cardcam.teaching.lab.stages import Stages, magnitude_picture, phase_picture, radii, stages

RADII = radii(7)  # up to 74 dials, which still fit a projector
SIDE_WIDTH, DIALS_HEIGHT, STRIP_HEIGHT = 27, 8.2, 11  # ems that the spectra leave for the rest
_ACROSS, _DOWN = QBoxLayout.Direction.LeftToRight, QBoxLayout.Direction.TopToBottom


class PhasesTopic(Topic):
    title = "Phases"

    def __init__(self) -> None:
        super().__init__()
        self.stages: Stages | None = None
        self.frame, self.view = PictureFigure("Frame"), PictureFigure("Flattened view")
        self.spectra = [SpectrumFigure(title) for title in ("Magnitude", "Phase φ", "Doubled phase 2φ")]
        self.spectra[0].hint = "click a wave, or drag the ring's knob"
        self.dials, self.probe = Dials(), Probe()
        self.summary = label()
        self.summary.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.radius = QSlider(Qt.Orientation.Horizontal)
        self.radius.setMaximum(len(RADII) - 1)
        self.radius.setPageStep(1)
        self.radius.setAccessibleName("Frequency radius")
        self.radius.setFixedWidth(70)
        self.set_radius(PAPER_RADIUS)
        self.radius.valueChanged.connect(self.changed)
        for spectrum in self.spectra:
            spectrum.picked.connect(self.choose)
            spectrum.radius_dragged.connect(self.set_radius)
        self.dials.picked.connect(self.choose)

        heading = row(self.summary, label("Radius", "muted"), self.radius)
        heading.setStretch(0, 1)
        self._dials = Panel(column(heading, self.dials, margin=GAP, gap=2))
        self._main = column(Panel(row(*self.spectra, margin=GAP)), self._dials)
        self._side = column(Panel(row(self.frame, self.view, margin=GAP)), Panel(row(self.probe, margin=PADDING)))
        self._layout = row(grouped(self._main), grouped(self._side))
        self.setLayout(self._layout)

    def set_radius(self, radius: float) -> None:
        self.radius.setValue(int(np.abs(np.subtract(RADII, radius)).argmin()))

    def job(self) -> Job:
        return partial(stages, radius=RADII[self.radius.value()])

    def present(self, outcome: Stages) -> None:
        self.stages = outcome
        tripod = outcome.trial.conditions.tripod
        show_frame(self.frame, outcome.trial, "outline held still" if tripod else "around the object")
        self.view.show_picture(outcome.view)
        self.view.describe(SYMMETRIC if outcome.trial.specimen.symmetric else "inside the outline")

        magnitude, phase, doubled = self.spectra
        magnitude.show_picture(magnitude_picture(outcome.phases.shown))
        magnitude.describe("logarithmic; u in cycles per view")
        angles = np.angle(outcome.phases.shown)
        phase.show_picture(phase_picture(angles))
        doubled.show_picture(phase_picture(2 * angles))
        phase.marked, doubled.marked = outcome.flipped, outcome.doubled_flipped
        for figure, key in ((phase, "pale 0°, dark 180°"), (doubled, "blue 90°, red 270°")):
            figure.describe(f"dots: {figure.marked.mean():.0%} flipped" if outcome.flipped.any() else key)
        for spectrum in self.spectra:
            spectrum.radius = outcome.radius

        u, against = frequencies(outcome.radius), outcome.comparison
        name = self.named(against.name) if against else ""
        self.dials.show_angles(u, outcome.phases.pbti(u), against.phases.pbti(u) if against else None, name)
        self.summary.setText(self._summary(outcome, len(u)))
        self.choose(*self.dials.frequency)

    def choose(self, u1: int, u2: int) -> None:
        widgets: list[Dials | SpectrumFigure] = [self.dials, *self.spectra]
        for widget in widgets:
            widget.frequency = (u1, u2)
            update_in_turn(widget)
        if self.stages:
            against = self.stages.comparison
            self.probe.show_frequency((u1, u2), self.stages, self.named(against.name) if against else "")

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The spectra take the whole width where the height allows that to enlarge them."""
        em, width, height = self.fontInfo().pixelSize(), self.width(), self.height()
        trim = self.spectra[0].text_height() + 2 * GAP
        axes = 2 * SpectrumFigure.axis_room[0] * self.frame.line

        def side(across: float, below: float) -> int:
            return round(min((across - 4 * GAP) / 3 - axes, height - below * em - GAP - trim))

        beside, above = side(width - SIDE_WIDTH * em - GAP, DIALS_HEIGHT), side(width, STRIP_HEIGHT)
        stacked = above > beside
        if (self._side.indexOf(self._dials) >= 0) != stacked:
            enlarged = self.enlarged
            self.enlarge(None)
            (self._main if stacked else self._side).removeWidget(self._dials)
            (self._side if stacked else self._main).insertWidget(1, self._dials)
            self._dials.show()
            self.enlarge(enlarged)
        self._layout.setDirection(_DOWN if stacked else _ACROSS)
        self._side.setDirection(_ACROSS if stacked else _DOWN)
        tall = round(max(beside, above) + trim)
        if stacked:
            _share(self._layout, tall, height - tall)
            _share(self._side, 23, 38, SIDE_WIDTH)
        else:
            _share(self._layout, width - SIDE_WIDTH * em, SIDE_WIDTH * em)
            _share(self._main, tall, height - tall)
            _share(self._side, 6, 5)

    def _summary(self, outcome: Stages, count: int) -> str:
        entries = [f"{count} PBTIs"]
        if against := outcome.comparison:
            entries.append(f"{self.named(against.name)} at {against.distance:.1f}")
            if against.other:
                name, distance = against.other
                rival = "Misled (lesson 6):" if distance < against.distance else "Nearest rival:"
                entries.append(f"{rival} {self.named(name)} at {distance:.1f}")
        return "  ·  ".join(entries)


def _share(layout: QBoxLayout, *shares: int) -> None:
    for place, share in enumerate(shares):
        layout.setStretch(place, max(share, 1))
