import threading

import pytest
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication, QLabel, QWidget

from cardcam.gui.explain.page import NO_OBJECT, TOPICS
from cardcam.gui.explain.topics.distances import DistancesTopic
from cardcam.gui.explain.topics.pipeline import PipelineTopic
from cardcam.gui.explain.topics.swap import SwapTopic
from cardcam.teaching.lab.lessons import LESSONS


@pytest.fixture
def page(window, wait, at_rest):
    window.session.set_frozen(True)
    at_rest()
    made = window.pages.page("Explain")
    window.show_page("Explain")
    wait(lambda: made.settled)
    return made


def words_on(page):
    shown = [widget for widget in page.findChildren(QWidget) if widget.isVisible()]
    return " ".join(w.text() if isinstance(w, QLabel) else w.accessibleDescription() for w in shown)


def move_mouse(widget, position, buttons=Qt.MouseButton.NoButton):
    event = QMouseEvent(
        QEvent.Type.MouseMove, position, QPointF(), Qt.MouseButton.NoButton, buttons, Qt.KeyboardModifier.NoModifier
    )
    QApplication.sendEvent(widget, event)


def test_pointing_shows_a_frequency_and_dragging_changes_the_radius(page, wait, qtbot):
    pipeline = page.tab(PipelineTopic)
    assert len(pipeline.dials.frequencies) == 18
    assert "Alba" in pipeline.summary.text()

    phase = pipeline.spectra[1]
    move_mouse(phase, phase.position_of(4, -2))
    assert pipeline.probe.accessibleDescription().startswith("At (4, −2)")
    move_mouse(pipeline.dials, pipeline.dials.cells()[4].center())
    qtbot.keyClick(pipeline.dials, Qt.Key.Key_Right)
    assert phase.frequency == pipeline.dials.frequencies[5]

    move_mouse(phase, phase.position_of(2.55, 0), Qt.MouseButton.LeftButton)
    wait(lambda: len(pipeline.dials.frequencies) == 10)


def test_a_dragged_slider_skips_to_its_newest_value(page, wait):
    shown = []
    page.runner.done.connect(lambda outcome: shown.append(outcome.trial.conditions.motion))
    for value in range(1, 31):
        page.sliders.sliders["motion"].setValue(value)
    wait(lambda: page.settled)
    assert shown == [1, 30]
    assert page.tab(DistancesTopic).along.currentText() == "Motion"


def test_guess_first_hides_the_name_on_every_tab(page, wait):
    session = page.window().session
    for topic in TOPICS:
        page.show_topic(topic.title)
        wait(lambda: page.settled)
        assert "Alba" in words_on(page) or topic is SwapTopic
        page.grab()
        session.set_answers_hidden(True)
        assert "Alba" not in words_on(page)
        page.grab()
        session.set_answers_hidden(False)


def test_a_lesson_takes_one_click_and_leaves_the_source_and_gallery_alone(page, wait):
    session = page.window().session
    gallery, source = session.gallery, session.feed.source
    page.lesson_buttons[1].click()
    wait(lambda: page.settled)
    assert page.tab(PipelineTopic).stages.trial.conditions == LESSONS[1].conditions
    assert LESSONS[1].question in words_on(page)
    assert LESSONS[1].answer not in words_on(page)
    page.lesson_card.reveal.click()
    assert LESSONS[1].answer in words_on(page)

    page.lesson_card.closed.emit()
    wait(lambda: page.settled)
    assert page.tab(PipelineTopic).stages.trial.match.rivals.gallery is gallery is session.gallery
    assert session.feed.source is source


def test_it_follows_a_moving_source_and_shows_nothing_stale(page, table, wait):
    page.window().session.set_frozen(False)
    table.lay("Bruno")
    wait(lambda: page.tab(PipelineTopic).stages.comparison.name == "Bruno")
    table.lay()
    wait(lambda: NO_OBJECT in words_on(page))
    assert not page.tab(PipelineTopic).isVisible()


def test_a_hidden_page_does_no_work(page, wait):
    window, readings = page.window(), []
    window.show_page("Live")
    window.session.read.connect(readings.append)
    window.session.set_frozen(False)
    wait(lambda: len(readings) > 2 and not any(t.name.startswith("cardcam explain") for t in threading.enumerate()))
    assert not page.runner.busy
