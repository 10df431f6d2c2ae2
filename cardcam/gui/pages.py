"""The window's pages. To add one, write a QWidget that takes the Session, and list it here."""

from functools import partial
from importlib import import_module

from PySide6.QtWidgets import QStackedWidget, QWidget

from cardcam.gui.session import Session
from cardcam.gui.time_slicing import in_steps

PAGES = {
    "Live": "cardcam.gui.live.page:LivePage",
    "Gallery": "cardcam.gui.gallery.page:GalleryPage",
    "Explain": "cardcam.gui.explain.page:ExplainPage",
    "Experiments": "cardcam.gui.experiments.page:ExperimentsPage",
}


class Pages(QStackedWidget):
    """A page is imported and built when it is first shown. Hidden pages live on, and should do no work per frame."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._built: dict[str, QWidget] = {}
        self._wanted = ""
        self._wings = QWidget()  # holds the pages that are not yet styled, outside the window
        self.destroyed.connect(self._wings.deleteLater)
        self._curtain = QWidget()  # stands in while a page is made ready

    @property
    def title(self) -> str:
        """Of the page that was last asked for."""
        return self._wanted

    def page(self, title: str) -> QWidget:
        """Builds it if need be, at once."""
        if self.indexOf(page := self._build(title)) < 0:
            self.addWidget(page)
        return page

    def show_page(self, title: str) -> None:
        self._wanted = title
        if title in self._built and self.indexOf(self._built[title]) >= 0:
            self._show_wanted(title)
        else:  # importing, building, styling and showing each take a while
            steps = (self._close_curtain, self._build, self.page, self._show_wanted)
            in_steps(self, *(partial(step, title) for step in steps))

    def set_aside(self, title: str) -> None:
        """Restyling all pages at once would stall the window, so a hidden one waits until it is shown."""
        page = self._built.get(title)
        if page and title != "Live" and page is not self.currentWidget():  # the menus act on Live from every page
            self.removeWidget(page)
            page.setParent(self._wings)

    def _close_curtain(self, title: str) -> None:
        """The page that is leaving stops drawing and computing."""
        if title == self._wanted:
            self.addWidget(self._curtain)
            self.setCurrentWidget(self._curtain)

    def _build(self, title: str) -> QWidget:
        if title not in self._built:
            module, _, name = PAGES[title].partition(":")
            self._built[title] = getattr(import_module(module), name)(self._session)
            self._built[title].resize(self.size())
            self._built[title].setParent(self._wings)
        return self._built[title]

    def _show_wanted(self, title: str) -> None:
        if title == self._wanted:
            self.setCurrentWidget(page := self.page(title))
            page.setFocus()
