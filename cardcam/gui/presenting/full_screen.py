"""Fill a second display if there is one, and else this one."""

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QAction, QGuiApplication, QScreen
from PySide6.QtWidgets import QMainWindow, QWidget

from cardcam.gui import keys
from cardcam.gui.pages import Pages
from cardcam.gui.presenting.audience import Audience
from cardcam.gui.session import Session
from cardcam.gui.widgets import action

# The others are the presenter's own business: while one is open, the room keeps the picture.
PAGES_FOR_THE_ROOM = ("Explain", "Experiments")


class FullScreen(QObject):
    changed = Signal(bool)

    def __init__(self, window: QMainWindow, session: Session, pages: Pages) -> None:
        super().__init__(window)
        self.audience: Audience | None = None
        self.keys: list[QAction] = []
        """The actions whose shortcuts work while the audience's window has the keyboard."""
        self.lasting = False
        """Whether it shows only the picture, obeys no key but Esc, and goes on when a display is lost."""
        self._window, self._session, self._pages = window, session, pages
        self._leave = action(self, "Leave full screen", lambda: self.set_on(False), "Esc")
        pages.currentChanged.connect(self._follow_page)
        app = QGuiApplication.instance()
        assert isinstance(app, QGuiApplication)
        app.screenRemoved.connect(self._screen_removed)

    @property
    def on(self) -> bool:
        return self.audience is not None or self._window.isFullScreen()

    def set_on(self, on: bool) -> None:
        if on and not self.on:
            self._enter()
        elif not on:
            audience, self.audience = self.audience, None
            if audience:
                audience.close()
            self._window.removeAction(self._leave)
            self._window.setWindowState(self._window.windowState() & ~Qt.WindowState.WindowFullScreen)
        if self.audience:
            for key in self.keys:
                (self.audience.removeAction if self.lasting else self.audience.addAction)(key)
        self.changed.emit(on)

    def _enter(self) -> None:
        here = self._window.screen()
        other = next((screen for screen in QGuiApplication.screens() if screen is not here), None)
        if other is None and self._page_for_the_room():
            # A copy of a page cannot be operated, and there is no other display to do that on.
            self._window.addAction(self._leave)
            self._window.setWindowState(self._window.windowState() | Qt.WindowState.WindowFullScreen)
            return
        self.audience = Audience(self._session, self._window)
        self.audience.addAction(self._leave)
        self.audience.closed.connect(lambda: self.set_on(False))
        self.audience.setWindowFlag(Qt.WindowType.WindowDoesNotAcceptFocus, other is not None)
        self._follow_page()
        self.audience.show_on(other or here)
        if other:
            self._window.activateWindow()
            self._session.told.emit(f"Presenting on the other display. {keys.shown(keys.full_screen())} ends it.")
        else:
            self.audience.activateWindow()
            self.audience.tell("Esc leaves full screen" + " · F freezes · G hides the answers" * (not self.lasting))

    def _page_for_the_room(self) -> QWidget | None:
        return self._pages.currentWidget() if self._pages.title in PAGES_FOR_THE_ROOM and not self.lasting else None

    def _follow_page(self) -> None:
        if self.audience:
            self.audience.show_page(self._page_for_the_room())

    def _screen_removed(self, screen: QScreen) -> None:
        """The system would move the audience's window over the controls."""
        if self.audience and self.lasting:
            self.audience.show_on(QGuiApplication.screens()[-1])
        elif self.audience:
            self.set_on(False)
