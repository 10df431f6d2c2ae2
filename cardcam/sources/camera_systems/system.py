"""What `Camera` needs from an operating system."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Protocol

import cv2

from cardcam.sources.video_format import USUAL_FPS


@dataclass(frozen=True)
class CameraInfo:
    index: int
    name: str
    path: str = ""
    backend: int = cv2.CAP_ANY
    backend_index: int = 0
    """What OpenCV calls it. Windows has two backends, which each count from 0."""

    @property
    def spec(self) -> str:
        """What `open_source` takes."""
        return f"camera:{self.index}"


class Control(Protocol):
    """Focus or exposure, on the scale of `CameraSettings`."""

    def level(self) -> float | None: ...

    def set(self, level: float | None) -> None:
        """None hands it back to the camera."""

    def hold(self) -> None:
        """Stop adjusting automatically, and stay at the present level."""


@dataclass(frozen=True)
class Controls:
    """None for one that does not work on this camera."""

    focus: Control | None = None
    exposure: Control | None = None


class CameraSystem(ABC):
    @abstractmethod
    def cameras(self) -> list[CameraInfo]:
        """None of them is turned on."""

    def ask_permission(self) -> bool:
        """Returns at once, with whether the user has yet to answer."""
        return False

    def retry_seconds(self, camera: CameraInfo) -> float:
        """For how long failing reads are repeated. Most fail after a second, though the camera may only be slow."""
        return math.inf

    def prepare(self, capture: cv2.VideoCapture, camera: CameraInfo) -> Controls:
        """Called once the camera is open, on the thread that will use its controls."""
        return Controls()

    def resize(self, capture: cv2.VideoCapture, camera: CameraInfo, size: tuple[int, int]) -> None:
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, size[0])
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, size[1])
        capture.set(cv2.CAP_PROP_FPS, USUAL_FPS)

    def refusal(self, camera: CameraInfo) -> str:
        """Why this camera did not open, and the remedy."""
        remedy = "allow camera access in the system's privacy settings, and close other programs that use it"
        return f"{camera.name} is blocked or busy; {remedy}."


def compress(capture: cv2.VideoCapture) -> None:
    """USB 2 fits only 10 raw 720p frames a second."""
    capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))


def within_scale(level: float) -> float:
    return min(max(level, 0.0), 1.0)
