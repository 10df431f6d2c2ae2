import numpy as np
import pytest
from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QComboBox,
    QDialog,
    QHeaderView,
    QInputDialog,
    QLabel,
    QMenu,
    QSlider,
)

from cardcam.enrolling.transfer import snapshot_of
from cardcam.gui import theme
from cardcam.gui.live.distance_plot import DistancePlot, ranking, ticks
from cardcam.gui.live.method_chooser import OptionsDialog
from cardcam.recognition.recognizer import Recognizer
from cardcam.recognition.result import Verdict
from cardcam.sources.demo.art import PICTURE_NAMES

FIRST, SECOND, THIRD, *_, STRANGER = PICTURE_NAMES


def test_overlay_plot_strip_and_status_follow_the_card(window, table, shown, wait):
    live = window.live
    table.lay("QH")
    shown("QH")
    wait(lambda: [row.name for row in live.answer.plot.rows[:1]] == ["QH"])
    assert [overlay.text for overlay in live.stage.overlays] == ["QH"]
    assert (live.answer.answer.text(), live.strip.marked) == ("QH", {"QH"})
    assert live.answer.plot.rows[0].won

    window.session.set_answers_hidden(True)
    wait(lambda: not live.answer.plot.rows)
    assert (live.stage.overlays[0].text, live.answer.answer.text(), live.strip.marked) == ("?", "?", set())

    table.lay()
    wait(lambda: window.status.message.text() == "No object")
    assert not live.stage.overlays


