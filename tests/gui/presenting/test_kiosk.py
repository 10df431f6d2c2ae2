import sys
from dataclasses import replace

import cv2
import numpy as np
from PySide6.QtCore import QRectF, QSizeF, Qt

from cardcam.gallery.attachments import Attachment
from cardcam.gallery.details import Details
from cardcam.gui.picture import from_qimage
from cardcam.gui.presenting.audience import RoomView
from cardcam.gui.presenting.kiosk import KioskDialog
from cardcam.gui.presenting.portraits import place_beside
from cardcam.gui.presenting.reactions import ServeDialog
from cardcam.imaging.geometry import filled
from cardcam.presenting.server import EventServer
from cardcam.sources.demo import art
from cardcam.sources.demo.table import PlacedCard
from cardcam.sources.source import Frame
from tests import layouts
from tests.gallery.samples import card_photo, encoded, save, wav


def test_the_kiosk_shows_the_snapshot_invites_retries_and_loops(window, session, table, wait, tmp_path, monkeypatch):
    monkeypatch.setattr("cardcam.gui.presenting.audience.INVITE_AFTER", 0)
    monkeypatch.setattr("cardcam.sources.capture.SLIDE_SECONDS", 0.01)
    monkeypatch.setattr("cardcam.gui.presenting.kiosk.REOPEN_AFTER", 50)
    presenter = window.presenter
    presenter.kiosk.set_on(True)
    view = presenter.full_screen.audience.view
    wait(lambda: view.portraits.shown)
    assert not view.inviting
    table.lay()
    wait(lambda: view.inviting and not view.portraits.shown)

    shown = []
    session.feed.taps.append(shown.append)
    session.feed.open(str(tmp_path / "slides"))
    wait(lambda: session.feed.status.phase == "failed")
    for name in "ab":
        save(tmp_path / "slides" / f"{name}.png", table.picture[:32, :32])
    wait(lambda: len([frame for frame in shown if frame and frame.source.endswith("a.png")]) > 2)
    presenter.full_screen.audience.close()
    assert not presenter.kiosk.on


def test_the_kiosk_tells_of_an_object_in_its_own_words_and_hides_the_unknown(
    window, session, table, command, shown, wait, monkeypatch
):
    played = []
    monkeypatch.setattr("cardcam.presenting.sounds.play", lambda content, progress: played.append(content))
    details = Details({"description": "<b>Old</b>"}, Attachment.of(encoded(card_photo(0))), Attachment.of(wav()))
    session.keeper.edit(lambda file, _: file.set_details({"QH": details}, "Describe"))
    command("The kiosk's")
    dialog = window.findChild(KioskDialog)
    dialog.title.setText("Playing cards")
    dialog.invitation.setText("Lay one down")
    dialog.accept()
    wait(lambda: session.gallery.by_name["QH"].fields)
    window.presenter.kiosk.set_on(True)
    audience = window.presenter.full_screen.audience
    assert (audience.title.text, audience.view.invitation) == ("Playing cards", "Lay one down")
    table.lay("KS", "QH")
    shown(None, "QH")
    wait(lambda: played and audience.placard.image)
    assert [each.text for each in audience.view.overlays if each.outlined] == ["QH"] and played == [wav()]
    assert audience.placard.isVisible() and audience.placard.shown.name == "QH"
    assert audience.placard.image.width() > audience.placard.image.height()
    window.presenter.kiosk.set_on(False)


def test_the_kiosk_hides_what_is_unknown_in_a_still_picture(window, session, table, shown, tmp_path):
    table.lay("KS", "QH")
    session.feed.open(str(save(tmp_path / "still.png", table.picture)))
    shown(None, "QH")
    window.presenter.kiosk.set_on(True)
    assert [each.text for each in window.presenter.full_screen.audience.view.overlays if each.outlined] == ["QH"]
    window.presenter.kiosk.set_on(False)


def test_no_stray_key_stops_the_kiosk(window, session, command, qtbot):
    command("&Guess first")
    window.presenter.kiosk.set_on(True)
    audience = window.presenter.full_screen.audience
    assert [each.text() for each in audience.actions()] == ["Leave full screen"]
    for target in (audience, window):
        with qtbot.waitActive(target):
            target.activateWindow()
        for key in (Qt.Key.Key_F, Qt.Key.Key_G, Qt.Key.Key_Period):
            qtbot.keyClick(target, key)
            assert not (session.frozen or session.answers_hidden)
    session.set_frozen(True)
    assert not session.frozen
    window.presenter.kiosk.set_on(False)


def test_a_snapshot_keeps_clear_of_the_cards():
    room, card, shape = QRectF(0, 0, 1000, 500), QRectF(400, 100, 200, 300), QSizeF(2, 3)
    neighbor = card.translated(250, 0)
    area, side = place_beside(card, shape, [card, neighbor], room, 1)
    assert side == -1 and area.right() < card.left() and room.contains(area)
    assert place_beside(card, shape, [card, neighbor, card.translated(-250, 0)], room, 1) is None


def test_serving_and_speaking_from_the_window(window, session, command, warning, wait, monkeypatch):
    reactions = window.presenter.reactions
    assert reactions.server is None
    command("Serve events")
    dialog = window.findChild(ServeDialog)
    with EventServer(0) as busy:
        dialog.port.setValue(busy.port)
        dialog.accept()
        assert "choose another port" in dialog.problem.text() and not reactions.serve.isChecked()
    dialog.accept()
    backlog = reactions.server.subscribe()
    wait(lambda: not backlog.empty())
    assert '"appeared", "label": "Alba"' in backlog.get()
    command("&Guess first")
    assert '"left"' in backlog.get_nowait()

    monkeypatch.setattr("cardcam.presenting.speech.VOICE", (sys.executable, "-c", ""))
    command("S&peak names")
    assert "No voice" in warning()
    assert not reactions.speak.isChecked() and not session.settings.now.speak


def test_in_the_kiosk_no_name_lies_on_a_card_that_is_unknown(idle_session, qtbot):
    cards = [PlacedCard(art.card("AH"), (470 + 170 * x, 125 + 235 * y), 160) for x in range(3) for y in range(3)]
    picture, result = layouts.told([replace(card, name="Ninetales") for card in cards])
    objects = [each if each.track == 4 else replace(each, label=None) for each in result.objects]
    idle_session.frame = Frame(np.zeros_like(picture), "table", 0, 0, moving=False)
    idle_session.result = replace(result, objects=tuple(objects))
    qtbot.addWidget(view := RoomView(idle_session))
    view.with_portraits = False
    view.resize(1280, 720)
    view.set_invitation("Show me a card")
    drawn = from_qimage(view.grab().toImage().scaled(1280, 720)).max(axis=2) > 60
    own = cv2.dilate(filled(cards[4].corners, drawn.shape), np.ones((19, 19))) > 0
    assert drawn[own].any() and not drawn[~own].any()
