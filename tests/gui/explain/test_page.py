import threading
import unicodedata
from xml.etree import ElementTree

import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QWidget

from cardcam.gui.explain.exhibit import SLIDE_PIXELS, exportable
from cardcam.gui.explain.figure import PictureFigure
from cardcam.gui.explain.page import NO_OBJECT, TOPICS
from cardcam.gui.explain.topics.distances import DistancesTopic, ticks
from cardcam.gui.explain.topics.phases import PhasesTopic
from cardcam.gui.explain.topics.swap import SwapTopic
from cardcam.gui.picture import from_qimage
from cardcam.imaging.geometry import overlap
from cardcam.sources.image_file import read_picture
from cardcam.teaching.lab.lessons import LESSONS

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def page(window, wait, at_rest):
    window.session.set_frozen(True)
    at_rest()
    made = window.pages.page("Explain")
    window.show_page("Explain")
    wait(lambda: made.settled)
    return made


@pytest.fixture
def phases(page, wait):
    page.show_topic("Phases")
    wait(lambda: page.settled)
    return page.topic


def words_on(page):
    shown = [widget for widget in page.findChildren(QWidget) if widget.isVisible()]
    return " ".join(w.text() if isinstance(w, QLabel) else w.accessibleDescription() for w in shown)


def move_mouse(widget, position, buttons=Qt.MouseButton.NoButton):
    event = QMouseEvent(
        QEvent.Type.MouseMove, position, QPointF(), Qt.MouseButton.NoButton, buttons, Qt.KeyboardModifier.NoModifier
    )
    QApplication.sendEvent(widget, event)


def test_it_opens_on_the_answer_and_the_distances_of_the_live_page(page):
    live, shown = page.window().session.selected, page.topic.steps
    assert (shown.after_fit[0].name, shown.after_fit[0].distance) == (live.label, live.distance)
    assert shown.verification.verdict.evidence is live.verdict.evidence
    assert shown.outlines.chosen.mask and overlap(shown.outlines.chosen.outline, shown.trial.found.hull) > 0.8
    assert all(figure.picture is not None for figure in page.topic.findChildren(PictureFigure))


def test_a_click_chooses_a_frequency_but_a_passing_pointer_does_not(page, phases, wait, qtbot):
    phase, dial = phases.spectra[1], phases.dials.cells()[4].center()
    qtbot.mouseClick(phase, LEFT, pos=phase.position_of(4, -2).toPoint())
    move_mouse(phase, phase.position_of(1, 1))
    move_mouse(phases.dials, dial)
    assert phases.probe.accessibleDescription().startswith("At (4, −2)")
    qtbot.mouseClick(phases.dials, LEFT, pos=dial.toPoint())
    qtbot.keyClick(phases.dials, Qt.Key.Key_Right)
    assert phase.frequency == phases.dials.frequencies[5]

    assert len(phases.dials.frequencies) == 18
    qtbot.mousePress(phase, LEFT, pos=phase.position_of(-3.4, 0).toPoint())
    move_mouse(phase, phase.position_of(-2.55, 0), LEFT)
    qtbot.mouseRelease(phase, LEFT)
    wait(lambda: len(phases.dials.frequencies) == 10)


def test_full_screen_and_a_double_click_each_enlarge_the_spectra(page, phases, wait, qtbot):
    window, phase = page.window(), phases.spectra[1]
    window.presenter.full_screen.set_on(True)
    wait(lambda: page.height() == window.height())  # the offscreen display is narrower than the page can be
    before = phase.area().width()
    place = phase.mapTo(window, phase.position_of(5, 5)).toPoint()
    QTest.mouseDClick(window.windowHandle(), LEFT, pos=place)
    wait(lambda: phase.area().width() > 1.5 * before)
    assert (phase.frequency, phases.dials.isVisible()) == ((1, 0), False)
    page.figures_button.click()
    wait(lambda: phases.dials.isVisible() and phase.area().width() < 1.5 * before)
    window.presenter.full_screen.set_on(False)
    wait(lambda: window.menuBar().height() and window.statusBar().height())


