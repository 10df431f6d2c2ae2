"""Cameras attached to this computer."""

import math
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
from cv2_enumerate_cameras import enumerate_cameras

from cardcam.imaging.arrays import Picture
from cardcam.sources.live import OPEN_SECONDS, LiveSource
from cardcam.sources.source import Frame, SourceUnavailable
from cardcam.sources.video_format import USUAL_FPS

RESOLUTIONS = ((640, 480), (1280, 720), (1920, 1080), (3840, 2160))
"""Sizes worth offering. A camera grants the nearest that it has."""

_BACKEND = {"win32": cv2.CAP_MSMF, "darwin": cv2.CAP_AVFOUNDATION}.get(sys.platform, cv2.CAP_V4L2)
_EXPOSURE_STOPS = 10  # from the short end of the exposure scale to the long end
_NO_SUCH_CAMERA = 99


@dataclass(frozen=True)
class CameraInfo:
    index: int
    name: str
    path: str = ""

    @property
    def spec(self) -> str:
        """What `open_source` takes."""
        return f"camera:{self.index}"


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


@dataclass(frozen=True)
class _Control:
    """How one backend spells a setting that is either automatic or a level from 0 to 1."""

    switch: int
    automatic: float
    manual: float
    level: int
    encode: Callable[[float], float]
    decode: Callable[[float], float]

    def set(self, decoder: cv2.VideoCapture, value: float | None) -> None:
        decoder.set(self.switch, self.automatic if value is None else self.manual)
        if value is not None:
            decoder.set(self.level, self.encode(value))

    def get(self, decoder: cv2.VideoCapture) -> float | None:
        raw = decoder.get(self.level)
        return None if raw == -1 else min(max(self.decode(raw), 0.0), 1.0)


if _BACKEND == cv2.CAP_V4L2:  # in the mode where OpenCV scales every control's range to run from 0 to 1
    _FOCUS = _Control(cv2.CAP_PROP_AUTOFOCUS, 1, 0, cv2.CAP_PROP_FOCUS, float, float)
    _EXPOSURE = _Control(
        cv2.CAP_PROP_AUTO_EXPOSURE,
        0.75,
        0.25,
        cv2.CAP_PROP_EXPOSURE,
        lambda level: 2 ** (_EXPOSURE_STOPS * (level - 1)),
        lambda share: 1 + math.log2(max(share, 1e-9)) / _EXPOSURE_STOPS,
    )
else:  # Windows counts focus in a byte, and exposure in powers of two of a second
    _FOCUS = _Control(cv2.CAP_PROP_AUTOFOCUS, 1, 0, cv2.CAP_PROP_FOCUS, lambda level: 255 * level, lambda n: n / 255)
    _EXPOSURE = _Control(
        cv2.CAP_PROP_AUTO_EXPOSURE,
        1,
        0,
        cv2.CAP_PROP_EXPOSURE,
        lambda level: round(_EXPOSURE_STOPS * (level - 1) - 2),
        lambda power: 1 + (power + 2) / _EXPOSURE_STOPS,
    )


def frame_size(decoder: cv2.VideoCapture) -> tuple[int, int]:
    return round(decoder.get(cv2.CAP_PROP_FRAME_WIDTH)), round(decoder.get(cv2.CAP_PROP_FRAME_HEIGHT))


def list_cameras() -> list[CameraInfo]:
    """The cameras attached now. None of them is turned on."""
    found = sorted(enumerate_cameras(_BACKEND), key=lambda camera: camera.index)
    return [CameraInfo(camera.index, camera.name or "Camera", camera.path or "") for camera in found]


def ask_permission() -> None:
    """Have macOS ask the user for camera access, which it does only from the main thread. No camera turns on."""
    if _BACKEND == cv2.CAP_AVFOUNDATION:
        cv2.VideoCapture(_NO_SUCH_CAMERA, _BACKEND).release()


