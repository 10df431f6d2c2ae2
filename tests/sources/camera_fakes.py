"""Each system's cameras, as OpenCV's backends and the drivers behave by their source and documentation."""

import sys
import threading
import time
from types import SimpleNamespace

import cv2
import numpy as np

from cardcam.sources import camera
from cardcam.sources.camera_systems import linux, macos, windows
from cardcam.sources.camera_systems.windows import AUTOMATIC, EXPOSURE, FOCUS, MANUAL, Range

MJPG = cv2.VideoWriter.fourcc(*"MJPG")
SIZES = {cv2.CAP_PROP_FRAME_WIDTH: 1280, cv2.CAP_PROP_FRAME_HEIGHT: 720}


class Webcam:
    """The hardware. It grants at most 1280 × 720, and keeps its settings until it loses power."""

    def __init__(self, name, serial):
        self.name, self.serial = name, serial
        self.plugged, self.busy, self.tried, self.slow_reads = True, False, 0, 0
        self.flowing = threading.Event()
        self.flowing.set()
        self.ranges = {FOCUS: Range(100, 2100, 50, 600, 3), EXPOSURE: Range(-11, -1, 1, -6, 3)}
        self.power_on()

    def power_on(self):
        self.size, self.compressed = dict(zip(SIZES, (640, 480), strict=True)), False
        self.values, self.modes = {FOCUS: 1100, EXPOSURE: -8}, {FOCUS: AUTOMATIC, EXPOSURE: AUTOMATIC}

    # IAMCameraControl, which refuses what is out of range or between two steps.

    def range(self, setting):
        return self.ranges.get(setting)

    def get(self, setting):
        return self.values[setting] if setting in self.ranges else None

    def set(self, setting, value, mode):
        low, high, step, _, modes = self.ranges[setting]
        if value in range(low, high + 1, step) and mode & modes:
            self.modes[setting] = mode
            self.values[setting] = value if mode == MANUAL else self.values[setting]


class Capture:
    """What all backends share, and all that AVFoundation's does. A read that times out only says so."""

    def __init__(self, webcam, allowed=True):
        self.webcam, self.opened = webcam, allowed and not webcam.busy
        webcam.tried += 1

    def isOpened(self):
        return self.opened

    def get(self, setting):
        return self.webcam.size.get(setting, 0)

    def set(self, setting, value):
        if setting in SIZES:
            self.webcam.size[setting] = min(value, SIZES[setting])

    def read(self):
        webcam = self.webcam
        webcam.flowing.wait()
        time.sleep(0.01)
        webcam.slow_reads -= 1
        if not webcam.plugged or webcam.slow_reads >= 0:
            return False, None
        return True, np.zeros((*list(webcam.size.values())[::-1], 3), np.uint8)

    def release(self):
        self.opened = False


class V4l2Capture(Capture):
    """In the mode where settings are shares of their range. A level is refused while it is automatic."""

    LEVELS = {cv2.CAP_PROP_FOCUS: FOCUS, cv2.CAP_PROP_EXPOSURE: EXPOSURE}  # noqa: RUF012
    SWITCHES = {cv2.CAP_PROP_AUTOFOCUS: (FOCUS, 1), cv2.CAP_PROP_AUTO_EXPOSURE: (EXPOSURE, 0.75)}  # noqa: RUF012
    shares = False

    def get(self, setting):
        if setting in SIZES:
            return super().get(setting)
        assert self.shares
        value = self.webcam.get(self.LEVELS[setting])
        return -1 if value is None else 2 ** (value + 1) if setting == cv2.CAP_PROP_EXPOSURE else (2100 - value) / 2000

    def set(self, setting, value):
        super().set(setting, value)
        self.shares |= (setting, value) == (cv2.CAP_PROP_MODE, 1)
        self.webcam.compressed |= (setting, value) == (cv2.CAP_PROP_FOURCC, MJPG)
        if setting in self.SWITCHES:
            control, automatic = self.SWITCHES[setting]
            self.webcam.modes[control] = AUTOMATIC if value == automatic else MANUAL
        elif setting in self.LEVELS and self.webcam.modes[self.LEVELS[setting]] == MANUAL:
            raw = np.log2(value) - 1 if setting == cv2.CAP_PROP_EXPOSURE else 2100 - 2000 * value
            self.webcam.values[self.LEVELS[setting]] = round(raw)


class MsmfCapture(Capture):
    """It reports the factory defaults as present values, and a switch also writes its 0 or 1 as the level."""

    def get(self, setting):
        control = V4l2Capture.LEVELS.get(setting)
        return self.webcam.ranges[control].default if control else super().get(setting)

    def set(self, setting, value):
        super().set(setting, value)
        if setting in V4l2Capture.SWITCHES:
            control = V4l2Capture.SWITCHES[setting][0]
            self.webcam.values[control], self.webcam.modes[control] = value, AUTOMATIC if value else MANUAL


