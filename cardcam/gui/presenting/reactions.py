"""What an event sets off besides the tally: the voice, and the server. Both have a switch in the Present menu."""

import threading
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import urlencode

from PySide6.QtCore import QObject, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QGuiApplication
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QMainWindow, QMenu, QSpinBox

from cardcam.errors import CardcamError
from cardcam.gui.announcer import Announcer
from cardcam.gui.session import Session
from cardcam.gui.tasks import post
from cardcam.gui.widgets import STRETCH, action, button, label, menu_text, row
from cardcam.presenting.speech import Speaker
from cardcam.recognition.events import Event

if TYPE_CHECKING:
    from cardcam.presenting.server import EventServer

USUAL_PORT = 8765


class Reactions(QObject):
    def __init__(self, window: QMainWindow, session: Session, announcer: Announcer) -> None:
        super().__init__(window)
        self.server: EventServer | None = None
        self._speaker: Speaker | None = None
        self._window, self._session, self._announcer = window, session, announcer
        self.speak = action(self, "S&peak names", self._set_speaking, "S", checked=False)
        self.serve = action(self, "Serve events and an &overlay…", self._switch_server, checked=False)
        self._badge = button("Serving", role="flat")
        self._menu = QMenu(self._badge)
        self._menu.aboutToShow.connect(self._fill_menu)
        self._badge.setMenu(self._menu)
        window.statusBar().addPermanentWidget(self._badge)
        self._badge.hide()
        announcer.happened.connect(self._react)
        session.closing.connect(self._close)
        if session.settings.now.speak:
            self._set_speaking(True)

    def adopt(self, server: "EventServer") -> None:
        self.server, keeper = server, self._session.keeper
        server.classes = lambda: keeper.kept.gallery
        server.publish(self._announcer.present)
        self.serve.setChecked(True)
        self._badge.setText(f"● Serving on port {server.port}      ")  # room for the menu's arrow
        self._badge.show()
        self._session.told.emit(f"The overlay is at {server.url} and the events at {server.url}events")

    def _react(self, events: list[Event]) -> None:
        if self.server:
            self.server.publish(events)
        if self._speaker and events:
            self._speaker.announce(events, self._session.gallery.title_of)

    def _set_speaking(self, on: bool) -> None:
        self._session.settings.remember(speak=on)
        self.speak.setChecked(on)
        if self._speaker:
            self._speaker.close()
        self._speaker = Speaker(lambda problem: post(self, partial(self._lose_voice, problem))) if on else None
        if self._speaker:
            self._speaker.announce(self._announcer.present, self._session.gallery.title_of)

    def _lose_voice(self, problem: str) -> None:
        if self._speaker:
            self._set_speaking(False)
            self._session.failed.emit(problem)

    def _switch_server(self, on: bool) -> None:
        self._stop_server()
        if on:
            ServeDialog(self._window, self).open()

    def _stop_server(self) -> None:
        if self.server:
            threading.Thread(target=self.server.close, name="cardcam server closing", daemon=True).start()
        self.server = None
        self.serve.setChecked(False)
        self._badge.hide()

    def _fill_menu(self) -> None:
        menu, url = self._menu, self.server.url if self.server else ""
        menu.clear()
        menu.addAction(action(menu, "Open the overlay page", partial(QDesktopServices.openUrl, QUrl(url))))
        zones = {f"Copy the address for {zone}": f"{url}?{urlencode({'zone': zone})}" for zone in self._session.zones}
        for text, address in {"Copy its address": url, **zones}.items():
            menu.addAction(action(menu, menu_text(text), partial(QGuiApplication.clipboard().setText, address)))
        menu.addAction(action(menu, "Stop serving", self._stop_server))

    def _close(self) -> None:
        self._stop_server()
        if self._speaker:
            self._speaker.close()
        self._speaker = None


class ServeDialog(QDialog):
    def __init__(self, window: QMainWindow, reactions: Reactions) -> None:
        super().__init__(window)
        self.setWindowTitle("Serve events and an overlay")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(460)
        self._reactions = reactions
        self.port = QSpinBox(minimum=1024, maximum=65535, value=USUAL_PORT)
        self.origins = QLineEdit(placeholderText="None. For example, http://localhost:8000")
        self.problem = label(role="warning", wrap=True)
        what = (
            "Gives OBS a page with the card's snapshot and name, and scripts a stream of events. "
            "Only this computer can connect, and no camera picture is served."
        )
        start = button("Start", self.accept, "primary")
        start.setDefault(True)
        form = QFormLayout(self, verticalSpacing=10)
        form.addRow(label(what, "muted", wrap=True))
        form.addRow("&Port", self.port)
        form.addRow("&Web pages let in", self.origins)
        form.addRow(self.problem)
        form.addRow(row(STRETCH, button("Cancel", self.reject), start))

    def accept(self) -> None:
        from cardcam.presenting.server import EventServer

        try:
            self._reactions.adopt(EventServer(self.port.value(), self.origins.text().replace(",", " ").split()))
        except CardcamError as error:
            self.problem.setText(str(error))
        else:
            super().accept()
