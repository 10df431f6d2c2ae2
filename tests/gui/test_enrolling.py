import zipfile

import cv2
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QGuiApplication

from cardcam.enrolling.quality import Flaw
from cardcam.gallery.store import GalleryFile
from cardcam.gui.picture import to_qimage
from cardcam.imaging.blur import Blur
from cardcam.sources.demo.art import PICTURE_NAMES

FIRST = PICTURE_NAMES[0]
ENTER, CONTROL = Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier


def test_space_a_name_and_enter_enroll_and_undo_takes_it_back(window, table, shown, press, gallery_path):
    table.lay("3S")
    shown(None)
    press(" ")
    press("from my deck")  # at once, and with letters that are also shortcuts
    press(ENTER)
    shown("from my deck")
    assert not window.session.frozen
    with GalleryFile(gallery_path) as file:
        assert "from my deck" in file.gallery.names
    press("z", CONTROL)
    shown(None)


def test_feedback_comes_before_anything_is_saved(window, session, table, shown, press, wait):
    press(" ")
    entry = window.live.side.guest.entries[0]
    wait(lambda: entry.field.text() == FIRST)
    press("other")
    assert entry.warning.text() == f"Already enrolled as {FIRST}."
    press(Qt.Key.Key_Escape)

    table.lay("3S", blur=Blur("defocus", 0.08))
    wait(lambda: all(reading.frame.picture is table.picture for reading in session.recent))
    press(" ")
    entry = window.live.side.guest.entries[0]
    wait(lambda: Flaw.BLURRED.value in entry.warning.text())
    entry.field.setText("x" * 1000)
    press(ENTER)
    assert "shorten it" in entry.warning.text()
    press(Qt.Key.Key_Escape)
    assert (window.live.side.guest, session.keeper.kept.undo_title) == (None, None)


def test_this_is_actually_gives_the_right_class_a_snapshot(session, table, shown, press):
    table.lay("3S")
    shown(None)
    press("c")
    press("QH")
    press(ENTER)
    shown("QH")
    assert len(session.gallery.by_name["QH"].snapshots) == 2


@pytest.mark.parametrize("right", ["new", "QH"])
def test_this_is_actually_moves_only_the_snapshot_that_has_the_wrong_name(
    session, snapshots, shown, press, wait, right
):
    other = snapshots[PICTURE_NAMES[1]]
    session.keeper.edit(lambda file, _: file.move_snapshots(PICTURE_NAMES[1], [other], FIRST))
    wait(lambda: PICTURE_NAMES[1] not in session.gallery.names)
    shown(FIRST)
    press("c")
    press(right)
    press(ENTER)
    shown(right)
    assert session.gallery.by_name[FIRST].snapshots == (other,)
    assert snapshots[FIRST] in session.gallery.by_name[right].snapshots
    press("z", CONTROL)
    shown(FIRST)


def test_this_is_actually_can_leave_a_look_alike_where_it_is(window, session, snapshots, press, wait):
    press("c")
    moving = window.live.side.guest.moving
    wait(moving.isVisible)
    moving.click()
    press("twin")
    press(ENTER)
    wait(lambda: "twin" in session.gallery.names)
    assert session.gallery.by_name[FIRST].snapshots == (snapshots[FIRST],)


def test_the_strip_s_menu_gives_a_class_another_snapshot(window, session, table, press, wait):
    table.lay(FIRST, angle=30)
    wait(lambda: all(reading.frame.picture is table.picture for reading in session.recent))
    window.live.strip.make_current(0)
    window.live.strip.actions()[0].trigger()
    press(ENTER)
    wait(lambda: len(session.gallery.by_name[FIRST].snapshots) == 2)


def test_several_objects_are_enrolled_from_one_frame_as_one_edit(session, table, shown, press, command):
    table.lay("3S", FIRST, "8D")
    shown(None, FIRST, None)
    command("Enroll all")
    for name in ("three", "", "eight"):
        press(name)
        press(ENTER)
    shown("three", FIRST, "eight")
    assert len(session.gallery.by_name[FIRST].snapshots) == 1
    command("Undo")
    shown(None, FIRST, None)


@pytest.fixture
def drop(window):
    def let_go(paths, place=None):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        offered = Qt.DropAction.CopyAction | Qt.DropAction.MoveAction
        event = QDropEvent(place or QPointF(), offered, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
        window.dropEvent(event)
        assert event.dropAction() == Qt.DropAction.CopyAction

    return let_go


def test_dropped_pictures_and_zips_are_enrolled_and_bad_ones_named(window, table, drop, warning, tmp_path, wait):
    def save(card, name):
        table.lay(card)
        (tmp_path / name).write_bytes(cv2.imencode(".jpg", table.picture)[1].tobytes())
        return tmp_path / name

    with zipfile.ZipFile(tmp_path / "Eight-samples.zip", "w") as archive:
        archive.write(save("8D", "0.jpg"), "0.jpg")
    (tmp_path / "broken.png").write_text("no picture")
    drop([save("3S", "three.jpg"), tmp_path / "Eight-samples.zip", tmp_path / "broken.png"])
    assert "broken.png" in warning()
    assert window.session.gallery.names[5:] == ("three", "Eight")

    strip = window.live.strip
    first_tile = strip.viewport().mapTo(window, strip.visualRect(strip.model().index(0)).center())
    drop([save("2C", "two.jpg")], QPointF(first_tile))
    wait(lambda: len(window.session.gallery.by_name[FIRST].snapshots) == 2)


def test_a_pasted_picture_is_named_and_enrolled(window, table, shown, press, wait):
    table.lay("8D")
    QGuiApplication.clipboard().setImage(to_qimage(table.picture))
    press("v", CONTROL)
    wait(lambda: window.live.side.guest)
    QGuiApplication.clipboard().clear()
    press("pasted")
    press(ENTER)
    shown("pasted")


def test_the_picture_shows_which_object_each_name_is_for(window, table, shown, press, command, wait):
    def texts():
        return [each.text for each in sorted(window.live.stage.overlays, key=lambda each: each.outline[:, 0].min())]

    table.lay("KS", "7D")
    shown(None, None)
    command("Enroll all")
    press("King")
    assert texts() == ["King", "Object 2"]
    press(Qt.Key.Key_Escape)
    wait(lambda: texts() == ["unknown", "unknown"])


def test_a_name_field_suggests_classes_by_their_fields(window, session, press, wait, qtbot):
    session.keeper.edit(lambda file, _: file.set_fields("QH", {"name": "Lightning Bolt", "set": "lea"}))
    wait(lambda: session.gallery.by_name["QH"].fields)
    press(Qt.Key.Key_Space)
    field = window.focusWidget()
    press("bolt")
    popup = field.completer().popup()
    assert popup.isVisible() and popup.model().index(0, 0).data() == "Lightning Bolt · lea"
    qtbot.keyClick(popup, Qt.Key.Key_Down)
    assert field.text() == "QH"
    popup.hide()


def test_the_standard_deck_is_spelled_as_the_gallery_spells_it(window, command):
    command("Enroll hands-free")
    assert window.live.side.guest.text.toPlainText().startswith("AS\n2S")
