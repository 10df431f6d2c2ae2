"""What the Source, Enroll, Tally, View and Help menus hold. The commands themselves belong to their panels."""

from collections.abc import Sequence

from PySide6.QtGui import QAction, QActionGroup, QGuiApplication
from PySide6.QtWidgets import QMenu, QWidget

from cardcam.gui import help, theme
from cardcam.gui.live.page import LivePage
from cardcam.gui.manual import Manual
from cardcam.gui.settings import Settings
from cardcam.gui.source.chooser import SourceChooser
from cardcam.gui.widgets import action

TITLES = ("&File", "&Edit", "&Source", "E&nroll", "&Tally", "&View", "&Present", "&Help")


def fill(window: QWidget, menus: dict[str, QMenu], sources: SourceChooser, live: LivePage, settings: Settings) -> None:
    quit_ = action(window, "Quit", window.close, "Ctrl+Q")
    quit_.setMenuRole(QAction.MenuRole.QuitRole)
    _add(menus["File"], [quit_])
    _add(
        menus["Source"],
        [sources.use_camera, sources.choices.menuAction(), *sources.openers],
        [live.transport.freeze, *live.transport.steps],
        [live.region, live.mirror, live.camera_controls, live.guide],
        [live.zones.add, live.zones.removal.menuAction()],
    )
    enrolling = live.enrolling
    _add(
        menus["Enroll"],
        [enrolling.enroll, enrolling.enroll_all, enrolling.correct],
        [enrolling.hands_free],
        [enrolling.turn, enrolling.another_side.add, enrolling.download],
    )
    tally = live.tally
    _add(
        menus["Tally"],
        [tally.count, tally.count_all, tally.lock, tally.chime],
        [tally.undo, tally.clear],
        [tally.copy, tally.moxfield, tally.export],
    )
    _add(menus["View"], ThemeChoices(window, settings).actions())
    shortcuts = action(window, "Keyboard shortcuts", lambda: help.show_shortcuts(window, menus), "F1")
    manual = action(window, "Manual", lambda: Manual(window).show(), "Shift+F1")
    _add(menus["Help"], [manual, shortcuts, action(window, "About cardcam", lambda: help.show_about(window))])


def _add(menu: QMenu, *groups: Sequence[QAction]) -> None:
    for group in groups:
        if not menu.isEmpty():
            menu.addSeparator()
        menu.addActions(group)


class ThemeChoices(QActionGroup):
    def __init__(self, parent: QWidget, settings: Settings) -> None:
        super().__init__(parent)
        self._settings = settings
        for choice in theme.CHOICES:
            entry = QAction(f"{choice.title()} theme", self, checkable=True, checked=choice == settings.now.theme)
            entry.setData(choice)
        self.triggered.connect(self._choose)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply)

    def _choose(self, chosen: QAction) -> None:
        self._settings.remember(theme=chosen.data())
        self._apply()

    def _apply(self) -> None:
        theme.apply(self._settings.now.theme)
