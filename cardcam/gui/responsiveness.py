"""Process-wide settings that keep the GUI thread quick while other threads compute."""

import ctypes
import gc
import sys
from functools import partial

import cv2
from PySide6.QtCore import QObject, QTimer

from cardcam.gui.tasks import post
from cardcam.progress import set_window

SWITCH_INTERVAL = 0.0001  # seconds; one repaint takes the GIL dozens of times, and by default may wait 5 ms for each
WINDOWS_SWITCH_INTERVAL = 0.001  # it waits in whole milliseconds, so with less, threads would spin for the GIL
COLLECT_INTERVAL = 500  # milliseconds
OLDER_EVERY = 10  # collections
FULL_EVERY = 240  # collections; it walks every object of every library, which holds up a frame or two
TRIM_EVERY = 6  # collections

_M_ARENA_MAX = -8  # from glibc's malloc.h


def keep_responsive(owner: QObject) -> None:
    sys.setswitchinterval(WINDOWS_SWITCH_INTERVAL if sys.platform == "win32" else SWITCH_INTERVAL)
    if sys.platform == "win32":
        ctypes.WinDLL("winmm").timeBeginPeriod(1)  # or that wait would last until a clock tick, up to 16 ms
    cv2.setNumThreads(1)
    if sys.platform == "linux":  # with a heap for each thread, trimming would miss the free end of all but one
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    Collector(owner)
    set_window(partial(post, owner))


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
        if sys.platform == "linux" and not self._collections % TRIM_EVERY:
            # Frames of changing sizes leave holes in the heap, which glibc would keep for good: 50 MB in minutes.
            ctypes.CDLL(None).malloc_trim(0)
