import json
import time
from dataclasses import replace
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFileDialog, QInputDialog, QMessageBox, QSlider

from cardcam.folders import data_folder
from cardcam.gui import choices
from cardcam.gui.enroll.guide import Guide
from cardcam.gui.gallery import edits
from cardcam.gui.main_window import MainWindow
from cardcam.gui.open_gallery import default_gallery
from cardcam.gui.session import Session
from cardcam.gui.settings import Remembered, Settings
from cardcam.gui.source.camera_controls import CameraControls
from cardcam.sources import capture, reconnecting
from cardcam.sources.camera import Camera, CameraReadout, CameraSettings
from cardcam.sources.camera_systems.system import CameraInfo
from cardcam.sources.demo.art import PICTURE_NAMES
from cardcam.sources.demo.source import READY_GALLERIES
from cardcam.sources.image_file import write_picture
from cardcam.sources.recording import Recorder
from cardcam.sources.source import SourceUnavailable

FIRST, SECOND, THIRD = PICTURE_NAMES[:3]


class PretendCamera(Camera):
    """Looks at the table. While it has a `fault`, it fails as a real camera does."""

    def __init__(self, table):
        self.name, self.table, self.fault = "Desk & wall", table, None
        self.settings, self.readout = CameraSettings(), CameraReadout((640, 360), 0.5, 0.7)

    def read(self):
        time.sleep(0.05)
        if self.fault:
            raise SourceUnavailable(self.fault)
        return self.table.read()

    def apply(self, settings):
        self.settings = settings

    def lock_exposure(self):
        self.settings = replace(self.settings, exposure=self.readout.exposure)

    def reconnect(self):
        pass

    def close(self):
        pass


@pytest.fixture
def camera(table, monkeypatch):
    """Stands in for every camera and stream."""
    pretend, real = PretendCamera(table), capture.open_source
    monkeypatch.setattr(reconnecting, "RETRY_SECONDS", (0.02,))
    monkeypatch.setattr(
        capture,
        "open_source",
        lambda spec, **how: pretend if spec.startswith(("camera", "rtsp")) else real(spec, **how),
    )
    return pretend


@pytest.fixture
def plug_in(session, attached, camera, wait):
    def plug():
        attached.append(CameraInfo(2, camera.name))
        wait(lambda: session.cameras.poll() or session.cameras.cameras)

    return plug


def test_without_a_camera_the_source_stays_and_a_button_tries_again(window, session, command, table, camera, plug_in):
    command("Use my camera")
    box = window.findChild(QMessageBox)
    assert box.text().startswith("No camera was found")
    assert session.feed.source is table
    plug_in()
    box.defaultButton().click()
    assert session.feed.is_camera


def test_a_source_that_fails_offers_the_demo(window, session, tmp_path, wait):
    offer = window.live.stage.demo_button
    assert not offer.isVisible()
    session.feed.open(str(tmp_path / "gone.mp4"))
    wait(offer.isVisible)
    offer.click()
    assert session.feed.is_demo and not offer.isVisible()


def test_a_notice_that_starts_with_an_address_keeps_its_spelling(window, session):
    session.told.emit(notice := "http://camera.example/video ended; try again.")
    assert window.status.message.text() == notice


def test_a_plugged_in_camera_is_listed_and_set_up_by_the_guide(window, session, camera, plug_in, command, shown, wait):
    plug_in()
    assert window.sources.choices.actions()[0].text() == "Desk && wall"
    command("Use my camera")
    guide = window.live.side.guest
    assert isinstance(guide, Guide)
    assert window.live.stage.picking_region
    wait(lambda: guide.object_note.text().startswith("✓") and guide.lock.isEnabled())
    guide.lock.click()
    assert camera.settings.exposure == 0.7

    command("Camera controls")
    controls = window.findChild(CameraControls)
    controls.findChild(QCheckBox).click()
    controls.findChild(QSlider).setValue(90)
    assert camera.settings.focus == 0.9
    controls.close()

    guide.finished.emit()
    command("Use my camera")
    assert window.live.side.guest is None, "the guide is for the first time"


def test_a_lost_camera_leaves_no_label_and_comes_back_by_itself(window, session, camera, shown, wait):
    session.feed.open("camera:2")
    shown(FIRST)
    camera.fault = "Desk is sending no frames; replug it."
    wait(lambda: window.status.message.text() == f"{camera.fault} Retrying…")
    assert (session.frame, session.result, window.live.stage.picture) == (None, None, None)
    assert not window.live.stage.overlays
    assert not window.live.strip.marked
    wait(lambda: window.live.answer.answer.text() == "No picture")
    camera.fault = None
    shown(FIRST)


