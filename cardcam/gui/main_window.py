"""The frame around the pages: menus, page tabs, the source chooser and the status line."""

import sys
from functools import partial
from types import TracebackType

from PySide6.QtCore import QByteArray, QSize
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QFrame, QMainWindow, QMenu, QTabBar, QWidget

from cardcam.gui import theme
from cardcam.gui.choices import Memory
from cardcam.gui.pages import PAGES, Pages
from cardcam.gui.presenting.presenter import Presenter
from cardcam.gui.session import Session
from cardcam.gui.tasks import UNEXPECTED
from cardcam.gui.widgets import PADDING, STRETCH, action, column, row

MENUS = ("File", "Edit", "Source", "Enroll", "View", "Present", "Help")
FIRST_SIZE = QSize(1280, 720)


class MainWindow(QMainWindow):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        theme.apply(session.settings.now.theme)
        self.setWindowIcon(theme.icon("cardcam"))
        self._menus = {title: self.menuBar().addMenu(f"&{title}".replace("&Enroll", "E&nroll")) for title in MENUS}
        Memory(session)

        self.pages = Pages(session)
        self._tabs = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        self._tabs.setAccessibleName("Pages")
        self._tabs.setProperty("role", "pages")
        for number, title in enumerate(PAGES, 1):
            self._tabs.addTab(title)
            self.menu("View").addAction(action(self, title, partial(self.show_page, title), f"Ctrl+{number}"))
        self._tabs.currentChanged.connect(lambda index: self.pages.show_page(self._tabs.tabText(index)))
        self.pages.page("Live")

        header = QFrame()
        header.setProperty("role", "header")
        header.setLayout(parts := row(self._tabs, STRETCH))
        parts.setContentsMargins(PADDING, 0, PADDING, 0)
        body = QWidget()
        body.setLayout(column(header, self.pages, gap=0))
        self.setCentralWidget(body)
        self.presenter = Presenter(self, session, self.pages, self.menu("Present"))

        if not self.restoreGeometry(QByteArray.fromBase64(session.settings.now.geometry.encode())):
            self.resize(FIRST_SIZE.boundedTo(self.screen().availableSize()))

    def menu(self, title: str) -> QMenu:
        """One of `MENUS`. Help lists the shortcut of every action added to it."""
        return self._menus[title]

    def show_page(self, title: str) -> None:
        self._tabs.setCurrentIndex(list(PAGES).index(title))

    def report_fault(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        sys.__excepthook__(kind, error, trace)
        self.session.told.emit(UNEXPECTED)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.session.settings.remember(geometry=self.saveGeometry().toBase64().toStdString())
        self.session.close()
        super().closeEvent(event)
