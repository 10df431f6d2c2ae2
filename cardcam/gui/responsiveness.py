"""Process-wide settings that keep the GUI thread quick while other threads compute."""

import gc

import cv2
from PySide6.QtCore import QObject, QTimer

COLLECT_INTERVAL = 500  # milliseconds
OLDER_EVERY = 10  # collections
FULL_EVERY = 240  # collections


def keep_responsive(owner: QObject) -> None:
    """Call it once the libraries are imported, and before there is a session."""
    cv2.setNumThreads(1)
    gc.freeze()  # What there is so far belongs to modules and lasts as long as they do, so no collection need walk it.
    Collector(owner)


class Collector(QObject):
    """Collects garbage on the GUI thread only: on any other, it would destroy widgets there and crash."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        gc.disable()
        self._collections = 0
        timer = QTimer(self, interval=COLLECT_INTERVAL)
        timer.timeout.connect(self._collect)
        timer.start()

    def _collect(self) -> None:
        self._collections += 1
        gc.collect(0 if self._collections % OLDER_EVERY else 1 if self._collections % FULL_EVERY else 2)
