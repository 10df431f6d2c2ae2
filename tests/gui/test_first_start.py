from PySide6.QtCore import QUrl

from cardcam.gui import choices
from cardcam.gui.experiments.page import OWN_CARDS, REGISTER
from cardcam.gui.manual import PAGES, Manual
from cardcam.sources.demo.source import READY_GALLERIES


def test_an_own_gallery_does_not_meet_the_demos_table(idle_session, gallery_path, wait):
    session = idle_session
    choices.Memory(session)
    choices.start(session, gallery_path)
    wait(lambda: session.gallery.classes)
    assert session.feed.capture is None and "Use my camera" in session.feed.status.message

    choices.choose_source(session, "demo:pictures")
    wait(lambda: session.keeper.kept.path == READY_GALLERIES["demo:pictures"])
    assert session.feed.is_demo
    session.keeper.open(gallery_path)
    wait(lambda: session.feed.capture is None)


def test_register_is_one_of_the_experiments(window):
    page = window.pages.page("Experiments")
    window.show_page("Experiments")
    page.choose(REGISTER)
    assert page.register.isVisible()
    page.choose(OWN_CARDS)
    assert not page.register.isVisible()


def test_the_manual_has_its_pages_and_follows_links(qtbot):
    qtbot.addWidget(manual := Manual(None))
    for page in PAGES:
        manual.show_page(page)
        assert len(manual.text.toPlainText()) > 1000
    manual.text.anchorClicked.emit(QUrl("events.md#speaking"))
    assert manual.text.toPlainText().startswith("Events")
