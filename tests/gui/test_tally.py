import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog

from cardcam.sources.demo.art import PICTURE_NAMES
from cardcam.tally.tally_folder import TallyFolder
from tests.gallery.samples import save

FIRST, SECOND, STRANGER = PICTURE_NAMES[0], PICTURE_NAMES[1], PICTURE_NAMES[6]


@pytest.fixture
def chimes(monkeypatch):
    played = []
    monkeypatch.setattr("cardcam.presenting.chime.play", lambda: played.append(True))
    return played


@pytest.fixture
def panel(window, wait, chimes):
    wait(lambda: window.live.tally.counter.ready)
    return window.live.tally


def counts(tally):
    return {line.label: line.count for line in tally.table()}


def test_count_correct_name_and_export(panel, session, table, command, press, qtbot, wait, chimes, tmp_path):
    tally, lines = panel.counter.tally, panel.lines
    assert not tally.total
    command("Count what is shown")
    wait(lambda: counts(tally) == {FIRST: 1} and chimes and panel.isVisible())
    more = lines.visualRect(lines.model().index(0)).topRight() + QPoint(-10, 20)
    qtbot.mouseClick(lines.viewport(), Qt.MouseButton.LeftButton, pos=more)
    assert counts(tally) == {FIRST: 2}
    lines.setFocus()
    press("+")
    command("Undo in the tally")
    assert counts(tally) == {FIRST: 2}

    table.lay(STRANGER)
    wait(lambda: tally.waiting)
    lines.setCurrentIndex(lines.model().index(1))
    assert panel.closeup.isVisible()
    press(Qt.Key.Key_Return)
    press("=new")
    press(Qt.Key.Key_Return)
    wait(lambda: [event.label for event in panel.window().live.announcer.present if event.label == "=new"])
    assert (counts(tally), tally.waiting) == ({FIRST: 2, "=new": 1}, [])
    wait(lambda: counts(TallyFolder(str(session.keeper.kept.path.resolve())).load(session.gallery)) == counts(tally))

    command("Export the list")
    dialog = panel.findChild(QFileDialog)
    dialog.focusWidget().setText(str(path := tmp_path / "tally.csv"))
    dialog.accept()
    wait(lambda: path.exists() and path.read_text("utf-8-sig").split() == ["label,count", f"{FIRST},2", "'=new,1"])
    panel.unseen.click()
    command("Copy the list")
    assert QGuiApplication.clipboard().text().split()[2::2] == [*PICTURE_NAMES[1:4], "QH"]


def test_a_folder_counts_once_and_each_gallery_keeps_its_tally(panel, session, table, command, wait, gallery_path):
    folder, heard = gallery_path.parent / "photos", []
    for number, names in enumerate([(FIRST, SECOND), (FIRST,)]):
        table.lay(*names)
        save(folder / f"{number}.png", table.picture)
    session.told.connect(heard.append)
    session.feed.open(str(folder))
    wait(lambda: session.result and not session.frame.moving and panel.count_all.isEnabled())
    command("Count what is shown")
    command("Count the whole")
    wait(lambda: "Counted 1 object." in heard)
    assert counts(panel.counter.tally) == {FIRST: 2, SECOND: 1}
    session.keeper.open(gallery_path.with_stem("other"), create=True)
    wait(lambda: not session.gallery.classes and panel.counter.ready and not panel.counter.tally.total)
    session.keeper.open(gallery_path)
    wait(lambda: counts(panel.counter.tally) == {FIRST: 2, SECOND: 1})
