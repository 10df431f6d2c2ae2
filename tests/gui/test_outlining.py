"""Correcting an outline before it is stored, and drawing one where nothing was found."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from cardcam.enrolling.quality import Flaw
from cardcam.gallery.model import SNAPSHOT_MARGIN
from cardcam.gallery.store import GalleryFile
from cardcam.gui.picture import to_qimage
from cardcam.imaging.geometry import side_lengths

ENTER, LEFT, SHIFT = Qt.Key.Key_Return, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def session(idle_session, tmp_path, table, wait):
    """With an empty gallery, so that nothing waits for names."""
    GalleryFile(tmp_path / "new.cardcam", create=True).close()
    idle_session.keeper.open(tmp_path / "new.cardcam")
    idle_session.feed.open(table)
    wait(lambda: idle_session.selected and idle_session.result)
    return idle_session


@pytest.fixture
def entries(window, wait):
    def ready():
        wait(lambda: window.live.side.guest and all(entry.shot for entry in window.live.side.guest.entries))
        return window.live.side.guest.entries

    return ready


@pytest.fixture
def drag(qtbot):
    """Between two points of the frame."""

    def do(editor, start, end):
        start, end = (editor.position_of(np.array(point)).toPoint() for point in (start, end))
        qtbot.mousePress(editor, LEFT, pos=start)
        qtbot.mouseMove(editor, (start + end) / 2)
        qtbot.mouseRelease(editor, LEFT, pos=end)

    return do


@pytest.fixture
def stored(session, wait):
    def snapshot(name):
        wait(lambda: name in session.gallery.by_name)
        [only] = session.gallery.by_name[name].snapshots
        return only

    return snapshot


def sides(outline):
    return sorted(side_lengths(outline).tolist())


def test_a_dragged_corner_is_what_is_stored(press, entries, drag, stored):
    press(" ")
    editor = entries()[0].pane.editor
    corners = editor.quad.corners.copy()
    press("mine")
    drag(editor, corners[2], corners[2] + 25)
    press(ENTER)  # at once, before the snapshot is taken again
    corners[2] += 25
    assert sides(stored("mine").outline) == pytest.approx(sides(corners), abs=2)


def test_the_keyboard_alone_corrects_an_outline(window, press, entries, stored):
    press(" ")
    editor = entries()[0].pane.editor
    before = editor.quad.corners
    press(Qt.Key.Key_Backtab)
    assert editor.hasFocus()
    press(Qt.Key.Key_Down)
    press("1")
    press(Qt.Key.Key_Left, SHIFT)
    after = editor.quad.corners
    assert np.sign((after - before).round(2)).tolist() == [[-1, 1], [0, 1], [0, 1], [0, 1]]
    assert before[0, 0] - after[0, 0] > 5
    press(ENTER)
    press("typed")
    press(ENTER)
    assert sides(stored("typed").outline) == pytest.approx(sides(after), abs=0.1)


def test_warnings_follow_the_outline_and_starting_over_brings_it_back(press, entries, drag, wait):
    press(" ")
    [entry] = entries()
    editor, first = entry.pane.editor, entry.shot.snapshot
    outside = editor.quad.corners.min(axis=0) - 35
    drag(editor, outside, outside + 40)
    wait(lambda: Flaw.TOO_SMALL.value in entry.warning.text())
    editor.start_over()
    wait(lambda: entry.shot and entry.shot.snapshot == first)
    assert Flaw.TOO_SMALL.value not in entry.warning.text()


def test_with_nothing_outlined_space_offers_a_box_and_only_that_is_stored(
    window, table, shown, press, entries, drag, stored
):
    table.lay()
    shown()
    press(" ")
    [entry] = entries()
    press(ENTER)
    assert window.live.side.guest.entries == [entry], "an unnamed box must not be stored"
    drag(entry.pane.editor, (60, 80), (160, 220))
    press("corner of the cloth")
    press(ENTER)
    snapshot = stored("corner of the cloth")
    assert sides(snapshot.outline) == pytest.approx([100, 100, 140, 140], abs=3)
    assert snapshot.load().shape[:2] == pytest.approx(np.add((140, 100), 2 * SNAPSHOT_MARGIN * 100), abs=6)


def test_one_of_several_outlines_is_corrected(window, table, shown, press, entries, drag, stored, qapp):
    table.lay("3S", "QH")
    shown(None, None)
    press(" ", SHIFT)
    first, second = entries()
    untouched, editor = first.shot.snapshot, second.pane.editor
    second.outline.click()
    qapp.processEvents()
    corners = editor.quad.corners.copy()
    drag(editor, corners[0], corners[0] - 20)
    window.live.side.guest.accept()
    corners[0] -= 20
    assert stored("Object 1") == untouched
    assert sides(stored("Object 2").outline) == pytest.approx(sides(corners), abs=2)


@pytest.mark.parametrize("side", [1, 5, 300])
def test_a_pasted_picture_with_no_object_gets_a_box(window, entries, side):
    window.live.enrolling.name_picture(to_qimage(np.full((side, side, 3), 90, np.uint8)))
    [entry] = entries()
    assert (entry.field.text(), entry.pane.editor.picture.shape) == ("", (side, side, 3))
    window.grab()
