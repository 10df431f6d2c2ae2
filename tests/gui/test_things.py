"""Solid things in the window, from the first minute on."""

import threading
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QProgressDialog

from cardcam.enrolling.transfer import snapshot_of
from cardcam.gallery.model import Snapshot
from cardcam.gui.enroll import turning
from cardcam.gui.explain.page import SOLID
from cardcam.gui.model_download import DOWNLOAD
from cardcam.gui.worker import Setup
from cardcam.sources.demo.art import PICTURE_NAMES
from cardcam.things import download
from tests.gallery.samples import save
from tests.mugs import STRIPES, with_mug

ENTER = Qt.Key.Key_Return


@pytest.fixture
def show(session, table, wait):
    def lay(picture):
        table.picture = picture
        wait(lambda: session.frame and session.frame.picture is picture)

    return lay


@pytest.fixture
def heard(session):
    session.told.connect((sentences := []).append)
    return sentences


def sides(session, name):
    return [each.solid for each in session.gallery.by_name[name].snapshots] if name in session.gallery.by_name else []


def test_the_first_mug_asks_for_the_model_and_is_then_named_and_counted(
    real_model, hub, window, session, show, press, answer, wait, heard
):
    hub.offer(real_model)
    show(with_mug(degrees=STRIPES))
    press(Qt.Key.Key_Space)
    panel = window.live.side.guest
    press("mug")
    wait(panel.offer.isVisible)
    press(ENTER)
    assert not hub.requests
    assert download.MODEL in answer(DOWNLOAD)
    wait(lambda: (shot := panel.entries[0].shot) and shot.found.solid)
    panel.accept()
    wait(lambda: session.selected and session.selected.label == "mug")
    assert sides(session, "mug") == [True] and "press A" in heard[-1]
    wait(
        lambda: (
            window.live.answer.answer.text() == "mug"
            and [row.name for row in window.live.answer.plot.rows[:1]] == ["mug"]
        )
    )
    session.settings.remember(chime=False)
    wait(lambda: PICTURE_NAMES[0] not in [event.label for event in window.live.announcer.present])
    window.live.tally.counter.set_on(True)
    wait(lambda: [line.label for line in window.live.tally.counter.tally.seen()] == ["mug"])
    assert {event.angle for event in window.live.announcer.present if event.label == "mug"} == {None}


def test_the_explain_page_claims_nothing_of_a_solid_thing(window, session, at_rest, wait):
    session.set_frozen(True)
    at_rest()
    session.select(replace(session.selected, found=replace(session.selected.found, corners=None, solid=True)))
    window.show_page("Explain")
    wait(lambda: window.pages.page("Explain").message.text() == SOLID)


def test_without_the_model_cards_are_named_and_a_failed_or_cancelled_download_loses_nothing(
    hub, window, session, snapshots, shown, warning, wait, heard, monkeypatch
):
    thing = Snapshot.of(255 - snapshots["QH"].load(), snapshots["QH"].outline, solid=True)
    session.keeper.edit(lambda file, _: file.add("mug", thing))
    wait(window.live.offer.isVisible)
    shown(PICTURE_NAMES[0])
    assert not hub.requests

    hub.status = 503
    window.live.offer.button.click()
    assert "try again later" in warning()

    hub.status, going, update = 200, threading.Event(), download._Bar.update
    monkeypatch.setattr(download._Bar, "update", lambda *given: going.wait() and update(*given))
    hub.requests.clear()
    window.live.offer.button.click()
    wait(lambda: hub.requests)
    window.findChildren(QProgressDialog)[-1].canceled.emit()
    going.set()
    wait(lambda: not any(each.name == "cardcam task" for each in threading.enumerate()))
    assert "cancelled" in heard[-1] and not download.is_downloaded()
    assert sides(session, "mug") == [True] and window.live.offer.isVisible()


def test_an_import_that_needs_the_model_asks_and_keeps_its_cards(
    hub, window, session, table, answer, warning, tmp_path
):
    table.lay("3S")
    paths = [save(tmp_path / "3S.png", table.picture), save(tmp_path / "mug.png", with_mug(degrees=STRIPES))]
    window.galleries.import_paths(paths)
    assert download.MODEL in answer("Cancel")
    assert "mug.png" in warning()
    assert session.gallery.names[-1] == "3S" and not hub.requests


