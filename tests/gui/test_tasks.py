import threading

import shiboken6
from PySide6.QtCore import QObject

from cardcam.errors import CardcamError
from cardcam.gui.tasks import UNEXPECTED, run_task


def test_work_runs_elsewhere_and_callbacks_run_here(wait):
    heard, owner = [], QObject()

    def work(progress):
        progress(1, 2)
        return threading.current_thread()

    def hear(*values):
        heard.append((threading.current_thread(), *values))

    task = run_task(owner, work, hear, progress=hear)
    wait(lambda: not task.running)
    assert heard[0] == (threading.main_thread(), 1, 2)
    assert heard[1][0] is threading.main_thread() is not heard[1][1]


def test_a_user_s_error_is_told_and_a_fault_is_also_raised(qtbot, wait):
    told, owner = [], QObject()

    def refuse(_):
        raise CardcamError("No.")

    run_task(owner, refuse, failed=told.append)
    wait(lambda: told == ["No."])
    with qtbot.captureExceptions() as raised:
        run_task(owner, lambda _: 1 / 0, failed=told.append)
        wait(lambda: raised)
    assert (told[1], raised[0][0]) == (UNEXPECTED, ZeroDivisionError)


def test_cancelling_or_destroying_the_owner_stops_the_work(wait):
    started, stopped, heard = [], [], []

    def endless(progress):
        started.append(True)
        try:
            while not threading.Event().wait(0.005):
                progress(0, 1)
        finally:
            stopped.append(True)

    owners = QObject(), QObject()
    tasks = [run_task(owner, endless, heard.append, heard.append) for owner in owners]
    wait(lambda: len(started) == 2)
    tasks[0].cancel()
    shiboken6.delete(owners[1])
    wait(lambda: len(stopped) == 2)
    assert not heard