def test_no_password_is_shown_or_saved(window, session, camera, command, shown, wait, monkeypatch):
    monkeypatch.setattr(QInputDialog, "getText", lambda *_: ("rtsp://me:s3cret@127.0.0.1/video?key=s3cret", True))
    command("Open stream")
    shown(FIRST)
    assert "s3cret" not in session.feed.title + session.feed.spec
    window.close()
    # On Windows, reading the file as it is replaced would leave the settings in their draft.
    session.settings._writer.shutdown()
    saved = (data_folder() / "settings.json").read_text()
    assert json.loads(saved)["geometry"] and "s3cret" not in saved
    assert Settings().now.source == ""


def test_a_video_pauses_steps_and_seeks(window, session, table, command, press, shown, wait, monkeypatch, tmp_path):
    recorder = Recorder(tmp_path / "clip.mp4", 50)
    for name in (FIRST, SECOND, THIRD):
        table.lay(name)
        recorder.write(table.picture)
    recorder.close()
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_, **__: (str(recorder.path), ""))
    command("Open picture or video")
    wait(lambda: session.feed.status.phase == "ended")
    shown(THIRD)
    press(",")
    shown(SECOND)
    window.live.transport.findChild(QSlider).triggerAction(QSlider.SliderAction.SliderToMinimum)
    shown(FIRST)
    press("f")
    shown(THIRD)


def test_a_folder_steps_past_an_unreadable_picture(window, session, table, press, shown, wait, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    for number, name in ((1, SECOND), (3, THIRD)):
        table.lay(name)
        write_picture(folder / f"{number}.png", table.picture)
    (folder / "2.png").write_text("no picture")
    window.sources.choose(str(folder))
    shown(SECOND)
    press(Qt.Key.Key_Right)
    wait(lambda: "2.png" in window.status.message.text())
    assert session.result is None
    press(Qt.Key.Key_Right)
    shown(THIRD)


def test_a_ready_gallery_opens_by_its_name(idle_session, wait, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    choices.start(idle_session, Path("demo"), "demo:pictures")
    wait(lambda: idle_session.keeper.kept.path == READY_GALLERIES["demo"])
    assert not Path("demo").exists()


def test_the_demo_s_gallery_is_copied_on_first_edit_and_a_camera_brings_the_user_s_own(idle_session, camera, wait):
    session, ready = idle_session, READY_GALLERIES["demo:pictures"]
    original = ready.read_bytes()
    choices.start(session, source="demo:pictures")
    session.set_frozen(True)
    wait(lambda: session.selected and session.selected.label)
    edits.remove(session, [FIRST])
    wait(lambda: FIRST not in session.gallery.names)
    copy = session.keeper.kept.path
    assert data_folder() in copy.parents
    assert ready.read_bytes() == original

    choices.choose_source(session, "camera:2")
    wait(lambda: session.keeper.kept.path == default_gallery())
    assert not session.gallery.classes
    choices.choose_source(session, "demo:pictures")
    wait(lambda: session.keeper.kept.path == copy)


def test_a_restart_brings_back_gallery_camera_region_and_layout(window, session, camera, shown, wait, qtbot):
    session.feed.open("camera:2")
    session.set_region((0.25, 0.0, 0.5, 1.0))
    session.set_mirrored(True)
    shown(FIRST)
    window.showNormal()
    window.resize(window.width(), 640)
    window.close()
    wait(lambda: Settings().now == session.settings.now)

    again = Session()
    qtbot.addWidget(second := MainWindow(again))
    choices.start(again)
    wait(lambda: again.selected and again.selected.label == FIRST)
    assert (again.feed.spec, again.region, again.mirrored) == ("camera:2", session.region, True)
    assert second.height() == 640


def test_mirror_and_region_are_remembered_at_once_even_while_frozen(window, session, camera, shown):
    session.feed.open("camera:2")
    shown(FIRST)
    session.set_frozen(True)
    session.set_mirrored(True)
    session.set_region((0.25, 0.0, 0.5, 1.0))
    now = session.settings.now
    assert (now.source, now.mirror, now.region) == ("camera:2", True, [0.25, 0.0, 0.5, 1.0])


@pytest.mark.parametrize("text", ["", "[1]", '{"source": 5, "side_width": "wide"}', "\xff{"])
def test_damaged_settings_count_as_none(text):
    data_folder().mkdir()
    (data_folder() / "settings.json").write_bytes(text.encode("latin-1"))
    assert Settings().now == Remembered()


def test_the_guide_takes_a_stream_for_a_camera_and_ends_on_escape(window, session, command, press):
    session.feed.spec = "http://127.0.0.1/video"  # only its name: the frames still come from the table
    command("Set up my camera")
    assert "gives a picture" in window.live.side.guest.camera_note.text()
    press(Qt.Key.Key_Escape)
    assert window.live.side.guest is None
