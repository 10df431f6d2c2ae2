"""What comes from the user's own sources goes into their gallery, even while a demo's is open."""

import pytest
from PySide6.QtCore import QMimeData, Qt, QUrl
from PySide6.QtGui import QGuiApplication

from cardcam.gui import choices
from cardcam.gui.open_gallery import copies_folder
from cardcam.gui.picture import to_qimage
from cardcam.sources.demo.source import READY_GALLERIES
from cardcam.sources.image_file import write_picture

ENTER, CONTROL = Qt.Key.Key_Return, Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def demo_gallery_open(window, session, table, shown, wait):
    table.lay("3S")
    session.keeper.open(READY_GALLERIES["demo:pictures"])
    wait(lambda: session.keeper.kept.is_demo)
    shown(None)


@pytest.mark.parametrize("way", ["space", "hands-free", "pasted picture", "pasted file"])
def test_it_lands_in_the_users_gallery(demo_gallery_open, window, table, press, wait, gallery_path, tmp_path, way):
    session, side, clipboard = window.session, window.live.side, QGuiApplication.clipboard()
    if way == "pasted file":
        write_picture(tmp_path / "mine.png", table.picture)
        files = QMimeData()
        files.setUrls([QUrl.fromLocalFile(str(tmp_path / "mine.png"))])
        clipboard.setMimeData(files)
        press("v", CONTROL)
    elif way == "hands-free":
        press("h")
        wait(lambda: side.guest)
        side.guest.text.setPlainText("QH\nmine")  # Their own gallery has QH, so the run leaves it out.
        side.guest.cards.setChecked(False)
        press(ENTER)
    else:
        clipboard.setImage(to_qimage(table.picture))
        press(" ") if way == "space" else press("v", CONTROL)
        wait(lambda: side.guest)
        assert side.guest.entries[0].field.text() == ""
        press("mine")
        press(ENTER)
    wait(lambda: "mine" in session.gallery.names)
    clipboard.clear()
    assert (session.keeper.kept.path, len(session.gallery.snapshots)) == (gallery_path, 6)
    assert not copies_folder().exists()


def test_a_card_of_the_demo_itself_stays_with_the_demo(window, session, press, wait):
    choices.choose_source(session, "demo:pictures")
    session.set_frozen(True)
    wait(lambda: session.keeper.kept.is_demo and session.frame and session.frame.source == "demo:pictures")
    wait(lambda: session.selected and session.selected.label and session.result.gallery is session.gallery)
    press(" ")
    press("drawn")
    press(ENTER)
    wait(lambda: "drawn" in session.gallery.names)
    assert session.keeper.kept.path.parent == copies_folder()
