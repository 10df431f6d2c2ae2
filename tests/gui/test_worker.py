import threading
from dataclasses import replace

from PySide6.QtCore import QObject

from cardcam.gallery.model import Gallery
from cardcam.gui.worker import Setup, Worker
from cardcam.recognition.recognizer import Recognizer


def test_a_slow_worker_skips_to_the_newest_frame_and_keeps_tracking_until_a_cut(table, wait):
    first, readings, trackers, gate = table.read(), [], [], threading.Event()

    class Slow(Recognizer):
        def recognize(self, picture, tracker, **how):
            trackers.append(tracker)
            gate.wait()
            return super().recognize(picture, tracker, **how)

    worker = Worker(QObject(), Setup(Slow(Gallery())), readings.append, lambda _: None)
    worker.offer(first)
    wait(lambda: trackers)
    for index in range(1, 100):
        worker.offer(replace(first, index=index))
    gate.set()
    wait(lambda: readings and readings[-1].frame.index == 99)
    worker.offer(replace(first, index=40))
    wait(lambda: readings[-1].frame.index == 40)
    worker.stop()
    assert len(trackers) == 3
    assert trackers[0] is trackers[1] is not trackers[2]


def test_a_frame_that_was_searched_under_an_outdated_setup_is_reported_but_not_shown(table, wait):
    readings, searched, owner, first = [], [], QObject(), table.read()

    class Outdating(Recognizer):
        def recognize(self, picture, tracker, **how):
            worker.offer(table.read())
            worker.set_setup(Setup(Recognizer(Gallery())))
            return super().recognize(picture, tracker, **how)

    worker = Worker(owner, Setup(Outdating(Gallery())), readings.append, searched.append)
    worker.offer(first)
    wait(lambda: len(searched) == 2)
    worker.stop()
    assert [reading.frame.index for reading in searched] == [0, 1]
    assert {reading.frame.index for reading in readings} == {1}


def test_a_held_worker_reads_only_the_newest_frame_once_it_is_let_go(table, wait):
    searched, owner = [], QObject()
    worker = Worker(owner, Setup(Recognizer(Gallery())), lambda _: None, searched.append)
    worker.set_held(True)
    for _ in range(3):
        worker.offer(table.read())
    worker.set_held(False)
    wait(lambda: searched)
    worker.stop()
    assert [reading.frame.index for reading in searched] == [2]
