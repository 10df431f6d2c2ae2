import sys

from PySide6.QtCore import QRectF, QSizeF

from cardcam.gui.presenting.portraits import place_beside
from cardcam.gui.presenting.reactions import ServeDialog
from cardcam.presenting.server import EventServer
from tests.gallery.samples import save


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
