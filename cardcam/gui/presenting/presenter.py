"""The Present menu, and what its entries do."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QBuffer, QEvent, QObject, QTimer, QUrl
from PySide6.QtGui import QDesktopServices, QImage
from PySide6.QtWidgets import QMainWindow, QMenu

from cardcam.gui import keys
from cardcam.gui.announcer import Announcer
from cardcam.gui.pages import Pages
from cardcam.gui.presenting.card_sheets import local_paper, write_cards
from cardcam.gui.presenting.files import SaveDialogs, dated, save
from cardcam.gui.presenting.full_screen import FullScreen
from cardcam.gui.presenting.kiosk import Kiosk, KioskDialog
from cardcam.gui.presenting.reactions import Reactions
from cardcam.gui.presenting.takes import AnnotatedVideo, Log, RawVideo, Take
from cardcam.gui.session import Session
from cardcam.gui.tasks import run_task
from cardcam.gui.widgets import action, button

VIDEO_KINDS = "Video (*.mp4)"
CLOCK_INTERVAL = 500  # milliseconds


class Presenter(QObject):
    def __init__(self, window: QMainWindow, session: Session, pages: Pages, menu: QMenu, announcer: Announcer) -> None:
        super().__init__(window)
        self.window, self.session = window, session
        self._dialogs = SaveDialogs()
        self.full_screen = FullScreen(window, session, pages)
        filling = action(self, "&Full screen", self.full_screen.set_on, keys.full_screen(), checked=False)
        self.full_screen.changed.connect(filling.setChecked)
        self.kiosk = Kiosk(session, self.full_screen, announcer)
        unattended = action(self, "&Kiosk", self.kiosk.set_on, checked=False)
        self.kiosk.changed.connect(unattended.setChecked)
        wording = action(self, "The kiosk's &words…", self._ask_for_words)
        self.reactions = reactions = Reactions(window, session, announcer)

        self._guessing = guessing = action(self, "&Guess first", session.set_answers_hidden, "G", checked=False)
        reveal = button("Answers hidden: press G", guessing.trigger, "flat")
        window.statusBar().addPermanentWidget(reveal)
        reveal.hide()
        guessing.toggled.connect(reveal.setVisible)
        self.kiosk.changed.connect(self._follow_kiosk)

        screenshot = action(self, "Save &screenshot…", self._ask_for_screenshot, "Ctrl+Shift+S")
        self.switches = (
            TakeSwitch(self, RawVideo, "Record &raw video…", "Ctrl+R", "Recording", "raw.mp4", VIDEO_KINDS),
            TakeSwitch(
                self,
                AnnotatedVideo,
                "Record &annotated video…",
                "Ctrl+Shift+R",
                "Recording labels",
                "annotated.mp4",
                VIDEO_KINDS,
            ),
            TakeSwitch(self, Log, "&Log recognitions to CSV…", "Ctrl+L", "Logging", "log.csv", "Table (*.csv)"),
        )
        takes = [switch.action for switch in self.switches]
        printing = action(self, "&Print demo cards…", self._ask_for_cards, "Ctrl+P")
        for group in (
            [filling, unattended, wording, guessing],
            [reactions.speak, reactions.serve],
            [screenshot, *takes],
            [printing],
        ):
            menu.addActions(group)
            menu.addSeparator()
        # Only the audience's window has this one: the main window has its own.
        freezing = action(self, "Freeze", lambda: session.set_frozen(not session.frozen), "F")
        self.full_screen.keys = [filling, guessing, reactions.speak, screenshot, *takes, freezing]
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The window stays open until every take is on disk, to its last frame."""
        if event.type() != QEvent.Type.Close:
            return False
        self.full_screen.set_on(False)
        for switch in self.switches:
            switch.stop()
        for take in self.session.findChildren(Take):
            if take.closing and take.closing.running:
                self.session.told.emit(f"Finishing {take.path.name}…")
                take.saved.connect(self.window.close)
                event.ignore()
                return True
        return False

    def ask(self, title: str, name: str, kinds: str, chosen: Callable[[Path], object]) -> None:
        """The dialog opens over the window that has the keyboard, where it cannot be hidden by a full screen."""
        audience = self.full_screen.audience
        self._dialogs.ask(
            audience if audience and audience.isActiveWindow() else self.window, title, name, kinds, chosen
        )

    def _follow_kiosk(self, on: bool) -> None:
        """Visitors always get their answers."""
        if on and self._guessing.isChecked():
            self._guessing.trigger()
        self._guessing.setEnabled(not on)

    def _ask_for_words(self) -> None:
        dialog = KioskDialog(self.window, self.session.settings)
        dialog.accepted.connect(self.kiosk.dress)
        dialog.open()

    def _ask_for_screenshot(self) -> None:
        """The screenshot is of the moment of the key press, and of what the room sees."""
        image = (self.full_screen.audience or self.window).grab().toImage()

        def write(path: Path) -> None:
            saved = f"Saved {path}"
            run_task(
                self,
                lambda _: save(path, _png(image)),
                lambda _: self.session.told.emit(saved),
                self.session.failed.emit,
            )

        self.ask("Save screenshot", dated("screenshot.png"), "Picture (*.png)", write)

    def _ask_for_cards(self) -> None:
        told, paper = self.session.told, local_paper()

        def show(path: Path) -> None:
            told.emit(f"Saved {path}. Print it at 100%, and cut along the gray lines.")
            QDesktopServices.openUrl(QUrl.fromLocalFile(path))

        def write(path: Path) -> None:
            run_task(
                self,
                lambda progress: write_cards(path, paper, progress=progress),
                lambda _: show(path),
                self.session.failed.emit,
                lambda done, total: told.emit(f"Drawing card {done + 1} of {total}…"),
            )

        self.ask("Save the demo cards for printing", "cardcam-cards.pdf", "PDF (*.pdf)", write)


