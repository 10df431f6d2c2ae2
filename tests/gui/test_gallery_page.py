import subprocess
import sys

import pytest
from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QLabel, QLineEdit, QMessageBox

from cardcam.gallery.model import Snapshot
from cardcam.gallery.portrait import portrait
from cardcam.gallery.store import GalleryFile
from cardcam.gui import theme
from cardcam.gui.gallery import edits
from cardcam.gui.gallery.page import GalleryPage
from cardcam.gui.gallery.tiles import Tiles
from cardcam.gui.widgets import tooltip_text
from cardcam.sources.demo.art import PICTURE_NAMES
from tests.gallery.samples import card_photo, save, wav

FIRST, SECOND = PICTURE_NAMES[:2]


@pytest.fixture
def page(window, session, wait, at_rest):
    session.set_frozen(True)
    at_rest()
    window.show_page("Gallery")
    wait(lambda: isinstance(window.pages.currentWidget(), GalleryPage))
    return window.pages.currentWidget()


def test_search_rename_delete_and_undo(page, session, press, command, wait):
    names = session.gallery.names
    page.search.setText("qh")
    assert page.classes.captions == ["QH"]
    page.search.clear()
    assert page.classes.current_name == "QH"
    press(Qt.Key.Key_F2)
    press("queen")
    press(Qt.Key.Key_Return)
    wait(lambda: page.classes.current_name == "queen")
    press(Qt.Key.Key_Delete)
    wait(lambda: session.gallery.names == names[:-1])
    command("Undo Delete queen")
    command("Undo")
    wait(lambda: session.gallery.names == names)


def test_a_name_that_is_taken_is_refused(session, warning):
    edits.rename(session, FIRST, SECOND)
    assert f"already a class called {SECOND}" in warning()


def test_twins_head_the_confused_pairs_until_a_snapshot_is_deleted(page, session, snapshots, wait):
    page.tabs.setCurrentIndex(1)
    pairs = page.confusions.pairs

    def closest():
        return pairs.topLevelItemCount() and [pairs.topLevelItem(0).text(column) for column in (0, 1)]

    edits.enroll(session, [(SECOND, snapshots["QH"])], own=True)
    wait(lambda: closest() == [SECOND, "QH"])
    pairs.setCurrentItem(pairs.topLevelItem(0))
    assert page.snapshots.tiles.captions == [f"{SECOND} · 1", f"{SECOND} · 2", "QH · 1"]
    page.snapshots.tiles.make_current(1)
    page.snapshots.delete_current()
    wait(lambda: closest() and "QH" not in closest())
    assert session.gallery.by_name[SECOND].snapshots == (snapshots[SECOND],)


def test_export_new_import_and_recent(window, session, command, warning, wait, monkeypatch, tmp_path, gallery_path):
    session.set_frozen(True)
    before = session.gallery
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    command("Export")
    wait(lambda: window.status.message.text().startswith("Exported 5 classes"))

    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(gallery_path), ""))
    command("New gallery")
    assert "already exists" in warning()
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "second"), ""))
    command("New gallery")
    wait(lambda: window.windowTitle().startswith("second"))
    window.galleries.import_paths([tmp_path / "cards"])
    wait(lambda: session.gallery.classes)
    assert session.gallery.by_name == before.by_name
    assert session.settings.now.recent_galleries == [str(tmp_path / "second.cardcam"), str(gallery_path)]


def test_a_file_that_is_no_gallery_is_refused_and_the_open_one_stays(session, warning, tmp_path, gallery_path):
    (tmp_path / "letter.cardcam").write_text("Dear all")
    session.keeper.open(tmp_path / "letter.cardcam")
    assert "letter.cardcam" in warning()
    assert session.keeper.kept.path == gallery_path


def test_another_process_s_edit_appears(window, gallery_path, shown):
    subprocess.run([sys.executable, "-m", "cardcam", "gallery", "rename", gallery_path, FIRST, "elsewhere"], check=True)
    shown("elsewhere")
    assert "elsewhere" in window.live.strip.captions


def test_names_stay_text(window, session, shown, wait, press):
    name = "<b>R&D</b> Dáma ♥ 红桃"
    edits.rename(session, FIRST, name)
    shown(name)
    wait(lambda: window.live.answer.answer.text() == name)
    press(" ")
    press("other")
    wait(lambda: window.live.side.guest.entries[0].shot)
    window.pages.page("Gallery")
    session.failed.emit(name)
    wait(lambda: window.findChild(QMessageBox))
    labels = [each for each in window.findChildren(QLabel) if name in each.text()]
    assert len(labels) >= 4
    assert {each.textFormat() for each in labels} == {Qt.TextFormat.PlainText}
    assert "<b>" not in tooltip_text(name)
    edits.remove(session, [name])
    wait(lambda: "R&&D" in window.menu("Edit").actions()[0].text())
    window.findChild(QMessageBox).accept()


def test_only_the_tiles_in_view_are_loaded(qtbot, snapshots, wait):
    loaded, model = [], snapshots["QH"]

    def draw(snapshot):
        loaded.append(snapshot.digest)
        return portrait(snapshot)

    names = [str(number) for number in range(10_000)]
    qtbot.addWidget(tiles := Tiles("Classes", QSize(100, 100), draw, wrap=False))
    tiles.resize(400, 120)
    tiles.show_tiles(names, [[Snapshot(name, model.outline, model.load)] for name in names])
    tiles.show()
    tiles.reveal(9_999)
    wait(lambda: "9999" in loaded)
    assert len(loaded) < 20


