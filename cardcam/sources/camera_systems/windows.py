"""Cameras on Windows.

Frames come through Media Foundation, or DirectShow for a camera that only that knows. Focus and exposure go to the
driver directly: OpenCV tells neither their ranges nor, under Media Foundation, their present values.
"""

import re
from dataclasses import dataclass
from importlib import import_module
from typing import NamedTuple, Protocol

import cv2
from cv2_enumerate_cameras import enumerate_cameras

from cardcam.sources.camera_systems.system import CameraInfo, CameraSystem, Controls, compress, within_scale
from cardcam.sources.video_format import USUAL_FPS

EXPOSURE, FOCUS = 4, 6  # CameraControlProperty
AUTOMATIC, MANUAL = 1, 2  # CameraControlFlags
BUSY_SECONDS = 1.0  # of failing reads, from which on another program is taken to have the camera
_LONGEST_EXPOSURE = 0  # in powers of two of a second; any longer would look like a stall
_NEAREST_FOCUS = 10  # millimeters


class Range(NamedTuple):
    low: int
    high: int
    step: int
    default: int
    modes: int


class Driver(Protocol):
    """A camera's IAMCameraControl. A call that it refuses gives None."""

    def range(self, setting: int) -> Range | None: ...

    def get(self, setting: int) -> int | None: ...

    def set(self, setting: int, value: int, mode: int) -> None: ...


@dataclass(frozen=True)
class _Control:
    driver: Driver
    setting: int
    range: Range
    falling: bool = False
    """Whether the driver's highest value is level 0."""

    def level(self) -> float | None:
        value = self.driver.get(self.setting)
        if value is None:
            return None
        share = within_scale((value - self.range.low) / (self.range.high - self.range.low))
        return 1 - share if self.falling else share

    def set(self, level: float | None) -> None:
        low, high, step, default, modes = self.range
        if level is None:
            self.driver.set(self.setting, default, AUTOMATIC if modes & AUTOMATIC else MANUAL)
        else:  # drivers refuse a value between two steps
            steps = round((1 - level if self.falling else level) * (high - low) / step)
            self.driver.set(self.setting, low + step * min(steps, (high - low) // step), MANUAL)

    def hold(self) -> None:
        if (value := self.driver.get(self.setting)) is not None:
            self.driver.set(self.setting, value, MANUAL)


class WindowsCameras(CameraSystem):
    def cameras(self) -> list[CameraInfo]:
        found = [(each, cv2.CAP_MSMF) for each in enumerate_cameras(cv2.CAP_MSMF)]
        known = {device_of(each.path) for each, _ in found if each.path}
        found += [
            (each, cv2.CAP_DSHOW) for each in enumerate_cameras(cv2.CAP_DSHOW) if device_of(each.path) not in known
        ]
        return [
            CameraInfo(index, each.name or "Camera", each.path or "", backend, each.index)
            for index, (each, backend) in enumerate(found)
        ]

    def retry_seconds(self, camera: CameraInfo) -> float:
        """Media Foundation's reads wait for a slow camera themselves. It opens a busy one, and fails each at once."""
        return BUSY_SECONDS if camera.backend == cv2.CAP_MSMF else super().retry_seconds(camera)

    def prepare(self, capture: cv2.VideoCapture, camera: CameraInfo) -> Controls:
        directshow = import_module("cardcam.sources.camera_systems.directshow")  # it loads only on Windows
        driver: Driver | None = directshow.driver_of(camera.path) if camera.path else None
        if driver is None:
            return Controls()
        focus, exposure = _usable_range(driver, FOCUS), _usable_range(driver, EXPOSURE)
        if exposure and exposure.low < _LONGEST_EXPOSURE < exposure.high:
            exposure = exposure._replace(high=_LONGEST_EXPOSURE)
        # Focus is meant to be a distance. No lens focuses at 0 mm, so such a range counts motor steps from far to near.
        return Controls(
            _Control(driver, FOCUS, focus, falling=focus.low >= _NEAREST_FOCUS) if focus else None,
            _Control(driver, EXPOSURE, exposure) if exposure else None,
        )

    def resize(self, capture: cv2.VideoCapture, camera: CameraInfo, size: tuple[int, int]) -> None:
        if camera.backend == cv2.CAP_MSMF:
            super().resize(capture, camera, size)
            return
        capture.set(cv2.CAP_PROP_FPS, USUAL_FPS)
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, size[0])
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, size[1])
        compress(capture)  # last, since DirectShow forgets it with every other change


def device_of(path: str | None) -> str:
    """The two backends' paths for one camera differ in letter case, and in the GUID of their interface."""
    return re.sub(r"#\{[0-9a-f-]{36}\}", "", (path or "").lower(), count=1)


def _usable_range(driver: Driver, setting: int) -> Range | None:
    found = driver.range(setting)
    if found is None or found.low >= found.high or not found.modes & MANUAL or driver.get(setting) is None:
        return None
    return found._replace(step=max(found.step, 1))
