"""The sliders that degrade the picture."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QSizePolicy, QSlider, QWidget

from cardcam.gui.widgets import GAP, PADDING, Panel, button, label, row
from cardcam.teaching.lab.conditions import KNOBS, Conditions, Knob

COLUMNS = 3


class Sliders(Panel):
    changed = Signal()
    touched = Signal(Knob)

    def __init__(self) -> None:
        super().__init__()
        self.sliders: dict[str, QSlider] = {}
        grid, self._controls = QGridLayout(), QGridLayout()
        grid.setHorizontalSpacing(GAP)
        grid.setVerticalSpacing(0)
        self._controls.setSpacing(GAP // 2)
        self.setLayout(both := row(grid, self._controls))
        both.setContentsMargins(PADDING, GAP // 2, PADDING, GAP // 2)
        both.setStretch(0, 1)
        for place, knob in enumerate(KNOBS):
            self._add(knob, grid, place // COLUMNS, 2 * (place % COLUMNS))
        self.tripod = QCheckBox("Hold the outline still")
        self.tripod.setToolTip("As on a tripod, nothing undoes shift, rotation and scale before the comparison")
        self.tripod.toggled.connect(self.changed)
        self.reset = button(
            "Reset the sliders", lambda: self.set_conditions(Conditions(tripod=self.tripod.isChecked()))
        )
        self.add_column(self.tripod, self.reset)
        self.set_conditions(Conditions())

    def add_column(self, *controls: QWidget) -> None:
        """At the right, for controls other than sliders."""
        place = self._controls.columnCount()
        for line, control in enumerate(controls):
            self._controls.addWidget(control, line, place)

    @property
    def conditions(self) -> Conditions:
        return Conditions(
            **{field: slider.value() for field, slider in self.sliders.items()}, tripod=self.tripod.isChecked()
        )

    def set_conditions(self, conditions: Conditions) -> None:
        self.blockSignals(True)
        for field, slider in self.sliders.items():
            slider.setValue(round(getattr(conditions, field)))
        self.tripod.setChecked(conditions.tripod)
        self.blockSignals(False)
        self.changed.emit()

    def _add(self, knob: Knob, grid: QGridLayout, line: int, place: int) -> None:
        slider = self.sliders[knob.field] = QSlider(Qt.Orientation.Horizontal)
        slider.setRange(knob.low, knob.high)
        slider.setAccessibleName(knob.label)
        slider.setPageStep((knob.high - knob.low) // 10)
        name, value = label(knob.label), label(f"{knob.low}{knob.unit}", "muted")
        for widget in (name, slider):
            widget.setToolTip(knob.meaning)
        slider.valueChanged.connect(lambda number: value.setText(f"{number}{knob.unit}"))
        slider.valueChanged.connect(partial(self._moved, knob))
        # Fixed shares keep the slider from changing length under the pointer as its number gains a digit.
        value.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        both = row(slider, value)
        both.setStretch(0, 5)
        both.setStretch(1, 2)
        grid.addWidget(name, line, place)
        grid.addLayout(both, line, place + 1)
        grid.setColumnStretch(place + 1, 1)

    def _moved(self, knob: Knob, value: int) -> None:
        self.touched.emit(knob)
        self.changed.emit()
