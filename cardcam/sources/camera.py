"""Cameras attached to this computer."""

import sys
import time
from dataclasses import dataclass, replace
from functools import cache

import cv2

from cardcam.imaging.arrays import Picture
from cardcam.sources.camera_systems.linux import LinuxCameras
from cardcam.sources.camera_systems.macos import MacCameras
from cardcam.sources.camera_systems.system import CameraInfo, CameraSystem, Controls
from cardcam.sources.camera_systems.windows import WindowsCameras
from cardcam.sources.live import OPEN_SECONDS, LiveSource
from cardcam.sources.source import Frame, SourceUnavailable

RESOLUTIONS = ((640, 480), (1280, 720), (1920, 1080), (3840, 2160))
"""Sizes worth offering. A camera grants the nearest that it has."""

ANSWER_SECONDS = 60.0  # for the user to allow or deny camera access
_AGAIN_SECONDS = 0.05
_SILENT = 0

# cardcam reports a camera's failures in its own words. The switch has moved between versions.
getattr(cv2.utils, "logging", cv2).setLogLevel(_SILENT)


@dataclass(frozen=True)
class CameraSettings:
    """What is asked of a camera."""

    size: tuple[int, int] = (1280, 720)
    focus: float | None = None
    """From 0 (far) to 1 (near); None for autofocus."""
    exposure: float | None = None
    """From 0 (short) to 1 (long), in even stops; None for automatic."""


@dataclass(frozen=True)
class CameraReadout:
    """What the camera really does, on the scales of `CameraSettings`. None for a control that it lacks."""

    size: tuple[int, int]
    focus: float | None
    exposure: float | None


@cache
def system() -> CameraSystem:
    if sys.platform == "win32":
        return WindowsCameras()
    return MacCameras() if sys.platform == "darwin" else LinuxCameras()


def list_cameras() -> list[CameraInfo]:
    """The cameras attached now. None of them is turned on."""
    return system().cameras()


def ask_permission() -> None:
    """Have the system ask the user for camera access, if it does that. Call it on the main thread. It does not wait."""
    system().ask_permission()


class _OpenCamera:
    """It lives on the connection's thread."""

    def __init__(self, capture: cv2.VideoCapture, info: CameraInfo) -> None:
        self.capture, self._info = capture, info
        self.controls = system().prepare(capture, info)
        self._applied = CameraSettings(self._size())

    def adjust(self, settings: CameraSettings) -> CameraReadout:
        focus, exposure = self.controls.focus, self.controls.exposure
        if settings.size != self._applied.size:
            system().resize(self.capture, self._info, settings.size)
        if focus and settings.focus != self._applied.focus:
            focus.set(settings.focus)
        if exposure and settings.exposure != self._applied.exposure:
            exposure.set(settings.exposure)
        self._applied = settings
        return CameraReadout(self._size(), focus.level() if focus else None, exposure.level() if exposure else None)

    def hold_exposure(self) -> float | None:
        if exposure := self.controls.exposure:
            exposure.hold()  # only then do most cameras report the true value
            self._applied = replace(self._applied, exposure=exposure.level())
        return self._applied.exposure

    def release(self) -> None:
        # A camera remembers manual settings, and would spoil the user's next video call with them.
        self.adjust(CameraSettings(self._applied.size))
        self.controls = Controls()
        self.capture.release()

    def _size(self) -> tuple[int, int]:
        return round(self.capture.get(cv2.CAP_PROP_FRAME_WIDTH)), round(self.capture.get(cv2.CAP_PROP_FRAME_HEIGHT))


class Camera(LiveSource[_OpenCamera]):
    """`apply` and `lock_exposure` return at once, on any thread. Settings hold across a reconnection."""

    readout: CameraReadout
    """Refreshed whenever the settings change."""

    def __init__(self, index: int, settings: CameraSettings | None = None) -> None:
        self.settings = settings or CameraSettings()
        cameras = list_cameras()
        info = next((camera for camera in cameras if camera.index == index), None)
        if info is None:
            choices = ", ".join(f"{camera.spec} ({camera.name})" for camera in cameras)
            raise SourceUnavailable(
                f"There is no camera:{index}; plug it in, or choose {choices}."
                if cameras
                else "No camera was found; plug one in, or try the demo."
            )
        self.info, self.name = info, info.name
        self._others = set(cameras) - {info}
        deadline = time.monotonic() + ANSWER_SECONDS
        while system().ask_permission() and time.monotonic() < deadline:
            time.sleep(_AGAIN_SECONDS)
        super().__init__()

    def read(self) -> Frame:
        deadline = time.monotonic() + self._patience
        while (frame := super().read()) is None:
            deadline = min(deadline, time.monotonic() + system().retry_seconds(self.info))
            if time.monotonic() >= deadline:
                raise self._stalled()
            time.sleep(_AGAIN_SECONDS)
        return frame

    def apply(self, settings: CameraSettings) -> None:
        if settings.size != self.settings.size:
            self._patience = OPEN_SECONDS  # the camera starts anew
        self.settings = settings
        self._connection.submit(self._adjust)

    def lock_exposure(self) -> None:
        """Hold the exposure where it is now, if the camera allows. `settings.exposure` then tells where that is."""

        def lock(device: _OpenCamera) -> None:
            self.settings = replace(self.settings, exposure=device.hold_exposure())
            self._adjust(device)

        self._connection.submit(lock)

    def _connect(self) -> _OpenCamera:
        # Numbers shift when cameras come and go, and a different camera must never turn on in this one's place.
        known = {(camera.name, camera.path) for camera in self._others}
        same = [each for each in list_cameras() if each.name == self.name and (each.name, each.path) not in known]
        if not same:
            raise self._stalled()
        self.info = same[0]
        capture = cv2.VideoCapture(self.info.backend_index, self.info.backend)
        if not capture.isOpened():
            raise SourceUnavailable(system().refusal(self.info))
        device = _OpenCamera(capture, self.info)
        self._adjust(device)
        return device

    def _decode(self, device: _OpenCamera) -> Picture | None:
        decoded, picture = device.capture.read()
        return picture if decoded else None

    def _adjust(self, device: _OpenCamera) -> None:
        self.readout = device.adjust(self.settings)

    def _stalled(self) -> SourceUnavailable:
        if not any(camera.name == self.name for camera in list_cameras()):
            return SourceUnavailable(f"{self.name} is disconnected; plug it in again.")
        remedy = "close other programs that use it, or replug it"
        return SourceUnavailable(f"{self.name} is busy or sending no frames; {remedy}.")