def test_a_page_that_was_hidden_while_the_theme_changed_comes_back_in_the_new_one(page, window, wait, request):
    def panel_color():
        corner = page.fields.mapTo(window, page.fields.rect().topLeft())
        return window.grab().toImage().pixelColor(corner.x() + 6, corner.y() + 20).name()

    request.addfinalizer(lambda: theme.apply("light"))
    wait(lambda: panel_color() == theme.LIGHT.panel)
    window.show_page("Live")
    theme.apply("dark")
    window.show_page("Gallery")
    wait(lambda: page.isVisible() and panel_color() == theme.DARK.panel)
    assert window.pages.currentWidget() is page


def test_merge_move_swap_and_save_a_copy(page, session, snapshots, press, command, wait, tmp_path, monkeypatch):
    def owner(name):
        return next(entry.name for entry in session.gallery.classes if snapshots[name] in entry.snapshots)

    press(Qt.Key.Key_F2)
    press(SECOND)
    press(Qt.Key.Key_Return)
    wait(lambda: page.findChild(QMessageBox))
    next(each for each in page.findChild(QMessageBox).buttons() if each.text() == "Merge").click()
    wait(lambda: owner(FIRST) == owner(SECOND) == SECOND == page.classes.current_name)

    page.snapshots.tiles.make_current(0)
    page.snapshots.move_current()
    field = page.findChild(QInputDialog).findChild(QLineEdit)
    assert field.completer()
    field.setText("moved")
    page.findChild(QInputDialog).accept()
    wait(lambda: (owner(FIRST), owner(SECOND)) == ("moved", SECOND))

    page.search.setText("r")
    page.classes.selectAll()
    one, other = page.classes.captions
    page.rearranging.aboutToShow.emit()
    next(each for each in page.rearranging.actions() if each.text().startswith("Swap")).trigger()
    wait(lambda: (owner(one), owner(other)) == (other, one))

    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "copy"), ""))
    command("Save a copy")
    wait((tmp_path / "copy.cardcam").exists)
    with GalleryFile(tmp_path / "copy.cardcam") as copy:
        assert copy.gallery.classes == session.gallery.classes
    assert session.keeper.kept.title == "cards"


def test_fields_are_edited_searched_and_undone(page, window, session, press, command, wait):
    table, model = page.fields.table, page.fields.table.model()

    def type_in(row, column, text):
        table.setFocus()
        table.setCurrentIndex(model.index(row, column))
        press(Qt.Key.Key_F2)
        press(text)
        press(Qt.Key.Key_Return)

    def fields():
        return session.gallery.by_name[FIRST].fields

    type_in(0, 1, "<b>Lightning</b>")
    wait(lambda: fields() == {"name": "<b>Lightning</b>"})
    type_in(2, 0, "Price")
    wait(lambda: table.state() == table.State.EditingState and table.currentIndex().column() == 1)
    press("2.50")
    press(Qt.Key.Key_Return)
    wait(lambda: fields() == {"name": "<b>Lightning</b>", "price": "2.50"})
    type_in(1, 0, "cost")
    wait(lambda: list(fields()) == ["name", "cost"])
    wait(lambda: [each.text for each in window.live.stage.overlays] == ["<b>Lightning</b>"])
    page.search.setText("lightning")
    assert (page.classes.captions, page.classes.text_at(0)) == ([FIRST], "<b>Lightning</b>")
    command("Undo Edit")
    wait(lambda: model.index(1, 0).data() == "price")
    table.setCurrentIndex(model.index(1, 1))
    press(Qt.Key.Key_Delete)
    wait(lambda: list(fields()) == ["name"])


def test_a_class_gets_its_own_picture_and_sound(page, session, wait, warning, tmp_path, monkeypatch):
    def choose(chooser, path):
        monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_, **__: (str(path), ""))
        chooser.menu().actions()[0].trigger()

    (sound := tmp_path / "a.wav").write_bytes(wav())
    choose(page.fields.picture, picture := save(tmp_path / "a.png", card_photo(0)))
    choose(page.fields.sound, picture)
    assert "no sound" in warning()
    choose(page.fields.sound, sound)
    wait(lambda: (page.fields.picture.text().strip(), page.fields.sound.text().strip()) == ("Own picture", "Own sound"))
    assert session.gallery.by_name[FIRST].details.sound.content() == wav()


def test_a_catalog_comes_in_with_its_pictures(window, session, warning, command, wait, tmp_path):
    (catalog := tmp_path / "list.csv").write_text("file,name\nelf.png,Llanowar Elves\norc.png,Orc\n")
    before = session.gallery.names
    window.galleries.import_paths([save(tmp_path / "set" / "elf.png", card_photo(0)).parent, catalog])
    told = warning()
    assert "1 of 2 rows" in told and "“orc.png” (line 3)" in told
    assert session.gallery.by_name["elf"].title == "Llanowar Elves"
    command("Undo Import")
    wait(lambda: session.gallery.names == before)
