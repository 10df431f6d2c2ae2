import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFileDialog

from cardcam.gui.presenting import takes
from cardcam.sources.opening import open_source


@pytest.fixture
def heard(session):
    """What the user was told, and what failed."""
    messages = []
    session.told.connect(messages.append)
    session.failed.connect(messages.append)
    return messages


def trigger(window, words):
    entry = next(each for each in window.menu("Present").actions() if words.lower() in each.iconText().lower())
    entry.trigger()
    return entry


def save_as(window, words, path):
    entry = trigger(window, words)
    dialog = next(each for each in window.findChildren(QFileDialog) if each.isVisible())
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
    dialog.focusWidget().setText(str(path))
    dialog.accept()
    return entry


def let_frames_pass(session, wait):
    start = session.frame.index
    wait(lambda: session.frame.index > start + 6)


def test_a_raw_recording_replays_as_a_source(window, session, wait, heard, tmp_path):
    entry = save_as(window, "raw video", tmp_path / "take")
    assert entry.isChecked()
    wait(lambda: len(session.feed.taps) > 1)
    let_frames_pass(session, wait)
    entry.trigger()
    wait(lambda: f"Saved {tmp_path / 'take.mp4'}" in heard)
    assert len(session.feed.taps) == 1
    with open_source(str(tmp_path / "take.mp4")) as replay:
        frames = list(replay)
    assert len(frames) > 3
    assert [each.label for each in session.recognizer.recognize(frames[-1].picture).objects] == ["Alba"]


def test_an_annotated_recording_hides_the_answer_while_the_room_guesses(
    window, session, wait, heard, tmp_path, monkeypatch
):
    labels, annotate = [], takes.annotate

    def watched(picture, result, *more):
        labels.append(result.objects[0].label)
        return annotate(picture, result, *more)

    monkeypatch.setattr(takes, "annotate", watched)
    entry = save_as(window, "annotated video", tmp_path / "take.mp4")
    wait(lambda: "Alba" in labels)
    trigger(window, "Guess first")
    wait(lambda: "?" in labels)
    entry.trigger()
    wait(lambda: f"Saved {tmp_path / 'take.mp4'}" in heard)


def test_the_window_closes_only_once_the_log_and_the_recording_are_whole(window, session, wait, heard, tmp_path):
    save_as(window, "raw video", tmp_path / "take.mp4")
    wait(lambda: len(session.feed.taps) > 1)
    save_as(window, "Log", tmp_path / "log.csv")
    wait(lambda: (tmp_path / "log.csv").exists() and (tmp_path / "log.csv").read_bytes().count(b"\n") > 3)
    assert not window.close()
    wait(lambda: not window.isVisible())
    assert {f"Saved {tmp_path / name}" for name in ("log.csv", "take.mp4")} <= set(heard)
    rows = list(csv.DictReader((tmp_path / "log.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert {row["label"] for row in rows} == {"Alba"}
    assert rows[0]["time"] < rows[-1]["time"]


def test_a_take_that_cannot_be_written_says_so_once_and_switches_off(window, wait, heard, tmp_path):
    switch = window.presenter.switches[0]
    switch.start(tmp_path / "missing" / "take.mp4")
    wait(lambda: heard)
    assert ["cannot be written" in message for message in heard] == [True]
    assert not switch.action.isChecked()
    assert not switch.clock.isVisible()


def test_a_recording_never_overwrites_the_source(window, session, heard, tmp_path):
    (playing := tmp_path / "clip.mp4").write_bytes(b"precious")
    session.feed.spec = str(playing)
    window.presenter.switches[0].start(playing)
    assert "choose another name" in heard[0]
    assert playing.read_bytes() == b"precious"


def test_a_screenshot_shows_the_window(window, wait, heard, tmp_path):
    size = window.size()
    save_as(window, "screenshot", tmp_path / "shot.png")
    wait(lambda: f"Saved {tmp_path / 'shot.png'}" in heard)
    assert QImage(str(tmp_path / "shot.png")).size() == size


def test_full_screen_guesses_and_ends_from_the_keyboard(window, qtbot, wait):
    entry = trigger(window, "Full screen")
    audience = window.presenter.full_screen.audience
    audience.activateWindow()
    wait(audience.isActiveWindow)
    assert audience.isFullScreen()
    assert [overlay.text for overlay in audience.view.overlays] == ["Alba"]
    qtbot.keyClick(audience, Qt.Key.Key_G)
    assert [overlay.text for overlay in audience.view.overlays] == ["?"]
    qtbot.keyClick(audience, Qt.Key.Key_Escape)
    assert window.presenter.full_screen.audience is None
    assert not entry.isChecked()


TWO_SCREENS = """
from PySide6.QtWidgets import QApplication
app = QApplication([])
from cardcam.gui.main_window import MainWindow
from cardcam.gui.session import Session
window = MainWindow(Session())
window.show()
window.presenter.full_screen.set_on(True)
audience, page = window.presenter.full_screen.audience, window.pages.page("Explain")
window.show_page("Explain")
app.processEvents()
print(window.screen().name(), window.isFullScreen())
print(audience.screen().name(), audience.width(), audience.copy.page is page)
window.close()
"""


def test_a_second_display_gets_the_audience_while_the_controls_stay(tmp_path):
    screens = [
        {"name": "laptop", "x": 0, "y": 0, "width": 1440, "height": 900},
        {"name": "projector", "x": 1440, "y": 0, "width": 1280, "height": 720},
    ]
    (tmp_path / "screens.json").write_text(json.dumps({"screens": screens}))
    settings = {
        "QT_QPA_PLATFORM": "offscreen:configfile=screens.json",
        "PYTHONPATH": str(Path(takes.__file__).parents[3]),
    }
    ran = subprocess.run(
        [sys.executable, "-c", TWO_SCREENS],
        cwd=tmp_path,
        env=os.environ | settings,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert ran.stdout.split() == ["laptop", "False", "projector", "1280", "True"], ran.stderr


def test_an_annotated_recording_goes_on_while_the_picture_is_frozen(window, session, wait, tmp_path):
    session.set_frozen(True)
    switch = window.presenter.switches[1]
    switch.start(tmp_path / "take.mp4")
    wait(lambda: switch.take._recorder and switch.take._recorder.frames > 4)
    switch.stop()
    wait(lambda: not switch.take.closing.running)
    with open_source(str(tmp_path / "take.mp4")) as replay:
        assert replay.length > 4
