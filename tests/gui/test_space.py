"""What Space takes, a box on the big picture, and turning what was taken."""

import threading

import cv2
import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QImage, QMouseEvent
from PySide6.QtWidgets import QApplication

from cardcam.enrolling.frame_subject import subject_in_frame
from cardcam.gallery.model import Gallery
from cardcam.gallery.portrait import portrait, turned_snapshot
from cardcam.gui.enroll import shots
from cardcam.gui.gallery.page import GalleryPage
from cardcam.gui.worker import Setup
from cardcam.imaging.geometry import area, side_lengths
from cardcam.recognition.recognizer import Recognizer
from cardcam.sources.demo import art
from cardcam.sources.source import Frame
from tests import cut_outs

FIRST = art.PICTURE_NAMES[0]
ENTER, LEFT = Qt.Key.Key_Return, Qt.MouseButton.LeftButton
CONTROL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def stall(monkeypatch):
    """`stall(owner, name)` makes calls to that function wait until the event that it returns is set."""
    events = []

    def begin(owner, name):
        original, going = getattr(owner, name), threading.Event()
        monkeypatch.setattr(owner, name, lambda *given: going.wait() and original(*given))
        events.append(going)
        return going

    yield begin
    for event in events:
        event.set()


@pytest.fixture
def lay_unseen(session, table, stall, wait):
    """Lays cards that the source shows, but that no result tells of."""

    def lay(*names, **pose):
        stall(Setup, "recognize")
        table.lay(*names, **pose)
        wait(lambda: session.feed.capture.newest.picture is table.picture)

    return lay


@pytest.fixture
def entry(window, wait):
    def ready():
        wait(lambda: window.live.side.guest.entries[0].shot)
        return window.live.side.guest.entries[0]

    return ready


@pytest.fixture
def drag(window, qtbot):
    """On the big picture, between two points of the frame."""

    def do(start, end):
        stage = window.live.stage
        start, end = (stage.to_screen().map(QPointF(*point)).toPoint() for point in (start, end))
        qtbot.mousePress(stage, LEFT, pos=start)
        qtbot.mouseRelease(stage, LEFT, pos=end)

    return do


@pytest.fixture
def stored(session, wait):
    def snapshot(name):
        wait(lambda: name in session.gallery.by_name)
        return session.gallery.by_name[name].snapshots[-1]

    return snapshot


def test_space_takes_the_newest_frame_though_the_last_result_tells_of_another_card(session, press, lay_unseen, entry):
    lay_unseen("QH")
    assert session.selected.label == FIRST
    press(" ")
    assert entry().field.text() == "QH"


def test_space_in_a_hands_free_run_takes_the_newest_frame_too(window, snapshots, press, lay_unseen, stored):
    window.live.enrolling._start_run(["mine"], False)
    lay_unseen("QH")
    press(" ")
    assert stored("mine") == snapshots["QH"]


def test_a_frozen_picture_is_what_space_takes(session, table, at_rest, press, entry):
    session.set_frozen(True)
    at_rest()
    table.lay("QH")
    press(" ")
    assert entry().field.text() == FIRST


@pytest.mark.parametrize("later", [None, ("3S", FIRST, art.PICTURE_NAMES[1])])
def test_space_takes_what_now_lies_where_the_user_clicked(
    session, table, shown, at_rest, press, lay_unseen, entry, later
):
    table.lay("3S", FIRST, "QH")
    shown(None, FIRST, "QH")
    session.select_at(533, 180)
    if later:
        lay_unseen(*later)
    else:
        session.set_frozen(True)
        at_rest()
    press(" ")
    assert entry().field.text() == (later[-1] if later else "QH")


def test_space_looks_only_in_the_region_whichever_way_it_is_mirrored(session, table, shown, press, entry):
    table.lay("3S", FIRST, "QH")
    session.set_mirrored(True)
    session.set_region((0.67, 0, 0.33, 1))
    shown("QH")
    press(" ")
    assert entry().field.text() == "QH"
    assert entry().shot.found.center == pytest.approx((533, 180), abs=2)


