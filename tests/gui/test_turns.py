import threading

import shiboken6
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from cardcam import progress
from cardcam.gui.turns import in_steps, update_in_turn


def test_steps_come_later_in_order_and_end_with_their_owner(wait):
    taken, owner, leaver = [], QObject(), QObject()
    in_steps(leaver, lambda: taken.append("gone"))
    shiboken6.delete(leaver)
    in_steps(owner, lambda: taken.append(1), lambda: taken.append(2))
    assert taken == []
    wait(lambda: taken == [1, 2])


def test_every_drawing_gets_its_turn_though_one_is_gone(wait):
    updated = []

    class Drawing(QWidget):
        def update(self):
            updated.append(self)

    first, gone, last = Drawing(), Drawing(), Drawing()
    for drawing in (first, gone, first, last):
        update_in_turn(drawing)
    shiboken6.delete(gone)
    wait(lambda: updated == [first, last])


def test_background_work_waits_until_the_window_is_free(monkeypatch):
    asked, answers, done = threading.Event(), [], []
    monkeypatch.setattr(progress, "LONGEST_WAIT", 30)
    monkeypatch.setattr(progress, "_ask_window", lambda answer: (answers.append(answer), asked.set()))
    assert list(progress.breathing([1])) == [1]  # neither the window nor live recognition ever waits
    assert not answers
    monkeypatch.setattr(progress, "BREATH_EVERY", 30)

    def work():
        progress.work_in_background()
        done.extend(progress.breathing([1]))

    (thread := threading.Thread(target=work)).start()
    asked.wait(30)
    assert not done
    answers[0]()
    thread.join()
    assert done == [1]