class TakeSwitch(QObject):
    """A menu entry that starts and stops one kind of take, and a clock in the status line while it runs."""

    def __init__(
        self, presenter: Presenter, kind: type[Take], text: str, keys: str, doing: str, name: str, kinds: str
    ) -> None:
        super().__init__(presenter)
        self.take: Take | None = None
        self._session, self._kind, self._doing = presenter.session, kind, doing
        self.action = action(self, text, self._switch, keys, checked=False)
        self._ask: Callable[[], None] = lambda: presenter.ask(
            self.action.iconText().rstrip("…"), dated(name), kinds, self.start
        )
        self.clock = button(f"Stop {doing.lower()}", self.stop, "flat")
        self.clock.setToolTip(f"Stop ({keys})")
        presenter.window.statusBar().addPermanentWidget(self.clock)
        self._ticker = QTimer(self, interval=CLOCK_INTERVAL)
        self._ticker.timeout.connect(self._show_state)
        self._show_state()

    def start(self, path: Path) -> None:
        with suppress(OSError):  # either one is no file
            if path.samefile(self._session.feed.spec):
                self._session.failed.emit(f"{path.name} is the source that is playing; choose another name.")
                return
        self.take = self._kind(self._session, path)
        self.take.ended.connect(self._show_state)
        self._show_state()

    def stop(self) -> None:
        if self.take:
            self.take.stop()

    def _switch(self, on: bool) -> None:
        if on:
            self._ask()
        else:
            self.stop()
        self._show_state()

    def _show_state(self) -> None:
        running = bool(self.take and self.take.running)
        self.action.setChecked(running)
        self.clock.setVisible(running)
        self._ticker.stop()
        if self.take and running:
            self._ticker.start()
            minutes, seconds = divmod(int(time.monotonic() - self.take.started), 60)
            self.clock.setText(f"● {self._doing} {minutes}:{seconds:02}")


def _png(image: QImage) -> bytes:
    memory = QBuffer()
    image.save(memory, "PNG")  # type: ignore[call-overload]  # the stubs ask for bytes, which Qt refuses
    return bytes(memory.data().data())