class DirectShowCapture(Capture):
    """Every change of format starts the camera anew, uncompressed unless that was the change."""

    def set(self, setting, value):
        super().set(setting, value)
        self.webcam.compressed = (setting, value) == (cv2.CAP_PROP_FOURCC, MJPG)


class Computer:
    """Its `desk` camera is camera:1 to begin with, and its `face` camera is camera:0."""

    def __init__(self, monkeypatch, folder):
        self.face, self.desk = Webcam("Face camera", "a"), Webcam("Desk camera", "b")
        self.webcams, self.folder = [self.face, self.desk], folder
        monkeypatch.setattr(cv2, "VideoCapture", self.capture)
        system = self.install(monkeypatch)
        monkeypatch.setattr(camera, "system", lambda: system)

    def plugged(self):
        return [webcam for webcam in self.webcams if webcam.plugged]


class Linux(Computer):
    def install(self, monkeypatch):
        for webcam in self.webcams:
            (self.folder / webcam.serial).touch()
        monkeypatch.setattr(linux, "enumerate_cameras", self.enumerate)
        return linux.LinuxCameras()

    def enumerate(self, backend):
        assert backend == cv2.CAP_V4L2
        found = enumerate(self.plugged())
        return [SimpleNamespace(index=n, name=each.name, path=str(self.folder / each.serial)) for n, each in found][
            ::-1
        ]

    def capture(self, index, backend):
        assert backend == cv2.CAP_V4L2
        return V4l2Capture(self.plugged()[index])


class Windows(Computer):
    """DirectShow also knows the `virtual` cameras, and counts them first."""

    def install(self, monkeypatch):
        self.virtual = []
        monkeypatch.setattr(windows, "enumerate_cameras", self.enumerate)
        monkeypatch.setitem(sys.modules, "cardcam.sources.camera_systems.directshow", self)
        return windows.WindowsCameras()

    def known_to(self, backend):
        return {cv2.CAP_MSMF: self.plugged(), cv2.CAP_DSHOW: self.virtual + self.plugged()}[backend]

    def path(self, webcam, backend):
        if backend == cv2.CAP_MSMF:
            return rf"\\?\USB#VID_1&PID_2#{webcam.serial}#{{e5323777-f976-4f5b-9b55-b94699c46e44}}\GLOBAL"
        return webcam.serial and rf"\\?\usb#vid_1&pid_2#{webcam.serial}#{{65e8773d-8f56-11d0-a3b9-00a0c9223196}}\global"

    def enumerate(self, backend):
        found = enumerate(self.known_to(backend))
        return [SimpleNamespace(index=n, name=each.name, path=self.path(each, backend)) for n, each in found]

    def driver_of(self, path):
        paths = {windows.device_of(self.path(each, cv2.CAP_DSHOW)): each for each in self.plugged()}
        return paths.get(windows.device_of(path))

    def capture(self, index, backend):
        return (MsmfCapture if backend == cv2.CAP_MSMF else DirectShowCapture)(self.known_to(backend)[index])


class Mac(Computer):
    """It stands in for the AVFoundation module. OpenCV counts its video and `muxed` devices, by unique ID."""

    AVMediaTypeVideo, AVMediaTypeMuxed = "vide", "muxx"
    AVAuthorizationStatusNotDetermined, AVAuthorizationStatusDenied, AVAuthorizationStatusAuthorized = 0, 2, 3
    NSDate = SimpleNamespace(date=time.time)

    def install(self, monkeypatch):
        self.AVCaptureDevice = self.NSRunLoop = self
        self.muxed, self.askers, self.turns = [], [], 0
        self.permission = self.answer = self.AVAuthorizationStatusAuthorized
        monkeypatch.setitem(sys.modules, "AVFoundation", self)
        return macos.MacCameras()

    def devicesWithMediaType_(self, kind):
        found = self.plugged()[::-1] if kind == self.AVMediaTypeVideo else self.muxed
        return [SimpleNamespace(uniqueID=each.serial.__str__, localizedName=each.name.__str__) for each in found]

    def authorizationStatusForMediaType_(self, kind):
        return self.permission

    def requestAccessForMediaType_completionHandler_(self, kind, handler):
        self.askers.append(threading.current_thread())

    def currentRunLoop(self):
        return self

    def runUntilDate_(self, date):
        """The user takes a few turns to answer."""
        self.turns += bool(self.askers)
        if self.turns == 4:
            self.permission = self.answer

    def capture(self, index, backend):
        assert backend == cv2.CAP_AVFOUNDATION
        webcam = sorted(self.plugged() + self.muxed, key=lambda each: each.serial)[index]
        return Capture(webcam, self.permission == self.AVAuthorizationStatusAuthorized)
