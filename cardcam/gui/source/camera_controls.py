"""Resolution, focus and exposure, where the camera allows. Focus and exposure are how people make real blur."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QFormLayout, QSlider, QWidget

from cardcam.gui.feed import Feed
from cardcam.gui.widgets import label, row
from cardcam.sources.camera import RESOLUTIONS

STEPS = 100
REFRESH_INTERVAL = 300  # milliseconds; a camera answers in its own time


class _Level(QWidget):
    """Automatic, or a level from 0 to 1."""

    chosen = Signal(object)

    def __init__(self, name: str, low: str, high: str) -> None:
        super().__init__()
        self._automatic = QCheckBox("Auto")
        self._automatic.setAccessibleName(f"Automatic {name}")
        self._slider = QSlider(Qt.Orientation.Horizontal)
        self._slider.setMaximum(STEPS)
        self._slider.setAccessibleName(name)
        self._slider.setMinimumWidth(180)
        self.setLayout(row(self._automatic, label(low, "muted"), self._slider, label(high, "muted")))
        self._automatic.clicked.connect(self._report)
        self._slider.valueChanged.connect(self._report)

    def show_level(self, asked: float | None, actual: float | None) -> None:
        self.setEnabled(actual is not None)
        self._automatic.setChecked(asked is None)
        self._slider.setEnabled(asked is not None)
        self._slider.blockSignals(True)
        self._slider.setValue(round(STEPS * ((actual or 0) if asked is None else asked)))
        self._slider.blockSignals(False)

    def _report(self) -> None:
        self.chosen.emit(None if self._automatic.isChecked() else self._slider.value() / STEPS)


class CameraControls(QDialog):
    """Not modal, so that the plot can be watched while the focus goes."""

    def __init__(self, feed: Feed, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Camera controls")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._feed = feed
        self._size = QComboBox()
        self._size.addItems([f"{width} × {height}" for width, height in RESOLUTIONS])
        self._focus, self._exposure = _Level("focus", "far", "near"), _Level("exposure", "short", "long")
        self._note = label(role="muted", wrap=True)
        form = QFormLayout(self, verticalSpacing=12)
        form.addRow("&Resolution", self._size)
        form.addRow("Focus", self._focus)
        form.addRow("Exposure", self._exposure)
        form.addRow(self._note)
        self._size.activated.connect(lambda index: self._apply(size=RESOLUTIONS[index]))
        self._focus.chosen.connect(lambda level: self._apply(focus=level))
        self._exposure.chosen.connect(lambda level: self._apply(exposure=level))
        timer = QTimer(self, interval=REFRESH_INTERVAL)
        timer.timeout.connect(self._follow)
        timer.start()
        self._follow()

    def _apply(self, **change: Any) -> None:
        if camera := self._feed.camera:
            camera.apply(replace(camera.settings, **change))
        self._follow()

    def _follow(self) -> None:
        camera = self._feed.camera
        self._size.setEnabled(camera is not None)
        if camera is None:
            self._focus.show_level(None, None)
            self._exposure.show_level(None, None)
            self._note.setText("No camera is open.")
            return
        asked, actual = camera.settings, camera.readout
        if asked.size in RESOLUTIONS and not self._size.view().isVisible():
            self._size.setCurrentIndex(RESOLUTIONS.index(asked.size))
        self._focus.show_level(asked.focus, actual.focus)
        self._exposure.show_level(asked.exposure, actual.exposure)
        fixed = [name for name, level in (("focus", actual.focus), ("exposure", actual.exposure)) if level is None]
        lacks = f" Its {' and '.join(fixed)} cannot be set." if fixed else ""
        self._note.setText(f"{camera.name} gives {actual.size[0]} × {actual.size[1]}.{lacks}")
