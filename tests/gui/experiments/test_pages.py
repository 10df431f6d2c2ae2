from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication, QMenu

from cardcam.gui.experiments import register_page, stagehands
from cardcam.gui.experiments.page import ExperimentsPage
from cardcam.gui.experiments.report_view import ReportView, Sheet
from cardcam.imaging.found import FoundObject
from cardcam.sources.camera import CameraSettings
from cardcam.sources.demo.art import PICTURE_NAMES
from cardcam.sources.demo.source import FPS, Demo
from cardcam.sources.image_file import write_picture
from cardcam.teaching.experiments.card_run import guide, shots
from cardcam.teaching.experiments.card_run.folder import CardRun
from cardcam.teaching.experiments.card_run.shots import Slot
from cardcam.teaching.experiments.figure import Figure
from cardcam.teaching.experiments.registration import example_pair
from cardcam.teaching.experiments.report import Note, Report, Section, Table


@pytest.fixture
def page(session, qtbot, monkeypatch):
    for pause in ("HOLD_SECONDS", "PAUSE_SECONDS", "READY_SECONDS"):
        monkeypatch.setattr(guide, pause, 0)
    made = ExperimentsPage(session)
    qtbot.addWidget(made)
    made.show()
    return made


def test_an_experiment_can_be_cancelled_then_run_to_its_report(page, wait, export, tmp_path):
    page.choose("cost")
    pane = page.panes["cost"]
    pane.run_button.click()
    assert pane.run_button.text() == "Cancel"
    pane.run_button.click()
    assert (pane.message.text(), pane.findings) == ("Cancelled.", None)
    pane.quick.setChecked(True)
    pane.run_button.click()
    wait(lambda: pane.findings)
    assert "We disagree" in pane.report.toPlainText()
    assert pane.saved.with_suffix(".csv").is_file()
    chart = pane.findings.report.figures[0]
    pane.figures_button.click()
    export(page, page.findChild(QMenu).actions()[0].text(), "Save as SVG…", tmp_path / "chart.svg")
    assert (tmp_path / "chart.svg").read_bytes() == chart.drawing


def test_a_right_click_copies_the_reports_figure_under_it(qtbot, export):
    figures = [[Figure.of(np.full((300, 100), level, np.uint8), "", 100)] for level in (50, 200)]
    view = ReportView()
    qtbot.addWidget(view)
    view.resize(400, 200)
    view.show_sheet(Sheet.of(Report("", "", [Section("", figures)]), 400, 1))
    view.show()
    view.verticalScrollBar().triggerAction(view.verticalScrollBar().SliderAction.SliderToMaximum)
    QApplication.sendEvent(view.viewport(), QContextMenuEvent(QContextMenuEvent.Reason.Mouse, QPoint(50, 50), QPoint()))
    export(view, "Copy")
    assert QApplication.clipboard().image().pixelColor(0, 0).red() == 200


def test_names_stay_text_in_the_report_view(qtbot):
    name = "<b>x</b>"
    blocks = [name, Note(name), Table([name], [[name]]), [Figure.of(example_pair()[0], name)]]
    view = ReportView()
    qtbot.addWidget(view)
    view.show_sheet(Sheet.of(Report("", name, [Section(name, blocks)]), 600, 1))
    assert view.toPlainText().count(name) == 7


def test_symmetric_cards_are_warned_of_before_the_shooting(page, session, snapshots, wait):
    wait(lambda: len(page.setup.cards) == 5)
    assert not page.setup.warning.isVisible()
    session.keeper.edit(lambda file, _: file.add_all([("twin", snapshots["QH"])]))
    wait(page.setup.warning.isVisible)
    assert "half turn" in page.setup.warning.text()
    page.setup.pictures_button.click()
    assert not page.setup.warning.isVisible()
    assert tuple(index.data() for index in page.setup.classes.selectedIndexes()) == PICTURE_NAMES == page.setup.cards
    assert "QH" not in page.setup.classes.model().stringList()
    page.setup.best_button.click()
    assert "twin" in page.setup.cards


def test_the_demo_is_shot_from_the_start_to_table_1(page, session, wait, monkeypatch):
    monkeypatch.setattr(shots, "TAKES", 1)
    monkeypatch.setattr(stagehands, "DEAL_SECONDS", 0.01)
    session.feed.open("demo:pictures")
    wait(lambda: page.setup.cards)
    page.setup.cards = ("Alba", "Bruno")
    page.setup.start_button.click()
    wait(lambda: "cards" in page.panes and page.panes["cards"].findings)
    pane = page.panes["cards"]
    assert pane.findings.report.summary.startswith("Of 4 blurred shots, 18 PBTIs name 100%")
    assert "taken with the demo" in pane.report.toPlainText()
    assert pane.saved.parent == page.shooting.guide.run.folder


