import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox

from cardcam.gallery.model import Snapshot
from cardcam.sources.demo.art import PICTURE_NAMES
from tests.gallery.samples import save

FIRST, SECOND, STRANGER = PICTURE_NAMES[0], PICTURE_NAMES[1], "3S"


@pytest.fixture
def chimes(monkeypatch):
    played = []
    monkeypatch.setattr("cardcam.presenting.sounds.chime", lambda: played.append(True))
    return played


@pytest.fixture
def panel(window, wait, chimes):
    wait(lambda: window.live.tally.counter.ready)
    return window.live.tally


def counts(panel):
    return {line.label: line.count for line in panel.counter.tally.table()}


def click(qtbot, lines, row, part):
    area = lines.parts(lines.lines[row], lines.visualRect(lines.model().index(row)))[part]
    qtbot.mouseClick(lines.viewport(), Qt.MouseButton.LeftButton, pos=area.center())


def test_count_correct_name_and_export(panel, session, table, command, press, qtbot, wait, chimes, tmp_path):
    lines = panel.lines
    assert not panel.counter.tally.total
    command("Count what is shown")
    wait(lambda: counts(panel) == {FIRST: 1} and chimes and panel.isVisible())
    click(qtbot, lines, 0, "more")
    lines.setFocus()
    press("+")
    wait(lambda: counts(panel) == {FIRST: 3})
    command("Undo in the tally")
    wait(lambda: counts(panel) == {FIRST: 2})

    table.lay(STRANGER)
    wait(lambda: panel.counter.tally.waiting())
    lines.setCurrentIndex(lines.model().index(1))
    press(Qt.Key.Key_Return)
    assert panel.closeup.isVisible() and panel.closeup.picture.snapshot
    press("=new")
    press(Qt.Key.Key_Return)
    wait(lambda: [event.label for event in panel.window().live.announcer.present if event.label == "=new"])
    wait(lambda: (counts(panel), panel.counter.tally.waiting()) == ({FIRST: 2, "=new": 1}, []))

    command("Export the list")
    dialog = panel.findChild(QFileDialog)
    dialog.focusWidget().setText(str(path := tmp_path / "tally.csv"))
    dialog.accept()
    wait(lambda: path.exists() and path.read_text("utf-8-sig").split() == ["label,count", f"{FIRST},2", "'=new,1"])
    panel.unseen.click()
    command("Copy the list")
    assert QGuiApplication.clipboard().text().split()[2::2] == [*PICTURE_NAMES[1:4], "QH"]


@pytest.fixture
def count_folder(panel, session, command, wait):
    def count(folder, news):
        heard = []
        session.told.connect(heard.append)
        session.feed.open(str(folder))
        wait(lambda: session.result and not session.frame.moving and panel.count_all.isEnabled())
        command("Count the whole")
        wait(lambda: heard)
        assert heard == [news]

    return count


@pytest.fixture
def photos(table, tmp_path):
    for number, names in enumerate([(FIRST, SECOND), (STRANGER, FIRST)]):
        table.lay(*names)
        save(tmp_path / "photos" / f"{number}.png", table.picture)
    return tmp_path / "photos"


def test_a_folder_counts_once_and_each_gallery_keeps_its_tally(
    panel, session, photos, count_folder, wait, gallery_path
):
    (photos / "0.mov").write_bytes(b"It would be named as skipped, if it were read.")
    count_folder(photos, "Counted 3 objects.")
    count_folder(photos, "Nothing new was counted; each picture counts once.")
    assert counts(panel) == {FIRST: 2, SECOND: 1} and not panel.findChild(QMessageBox)
    session.keeper.open(gallery_path.with_stem("other"), create=True)
    wait(lambda: not session.gallery.classes and not panel.counter.tally.total)
    session.keeper.open(gallery_path.rename(gallery_path.with_stem("moved")))
    wait(lambda: counts(panel) == {FIRST: 2, SECOND: 1})


def test_counting_all_keeps_to_the_region_of_interest(panel, session, photos, count_folder):
    session.set_region((0, 0, 0.5, 1))
    count_folder(photos, "Counted 1 object.")
    assert counts(panel) == {FIRST: 1}


def test_a_line_leads_to_its_picture_and_can_be_given_away(panel, session, photos, count_folder, qtbot, press, wait):
    count_folder(photos, "Counted 3 objects.")
    lines, closeup = panel.lines, panel.closeup
    panel.order.setCurrentText("Count")
    click(qtbot, lines, 2, likeliest := lines.offered(lines.lines[2])[0])
    wait(lambda: not panel.counter.tally.waiting())
    assert counts(panel)[likeliest.name] == {FIRST: 3, SECOND: 2}.get(likeliest.name, 1)
    panel.undo.trigger()
    wait(lambda: panel.counter.tally.waiting())

    click(qtbot, lines, 0, "name")
    assert [closeup.copies.itemText(place) for place in range(3)] == ["All 2 copies", "1.png", "0.png"]
    closeup.copies.activated.emit(1)
    closeup.open.click()
    wait(lambda: session.frame.source.endswith("1.png") and session.selected.label == FIRST)
    assert session.feed.length == 2
    closeup.foil.click()
    wait(lambda: closeup.line.foil)
    closeup.name.setFocus()
    press("qh")
    press(Qt.Key.Key_Return)
    wait(lambda: counts(panel) == {FIRST: 1, SECOND: 1, "QH": 1})
    panel.search.setText("FOIL")
    assert lines.isVisible() and [line.label for line in lines.lines] == ["QH"]


def test_a_printing_is_settled_by_a_click_or_by_locking_a_set(
    panel, session, photos, count_folder, command, qtbot, snapshots, wait
):
    def reprint(file, _):
        file.add("reprint", Snapshot.of(snapshots[SECOND].load() // 2 * 2, snapshots[SECOND].outline))
        file.set_fields(SECOND, {"name": "Bolt", "set": "old"})
        file.set_fields("reprint", {"name": "Bolt", "set": "new"})

    session.keeper.edit(reprint)
    wait(lambda: session.gallery.sets == ["new", "old"] and session.recognizer)
    count_folder(photos, "Counted 3 objects.")
    panel.review.click()
    assert [line.title for line in panel.lines.lines] == ["Bolt", "Unknown"]
    click(qtbot, panel.lines, 0, "name")
    choices = panel.closeup.choices
    choices.clicked.emit(choices.model().index(choices.captions.index("new")))
    wait(lambda: [line.title for line in panel.lines.lines] == ["Unknown"] and counts(panel)["reprint"] == 1)

    command("Clear the tally")
    command("Lock a set")
    dialog = panel.window().findChild(QInputDialog)
    dialog.setTextValue("old")
    dialog.accept()
    wait(lambda: session.recognizer and not panel.counter.tally.total)
    count_folder(photos, "Counted 3 objects.")
    assert counts(panel) == {FIRST: 2, SECOND: 1} and panel.review.text() == "Review (1)"
