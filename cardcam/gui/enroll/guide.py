"""The first-run guide: four steps to a camera that works, each checked against the live picture."""

from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QComboBox, QLayout, QWidget

from cardcam.gui.choices import choose_source
from cardcam.gui.live.side import Guest
from cardcam.gui.session import Session
from cardcam.gui.widgets import PADDING, STRETCH, Throttle, button, column, label, row, scrolled, set_role
from cardcam.sources.addresses import scheme_of

REFRESH_INTERVAL = 300  # milliseconds


class Guide(Guest):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.cameras = QComboBox(placeholderText="No camera is on")
        self.cameras.setAccessibleName("Camera")
        self.cameras.activated.connect(self._pick)
        self.camera_note, self.object_note = label(wrap=True), label(wrap=True)
        self._whole = button("Use the whole picture", lambda: session.set_region(None))
        self.lock = QCheckBox("Lock exposure")
        self.lock.clicked.connect(self._lock)
        self._lock_note = label(role="muted", wrap=True)
        done = button("Done", self._finish, "primary")

        show = "Hold it up, or lay it on any table, in good light and with all of it in view."
        busy = "To ignore the rest of the room, drag a box on the picture around the place where objects will be."
        steps: tuple[tuple[str, QWidget, QWidget | QLayout], ...] = (
            ("Pick a camera", self.cameras, self.camera_note),
            ("Show an object", label(show, "muted", wrap=True), self.object_note),
            ("Leave out the room, if you like", label(busy, "muted", wrap=True), row(self._whole, STRETCH)),
            ("Keep white from burning out", self._lock_note, self.lock),
        )
        parts = [column(label(f"{n}  {title}", "heading"), *rest, gap=6) for n, (title, *rest) in enumerate(steps, 1)]
        scroll = scrolled(column(*parts, STRETCH, gap=20))
        self.setLayout(
            column(label("Set up your camera", "title"), scroll, row(STRETCH, done), margin=PADDING, gap=PADDING)
        )
        self.setFocusProxy(done)

        session.cameras.changed.connect(self._list_cameras)
        session.feed.changed.connect(self._list_cameras)
        session.updated.connect(Throttle(self, self._refresh, REFRESH_INTERVAL).request)
        self._list_cameras()

    def _list_cameras(self) -> None:
        self.cameras.clear()
        for camera in self._session.cameras.cameras:
            self.cameras.addItem(camera.name, camera.spec)
        feed = self._session.feed
        if scheme_of(feed.spec) and self.cameras.findData(feed.spec) < 0:  # a network camera
            self.cameras.addItem(feed.title, feed.spec)
        self.cameras.setCurrentIndex(self.cameras.findData(feed.spec))
        self._refresh()

    def _pick(self, index: int) -> None:
        if (spec := self.cameras.itemData(index)) != self._session.feed.spec:
            choose_source(self._session, spec)

    def _lock(self, locked: bool) -> None:
        if camera := self._session.feed.camera:
            camera.lock_exposure() if locked else camera.apply(replace(camera.settings, exposure=None))

    def _finish(self) -> None:
        self._session.told.emit("Show an object and press Space to enroll it, or choose Hands-free for a whole deck.")
        self.finished.emit()

    def _refresh(self) -> None:
        session = self._session
        camera, result, problem = session.feed.camera, session.result, session.feed.status.message
        working = self.cameras.currentIndex() >= 0 and session.frame is not None
        if not self.cameras.count():
            problem = "No camera was found; plug one in."
        self.camera_note.setText(problem or ("✓ It gives a picture." if working else "Waiting…"))
        set_role(self.camera_note, "warning" if problem else "")

        advice = result.advice if result else None
        whole = bool(result and any(not each.found.cut_off for each in result.objects))
        seen = "✓ An object is outlined." if whole else "No card is outlined yet. Space outlines a solid thing."
        self.object_note.setText(f"{advice[0].upper()}{advice[1:]}." if advice else seen)
        set_role(self.object_note, "warning" if advice else "")

        self._whole.setEnabled(session.region is not None)
        can_lock = camera is not None and camera.readout.exposure is not None
        self.lock.setEnabled(can_lock)
        self.lock.setChecked(camera is not None and camera.settings.exposure is not None)
        self._lock_note.setText(
            "Hold a card close, so that it fills the picture, then lock."
            if can_lock or not working
            else "This camera’s exposure cannot be set. If white cards glare, dim the light."
        )
