"""Ask where to save something, and save it."""

import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from cardcam.errors import CardcamError, reason


def save(path: Path, content: bytes) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        raise CardcamError(f"Cannot write {path} ({reason(error)}); choose another folder.") from error


def dated(name: str) -> str:
    """From "log.csv" to "cardcam-log-2026-03-14-092653.csv"."""
    return f"cardcam-{Path(name).stem}-{time.strftime('%Y-%m-%d-%H%M%S')}{Path(name).suffix}"


class SaveDialogs:
    """They do not block, so the picture runs on behind them. Each opens where the last one saved."""

    def __init__(self) -> None:
        documents = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation))
        self._folder = documents if documents.is_dir() else Path.home()

    def ask(self, parent: QWidget, title: str, name: str, kinds: str, chosen: Callable[[Path], object]) -> None:
        dialog = QFileDialog(parent, title, str(self._folder / name), kinds)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(Path(name).suffix)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

        def accepted() -> None:
            path = Path(dialog.selectedFiles()[0])
            self._folder = path.parent
            chosen(path)

        dialog.accepted.connect(accepted)
        dialog.open()
