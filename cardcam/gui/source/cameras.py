"""The cameras attached now. No system tells OpenCV of a new one, so they are polled."""

from PySide6.QtCore import QObject, QTimer, Signal

from cardcam.gui.tasks import Task, run_task
from cardcam.sources.camera import list_cameras
from cardcam.sources.camera_systems.system import CameraInfo

POLL_INTERVAL = 2000  # milliseconds


class CameraWatcher(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.cameras: list[CameraInfo] = []
        self._task: Task | None = None
        self._timer = QTimer(self, interval=POLL_INTERVAL)
        self._timer.timeout.connect(self.poll)
        self._timer.start()
        self.poll()

    def poll(self) -> None:
        if not (self._task and self._task.running):
            self._task = run_task(self, lambda _: list_cameras(), self._take)

    def close(self) -> None:
        self._timer.stop()

    def _take(self, cameras: list[CameraInfo]) -> None:
        if cameras != self.cameras:
            self.cameras = cameras
            self.changed.emit()
