"""Cameras on Linux, through V4L2."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass

import cv2
from cv2_enumerate_cameras import enumerate_cameras

from cardcam.sources.camera_systems.system import CameraInfo, CameraSystem, Controls, compress, within_scale

_EXPOSURE_STOPS = 10  # from the short end of the exposure scale to the long end
_UNSUPPORTED = -1


@dataclass(frozen=True)
class _Control:
    """OpenCV gives and takes each setting as a share of its range."""

    capture: cv2.VideoCapture
    switch: int
    automatic: float
    manual: float
    setting: int
    share_of: Callable[[float], float] = float
    level_of: Callable[[float], float] = float

    def level(self) -> float | None:
        share = self.capture.get(self.setting)
        return None if share == _UNSUPPORTED else within_scale(self.level_of(share))

    def set(self, level: float | None) -> None:
        self.capture.set(self.switch, self.automatic if level is None else self.manual)
        if level is not None:
            self.capture.set(self.setting, self.share_of(level))

    def hold(self) -> None:
        self.capture.set(self.switch, self.manual)


class LinuxCameras(CameraSystem):
    def retry_seconds(self, camera: CameraInfo) -> float:
        """V4L2's reads wait for a slow camera themselves."""
        return 0

    def cameras(self) -> list[CameraInfo]:
        found = sorted(enumerate_cameras(cv2.CAP_V4L2), key=lambda each: each.index)
        return [
            CameraInfo(each.index, each.name or "Camera", each.path or "", cv2.CAP_V4L2, each.index) for each in found
        ]

    def prepare(self, capture: cv2.VideoCapture, camera: CameraInfo) -> Controls:
        capture.set(cv2.CAP_PROP_MODE, 1)  # shares of the range, instead of the device's own numbers
        compress(capture)
        focus = _Control(capture, cv2.CAP_PROP_AUTOFOCUS, 1, 0, cv2.CAP_PROP_FOCUS)
        exposure = _Control(
            capture,
            cv2.CAP_PROP_AUTO_EXPOSURE,
            0.75,
            0.25,
            cv2.CAP_PROP_EXPOSURE,
            lambda level: 2 ** (_EXPOSURE_STOPS * (level - 1)),
            lambda share: 1 + math.log2(max(share, 1e-9)) / _EXPOSURE_STOPS,
        )
        return Controls(*(None if control.level() is None else control for control in (focus, exposure)))

    def refusal(self, camera: CameraInfo) -> str:
        if not os.access(camera.path, os.R_OK | os.W_OK):
            return f"Access to {camera.name} is denied; join the “video” group and log in again."
        return f"{camera.name} is busy; close the other program that uses it."
