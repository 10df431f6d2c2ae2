import threading
import time
from dataclasses import replace

import cv2
import numpy as np
import pytest

from cardcam.sources import camera
from cardcam.sources.camera import Camera, CameraSettings, list_cameras
from cardcam.sources.opening import open_source
from cardcam.sources.source import SourceUnavailable

pytestmark = pytest.mark.skipif(camera._BACKEND != cv2.CAP_V4L2, reason="the webcam below behaves as on Linux")

AUTOMATIC = {cv2.CAP_PROP_AUTOFOCUS: 1, cv2.CAP_PROP_AUTO_EXPOSURE: 0.75}


class Webcam:
    """Stands in for both a listed camera and OpenCV's capture of it. It grants at most 1280 × 720."""

    def __init__(self, index, name, path):
        self.index, self.name, self.path = index, name, str(path)
        self.plugged, self.busy, self.tried = True, False, 0
        self.flowing = threading.Event()
        self.flowing.set()
        self.power_on()

    def power_on(self):
        size = {cv2.CAP_PROP_FRAME_WIDTH: 640, cv2.CAP_PROP_FRAME_HEIGHT: 480}
        self.values = AUTOMATIC | size | {cv2.CAP_PROP_FOCUS: 0.2, cv2.CAP_PROP_EXPOSURE: 1 / 32}

    def isOpened(self):
        self.tried += 1
        return not self.busy

    def get(self, setting):
        return self.values.get(setting, -1)

    def set(self, setting, value):
        if setting in self.values:
            limit = {cv2.CAP_PROP_FRAME_WIDTH: 1280, cv2.CAP_PROP_FRAME_HEIGHT: 720}.get(setting, 1)
            self.values[setting] = min(value, limit)

    def read(self):
        self.flowing.wait()
        time.sleep(0.01)
        shape = (self.get(cv2.CAP_PROP_FRAME_HEIGHT), self.get(cv2.CAP_PROP_FRAME_WIDTH), 3)
        return (True, np.zeros(shape, np.uint8)) if self.plugged else (False, None)

    def release(self):
        pass


@pytest.fixture
def webcams(monkeypatch, tmp_path):
    all_webcams = [Webcam(2, "Desk camera", tmp_path / "video2"), Webcam(0, "Face camera", tmp_path / "video0")]
    for index in (0, 2):
        (tmp_path / f"video{index}").touch()

    def plugged(backend):
        return [webcam for webcam in all_webcams if webcam.plugged]

    monkeypatch.setattr(camera, "enumerate_cameras", plugged)
    monkeypatch.setattr(cv2, "VideoCapture", lambda index, backend, _: {w.index: w for w in plugged(backend)}[index])
    return all_webcams


def test_cameras_are_listed_by_name_without_turning_on(webcams):
    assert [(info.spec, info.name) for info in list_cameras()] == [
        ("camera:0", "Face camera"),
        ("camera:2", "Desk camera"),
    ]
    assert not any(webcam.tried for webcam in webcams)


def test_each_reason_for_not_opening_is_named(webcams, tmp_path):
    with pytest.raises(SourceUnavailable, match=r"no camera:1.*camera:2 \(Desk camera\)"):
        open_source("camera:1")
    webcams[0].busy = True
    with pytest.raises(SourceUnavailable, match="Desk camera is busy"):
        open_source("camera:2")
    (tmp_path / "video2").unlink()  # as inaccessible as one without permission, even to root
    with pytest.raises(SourceUnavailable, match="denied"):
        open_source("camera:2")
    webcams.clear()
    with pytest.raises(SourceUnavailable, match="No camera was found"):
        open_source("camera:0")


def test_the_readout_tells_what_was_granted(webcams):
    del webcams[0].values[cv2.CAP_PROP_FOCUS]
    with Camera(2, CameraSettings((1920, 1080))) as source:
        assert source.readout == camera.CameraReadout((1280, 720), focus=None, exposure=0.5)
        source.apply(CameraSettings((640, 480)))
        assert source.read().picture.shape == (480, 640, 3)


def test_manual_settings_are_applied_and_handed_back_on_closing(webcams, until):
    values = webcams[0].values
    with Camera(2) as source:
        source.lock_exposure()
        source.read()
        source.apply(replace(source.settings, focus=0.9))
        source.read()
        assert (source.settings.exposure, source.readout.focus) == (0.5, 0.9)
        assert (values[cv2.CAP_PROP_AUTOFOCUS], values[cv2.CAP_PROP_AUTO_EXPOSURE]) == (0, 0.25)
        assert values[cv2.CAP_PROP_EXPOSURE] == 1 / 32
    until(lambda: AUTOMATIC.items() <= values.items())


def test_a_replugged_camera_is_found_under_a_new_number_with_its_settings(webcams, start_capture, until):
    desk, face = webcams
    capture = start_capture("camera:2")
    until(lambda: capture.newest)
    capture.source.apply(CameraSettings(focus=0.7))
    desk.plugged, face.index = False, 2
    until(lambda: capture.status.phase == "retrying")
    assert "Desk camera is disconnected" in capture.status.message
    assert capture.newest is None
    desk.power_on()
    desk.index, desk.plugged = 5, True
    until(lambda: capture.newest)
    assert desk.values[cv2.CAP_PROP_FOCUS] == 0.7
    assert not face.tried


def test_a_stalled_or_busy_camera_is_retried_until_it_works(webcams, start_capture, until, quick_stalls):
    desk = webcams[0]
    desk.busy = True
    capture = start_capture("camera:2")
    until(lambda: "busy" in (capture.status.message or ""))
    desk.busy = False
    until(lambda: capture.newest)
    desk.flowing.clear()
    until(lambda: "sending no frames" in (capture.status.message or ""))
    assert capture.newest is None
    desk.busy, tried, told = True, desk.tried, len(capture.statuses)  # held by the call that hangs
    until(lambda: desk.tried > tried + 1)
    assert len(capture.statuses) == told
    desk.busy = False
    desk.flowing.set()
    until(lambda: capture.newest)
