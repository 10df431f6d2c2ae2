"""The menu entries that copy a figure, or save it for a slide."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QMenu, QWidget

from cardcam.gui.dialogs import warn
from cardcam.gui.presenting.files import SaveDialogs, save
from cardcam.gui.tasks import run_task
from cardcam.gui.widgets import action
from cardcam.teaching.experiments.figure import Figure, file_stem


@dataclass(frozen=True)
class Exportable:
    title: str
    png: Callable[[], bytes]
    svg: Callable[[], bytes]

    @classmethod
    def of(cls, figure: Figure) -> "Exportable":
        return cls(figure.caption, figure.png, figure.svg)


def add_exports(menu: QMenu, owner: QWidget, figure: Exportable) -> None:
    """A figure is taken when the entry is chosen, since a moving source goes on behind the dialog."""

    def ask(kind: str, render: Callable[[], bytes]) -> None:
        name, kinds = f"{file_stem(figure.title)}.{kind}", f"{kind.upper()} (*.{kind})"
        _dialogs().ask(owner, "Save the figure", name, kinds, partial(_write, owner, render()))

    menu.addAction(action(menu, "Copy", lambda: QGuiApplication.clipboard().setImage(QImage.fromData(figure.png()))))
    menu.addAction(action(menu, "Save as PNG…", partial(ask, "png", figure.png)))
    menu.addAction(action(menu, "Save as SVG…", partial(ask, "svg", figure.svg)))


def popup(owner: QWidget, place: QPoint, fill: Callable[[QMenu], object]) -> None:
    """A menu at a place on the screen, which goes away after use."""
    menu = QMenu(owner)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    fill(menu)
    menu.popup(place)


def drop_down(button: QWidget, fill: Callable[[QMenu], object]) -> None:
    popup(button.window(), button.mapToGlobal(button.rect().bottomLeft()), fill)


def _write(owner: QWidget, content: bytes, path: Path) -> None:
    run_task(owner, lambda _: save(path, content), failed=partial(warn, owner))


@cache
def _dialogs() -> SaveDialogs:
    return SaveDialogs()
