import shutil
import threading

import pytest

from cardcam.gallery.store import GalleryFile
from cardcam.gui import session as session_module
from cardcam.gui import trainer
from cardcam.recognition.recognizer import Recognizer
from cardcam.sources.demo.art import PICTURE_NAMES

FIRST = PICTURE_NAMES[0]


@pytest.fixture
def may_finish(session, monkeypatch):
    """No recognizer gets ready until the test sets this."""
    gate = threading.Event()
    monkeypatch.setattr(trainer, "Recognizer", lambda *given, **how: gate.wait() and Recognizer(*given, **how))
    yield gate
    gate.set()


@pytest.fixture
def other_gallery(gallery_path):
    with GalleryFile(shutil.copy(gallery_path, gallery_path.with_stem("other"))) as file:
        file.rename(FIRST, "renamed")
    return file.path


@pytest.fixture
def patient(monkeypatch):
    monkeypatch.setattr(session_module, "LONGEST_OPENING", 1_000_000)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(session_module, "LONGEST_OPENING", 1)


def test_the_picture_goes_on_unsearched_while_a_gallery_opens(patient, window, may_finish, other_gallery, shown, wait):
    session, readings = window.session, []
    session.read.connect(readings.append)
    session.keeper.open(other_gallery)
    assert not window.live.stage.overlays
    later = session.frame.index + 3
    wait(lambda: session.keeper.kept.path == other_gallery and session.frame.index > later)
    wait(lambda: window.status.message.text() == "Opening the gallery…")
    wait(lambda: window.live.answer.answer.text() == "Opening")  # it follows on a timer of its own
    assert (session.result, readings) == (None, [])
    assert window.status.speed.text() == ""
    may_finish.set()
    shown("renamed")


def test_a_long_opening_outlines_objects_meanwhile(impatient, session, may_finish, other_gallery, shown, wait):
    session.keeper.open(other_gallery)
    wait(lambda: session.keeper.kept.path == other_gallery and session.selected)
    assert session.selected.label is None
    may_finish.set()
    shown("renamed")


def test_recognition_goes_on_after_a_gallery_fails_to_open(patient, session, tmp_path, shown, wait):
    problems = []
    session.keeper.open(tmp_path / "missing.cardcam", failed=problems.append)
    wait(lambda: problems)
    assert not session.opening
    shown(FIRST)


def test_of_two_openings_the_last_one_counts(patient, session, other_gallery, tmp_path, shown):
    still_opening = []
    session.keeper.open(tmp_path / "missing.cardcam", failed=lambda _: still_opening.append(session.opening))
    session.keeper.open(other_gallery)
    shown("renamed")
    assert still_opening == [True]
