"""A session and a window on a small gallery, a table whose cards the test lays, and a check for leaks."""

import gc
import threading
import time
from pathlib import Path

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMenu, QMessageBox

from cardcam.enrolling.transfer import snapshot_of
from cardcam.gallery.store import GalleryFile
from cardcam.gui.main_window import MainWindow
from cardcam.gui.session import Session
from cardcam.sources.demo import art
from cardcam.sources.demo.table import PlacedCard, render
from cardcam.sources.source import Frame, Source

PATIENCE = 120_000  # milliseconds; only a failing test waits this long
SIZE = (640, 360)
CARD_WIDTH = 130


class Table(Source):
    """A cheap moving source: it shows the same picture until the test lays other cards."""

    name = "table"
    fps = 20

    def __init__(self):
        self.lay()

    def lay(self, *names, **pose):
        """Demo cards from left to right; `pose` goes to PlacedCard."""
        places = [(SIZE[0] * (place + 0.5) / len(names), SIZE[1] / 2) for place in range(len(names))]
        faces = [art.card_back() if name == "back" else art.card(name) for name in names]
        cards = [PlacedCard(face, place, CARD_WIDTH, **pose) for face, place in zip(faces, places, strict=True)]
        self.picture = render(cards, SIZE)

    def read(self):
        self.position += 1
        return Frame(self.picture, self.name, self.position - 1, time.perf_counter(), moving=True)

    def close(self):
        pass


@pytest.fixture(autouse=True)
def no_leaks(qapp):
    """Fails a test that leaves a thread or a window behind. As in the app, only this thread collects garbage."""
    gc.disable()
    gc.freeze()
    threads = set(threading.enumerate())
    yield
    deadline = time.monotonic() + PATIENCE / 1000
    while (left := [t for t in set(threading.enumerate()) - threads if t.name.startswith("cardcam")]) and (
        time.monotonic() < deadline
    ):
        qapp.processEvents()
        qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        left[0].join(0.01)
    qapp.processEvents()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    gc.enable()
    assert not left
    assert not [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()]
    assert not [widget for widget in QApplication.topLevelWidgets() if isinstance(widget, MainWindow)]


@pytest.fixture
def wait(qtbot):
    """`wait(condition)` runs the event loop until the condition holds."""
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)


@pytest.fixture(scope="session")
def snapshots():
    """One each for four of the demo's picture cards and the queen of hearts."""
    table, taken = Table(), {}
    for name in (*art.PICTURE_NAMES[:4], "QH"):
        table.lay(name)
        taken[name] = snapshot_of(table.picture)
    return taken


@pytest.fixture(scope="session")
def shared_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def gallery_path(tmp_path, snapshots, shared_cache, monkeypatch):
    monkeypatch.setattr("cardcam.recognition.feature_cache.cache_folder", lambda: shared_cache)
    with GalleryFile(tmp_path / "cards.cardcam", create=True) as file:
        file.add_all(list(snapshots.items()))
    return file.path


@pytest.fixture
def table():
    made = Table()
    made.lay(art.PICTURE_NAMES[0])
    return made


@pytest.fixture
def attached(monkeypatch):
    """The cameras that the window finds: none of the real ones, until the test appends a CameraInfo."""
    cameras = []
    monkeypatch.setattr("cardcam.gui.source.cameras.list_cameras", lambda: list(cameras))
    return cameras


@pytest.fixture
def idle_session(qapp, attached):
    """With no source and no gallery."""
    made = Session()
    yield made
    made.close()
    made.deleteLater()


@pytest.fixture
def session(idle_session, gallery_path, table, wait):
    """Has `gallery_path` open, and has named the first picture card on `table`."""
    idle_session.keeper.open(gallery_path)
    idle_session.feed.open(table)
    wait(lambda: idle_session.selected and idle_session.selected.label)
    return idle_session


@pytest.fixture
def window(session, qtbot):
    made = MainWindow(session)
    qtbot.addWidget(made)
    with qtbot.waitActive(made, timeout=PATIENCE):
        made.show()
        made.activateWindow()
    return made


@pytest.fixture
def shown(session, wait):
    """`shown("QH", None)` waits until the current gallery gives these labels, from left to right."""

    def labels():
        if session.result and session.result.gallery is session.gallery:
            return [each.label for each in sorted(session.result.objects, key=lambda each: each.found.center)]
        return None

    return lambda *wanted: wait(lambda: labels() == list(wanted))


@pytest.fixture
def at_rest(session, wait):
    """After freezing, `at_rest()` waits for the last reading: a frame or its checks may still be on their way."""
    feed = session.feed
    return lambda: wait(
        lambda: (
            feed.status.phase == "paused"
            and session.frame is feed.capture.newest
            and session.recent[-1].frame is feed.capture.newest
        )
    )


@pytest.fixture
def press(window, qtbot):
    """Sends a key, or types a text, to whatever has the keyboard."""

    def send(keys, *modifiers):
        if isinstance(keys, str):
            qtbot.keyClicks(window.focusWidget(), keys, *modifiers)
        else:
            qtbot.keyClick(window.focusWidget(), keys, *modifiers)

    return send


@pytest.fixture
def command(window):
    """Triggers the menu entry whose text starts so."""

    def trigger(text):
        # Before PySide6 6.12, QAction.menu() makes the menu seem deleted once the action's wrapper is gone.
        menus = [child for child in window.menuBar().children() if isinstance(child, QMenu)]
        entries = [entry for menu in menus for entry in menu.actions()]
        entry = next(entry for entry in entries if entry.text().startswith(text))
        assert entry.isEnabled()
        entry.trigger()

    return trigger


@pytest.fixture
def export(wait):
    """`export(window, "Magnitude", "Save as PNG…", path)` goes through the menu that is open, and then the dialog."""

    def choose(window, *steps):
        opened = menu = next(each for each in window.findChildren(QMenu) if each.isVisible())
        *submenus, entry = (step for step in steps if not isinstance(step, Path))
        for title in submenus:
            menu = next(each for each in menu.findChildren(QMenu) if each.title() == title)
        next(each for each in menu.actions() if each.text() == entry).trigger()
        opened.close()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)  # while the test still holds its window
        if isinstance(path := steps[-1], Path):
            dialog = next(each for each in window.findChildren(QFileDialog) if each.isVisible())
            dialog.findChild(QLineEdit).setText(str(path))
            dialog.accept()
            wait(lambda: path.exists() and not any(each.name == "cardcam task" for each in threading.enumerate()))

    return choose


@pytest.fixture
def warning(window, wait):
    """Waits for a message box, closes it and gives its text."""

    def read():
        wait(lambda: [box for box in window.findChildren(QMessageBox) if box.isVisible()])
        box = next(box for box in window.findChildren(QMessageBox) if box.isVisible())
        text = box.text()
        box.accept()
        return text

    return read


@pytest.fixture
def answer(window, wait):
    """Waits for a question, presses the button with this text, and gives the question."""

    def buttons(text):
        boxes = [box for box in window.findChildren(QMessageBox) if box.isVisible()]
        return [(box, button) for box in boxes for button in box.buttons() if button.text().lstrip("&") == text]

    def press(text):
        wait(lambda: buttons(text))
        ((box, button),) = buttons(text)
        question = box.text()
        button.click()
        return question

    return press