def test_a_figure_is_copied_and_saved_as_png_and_svg(page, phases, wait, export, tmp_path):
    page.figures_button.click()
    export(page.window(), "Magnitude", "Copy")
    copied = QApplication.clipboard().image()
    assert max(copied.width(), copied.height()) == SLIDE_PIXELS
    assert from_qimage(copied).std() > 40
    page.figures_button.click()
    export(page.window(), "The wave and its arithmetic", "Save as SVG…", tmp_path / "table.svg")
    assert "u = (1, 0)" in ElementTree.parse(tmp_path / "table.svg").getroot().itertext()
    page.figures_button.click()
    export(page.window(), "The whole tab", "Save as SVG…", tmp_path / "tab.svg")
    clips = ElementTree.parse(tmp_path / "tab.svg").iterfind(".//{*}clipPath/{*}path")
    assert len({clip.get("d") for clip in clips}) >= 5  # each picture is clipped in its own place
    QApplication.sendEvent(phases.dials, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, QPoint(9, 9), QPoint()))
    export(page.window(), "Save as PNG…", tmp_path / "dials.png")
    assert read_picture(tmp_path / "dials.png").shape[1] == SLIDE_PIXELS


def test_a_saved_figure_has_its_axes_its_legend_and_a_known_font_but_no_hint(phases):
    spectrum, dials = (ElementTree.fromstring(exportable(each, "").svg()) for each in (phases.spectra[0], phases.dials))
    words = " ".join([*spectrum.itertext(), *dials.itertext()])
    assert "click" in phases.spectra[0].hint and "click" not in words
    assert all(part in words for part in ("u₁", "u₂", "−10", "cycles per view", "Alba's snapshot", "clockwise"))
    assert {each.get("font-family").split(", ")[-1] for each in dials.iterfind(".//{*}text")} == {"sans-serif"}


def test_dragging_one_box_of_three_axes_turns_both(page, wait, qtbot):
    page.show_topic("Learning")
    page.topic.solid.click()
    wait(lambda: page.settled)
    dragged, other = page.topic.plots
    before = from_qimage(other.grab().toImage())
    qtbot.mousePress(dragged, LEFT, pos=QPoint(50, 50))
    move_mouse(dragged, QPointF(120, 60), LEFT)
    qtbot.mouseRelease(dragged, LEFT)
    assert other.cloud.points.shape[1] == 3
    assert (from_qimage(other.grab().toImage()) != before).mean() > 0.02


@pytest.mark.parametrize("top", [0.00031, 0.48, 1.0, 7.9, 2600])
def test_the_distance_axis_has_a_few_true_labels_at_any_scale(top):
    values, texts, unit = ticks(top)
    power = unicodedata.normalize("NFKC", unit).replace("−", "-").removeprefix(" (× 10").removesuffix(")")
    assert 3 <= len(values) <= 7
    assert values[-1] < top
    assert [float(text) * 10.0 ** int(power or 0) for text in texts] == pytest.approx(values)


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
    assert page.tab(PhasesTopic).stages.trial.conditions == LESSONS[1].conditions
    assert LESSONS[1].question in words_on(page)
    assert LESSONS[1].answer not in words_on(page)
    page.lesson_card.reveal.click()
    assert LESSONS[1].answer in words_on(page)

    page.lesson_card.closed.emit()
    wait(lambda: page.settled)
    assert page.topic.stages.trial.match.rivals.gallery is gallery is session.gallery
    assert session.feed.source is source


def test_it_follows_a_moving_source_and_shows_nothing_stale(page, table, wait):
    page.window().session.set_frozen(False)
    table.lay("Bruno")
    wait(lambda: page.topic.steps.after_fit[0].name == "Bruno")
    table.lay()
    wait(lambda: NO_OBJECT in words_on(page))
    assert not page.topic.isVisible()


def test_a_hidden_page_does_no_work(page, wait):
    window, readings = page.window(), []
    window.show_page("Live")
    window.session.read.connect(readings.append)
    window.session.set_frozen(False)
    wait(lambda: len(readings) > 2 and not any(t.name.startswith("cardcam explain") for t in threading.enumerate()))
    assert not page.runner.busy
