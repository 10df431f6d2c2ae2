"""What every tab of the Explain page offers the page."""

import html
from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QMouseEvent
from PySide6.QtWidgets import QLabel, QLayout, QMenu, QWidget

from cardcam.gui.explain.exhibit import Exhibit, exportable
from cardcam.gui.explain.figure import HIDDEN_NAME, PictureFigure, short
from cardcam.gui.figure_menu import add_exports, popup
from cardcam.gui.widgets import action
from cardcam.progress import Progress
from cardcam.teaching.lab.ranking import Place
from cardcam.teaching.lab.trial import Trial
from cardcam.teaching.lab.verification import Verification, decision

Job = Callable[[Trial, Progress], Any]

SYMMETRIC = "symmetric: lesson 5"
"""Why the invariants say so little about this object."""


class Topic(QWidget):
    changed = Signal()
    """One of its own controls moved, so its job must run again."""
    rearranged = Signal()
    """A figure was enlarged, or the others came back."""

    title: str
    pace = 0.08
    """Seconds, at the least, that it stays with one frame of a moving source."""

    def __init__(self) -> None:
        super().__init__()
        self.answers_hidden = False
        self.spelled: Callable[[str], str] = str
        """How the gallery on show spells its names."""
        self.enlarged: Exhibit | None = None
        self._set_aside: list[QWidget] = []

    def job(self) -> Job:
        """The work for the present state of its controls. It runs on another thread and touches no widget."""
        raise NotImplementedError

    def present(self, outcome: Any) -> None:
        """Show what the job returned."""
        raise NotImplementedError

    def named(self, name: str) -> str:
        """A class's name, as far as it may be shown."""
        return HIDDEN_NAME if self.answers_hidden else short(self.spelled(name))

    def standing(self, places: list[Place]) -> str:
        """How the class in question fares in a ranking."""
        if not places:
            return ""
        first = self.named(places[0].name)
        if not places[0].own:
            return f"misled: {first} is nearest"
        return f"{first} leads by {places[1].distance - places[0].distance:.2f}" if places[1:] else "the only class"

    def decided(self, checked: Verification) -> str:
        """The answer and its reason, as far as they may be shown."""
        return (
            "The decision is hidden." if self.answers_hidden else decision(checked.verdict, self.named(checked.nearest))
        )

    def enlarge(self, exhibit: Exhibit | None) -> None:
        """Give one figure the whole tab. With None, the others come back."""
        for widget in self._set_aside:
            widget.show()
        self.enlarged, self._set_aside = exhibit, []
        kept: QWidget | None = exhibit
        while kept and kept is not self and (parent := kept.parentWidget()):
            siblings = parent.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
            self._set_aside += [each for each in siblings if each is not kept and not each.isWindow()]
            kept = parent
        for widget in self._set_aside:
            widget.hide()
        self.rearranged.emit()

    def list_figures(self, menu: QMenu) -> None:
        for exhibit in self.findChildren(Exhibit):
            if exhibit.isVisible():
                self._offer(menu.addMenu(exhibit.title), exhibit)
        menu.addSeparator()
        add_exports(menu.addMenu("The whole tab"), self, exportable(self, self.title))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        under = self.childAt(event.pos())
        fill = partial(self._offer, exhibit=under) if isinstance(under, Exhibit) else self.list_figures
        popup(self, event.globalPos(), fill)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        under = self.childAt(event.position().toPoint())
        self.enlarge(under if isinstance(under, Exhibit) and not self.enlarged else None)

    def _offer(self, menu: QMenu, exhibit: Exhibit) -> None:
        text, next_up = ("Show all", None) if self.enlarged else ("Enlarge", exhibit)
        menu.addAction(action(menu, text, partial(self.enlarge, next_up)))
        add_exports(menu, self, exportable(exhibit, exhibit.title))


def show_frame(figure: PictureFigure, trial: Trial, caption: str = "") -> None:
    if trial.specimen.match and not trial.specimen.match.accepted:
        caption = "an unknown object"
    caption = caption or (SYMMETRIC if trial.specimen.symmetric else "")
    figure.show_picture(trial.picture, trial.outlined.outline if trial.outlined else None)
    figure.describe(caption if trial.outlined else "object not found", warning=trial.outlined is None)


def grouped(layout: QLayout) -> QWidget:
    """A bare layout would keep its share of the room while another figure is enlarged."""
    group = QWidget()
    group.setLayout(layout)
    return group


def key_label() -> QLabel:
    """For `key_text`."""
    return QLabel(textFormat=Qt.TextFormat.RichText)


def key_text(*entries: tuple[str, str, str]) -> str:
    """A plot's key, from (color, symbol, plain text)."""
    parts = (f"<span style='color: {color}'>{mark}</span> {html.escape(text)}" for color, mark, text in entries)
    return ("&nbsp;" * 5).join(parts)