class Camera(LiveSource[cv2.VideoCapture]):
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
        self._applied = CameraSettings()
        super().__init__()

    def read(self) -> Frame:
        frame = super().read()
        if frame is None:
            raise self._stalled()
        return frame

    def apply(self, settings: CameraSettings) -> None:
        if settings.size != self.settings.size:
            self._patience = OPEN_SECONDS  # the camera starts anew
        self.settings = settings
        self._connection.submit(self._adjust)

    def lock_exposure(self) -> None:
        """Hold the exposure where it is now, if the camera allows. `settings.exposure` then tells where that is."""

        def lock(decoder: cv2.VideoCapture) -> None:
            if self.readout.exposure is not None:
                decoder.set(_EXPOSURE.switch, _EXPOSURE.manual)  # only then do most cameras report the true value
                self.settings = replace(self.settings, exposure=_EXPOSURE.get(decoder))
                self._adjust(decoder)

        self._connection.submit(lock)

    def close(self) -> None:
        # A camera remembers manual settings, and would spoil the user's next video call with them.
        self._connection.submit(lambda decoder: self._set_controls(decoder, CameraSettings()))
        super().close()

    def _connect(self) -> cv2.VideoCapture:
        # Numbers shift when cameras come and go, and a different camera must never turn on in this one's place.
        known = {(camera.name, camera.path) for camera in self._others}
        same = [each for each in list_cameras() if each.name == self.name and (each.name, each.path) not in known]
        if not same:
            raise self._stalled()
        self.info = same[0]
        decoder = cv2.VideoCapture(self.info.index, _BACKEND, ())
        if not decoder.isOpened():
            raise self._refused()
        if _BACKEND == cv2.CAP_V4L2:
            decoder.set(cv2.CAP_PROP_MODE, 1)
            decoder.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))  # USB 2 fits 10 raw 720p frames a second
        self._applied = CameraSettings(frame_size(decoder))
        self._adjust(decoder)
        return decoder

    def _decode(self, decoder: cv2.VideoCapture) -> Picture | None:
        decoded, picture = decoder.read()
        return picture if decoded else None

    def _adjust(self, decoder: cv2.VideoCapture) -> None:
        settings = self.settings
        if settings.size != self._applied.size:
            decoder.set(cv2.CAP_PROP_FRAME_WIDTH, settings.size[0])
            decoder.set(cv2.CAP_PROP_FRAME_HEIGHT, settings.size[1])
            decoder.set(cv2.CAP_PROP_FPS, USUAL_FPS)
        self._set_controls(decoder, settings)
        fixed = _BACKEND == cv2.CAP_AVFOUNDATION
        focus, exposure = (None if fixed else control.get(decoder) for control in (_FOCUS, _EXPOSURE))
        self.readout = CameraReadout(frame_size(decoder), focus, exposure)

    def _set_controls(self, decoder: cv2.VideoCapture, settings: CameraSettings) -> None:
        if settings.focus != self._applied.focus:
            _FOCUS.set(decoder, settings.focus)
        if settings.exposure != self._applied.exposure:
            _EXPOSURE.set(decoder, settings.exposure)
        self._applied = settings

    def _refused(self) -> SourceUnavailable:
        if _BACKEND != cv2.CAP_V4L2:
            remedy = "allow camera access in the system's privacy settings, and close other programs that use it"
            return SourceUnavailable(f"{self.name} is blocked or busy; {remedy}.")
        if not os.access(self.info.path, os.R_OK | os.W_OK):
            return SourceUnavailable(f"Access to {self.name} is denied; join the “video” group and log in again.")
        return SourceUnavailable(f"{self.name} is busy; close the other program that uses it.")

    def _stalled(self) -> SourceUnavailable:
        if not any(camera.name == self.name for camera in list_cameras()):
            return SourceUnavailable(f"{self.name} is disconnected; plug it in again.")
        return SourceUnavailable(f"{self.name} is sending no frames; close other programs that use it, or replug it.")
