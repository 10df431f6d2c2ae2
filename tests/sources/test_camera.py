import threading
from dataclasses import replace

import pytest

from cardcam.sources import live
from cardcam.sources.camera import Camera, CameraReadout, CameraSettings, list_cameras
from cardcam.sources.camera_systems.windows import AUTOMATIC, EXPOSURE, FOCUS, MANUAL, Range
from cardcam.sources.opening import open_source
from cardcam.sources.reconnecting import spells
from cardcam.sources.source import SourceUnavailable
from tests.sources.camera_fakes import Linux, Mac, Webcam, Windows


@pytest.fixture(params=[Linux, Windows, Mac])
def computer(request, monkeypatch, tmp_path):
    return request.param(monkeypatch, tmp_path)


def on(*systems):
    return pytest.mark.parametrize("computer", systems, indirect=True)


def applied(source, **change):
    source.apply(replace(source.settings, **change))
    source.read()
    return source.readout


def test_cameras_are_listed_once_by_name_without_turning_on(computer):
    listed = [(info.spec, info.name) for info in list_cameras()]
    assert listed == [("camera:0", "Face camera"), ("camera:1", "Desk camera")]
    assert not any(webcam.tried for webcam in computer.webcams)


def test_each_reason_for_not_opening_is_named(computer):
    with pytest.raises(SourceUnavailable, match=r"no camera:2.*camera:1 \(Desk camera\)"):
        open_source("camera:2")
    computer.desk.busy = True
    with pytest.raises(SourceUnavailable, match=r"Desk camera is (blocked or )?busy"):
        open_source("camera:1")
    computer.webcams.clear()
    with pytest.raises(SourceUnavailable, match="No camera was found"):
        open_source("camera:0")


@on(Linux)
def test_a_camera_without_permission_names_the_group_to_join(computer, tmp_path):
    computer.desk.busy = True
    (tmp_path / computer.desk.serial).unlink()  # as inaccessible as one without permission, even to root
    with pytest.raises(SourceUnavailable, match=r"denied.*video"):
        open_source("camera:1")


def test_the_readout_tells_what_was_granted(computer):
    del computer.desk.ranges[FOCUS]
    with Camera(1, CameraSettings((1920, 1080))) as source:
        exposure = None if isinstance(computer, Mac) else pytest.approx(0.3)
        assert source.readout == CameraReadout((1280, 720), None, exposure)
        source.apply(CameraSettings((640, 480), focus=0.5))
        assert source.read().picture.shape == (480, 640, 3)
    assert computer.desk.modes[FOCUS] == AUTOMATIC


@on(Linux, Windows)
def test_locking_keeps_the_present_exposure_and_closing_hands_it_back(computer, until):
    desk = computer.desk
    with Camera(1) as source:
        desk.values[EXPOSURE] = -9  # the camera adapts to a white card
        source.lock_exposure()
        source.read()
        assert (desk.values[EXPOSURE], desk.modes[EXPOSURE]) == (-9, MANUAL)
        assert source.settings.exposure == source.readout.exposure == pytest.approx(0.2)
        applied(source, focus=0.5)
        assert (desk.values[EXPOSURE], desk.modes) == (-9, {EXPOSURE: MANUAL, FOCUS: MANUAL})
    until(lambda: desk.modes == {EXPOSURE: AUTOMATIC, FOCUS: AUTOMATIC})


@on(Linux, Windows)
def test_the_scales_span_the_camera_s_own_ranges(computer):
    with Camera(1) as source:
        for level, millimeters, stops in ((0, 2100, -11), (1, 100, -1), (0.5, 1100, -6)):
            readout = applied(source, focus=level, exposure=level)
            assert computer.desk.values == {FOCUS: millimeters, EXPOSURE: stops}
            assert (readout.focus, readout.exposure) == pytest.approx((level, level))


@on(Windows)
def test_odd_ranges_are_honored(computer):
    desk = computer.desk
    desk.ranges = {FOCUS: Range(0, 253, 5, 0, MANUAL), EXPOSURE: Range(-10, 3, 1, -6, AUTOMATIC | MANUAL)}
    with Camera(1) as source:
        for level, steps, stops in ((1, 250, 0), (0.33, 85, -7)):
            applied(source, focus=level, exposure=level)
            assert desk.values == {FOCUS: steps, EXPOSURE: stops}
        applied(source, focus=None)
        assert desk.values[FOCUS] == 0


