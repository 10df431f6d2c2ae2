"""The frame around the pages: menus, page tabs, the source chooser and the status line."""

import sys
from functools import partial
from types import TracebackType

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFrame, QMainWindow, QMenu, QTabBar, QWidget

from cardcam.gui import menus, theme
from cardcam.gui.choices import Memory
from cardcam.gui.dialogs import warn
from cardcam.gui.gallery.class_list import ClassList
from cardcam.gui.gallery.commands import GalleryCommands, local_paths
from cardcam.gui.live.page import LivePage
from cardcam.gui.pages import PAGES, Pages
from cardcam.gui.presenting.presenter import Presenter
from cardcam.gui.session import Session
from cardcam.gui.source.chooser import SourceChooser
from cardcam.gui.status_line import StatusLine
from cardcam.gui.tasks import UNEXPECTED
from cardcam.gui.widgets import PADDING, ElidedLabel, action, column, row, tooltip_text
from cardcam.wording import counted

FIRST_SIZE = QSize(1280, 760)
TITLE_BAR = 40  # pixels, at most


class MainWindow(QMainWindow):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        theme.apply(session.settings.now.theme)
        themed = theme.Themed(self)
        self.setWindowIcon(theme.icon("cardcam"))
        self._menus = {title.replace("&", ""): self.menuBar().addMenu(title) for title in menus.TITLES}
        Memory(session)

        self.pages = Pages(session)
        themed.preparations = [partial(self.pages.set_aside, title) for title in PAGES]
        self._tabs = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        self._tabs.setAccessibleName("Pages")
        self._tabs.setProperty("role", "pages")
        for number, title in enumerate(PAGES, 1):
            self._tabs.addTab(title)
            self.menu("View").addAction(action(self, title, partial(self.show_page, title), f"Ctrl+{number}"))
        self._tabs.currentChanged.connect(lambda index: self.pages.show_page(self._tabs.tabText(index)))
        live = self.pages.page("Live")
        assert isinstance(live, LivePage)
        self.live, self.sources, self.status = live, SourceChooser(session), StatusLine(session)
        self.galleries = GalleryCommands(session, self, self.menu("File"), self.menu("Edit"))
        menus.fill(self, self._menus, self.sources, live, session.settings)
        self._gallery_title = ElidedLabel(role="muted")
        self._gallery_title.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)

        header = QFrame()
        header.setProperty("role", "header")
        header.setLayout(parts := row(self._tabs, self._gallery_title, self.sources, gap=PADDING))
        parts.setStretchFactor(self._gallery_title, 1)
        parts.setContentsMargins(PADDING, 0, PADDING, 0)
        body = QWidget()
        body.setLayout(column(header, self.pages, gap=0))
        self.setCentralWidget(body)
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        live.setFocus()

        live.side.wanted.connect(partial(self.show_page, "Live"))
        self.sources.first_camera_opened.connect(live.guide.trigger)
        self.galleries.picture_given.connect(live.enrolling.name_picture)
        session.failed.connect(self._warn)
        session.keeper.changed.connect(self._show_title)
        self._show_title()
        self.presenter = Presenter(self, session, self.pages, self.menu("Present"), live.announcer)

        if not self.restoreGeometry(QByteArray.fromBase64(session.settings.now.geometry.encode())):
            self.resize(FIRST_SIZE.boundedTo(room := self.screen().availableSize()))
            if room.width() <= FIRST_SIZE.width() or room.height() <= FIRST_SIZE.height() + TITLE_BAR:
                self.setWindowState(Qt.WindowState.WindowMaximized)

    def menu(self, title: str) -> QMenu:
        """Such as "Present". Help lists the shortcut of every action added to it."""
        return self._menus[title]

    def show_page(self, title: str) -> None:
        self._tabs.setCurrentIndex(list(PAGES).index(title))

    def report_fault(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        sys.__excepthook__(kind, error, trace)
        self.session.told.emit(UNEXPECTED)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if local_paths(event.mimeData()) or event.mimeData().hasImage():
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        """Pictures dropped on a class join it."""
        place = self.mapToGlobal(event.position().toPoint())
        names = (classes.name_at(place) for classes in self.findChildren(ClassList) if classes.isVisible())
        self.galleries.receive(event.mimeData(), next(filter(None, names), None))
        event.setDropAction(Qt.DropAction.CopyAction)  # on a move, the file manager would delete the originals
        event.accept()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.session.settings.remember(geometry=self.saveGeometry().toBase64().toStdString())
        self.session.close()
        super().closeEvent(event)

    def _warn(self, problem: str) -> None:
        warn(self, problem)

    def _show_title(self) -> None:
        kept = self.session.keeper.kept
        self.setWindowTitle(f"{kept.title} – cardcam".replace("[*]", "[*][*]"))
        self._gallery_title.setText(
            f"{kept.title} · {counted(len(kept.gallery.classes), 'class')}" if kept.path else ""
        )
        self._gallery_title.setToolTip(tooltip_text(str(kept.path or "")))
