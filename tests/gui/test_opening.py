import shutil
import threading
import weakref

import pytest

from cardcam.gallery.store import GalleryFile
from cardcam.gui import open_gallery, trainer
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


def test_the_last_gallery_serves_while_another_is_read(window, other_gallery, shown, wait, monkeypatch):
    session, gate = window.session, threading.Event()
    monkeypatch.setattr(open_gallery, "GalleryFile", lambda *given, **how: gate.wait(30) and GalleryFile(*given, **how))
    session.keeper.open(other_gallery)
    later = session.frame.index + 3
    wait(lambda: session.frame.index > later and window.status.message.text() == "Opening the gallery…")
    assert session.selected.label == FIRST
    gate.set()
    shown("renamed")


def test_objects_are_outlined_while_a_gallery_is_prepared(session, may_finish, other_gallery, shown, wait):
    session.keeper.open(other_gallery)
    wait(lambda: session.keeper.kept.path == other_gallery and session.selected)
    assert session.selected.label is None
    may_finish.set()
    shown("renamed")


def test_recognition_goes_on_after_a_gallery_fails_to_open(session, tmp_path, shown, wait):
    problems = []
    session.keeper.open(tmp_path / "missing.cardcam", failed=problems.append)
    wait(lambda: problems)
    assert not session.opening
    shown(FIRST)


def test_of_two_openings_the_last_one_counts(session, other_gallery, tmp_path, shown):
    still_opening = []
    session.keeper.open(tmp_path / "missing.cardcam", failed=lambda _: still_opening.append(session.opening))
    session.keeper.open(other_gallery)
    shown("renamed")
    assert still_opening == [True]


def test_a_large_gallery_s_index_is_let_go_before_the_next_is_made(window, session, shown, wait, monkeypatch, request):
    monkeypatch.setattr(trainer, "LARGE_GALLERY", 1)
    session.keeper.edit(lambda file, _: file.rename(FIRST, "second"))
    shown("second")
    outdated, gate = weakref.ref(session.recognizer.classifier), request.getfixturevalue("may_finish")
    session.keeper.edit(lambda file, _: file.rename("second", "third"))
    wait(lambda: outdated() is None)
    gate.set()
    shown("third")