@on(Windows)
def test_a_control_that_cannot_be_set_is_not_offered(computer):
    computer.desk.ranges = {FOCUS: Range(0, 0, 0, 0, MANUAL), EXPOSURE: Range(-11, -1, 1, -6, AUTOMATIC)}
    with Camera(1) as source:
        source.lock_exposure()
        source.read()
        assert (source.readout.focus, source.readout.exposure, source.settings.exposure) == (None, None, None)


@on(Windows)
def test_a_camera_that_only_directshow_knows_is_listed_last_and_opens(computer):
    computer.virtual.append(virtual := Webcam("OBS Virtual Camera", ""))
    assert [info.name for info in list_cameras()] == ["Face camera", "Desk camera", "OBS Virtual Camera"]
    with open_source("camera:2") as source:
        assert source.read().picture.shape == (720, 1280, 3)
        assert source.readout == CameraReadout((1280, 720), None, None)
    assert (virtual.compressed, computer.face.tried, computer.desk.tried) == (True, 0, 0)


@on(Mac)
def test_the_listed_number_opens_the_listed_camera(computer):
    computer.muxed.append(camcorder := Webcam("Camcorder", "aa"))
    by_name = {webcam.name: webcam for webcam in (*computer.webcams, camcorder)}
    for info in list_cameras():
        open_source(info.spec).close()
        assert by_name.pop(info.name).tried == 1
    assert not by_name


@on(Mac)
def test_permission_is_asked_once_on_the_main_thread_and_waited_for(computer):
    computer.permission = computer.AVAuthorizationStatusNotDetermined
    assert list_cameras() and not computer.askers
    with open_source("camera:1") as source:
        assert source.read()
    assert computer.askers == [threading.main_thread()]


@on(Mac)
def test_the_window_asks_on_the_main_thread_too_and_names_a_refusal(computer, start_capture, until):
    computer.permission, computer.answer = (
        computer.AVAuthorizationStatusNotDetermined,
        computer.AVAuthorizationStatusDenied,
    )
    capture = start_capture("camera:1")
    until(lambda: "Privacy & Security" in (capture.status.message or ""))
    assert computer.askers == [threading.main_thread()]


@on(Windows, Mac)
def test_a_camera_that_starts_slowly_is_waited_for_but_not_for_ever(computer, monkeypatch):
    computer.desk.slow_reads = 4
    with open_source("camera:1") as source:
        assert (source.read().index, computer.desk.tried) == (0, 1)
    monkeypatch.setattr(live, "OPEN_SECONDS", 0.3)
    computer.desk.slow_reads = 10**6
    with pytest.raises(SourceUnavailable, match="sending no frames"), open_source("camera:1") as source:
        source.read()


@on(Windows)
def test_a_camera_that_opens_though_it_is_busy_is_reported_without_the_wait_for_a_slow_one(computer, monkeypatch):
    monkeypatch.setattr("cardcam.sources.camera_systems.windows.BUSY_SECONDS", 0)
    computer.desk.slow_reads = 3
    with pytest.raises(SourceUnavailable, match="Desk camera is busy"), open_source("camera:1") as source:
        source.read()


def test_a_replugged_camera_is_found_under_a_new_number_with_its_settings(computer, start_capture, until, quick_stalls):
    face, desk = computer.webcams
    capture = start_capture("camera:0")
    until(lambda: capture.newest)
    capture.source.apply(CameraSettings(focus=1))
    face.plugged = False
    until(lambda: "Face camera is disconnected" in (capture.status.message or ""))
    assert (capture.status.phase, capture.newest) == ("retrying", None)
    face.power_on()
    (computer.folder / "c").touch()
    face.serial, computer.webcams = "c", [desk, face]
    face.plugged = True
    until(lambda: capture.newest)
    assert (capture.source.info.index, desk.tried) == (1, 0)
    assert face.values[FOCUS] == (1100 if isinstance(computer, Mac) else 100)


@on(Linux)
def test_the_command_line_reads_on_after_a_replug(computer):
    desk, told = computer.desk, []

    def replug(sentence):
        told.append(sentence)
        desk.plugged = True

    with open_source("camera:1") as source:
        for spell in spells(source, replug):
            for _ in spell:
                if told:
                    assert ["disconnected" in each for each in told] == [True]
                    return
                desk.plugged = False
    pytest.fail("it ended with the outage")


@on(Linux)
def test_a_stalled_or_busy_camera_is_retried_until_it_works(computer, start_capture, until, quick_stalls):
    desk = computer.desk
    desk.busy = True
    capture = start_capture("camera:1")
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
