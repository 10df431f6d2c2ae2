import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence

from cardcam.gui import help, keys
from cardcam.gui.gallery import edits
from cardcam.gui.gallery.page import GalleryPage


@pytest.fixture
def on_mac(monkeypatch):
    monkeypatch.setattr(keys, "_on_mac", lambda: True)


def test_a_mac_gets_keys_that_it_has(on_mac, window):
    (full_screen,) = [each for each in window.findChildren(QAction) if each.iconText() == "Full screen"]
    assert full_screen.shortcut() == QKeySequence("Ctrl+Meta+F")
    assert dict(help.shortcuts({})["Classes"])["Delete"] == keys.shown("Backspace")


@pytest.mark.parametrize("key", [Qt.Key.Key_Backspace, Qt.Key.Key_Delete])
def test_either_delete_key_deletes_a_snapshot(window, session, press, wait, key):
    first, second = session.gallery.classes[:2]
    edits.enroll(session, [(first.name, second.snapshots[0])], own=False)
    wait(lambda: len(session.gallery.by_name[first.name].snapshots) == 2)
    window.show_page("Gallery")
    wait(lambda: isinstance(window.pages.currentWidget(), GalleryPage))
    snapshots = window.pages.currentWidget().snapshots
    snapshots.show_classes(first.name)
    snapshots.tiles.make_current(1)
    snapshots.tiles.setFocus()
    press(key)
    wait(lambda: len(session.gallery.by_name[first.name].snapshots) == 1)
    assert session.gallery.by_name[first.name].snapshots == first.snapshots