def test_click_and_tab_select_whether_or_not_the_preview_is_mirrored(window, session, table, shown, press, qtbot):
    stage = window.live.stage
    table.lay(FIRST, SECOND, THIRD)
    shown(FIRST, SECOND, THIRD)
    left = QPoint(round(stage.picture_rect().left() + stage.picture_rect().width() / 6), stage.height() // 2)
    for order in ([FIRST, SECOND, THIRD, FIRST], [THIRD, SECOND, FIRST, THIRD]):
        qtbot.mouseClick(stage, Qt.MouseButton.LeftButton, pos=left)
        for name in order:
            assert session.selected.label == name
            press(Qt.Key.Key_Tab)
        press("m")
        shown(FIRST, SECOND, THIRD)
        assert session.frame.picture is table.picture


def test_a_dragged_region_reaches_the_recognizer_in_the_picture_s_pixels(window, press, qtbot, wait, monkeypatch):
    stage = window.live.stage
    regions, recognize = [None], Recognizer.recognize
    monkeypatch.setattr(Recognizer, "recognize", lambda *a, region, **_: regions.append(region) or recognize(*a))
    press("m")
    press("r")
    start, end = (stage.to_screen().map(QPointF(*point)).toPoint() for point in ((320, 10), (630, 350)))
    qtbot.mousePress(stage, Qt.MouseButton.LeftButton, pos=start)
    qtbot.mouseRelease(stage, Qt.MouseButton.LeftButton, pos=end)
    wait(lambda: regions[-1])
    assert regions[-1] == pytest.approx((320, 10, 310, 340), abs=3)
    press("r")
    wait(lambda: regions[-1] is None)


def test_a_frozen_picture_is_read_again_only_after_an_edit(window, session, shown, press, at_rest, qtbot):
    press("f")
    at_rest()
    with qtbot.assertNotEmitted(session.read, wait=200):
        frame = session.frame
    session.keeper.edit(lambda file, _: file.rename(FIRST, "renamed"))
    shown("renamed")
    assert session.frame is frame


def test_a_method_and_its_options_are_chosen_live(window, session, wait):
    chooser = window.live.answer.method
    chooser.methods.textActivated.emit("pbti")
    assert session.result is None
    wait(lambda: session.result and session.result.method == "pbti" and chooser.options_button.isEnabled())
    chooser.options_button.click()
    dialog = chooser.findChild(OptionsDialog)
    assert dialog.invariants.isVisible()
    assert not dialog.strength.isVisible()
    dialog.invariants.setValue(10)
    wait(lambda: session.recognizer and session.recognizer.options.invariants == 10)
    dialog.accept()


def test_advice_reaches_the_status_line(window, wait, monkeypatch):
    monkeypatch.setattr("cardcam.recognition.recognizer._advice", lambda *_: "too bright")
    wait(lambda: window.status.message.text() == "Too bright")


def test_the_plot_draws_only_the_best_rows_of_a_huge_gallery(qtbot):
    names = [f"card {number}" for number in range(10_000)]
    distances, pbti = np.linspace(1, 0.7, 10_000), np.linspace(1, 0.2, 10_000)
    distances[[7, 5]] = 0.1, 0.6
    qtbot.addWidget(plot := DistancePlot())
    plot.resize(300, 300)
    plot.show_verdict(Verdict(distances, 0.3, 1.0, True, pbti_distances=pbti), names)
    assert plot.rows[:3] == [
        ("card 7", 0.1, pbti[7], True),
        ("card 5", 0.6, pbti[5], False),
        ("card 9999", 0.7, 0.2, False),
    ]
    assert len(plot.rows) < 20
    painted = plot.grab().toImage()
    lengths = [
        sum(painted.pixelColor(x, y).name() == color.lower() for x in range(painted.width()))
        for y, color in ((12, theme.colors().accent), (35, theme.colors().bar))
    ]
    assert lengths[1] / lengths[0] == pytest.approx(6, rel=0.1)


@pytest.mark.parametrize(("end", "shown"), [(1, "0.2 0.4 0.6 0.8"), (0.03, "0.01 0.02"), (170, "50 100 150")])
def test_the_plots_axis_has_a_few_round_numbers(end, shown):
    assert " ".join(f"{tick:g}" for tick in ticks(end)) == shown


def test_controls_are_named_and_shortcuts_are_listed_and_unique(window, command):
    window.pages.page("Gallery")
    for kind in (QAbstractButton, QAbstractItemView, QComboBox, QSlider):
        for page in (window.live, window.pages.page("Gallery"), window.sources):
            ours = [each for each in page.findChildren(kind) if not isinstance(each, QHeaderView)]
            ours = [each for each in ours if each.window() is window and each.focusPolicy() != Qt.FocusPolicy.NoFocus]
            assert all(each.accessibleName() for each in ours)
    menus = [child for child in window.menuBar().children() if isinstance(child, QMenu)]
    keys = [entry.shortcut().toString() for menu in menus for entry in menu.actions()]
    keys = [key for key in keys if key]
    assert len(keys) == len(set(keys))
    command("Keyboard shortcuts")
    listed = [each.text() for each in window.findChild(QDialog).findChildren(QLabel)]
    assert {"Enroll object", "Space", "Freeze"} <= set(listed)
    window.findChild(QDialog).close()


def test_the_picture_goes_on_after_a_change_of_theme(window, wait, request):
    painted = []

    class Watch(QObject):
        def eventFilter(self, watched, event):
            if event.type() == QEvent.Type.Paint:
                painted.append(theme.colors())
            return False

    request.addfinalizer(lambda: theme.apply("light"))
    window.live.stage.installEventFilter(Watch(window))
    window.update()
    theme.apply("dark")
    wait(lambda: painted.count(theme.DARK) > 3)
    assert theme.DARK.panel in window.styleSheet()


def test_text_can_be_read_in_both_themes():
    def luminance(color):
        channels = np.array(list(bytes.fromhex(color[1:]))) / 255
        return ((channels + 0.055) / 1.055) ** 2.4 @ (0.2126, 0.7152, 0.0722) + 0.05

    for colors in (theme.LIGHT, theme.DARK):
        inks = (colors.text, colors.muted, colors.warning, colors.accent)
        pairs = [(ink, paper) for ink in inks for paper in (colors.panel, colors.window)]
        for pair in [*pairs, (colors.on_accent, colors.accent)]:
            assert max(map(luminance, pair)) / min(map(luminance, pair)) >= 4.5, pair


@pytest.mark.parametrize(("first", "count", "classes"), [(0, 3, [3, 1, 2]), (2, 2, [2, 4]), (3, 9, [4, 0])])
def test_the_plot_ranks_only_the_rows_in_view_with_the_answer_first(first, count, classes):
    verdict = Verdict(np.array([0.9, 0.1, 0.3, 0.2, 0.3]), 0.5, 1.0, True, favorite=3)
    assert ranking(verdict, first, count).tolist() == classes


def test_a_screen_reader_hears_the_answer_and_every_other_label_as_it_is_shown(window, session, wait):
    wait(lambda: any(each.text() == session.selected.label for each in window.findChildren(QLabel)))
    labels = [each for each in window.findChildren(QLabel) if each.accessibleName()]
    assert [(each.accessibleName(), each.text()) for each in labels if each.pixmap().isNull()] == []


def test_a_zone_is_drawn_named_remembered_and_removed(window, session, command, qtbot, wait):
    stage = window.live.stage
    command("Add a zone")
    area = stage.picture_rect().toRect().adjusted(60, 10, -60, -10)
    qtbot.mousePress(stage, Qt.MouseButton.LeftButton, pos=area.topLeft())
    qtbot.mouseRelease(stage, Qt.MouseButton.LeftButton, pos=area.bottomRight())
    dialog = window.findChild(QInputDialog)
    dialog.setTextValue("<b>mine")
    dialog.accept()
    wait(lambda: [event.zone for event in window.live.announcer.present] == ["<b>mine"])
    assert window.live.side.guest is None and session.settings.now.zones[0].startswith("<b>mine=0.")
    window.live.zones.removal.aboutToShow.emit()
    window.live.zones.removal.actions()[0].trigger()
    wait(lambda: [event.zone for event in window.live.announcer.present] == [None])


def test_an_empty_gallery_gets_first_steps_in_place_of_distances(window, session, wait):
    panel = window.live.answer
    assert panel.method.isVisible() and not panel.first_steps.isVisible()
    session.keeper.edit(lambda file, _: file.remove(*file.gallery.names))
    wait(panel.first_steps.isVisible)
    assert not panel.method.isVisible()


def test_the_strip_widens_to_hold_a_name(window, session, wait):
    strip = window.live.strip
    session.keeper.edit(lambda file, _: file.rename(FIRST, "my headphones"))
    wait(lambda: "my headphones" in strip.captions)
    assert strip.visualRect(strip.model().index(0)).width() > strip.fontMetrics().horizontalAdvance("my headphones") + 6


def test_only_a_deck_of_playing_cards_is_shown_with_suits(window, session, table, shown, wait):
    assert session.gallery.title_of("QH") == "QH"
    for old, new in zip(PICTURE_NAMES, ("AS", "2c", "10D", "3♥"), strict=False):
        session.keeper.edit(lambda file, _, old=old, new=new: file.rename(old, new))
    wait(lambda: "3♥" in session.gallery.names)
    shown("AS")
    live = window.live
    wait(lambda: [row.name for row in live.answer.plot.rows[:1]] == ["A♠"])
    assert (live.stage.overlays[0].text, live.answer.answer.text()) == ("A♠", "A♠")
    assert [live.strip.text_at(row) for row in range(5)] == ["A♠", "2♣", "10♦", "3♥", "Q♥"]


def test_pbti_on_symmetric_cards_says_why_it_fails_and_offers_tiles(window, session, table, shown, wait):
    hint = window.live.answer.hint
    table.lay("KS")
    king = snapshot_of(table.picture)
    session.keeper.edit(lambda file, _: (file.remove(*PICTURE_NAMES[:4]), file.add("KS", king)))
    session.trainer.set_method("pbti")
    wait(hint.isVisible)
    assert "upside down" in hint.reason.text()
    hint.tiles.click()
    shown("KS")
    assert session.result.method == "pbti-tiles" and not hint.isVisible()
