import math

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QPushButton

from cardcam.enrolling import misses

ENTER = Qt.Key.Key_Return


@pytest.fixture
def start(window, session, table, press, wait, monkeypatch):
    """`start(names)` begins a run at an empty table, and gives its panel."""
    monkeypatch.setattr(misses, "UNSEEN_SECONDS", math.inf)  # however slow this computer is

    def begin(names, *, backs=False):
        table.lay()
        wait(lambda: session.frame.picture is table.picture)
        press("h")
        window.live.side.guest.text.setPlainText(names)
        window.live.side.guest.cards.setChecked(backs)
        press(ENTER)
        return window.live.side.guest

    return begin


def test_each_card_is_named_and_backs_are_passed_over(window, session, table, start, press, wait):
    panel = start("QH, king, skipped, eight", backs=True)

    def show(card, until):
        table.lay()
        wait(lambda: "all of it in view" in panel.hint.text())
        table.lay(card)
        wait(until)

    show("back", lambda: panel.prompt.text() == "king")
    show("KS", lambda: panel.prompt.text() == "skipped")
    press(Qt.Key.Key_Right)
    show("back", lambda: "That is the back" in panel.hint.text())
    show("KS", lambda: "That is king" in panel.hint.text())
    table.lay("QH")
    wait(lambda: "eight" in session.gallery.names)
    assert panel.warning.text() == "Already enrolled as QH."
    press(Qt.Key.Key_Left)
    wait(lambda: "eight" not in session.gallery.names)
    show("8D", lambda: "eight" in session.gallery.names)
    assert session.gallery.names[5:] == ("king", "eight")
    press(Qt.Key.Key_Escape)
    assert window.live.side.guest is None


def test_a_pile_keeps_its_names_when_a_card_goes_by_unseen(session, table, start, press, wait, shown, monkeypatch):
    panel = start("3S, 4S, 5S, 6S")
    for name, following in (("3S", "4S"), ("4S", "5S")):
        table.lay(name)  # onto the very same place, the moment that the prompt changes
        wait(lambda following=following: panel.prompt.text() == following)
    with monkeypatch.context() as slow:
        slow.setattr(misses, "UNSEEN_SECONDS", 0.01)
        table.lay("6S")
        wait(panel.go_on.isVisible)
    assert panel.prompt.text() == "5S?"
    table.lay("5S")
    wait(lambda: all(reading.frame.picture is table.picture for reading in session.recent))
    press(ENTER)
    wait(lambda: panel.prompt.text() == "6S")
    table.lay("6S")
    wait(lambda: "6S" in session.gallery.names)
    table.lay("3S", "4S", "5S", "6S")
    shown("3S", "4S", "5S", "6S")


def test_the_names_are_shown_as_read_before_a_run(window, press, wait, tmp_path, monkeypatch):
    (tmp_path / "names.csv").write_text("Class,Name\nMage,Label\nRogue,Mug\n")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_, **__: (str(tmp_path / "names.csv"), ""))
    press("h")
    panel = window.live.side.guest
    next(each for each in panel.findChildren(QPushButton) if each.text() == "From file…").click()
    wait(lambda: panel.as_read.stringList() == ["Label", "Mug"])
    assert panel.remarks.text() == "The names are those under “Name”."
    panel.text.setPlainText("Card\nAlbus\nQH")
    assert panel.as_read.stringList() == ["Albus"]
    assert "“Card”" in panel.remarks.text()
