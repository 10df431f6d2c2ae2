"""The Live page, given results for fans and columns that are known to be right."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QFontMetrics

from cardcam.gui.live.page import LivePage
from cardcam.gui.overlays import overlays_of
from cardcam.gui.picture import from_qimage
from cardcam.gui.session import successor
from cardcam.imaging.blur import Blur
from cardcam.sources.demo import art
from cardcam.sources.demo.table import PlacedCard
from cardcam.sources.source import Frame
from tests import layouts


@pytest.fixture(scope="module")
def fan():
    cards = layouts.fan(spelled=True)
    return cards, *layouts.told(cards)


@pytest.fixture
def live(idle_session, qtbot):
    """`live(picture, result)` gives the page, showing them."""

    def show(picture, result):
        qtbot.addWidget(page := LivePage(idle_session))
        page.resize(1280, 660)
        page.show()
        idle_session.trainer.gallery = result.gallery
        idle_session.frame, idle_session.result = Frame(picture, "table", 0, 0, moving=False), result
        idle_session.select(result.objects[-1])
        return page

    return show


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_click_on_a_fan_selects_the_card_that_shows_there(fan, live, idle_session, qtbot, mirrored):
    cards, picture, result = fan
    page = live(picture, result)
    idle_session.set_mirrored(mirrored)
    for card in cards:
        index = np.array([0.83, 0.08, 0, 0.09]) @ card.corners
        at = page.stage.to_screen().map(QPointF(*index)).toPoint()
        qtbot.mouseClick(page.stage, Qt.MouseButton.LeftButton, pos=at)
        assert page.answer.answer.text() == card.name


def test_a_fanned_card_stays_selected_when_the_tracks_start_anew(fan):
    result = fan[2]
    renumbered = replace(result, objects=tuple(replace(each, track=12 - each.track) for each in result.objects))
    assert [successor(each, renumbered).label for each in result.objects] == [each.label for each in result.objects]


def test_what_shows_is_solid_and_what_is_hidden_is_faint(live):
    lower, upper = (PlacedCard(art.card("2H"), (x, y), 240, name="2H") for x, y in ((600, 300), (660, 420)))
    stage = live(*layouts.told([lower, upper])).stage
    drawn = from_qimage(stage.grab().toImage()).astype(int)

    def blueness(x, y):
        at = (stage.to_screen().map(QPointF(x, y)) * stage.devicePixelRatioF()).toPoint()
        across = drawn[at.y(), at.x() - 3 : at.x() + 4]
        return (across[:, 0] - across[:, 2]).max()

    assert min(blueness(720, 200), blueness(540, 350)) > 120
    assert 15 < blueness(720, 350) < 60


@pytest.mark.parametrize(
    "name", ["Queen of hearts", "One green striped oval", "The Tragical History of Doctor Faustus"]
)
def test_the_side_panel_shows_a_whole_name(live, name):
    answer = live(*layouts.told(layouts.grid(name)[:1])).answer.answer
    needed = QFontMetrics(answer.fitted_font()).boundingRect(answer.rect(), Qt.TextFlag.TextWordWrap, name)
    assert answer.text() == name
    assert answer.rect().contains(needed)


def test_the_side_panel_tells_how_much_shows_and_what_the_plot_means(fan, live, idle_session, wait):
    panel = live(*fan[1:]).answer
    assert panel.reason.text() == "97% sure"
    idle_session.select(covered := fan[2].objects[3])
    assert panel.reason.text() == f"97% sure · {covered.visible:.0%} shows"
    wait(lambda: "by PBTIs alone" in panel.legend.text())


def test_only_a_named_object_is_given_a_blur(fan):
    top = fan[2].objects[-1]
    named = replace(top, verdict=replace(top.verdict, blur=Blur("motion", 0.2)))
    first, second = overlays_of(replace(fan[2], objects=(named, replace(named, label=None))))
    assert (first.text, first.named, first.detail) == ("King of hearts", True, "motion 20%")
    assert (second.text, second.named, second.detail) == ("unknown", False, "")
