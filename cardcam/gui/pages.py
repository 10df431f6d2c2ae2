"""The window's pages. To add one, write a QWidget that takes the Session, and list it here."""

from importlib import import_module

from PySide6.QtWidgets import QStackedWidget, QWidget

from cardcam.gui.session import Session
from cardcam.gui.tasks import run_task

PAGES = {
    "Live": "cardcam.gui.live.page:LivePage",
    "Gallery": "cardcam.gui.gallery.page:GalleryPage",
    "Explain": "cardcam.gui.explain.page:ExplainPage",
    "Experiments": "cardcam.gui.experiments.page:ExperimentsPage",
    "Register": "cardcam.gui.experiments.register_page:RegisterPage",
}


class Pages(QStackedWidget):
    """A page is imported and built when it is first shown. Hidden pages live on, and should do no work per frame."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._built: dict[str, QWidget] = {}
        self._wanted = ""

    @property
    def title(self) -> str:
        """Of the page that was last asked for."""
        return self._wanted

    def page(self, title: str) -> QWidget:
        """Builds it if need be, at once."""
        if title not in self._built:
            module, _, name = PAGES[title].partition(":")
            self._built[title] = getattr(import_module(module), name)(self._session)
            self.addWidget(self._built[title])
        return self._built[title]

    def show_page(self, title: str) -> None:
        self._wanted = title
        if title in self._built:
            self._show_wanted(title)
        else:  # an import can take half a second
            module = PAGES[title].partition(":")[0]
            run_task(self, lambda _: import_module(module), lambda _: self._show_wanted(title))

    def _show_wanted(self, title: str) -> None:
        if title == self._wanted:
            self.setCurrentWidget(page := self.page(title))
            page.setFocus()
