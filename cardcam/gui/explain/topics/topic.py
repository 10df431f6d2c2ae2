"""What every tab of the Explain page offers the page."""

import html
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLabel, QWidget

from cardcam.gui.explain.figure import HIDDEN_NAME, PictureFigure, short
from cardcam.progress import Progress
from cardcam.teaching.lab.trial import Trial

Job = Callable[[Trial, Progress], Any]

SYMMETRIC = "near-symmetric: lesson 5"
"""Why the invariants say so little about this object."""


class Topic(QWidget):
    changed = Signal()
    """One of its own controls moved, so its job must run again."""

    title: str
    pace = 0.08
    """Seconds, at the least, that it stays with one frame of a moving source."""

    def __init__(self) -> None:
        super().__init__()
        self.answers_hidden = False

    def job(self) -> Job:
        """The work for the present state of its controls. It runs on another thread and touches no widget."""
        raise NotImplementedError

    def present(self, outcome: Any) -> None:
        """Show what the job returned."""
        raise NotImplementedError

    def named(self, name: str) -> str:
        """A class's name, as far as it may be shown."""
        return HIDDEN_NAME if self.answers_hidden else short(name)


def show_frame(figure: PictureFigure, trial: Trial, caption: str = "") -> None:
    if trial.specimen.match and not trial.specimen.match.accepted:
        caption = "an unknown object"
    caption = caption or (SYMMETRIC if trial.specimen.symmetric else "")
    figure.show_picture(trial.picture, trial.outlined.outline if trial.outlined else None)
    figure.describe(caption if trial.outlined else "object not found", warning=trial.outlined is None)


def key_label() -> QLabel:
    """For `key_text`."""
    return QLabel(textFormat=Qt.TextFormat.RichText)


def key_text(*entries: tuple[str, str, str]) -> str:
    """A plot's key, from (color, symbol, plain text)."""
    parts = (f"<span style='color: {color}'>{mark}</span> {html.escape(text)}" for color, mark, text in entries)
    return ("&nbsp;" * 5).join(parts)