@pytest.mark.parametrize("moving", [True, False])
def test_only_a_still_picture_can_be_a_scan(moving):
    scan = art.card("Edda")
    located = subject_in_frame(Frame(scan, "source", 0, 0.0, moving), None, Recognizer(Gallery()))
    assert (located.found.area > 0.98 * scan[..., 0].size) != moving


def test_a_name_and_enter_may_come_before_the_search_ends(snapshots, stall, press, stored):
    going = stall(shots, "subject_in_frame")
    press(" ")
    press("from my deck")
    press(ENTER)
    press("late")
    going.set()
    assert stored("from my deck") == snapshots[FIRST]


@pytest.mark.parametrize("mirrored", [False, True])
def test_with_nothing_outlined_an_early_enter_stores_nothing_and_a_box_keeps_the_name(
    window, session, table, shown, stall, press, entry, drag, stored, mirrored
):
    session.set_mirrored(mirrored)
    table.lay()
    shown()
    empty, going = table.picture, stall(shots, "subject_in_frame")
    press(" ")
    press("corner of")
    press(ENTER)
    table.lay("3S")
    going.set()
    waiting = entry()
    assert window.live.stage.picture is empty
    drag((60, 80), (160, 220))
    press(" the cloth")
    assert entry().shot.found.center == pytest.approx((110, 150), abs=2)
    assert window.live.stage.overlays[0].text == waiting.field.text() == "corner of the cloth"
    press(ENTER)
    assert sorted(side_lengths(stored("corner of the cloth").outline)) == pytest.approx([100, 100, 140, 140], abs=2)
    shown(None)
    assert window.live.stage.picture is table.picture


def test_a_box_on_the_live_picture_starts_the_naming_and_a_click_does_not(window, press, drag, stored):
    drag((300, 180), (304, 183))
    assert window.live.side.guest is None
    drag((250, 80), (390, 280))
    press("boxed")
    press(ENTER)
    assert area(stored("boxed").outline) == pytest.approx(140 * 200, rel=0.03)


def test_the_list_of_names_makes_way_for_a_drag(window, press, entry, wait):
    press(" ")
    wait(entry().field.completer)
    press("Q")
    names, stage = entry().field.completer().popup(), window.live.stage
    wait(names.isVisible)
    place, none = QPointF(stage.mapToGlobal(stage.rect().center())), Qt.MouseButton.NoButton
    moved = QMouseEvent(QEvent.Type.MouseMove, names.mapFromGlobal(place), place, none, none, Qt.KeyboardModifier(0))
    QApplication.sendEvent(names, moved)
    assert (names.isVisible(), entry().field.text()) == (False, "Q")


def test_a_lying_card_is_shown_lying_and_is_turned_while_it_is_named(press, lay_unseen, entry, stored):
    lay_unseen("3S", angle=80)
    press(" ")
    lying = entry().shot
    assert lying.portrait.shape[1] > lying.portrait.shape[0]
    press("three")
    for modifiers in (CONTROL, CONTROL, CONTROL | SHIFT):
        press(Qt.Key.Key_T, modifiers)
    press(ENTER)
    assert stored("three") == turned_snapshot(lying.snapshot, 1)
    assert portrait(stored("three")).shape[:2] == lying.portrait.shape[1::-1]


def test_the_gallery_page_turns_a_snapshot_with_undo(window, session, snapshots, press, wait):
    window.show_page("Gallery")
    wait(lambda: isinstance(window.pages.currentWidget(), GalleryPage))
    press(Qt.Key.Key_T, CONTROL)
    press(Qt.Key.Key_T, CONTROL)
    once = turned_snapshot(snapshots[FIRST], 1)
    wait(lambda: session.gallery.snapshots[0] == turned_snapshot(once, 1))
    press("z", CONTROL)
    wait(lambda: session.gallery.snapshots[0] == once)


def test_a_pasted_drawing_keeps_its_alpha(window, press, wait, stored):
    drawing = cv2.cvtColor(cut_outs.logo(), cv2.COLOR_BGRA2RGBA)
    window.live.enrolling.name_picture(QImage(drawing.data, *drawing.shape[1::-1], QImage.Format.Format_RGBA8888))
    wait(lambda: window.live.side.guest)
    press("logo")
    press(ENTER)
    assert np.count_nonzero(stored("logo").stored()[..., 3]) == np.count_nonzero(drawing[..., 3])
