import os
import subprocess
import sys
import threading
import time
from itertools import count, islice

import pytest

from cardcam.errors import CardcamError
from cardcam.processes import in_process, on_all_cores, on_threads
from cardcam.progress import Cancelled, unwatched

UNGUARDED = """
import os, sys
from cardcam.processes import in_process, on_all_cores
print("once", list(on_all_cores(abs, [-1, -2], 2, 60)), flush=True)
in_process(lambda progress: (progress(1, 2), __import__("time").sleep(600)), lambda done, _: done and os._exit(0))
"""


def test_short_work_stays_here_and_long_work_goes_elsewhere_in_order():
    def where(number):
        return number, os.getpid()

    assert list(on_all_cores(where, range(3), 3, 0.001)) == [(number, os.getpid()) for number in range(3)]
    numbers, processes = zip(*islice(on_all_cores(where, count(), 10**9, 0.05), 50), strict=True)
    assert numbers == tuple(range(50))
    assert os.getpid() not in processes


def test_threads_answer_in_order_and_end_when_nobody_asks_any_more():
    taken, before = count(), threading.active_count()
    answers = on_threads(lambda number: (number, threading.current_thread()), taken)
    numbers, threads = zip(*islice(answers, 20), strict=True)
    answers.close()
    assert numbers == tuple(range(20))
    assert threading.current_thread() not in threads
    assert next(taken) < 40
    assert threading.active_count() <= before


@pytest.mark.filterwarnings("ignore:Failed to kill subprocesses")  # where there is no pgrep or taskkill
def test_a_worker_that_dies_is_an_error_and_the_next_job_runs():
    with pytest.raises(CardcamError, match="ended before"):
        list(on_all_cores(os._exit, [1], 1, 60))
    assert list(on_all_cores(abs, [-1], 1, 60)) == [1]


def test_progress_answers_and_errors_come_back_from_a_process():
    def refuse(_):
        raise CardcamError("No.")

    heard = []
    answer = in_process(lambda progress: (progress(1, 2), os.getpid())[1], lambda *steps: heard.append(steps))
    assert (heard[-1], answer != os.getpid()) == ((1, 2), True)
    with pytest.raises(CardcamError) as refusal:
        in_process(refuse, unwatched)
    assert str(refusal.value) == "No."
    with pytest.raises(CardcamError, match="ended before"):
        in_process(lambda _: os._exit(1), unwatched)


def test_a_process_may_have_workers_of_its_own_and_ends_quietly(capfd):
    assert in_process(lambda _: list(on_all_cores(abs, [-1], 1, 60)), unwatched) == [1]
    assert capfd.readouterr() == ("", "")


def test_a_process_is_cancelled_though_it_never_reports():
    def cancel(done, total):
        raise Cancelled

    with pytest.raises(Cancelled):
        in_process(lambda _: time.sleep(600), cancel)


def test_a_script_needs_no_guard_and_leaves_no_process_however_it_ends(tmp_path):
    (script := tmp_path / "script.py").write_text(UNGUARDED)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    # The output ends only once every process that shares it has.
    ran = subprocess.run([sys.executable, script], env=environment, capture_output=True, text=True, timeout=60)
    assert ran.stdout == "once [1, 2]\n"


def test_no_helper_imports_a_file_from_the_current_folder(tmp_path):
    (script := tmp_path / "script.py").write_text(UNGUARDED)
    (folder := tmp_path / "homework").mkdir()
    for name in ("random", "signal", "threading"):
        (folder / f"{name}.py").write_text("open('ran', 'w')")
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    ran = subprocess.run([sys.executable, script], env=environment, cwd=folder, capture_output=True, timeout=60)
    assert (ran.stdout.strip(), (folder / "ran").exists()) == (b"once [1, 2]", False)
