"""Full screen with nobody at the keyboard: recordings loop, nothing stays frozen, and a lost source is opened again."""

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QWidget

from cardcam.gallery.model import MAX_NAME_LENGTH
from cardcam.gui.announcer import Announcer
from cardcam.gui.presenting.full_screen import FullScreen
from cardcam.gui.presenting.player import Player
from cardcam.gui.session import Session
from cardcam.gui.settings import Settings
from cardcam.gui.widgets import STRETCH, button, row
from cardcam.recognition.events import Event

REOPEN_AFTER = 5000  # milliseconds; cameras and streams also reconnect by themselves, sooner
READING_TIME = 20_000  # milliseconds for which an object's text outlasts it
INVITATION = "Show me a card"


class Kiosk(QObject):
    changed = Signal(bool)

    def __init__(self, session: Session, full_screen: FullScreen, announcer: Announcer) -> None:
        super().__init__(full_screen)
        self.on = False
        self._session, self._feed, self._full_screen, self._announcer = session, session.feed, full_screen, announcer
        self._player = Player(session)
        self._label: str | None = None
        self._reopening = QTimer(self, singleShot=True)
        self._reopening.timeout.connect(lambda: self._feed.open(self._feed.spec))
        self._reading = QTimer(self, singleShot=True)
        self._reading.timeout.connect(lambda: self._tell_of(None))
        session.feed.changed.connect(self._keep_playing)
        session.gallery_changed.connect(self.dress)
        full_screen.changed.connect(self._follow_screen)
        announcer.happened.connect(self._react)

    def set_on(self, on: bool) -> None:
        self.on, self._label = on, None
        self._full_screen.lasting = on
        self._full_screen.set_on(on)
        self._player.stop()
        self._keep_playing()
        self.changed.emit(on)
        self._follow_objects()

    def dress(self) -> None:
        """Give the audience's window the kiosk's words, and a placard if any class has something to put there."""
        if audience := self._full_screen.audience:
            settings, classes = self._session.settings.now, self._session.gallery.classes
            audience.set_title(settings.kiosk_title * self.on)
            audience.view.set_invitation((settings.kiosk_invitation or INVITATION) * self.on)
            audience.set_placard(
                self.on and any(each.details.picture or each.details.get("description") for each in classes)
            )
            self._tell_of(self._label)

    def _follow_screen(self, full: bool) -> None:
        if self.on and not full:
            self.set_on(False)
        else:
            self.dress()

    def _react(self, events: list[Event]) -> None:
        if self.on and (named := [event for event in events if event.label]):
            self._follow_objects()
            arrived = [event.label or "" for event in named if event.kind == "appeared" and not event.again]
            if arrived and (enrolled := self._session.gallery.by_name.get(arrived[-1])):
                self._player.play(enrolled.details.sound)

    def _follow_objects(self) -> None:
        self._reading.stop()
        if labels := [event.label for event in self._announcer.present if event.label]:
            self._tell_of(labels[-1])
        else:
            self._reading.start(READING_TIME)

    def _tell_of(self, label: str | None) -> None:
        self._label = label
        if audience := self._full_screen.audience:
            audience.placard.show_class(self._session.gallery.by_name.get(label or ""))

    def _keep_playing(self) -> None:
        feed = self._feed
        self._reopening.stop()
        if not self.on:
            return
        cannot_rewind = feed.status.phase == "ended" and not feed.length
        if feed.can_reopen and (cannot_rewind or feed.status.phase == "failed"):
            self._reopening.start(0 if cannot_rewind else REOPEN_AFTER)
        elif feed.source is not None and feed.paused and feed.length != 1 and not cannot_rewind:
            feed.set_paused(False)


class KioskDialog(QDialog):
    def __init__(self, window: QWidget, settings: Settings) -> None:
        super().__init__(window)
        self.setWindowTitle("The kiosk's words")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(460)
        self._settings = settings
        self.title = QLineEdit(settings.now.kiosk_title, placeholderText="None", maxLength=MAX_NAME_LENGTH)
        self.invitation = QLineEdit(
            settings.now.kiosk_invitation, placeholderText=INVITATION, maxLength=MAX_NAME_LENGTH
        )
        keep = button("OK", self.accept, "primary")
        keep.setDefault(True)
        form = QFormLayout(self, verticalSpacing=10)
        form.addRow("&Title", self.title)
        form.addRow("&Invitation", self.invitation)
        form.addRow(row(STRETCH, button("Cancel", self.reject), keep))

    def accept(self) -> None:
        self._settings.remember(kiosk_title=self.title.text().strip(), kiosk_invitation=self.invitation.text().strip())
        super().accept()
