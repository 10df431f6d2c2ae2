"""The header's source button and "Use my camera", and the Source menu's entries."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMenu, QWidget

from cardcam.gui.choices import choose_source
from cardcam.gui.dialogs import ask
from cardcam.gui.feed import DEMO_TITLES
from cardcam.gui.session import Session
from cardcam.gui.widgets import action, action_button, button, menu_text, row
from cardcam.sources.addresses import scheme_of
from cardcam.sources.image_file import PICTURE_SUFFIXES
from cardcam.sources.video_format import VIDEO_SUFFIXES

TITLE_WIDTH = 190  # pixels
NO_CAMERA = "No camera was found. Plug one in and try again, or go on with a picture, a video or a network camera."


class SourceChooser(QWidget):
    first_camera_opened = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.use_camera = action(self, "Use my camera", self._use_camera, "Ctrl+U")
        self.openers = [
            action(self, "Open picture or video…", self._open_file, "Ctrl+Shift+O"),
            action(self, "Open folder of pictures…", self._open_folder),
            action(self, "Open stream…", self._open_stream),
        ]
        self.choices = QMenu("Switch to", self)
        self._choices_button = button("Source", role="menu")
        self._choices_button.setMenu(popup := QMenu(self))
        self._choices_button.setMinimumWidth(TITLE_WIDTH)
        self._popup = popup
        self._camera_button = action_button(self.use_camera, "primary")
        self.setLayout(row(self._choices_button, self._camera_button))
        session.cameras.changed.connect(self._follow)
        session.feed.changed.connect(self._follow)
        self._listed: object = None
        self._follow()

    def choose(self, spec: str) -> None:
        choose_source(self._session, spec)
        if self._session.feed.is_camera and not self._session.settings.now.camera:
            self.first_camera_opened.emit()

    def _follow(self) -> None:
        feed, cameras = self._session.feed, self._session.cameras.cameras
        title = self.fontMetrics().elidedText(feed.title, Qt.TextElideMode.ElideMiddle, TITLE_WIDTH)
        self._choices_button.setText("  " + menu_text(title))  # Qt drops a menu button's left padding
        self._camera_button.setVisible(not feed.is_camera)
        if self._listed == (cameras, feed.capture):
            return
        self._listed = cameras, feed.capture
        for old in self.choices.actions():
            self.choices.removeAction(old)
            old.deleteLater()
        if not cameras:
            self.choices.addAction("No camera found").setEnabled(False)
        for spec, name in [*((camera.spec, camera.name) for camera in cameras), *DEMO_TITLES.items()]:
            chosen = partial(self._chosen, spec)
            self.choices.addAction(action(self.choices, menu_text(name), chosen, checked=spec == feed.spec))
        self._popup.clear()
        self._popup.addActions(self.choices.actions())
        self._popup.addSeparator()
        self._popup.addActions(self.openers)

    def _chosen(self, spec: str, _checked: bool) -> None:
        self.choose(spec)

    def _use_camera(self) -> None:
        specs, last = [camera.spec for camera in self._session.cameras.cameras], self._session.settings.now.camera
        if specs:
            self.choose(last if last in specs else specs[0])
        else:
            ways = {"Try again": self._use_camera, "Open a file…": self._open_file, "Open a stream…": self._open_stream}
            ask(self.window(), NO_CAMERA, ways)

    def _open_file(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in sorted(PICTURE_SUFFIXES | VIDEO_SUFFIXES))
        kinds = f"Pictures and videos ({patterns});;All files (*)"
        if path := QFileDialog.getOpenFileName(self, "Open picture or video", filter=kinds)[0]:
            self.choose(path)

    def _open_folder(self) -> None:
        if path := QFileDialog.getExistingDirectory(self, "Open folder of pictures"):
            self.choose(path)

    def _open_stream(self) -> None:
        prompt = "The address of a network camera, starting with http:// or rtsp://\nA password in it is never saved."
        address, accepted = QInputDialog.getText(self, "Open stream", prompt)
        if accepted and scheme_of(address):
            self.choose(address.strip())
        elif accepted:
            self._session.failed.emit("That is not a stream's address; start it with http:// or rtsp://.")
