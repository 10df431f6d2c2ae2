"""Freeze for a camera or the demo; pause, step and seek for a video or a folder."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider, QWidget

from cardcam.gui import theme
from cardcam.gui.session import Session
from cardcam.gui.widgets import action, action_button, button, label, row


class Transport(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._feed = feed = session.feed
        self.freeze = action(self, "Freeze", session.set_frozen, "F", checked=False)
        self.steps = [
            action(self, "Previous frame", lambda: feed.step(-1), ","),
            action(self, "Next frame", lambda: feed.step(1), "."),
        ]
        self._toggle = button("Freeze", self.freeze.trigger, icon="pause")
        self._toggle.setToolTip("Freeze or resume (F)")
        self._toggle.setMinimumWidth(96)
        self._slider = QSlider(Qt.Orientation.Horizontal)
        self._slider.setAccessibleName("Position")
        self._slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._slider.actionTriggered.connect(self._seek)
        self._position = label(role="muted")
        back, forward = (
            action_button(step, "flat", icon=icon) for step, icon in zip(self.steps, ("previous", "next"), strict=True)
        )
        self._seeking = [back, forward, self._slider, self._position]
        self.setLayout(parts := row(self._toggle, *self._seeking, gap=4))
        parts.addStretch()
        parts.setStretchFactor(self._slider, 1)
        feed.changed.connect(self._follow_source)
        session.updated.connect(self._follow_position)
        self._follow_source()

    def _seek(self) -> None:
        self._feed.seek(self._slider.sliderPosition())

    def _follow_source(self) -> None:
        feed = self._feed
        length = feed.length
        self.freeze.setChecked(feed.paused)
        self.freeze.setEnabled(feed.source is not None and length != 1)
        self._toggle.setEnabled(self.freeze.isEnabled())
        self._toggle.setText(" " + (("Pause", "Play") if length > 1 else ("Freeze", "Resume"))[feed.paused])
        self._toggle.setIcon(theme.icon("play" if feed.paused else "pause"))
        for step in self.steps:
            step.setEnabled(length > 1)
        for part in self._seeking:
            part.setVisible(length > 1)
        # A label of fixed size does not make the whole window lay itself out again at every frame.
        widest = self.fontMetrics().horizontalAdvance(f"{length} / {length} ")
        self._position.setFixedSize(widest, self.fontMetrics().height())
        self._follow_position()

    def _follow_position(self) -> None:
        capture, length = self._feed.capture, self._feed.length
        if capture and length > 1:
            self._position.setText(f"{capture.position + 1} / {length}")
            if not self._slider.isSliderDown():
                self._slider.setMaximum(length - 1)
                self._slider.setValue(capture.position)
