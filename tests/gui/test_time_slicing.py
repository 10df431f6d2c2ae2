import shiboken6
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from cardcam.gui.time_slicing import in_steps, update_in_turn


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