def test_the_demo_clears_its_table_first_and_gets_past_a_first_shot_that_lay_askew(monkeypatch):
    """Capture now can take the first shot while the card is still sliding in."""
    for pause in ("HOLD_SECONDS", "PAUSE_SECONDS", "READY_SECONDS"):
        monkeypatch.setattr(guide, pause, 0)
    usual = shots.Pose()
    askew = replace(usual, x=0.42, angle=-5, width=0.9 * usual.width, height=0.9 * usual.height)
    run = replace(CardRun.create(["Alba", "Bruno"], demo=True), shots={Slot(0): shots.Shot(askew)})
    watching, demo, dealer = guide.Guide(run), Demo("demo:pictures"), stagehands.Dealer(np.random.default_rng(0))
    taken = []
    for second in range(1, 12):
        demo.position = second * FPS
        found = [FoundObject.of(card.corners.astype(np.float32)) for card in demo.truth(demo.position)]
        picture = demo.read().picture
        dealt = dealer.serve(demo, watching, empty=not found)
        assert dealt is False or second > 1
        taken.append(watching.look(picture, found, second).ready and dealt)
    assert (any(taken[:5]), any(taken)) == (False, True)


def test_a_camera_run_captures_retakes_and_resumes(page, table, wait, qtbot):
    wait(lambda: page.setup.cards)
    page.setup.start_button.click()
    wait(lambda: page.shooting and Slot(0) in page.shooting.guide.run.shots)
    wait(lambda: page.shooting.advice.text() == "Take the last card away.")
    table.lay("QH", angle=40)
    wait(lambda: page.shooting.view.picture is table.picture)
    qtbot.mouseClick(page.shooting.sheet, Qt.MouseButton.LeftButton, pos=QPoint(9, 9))
    wait(lambda: "Turn the card" in page.shooting.advice.text())
    assert not page.shooting.guide.run.shots
    page.shooting.capture_button.click()
    wait(lambda: page.shooting.guide.run.shots)

    page.shooting.leave_button.click()
    wait(page.setup.runs.count)
    assert "1 of 35 shots" in page.setup.runs.item(0).text()
    page.setup.resume_button.click()
    assert page.shooting.guide.slot == Slot(1)


def test_a_source_without_manual_focus_is_offered_simulated_blur(page, wait, tmp_path):
    run = CardRun.create(["a", "b"], demo=False)
    shot = shots.Shot(shots.Pose(width=0.4, height=0.56))
    page.setup.chosen.emit(replace(run, shots=dict.fromkeys(run.slots[:5], shot)))
    wait(lambda: page.shooting.advice.text() == "More out of focus.")
    page.shooting.simulate.click()
    wait(lambda: Slot(0, "defocus", 3) in page.shooting.guide.run.shots)
    assert page.shooting.guide.run.shots[Slot(0, "defocus", 3)].simulated


def test_the_camera_gets_its_focus_back_after_the_defocused_shots(qtbot):
    camera = SimpleNamespace(settings=CameraSettings(), readout=SimpleNamespace(focus=0.2))
    camera.apply = lambda settings: setattr(camera, "settings", settings)
    slider = stagehands.FocusSlider()
    qtbot.addWidget(slider)
    slider.hold(camera)
    slider.setValue(80)
    focus = [camera.settings.focus]
    for held in (None, camera):
        slider.hold(held)
        focus.append(camera.settings.focus)
    assert focus == [0.8, None, 0.8]


def test_the_register_page_aligns_a_pair_and_refuses_another(idle_session, qtbot, wait, tmp_path, monkeypatch):
    picture = example_pair()[0][::2, ::2]
    monkeypatch.setattr(register_page, "example_pair", lambda: (picture, picture[20:]))
    page = register_page.RegisterPage(idle_session)
    qtbot.addWidget(page)
    wait(lambda: page.result)
    assert page.result.difference[25:].mean() < 3
    assert page.outputs["Aligned"].picture is page.result.aligned
    for index, each in enumerate((picture, 0 * picture)):
        write_picture(path := Path(tmp_path, f"{index}.png"), each)
        page.open_picture(index, path)
    wait(lambda: "too few corners" in page.message.text())
    assert [view.picture for view in page.outputs.values()] == [None] * 3
