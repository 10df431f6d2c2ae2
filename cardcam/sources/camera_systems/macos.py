"""Cameras on macOS, through AVFoundation. OpenCV cannot set their focus or exposure."""

from importlib import import_module

import cv2

from cardcam.sources.camera_systems.system import CameraInfo, CameraSystem


class MacCameras(CameraSystem):
    def __init__(self) -> None:
        self._system = import_module("AVFoundation")
        self._asked = False

    def cameras(self) -> list[CameraInfo]:
        """By the very calls with which OpenCV counts them: any other list can differ, and so shift the numbers."""
        system = self._system
        self._take_news()
        kinds = (system.AVMediaTypeVideo, system.AVMediaTypeMuxed)
        devices = [device for kind in kinds for device in system.AVCaptureDevice.devicesWithMediaType_(kind)]
        named = sorted((str(device.uniqueID()), str(device.localizedName())) for device in devices)
        return [CameraInfo(index, name, path, cv2.CAP_AVFOUNDATION, index) for index, (path, name) in enumerate(named)]

    def ask_permission(self) -> bool:
        system = self._system
        if self._permission() != system.AVAuthorizationStatusNotDetermined:
            return False
        if not self._asked:
            self._asked = True
            system.AVCaptureDevice.requestAccessForMediaType_completionHandler_(system.AVMediaTypeVideo, lambda _: None)
        self._take_news()
        return True

    def refusal(self, camera: CameraInfo) -> str:
        if self._permission() == self._system.AVAuthorizationStatusAuthorized:
            return f"{camera.name} is busy; close the other program that uses it."
        place = "System Settings ▸ Privacy & Security ▸ Camera"
        return f"Access to {camera.name} is denied; allow cardcam or your terminal in {place}."

    def _permission(self) -> object:
        return self._system.AVCaptureDevice.authorizationStatusForMediaType_(self._system.AVMediaTypeVideo)

    def _take_news(self) -> None:
        """macOS tells of new cameras, and shows its question, only while a run loop turns."""
        self._system.NSRunLoop.currentRunLoop().runUntilDate_(self._system.NSDate.date())