def test_a_click_chooses_another_thing_and_its_corrected_box_is_no_card(real_model, window, show, press, wait, qtbot):
    places = [(190, 240), (440, 250)]
    show(with_mug(with_mug(center=places[0], degrees=STRIPES), places[1], STRIPES, (40, 40, 190)))
    press(Qt.Key.Key_Space)
    entry, stage = window.live.side.guest.entries[0], window.live.stage
    wait(lambda: entry.shot)
    press("typed")
    (other,) = (place for place in places if not entry.shot.found.contains(*place))
    qtbot.mouseClick(stage, Qt.MouseButton.LeftButton, pos=stage.to_screen().map(QPointF(*other)).toPoint())
    wait(lambda: entry.shot and entry.shot.found.contains(*other))
    assert entry.shot.snapshot.solid and entry.field.text() == "typed"
    qtbot.keyClick(entry.pane.editor, Qt.Key.Key_Left)
    wait(lambda: entry.shot and len(entry.shot.found.outline) == 4)
    assert entry.shot.snapshot.solid and entry.shot.found.corners is None


def test_a_plain_shape_is_offered_the_model_but_enrolled_without_a_question(hub, window, session, show, press, wait):
    show(cv2.ellipse(np.full((360, 640, 3), 20, np.uint8), (320, 180), (110, 60), 20, 0, 360, (40, 200, 240), -1))
    press(Qt.Key.Key_Space)
    press("lemon")
    wait(window.live.side.guest.offer.isVisible)
    press(ENTER)
    wait(lambda: sides(session, "lemon") == [False])


def test_a_click_chooses_another_card_without_the_model(hub, window, table, shown, press, wait):
    table.lay("QH", "8D")
    shown("QH", None)
    window.session.select_at(160, 180)
    press(Qt.Key.Key_Space)
    panel = window.live.side.guest
    entry = panel.entries[0]
    wait(lambda: entry.field.text() == "QH")
    window.live.stage.pointed.emit(480, 180)
    wait(lambda: entry.shot and entry.shot.found.contains(480, 180) and entry.shot.found.corners is not None)
    assert panel.offer.isHidden() and entry.field.text() == ""


def test_hold_and_turn_keeps_the_ticked_sides_and_one_key_adds_another(
    real_model, window, session, show, press, wait, heard, monkeypatch
):
    monkeypatch.setattr(turning, "TURNING_SECONDS", 600)
    show(with_mug(degrees=STRIPES))
    press("o")
    wait(lambda: window.live.side.guest)
    panel = window.live.side.guest
    wait(lambda: panel.pictures.count() == 1)
    show(with_mug())
    wait(lambda: panel.pictures.count() == 2)
    panel.pictures.item(0).setCheckState(Qt.CheckState.Unchecked)
    press("mug")
    press(ENTER)
    wait(lambda: sides(session, "mug") == [True] and window.live.enrolling.another_side.add.isEnabled())

    show(with_mug(degrees=STRIPES))
    press("a")
    wait(lambda: sides(session, "mug") == [True, True])
    press("a")
    wait(lambda: "already known from this side" in heard[-1])
    assert sides(session, "mug") == [True, True]


def test_a_frozen_picture_names_its_things(real_model, session, table, wait):
    mug = with_mug(degrees=STRIPES)
    session.keeper.edit(lambda file, _: file.add("mug", snapshot_of(mug)))
    wait(lambda: session.recognizer and session.recognizer.things and session.result)
    session.read.connect(lambda reading: reading.frame.picture is mug and session.set_frozen(True))
    table.picture = mug
    wait(lambda: session.frozen and session.selected and session.selected.label == "mug")


def test_a_cameras_picture_goes_on_while_recognition_is_slow(window, session, table, wait, monkeypatch):
    going, recognize = threading.Event(), Setup.recognize
    monkeypatch.setattr(Setup, "recognize", lambda *given: going.wait() and recognize(*given))
    table.live = True
    table.lay("QH")
    try:
        wait(lambda: window.live.stage.picture is table.picture)
        assert session.shown.index > session.frame.index
    finally:
        going.set()
